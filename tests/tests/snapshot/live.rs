use std::time::Duration;

use axref_client::{Value, json};
use axref_page::{Browser, Page, PageOptions, Role, Snapshot, View};
use axref_snapshot::{SnapshotOptions, Snapshotter, Source};
use axref_tests::churn::{self, Tally};
use axref_tests::{
    Relay, SharedChrome, Site, assert_has, assert_lacks, evaluate, eventually, open, skip_time,
};

use crate::snapshot::{bare, read_after, read_live_after};

#[tokio::test]
async fn a_live_snapshot_equals_a_fresh_one_after_random_changes() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let urls = [site.page("/", include_str!("../../pages/workbench.html")), site.other("/")];
    let mut tally = Tally::default();
    churn::run(&chrome.connect().await, &urls, 4, 120, false, &mut tally).await;
    churn::run(&chrome.launched, &urls, 3, 120, true, &mut tally).await;
    tally.assert_exact();
    assert!(tally.live * 4 > tally.steps * 3 && tally.kinds.len() > 25, "{tally:?}");
}

#[tokio::test]
async fn each_snapshot_names_its_path_and_other_clients_do_not_disturb_it() {
    let (page, _site) = open(&"<p>Row</p>".repeat(300)).await;
    let (tab, snapshots) = (page.session(), page.snapshotter());
    assert_eq!(snapshots.capture().await.unwrap().source(), Source::Full);
    assert!(snapshots.warm_up().await);

    for method in [
        "Accessibility.enable",
        "Accessibility.getRootAXNode",
        "Accessibility.disable",
        "Performance.disable",
        "DOM.getDocument",
    ] {
        tab.send_raw(method, &json!({})).await.unwrap();
        evaluate(tab, &format!("document.body.children[7].textContent = '{method}'")).await;
        let snapshot = snapshots.capture().await.unwrap();
        assert_has(&snapshot, method);
        assert_eq!(snapshot.source(), Source::Live);
    }
    evaluate(tab, "document.body.innerHTML = '<p>New</p>'.repeat(300)").await;
    assert_eq!(snapshots.capture().await.unwrap().source(), Source::Full);

    let plain = Snapshotter::with_options(tab.clone(), SnapshotOptions::new().live(false));
    plain.capture().await.unwrap();
    assert!(!plain.warm_up().await);
    assert_eq!(plain.capture().await.unwrap().source(), Source::Full);
}

#[tokio::test]
async fn a_modal_dialog_blocks_the_page_while_it_is_hidden_in_a_shadow_root() {
    let html = "<button>Go</button><div id=host><template shadowrootmode=open><dialog>Wait</dialog></template></div>";
    let (page, _site) = open(html).await;
    page.snapshot().await.unwrap();
    for (step, is_blocked) in [
        ("host.shadowRoot.firstChild.showModal()", true),
        ("host.hidden = true", true),
        ("host.shadowRoot.firstChild.close()", false),
    ] {
        evaluate(page.session(), step).await;
        let text = page.snapshot().await.unwrap().to_string();
        assert_eq!(!text.contains("Go"), is_blocked, "after {step}: {text}");
    }
}

#[tokio::test]
async fn texts_that_are_replaced_between_two_calls_are_not_lost() {
    let html = "<p><span></span> <button>Delete</button></p>".repeat(5)
        + "<script>let count = 0; const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
            for (const span of document.querySelectorAll('span')) span.textContent = `Invoice ${count++}`;
            setTimeout(() => port2.postMessage(0), 1);
        };
        port1.onmessage()</script>";
    let (page, _site) = open(&html).await;
    for _ in 0..60 {
        let text = page.snapshot().await.unwrap().to_string();
        assert_eq!(text.matches("Invoice").count(), 5, "{text}");
    }
}

#[tokio::test]
async fn a_cancelled_capture_loses_no_change() {
    let (page, _site) = open(&"<p>Row</p>".repeat(50)).await;
    page.snapshot().await.unwrap();
    for polls in 1..12 {
        evaluate(
            page.session(),
            &format!("document.body.children[{polls}].innerHTML = '<b onclick=0>Edit {polls}</b>'"),
        )
        .await;
        let mut capture = Box::pin(page.snapshotter().capture());
        for _ in 0..polls {
            if futures::poll!(&mut capture).is_ready() {
                break;
            }
            evaluate(page.session(), "0").await;
        }
        drop(capture);
        assert_has(bare(&page.snapshot().await.unwrap()), &format!("[clickable]: Edit {polls}"));
    }
}

