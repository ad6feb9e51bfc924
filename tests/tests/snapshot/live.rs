use axref_client::json;
use axref_page::Page;
use axref_snapshot::{SnapshotOptions, Snapshotter, Source};
use axref_tests::churn::{self, Tally};
use axref_tests::{Chrome, Site, assert_has, evaluate, open};

use crate::bare;

#[tokio::test]
async fn a_live_snapshot_equals_a_fresh_one_after_random_changes() {
    let (chrome, site) = (Chrome::start().await, Site::start().await);
    let urls = [site.page("/", include_str!("../../pages/workbench.html")), site.other("/")];
    let mut tally = Tally::default();
    churn::run(&chrome.connect().await, &urls, 4, 120, false, &mut tally).await;
    churn::run(&chrome.launched, &urls, 3, 120, true, &mut tally).await;
    tally.assert_exact();
    assert!(tally.live * 4 > tally.steps * 3 && tally.kinds.len() > 25, "{tally:?}");
}

#[tokio::test]
async fn what_chrome_does_not_announce_is_seen_all_the_same() {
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
        assert!(page.snapshotter().warm_up().await);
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
    assert!(page.snapshotter().warm_up().await);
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
    assert!(page.snapshotter().warm_up().await);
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
    assert!(page.snapshotter().warm_up().await);
    evaluate(page.session(), "document.body.prepend(frames[0].document.querySelector('div'))")
        .await;
    assert!(bare(&page.snapshot().await.unwrap()).starts_with("- generic [clickable]: Guest\n"));
}

#[tokio::test]
async fn each_snapshot_names_its_path_and_other_clients_do_not_disturb_it() {
    let (page, _site) = open(&"<p>Row</p>".repeat(300)).await;
    let (tab, snapshots) = (page.session(), page.snapshotter());
    assert_eq!(snapshots.capture().await.unwrap().source(), Source::Full);
    assert!(snapshots.warm_up().await);

    for method in [
        "Accessibility.enable",
        "Accessibility.getRootAXNode",
        "Accessibility.disable",
        "Performance.disable",
        "DOM.getDocument",
    ] {
        tab.send_raw(method, &json!({})).await.unwrap();
        evaluate(tab, &format!("document.body.children[7].textContent = '{method}'")).await;
        let snapshot = snapshots.capture().await.unwrap();
        assert_has(&snapshot, method);
        assert_eq!(snapshot.source(), Source::Live);
    }
    evaluate(tab, "document.body.innerHTML = '<p>New</p>'.repeat(300)").await;
    assert_eq!(snapshots.capture().await.unwrap().source(), Source::Full);

    let plain = Snapshotter::with_options(tab.clone(), SnapshotOptions::new().live(false));
    plain.capture().await.unwrap();
    assert!(!plain.warm_up().await);
    assert_eq!(plain.capture().await.unwrap().source(), Source::Full);
    assert_eq!(tab.browser().tabs().await.unwrap().len(), 1, "the check of the flush shows no tab");
}

#[tokio::test]
async fn a_cancelled_capture_loses_no_change() {
    let (page, _site) = open(&"<p>Row</p>".repeat(50)).await;
    page.snapshot().await.unwrap();
    for polls in 1..12 {
        page.snapshotter().warm_up().await;
        evaluate(
            page.session(),
            &format!("document.body.children[{polls}].innerHTML = '<b onclick=0>Edit {polls}</b>'"),
        )
        .await;
        let mut capture = Box::pin(page.snapshotter().capture());
        for _ in 0..polls {
            if futures::poll!(&mut capture).is_ready() {
                break;
            }
            evaluate(page.session(), "0").await;
        }
        drop(capture);
        assert_has(bare(&page.snapshot().await.unwrap()), &format!("[clickable]: Edit {polls}"));
    }
}

#[tokio::test]
async fn a_page_that_never_stops_changing_is_read_at_one_moment() {
    let (page, _site) = open("<p id=a>n0</p><div><p id=b>n0</div><script>let n = 0; setInterval(() => a.textContent = b.textContent = 'n' + ++n, 1)</script>").await;
    for _ in 0..30 {
        let snapshot = page.snapshot().await.unwrap();
        let texts: Vec<_> = snapshot.nodes().map(|node| node.text()).collect();
        assert!(texts.len() == 2 && texts[0] == texts[1], "{snapshot}");
        page.snapshotter().warm_up().await;
    }
}

#[tokio::test]
async fn a_document_that_goes_before_it_is_tracked_does_not_crash_the_tab() {
    let (page, _site) = open("<p>Top</p><iframe srcdoc='<p>Advert'></iframe>").await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.querySelector('iframe').remove()").await;
    assert!(page.snapshotter().warm_up().await);
    assert_eq!(bare(&page.snapshot().await.unwrap()), "- paragraph: Top\n");
}

#[tokio::test]
async fn captures_without_a_pause_come_to_the_live_path() {
    let (page, _site) = open(&"<p><a href=#>Row</a></p>".repeat(1000)).await;
    let until_live = async {
        for step in 0.. {
            evaluate(
                page.session(),
                &format!("document.links[{step} % 1000].textContent = 'Edit {step}'"),
            )
            .await;
            let snapshot = page.snapshot().await.unwrap();
            assert_eq!(snapshot.text().matches("Edit").count(), step + 1);
            if snapshot.source() == Source::Live {
                return;
            }
        }
    };
    tokio::time::timeout(axref_tests::PATIENCE, until_live).await.unwrap();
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
    let (mut wrong, mut sources) = (Vec::new(), Vec::new());
    for rule in rules {
        for change in [&format!("insertRule('{rule}')"), "deleteRule(0)"] {
            assert!(page.snapshotter().warm_up().await);
            evaluate(page.session(), &format!("document.styleSheets[0].{change}")).await;
            let live = page.snapshot().await.unwrap();
            sources.push(live.source());
            if churn::essence(&live) != churn::essence(&fresh.capture().await.unwrap()) {
                wrong.push(format!("{rule}: {change}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        sources.iter().filter(|source| **source == Source::Live).count() * 2 > sources.len(),
        "{sources:?}"
    );
}
