//! Drop-downs that a page builds itself. The libraries' own are in the `axref` package's tests.

use axref_page::ErrorKind;
use axref_tests::open;
use serde_json::json;

use crate::{assert_fails, js};

const OPTIONS: &str = "<div role=option data-value=lis>Lisbon</div><div role=option>Lisbon Airport</div><div role=option>Oslo</div>";

#[tokio::test]
async fn an_aria_drop_down_is_opened_and_its_option_clicked() {
    let (page, _site) = open(&format!(
        "<button id=city aria-haspopup=listbox aria-expanded=false onclick='show(true)'>Rome</button><div id=list role=listbox hidden>{OPTIONS}</div>
        <script>var isDeaf = false; function show(on) {{ city.ariaExpanded = on; setTimeout(() => list.hidden = !on, 80) }}
        list.onclick = (e) => {{ if (!isDeaf) city.textContent = e.target.textContent; show(false) }}; onkeydown = () => show(false)</script>"
    ))
    .await;
    for (given, shown) in [(" oslo ", "Oslo"), ("lis", "Lisbon")] {
        page.select("#city", &[given]).await.unwrap();
        assert_eq!(js(&page, "city.textContent").await, shown);
    }
    assert_fails(
        page.select("#city", &["Bern"]).await,
        ErrorKind::NotFound,
        "Lisbon Airport | Oslo",
    );
    assert_eq!(js(&page, "city.ariaExpanded").await, "false");
    js(&page, "isDeaf = true").await;
    assert_fails(
        page.select("#city", &["Oslo"]).await,
        ErrorKind::NoEffect,
        "still shows \"Lisbon\"",
    );
}

#[tokio::test]
async fn a_list_box_ends_up_with_just_the_options_that_were_asked_for() {
    let (page, _site) = open(&format!(
        "<div id=list role=listbox aria-multiselectable=true>{OPTIONS}</div><p>Text</p>
        <script>list.onclick = (e) => e.target.ariaSelected = e.target.ariaSelected !== 'true'</script>"
    ))
    .await;
    let chosen = "[...list.querySelectorAll('[aria-selected=true]')].map((one) => one.textContent)";
    for wanted in [["Lisbon", "Oslo"], ["Lisbon Airport", "Oslo"]] {
        page.select("#list", &wanted).await.unwrap();
        assert_eq!(js(&page, chosen).await, json!(wanted));
    }
    assert_fails(page.select("p", &["Oslo"]).await, ErrorKind::Refused, "not a drop-down");
}

#[tokio::test]
async fn options_that_come_only_with_a_search_are_searched_for() {
    let (page, _site) = open(
        "<input id=city role=combobox aria-controls=list aria-expanded=false value=Rome><div id=list role=listbox></div>
        <script>var picked; city.oninput = () => { city.ariaExpanded = true; list.innerHTML = city.value === 'Oslo' ? '<div role=option>Oslo</div>' : '' };
        list.onclick = () => { picked = city.value; city.ariaExpanded = false; list.innerHTML = '' }</script>",
    )
    .await;
    assert_fails(page.select("#city", &["Bern"]).await, ErrorKind::NotFound, "no such option");
    assert_eq!(page.value("#city").await.unwrap(), "Rome");
    page.select("#city", &["Oslo"]).await.unwrap();
    assert_eq!(js(&page, "picked").await, "Oslo");
}