#[tokio::test]
async fn a_page_that_never_stops_changing_is_read_live_with_every_earlier_change() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let url = site.page("/", include_str!("../../pages/workbench.html"));
    let mut tally = Tally::default();
    churn::run_ticking(&chrome.connect().await, &url, 5, 60, &mut tally).await;
    tally.assert_exact();
    assert!(tally.live * 4 > tally.steps * 3, "{tally:?}");
}

#[tokio::test]
async fn a_document_that_goes_before_it_is_tracked_does_not_crash_the_tab() {
    let (page, _site) = open("<p>Top</p><iframe srcdoc='<p>Advert'></iframe>").await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.querySelector('iframe').remove()").await;
    assert!(page.snapshotter().warm_up().await);
    assert_eq!(bare(&page.snapshot().await.unwrap()), "- paragraph: Top\n");
}

#[tokio::test]
async fn the_second_capture_is_live_with_no_pause_and_fetches_little() {
    let (page, relay, _kept) = open_relayed(&"<p><a href=#>Row</a></p>".repeat(1000), None).await;
    page.snapshot().await.unwrap();
    let sent = relay.commands().len();
    assert_eq!(page.snapshot().await.unwrap().source(), Source::Live);
    assert_lacks(relay.methods()[sent..].join(" "), "Accessibility.");
    for step in 0..3 {
        let sent = relay.commands().len();
        evaluate(page.session(), &format!("document.links[{step}].textContent = 'Edit'")).await;
        let snapshot = page.snapshot().await.unwrap();
        assert_eq!(snapshot.text().matches("Edit").count(), step + 1);
        assert_eq!(snapshot.source(), Source::Live);
        assert!(relay.commands().len() - sent < 20, "{:?}", &relay.methods()[sent..]);
    }
}

/// A page whose commands can be seen.
async fn open_relayed(
    html: &str,
    options: Option<SnapshotOptions>,
) -> (Page, Relay, (SharedChrome, Site)) {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let relay = Relay::start(chrome.port, None).await;
    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    let tab = browser.attach(chrome.tab.target_id().unwrap()).await.unwrap();
    let options = PageOptions::new().snapshots(options.unwrap_or_default());
    let page = Page::with_options(tab, options).await.unwrap();
    page.goto(&site.page("/", html)).await.unwrap();
    (page, relay, (chrome, site))
}

fn calls_to(relay: &Relay, function: &str) -> usize {
    let is_call = |sent: &&Value| sent["params"]["arguments"][0]["value"] == function;
    relay.commands().iter().filter(is_call).count()
}

#[tokio::test]
async fn nothing_is_sent_between_two_reads() {
    let (page, relay, _kept) = open_relayed(include_str!("../../pages/workbench.html"), None).await;
    page.snapshot_view(&View::new().max_chars(300)).await.unwrap();
    page.snapshot().await.unwrap();
    read_after(&page, "city.selectedIndex = 2").await;
    evaluate(page.session(), "0").await;
    let sent = relay.commands().len();
    skip_time(Duration::from_secs(60));
    evaluate(page.session(), "0").await;
    assert_eq!(relay.methods()[sent..], ["Runtime.evaluate"]);
}

#[tokio::test]
async fn a_dropped_snapshotter_leaves_no_observer_and_no_listener() {
    let (page, _site) = open(&"<p>Row <b>bold</b></p>".repeat(20)).await;
    let tab = page.session();
    let document =
        tab.send_raw("Runtime.evaluate", &json!({ "expression": "document" })).await.unwrap();
    let all = json!({ "objectId": document["result"]["objectId"], "depth": -1, "pierce": true });
    let listeners = async || {
        tab.send_raw("DOMDebugger.getEventListeners", &all).await.unwrap()["listeners"]
            .as_array()
            .unwrap()
            .len()
    };
    let world = json!({ "frameId": tab.target_id(), "worldName": format!("axref {}", tab.target_id().unwrap()) });
    let context =
        tab.send_raw("Page.createIsolatedWorld", &world).await.unwrap()["executionContextId"]
            .take();
    let observers = async || {
        let class = json!({ "expression": "MutationObserver.prototype", "contextId": context });
        let class = tab.send_raw("Runtime.evaluate", &class).await.unwrap();
        let query =
            json!({ "prototypeObjectId": class["result"]["objectId"], "objectGroup": "count" });
        let found = tab.send_raw("Runtime.queryObjects", &query).await.unwrap();
        tab.send_raw("Runtime.releaseObjectGroup", &json!({ "objectGroup": "count" }))
            .await
            .unwrap();
        found["objects"]["description"].clone()
    };
    let before = (listeners().await, observers().await);
    for visit in 0..5 {
        let snapshots = Snapshotter::new(tab.clone());
        snapshots.capture().await.unwrap();
        if visit == 0 {
            assert_eq!(listeners().await, before.0 + 1);
            assert_ne!(observers().await, before.1);
        }
    }
    assert_eq!((listeners().await, observers().await), before);
}

