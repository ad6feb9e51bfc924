//! The plain reader.

use axref_client::Browser;
use axref_page::{Page, PageOptions};
use axref_snapshot::{ErrorKind, Reader, Role, SnapshotOptions, Snapshotter, View};
use axref_tests::{Relay, SharedChrome, Site, assert_has, assert_lacks, evaluate};

use crate::snapshot::bare;

fn plain() -> SnapshotOptions {
    SnapshotOptions::new().reader(Reader::Plain)
}

#[tokio::test]
async fn it_takes_one_round_trip_runs_no_script_and_keeps_its_refs() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let page = Page::new(chrome.tab.clone()).await.unwrap();
    site.page("/far", "<button>Far</button>");
    let html = "<button id=save>Save</button><input type=password aria-label=Pin value=hunter2>";
    page.goto(&site.page("/", html)).await.unwrap();
    let relay = Relay::start(chrome.port, None).await;
    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    let tab = browser.attach(chrome.tab.target_id().unwrap()).await.unwrap();
    let snapshots = Snapshotter::with_options(tab.clone(), plain());
    relay.count_round_trips();
    let first = snapshots.capture().await.unwrap();
    assert_eq!(relay.round_trips(), 1);
    assert_eq!(bare(&first), "- button \"Save\"\n- textbox \"Pin\" [filled]\n");

    let frames =
        format!("<iframe src={}></iframe><iframe srcdoc=Near></iframe>", site.other("/far"));
    let add = format!(
        "save.insertAdjacentHTML('beforebegin', '{frames}');
        Promise.all([...document.querySelectorAll('iframe')].map((it) => new Promise((done) => it.onload = done)))"
    );
    evaluate(page.session(), &add).await;
    let second = snapshots.capture().await.unwrap();
    assert!(
        bare(&second).starts_with("- iframe:\n  - button \"Far\"\n- iframe:\n  - text: Near\n"),
        "{second}"
    );
    assert_eq!(snapshots.capture().await.unwrap(), second);
    assert_lacks(relay.methods().join(" "), "Runtime.");
    assert_lacks(relay.methods().join(" "), "IsolatedWorld");

    let save = first.find(Role::Button, "Save").unwrap();
    assert_eq!(second.find(Role::Button, "Save").unwrap().reference(), save.reference());
    let element = snapshots.resolve(save.reference()).await.unwrap();
    assert_eq!(Some(element.backend_node_id()), save.backend_node_id());
}

#[tokio::test]
async fn its_refs_can_be_acted_on_and_die_with_their_document() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let options = PageOptions::new().snapshots(plain());
    let page = Page::with_options(chrome.tab.clone(), options).await.unwrap();
    let unhearing = Snapshotter::with_options(chrome.tab.clone(), plain());
    site.page("/far", "<button onclick='this.after(`Paid`)'>Pay</button>");
    page.goto(&site.page("/", "<main><button>Top</button></main><iframe src=$OTHER/far></iframe>"))
        .await
        .unwrap();
    let snapshot = page.snapshot().await.unwrap();
    let outcome = page.click(snapshot.find(Role::Button, "Pay").unwrap()).await.unwrap();
    assert_has(outcome.diff.unwrap(), "Paid");
    let scoped = page.snapshot_view(&View::new().selector("main")).await.unwrap();
    assert_eq!(bare(&scoped), "- main:\n  - button \"Top\"\n");

    let top =
        async || unhearing.capture().await.unwrap().find(Role::Button, "Top").unwrap().reference();
    for url in [site.other("/"), site.url("/")] {
        let old = top().await;
        page.goto(&url).await.unwrap();
        assert_eq!(unhearing.resolve(old).await.unwrap_err().kind(), ErrorKind::StaleRef);
        assert_ne!(top().await, old);
    }
}
