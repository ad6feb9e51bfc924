//! Each way in which Chrome's tree changes with no mutation of the node that changed.

use axref_page::Page;
use axref_snapshot::{SnapshotOptions, Snapshotter, Source};
use axref_tests::{assert_has, churn, evaluate, open};

use crate::snapshot::{bare, read, read_live_after};

/// Each step must change the snapshot, by the live path, to what a fresh reader gets.
async fn assert_seen(html: &str, steps: &[&str]) {
    let (page, _site) = open(html).await;
    let mut before = churn::essence(&page.snapshot().await.unwrap());
    for step in steps {
        read_live_after(&page, &format!("(async () => {{ {step} }})()")).await;
        let after = churn::essence(&page.snapshot().await.unwrap());
        assert_ne!(after, before, "{step} changed nothing");
        before = after;
    }
}

macro_rules! seen {
    ($($name:ident: $html:expr, $steps:expr;)*) => {
        $(#[tokio::test]
        async fn $name() {
            assert_seen($html, &$steps).await;
        })*
    };
}

seen! {
    a_tab_is_selected_by_the_focus_in_its_panel:
        "<div role=tablist><b role=tab aria-controls=panel>One</b></div><div role=tabpanel id=panel><input id=field></div>",
        ["field.focus()", "field.blur()"];
    an_svg_link_takes_an_address_with_no_mutation:
        "<svg><a id=link href=/one><text y=20>Go</text></a></svg>",
        ["link.href.baseVal = '/two'"];
    an_svg_shape_takes_a_class_with_no_mutation:
        "<style>.off { visibility: hidden }</style><svg><text id=label y=20>Go</text></svg>",
        ["label.className.baseVal = 'off'", "label.className.baseVal = ''"];
    only_the_first_legend_escapes_a_disabled_fieldset:
        "<fieldset id=group disabled><legend><b><button>Help</button></b></legend></fieldset>",
        ["group.prepend(document.createElement('legend'))", "group.firstChild.remove()"];
    a_label_loses_its_shadow_content_to_an_adopted_sheet:
        "<label for=field>Name <span id=host><template shadowrootmode=open><i>of pet</i></template></span></label><input id=field>",
        ["{ const sheet = new CSSStyleSheet(); sheet.replaceSync('i { display: none }'); host.shadowRoot.adoptedStyleSheets = [sheet] }"];
    the_text_of_a_hidden_boxs_label_comes_with_some_later_layout:
        &format!("<form id=form><label><input type=checkbox id=box>{}</label></form>", "I agree. ".repeat(30)),
        ["box.style.visibility = 'hidden'", "form.style.fontSize = '30px'"];
    a_box_that_is_not_validated_is_given_an_error:
        "<input type=checkbox id=box required readonly>", ["box.setCustomValidity('Wrong')"];
    what_stands_in_for_a_canvas_is_restyled:
        "<style></style><main><canvas><p><button>Go</button><button id=stop>Stop</button></p></canvas></main>",
        ["document.styleSheets[0].insertRule('#stop { display: none }')"];
    a_custom_element_changes_through_its_internals:
        "<x-box id=box>On</x-box><x-late>Later</x-late><script>customElements.define('x-box', class extends HTMLElement { own = this.attachInternals() })</script>",
        ["box.own.role = 'switch'", "box.own.ariaChecked = 'true'",
         "customElements.define('x-late', class extends HTMLElement { role = (this.attachInternals().role = 'button', null) })"];
    an_owned_element_moves_and_comes_back:
        "<ul id=one><li id=item>Moved<li>Stays</ul><ul id=two><li>Other</ul>",
        ["two.setAttribute('aria-owns', 'item')", "item.id = 'free'", "free.id = 'item'", "two.remove()"];
    a_field_loses_a_label_that_is_far_from_it:
        "<header><p id=note><label for=field>Name</label></p></header><main><input id=field></main>",
        ["note.remove()"];
    a_hidden_label_changes_an_attribute:
        "<button aria-labelledby=text>A</button><p id=text hidden><img id=icon alt=Play></p>",
        ["icon.alt = 'Pause'"];
    what_stands_in_for_a_canvas_gains_shadow_roots:
        "<a href=/go><canvas><p id=one>One</p><p id=two>Two</p></canvas></a>",
        ["one.attachShadow({ mode: 'open' }).innerHTML = '<b>Open</b>'", "two.attachShadow({ mode: 'closed' }).innerHTML = '<b>Closed</b>'"];
    what_stands_in_for_a_canvas_is_slotted:
        "<canvas><div><template shadowrootmode=open><slot></slot></template><p id=host><template shadowrootmode=open><button>Go</button><button>Stop</button></template></p></div></canvas>",
        ["host.shadowRoot.firstChild.remove()"];
    a_fold_hides_what_is_in_an_element_with_no_box:
        "<details id=fold open><summary>More</summary><div style='display: contents'><p onclick=0 title=Go style='height: 20px'></p></div></details>",
        ["fold.open = false", "fold.open = true"];
    a_tick_moves_on_a_long_page:
        &format!("<style>.on::before {{ content: 'Yes ' }}</style><p id=one class=on>One<p id=two>Two{}", "<p>More".repeat(200)),
        ["one.append('!')", "one.append('!')", "one.className = ''; two.className = 'on'"];
    list_items_are_renumbered_by_their_siblings:
        "<ol id=list><li id=first>One<li>Two<li>Three</ol>",
        ["first.hidden = true", "list.prepend(document.createElement('li'))", "list.start = 5"];
    a_plain_element_gains_a_closed_shadow_root:
        "<p id=host>Light</p>",
        ["window.root = host.attachShadow({ mode: 'closed' }); root.innerHTML = '<b>Shade</b>'", "root.firstChild.role = 'button'"];
    a_slot_is_given_nodes_by_hand:
        "<div id=host><b id=one>One</b><b id=two>Two</b></div><script>const slot = host.attachShadow({ mode: 'open', slotAssignment: 'manual' }).appendChild(document.createElement('slot'))</script>",
        ["slot.assign(one)", "slot.assign(two, one)", "slot.assign()"];
    an_anchor_is_a_link_while_it_listens:
        "<a id=anchor>Go</a><script>const go = () => {}</script>",
        ["anchor.addEventListener('click', go)", "anchor.removeEventListener('click', go)"];
    a_node_moves_between_deep_branches:
        "<div><div><div id=from><p id=moved>Moved<p>Stays</div></div></div><main><div><div id=to><p>There</div></div></main>",
        ["to.append(moved)", "from.append(moved)"];
    the_address_and_title_change_alone:
        "<p>Text", ["location.hash = 'part'", "document.title = 'New'"];
    a_rule_is_edited_in_place:
        "<style>.a { color: red }</style><p class=a>One<p class=b>Two<script>const rule = document.styleSheets[0].cssRules[0]</script>",
        ["rule.style.cssText = 'visibility: hidden'", "rule.selectorText = '.b'", "document.styleSheets[0].disabled = true"];
    a_rule_gives_an_inline_element_a_box_without_naming_its_display:
        "<style></style><p>A <b>b</b> c<p>A <i>i</i> c<script>const sheet = document.styleSheets[0]</script>",
        ["sheet.insertRule('b { position: absolute }')", "sheet.insertRule('i { float: left }')"];
    a_rule_turns_the_numbers_of_a_list_round:
        "<style></style><main><ol><li>One</ol></main>",
        ["document.styleSheets[0].insertRule('main { direction: rtl }')"];
    the_markers_of_a_carousel_follow_its_slides:
        "<style>#box { display: flex; width: 99px; overflow: auto; scroll-marker-group: after } p { flex: 0 0 99px } p::scroll-marker { content: attr(title) }</style>
        <main><div id=box><p title=First>One<p title=Second>Two</div></main>",
        ["box.lastChild.title = 'Last'", "box.append(box.firstChild.cloneNode(true))"];
    a_rule_reaches_an_element_from_afar:
        r"<style>.md\:on > div span { text-transform: uppercase } :has(:checked) + p i::after { content: '!' }
        @media screen { .box { & + [data-x] { visibility: var(--shown) } } }</style>
        <main id=main><div><span>one</span></div></main><div><input type=checkbox id=tick></div><p><i>two</i><p class=box><p data-x>three",
        ["main.className = 'md:on'", "tick.checked = true", "document.body.style.setProperty('--shown', 'hidden')", "main.className = ''"];
    an_animation_hides_an_element:
        "<p>Top <b id=word>word</b>",
        ["window.run = word.animate({ visibility: ['hidden', 'hidden'] }, { fill: 'forwards' })", "run.cancel()"];
    a_counter_follows_what_comes_before_it:
        "<style>form { counter-reset: n } :checked { counter-increment: n } p::after { content: counter(n) ' chosen' }</style><form><input type=checkbox id=box><p></p></form>",
        ["box.checked = true", "box.checked = false", "document.styleSheets[0].insertRule('p { counter-set: n 7 }')"];
    internals_name_another_element:
        "<x-name id=shown></x-name><x-name id=unseen hidden></x-name><button aria-labelledby=shown>A</button><button aria-labelledby=unseen>B</button>
        <script>customElements.define('x-name', class extends HTMLElement { own = this.attachInternals() })</script>",
        ["shown.own.ariaLabel = 'Save'", "unseen.own.ariaLabel = 'Send'"];
    scroll_buttons_come_and_follow_their_box:
        "<style>#box { display: flex; width: 99px; overflow: auto } p { flex: 0 0 99px }</style><main><div id=box><p>One<p>Two</div></main>",
        ["document.styleSheets[0].insertRule('#box::scroll-button(right) { content: \"Next\" }')",
         "box.scrollLeft = 99; await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))",
         "document.styleSheets[0].cssRules[0].style.content = '\"On\"'", "document.styleSheets[0].deleteRule(0)"];
    generated_text_changes_before_it_was_ever_read:
        "<style>i::before { content: 'Old' }</style><p>A <i>b</i>", ["document.styleSheets[0].cssRules[0].style.content = '\"New\"'"];
    generated_text_goes_before_it_was_ever_read:
        "<style>i::before { content: 'Old' } p::first-letter { text-transform: uppercase }</style><p>a <i>b</i>",
        ["document.styleSheets[0].disabled = true"];
    a_clipping_box_scrolls_hidden_content_into_sight:
        "<div id=box style='height: 20px; overflow: hidden'><div style='height: 90px'></div><div aria-hidden=true>Second slide</div></div>",
        ["box.scrollTop = 90"];
}

