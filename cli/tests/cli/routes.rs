//! The arguments of `browser_route`.

use axref_tests::{Chrome, Response, Site, assert_has, eventually};
use serde_json::{Value, json};

use crate::Home;
use crate::mcp_client::Client;

const PAGE: &str = "<script>
    const get = (url, init) => fetch(url, init).then(async (r) => [r.status, r.headers.get('content-type'), await r.text()].join(), () => 'failed');
    const xhr = (url) => new Promise((done) => Object.assign(new XMLHttpRequest, { onloadend() { done(this.status) }, go() { this.open('GET', url); this.send() } }).go());
</script>";

async fn start(home: &Home, site: &Site) -> Client {
    let mut client = Client::attach(home, &["--caps=network,devtools"]).await;
    client.open(&site.page("/", PAGE)).await;
    client
}

#[tokio::test]
async fn abort_fails_only_its_type_of_request_with_its_error() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page("/api", "");
    let mut client = start(&home, &site).await;
    let route = json!({ "pattern": "**/api", "abort": "timedout", "resourceType": "fetch" });
    client.ok("route", route).await;
    assert_eq!(
        client.evaluate("async () => [await get('/api'), await xhr('/api')]").await,
        json!(["failed", 200])
    );
    assert_eq!(site.received("/api").len(), 1);
    assert_has(client.ok("network_requests", json!({})).await, "net::ERR_TIMED_OUT");
    assert_has(client.ok("route_list", json!({})).await, "\"fetch\": fails as TimedOut");
}

#[tokio::test]
async fn a_body_file_is_read_for_each_request() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = start(&home, &site).await;
    home.write("user.json", "1");
    client.ok("route", json!({ "pattern": "**/api", "bodyFile": "user.json" })).await;
    assert_eq!(client.evaluate("get('/api')").await, "200,application/json,1");
    home.write("user.json", "2");
    assert_eq!(client.evaluate("get('/api')").await, "200,application/json,2");
    std::fs::remove_file(home.work().join("user.json")).unwrap();
    assert_eq!(client.evaluate("get('/api')").await, "failed");
    assert!(site.received("/api").is_empty());
}

#[tokio::test]
async fn upstream_and_allow_origin_change_a_real_response() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/staging", |request| Response::new(200, &request.body));
    let mut client = start(&home, &site).await;
    let staging = site.other("/staging");
    let route = json!({ "pattern": "**/api", "upstream": staging, "status": 201, "contentType": "text/csv" });
    client.ok("route", route).await;
    assert_eq!(
        client.evaluate("get('/api', { method: 'POST', body: 'a' })").await,
        "201,text/csv,a"
    );
    assert!(site.received("/api").is_empty());

    let across = format!("get('{staging}', {{ method: 'PUT', body: 'b' }})");
    assert_eq!(client.evaluate(&across).await, "failed");
    client.ok("route", json!({ "pattern": staging, "allowOrigin": "*" })).await;
    assert_eq!(client.evaluate(&across).await, "200,text/html; charset=utf-8,b");
}

#[tokio::test]
async fn what_cannot_be_done_as_asked_fails_the_call() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = start(&home, &site).await;
    let route = |mut more: Value| {
        more["pattern"] = "**".into();
        ("route", more)
    };
    for ((tool, arguments), cause) in [
        (route(json!({ "abort": "never" })), "one of failed, aborted"),
        (route(json!({ "abort": "failed", "body": "a" })), "only one of"),
        (route(json!({ "bodyFile": "../secret" })), "outside the working folder"),
        (route(json!({ "upstream": "file:///" })), "http or https"),
        (("evaluate", json!({ "function": "1", "format": "string" })), "format is not supported"),
        (("take_screenshot", json!({ "omitBackground": true })), "omitBackground is not"),
        (("start_video", json!({ "cursor": true })), "cursor is not supported"),
    ] {
        assert_has(client.call(tool, arguments).await.unwrap_err(), cause);
    }
    assert_has(client.ok("route_list", json!({})).await, "No routes");
    client.ok("evaluate", json!({ "function": "1", "format": "default", "why": "a" })).await;
}

#[tokio::test]
async fn in_an_attached_browser_the_origin_lists_cover_a_popups_first_page() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let flags = ["--cdp-endpoint", &chrome.endpoint(), "--blocked-origins=localhost:*"];
    let mut client = Client::start(&home, &flags).await;
    client.open(&site.page("/", "<a href=$OTHER/far target=_blank>Open</a>")).await;
    client.ok("click", json!({ "target": "a" })).await;
    let has_ended = async || {
        let tabs = chrome.launched.tabs().await.unwrap();
        tabs.into_iter().find(|tab| tab.opener().is_some() && !tab.title().is_empty())
    };
    eventually("the popup", has_ended).await;
    assert!(site.received("/far").is_empty());
}

#[tokio::test]
async fn in_a_launched_browser_the_origin_lists_cover_a_shared_worker() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::start(&home, &["--headless", "--blocked-origins=localhost:*"]).await;
    let worker = "onconnect = ({ ports }) => fetch(name, { mode: 'no-cors' }).then(() => 'passed', () => 'failed').then((end) => ports[0].postMessage(end))";
    site.handle("/shared.js", move |_| axref_tests::Response::new(200, worker));
    client.open(&site.page("/", "")).await;
    for (url, end) in [(site.url("/near"), "passed"), (site.other("/far"), "failed")] {
        let ask = format!(
            "new Promise((done) => {{ new SharedWorker('/shared.js', '{url}').port.onmessage = ({{ data }}) => done(data) }})"
        );
        assert_has(client.ok("evaluate", json!({ "function": ask })).await, end);
    }
    assert!(site.received("/far").is_empty());
}
