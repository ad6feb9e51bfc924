//! Routes, and how they live beside a user's own interception.

use axref_page::client::cdp::{emulation, fetch, network};
use axref_page::client::{EventOptions, json};
use axref_page::{BrowserContext, Page, Route, RouteAction};
use axref_tests::{Response, SharedChrome, Site, eventually, open};

use crate::page::js;

async fn fetched(page: &Page, url: &str, options: &str) -> String {
    let script = format!(
        "(url) => fetch(url, {{ {options} }}).then((response) => response.text(), () => 'failed')"
    );
    page.evaluate(&script, &[url.into()]).await.unwrap()
}

#[tokio::test]
async fn a_users_own_interception_is_neither_answered_nor_replaced() {
    let (page, site) = open("").await;
    let session = page.session().clone();
    let mut paused =
        session.events_with::<fetch::RequestPaused>(EventOptions::new().lossless(true));
    let posts = fetch::RequestPattern::new().url_pattern("*/post*");
    session.send(fetch::Enable::new().patterns(vec![posts])).await.unwrap();
    tokio::spawn(async move {
        while let Some(Ok(request)) = paused.recv().await {
            // A round trip, in which anybody else who would answer gets there first.
            session.browser().version().await.unwrap();
            session
                .send(fetch::FailRequest::new(request.request_id, network::ErrorReason::Failed))
                .forget();
        }
    });
    let post = "Promise.allSettled(Array.from({ length: 40 }, (_, n) => fetch('/post?' + n, { method: 'POST' })))
        .then((all) => all.filter(({ status }) => status === 'rejected').length)";
    assert_eq!(js(&page, post).await, 40);
    page.route(Route::new("**/mock").fulfill(200, "mocked")).await.unwrap();
    assert_eq!(js(&page, post).await, 40);
    assert_eq!(fetched(&page, "/mock", "").await, "mocked");
    page.unroute(None).await.unwrap();
    assert_eq!(js(&page, post).await, 40);
    assert!(site.received("/post").is_empty());
}

#[tokio::test]
async fn what_was_set_on_the_given_session_stays() {
    let browser = SharedChrome::borrow().await.launched;
    let tab = browser.new_tab().await.unwrap();
    tab.send(emulation::SetTimezoneOverride::new("Asia/Tokyo")).await.unwrap();
    let page = Page::new(tab).await.unwrap();
    let site = Site::start().await;
    page.goto(&site.page("/", "")).await.unwrap();
    assert_eq!(js(&page, "Intl.DateTimeFormat().resolvedOptions().timeZone").await, "Asia/Tokyo");
}

#[tokio::test]
async fn a_mock_on_another_origin_passes_cors_and_its_preflight() {
    let (page, site) = open("").await;
    let api = site.other("/api/user");
    page.route(Route::new("**/api/**/user").fulfill(200, "Ann")).await.unwrap();
    assert_eq!(fetched(&page, &api, "").await, "Ann");
    let preflighted = "method: 'PUT', credentials: 'include', headers: { 'X-Token': '1' }";
    assert_eq!(fetched(&page, &api, preflighted).await, "Ann");
    let closed = Route::new("**/user")
        .fulfill(200, "Bo")
        .header("access-control-allow-origin", "http://a.test");
    page.route(closed).await.unwrap();
    assert_eq!(fetched(&page, &api, "").await, "failed");
    assert!(site.received("/api").is_empty());
}

#[tokio::test]
async fn a_cached_file_does_not_slip_past_a_route() {
    let (page, site) = open("").await;
    site.handle("/lib.js", |_| {
        Response::new(200, "var from = 'server'").with("Cache-Control: max-age=3600")
    });
    let url = site.page("/app", "<p>App</p><script src=/lib.js></script>");
    page.goto(&url).await.unwrap();
    page.route(Route::new("**/lib.js").fulfill(200, "var from = 'route'")).await.unwrap();
    page.goto(&format!("{url}?again")).await.unwrap();
    assert_eq!(js(&page, "from").await, "route");
}

