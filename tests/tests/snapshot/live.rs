use std::time::Duration;

use axref_client::json;
use axref_page::{Browser, Page, PageOptions, Role, Snapshot, View};
use axref_snapshot::{SnapshotOptions, Snapshotter, Source};
use axref_tests::churn::{self, Tally};
use axref_tests::{
    Relay, SharedChrome, Site, assert_has, assert_lacks, evaluate, eventually, open,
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
async fn a_cancelled_capture_loses_no_change() {
    let (page, _site) = open(&"<p>Row</p>".repeat(50)).await;
    page.snapshot().await.unwrap();
    for polls in 1..12 {
        page.snapshotter().warm_up().await;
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
async fn a_page_that_never_stops_changing_is_read_at_one_moment() {
    let (page, _site) = open("<p id=a>n0</p><div><p id=b>n0</div><script>let n = 0; setInterval(() => a.textContent = b.textContent = 'n' + ++n, 1)</script>").await;
    for _ in 0..30 {
        let snapshot = page.snapshot().await.unwrap();
        let texts: Vec<_> = snapshot.nodes().map(|node| node.text()).collect();
        assert!(texts.len() == 2 && texts[0] == texts[1], "{snapshot}");
        page.snapshotter().warm_up().await;
    }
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

async fn until_sent(relay: &Relay, method: &str, times: usize) {
    let count = || relay.methods().iter().filter(|sent| *sent == method).count();
    eventually(method, async || (count() >= times).then_some(())).await;
}

#[tokio::test]
async fn an_audit_heals_what_no_signal_showed_and_ends_the_trust() {
    // So many custom elements that say nothing are not polled, which leaves a gap to fall into.
    let html = "<script>customElements.define('x-cell', class extends HTMLElement { own = this.attachInternals() })</script>"
        .to_owned() + &"<x-cell style='display: block'>Cell</x-cell>".repeat(250);
    let (page, relay, _kept) = open_relayed(&html, None).await;
    page.snapshot().await.unwrap();
    evaluate(page.session(), "document.querySelector('x-cell').own.role = 'button'").await;
    assert_lacks(page.snapshot().await.unwrap(), "button");

    until_sent(&relay, "Accessibility.disable", 1).await;
    for _ in 0..2 {
        let snapshot = page.snapshot().await.unwrap();
        assert_has(&snapshot, "button \"Cell\"");
        assert_eq!(snapshot.source(), Source::Full);
    }
    assert!(!page.snapshotter().warm_up().await);
}

#[tokio::test]
async fn an_audit_that_finds_nothing_leaves_the_page_live() {
    let (page, relay, _kept) = open_relayed(include_str!("../../pages/workbench.html"), None).await;
    page.snapshot().await.unwrap();
    assert_has(read_after(&page, "city.selectedIndex = 2").await, "\"Quito\" [selected]");
    assert_eq!(page.snapshot().await.unwrap().source(), Source::Live);
    let so_far = relay.methods().iter().filter(|sent| sent.ends_with("FullAXTree")).count();
    until_sent(&relay, "Accessibility.getFullAXTree", so_far + 1).await;
    assert_has(read_after(&page, "city.style.display = 'none'").await, "City");
    assert_eq!(page.snapshot().await.unwrap().source(), Source::Live);
}

#[tokio::test]
async fn a_page_that_nobody_reads_is_let_go_and_taken_up_again() {
    let options = SnapshotOptions::new().idle_timeout(Duration::from_secs(1));
    let html = "<p id=p>Old</p><button>Stay</button><iframe srcdoc=Advert></iframe>";
    let (page, relay, _kept) = open_relayed(html, Some(options)).await;
    let before = page.snapshot().await.unwrap();
    until_sent(&relay, "Accessibility.disable", 2).await;
    evaluate(page.session(), "p.textContent = 'New'; document.querySelector('iframe').remove()")
        .await;
    let after = page.snapshot().await.unwrap();
    assert_eq!(bare(&after), "- paragraph: New\n- button \"Stay\"\n");
    assert_eq!(after.source(), Source::Full);
    let stay = |snapshot: &Snapshot| snapshot.find(Role::Button, "Stay").unwrap().reference();
    assert_eq!(stay(&after), stay(&before));
    assert_has(read_after(&page, "p.textContent = 'Newer'").await, "Newer");
    assert!(page.snapshotter().warm_up().await);
}

#[tokio::test]
async fn the_rest_of_a_page_is_read_while_the_caller_thinks() {
    let rows = "<p><a href=#>Row of a long page</a></p>".repeat(1000);
    let (page, relay, _kept) = open_relayed(&rows, None).await;
    let start = page.snapshot_view(&View::new().max_chars(300)).await.unwrap();
    assert_eq!(start.source(), Source::Partial);
    until_sent(&relay, "Accessibility.getFullAXTree", 1).await;
    let whole = page.snapshot().await.unwrap();
    assert_eq!((whole.source(), whole.text().matches("Row").count()), (Source::Live, 1000));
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