#[tokio::test]
async fn internals_are_seen_among_many_custom_elements() {
    let html = "<script>customElements.define('x-cell', class extends HTMLElement { own = this.attachInternals() })</script>"
        .to_owned() + &"<x-cell style='display: block'>Cell</x-cell>".repeat(300);
    let (page, _site) = open(&html).await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.querySelectorAll('x-cell')[250].own.role = 'button'").await;
    assert_has(page.snapshot().await.unwrap(), "button \"Cell\"");
}

#[tokio::test]
async fn a_large_page_shows_what_makes_a_node_and_no_mutation() {
    let rows = "<p>Row <a href=#>link</a></p>".repeat(200);
    let (page, _site) = open(&format!(
        "<style></style><p id=clock>0<h2 id=title>title</h2><div id=host></div>{rows}"
    ))
    .await;
    page.snapshot().await.unwrap();
    let tick = "clock.textContent++";
    for (script, expected) in [
        ("document.styleSheets[0].insertRule('#title::after { content: \"!\" }')", "title!"),
        ("document.styleSheets[0].cssRules[0].style.content = '\"?\"'", "title?"),
        ("document.styleSheets[0].insertRule('#title::first-letter { color: red }')", "title?"),
        ("document.styleSheets[0].cssRules[0].style.textTransform = 'uppercase'", "Title?"),
        (
            "window.root = host.attachShadow({ mode: 'closed' }); root.innerHTML = '<p hidden>Shade'",
            "Row",
        ),
        ("root.firstChild.hidden = false", "Shade"),
    ] {
        for _ in 0..2 {
            evaluate(page.session(), tick).await;
            page.snapshot().await.unwrap();
        }
        assert_has(read_live_after(&page, &format!("{tick}; {script}")).await, expected);
    }
}

