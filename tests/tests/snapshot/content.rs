use axref_client::json;
use axref_snapshot::{Role, State};
use axref_tests::{Response, assert_has, assert_lacks, evaluate, open};

use crate::snapshot::read;

#[tokio::test]
async fn every_named_control_of_chromes_tree_and_all_visible_text_are_there() {
    let pages = [
        include_str!("../../pages/workbench.html"),
        include_str!("../../pages/form.html"),
        include_str!("../../pages/article.html"),
    ];
    let (page, _site) = open(&pages.concat()).await;
    let snapshot = page.snapshot().await.unwrap();
    let tree = page.session().send_raw("Accessibility.getFullAXTree", &json!({})).await.unwrap();
    let mut controls = 0;
    for node in tree["nodes"].as_array().unwrap() {
        let (role, name) = (
            node["role"]["value"].as_str().unwrap(),
            node["name"]["value"].as_str().unwrap_or_default().trim(),
        );
        if ["button", "link", "textbox", "checkbox", "radio", "combobox", "option", "slider"]
            .contains(&role)
            && !name.is_empty()
        {
            assert!(
                snapshot.nodes().any(|ours| ours.role().as_str() == role && ours.name() == name),
                "{role} {name} is missing"
            );
            controls += 1;
        }
    }
    assert!(controls > 20);
    for word in
        evaluate(page.session(), "document.body.innerText.replace(/([a-z])([A-Z])/g, '$1 $2')")
            .await
            .as_str()
            .unwrap()
            .split(|c: char| !c.is_alphanumeric())
    {
        assert_has(&snapshot, word);
    }
}

#[tokio::test]
async fn a_password_shows_only_whether_it_is_filled() {
    let (page, _site) = open(
        "<input type=password aria-label=One value=x><input type=password aria-label=Empty>
        <table><tr><th>Key<tr><td>Pin <input type=password value=hunter2></table>
        <input type=password id=p value=hunter2 aria-label=Two><button aria-labelledby=p></button>",
    )
    .await;
    let snapshot = page.snapshot().await.unwrap();
    assert_has(
        crate::snapshot::bare(&snapshot),
        "- textbox \"One\" [filled]\n- textbox \"Empty\"\n",
    );
    for text in [snapshot.to_string(), json!(snapshot).to_string()] {
        assert_lacks(&text, "hunter2");
        assert_lacks(&text, "•");
    }
}

#[tokio::test]
async fn a_field_that_is_drawn_as_dots_is_a_password_field_to_both_readers() {
    let (page, _site) = open(
        "<style>.dots { -webkit-text-security: disc }</style>
        <table><tr><th>Key<tr><td>Pin <input class=dots id=pin value=hunter2></table>
        <textarea id=p style='-webkit-text-security: square'>hunter2</textarea><button aria-labelledby=p></button>
        <div aria-hidden=true><input class=dots value=hunter2></div><input id=late value=plum>",
    )
    .await;
    let plain = axref_snapshot::SnapshotOptions::new().reader(axref_snapshot::Reader::Plain);
    let plain = axref_snapshot::Snapshotter::with_options(page.session().clone(), plain);
    assert_has(page.snapshot().await.unwrap(), "plum");
    axref_tests::evaluate(page.session(), "late.className = 'dots'; pin.value = 'hunter3'").await;
    for snapshot in [page.snapshot().await.unwrap(), plain.capture().await.unwrap()] {
        assert_has(&snapshot, "[filled]");
        ["hunter", "plum"].iter().for_each(|secret| assert_lacks(json!(snapshot), secret));
    }
}

#[tokio::test]
async fn a_styled_box_says_its_label_once_whatever_the_letter_case() {
    let label = "<label style='text-transform: uppercase'><input type=checkbox hidden>Gift</label>";
    let (page, _site) = open(label).await;
    assert_eq!(read(&page).await, "- checkbox \"Gift\"\n");
}

#[tokio::test]
async fn tags_of_html_in_another_namespace_are_plain_elements() {
    let (page, _site) = open(
        "<p id=word>Before</p><svg></svg><math></math><div></div><div aria-hidden=true></div>
        <script>
        const tags = 'a input select option textarea label button dialog details slot canvas img iframe video table pre form';
        for (const parent of document.querySelectorAll('svg, math, div'))
          for (const space of ['http://www.w3.org/2000/svg', 'http://www.w3.org/1998/Math/MathML', 'other'])
            for (const tag of tags.split(' ')) {
              const element = parent.appendChild(document.createElementNS(space, tag));
              element.append('Text');
              for (const name of ['href', 'required', 'placeholder']) element.setAttribute(name, 'x');
              element.addEventListener('click', () => {});
            }
        </script>",
    )
    .await;
    assert_has(read(&page).await, "Before");
    evaluate(page.session(), "word.textContent = 'After'").await;
    assert_has(read(&page).await, "After");
}

