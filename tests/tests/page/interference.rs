//! Sites work under a `Page` as they do without one.

use std::sync::{Arc, OnceLock};

use axref_page::{Condition, Page, PageOptions, Route};
use axref_tests::{Chrome, PATIENCE, Response, Site, open};
use serde_json::json;

use crate::page::js;

const SERVICE_WORKER: &str = "oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(event.request.url.endsWith('/app') ? new Response('From the worker') : fetch(event.request))";
const INSTALL: &str = "new Promise((done) => { navigator.serviceWorker.oncontrollerchange = () => done(); navigator.serviceWorker.register('/sw.js') })";

fn script(site: &Site, path: &str, source: &'static str) {
    site.handle(path, move |_| Response::new(200, source));
}

async fn stop_service_workers(page: &Page) {
    for method in ["ServiceWorker.enable", "ServiceWorker.stopAllWorkers"] {
        page.session().send_raw(method, &json!({})).await.unwrap();
    }
}

#[tokio::test]
async fn workers_of_every_kind_run() {
    let (page, site) = open("").await;
    script(&site, "/plain.js", "postMessage('dedicated')");
    script(&site, "/outer.js", "new Worker('/plain.js').onmessage = () => postMessage('nested')");
    script(&site, "/shared.js", "onconnect = (event) => event.ports[0].postMessage('shared')");
    script(&site, "/audio.js", "registerProcessor('a', class extends AudioWorkletProcessor {})");
    let start_all = "() => { const heard = (port) => new Promise((done) => port.onmessage = (event) => done(event.data));
        return Promise.all([heard(new Worker('/plain.js', { type: 'module' })), heard(new Worker('/outer.js')), heard(new SharedWorker('/shared.js').port),
        new OfflineAudioContext(1, 1, 8000).audioWorklet.addModule('/audio.js').then(() => 'worklet')]) }";
    assert_eq!(js(&page, start_all).await, json!(["dedicated", "nested", "shared", "worklet"]));
    page.wait_for(Condition::NetworkIdle, PATIENCE).await.unwrap();
}

#[tokio::test]
async fn a_site_whose_service_worker_is_installed_opens() {
    let (page, site) = open("").await;
    script(&site, "/sw.js", SERVICE_WORKER);
    js(&page, INSTALL).await;
    page.goto("about:blank").await.unwrap();
    stop_service_workers(&page).await;
    page.goto(&site.url("/app")).await.unwrap();
    assert!(page.snapshot().await.unwrap().contains_text("From the worker"));
}

#[tokio::test]
async fn a_request_filter_holds_for_a_service_worker_and_may_use_its_page() {
    let (plain, site) = open("").await;
    script(&site, "/sw.js", SERVICE_WORKER);
    let own: Arc<OnceLock<Page>> = Arc::default();
    let asker = Arc::downgrade(&own);
    let permits = move |url: &str| {
        let page = asker.upgrade().and_then(|own| own.get().cloned());
        assert!(!url.contains("panic"), "this filter panics on purpose");
        page.is_none_or(|page| page.routes().is_empty() && page.requests().len() < 1000)
            && !url.contains("secret")
    };
    let options = PageOptions::new().request_filter("", permits);
    let page = Page::with_options(plain.session().clone(), options).await.unwrap();
    own.set(page.clone()).unwrap();
    page.reload().await.unwrap();
    js(&page, INSTALL).await;
    let fetch_all = "Promise.all(['/open', '/secret', '/panic'].map((path) => fetch(path).then(() => 'passed', () => 'failed')))";
    for _ in 0..2 {
        assert_eq!(js(&page, fetch_all).await, json!(["passed", "failed", "failed"]));
        stop_service_workers(&page).await;
    }
    assert!(site.received("/secret").is_empty());
}

#[tokio::test]
async fn a_header_that_is_not_utf8_hides_no_status() {
    let (page, site) = open("").await;
    let url = site.url("/missing?header=X-Town:M%E1laga&header=Set-Cookie:town=M%E1laga");
    assert_eq!(page.goto(&url).await.unwrap().status, Some(404));
    page.route(Route::new("**").header("X-New", "1")).await.unwrap();
    assert_eq!(page.reload().await.unwrap().status, Some(404));
    assert_eq!(page.cookies().await.unwrap()[0].name, "town");
}

#[tokio::test]
async fn an_incognito_tab_has_its_own_cookies_and_storage() {
    let browser = Chrome::options().arg("--incognito").launch().await.unwrap();
    let site = Site::start().await;
    let tab = browser.attach(browser.current_tab().await.unwrap().id()).await.unwrap();
    let page = Page::new(tab).await.unwrap();
    let url =
        site.page("/", "<script>document.cookie = 'id=7'; localStorage.seen ??= 'once'</script>");
    page.goto(&url).await.unwrap();
    let mut saved = json!(page.storage_state().await.unwrap());
    assert_eq!(saved["cookies"][0]["value"], "7");
    assert_eq!(saved["origins"][0]["localStorage"], json!([{ "name": "seen", "value": "once" }]));

    saved["origins"][0]["localStorage"][0]["value"] = "twice".into();
    let state = serde_json::from_value(saved).unwrap();
    page.load_storage_state(&state).await.unwrap();
    assert_eq!(js(&page, "localStorage.seen").await, "twice");
    page.goto(&site.other("/")).await.unwrap();
    crate::page::assert_fails(
        page.load_storage_state(&state).await,
        axref_page::ErrorKind::Refused,
        "incognito",
    );
}