#[tokio::test]
async fn the_rules_of_a_sheet_from_another_origin_are_followed_unread() {
    let (page, site) = open("").await;
    let rules = ".on span::after { content: '!' } .on i { text-transform: uppercase }";
    site.handle("/far.css", move |_| {
        axref_tests::Response::new(200, rules).with("Content-Type: text/css")
    });
    let html = format!(
        "<link rel=stylesheet href={}><p><span>one</span> <i>two</i>",
        site.other("/far.css")
    );
    page.goto(&site.page("/near", &html)).await.unwrap();
    evaluate(
        page.session(),
        "new Promise((done) => document.readyState == 'complete' ? done() : onload = done)",
    )
    .await;
    read(&page).await;
    assert_has(read_live_after(&page, "document.body.className = 'on'").await, "one! TWO");
    assert_has(read_live_after(&page, "document.body.className = ''").await, "one two");
    assert_has(read_live_after(&page, "document.body.className = 'on'").await, "one! TWO");
}

#[tokio::test]
async fn small_changes_of_many_kinds_are_seen() {
    let (page, _site) = open(
        "<a id=a href=/one></a><label id=l for=s>City</label><select id=s><option>A<option>B</select>
        <div id=g role=group aria-label=G><button>In</button></div><p id=p>Plain</p><details id=d>Folded</details><style></style>",
    )
    .await;
    page.snapshot().await.unwrap();
    for (script, expected) in [
        ("a.href = '/two'", "/two"),
        ("s.selectedIndex = 1", "option \"B\" [selected]"),
        ("l.remove()", "- combobox:"),
        ("g.ariaDisabled = true", "button \"In\" [disabled]"),
        ("document.styleSheets[0].insertRule('p { cursor: pointer }')", "[clickable]: Plain"),
        ("document.styleSheets[0].deleteRule(0)", "paragraph: Plain"),
        ("p.onclick = () => {}; 0", "[clickable]: Plain"),
        ("d.innerHTML = '<summary>Own</summary>'", "\"Own\""),
        // This brings back a node of Chrome's own shadow tree, which must be handled with care.
        ("d.textContent = 'Bare'", "\"Details\""),
    ] {
        evaluate(page.session(), script).await;
        let snapshot = page.snapshot().await.unwrap();
        assert_has(bare(&snapshot), expected);
        assert_eq!(snapshot.source(), Source::Live, "{script}");
    }
}

