//! What is drawn means the same when it is read.

use std::time::Duration;

use axref_page::{Condition, ErrorKind, Locator, Page};
use axref_snapshot::{Role, Snapshot, View};
use axref_tests::{assert_has, assert_lacks, evaluate, open};

use super::{bare, read_after, read_both_ways};

async fn markdown(page: &Page) -> String {
    page.snapshot_view(&View::new().markdown(true)).await.unwrap().text().to_owned()
}

#[tokio::test]
async fn raised_lowered_and_stacked_text_stays_apart() {
    let small = "font-size: .6em";
    let cases = [
        ("$24<sup>99</sup>", "$24^99"),
        ("2<sup>31</sup> − 1", "2^31 − 1"),
        ("x<sup>n + 1</sup> and 2<sup>3</sup>4", "x^(n + 1) and 2^(3)4"),
        ("H<sub>2</sub>O", "H_2O"),
        ("the 1<sup>st</sup> Acme<sup>®</sup>", "the 1st Acme®"),
        ("2<sup>3</sup>/<sub>4</sub> cups", "2 3/4 cups"),
        (&format!("$24<span style='vertical-align: super; {small}'>99</span>"), "$24^99"),
        (&format!("10<span style='position: relative; top: -.6em; {small}'>-3</span>"), "10^-3"),
        (&format!("$24<span style='{small}'>99</span>"), "$2499"),
        ("<math><mn>2</mn><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", "2 3/4"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "10^3"),
        (
            "<math><mfrac><mrow><mn>1</mn><mo>+</mo><mn>2</mn></mrow><msqrt><mn>9</mn></msqrt></mfrac></math>",
            "(1+2)/√(9)",
        ),
    ];
    let (page, _site) = open(&String::from_iter(cases.map(|(html, _)| format!("<p>{html}")))).await;
    read_both_ways(&page).await;
    let snapshot = page.snapshot().await.unwrap();
    let read = Vec::from_iter(snapshot.nodes().filter_map(|node| node.text()));
    assert_eq!(read, cases.map(|(_, text)| text));
    assert_has(markdown(&page).await, "2^31 − 1\n");
    assert!(snapshot.contains_text("h2o") && !snapshot.contains_text("231"));
}

#[tokio::test]
async fn names_have_the_same_marks() {
    let html = "<h2>10<sup>3</sup></h2><a href=/mat>Mat $24<sup>99</sup></a><label>Area m<sup>2</sup> <input></label>
        <table><tr><th>Size<th>Note<tr><td>2<sup>8</sup><td>In 1999<sup><a href=#n>3</a></sup></table>";
    let (page, _site) = open(html).await;
    let tree = read_both_ways(&page).await;
    for line in [
        "heading \"10^3\"",
        "link \"Mat $24^99\"\n- textbox \"Area m^2\"",
        "cell \"2^8\"",
        "link \"3\"",
    ] {
        assert_has(&tree, line);
    }
    assert!(!page.snapshot().await.unwrap().contains_text("19993"));
    page.fill("textbox \"Area m^2\"", "4").await.unwrap();
}

#[tokio::test]
async fn struck_text_is_marked() {
    let html = "<style>.old { text-decoration: line-through }</style><p>You may <span class=old>not</span> keep pets.
        <p><s>£80</s> £60<ul><li id=task>Buy <b>milk</b></ul><a href=/k><span class=old>£9</span> £7</a>";
    let (page, _site) = open(html).await;
    let expected = r#"- paragraph:
  - text: You may
  - text [struck]: not
  - text: keep pets.
- paragraph:
  - deletion: £80
  - text: £60
- list:
  - listitem: Buy milk
- link "£9 £7":
  - text [struck]: £9
  - text: £7
"#;
    assert_eq!(read_both_ways(&page).await, expected);
    assert!(page.snapshot().await.unwrap().contains_text("may not keep"));
    assert_has(read_after(&page, "task.className = 'old'").await, "listitem [struck]: Buy milk");
    assert_has(
        markdown(&page).await,
        "You may ~~not~~ keep pets.\n\n~~£80~~ £60\n\n- ~~Buy milk~~\n\n[~~£9~~ £7](",
    );
}

#[tokio::test]
async fn each_value_stands_under_its_heading() {
    let html = "<table><tr><th rowspan=2>Region<th colspan=2>Sold<tr><th>May<th>June
        <tr><td rowspan=0>North<td>4<td rowspan=9>5<tr><td>6</table>";
    let (page, _site) = open(html).await;
    let rows = "| Region | Sold | Sold |\n| --- | --- | --- |\n| Region | May | June |\n| North | 4 | 5 |\n| North | 6 | 5 |\n";
    assert_eq!(markdown(&page).await, rows);
    let stored = axref_client::json!(page.snapshot().await.unwrap());
    let snapshot: Snapshot = serde_json::from_value(stored).unwrap();
    assert_eq!(snapshot.find(Role::Columnheader, "Sold").unwrap().column_span(), Some(2));
    assert_eq!(snapshot.find(Role::Cell, "5").unwrap().row_span(), Some(2));
    assert_has(snapshot, "cell \"North\" [rowspan=2]");
}

