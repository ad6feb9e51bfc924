//! Drop-downs that a page builds itself. The libraries' own are in the `axref` package's tests.

use axref_page::ErrorKind;
use axref_tests::open;
use serde_json::json;

use crate::page::{assert_fails, js};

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

#[tokio::test]
async fn nothing_is_clicked_that_was_not_named() {
    let (page, _site) = open(
        "<button id=view aria-haspopup=menu aria-expanded=true aria-controls=menu>View</button><div id=menu role=menu>
        <div role=menuitemcheckbox aria-checked=true>Autosave</div><div role=menuitemcheckbox aria-checked=false>Ruler</div></div>
        <div id=move role=combobox aria-expanded=true>Pick</div><div role=listbox onclick='move.textContent = event.target.textContent; move.ariaExpanded = false'><div id=own role=option>Trash</div></div>
        <div role=menu><div id=other role=menuitem>Trash</div></div>
        <script>var got = []; onclick = ({ target }) => { got.push(target.id || target.textContent); target.ariaChecked &&= target.ariaChecked !== 'true' }</script>",
    )
    .await;
    page.select("#view", &["Ruler"]).await.unwrap();
    page.select("#move", &["Trash"]).await.unwrap();
    assert_eq!(js(&page, "got").await, json!(["Ruler", "own"]));
}

#[tokio::test]
async fn a_highlight_or_a_like_label_is_no_choice() {
    let (page, _site) = open(
        "<section aria-expanded=true><button id=size aria-haspopup=listbox onclick='list.hidden = false'>100</button></section>
        <div id=list role=listbox hidden onclick='got.push(event.target.textContent); hidden = true'><div role=option aria-selected=true>10</div></div><script>var got = []</script>",
    )
    .await;
    assert_fails(page.select("#size", &["10"]).await, ErrorKind::NoEffect, "still shows \"100\"");
    assert_eq!(js(&page, "got").await, json!(["10"]));
}
