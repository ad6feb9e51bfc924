//! What an action or a navigation must not wait for.

use std::time::Duration;

use axref_page::client::json;
use axref_page::{Browser, Page, PageOptions, Role};
use axref_tests::{Chrome, PATIENCE, Relay, SharedChrome, Site, assert_has, eventually};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;

/// The address of an event stream that never ends.
async fn endless_stream() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let mut open = Vec::new();
        while let Ok((mut stream, _)) = listener.accept().await {
            let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nAccess-Control-Allow-Origin: *\r\n\r\ndata: 1\n\n";
            stream.write_all(head.as_bytes()).await.unwrap();
            open.push(stream);
        }
    });
    url
}

#[tokio::test]
async fn an_open_event_stream_holds_up_no_navigation() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    // A request is waited for ten times this long, which is past the test's patience.
    let options = PageOptions::new().settle_timeout(PATIENCE / 5);
    let page = Page::with_options(chrome.tab.clone(), options).await.unwrap();
    let html = format!(
        "<p>Chat<script>fetch('{}').then((open) => window.kept = open.body.getReader())</script>",
        endless_stream().await
    );
    tokio::time::timeout(PATIENCE, page.goto(&site.page("/", &html))).await.unwrap().unwrap();
    assert!(page.requests().iter().any(|request| request.kind == "fetch" && !request.finished));
}

#[tokio::test]
async fn a_stream_that_a_click_opens_is_waited_for_while_the_page_changes_and_then_named() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let page = Page::new(chrome.tab.clone()).await.unwrap();
    let html = format!(
        "<button onclick='ask()'>Ask</button><p id=answer></p><script>async function ask() {{
            window.kept = (await fetch('{}')).body.getReader();
            for (const word of ['one', 'two', 'three']) answer.append(await new Promise((go) => setTimeout(go, 300, word + ' ')));
        }}</script>",
        endless_stream().await
    );
    page.goto(&site.page("/", &html)).await.unwrap();
    page.snapshot().await.unwrap();
    let outcome = page.click("button").await.unwrap();
    assert!(outcome.still_loading);
    assert_has(outcome.diff.unwrap(), "one two three");
}

#[tokio::test]
async fn a_page_that_was_prerendered_before_we_came_arrives() {
    let (chrome, site) = (Chrome::start().await, Site::start().await);
    site.page("/next", "<title>Next</title><h1>Second</h1><script>onload = () => fetch('/ready?' + document.prerendering)</script>");
    let rules = r#"<script type=speculationrules>{"prerender": [{"urls": ["/next"]}]}</script><a href=/next>Go</a>"#;
    let browser = chrome.connect().await;
    let url = json!({ "url": site.page("/", rules) });
    let created = browser.session().send_raw("Target.createTarget", &url).await.unwrap();
    eventually("the prerendering", async || site.received("/ready?true").pop()).await;

    let page =
        Page::new(browser.attach(&created["targetId"].as_str().unwrap().into()).await.unwrap())
            .await
            .unwrap();
    let link = page.snapshot().await.unwrap().find(Role::Link, "Go").unwrap().reference();
    let outcome = page.click(link).await.unwrap();
    assert!(outcome.new_document && !outcome.still_loading, "{outcome:?}");
    assert_eq!(outcome.navigation.unwrap().title, "Next");
    assert_has(page.snapshot().await.unwrap(), "heading \"Second\"");
    assert_eq!(site.received("/next").len(), 1);
}

#[tokio::test]
async fn a_click_on_a_page_with_frames_succeeds_from_afar() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let relay = Relay::start(chrome.port, None).await;
    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    let page =
        Page::new(browser.attach(chrome.tab.target_id().unwrap()).await.unwrap()).await.unwrap();
    site.page("/inner", "<button onclick='this.after(`Inner done`)'>Inner</button>");
    let html = "<button onclick='this.after(`Top done`)'>Top</button>
        <iframe src=$OTHER/inner></iframe><iframe srcdoc=One></iframe><iframe srcdoc=Two></iframe>";
    page.goto(&site.page("/", html)).await.unwrap();
    relay.delay(Duration::from_millis(200));
    let snapshot = page.snapshot().await.unwrap();
    for name in ["Top", "Inner"] {
        let outcome = page.click(snapshot.find(Role::Button, name).unwrap()).await.unwrap();
        assert_has(outcome.diff.unwrap(), &format!("{name} done"));
    }
}