#[tokio::test]
async fn focus_inside_a_hidden_region_brings_all_of_it() {
    let (page, _site) = open(
        "<p>Top</p><div><div aria-hidden=true><h2>Offers</h2><ul><li><a href=#>One</a><li><a href=#>Two</a></ul></div></div>",
    )
    .await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.links[1].focus()").await;
    let live = churn::essence(&page.snapshot().await.unwrap());
    let fresh = Snapshotter::new(page.session().clone()).capture().await.unwrap();
    assert_has(&fresh, "Offers");
    assert_eq!(live, churn::essence(&fresh));
}

#[tokio::test]
async fn a_link_made_by_a_listener_reads_the_same_on_both_paths() {
    let (page, _site) = open("<p>Top</p>").await;
    page.snapshot().await.unwrap();
    let links = "<a onclick=0><div>One</div><div>Two</div></a><a onclick=0 class=fa-trash style='display: block; height: 9px'></a>";
    evaluate(page.session(), &format!("document.body.insertAdjacentHTML('beforeend', `{links}`)"))
        .await;
    let fresh = Snapshotter::new(page.session().clone()).capture().await.unwrap();
    assert_eq!(bare(&fresh), "- paragraph: Top\n- link \"One Two\"\n- link [hint=fa-trash]\n");
    assert_eq!(bare(&page.snapshot().await.unwrap()), bare(&fresh));
}

