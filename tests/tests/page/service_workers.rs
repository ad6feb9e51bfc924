//! What should stop a request stops it, though a service worker or a shared worker would pass it on.

use axref_page::{BrowserContext, Page, Route};
use axref_tests::{Response, Site, new_tab_beside, open};

use crate::page::js;

const WORKER: &str = "oninstall = () => skipWaiting();
    onactivate = (event) => event.waitUntil(clients.claim());
    onmessage = ({ source }) => fetch('/pay').then((reply) => reply.text()).then((text) => source.postMessage(text));
    onfetch = (event) => event.respondWith(event.request.url.endsWith('/cached') ? new Response('Cached') : fetch(event.request));";
const POST: &str =
    "fetch('/pay', { method: 'POST' }).then((reply) => reply.text(), () => 'failed')";

async fn controlled() -> (Page, Site) {
    let (page, site) = open("").await;
    site.handle("/sw.js", |_| Response::new(200, WORKER));
    site.handle("/pay", |_| Response::new(200, "paid"));
    site.handle("/own.js", |_| {
        Response::new(200, format!("onmessage = () => {POST}.then(postMessage)"))
    });
    js(&page, "new Promise((done) => { navigator.serviceWorker.oncontrollerchange = () => done(1); navigator.serviceWorker.register('/sw.js') })").await;
    js(&page, "() => { own = new Worker('/own.js'); return 1 }").await;
    (page, site)
}

async fn context_of(page: &Page) -> BrowserContext {
    let own =
        page.session().send_raw("Target.getTargetInfo", &serde_json::json!({})).await.unwrap();
    let id = own["targetInfo"]["browserContextId"].as_str().unwrap().into();
    BrowserContext::from_id(&page.session().browser(), &id)
}

async fn post_from_a_worker(page: &Page) -> serde_json::Value {
    js(
        page,
        "new Promise((done) => { own.onmessage = ({ data }) => done(data); own.postMessage(1) })",
    )
    .await
}

#[tokio::test]
async fn a_route_holds_for_its_tab_and_no_other() {
    let (page, site) = controlled().await;
    assert_eq!(post_from_a_worker(&page).await, "paid");
    page.route(Route::new("**/pay").fulfill(200, "mocked")).await.unwrap();
    assert_eq!(js(&page, POST).await, "mocked");
    assert_eq!(post_from_a_worker(&page).await, "mocked");
    page.goto(&site.other("/")).await.unwrap();
    page.goto(&site.url("/pay")).await.unwrap();
    assert_eq!(site.received("/pay").len(), 1);

    let other = Page::new(new_tab_beside(&page).await).await.unwrap();
    other.goto(&site.url("/")).await.unwrap();
    assert_eq!(js(&other, POST).await, "paid");
}

#[tokio::test]
async fn offline_it_answers_from_its_cache_and_reaches_no_server() {
    let (page, site) = controlled().await;
    for paid in 0..3 {
        page.set_offline(true).await.unwrap();
        assert_eq!(js(&page, POST).await, "failed");
        assert_eq!(post_from_a_worker(&page).await, "failed");
        assert_eq!(js(&page, "fetch('/cached').then((reply) => reply.text())").await, "Cached");
        assert_eq!(site.received("/pay").len(), paid);
        page.set_offline(false).await.unwrap();
        assert_eq!(js(&page, POST).await, "paid");
    }
    page.set_offline(true).await.unwrap();
    page.goto(&site.url("/cached")).await.unwrap();
    page.set_offline(false).await.unwrap();

    page.goto(&site.other("/")).await.unwrap();
    page.set_offline(true).await.unwrap();
    page.goto(&site.url("/pay")).await.unwrap_err();
    assert_eq!(site.received("/pay").len(), 3);
}

#[tokio::test]
async fn a_contexts_route_holds_for_what_it_requests_of_its_own_accord() {
    let (page, site) = controlled().await;
    let context = context_of(&page).await;
    context.route(Route::new("**/pay").fulfill(200, "mocked")).await.unwrap();
    let ask = "new Promise((done) => { navigator.serviceWorker.onmessage = ({ data }) => done(data); navigator.serviceWorker.controller.postMessage(1) })";
    assert_eq!(js(&page, ask).await, "mocked");
    assert!(site.received("/pay").is_empty());
}

#[tokio::test]
async fn a_contexts_route_holds_for_a_shared_worker_that_starts_after_it() {
    let (page, site) = open("").await;
    site.handle("/pay", |_| Response::new(200, "paid"));
    let worker =
        format!("onconnect = ({{ ports }}) => {POST}.then((text) => ports[0].postMessage(text))");
    site.handle("/shared.js", move |_| Response::new(200, worker.clone()));
    let ask = async |name: &str| {
        let script = format!(
            "new Promise((done) => {{ new SharedWorker('/shared.js', '{name}').port.onmessage = ({{ data }}) => done(data) }})"
        );
        js(&page, &script).await
    };
    let context = context_of(&page).await;
    for name in ["one", "two", "three"] {
        context.route(Route::new("**/pay").fulfill(200, "mocked")).await.unwrap();
        assert_eq!(ask(name).await, "mocked");
        context.unroute(None).await.unwrap();
        assert_eq!(ask(name).await, "paid");
    }
}
