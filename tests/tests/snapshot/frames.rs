use std::time::Duration;

use axref_client::{Browser, json};
use axref_snapshot::{Role, SnapshotOptions, Snapshotter};
use axref_tests::{Relay, SharedChrome, Site, assert_has, evaluate, open};

use crate::snapshot::{bare, read};

#[tokio::test]
async fn frames_of_any_site_stand_where_they_are() {
    let (page, site) = open("").await;
    site.page("/inner", "<button>Inner</button>");
    site.page(
        "/middle",
        "<span style='cursor: pointer'>Middle</span><iframe title=Back src=$SAME/inner></iframe>",
    );
    page.goto(&site.page("/top", "<p>Before</p><iframe title=Far src=$OTHER/middle></iframe><iframe srcdoc='<p>Near'></iframe><p>After")).await.unwrap();
    let expected = "\
- paragraph: Before
- iframe \"Far\":
  - generic [clickable]: Middle
  - iframe \"Back\":
    - button \"Inner\"
- iframe:
  - paragraph: Near
- paragraph: After
";
    assert_eq!(read(&page).await, expected);
    let reference = page.snapshot().await.unwrap().find(Role::Button, "Inner").unwrap().reference();
    assert!(reference.to_string().starts_with('f') && reference.to_string().ends_with("e1"));
}

#[tokio::test]
async fn a_frame_that_hangs_is_marked_and_the_rest_returned() {
    let (page, site) = open("").await;
    site.page("/busy", "<p>Ad<script>onmessage = () => { parent.postMessage(0, '*'); setTimeout(() => { while (true); }) }</script>");
    page.goto(&site.page("/top", "<h1>News</h1><iframe src=$OTHER/busy></iframe>")).await.unwrap();
    evaluate(
        page.session(),
        "new Promise((done) => { onmessage = () => done(0); frames[0].postMessage(0, '*') })",
    )
    .await;
    let snapshots = Snapshotter::with_options(
        page.session().clone(),
        SnapshotOptions::new().frame_timeout(Duration::from_millis(300)),
    );
    let expected = "- heading \"News\" [level=1]\n- iframe [unreadable]\n";
    assert_eq!(bare(&snapshots.capture().await.unwrap()), expected);
    // With the clock stopped, a second wait for the frame would never end.
    let _never_idle = tokio::spawn(async {
        loop {
            tokio::task::yield_now().await;
        }
    });
    tokio::time::pause();
    assert_eq!(bare(&snapshots.capture().await.unwrap()), expected);
    tokio::time::resume();
}

#[tokio::test]
async fn a_navigation_during_a_capture_never_mixes_two_documents() {
    let (page, site) = open("").await;
    let urls = [("a", site.url("/a")), ("b", site.other("/b"))].map(|(name, url)| {
        let rows = format!("<div style='cursor: pointer'>{name}</div>").repeat(40);
        site.page(
            &format!("/{name}"),
            &format!("<title>{name}</title>{rows}<iframe srcdoc='<p>{name}'></iframe>"),
        );
        url
    });
    let (mut whole, mut random) = (0, fastrand::Rng::with_seed(1));
    for round in 0..30 {
        let (tab, url) = (page.session(), &urls[round % 2]);
        let navigate = async {
            for _ in 0..random.u32(..12) {
                tab.send_raw("Runtime.getIsolateId", &json!({})).await.ok();
            }
            page.goto(url).await.unwrap();
        };
        let (snapshot, ()) = tokio::join!(page.snapshotter().capture(), navigate);
        let snapshot = snapshot.unwrap();
        assert!(
            snapshot.nodes().filter_map(|node| node.text()).all(|text| text == snapshot.title()),
            "{snapshot}"
        );
        whole += usize::from(snapshot.nodes().count() > 40);
    }
    assert!(whole > 0);
}

#[tokio::test]
async fn round_trips_do_not_grow_with_the_page() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let page = axref_page::Page::new(chrome.tab.clone()).await.unwrap();
    let mut counts = Vec::new();
    // Both have many listeners, because a page with few takes a shorter way.
    for (rows, frames) in [(300, 1), (900, 6)] {
        let html = "<div onclick=''>Row</div><span style='cursor: pointer'>Go</span>".repeat(rows)
            + &"<iframe srcdoc='<p>In'></iframe>".repeat(frames);
        page.goto(&site.page("/", &html)).await.unwrap();
        let relay = Relay::start(chrome.port, None).await;
        relay.count_round_trips();
        let tab = Browser::connect(&relay.endpoint)
            .await
            .unwrap()
            .attach(page.session().target_id().unwrap())
            .await
            .unwrap();
        assert_has(
            Snapshotter::with_options(tab, SnapshotOptions::new().live(false))
                .capture()
                .await
                .unwrap(),
            "paragraph: In",
        );
        counts.push(relay.round_trips());
        assert!(!relay.methods().contains(&"Performance.enable".to_owned()), "it tracks nothing");
    }
    assert!(counts[0] > 0, "the relay counted nothing");
    assert_eq!(counts[1], counts[0]);
}
