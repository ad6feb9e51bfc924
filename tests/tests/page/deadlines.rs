//! What an operation leaves behind when it times out or is cancelled.

use std::time::Duration;

use axref_page::{Button, Click, Condition, ErrorKind, Modifier, Page, PageOptions};
use axref_tests::{PATIENCE, assert_has, eventually, open};
use serde_json::json;

use crate::page::{assert_fails, js};

#[tokio::test]
async fn the_action_timeout_holds_on_a_tab_that_is_stuck() {
    let (patient, _site) = open("<input><button onclick='for (;;);'>Spin</button>").await;
    let options = PageOptions::new().action_timeout(Duration::from_secs(2));
    let page = Page::with_options(patient.session().clone(), options).await.unwrap();
    assert_fails(
        page.click("button").await,
        ErrorKind::Timeout,
        "2.0s waiting for the page to take the input",
    );
    assert_fails(
        page.fill("input", "x").await,
        ErrorKind::Timeout,
        "2.0s waiting for input to be ready",
    );
    assert_fails(page.press("a").await, ErrorKind::Timeout, "busy running a script");
    assert_fails(page.locate("input").await, ErrorKind::Timeout, "2.0s");
}

#[tokio::test]
async fn a_wait_that_times_out_says_what_it_last_saw() {
    let (page, site) = open("<title>Cart</title><p hidden>Paid</p>").await;
    for (condition, seen) in [
        (Condition::Url("**/paid".into()), format!("it was \"{}\"", site.url("/"))),
        (Condition::Element("p".into()), "1 matched, and none was visible".to_owned()),
        (Condition::Text("Paid".into()), "the page \"Cart\" had 0 nodes".to_owned()),
    ] {
        assert_has(page.wait_for(condition, Duration::from_secs(1)).await.unwrap_err(), &seen);
    }
}

#[tokio::test]
async fn what_is_held_down_is_let_go_when_its_call_or_its_page_ends() {
    let (observer, _site) = open(
        "<button>Hold</button><script>var seen = [];
        for (const type of ['mousedown', 'mouseup', 'keydown', 'keyup']) addEventListener(type, () => seen.push(type))</script>",
    )
    .await;
    let page = Page::new(observer.session().clone()).await.unwrap();
    let until_seen = async |events: &[&str]| {
        eventually("the events", async || {
            (js(&observer, "seen").await == json!(events)).then_some(())
        })
        .await;
        js(&observer, "seen = []").await;
    };
    let long = Click::new().modifier(Modifier::Shift).hold(Duration::from_secs(30));
    tokio::select! {
        result = page.click_with("button", &long) => panic!("it ended early: {result:?}"),
        () = until_seen(&["keydown", "mousedown"]) => {}
    }
    until_seen(&["mouseup", "keyup"]).await;

    page.mouse_down(Button::Left).await.unwrap();
    drop(page);
    until_seen(&["mousedown", "mouseup"]).await;
}

#[tokio::test]
async fn a_press_that_navigates_leaves_no_guard_in_the_cached_page() {
    let (page, site) = open(
        "<a onmousedown='location = `/next`'>On</a> <button onclick='this.id = `hit`'>B</button>",
    )
    .await;
    site.page("/next", "Next");
    let held = Click::new().hold(Duration::from_millis(300));
    assert!(page.click_with("a", &held).await.unwrap().new_document);
    page.back().await.unwrap();
    let area: [f64; 2] = page
        .evaluate_on("button", "(b) => [b.offsetLeft + 5, b.offsetTop + 5]", &[])
        .await
        .unwrap();
    page.mouse_click(area[0], area[1], &Click::new()).await.unwrap();
    page.wait_for(Condition::Element("#hit".into()), PATIENCE).await.unwrap();
}

#[tokio::test]
async fn a_dialog_that_opens_while_an_option_is_awaited_is_no_success() {
    let (page, _site) = open("<select><option>A</select>").await;
    js(&page, "setTimeout(alert, 700)").await;
    assert_fails(page.select("select", &["B"]).await, ErrorKind::Dialog, "answer it first");
}
