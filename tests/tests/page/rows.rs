//! A control is bound to the item that its row stands for.

use axref_page::{ErrorKind, Node, Page, Ref, Role, View};
use axref_tests::{assert_has, open};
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
    let changes: [[&[&str]; 2]; 8] = [
        [
            &["1001: Hooli", "1002: Acme", "1003: Globex"],
            &["1004: Initech", "1005: Acme", "1006: Umbra"],
        ],
        [&["Invoice 8", "Invoice 9", "Invoice 10"], &["Invoice 14", "Invoice 15", "Invoice 16"]],
        [&["Ann", "Bob", "Cy"], &["Bob", "Cy"]],
        [&["1. Ann", "2. Bob", "3. Cy"], &["1. Ann", "2. Cy", "3. Bob"]],
        [&["Ann", "Bob", "Cy"], &["Ann", "Dee"]],
        [&["09:00", "09:30"], &["14:00", "14:30"]],
        [&["Seat 3", "Seat 4"], &["Seat 4", "Seat 5"]],
        [&["Buy milk", "Walk dog", "Cook"], &["Buy milk", "Feed cat", "Cook"]],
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
            assert_has(error, &format!("] beside \"{}\"", after[1]));
            let snapshot = page.snapshot().await.unwrap();
            page.click(snapshot.nodes().filter(|node| node.role() == role).nth(1).unwrap())
                .await
                .unwrap();
            assert_eq!(js(&page, "hit").await, json!([after[1]]));
        }
    }
}

