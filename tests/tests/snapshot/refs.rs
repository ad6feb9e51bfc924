use axref_snapshot::{ErrorKind, Role};
use axref_tests::{assert_has, evaluate, open};

#[tokio::test]
async fn a_ref_lasts_as_long_as_its_element_role_and_name() {
    let (page, _site) = open("<button id=a>Keep</button><button id=b>Rename</button><button id=c>Swap</button><button id=d>Role</button><p><span id=e style='cursor: pointer'>17</span>").await;
    let (snapshots, before) = (page.snapshotter(), page.snapshot().await.unwrap());
    let named = |name| before.find(Role::Button, name).unwrap().reference();
    let day = before.nodes().find(|node| node.text() == Some("17")).unwrap().reference();
    let script = "a.before(document.createElement('input')); b.textContent = 'Renamed'; c.replaceWith(c.cloneNode(true)); d.role = 'link'; e.textContent = '21'";
    evaluate(page.session(), script).await;

    for (stale, now) in [
        (named("Rename"), "button \"Renamed\""),
        (named("Swap"), "button \"Swap\""),
        (named("Role"), "link \"Role\""),
        (day, "21"),
    ] {
        let error = snapshots.resolve(stale).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StaleRef);
        assert_has(error.to_string().split(" now ").nth(1).unwrap_or_default(), now);
        assert!(page.snapshot().await.unwrap().get(stale).is_none());
    }
    assert_eq!(
        page.snapshot().await.unwrap().find(Role::Button, "Keep").unwrap().reference(),
        named("Keep")
    );
    let kept = snapshots.resolve(named("Keep")).await.unwrap();
    assert_eq!(kept.call::<String>("function () { return this.id; }", &[]).await.unwrap(), "a");
}

#[tokio::test]
async fn no_ref_survives_its_document_or_is_given_again() {
    let (page, site) = open(&"<button>Pay</button>".repeat(20)).await;
    let mut given = Vec::new();
    for url in [site.other("/"), site.url("/"), site.url("/")] {
        let refs: Vec<_> =
            page.snapshot().await.unwrap().nodes().map(|node| node.reference()).collect();
        assert!(refs.iter().all(|one| !given.contains(one)));
        page.goto(&url).await.unwrap();
        for reference in &refs {
            assert_eq!(
                page.snapshotter().resolve(*reference).await.unwrap_err().kind(),
                ErrorKind::StaleRef
            );
        }
        given.extend(refs);
    }
}

#[tokio::test]
async fn no_view_of_a_long_page_retires_a_ref() {
    use axref_snapshot::{Role, View};
    let rows: String =
        (0..5000).map(|at| format!("<p>Row <button>Take {at}</button></p>")).collect();
    let card = "<div style='cursor: pointer'>Card</div>";
    let (page, _site) = open(&format!("<h1>Top</h1>{card}{rows}")).await;
    let options = axref_snapshot::SnapshotOptions::new().live(false);
    let snapshots = axref_snapshot::Snapshotter::with_options(page.session().clone(), options);
    snapshots.capture_view(&View::new().viewport(true)).await.unwrap();
    let whole = snapshots.capture().await.unwrap();
    for view in [View::new().selector("h1"), View::new().viewport(true), View::new().max_chars(500)]
    {
        snapshots.capture_view(&view).await.unwrap();
    }
    snapshots.resolve(whole.find(Role::Button, "Take 4999").unwrap().reference()).await.unwrap();
    assert!(snapshots.capture().await.unwrap().diff(&whole).is_empty());
}

#[tokio::test]
async fn a_ref_outlasts_changed_contents_and_hidden_text_but_not_another_label() {
    let (page, _site) = open(
        "<div id=app onclick=0><p id=count>0</p><button>Add</button></div><hr>
        <div style='cursor: pointer'>Price <span id=order hidden>1</span></div><hr>
        <ul><li onclick=0><span id=invoice>Invoice 9</span> <button>Delete</button></ul>",
    )
    .await;
    let before = page.snapshot().await.unwrap();
    let clickable = before.nodes().filter(|node| node.is(axref_snapshot::State::Clickable));
    let [app, header, row] = clickable.map(|node| node.reference()).collect::<Vec<_>>()[..] else {
        panic!("{before}")
    };
    for script in ["count.textContent = 1", "order.textContent = 2", "order.hidden = false"] {
        evaluate(page.session(), script).await;
        for reference in [app, header, row] {
            page.snapshotter().resolve(reference).await.unwrap();
            assert!(page.snapshot().await.unwrap().get(reference).is_some(), "{script}");
        }
    }
    evaluate(page.session(), "invoice.textContent = 'Invoice 15'").await;
    assert_eq!(page.snapshotter().resolve(row).await.unwrap_err().kind(), ErrorKind::StaleRef);
}

#[tokio::test]
async fn a_diff_names_each_ref_that_it_retires_and_no_text_that_was_only_rebuilt() {
    let (page, _site) = open(
        "<button id=follow>Follow</button><p id=note>Same <a href=#>link</a></p>
        <ul id=list><li>One <button>A</button><li>Two <button>B</button></ul>",
    )
    .await;
    let before = page.snapshot().await.unwrap();
    let script =
        "follow.textContent = 'Leave'; note.firstChild.replaceWith('Same '); list.remove()";
    evaluate(page.session(), script).await;
    let expected = r#"- changed:
  - button "Leave" [ref=e5]
  # was button "Follow"
  # e1 is retired
- removed:
  - list
  # and 6 inside it, with e3, e4
"#;
    assert_eq!(page.snapshot().await.unwrap().diff(&before).to_string(), expected);
}

#[tokio::test]
async fn a_stale_ref_s_error_offers_only_the_one_element_that_can_be_meant() {
    let (page, _site) = open(
        "<div id=bar><button>Table</button><button>Export</button></div>
        <p id=first><button>Delete</button></p><p><button>Delete</button></p>",
    )
    .await;
    page.snapshot().await.unwrap();
    evaluate(
        page.session(),
        "bar.innerHTML = '<button>New</button>' + bar.innerHTML; first.remove()",
    )
    .await;
    let error = async |reference: &str| {
        page.snapshotter().resolve(reference.parse().unwrap()).await.unwrap_err().to_string()
    };
    assert_has(error("e2").await, "The page now has button \"Export\" [ref=e7]");
    axref_tests::assert_lacks(error("e3").await, "[ref=");
}
