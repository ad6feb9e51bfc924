//! A control is bound to the item that its row stands for.

use axref_page::{ErrorKind, Page, Ref, Role};
use axref_tests::{assert_lacks, open};
use serde_json::json;

use crate::page::{assert_fails, js};

/// A list that gives its items to its rows by position, as one keyed by index does.
fn list(tag: &str, control: &str) -> String {
    format!(
        "<div id=list></div><script>var hit = [];
        function draw(items) {{
            while (list.children.length > items.length) list.lastChild.remove();
            items.forEach((item, at) => {{
                if (!list.children[at]) list.insertAdjacentHTML('beforeend', `<{tag}><span></span> {control}</{tag}>`);
                list.children[at].firstChild.textContent = item;
            }});
        }}
        onclick = (event) => {{ hit.push(event.target.parentNode.firstChild.textContent); return false }}</script>"
    )
}

/// Draws the items, and gives the ref of the second row's control.
async fn second_of(page: &Page, role: Role, items: &[&str]) -> Ref {
    js(page, &format!("() => {{ hit = []; list.innerHTML = ''; draw({items:?}) }}")).await;
    let snapshot = page.snapshot().await.unwrap();
    snapshot.nodes().filter(|node| node.role() == role).nth(1).unwrap().reference()
}

#[tokio::test]
async fn a_row_that_stands_for_another_item_retires_its_refs() {
    let kinds = [
        ("div", "<button>Delete</button>", Role::Button),
        ("li", "<a href=/delete>Delete</a>", Role::Link),
        ("div", "<input type=checkbox>", Role::Checkbox),
    ];
    let changes: [[&[&str]; 2]; 6] = [
        [
            &["1001: Hooli", "1002: Acme", "1003: Globex"],
            &["1004: Initech", "1005: Acme", "1006: Umbra"],
        ],
        [&["Invoice 8", "Invoice 9", "Invoice 10"], &["Invoice 14", "Invoice 15", "Invoice 16"]],
        [&["Ann", "Bob", "Cy"], &["Bob", "Cy"]],
        [&["1. Ann", "2. Bob", "3. Cy"], &["1. Ann", "2. Cy", "3. Bob"]],
        [&["Ann", "Bob", "Cy"], &["Ann", "Dee"]],
        [&["09:00", "09:30"], &["14:00", "14:30"]],
    ];
    for (tag, control, role) in kinds {
        let (page, _site) = open(&list(tag, control)).await;
        for (at, [before, after]) in changes.into_iter().enumerate() {
            let old = second_of(&page, role, before).await;
            js(&page, &format!("draw({after:?})")).await;
            if at % 2 == 1 {
                assert!(page.snapshot().await.unwrap().get(old).is_none(), "{after:?}");
            }
            let error = page.click(old).await.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::StaleRef, "{after:?}: {error}");
            assert_lacks(error, "[ref=");
            let snapshot = page.snapshot().await.unwrap();
            page.click(snapshot.nodes().filter(|node| node.role() == role).nth(1).unwrap())
                .await
                .unwrap();
            assert_eq!(js(&page, "hit").await, json!([after[1]]));
        }
    }
}

#[tokio::test]
async fn a_row_that_ticks_or_is_edited_keeps_them() {
    let (page, _site) = open(&list("div", "<button>Stop</button>")).await;
    let changes: [[&[&str]; 2]; 5] = [
        [&["Job 1, 12 s ago", "Job 2, 40 s ago"], &["Job 1, 13 s ago", "Job 2, 41 s ago"]],
        [&["10% a.zip", "35% b.zip"], &["35% a.zip", "60% b.zip"]],
        [&["Tea 3", "Jam 4"], &["Tea 4", "Jam 5"]],
        [&["Buy milk", "Walk dog", "Cook"], &["Buy milk", "Feed cat", "Cook"]],
        [&["Invoice 8", "Invoice 9"], &["Invoice 8 (paid)", "Invoice 9 (paid)", "Invoice 10"]],
    ];
    for [before, after] in changes {
        let old = second_of(&page, Role::Button, before).await;
        js(&page, &format!("draw({after:?})")).await;
        page.click(old).await.unwrap();
        assert_eq!(js(&page, "hit").await, json!([after[1]]));
    }
}

#[tokio::test]
async fn a_row_that_is_reused_as_the_pointer_comes_is_not_pressed() {
    let (page, _site) = open(&list("div", "<button>Delete</button>")).await;
    let old = second_of(&page, Role::Button, &["Ann", "Bob"]).await;
    js(&page, "void (onpointermove = () => draw(['Cy', 'Dee']))").await;
    assert_fails(page.click(old).await, ErrorKind::StaleRef, "another item");
    assert_eq!(js(&page, "hit").await, json!([]));
}

#[tokio::test]
async fn a_reused_row_whose_words_are_drawn_as_one_is_not_pressed() {
    let row = |first, last| format!("<p><b>{first}</b><b>{last}</b> <button>Delete</button>");
    let (page, _site) = open(&(row("Ann", "Lee") + &row("Bob", "Ray"))).await;
    let snapshot = page.snapshot().await.unwrap();
    let old = snapshot.nodes().find(|node| node.role() == Role::Button).unwrap().reference();
    let reuse = "() => { window.hits = 0; onclick = () => hits++; const next = ['Cy', 'Orr', 'Di', 'Fox'];
        onpointermove = () => document.querySelectorAll('b').forEach((word, at) => word.firstChild.data = next[at]) }";
    js(&page, reuse).await;
    assert_fails(page.click(old).await, ErrorKind::StaleRef, "another item");
    assert_eq!(js(&page, "hits").await, json!(0));
}

#[tokio::test]
async fn a_lists_only_row_is_another_when_its_name_has_gone() {
    let (page, _site) = open(&list("li", "<button>Remove</button>")).await;
    js(&page, "draw(['Alice 1'])").await;
    let old = page.snapshot().await.unwrap().find(Role::Button, "Remove").unwrap().reference();
    js(&page, "draw(['Alice 2'])").await;
    page.click(old).await.unwrap();
    js(&page, "draw(['Bob 2'])").await;
    assert_fails(page.click(old).await, ErrorKind::StaleRef, "another item");
}
