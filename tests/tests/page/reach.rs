//! What a person can click or scroll to, and what only looks so.

use axref_page::{ErrorKind, Role};
use axref_tests::{assert_has, open};
use serde_json::json;

use crate::page::{RECORD, assert_fails, hasty, js};

const OVER: &str = "position: absolute; inset: 0";

#[tokio::test]
async fn a_covered_field_is_not_clicked_through_its_label_or_its_cover() {
    let (page, _site) = open(&format!(
        "<label for=veiled>Town</label><div style='position: relative; width: 200px'><input id=veiled><div id=veil style='{OVER}; background: #fff8'>Wait</div></div>
        <div style='position: relative; width: 200px'><input id=deaf role=combobox><span id=value style='{OVER}'>Medium</span></div>{RECORD}"
    ))
    .await;
    assert_fails(hasty(&page).click("#veiled").await, ErrorKind::Covered, "veil");
    assert_eq!(js(&page, "clicks").await, json!([]));
    assert_fails(page.click("#deaf").await, ErrorKind::NoEffect, "did not hand it on");
}

#[tokio::test]
async fn widgets_are_pressed_for_fields_that_have_no_size_or_are_parked() {
    let (page, _site) = open(
        "<label for=on>Dark</label><div style='display: inline-flex; cursor: pointer' onclick='got.push(event.target.id); on.checked = true'>
        <input id=on type=checkbox style='position: absolute; width: 0; height: 0; margin: 0'><span id=knob style='width: 40px; height: 20px'></span></div>
        <div id=box style='width: 200px' onclick='got.push(id); far.focus()'>Apple<input id=far role=combobox style='position: absolute; left: -9999px; opacity: 0'></div>
        <div style='width: 200px'>Trap<input id=trap style='position: absolute; left: -9999px; opacity: 0'></div><script>var got = []</script>",
    )
    .await;
    page.check("#on", true).await.unwrap();
    page.click("#far").await.unwrap();
    assert_eq!(js(&page, "got").await, json!(["knob", "box"]));
    assert_fails(
        hasty(&page).fill("#trap", "x").await,
        ErrorKind::NotActionable,
        "scrolled into view",
    );
}

#[tokio::test]
async fn a_control_that_ignores_the_pointer_is_not_its_card() {
    let (page, _site) = open(&format!(
        "<div id=card style='cursor: pointer'><h3 style='pointer-events: none'>Sale</h3><button style='pointer-events: none'>Buy</button><a style='pointer-events: none'>Archive</a></div>{RECORD}"
    ))
    .await;
    page.click("h3").await.unwrap();
    for off in ["button", "a"] {
        assert_fails(
            hasty(&page).click(off).await,
            ErrorKind::NotActionable,
            "takes no pointer input",
        );
    }
    assert_eq!(js(&page, "clicks").await, json!(["card"]));
}

#[tokio::test]
async fn areas_and_strokes_of_any_shape_are_hit() {
    let (page, _site) = open(&format!(
        "<svg width=300 height=200 stroke=navy fill=none><line id=flat x1=10 x2=200 y1=20 y2=20 onclick='0' /><g id=group transform='scale(2)'><path id=bend d='M5 90 Q5 30 140 30' /></g></svg>
        <p style='height: 2000px'></p><img usemap=#plan width=200 height=100 src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\">
        <map name=plan><area id=corner shape=poly coords='0,0,90,0,90,9,9,9,9,90,0,90' href=#a alt=Hall><area id=rest shape=default href=#b alt=Yard></map>{RECORD}"
    ))
    .await;
    let snapshot = page.snapshot().await.unwrap();
    page.click(snapshot.nodes().find(|node| node.is(axref_page::State::Clickable)).unwrap())
        .await
        .unwrap();
    page.click("#group").await.unwrap();
    for name in ["Hall", "Yard"] {
        page.click(snapshot.find(Role::Link, name).unwrap()).await.unwrap();
    }
    assert_eq!(js(&page, "clicks").await, json!(["flat", "bend", "corner", "rest"]));
}

#[tokio::test]
async fn what_opens_as_the_pointer_comes_is_not_pressed() {
    let (page, _site) = open(&format!(
        "<style>div {{ width: fit-content; margin: 40px }} div:hover > :first-child, div:not(:hover) > :last-child {{ display: none }}</style>
        <div><button id=menu aria-haspopup=true>More</button><button>Erase all</button></div><div><button id=swap>Keep</button><button>Drop</button></div>{RECORD}"
    ))
    .await;
    page.snapshot().await.unwrap();
    let opened = page.click("#menu").await.unwrap();
    assert!(opened.opened_by_hover);
    assert_has(opened.diff.unwrap(), "Erase all");
    let error = hasty(&page).click("#swap").await.unwrap_err();
    assert_has(error.outcome().unwrap().diff.as_ref().unwrap(), "Drop");
    assert_eq!(js(&page, "clicks").await, json!([]));
}

#[tokio::test]
async fn without_a_target_the_main_scroller_moves() {
    let (page, site) = open("").await;
    let long = "<p style='height: 5000px'>Long</p>";
    let pane = |id, width| {
        format!("<div id={id} style='width: {width}; height: 100vh; overflow: auto'>{long}</div>")
    };
    let panes =
        format!("<body style='display: flex'>{}{}", pane("side", "20%"), pane("content", "80%"));
    site.page("/panes", &panes);
    for (html, moved) in [
        (format!("{}{long}", pane("side", "50%")), "scrollY"),
        (panes.clone(), "content.scrollTop"),
        (
            format!("<iframe src=/panes style='{OVER}; width: 98%; height: 98%'></iframe>"),
            "frames[0].content.scrollTop",
        ),
        (
            format!(
                "{long}<dialog id=terms style='height: 90px'>{long}</dialog><script>terms.showModal()</script>"
            ),
            "terms.scrollTop",
        ),
    ] {
        page.goto(&site.page("/next", &html)).await.unwrap();
        page.scroll_page(0.0, 300.0).await.unwrap();
        assert_eq!(js(&page, moved).await, 300, "{moved}");
    }
    assert_fails(
        page.scroll_page(300.0, 0.0).await,
        ErrorKind::NoEffect,
        "the page scrolls no further",
    );
}
