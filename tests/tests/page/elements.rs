//! Reading elements, narrowing locators, and clicking at a position.

use axref_page::{Click, ErrorKind, Locator, Role};
use axref_tests::open;
use serde_json::json;

use crate::page::{assert_fails, js};

#[tokio::test]
async fn an_element_tells_what_it_is_and_where() {
    let (page, site) = open("").await;
    site.page("/inner", "<body style='margin: 0'><button style='margin: 5px; width: 40px; height: 20px; display: block'>In");
    let html = "<body style='margin: 0'><iframe src=$OTHER/inner style='margin: 100px; border: 0; display: block'></iframe>
        <p id=a data-n=''>One <b>two</b><i hidden>three</i></p><fieldset disabled><input></fieldset>";
    page.goto(&site.page("/", html)).await.unwrap();
    assert_eq!(page.tag_name("#a").await.unwrap(), "p");
    assert_eq!(page.attribute("#a", "data-n").await.unwrap().as_deref(), Some(""));
    assert_eq!(page.attribute("#a", "title").await.unwrap(), None);
    assert_eq!(page.inner_text("#a").await.unwrap(), "One two");
    assert_eq!(page.inner_html("b").await.unwrap(), "two");
    assert_eq!(page.outer_html("b").await.unwrap(), "<b>two</b>");
    assert_eq!(page.count("p > *").await.unwrap(), 2);
    for (target, is_visible) in [("b", true), ("i", false), ("table", false)] {
        assert_eq!(page.is_visible(target).await.unwrap(), is_visible, "{target}");
    }
    assert!(!page.is_enabled("input").await.unwrap() && page.is_enabled("b").await.unwrap());
    assert_eq!(page.bounding_box("i").await.unwrap(), None);
    let inner = page.bounding_box(Locator::role(Role::Button)).await.unwrap();
    assert_eq!(json!(inner), json!({ "x": 105, "y": 105, "width": 40, "height": 20 }));
    assert_fails(page.is_visible("p > *").await, ErrorKind::Ambiguous, "2 elements");
    assert_fails(page.inner_text("table").await, ErrorKind::NotFound, "no element");
}

#[tokio::test]
async fn a_locator_is_narrowed_by_text_or_by_what_it_holds() {
    let row = |n: usize| {
        format!("<tr id=r{n}><td>Item {n}<td>{}", ["<button>Pay</button>", "<b>Paid</b>"][n % 2])
    };
    let (page, _site) = open(&format!(
        "<table border=1><tr><th>Name<th>State{}</table>",
        (0..100).map(row).collect::<String>()
    ))
    .await;
    let rows = || Locator::role(Role::Row);
    let pay = Locator::role(Role::Button).name("Pay");
    let paid = page.locate("#r3 b").await.unwrap();
    for (target, id) in [
        (rows().has_text("item 42"), "r42"),
        (rows().has(&pay).last(), "r98"),
        (Locator::css("tr").has("b").first(), "r1"),
        (Locator::css("tr").has(Locator::css("td").has_text("Item 7").exact()), "r7"),
        (Locator::css("tr").has(&paid), "r3"),
        (Locator::from(r#"tr >> has="text=\"Item 9\"""#), "r9"),
    ] {
        assert_eq!(page.attribute(&target, "id").await.unwrap().as_deref(), Some(id), "{target}");
    }
    assert_eq!(page.count(Locator::css("button").has(pay)).await.unwrap(), 0);
}

#[tokio::test]
async fn a_click_lands_at_its_position_or_not_at_all() {
    let (page, _site) = open(
        "<div style='height: 300px; overflow: auto; margin-top: 1000px'>
        <canvas width=3000 height=5000 style='border: 7px solid' onclick='seen = [event.offsetX, event.offsetY]'></canvas></div>
        <p style='position: relative; margin: 0'>Text<b style='position: absolute; left: 0; width: 50px'>Lid</b></p>
        <div id=under style='margin-top: -18px; height: 40px'></div>",
    )
    .await;
    for (x, y) in [(0, 0), (10, 20), (2100, 1300), (2999, 4999)] {
        page.click_with("canvas", &Click::new().position(x.into(), y.into())).await.unwrap();
        assert_eq!(js(&page, "seen").await, json!([x, y]));
    }
    let beside = Click::new().position(4000.0, 0.0);
    assert_fails(page.click_with("canvas", &beside).await, ErrorKind::Refused, "that position");
    let hasty = page.with_timeout(std::time::Duration::from_secs(1));
    assert_fails(
        hasty.click_with("#under", &Click::new().position(5.0, 5.0)).await,
        ErrorKind::Covered,
        "waited 1.0s",
    );
}