#[tokio::test]
async fn a_closure_answers_changes_falls_back_or_fails_its_request() {
    let (page, site) = open("").await;
    site.handle("/echo", |request| {
        Response::new(200, format!("{} {}", request.headers["x-by"], request.body))
    });
    page.route(Route::new("**/api/*").fulfill(200, "earlier")).await.unwrap();
    let echo = site.url("/echo");
    let route = Route::new("**/api/*").handle(move |request| {
        let echo = echo.clone();
        async move {
            match request.url.rsplit('/').next().unwrap() {
                "own" => RouteAction::fulfill(
                    200,
                    [
                        request.method.as_bytes(),
                        &request.body,
                        request.header("x-n").unwrap().as_bytes(),
                    ]
                    .concat(),
                ),
                "changed" => RouteAction::pass()
                    .url(&echo)
                    .method("post")
                    .post_data("new")
                    .header("X-By", "us"),
                "earlier" => RouteAction::fallback(),
                "invalid" => RouteAction::fulfill(7, ""),
                _ => panic!("as a user's closure may"),
            }
        }
    });
    page.route(route).await.unwrap();
    for (name, expected) in [
        ("own", "PUTold1"),
        ("changed", "us new"),
        ("earlier", "earlier"),
        ("invalid", "failed"),
        ("panic", "failed"),
    ] {
        let options = "method: 'PUT', body: 'old', headers: { 'X-N': '1' }";
        assert_eq!(fetched(&page, &format!("/api/{name}"), options).await, expected);
    }
}

#[tokio::test]
async fn a_contexts_routes_reach_a_popups_first_request_and_yield_to_a_pages() {
    let browser = SharedChrome::borrow().await.launched;
    let site = Site::start().await;
    let context = BrowserContext::new(&browser).await.unwrap();
    let page = context.new_page().await.unwrap();
    page.route(Route::new("**/mock").fulfill(200, "page")).await.unwrap();
    let popup = "<script>fetch('/seen', { method: 'POST', body: 'context' })</script>";
    context
        .route(Route::new("**/mock").fulfill(200, popup).header("Content-Type", "text/html"))
        .await
        .unwrap();
    page.goto(&site.page("/", "<a target=_blank href=$OTHER/mock>Go</a>")).await.unwrap();
    assert_eq!(fetched(&page, "/mock", "").await, "page");
    page.click("a").await.unwrap();
    eventually("the mocked popup", async || site.received("/seen").pop()).await;
    assert!(site.received("/mock").is_empty());

    // The hidden tab that reads storage is none of the context's business.
    js(&page, "localStorage.kept = 1").await;
    context.route(Route::new("**").block()).await.unwrap();
    context
        .configure(&axref_page::Settings::new().init_script("localStorage.stray = 1"))
        .await
        .unwrap();
    let state = json!(page.storage_state().await.unwrap());
    assert_eq!(state["origins"][0]["localStorage"], json!([{ "name": "kept", "value": "1" }]));
}

#[tokio::test]
async fn a_closure_that_removes_its_route_still_decides_its_request() {
    let (page, site) = open("").await;
    site.page("/once", "server");
    let own = page.clone();
    let once = Route::new("**/once").handle(move |_| {
        let page = own.clone();
        async move {
            page.unroute(None).await.unwrap();
            RouteAction::fulfill(200, "mock")
        }
    });
    page.route(once).await.unwrap();
    assert_eq!(fetched(&page, "/once", "method: 'POST'").await, "mock");
    assert!(site.received("/once").is_empty());
    assert!(fetched(&page, "/once", "").await.ends_with("server"));
}

#[tokio::test]
async fn closing_a_page_frees_a_closure_that_holds_it() {
    let (page, _site) = open("").await;
    let witness = std::sync::Arc::new(page.clone());
    let held = witness.clone();
    let route = Route::new("**").handle(move |_| {
        let _page = held.clone();
        async { RouteAction::pass() }
    });
    page.route(route).await.unwrap();
    page.close().await.unwrap();
    eventually("the closure to go", async || {
        (std::sync::Arc::strong_count(&witness) == 1).then_some(())
    })
    .await;
}
