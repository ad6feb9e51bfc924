//! What an action's diff says, and what it leaves out.

use axref_page::Page;
use axref_tests::{assert_has, assert_lacks, open};

use crate::page::js;

async fn diff_after(page: &Page, script: &str) -> String {
    let before = page.snapshot().await.unwrap();
    js(page, &format!("() => {{ {script} }}")).await;
    page.snapshot().await.unwrap().diff(&before).to_string()
}

#[tokio::test]
async fn an_alert_that_nobody_was_shown_is_told_once() {
    let (page, _site) = open("<div role=alert id=box></div>").await;
    diff_after(&page, "box.textContent = 'Seen'").await;
    js(&page, "box.textContent = 'Card declined'").await;
    js(&page, "box.textContent = ''").await;
    js(
        &page,
        "document.body.insertAdjacentHTML('beforeend', '<p id=toast><b role=alert>Offline</b>')",
    )
    .await;
    js(&page, "toast.remove()").await;
    page.snapshot().await.unwrap();
    assert_eq!(page.take_missed_alerts(), ["Card declined", "Offline"]);
    page.snapshot().await.unwrap();
    assert!(page.take_missed_alerts().is_empty());
}

#[tokio::test]
async fn closing_a_modal_tells_only_what_has_changed_behind_it() {
    let links = String::from_iter((0..30).map(|at| format!("<p>See <a href=/{at}>entry {at}</a>")));
    let html = format!(
        "<button onclick=box.showModal()>Rename</button>{links}<p id=said>Old</p>
        <dialog id=box><input><button onclick='said.append(` and new`); box.close()'>Confirm</button></dialog>"
    );
    let (page, _site) = open(&html).await;
    let first = page.snapshot().await.unwrap();
    page.click("button \"Rename\"").await.unwrap();
    page.fill("input", "New").await.unwrap();
    let diff = page.click("button \"Confirm\"").await.unwrap().diff.unwrap();
    assert_has(&diff, "- paragraph: Old and new\n");
    assert_has(&diff, "- removed:\n  - dialog");
    assert_lacks(&diff, "entry");
    assert!(
        first
            .nodes()
            .all(|node| node.url().is_none() || diff.later().get(node.reference()).is_some())
    );
}

#[tokio::test]
async fn an_edit_in_a_long_value_shows_the_words_around_it() {
    let text = String::from_iter((0..400).map(|at| format!("w{at} ")));
    let (page, _site) = open(&format!("<textarea id=notes>{text}</textarea>")).await;
    let diff = diff_after(&page, "notes.value = notes.value.replace('w200', 'two')").await;
    assert_has(&diff, "…w194 w195 w196 w197 w198 w199 two w201 w202 w203 w204 w205 w206…");
    assert_has(&diff, "w199 w200 w201");
    assert!(diff.len() < 300, "{diff}");
}

#[tokio::test]
async fn an_added_node_is_placed_by_what_tells_its_container_apart() {
    let column = |id| {
        format!("<div><h2>{id}</h2><ul id={id}><li>Card {id} <button>Edit</button></ul></div>")
    };
    let (page, _site) = open(&(column("Doing") + &column("Done"))).await;
    let add = |place| format!("Done.insertAdjacentHTML('{place}', '<li>New at {place}')");
    assert_has(
        diff_after(&page, &add("beforeend")).await,
        "# after button \"Edit\", below heading \"Done\"",
    );
    assert_has(
        diff_after(&page, &add("afterbegin")).await,
        "# first in list, below heading \"Done\"",
    );
}

#[tokio::test]
async fn a_retired_ref_is_followed_by_what_the_new_one_stands_beside() {
    let (page, _site) = open("<ul><li><span id=who>Ann</span> <button>Call</button></ul>").await;
    assert_has(diff_after(&page, "who.textContent = 'Bob'").await, " is beside \"Bob\"\n");
}
