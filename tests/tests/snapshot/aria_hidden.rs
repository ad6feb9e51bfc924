use axref_snapshot::{ErrorKind, Role, View};
use axref_tests::{agreement, assert_has, assert_lacks, evaluate, open};

use crate::snapshot::{bare, read_after, read_both_ways};

const APP: &str = "<div id=app aria-hidden=true><h1>Orders</h1><p>Parcels: <b>3</b> <i>now</i></p>
    <label>Note <input value=rush></label><input type=password aria-label=Pin value=hunter2>
    <select aria-label=Size><option>S<option selected>M</select><a href=/all>All</a>
    <div onclick='this.id = `hit`'>Tile</div><button onclick='this.id = `saved`'>Save</button><p hidden>Unseen</div>";

#[tokio::test]
async fn an_app_that_was_left_hidden_is_shown_marked_and_can_be_used() {
    let (page, _site) = open(APP).await;
    let expected = r#"- generic [aria-hidden]:
  - heading "Orders" [level=1]
  - paragraph: "Parcels: 3 now"
  - textbox "Note": rush
  - textbox "Pin" [filled]
  - combobox "Size":
    - option "S"
    - option "M" [selected]
  - link "All"
  - generic [clickable]: Tile
  - button "Save"
"#;
    assert_eq!(read_both_ways(&page).await, expected);
    let snapshot = page.snapshot().await.unwrap();
    assert_lacks(axref_client::json!(snapshot), "hunter2");
    let controls = snapshot.view(&View::new().interactive(true)).unwrap();
    assert_has(bare(&controls), "- button \"Save\" [aria-hidden]\n");
    assert_has(read_after(&page, "document.querySelector('b').textContent = 4").await, "4 now");

    page.click(snapshot.find(Role::Generic, "Tile").unwrap()).await.unwrap();
    page.fill(snapshot.find(Role::Textbox, "Note").unwrap(), "slow").await.unwrap();
    page.click(snapshot.find(Role::Button, "Save").unwrap()).await.unwrap();
    assert_eq!(evaluate(page.session(), "!!(hit && saved)").await, true);
}

#[tokio::test]
async fn what_is_behind_an_open_modal_is_left_out() {
    let (page, _site) = open(&format!("{APP}<div id=portal></div>")).await;
    let save = page.snapshot().await.unwrap().find(Role::Button, "Save").unwrap().reference();
    for modal in [
        "<div role=dialog aria-modal=true>Sure?</div>",
        "<div style=\"position: fixed; inset: 0\"><div role=menu>Sure?</div></div>",
        "<style>body { pointer-events: none }</style><div role=listbox>Sure?</div>",
    ] {
        let text = read_after(&page, &format!("portal.innerHTML = '{modal}'")).await;
        assert!(text.contains("Sure?") && !text.contains("Orders"), "{modal}\n{text}");
        assert_eq!(page.snapshotter().resolve(save).await.unwrap_err().kind(), ErrorKind::Hidden);
        assert_has(read_after(&page, "portal.innerHTML = ''").await, "Orders");
    }
    page.click(save).await.unwrap();
}

#[tokio::test]
async fn icons_twins_and_what_is_out_of_sight_are_left_out() {
    let (page, _site) = open(
        "<button aria-label=Close><span aria-hidden=true>×</span></button>
        <button>Home <i aria-hidden=true style='font-family: \"Material Icons\"'>cottage</i></button>
        <p><span>$12.99</span> <span aria-hidden=true>$<b>12</b><sup>99</sup></span></p>
        <h2 aria-label=Hi><span aria-hidden=true>H</span><span aria-hidden=true>i</span></h2>
        <div style='width: 90px; overflow: hidden; display: flex'><p style='min-width: 90px'>First</p><p aria-hidden=true>Second</div>
        <nav aria-hidden=true style='position: fixed; left: 100%'><a href=#>Drawer</a></nav>
        <div aria-hidden=true style='opacity: 0'>Faded</div>
        <p>Left: <span aria-hidden=true>7 seats</span></p>",
    )
    .await;
    let expected = r#"- button "Close"
- button "Home"
- paragraph: $12.99
- heading "Hi" [level=2]
- paragraph: First
- paragraph:
  - text: "Left:"
  - generic [aria-hidden]: 7 seats
"#;
    assert_eq!(read_both_ways(&page).await, expected);
}

#[tokio::test]
async fn an_editor_s_lines_come_in_order_with_their_indentation() {
    let line = |top, text| {
        format!("<div style='position: absolute; top: {top}px'><span>{text}</span></div>")
    };
    let lines = [line(20, "&nbsp;&nbsp;go()"), line(40, "}"), line(0, "if (x) {")].concat();
    let filler = "<p>Row".repeat(400);
    let (page, _site) = open(&format!(
        "<main style='height: 70px'><div aria-hidden=true><div aria-hidden=true role=presentation>{lines}</div></div></main>{filler}"
    ))
    .await;
    let expected = "- main:\n  - generic [aria-hidden]:\n    - text: if (x) {\n    - text: \"  go()\"\n    - text: \"}\"\n";
    let partial = page.snapshot_view(&View::new().selector("main")).await.unwrap();
    assert_eq!((partial.source().as_str(), &*bare(&partial)), ("partial", expected));
    assert_has(read_both_ways(&page).await, expected);
}

#[tokio::test]
async fn roles_names_and_states_are_chromes_on_generated_markup() {
    let (page, _site) = open("<p>").await;
    let (mut equal, mut faults) = (0, Vec::new());
    for seed in 1..=30 {
        let markup = include_str!("../../src/markup.js");
        evaluate(page.session(), &format!("{markup}; document.body.innerHTML = markup({seed})"))
            .await;
        let lines = agreement::check(&page).await;
        equal += lines.equal;
        assert_eq!(lines.missing, [""; 0], "seed {seed}");
        faults.extend(lines.different.iter().map(|fault| format!("seed {seed}:\n{fault}")));
    }
    // Chrome runs some words of a label together, which we keep apart.
    assert!(
        equal > 2000 && faults.len() * 199 <= equal,
        "{equal} are equal, but\n{}",
        faults.join("\n")
    );
}

#[tokio::test]
async fn a_link_with_no_box_of_its_own_is_in_sight_through_its_contents() {
    let (page, _site) = open(
        "<div aria-hidden=true><p>Offers</p><a href=/sale><span style='position: absolute'>Sale</span></a></div>",
    )
    .await;
    assert_has(read_both_ways(&page).await, "- link \"Sale\"");
}
