//! One stream of events from every target.

use axref_client::BrowserEvents;
use axref_client::cdp::runtime::ConsoleApiCalled;
use axref_page::Page;
use axref_tests::{Chrome, PATIENCE, Response, Site, evaluate};

/// What is logged, in order of name, until each of `wanted` has been.
async fn logged(events: &mut BrowserEvents<ConsoleApiCalled>, wanted: &[&str]) -> Vec<String> {
    let mut all = Vec::new();
    while !wanted.iter().all(|text| all.iter().any(|one| one == text)) {
        let next = tokio::time::timeout(PATIENCE, events.recv()).await;
        let (session, event) = next.unwrap_or_else(|_| panic!("{all:?}")).unwrap().unwrap();
        assert!(session.target_id().is_some());
        all.push(event.args[0].value.as_ref().unwrap().as_str().unwrap().to_owned());
    }
    all.sort();
    all
}

#[tokio::test]
async fn each_event_of_each_tab_frame_and_worker_comes_once() {
    let (chrome, site) = (Chrome::start().await, Site::start().await);
    let browser = chrome.connect().await;
    let script = |path: &str, code: &str| {
        let code = code.to_owned();
        site.handle(path, move |_| Response::new(200, &code).with("Content-Type: text/javascript"))
    };
    script("/worker.js", "console.log('worker'); new Worker('nested.js')");
    for name in ["nested", "shared", "service"] {
        script(&format!("/{name}.js"), &format!("console.log('{name}')"));
    }
    site.page("/far", "<script>console.log('far')</script>");
    let html = format!(
        "<iframe src={}></iframe><iframe srcdoc=\"<script>console.log('near')</script>\"></iframe><script>
        console.log('top'); worker = new Worker('worker.js'); shared = new SharedWorker('shared.js');
        navigator.serviceWorker.register('service.js')</script>",
        site.other("/far")
    );
    let earlier = browser.new_tab().await.unwrap();

    let mut events = browser.events::<ConsoleApiCalled>().await.unwrap();
    evaluate(&earlier, "console.log('earlier')").await;
    // A page has several sessions of its own, and its tab loads while the stream is not read.
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    page.goto(&site.page("/", &html)).await.unwrap();
    page.snapshot().await.unwrap();
    let all = ["earlier", "far", "near", "nested", "service", "shared", "top", "worker"];
    assert_eq!(logged(&mut events, &all).await, all);
    evaluate(page.session(), "console.log('last')").await;
    assert_eq!(logged(&mut events, &["last"]).await, ["last"]);

    browser.close().await;
    assert!(tokio::time::timeout(PATIENCE, events.recv()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_dropped_stream_holds_no_tab_though_one_of_its_sessions_is_kept() {
    let chrome = Chrome::start().await;
    let browser = chrome.connect().await;
    let tab = browser.new_tab().await.unwrap();
    evaluate(&tab, "console.log('past')").await;
    let mut events = browser.events::<ConsoleApiCalled>().await.unwrap();
    let (kept, _) = events.recv().await.unwrap().unwrap();
    assert_eq!(kept.target_id(), tab.target_id());
    drop(events);
    tokio::time::timeout(PATIENCE, kept.ended()).await.unwrap();
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    assert_eq!(page.goto("data:text/html,<title>Runs</title>").await.unwrap().title, "Runs");
}