#[tokio::test]
async fn clickables_without_a_role_each_get_one_ref() {
    let (page, _site) = open(
        "<style>.hand { cursor: pointer } i { display: inline-block; width: 16px; height: 16px }</style>
        <div id=a>Listener</div>
        <p>Pick <span class=hand>one</span><span class=hand>two</span> now</p>
        <div class=hand><b>Card</b> <span>title</span></div>
        <label><input type=checkbox hidden checked>Styled</label>
        <div tabindex=0>Row</div>
        <div draggable=true>Handle</div>
        <div contenteditable>Notes</div>
        <div style='height: 20px; overflow: auto'><p style='height: 99px'>Long</div>
        <i class='fa fa-trash hand'></i><i class=hand id=close></i>
        <button><svg width=9 height=9 class=icon-gear></svg></button>
        <img src=/img/star.png width=9 height=9 onclick=''>
        <canvas width=30 height=30></canvas>
        <ul id=list><li>Alpha<li>Beta</ul>
        <div class=hand hidden>Hidden</div>
        <script>a.addEventListener('click', () => {}); list.onclick = () => {}</script>",
    )
    .await;
    let expected = "\
- generic [clickable]: Listener
- paragraph:
  - text: Pick
  - generic [clickable]: one
  - generic [clickable]: two
  - text: now
- generic [clickable]: Card title
- checkbox \"Styled\" [checked]
- generic [clickable]: Row
- generic [draggable]: Handle
- textbox: Notes
- generic [scrollable]: Long
- generic [clickable] [hint=fa-trash]
- generic [clickable] [hint=close]
- button [hint=icon-gear]
- img [clickable] [hint=star]
- canvas
- list [clickable]:
  - listitem [clickable]: Alpha
  - listitem [clickable]: Beta
";
    assert_eq!(read(&page).await, expected);
    let snapshot = page.snapshot().await.unwrap();
    assert!(
        snapshot
            .nodes()
            .filter(|node| node.is_actionable())
            .all(|node| node.to_string().contains("[ref="))
    );
}

#[tokio::test]
async fn shadow_roots_hide_no_clickable() {
    let (page, _site) = open(
        "<div><template shadowrootmode=closed><button>Inner</button><div><template shadowrootmode=open>
        <span style='cursor: pointer'>Deep</span></template></div><slot></slot></template><a href=#x>Slotted</a></div>",
    )
    .await;
    assert_eq!(
        read(&page).await,
        "- button \"Inner\"\n- generic [clickable]: Deep\n- link \"Slotted\"\n"
    );
}

#[tokio::test]
async fn skipped_content_is_read_without_a_trace() {
    let (page, _site) = open(
        "<style>section { content-visibility: auto; contain-intrinsic-size: auto 300px }</style><div style='height: 9000px'></div>
        <section><h2>Far</h2><section><button>Nested</button><p style='height: 700px'>Tall</section></section>",
    )
    .await;
    let state = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))
        .then(() => [scrollY, document.body.scrollHeight, document.documentElement.outerHTML, document.getAnimations().length])";
    let before = evaluate(page.session(), state).await;
    for _ in 0..2 {
        assert_eq!(
            read(&page).await,
            "- heading \"Far\" [level=2]\n- button \"Nested\"\n- paragraph: Tall\n"
        );
    }
    assert_eq!(evaluate(page.session(), state).await, before);
}

#[tokio::test]
async fn reading_leaves_a_strict_and_hostile_page_as_it_was() {
    let (page, site) = open("").await;
    let script = "window.seen = []; const own = Object.getOwnPropertyNames, globals = () => own(window).join();
        new MutationObserver(() => seen[seen.length] = 'mutation').observe(document, { subtree: true, childList: true, attributes: true });
        addEventListener('securitypolicyviolation', () => seen[seen.length] = 'violation');
        window.check = () => seen + (globals() === before ? '' : 'global'); const before = globals();
        JSON.stringify = Array.from = Element.prototype.matches = Document.prototype.querySelectorAll = Map = getComputedStyle = () => { throw 1; };";
    site.handle("/hostile.js", move |_| Response::new(200, script));
    let html = "<form id=f><input name=parentNode aria-label=A><input name=matches><input name=localName><input name=getAttribute></form><div tabindex=0>Row</div><script src=/hostile.js></script>";
    page.goto(&site.handle("/strict", move |_| {
        Response::new(200, html)
            .with("Content-Security-Policy: default-src 'none'; script-src 'self'")
    }))
    .await
    .unwrap();
    assert_has(read(&page).await, "generic [clickable]: Row");
    assert!(page.snapshotter().warm_up().await);
    assert_has(read(&page).await, "textbox \"A\"");
    assert_eq!(evaluate(page.session(), "check()").await, "");
}