#[tokio::test]
async fn a_row_that_ticks_keeps_them() {
    let (page, _site) = open(&list("div", "<button>Stop</button>")).await;
    let changes: [[&[&str]; 2]; 2] = [
        [&["Job 1, 12 s ago", "Job 2, 40 s ago"], &["Job 1, 13 s ago", "Job 2, 41 s ago"]],
        [&["10% a.zip", "35% b.zip"], &["35% a.zip", "60% b.zip"]],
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

/// Whether a button's or link's ref is still good after `change`.
async fn outlives(html: &str, name: &str, change: &str) -> bool {
    let (page, _site) = open(html).await;
    let snapshot = page.snapshot().await.unwrap();
    let old = snapshot.find(Role::Button, name).or(snapshot.find(Role::Link, name));
    let old = old.unwrap().reference();
    js(&page, &format!("() => {{ {change} }}")).await;
    let resolves = page.snapshotter().resolve(old).await.is_ok();
    assert_eq!(page.snapshot().await.unwrap().get(old).is_some(), resolves, "{html}");
    resolves
}

#[tokio::test]
async fn a_control_that_stands_alone_is_bound_to_what_is_shown_with_it() {
    let views = [
        "<ul><li><span id=it>Invoice 1041</span> <button>Void</button></ul>",
        "<main><h1 id=it>Invoice 1041</h1><p>Due soon<p><button>Void</button></main>",
        "<main><div><button>Void</button></div><h1 id=it>Invoice 1041</h1></main>",
        "<div><div><b id=it>Invoice 1041</b></div><div><button>Void</button></div></div>",
        "<div><div><b id=it>Invoice 1041</b></div><div><p>This cannot be undone.<p><button>Void</button></div></div>",
        "<div aria-live=polite><p id=it>Invoice 1041<p>Due soon</div><button>Void</button>",
        "<div><button id=it>Invoice 1041</button> <button>Void</button><p>Due soon</div>",
        "<main><h1 id=it>Invoice 1041</h1></main><aside><p>Actions<p><button>Void</button></aside>",
        "<dialog open><p>Void <span id=it>Invoice 1041</span>?</p><button>Void</button></dialog>",
        "<div><p id=it>Invoice 1041</p><a href=/void>Void</a></div>",
        "<div><b id=it>Invoice 1041</b><ul><li><a href=/pay>Pay</a><li><a href=/void>Void</a></ul></div>",
    ];
    for html in views {
        assert!(!outlives(html, "Void", "it.textContent = 'Invoice 2207'").await, "{html}");
        assert!(outlives(html, "Void", "it.textContent = 'Invoice 1041'").await, "{html}");
    }
}

#[tokio::test]
async fn a_number_that_names_a_record_is_no_count() {
    let html = |text| format!("<div><p id=it>{text}</p><button>Close</button></div>");
    assert!(!outlives(&html("Ticket: 41"), "Close", "it.textContent = 'Ticket: 42'").await);
    assert!(outlives(&html("Replies: 41"), "Close", "it.textContent = 'Replies: 42'").await);
}

#[tokio::test]
async fn a_link_of_its_own_in_a_list_is_known_by_its_address() {
    let html =
        "<ul><li><b id=it>Draft</b> <a href=/1>First</a><li><b>Sent</b> <a href=/2>Second</a></ul>";
    assert!(outlives(html, "First", "it.textContent = 'Sent'").await);
}

#[tokio::test]
async fn a_button_is_bound_to_what_a_frame_beside_it_shows() {
    let html = |sandbox| {
        format!(
            "<div><iframe id=it {sandbox} srcdoc='<h1>Ann</h1>'></iframe><button>Delete</button></div>"
        )
    };
    assert!(!outlives(&html("sandbox"), "Delete", "it.srcdoc = '<h1>Bob</h1>'").await);
    let rewrite = "it.contentDocument.body.innerHTML = '<h1>Bob</h1>'";
    assert!(!outlives(&html(""), "Delete", rewrite).await);
    assert!(outlives(&html(""), "Delete", "it.contentDocument.body.append('More')").await);
}

#[tokio::test]
async fn a_button_is_bound_to_a_selection_that_the_caller_did_not_make() {
    let html = "<div><span>1 selected</span><button>Delete</button></div><ul>
        <li><label><input type=radio name=r checked>Ann</label>
        <li><label><input type=radio name=r id=bob>Bob</label></ul>";
    assert!(!outlives(html, "Delete", "bob.checked = true").await);
    let rows = "<button>Delete</button><table role=grid><tr id=ann aria-selected=true><td>Ann<tr id=bob><td>Bob</table>";
    assert!(!outlives(rows, "Delete", "ann.ariaSelected = false; bob.ariaSelected = true").await);

    let (page, _site) = open(html).await;
    let snapshot = page.snapshot().await.unwrap();
    page.click(snapshot.find(Role::Radio, "Bob").unwrap()).await.unwrap();
    page.click(snapshot.find(Role::Button, "Delete").unwrap()).await.unwrap();
}

#[tokio::test]
async fn what_changes_elsewhere_retires_nothing() {
    let html = "<nav><span id=mail>3 new</span></nav><main><h1>Tasks</h1><p role=status id=said>Saved
        <ul id=list><li>Ann <button>Call</button><li>Bob <button>Mail</button></ul><button>Add</button></main>";
    let change = "mail.append('s'); said.textContent = 'Sent';
        list.insertAdjacentHTML('afterbegin', '<li>Cy <button>Fax</button>')";
    for name in ["Call", "Add"] {
        assert!(outlives(html, name, change).await, "{name}");
    }
}

#[tokio::test]
async fn the_callers_own_edit_keeps_the_refs_of_its_row() {
    let row = |name| {
        format!(
            "<li>{name} <b>1</b> <input aria-label=Note> <button onclick='this.parentNode.children[0].innerText++'>More</button>"
        )
    };
    let (page, _site) = open(&format!("<ul>{}{}</ul>", row("Tea"), row("Jam"))).await;
    let snapshot = page.snapshot().await.unwrap();
    let first = |role| snapshot.nodes().find(|node| node.role() == role).unwrap().reference();
    for note in ["loose", "green"] {
        page.click(first(Role::Button)).await.unwrap();
        page.fill(first(Role::Textbox), note).await.unwrap();
    }
    assert_eq!(js(&page, "document.querySelector('b').innerText").await, json!("3"));
}

#[tokio::test]
async fn input_that_calls_up_another_record_retires_the_refs_of_the_last() {
    let next = "onclick=\"it.textContent = it.title\"";
    let slots =
        String::from_iter((9..16).map(|hour| format!("<li>{hour}:00 <button>Act</button>")));
    let rows = "<ul><li>a.txt <button>Open</button><li>b.txt <button id=go>More</button></ul>";
    let pages = [
        format!(
            "<h2 id=it title=Tuesday>Monday</h2><button id=go {next}>Next</button><ul>{slots}</ul>"
        ),
        format!(
            "<h1 id=it title=2027-01-05>2027-01-04</h1><button id=go {next}>Next</button><button>Act</button>"
        ),
        format!("<div><button id=go {next}>Act</button><p id=it title='Bob Stone'>Ann Lee</div>"),
        format!(
            "<div><input id=go {next}><p id=it title='Invoice 2'>Invoice 1</p><button>Act</button></div>"
        ),
        format!(
            "{rows}<div role=menu style='position: fixed; right: 0'><p role=menuitem>Act</div>"
        ),
    ];
    for html in pages {
        let (page, _site) = open(&html).await;
        let snapshot = page.snapshot().await.unwrap();
        let old = snapshot.nodes().find(|node| node.name() == "Act").unwrap().reference();
        page.click("#go").await.unwrap();
        assert!(page.snapshotter().resolve(old).await.is_err(), "{html}");
    }
}

#[tokio::test]
async fn a_button_that_turns_pages_or_counts_can_be_pressed_again() {
    let count = "it.innerText = it.innerText.replace(/[0-9]/, (n) => +n + 1)";
    for shown in ["<b id=it>Page 1 of 5</b>", "Quantity <button>-</button><b id=it>1</b>"] {
        let html = format!(
            "<div><b>Tea</b><div>{shown}<button onclick='{count}'>Next</button></div></div>"
        );
        let (page, _site) = open(&html).await;
        let next = page.snapshot().await.unwrap().find(Role::Button, "Next").unwrap().reference();
        page.click(next).await.unwrap();
        page.click(next).await.unwrap();
        assert_has(js(&page, "it.innerText").await, "3");
    }
}

#[tokio::test]
async fn a_choice_in_a_drop_down_keeps_the_refs_of_its_form() {
    let html = "<form><label for=box>Size</label><div><span id=it>Small</span><input id=box role=combobox></div>
        <button type=button>Save</button></form>
        <div role=listbox><p role=option onclick='it.innerText = `Large`; box.focus()'>Large</div>";
    let (page, _site) = open(html).await;
    let save = page.snapshot().await.unwrap().find(Role::Button, "Save").unwrap().reference();
    page.click("option \"Large\"").await.unwrap();
    page.click(save).await.unwrap();
}

#[tokio::test]
async fn a_row_is_bound_where_only_a_part_of_its_list_has_been_read() {
    let rows = String::from_iter(
        (0..3000).map(|at| format!("<li><b>Invoice {at}</b> <button>Void</button>")),
    );
    let (page, _site) = open(&format!("<ul>{rows}</ul>")).await;
    let part = page.snapshot_view(&View::new().viewport(true)).await.unwrap();
    assert_eq!(part.source(), axref_snapshot::Source::Partial);
    let refs =
        Vec::from_iter(part.nodes().filter(|node| node.name() == "Void").map(Node::reference));
    js(&page, "document.querySelector('b').innerText = 'Invoice 7001'").await;
    page.click(refs[1]).await.unwrap();
    assert_fails(page.click(refs[0]).await, ErrorKind::StaleRef, "Invoice 7001");
}

/// A list of records, drawn in one of the ways that frameworks have, with seeded changes.
const LISTS: &str = include_str!("lists.html");

#[tokio::test]
async fn an_old_ref_reaches_its_own_record_or_none() {
    let (page, _site) = open(LISTS).await;
    let record_of = async |reference: Ref| match page.snapshotter().resolve(reference).await {
        Ok(element) => Some(
            element
                .call::<String>("function () { return this.closest('[part]').part.value }", &[])
                .await
                .unwrap(),
        ),
        Err(error) => {
            assert_has(error, "is stale");
            None
        }
    };
    let (mut kept, mut retired) = (0, 0);
    for seed in 0..60 {
        let kind = js(&page, &format!("start({seed})")).await;
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..3 {
            let snapshot = page.snapshot().await.unwrap();
            let records = js(&page, "[...list.children].map((row) => row.part.value)").await;
            let is_picked = |node: &Node<'_>| matches!(node.role(), Role::Button | Role::Checkbox);
            let refs = Vec::from_iter(snapshot.nodes().filter(is_picked).map(Node::reference));
            assert_eq!(refs.len(), records.as_array().unwrap().len(), "{snapshot}");
            let change = if refs.len() > 1 && random.u8(..4) == 0 {
                page.click(refs[random.usize(..refs.len())]).await.unwrap();
                json!("the caller's removal")
            } else {
                js(&page, "change()").await
            };
            if random.bool() {
                page.snapshot().await.unwrap();
            }
            for (at, reference) in refs.into_iter().enumerate() {
                let Some(reached) = record_of(reference).await else {
                    retired += 1;
                    continue;
                };
                kept += 1;
                let now = page.snapshot().await.unwrap();
                assert_eq!(
                    reached, records[at],
                    "seed {seed}: {kind}, {change}, {reference}\n{snapshot}\n{now}"
                );
            }
        }
    }
    assert!(kept > retired / 4, "{kept} kept, and {retired} retired");
}