#[tokio::test]
async fn reading_undoes_no_emulation_of_the_callers() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let tab = &chrome.tab;
    site.page("/", "<style>@media screen { p { display: none } }</style><p>On paper</p>");
    tab.send_raw("Emulation.setEmulatedMedia", &json!({ "media": "print" })).await.unwrap();
    let snapshots = Snapshotter::new(tab.clone());
    for url in [site.url("/"), site.other("/"), site.url("/")] {
        tab.send_raw("Page.navigate", &json!({ "url": url })).await.unwrap();
        let arrived = async || {
            snapshots
                .capture()
                .await
                .ok()
                .filter(|it| it.url() == url && it.contains_text("On paper"))
        };
        eventually("the printed page", arrived).await;
    }
    drop(snapshots);
    assert_eq!(evaluate(tab, "matchMedia('print').matches").await, true);
}

#[tokio::test]
async fn a_long_list_of_listeners_is_fetched_only_when_one_has_come_or_gone() {
    let html =
        "<p id=note>Note</p><div id=tile>Tile</div><a id=go>Go</a><div id=roots></div><script>
        const hear = () => {}; go.addEventListener('click', hear);
        for (let at = 0; at < 2000; at++) roots.addEventListener('event' + at, hear)</script>";
    let (page, relay, _kept) = open_relayed(html, None).await;
    let listings =
        || relay.commands().iter().filter(|sent| sent["params"]["pierce"] == true).count();
    page.snapshot().await.unwrap();
    let before = listings();
    for round in 0..8 {
        evaluate(page.session(), &format!("note.innerHTML = '<b>Edit {round}</b>'")).await;
        assert_has(page.snapshot().await.unwrap(), &format!("Edit {round}"));
    }
    // A garbage collection moves the count too.
    assert!(listings() - before < 4, "{}", listings() - before);
    for (script, expected) in [
        ("tile.addEventListener('click', hear)", "- generic [clickable]: Tile\n- link \"Go\"\n"),
        ("go.removeEventListener('click', hear)", "- generic [clickable]: Tile\n- text: Go\n"),
        ("tile.removeEventListener('click', hear)", "- text: Tile\n- text: Go\n"),
    ] {
        page.snapshot().await.unwrap();
        assert_has(read_live_after(&page, script).await, expected);
    }
}

#[tokio::test]
async fn a_page_that_nobody_reads_is_let_go_and_taken_up_again() {
    let options = SnapshotOptions::new().idle_timeout(Duration::from_secs(1));
    let html = "<p id=p>Old</p><nav><button>Stay</button></nav><iframe srcdoc=Advert></iframe>";
    let (page, relay, _kept) = open_relayed(html, Some(options)).await;
    let before = page.snapshot().await.unwrap();
    let stops = calls_to(&relay, "stop");
    eventually("both to stop", async || (calls_to(&relay, "stop") == stops + 2).then_some(()))
        .await;
    evaluate(page.session(), "p.textContent = 'New'; document.querySelector('iframe').remove()")
        .await;
    let after = page.snapshot().await.unwrap();
    assert_eq!(bare(&after), "- paragraph: New\n- navigation:\n  - button \"Stay\"\n");
    assert_eq!(after.source(), Source::Full);
    let stay = |snapshot: &Snapshot| snapshot.find(Role::Button, "Stay").unwrap().reference();
    assert_eq!(stay(&after), stay(&before));
    assert_has(read_after(&page, "p.textContent = 'Newer'").await, "Newer");
    assert!(page.snapshotter().warm_up().await);
}

#[tokio::test]
async fn content_that_chrome_skips_off_screen_is_live_too() {
    let section = "<section style='content-visibility: auto; height: 900px'><p>Cell <a href=#>out</a></section>";
    let (page, _site) = open(&section.repeat(30)).await;
    page.snapshot().await.unwrap();
    for (script, expected) in [
        ("document.links[20].textContent = 'Far edit'", "Far edit"),
        ("document.links[20].scrollIntoView()", "Far edit"),
        ("document.links[0].style.textTransform = 'uppercase'", "OUT"),
    ] {
        let snapshot = read_live_after(&page, script).await;
        assert_has(&snapshot, expected);
        assert_eq!(snapshot.matches("Cell").count(), 30);
    }
}