#[tokio::test]
async fn an_element_that_moves_out_of_a_frame_stays_clickable() {
    let (page, _site) =
        open("<p>Top</p><iframe srcdoc='<div onclick=0>Guest</div>'></iframe>").await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.body.prepend(frames[0].document.querySelector('div'))")
        .await;
    assert!(bare(&page.snapshot().await.unwrap()).starts_with("- generic [clickable]: Guest\n"));
}

#[tokio::test]
async fn a_style_rule_reads_the_same_on_both_paths_whatever_it_falls_on() {
    let (page, _site) = open(
        "<table><caption>Pairs</caption><thead><tr><th>Key<th>Value<tbody><tr class=row><td class=cell><p>One<td><p>Two<tr><td>Three<td>Four</table>
        <ol><li class=item>First<li>Second <div><template shadowrootmode=open><div>Own<slot part=slot></slot></div></template><ol><li>Given</ol></div></ol>
        <div class=box>Before <span class=words>some <b>bold</b></span><div class=through style='display: contents'><p>Inner</div></div>
        <h2>Title <a href=#>link <i>text</i></a></h2><label>Name <input></label><select size=2><option class=option>A<option>B</select>
        <details open><summary>More</summary><dl><dt>Term<dd>Meaning</dl></details><fieldset><legend>Group</legend><button>Go</button></fieldset><style></style>",
    )
    .await;
    let selectors = "table caption thead tbody th .row .cell .item ol ::part(slot) .box .words .through i a label .option summary dt legend";
    let declarations = [
        "display: none",
        "visibility: hidden",
        "display: contents",
        "display: block",
        "display: inline",
    ];
    let rules = selectors
        .split(' ')
        .flat_map(|selector| declarations.map(|one| format!("{selector} {{ {one} !important }}")));
    assert_rules_are_seen(&page, rules).await;
}

#[tokio::test]
async fn what_changes_inside_a_box_that_is_rebuilt_is_seen() {
    let (page, _site) = open(
        "<main><section aria-label=Item><ul><li>Name <a href=#>with <i>more</i></a><li class=note>Long note</ul></section></main><style></style>",
    )
    .await;
    let boxes = [
        "display: grid",
        "position: absolute",
        "float: left",
        "columns: 2",
        "overflow: auto",
        "container-type: inline-size",
        "writing-mode: vertical-rl",
    ];
    let insides = [
        ".note { display: none }",
        "i { display: none }",
        "a { display: none }",
        ".note { visibility: hidden }",
        "i::after { content: \"!\" }",
        "li { text-transform: uppercase }",
    ];
    let rules =
        boxes.iter().flat_map(|outer| insides.map(|inner| format!("main {{ {outer}; {inner} }}")));
    assert_rules_are_seen(&page, rules).await;
}

/// Adds and removes each rule in turn, which no observer of the DOM can notice.
async fn assert_rules_are_seen(page: &Page, rules: impl Iterator<Item = String>) {
    page.snapshot().await.unwrap();
    let fresh =
        Snapshotter::with_options(page.session().clone(), SnapshotOptions::new().live(false));
    let mut wrong = Vec::new();
    for rule in rules {
        for change in [&format!("insertRule('{rule}')"), "deleteRule(0)"] {
            evaluate(page.session(), &format!("document.styleSheets[0].{change}")).await;
            let live = page.snapshot().await.unwrap();
            if live.source() != Source::Live {
                wrong.push(format!("{rule}: {change} was read in full"));
            }
            if churn::essence(&live) != churn::essence(&fresh.capture().await.unwrap()) {
                wrong.push(format!("{rule}: {change}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