#[tokio::test]
async fn a_page_two_thousand_levels_deep_and_half_a_surrogate_pair() {
    let (page, _site) = open(
        "<body><script>let at = document.body;
        for (let i = 0; i < 2000; i++) at = at.appendChild(Object.assign(document.createElement('span'), { role: 'group', ariaLabel: 'L' + i }));
        at.appendChild(document.createElement('button')).textContent = 'cut \\ud83c here';</script>",
    )
    .await;
    let snapshot = page.snapshot().await.unwrap();
    let button = snapshot.find(Role::Button, "cut \u{fffd} here").unwrap();
    assert_eq!((button.depth(), button.is(State::Disabled)), (2000, false));
}

#[tokio::test]
async fn a_drop_down_shows_its_choice_though_that_is_disabled() {
    let (page, _site) = open(
        "<select aria-label=Plan disabled><option>Free<option selected>Team</select>
        <select aria-label=Size><option disabled selected>Choose<option>Large</select>",
    )
    .await;
    assert_eq!(
        crate::snapshot::bare(&page.snapshot().await.unwrap()),
        r#"- combobox "Plan" [disabled]:
  - option "Free" [disabled]
  - option "Team" [disabled] [selected]
- combobox "Size":
  - option "Choose" [disabled] [selected]
  - option "Large"
"#
    );
}

#[tokio::test]
async fn each_thing_that_a_person_would_click_gets_one_ref() {
    let (page, _site) = open(
        "<style>i { display: inline-block; width: 16px; height: 16px } .hand { cursor: pointer }</style>
        <ul id=menu><li>Cut<li class=divider style='height: 1px'><li role=separator style='height: 1px'><li>Paste</ul>
        <div role=tablist><div role=tab>Notes <i class=tab-icon></i><i class=tab-close></i></div></div>
        <div role=tree><div role=treeitem aria-expanded=false><i class=twistie aria-hidden=true></i> Fruit</div></div>
        <div style='cursor: grab'><b>Card</b></div>
        <div onclick=0><span role=button aria-label=Run><button><i onclick=0></i></button></span></div>
        <div class=hand><div onclick=0>Once</div></div>
        <script>menu.onclick = () => {}</script>",
    )
    .await;
    let expected = r#"- list [clickable]:
  - listitem [clickable]: Cut
  - separator
  - listitem [clickable]: Paste
- tablist:
  - tab "Notes":
    - generic [clickable] [hint=tab-close]
- tree:
  - treeitem "Fruit" [collapsed] [level=1]:
    - generic [clickable] [hint=twistie]
- generic [draggable]: Card
- button "Run"
- generic [clickable]: Once
"#;
    assert_eq!(crate::snapshot::read_both_ways(&page).await, expected);
    assert_has(page.snapshot().await.unwrap(), "- separator\n");
}

#[tokio::test]
async fn hints_are_words_and_never_hashes() {
    let cases = [
        ("class='css-1x2y3z close'", "close"),
        ("class='sc-bdVaJa kXyzAb'", ""),
        ("class='x1i10hfl xjbqb8w'", ""),
        ("class='Toolbar_trash__3xK9a'", "Toolbar-trash"),
        ("class='_menu_1h2j3_12'", "menu-12"),
        ("class='w-4 h-4 flex hover:bg-red-500' data-icon=bell", "bell"),
        ("id=':r1:' class=a3f9c2d", ""),
        ("id=ember123", ""),
        ("id=e4", "e4"),
        ("class='piece wK'", "piece-wK"),
    ];
    let button = |(attributes, _): &(&str, &str)| format!("<button {attributes}></button>");
    let (page, _site) = open(&cases.iter().map(button).collect::<String>()).await;
    let snapshot = page.snapshot().await.unwrap();
    let hints: Vec<_> = snapshot.nodes().map(|node| node.hint().unwrap_or_default()).collect();
    assert_eq!(hints, cases.map(|(_, hint)| hint));
}

#[tokio::test]
async fn skipped_content_that_comes_later_or_is_scrolled_away_is_no_change() {
    let (page, _site) = open(
        "<style>section { content-visibility: auto; contain-intrinsic-size: auto 300px }</style>
        <div id=box style='height: 300px; overflow: auto'><section>First</section></div>",
    )
    .await;
    page.snapshot().await.unwrap();
    let drawn = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))";
    let add = "box.insertAdjacentHTML('beforeend', '<section><p style=height:300px>Cell</section>'.repeat(30))";
    evaluate(page.session(), &format!("{add}; {drawn}")).await;
    let before = page.snapshot().await.unwrap();
    assert_eq!(before.text().matches("Cell").count(), 30);
    evaluate(page.session(), &format!("box.scrollTop = 7000; {drawn}")).await;
    assert_eq!(page.snapshot().await.unwrap().diff(&before).to_string(), "");
}