#[tokio::test]
async fn what_nobody_sees_is_marked_and_ends_no_wait() {
    let ways = [
        "opacity: 0",
        "height: 0; overflow: hidden",
        "position: fixed; top: 0; left: 0; transform: translateX(-100%)",
        "position: fixed; bottom: -80px",
        "position: absolute; left: 0; transform: translateX(-100%)",
        "position: absolute; top: -100vh; height: 300px",
        "position: absolute; left: -300px; width: 300px; height: 100%",
        "transform: scale(0)",
        "clip-path: inset(0 100% 0 0)",
    ];
    for style in ways {
        let (page, _site) =
            open(&format!("<div id=note style='{style}'><p>Changes stored</p></div>")).await;
        assert_eq!(
            read_both_ways(&page).await,
            "- paragraph [unseen]: Changes stored\n",
            "{style}"
        );
        assert_eq!(markdown(&page).await, "<span hidden>Changes stored</span>\n");
        let conditions =
            [Condition::Text("Changes stored".into()), Condition::Element(Locator::css("p"))];
        for condition in conditions.clone() {
            let waited = page.wait_for(condition, Duration::from_millis(50)).await;
            assert_eq!(waited.unwrap_err().kind(), ErrorKind::Timeout, "{style}");
        }
        evaluate(page.session(), "note.style = ''").await;
        for condition in conditions {
            page.wait_for(condition, axref_tests::PATIENCE).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_panel_that_the_body_has_scrolled_past_is_not_parked() {
    let html = "<html style='overflow: hidden'><body style='position: relative; height: 300px; overflow: auto'>
        <p style='position: absolute; top: -4px; height: 200px'>Welcome</p><div style='height: 2000px'></div>";
    let (page, _site) = open(html).await;
    let scrolled = read_after(&page, "document.body.scrollTop = 900").await;
    assert_eq!(scrolled, "- generic [scrollable]: Welcome\n");
}

#[tokio::test]
async fn a_slide_is_unseen_until_it_is_in_its_window_and_text_for_screen_readers_stays() {
    let html = "<style>#track p { flex: 0 0 100% }</style>
        <div style='overflow: hidden; width: 200px'><div id=track style='display: flex'><p>One<p>Two</div></div>
        <p style='position: absolute; width: 1px; height: 1px; overflow: hidden; opacity: 0'>Read
        <p style='position: absolute; left: -9999px'>Aloud</p><p style='position: absolute; width: 1px; height: 1px; clip-path: inset(50%)'>Too</p><button>Copy <span style='opacity: 0'>Copied</span></button>
        <nav><a href=# style='position: absolute; top: -60px'>Skip</a></nav>";
    let (page, _site) = open(html).await;
    let expected =
        "- paragraph: One\n- paragraph [unseen]: Two\n- paragraph: Aloud\n- paragraph: Read\n";
    assert_has(read_both_ways(&page).await, expected);
    assert!(page.snapshot().await.unwrap().contains_text("Too"));
    assert!(page.snapshot().await.unwrap().contains_text("Skip"));
    assert!(!page.snapshot().await.unwrap().contains_text("Copied"));
    let slid = read_after(&page, "track.style.transform = 'translateX(-100%)'").await;
    assert_has(slid, "- paragraph [unseen]: One\n- paragraph: Two\n");
    assert!(page.snapshot().await.unwrap().contains_text("Two"));
}

#[tokio::test]
async fn what_shows_no_words_is_told_from_its_neighbours() {
    let icon = |path| format!("<svg width=9 height=9><path d='{path}' /></svg>");
    let html = format!(
        "<style>.fa-bug::before {{ content: '\\f188' }} .fa-check::before {{ content: '\\f00c' }}</style>
        <p><button><i class='fa fa-bug'></i></button> <button><i class='fa fa-bug'></i> Report</button>
        <p><button class='tool run'></button><button class=tool data-testid=halt></button>
        <table><tr><th>A<th>B<th>C<th>D<tr><td><i class='fa fa-check'></i><td>{}<td>{}<td style='cursor: cell'></table>
        <span role=spinbutton tabindex=0 aria-valuenow=1>PM</span>
        <div role=tree><div role=treeitem>Docs <div role=checkbox aria-hidden=true aria-checked=true>{0}</div></div></div>",
        icon("M0 0L9 9"),
        icon("M9 0L0 9"),
    );
    let (page, _site) = open(&html).await;
    let tree = read_both_ways(&page).await;
    let lines = [
        "button [hint=fa-bug]",
        "button \"Report\"",
        "[hint=run]",
        "[hint=halt]",
        "cell [hint=fa-check]",
        "cell [clickable]",
        "[valuenow=1]: PM",
        "checkbox [checked]",
    ];
    lines.into_iter().for_each(|line| assert_has(&tree, line));
    let shapes = Vec::from_iter(tree.lines().filter(|line| line.contains("hint=shape")));
    assert!(shapes.len() == 2 && shapes[0] != shapes[1], "{tree}");
    assert_has(markdown(&page).await, "| (fa-check) |");
}

#[tokio::test]
async fn making_words_bold_in_an_editor_is_a_change() {
    let (page, _site) =
        open("<div contenteditable role=textbox id=doc><h2>Memo</h2><p>Keep it shut.</div>").await;
    assert_lacks(read_both_ways(&page).await, "/format");
    let before = page.snapshot().await.unwrap();
    evaluate(page.session(), "doc.lastChild.innerHTML = 'Keep <i>it</i> <b>shut</b>.'").await;
    let after = page.snapshot().await.unwrap();
    assert_has(after.diff(&before), "- /format: bold “shut”; italic “it”\n");
    assert_has(bare(&after), "Keep it shut.");
}
