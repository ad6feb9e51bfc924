//! Settings for a tab or a context, and where they reach.

use std::time::Duration;

use axref_page::client::json;
use axref_page::{BrowserContext, Condition, ErrorKind, Page, ScreenshotOptions, Settings};
use axref_tests::{
    PATIENCE, Response, SharedChrome, Site, assert_has, assert_lacks, eventually, new_tab_beside,
    open,
};
use serde_json::Value;

use crate::page::{assert_fails, js};

/// Tells the server what a document's very first script saw.
const REPORT: &str = "<meta name=viewport content='width=device-width'><script>
    const seen = { early: window.early, language: navigator.language, number: (1234.5).toLocaleString(),
        zone: Intl.DateTimeFormat().resolvedOptions().timeZone, agent: navigator.userAgent,
        touch: navigator.maxTouchPoints > 0, dark: matchMedia('(prefers-color-scheme: dark)').matches,
        ratio: devicePixelRatio };
    Promise.resolve(window.add?.(2, 3)).then((sum) =>
        fetch('/report' + location.search, { method: 'POST', body: JSON.stringify({ ...seen, sum }) }));
</script>";

fn everything() -> Settings {
    Settings::new()
        .init_script("window.early = (window.early ?? 0) + 1")
        .binding("add", |terms| async move {
            Ok(json!(terms.iter().filter_map(Value::as_i64).sum::<i64>()))
        })
        .header("X-Team", "blue")
        .locale("de_DE")
        .timezone(" Asia/Tokyo")
        .user_agent("Crawler/1")
        .touch(true)
        .viewport(400, 700)
        .device_scale_factor(2.0)
        .mobile(true)
        .media_feature("prefers-color-scheme", "Dark")
}

async fn report(site: &Site, name: &str) -> Value {
    let sent = eventually(name, async || site.received(&format!("/report?{name}")).pop()).await;
    serde_json::from_str(&sent.body).unwrap()
}

async fn assert_reached(site: &Site, name: &str) {
    // Chrome emulates no screen for a cross-site frame.
    let ratio = if name == "frame" { 1 } else { 2 };
    let expected = json!({ "early": 1, "language": "de-DE", "number": "1.234,5", "zone": "Asia/Tokyo",
        "agent": "Crawler/1", "touch": true, "dark": true, "ratio": ratio, "sum": 5 });
    assert_eq!(report(site, name).await, expected, "{name}");
    let first = site.received(&format!("/probe?{name}")).remove(0);
    let header = |name: &str| first.headers.get(name).cloned().unwrap_or_default();
    assert_eq!([header("x-team"), header("user-agent")], ["blue", "Crawler/1"], "{name}");
    assert_has(header("accept-language"), "de-DE");
}

async fn visit_everywhere(page: &Page, site: &Site) {
    site.page("/probe", REPORT);
    let links = "<iframe src='$OTHER/probe?frame'></iframe> <a target=_blank href='$OTHER/probe?link'>Link</a>
        <button onclick='window.open(`/probe?opened`)'>Open</button>";
    page.goto(&site.other("/probe?top")).await.unwrap();
    page.snapshot().await.unwrap();
    page.goto(&site.url("/probe?elsewhere")).await.unwrap();
    page.goto(&site.page("/links", links)).await.unwrap();
    page.click("button").await.unwrap();
    page.click("a").await.unwrap();
    for name in ["top", "elsewhere", "frame", "link", "opened"] {
        assert_reached(site, name).await;
    }
}

#[tokio::test]
async fn a_tabs_settings_reach_its_frames_and_popups_first_and_no_other_tab() {
    let (page, site) = open("").await;
    page.configure(&everything()).await.unwrap();
    visit_everywhere(&page, &site).await;

    js(&page, "void new Worker(URL.createObjectURL(new Blob([`fetch('${origin}/worker')`])))")
        .await;
    let sent = eventually("the worker", async || site.received("/worker").pop()).await;
    assert_eq!(sent.headers["x-team"], "blue");

    let other = Page::new(new_tab_beside(&page).await).await.unwrap();
    other.goto(&site.url("/probe?other")).await.unwrap();
    let seen = report(&site, "other").await;
    assert!(seen["early"].is_null() && seen["zone"] != "Asia/Tokyo", "{seen}");
}

#[tokio::test]
async fn a_contexts_settings_reach_every_tab_and_a_pages_own_lie_over_them() {
    let browser = SharedChrome::borrow().await.launched;
    let site = Site::start().await;
    let context = BrowserContext::new(&browser).await.unwrap();
    let earlier = context.new_page().await.unwrap();
    context.configure(&everything()).await.unwrap();
    visit_everywhere(&context.new_page().await.unwrap(), &site).await;
    earlier.goto(&site.url("/probe?earlier")).await.unwrap();
    assert_reached(&site, "earlier").await;

    let zone = "[Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.language]";
    earlier.configure(&Settings::new().timezone("Europe/Paris")).await.unwrap();
    assert_eq!(js(&earlier, zone).await, json!(["Europe/Paris", "de-DE"]));
    earlier.clear_settings().await.unwrap();
    assert_eq!(js(&earlier, zone).await, json!(["Asia/Tokyo", "de-DE"]));

    context.clear_settings().await.unwrap();
    earlier.goto(&site.url("/probe?cleared")).await.unwrap();
    let seen = report(&site, "cleared").await;
    assert!(seen["early"].is_null() && seen["touch"] == false && seen["ratio"] == 1, "{seen}");
    context.close().await.unwrap();
    assert_eq!(browser.tabs().await.unwrap().len(), 1);
}

#[tokio::test]
async fn the_default_context_is_left_as_it_was_found() {
    let (browser, site) = (SharedChrome::borrow().await.launched, Site::start().await);
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    page.goto(&site.page("/", "")).await.unwrap();
    let context = BrowserContext::default_of(&browser).await.unwrap();
    context
        .configure(&Settings::new().user_agent("Ours").permission("*", "geolocation"))
        .await
        .unwrap();
    let state = "async () => [navigator.userAgent === 'Ours', (await navigator.permissions.query({ name: 'geolocation' })).state]";
    assert_eq!(js(&page, state).await, json!([true, "granted"]));
    assert_fails(context.close().await, ErrorKind::InvalidInput, "cannot be closed");
    drop(context);
    let is_undone = async || (js(&page, state).await == json!([false, "prompt"])).then_some(());
    eventually("the settings to end", is_undone).await;
    Page::new(browser.new_tab().await.unwrap()).await.unwrap().goto(&site.url("/")).await.unwrap();
}

#[tokio::test]
async fn an_emulated_device_outlasts_screenshots_and_other_sessions() {
    let (page, site) =
        open("<meta name=viewport content='width=device-width'><p style='height: 3000px'>A").await;
    page.configure(&everything()).await.unwrap();
    let image = page.screenshot(&ScreenshotOptions::new().full_page(true)).await.unwrap();
    assert!(image.len() > 100);
    let visitor = Page::new(page.session().clone()).await.unwrap();
    visitor.snapshot().await.unwrap();
    visitor.session().detach().await.unwrap();
    drop(visitor);
    let device = "[innerWidth, screen.width, devicePixelRatio, navigator.maxTouchPoints > 0, matchMedia('(prefers-color-scheme: dark)').matches]";
    assert_eq!(js(&page, device).await, json!([400, 400, 2, true, true]));
    page.configure(&Settings::new().viewport(500, 600)).await.unwrap();
    page.goto(&site.other("/")).await.unwrap();
    page.snapshot().await.unwrap();
    assert_eq!(js(&page, device).await, json!([500, 500, 2, true, true]));
}

#[tokio::test]
async fn a_position_needs_its_permission_which_outlasts_another_pages() {
    let (page, site) = open("").await;
    let granted =
        Settings::new().geolocation(48.5, 2.25).permission(&site.url("/any/path"), "Geolocation");
    page.configure(&granted).await.unwrap();
    let other = Page::new(new_tab_beside(&page).await).await.unwrap();
    other.configure(&Settings::new().permission("*", "notifications")).await.unwrap();
    other.close().await.unwrap();
    drop(other);
    page.reload().await.unwrap();
    let position = "new Promise((found, failed) => navigator.geolocation.getCurrentPosition(
        ({ coords }) => found([coords.latitude, coords.longitude, Notification.permission]), failed))";
    assert_eq!(js(&page, position).await, json!([48.5, 2.25, "default"]));
}

#[tokio::test]
async fn a_refused_setting_is_named_and_none_of_its_call_is_kept() {
    let (page, _site) = open("").await;
    for (settings, part) in [
        (Settings::new().timezone("Mars/Olympus"), "timezone"),
        (Settings::new().permission("*", "telepathy"), "telepathy"),
        (Settings::new().geolocation(91.0, 0.0), "latitude"),
        (Settings::new().throttle_cpu(f64::NAN), "slowdown"),
        (Settings::new().header("A", "b\r\nC: d"), "header"),
        (Settings::new().http_credentials("*.a.test", "ann", "secret"), "neither an origin"),
    ] {
        assert_fails(
            page.configure(&settings.user_agent("Kept")).await,
            ErrorKind::InvalidInput,
            part,
        );
        eventually("the old agent", async || {
            (js(&page, "navigator.userAgent").await != "Kept").then_some(())
        })
        .await;
    }
    page.configure(&Settings::new().timezone("UTC")).await.unwrap();
}

#[tokio::test]
async fn a_binding_rejects_on_an_error_or_a_panic() {
    let (page, _site) = open("").await;
    let settings = Settings::new()
        .binding("refuse", |_| async { Err("no way".to_owned()) })
        .binding("it's \"odd\"", |values| async move { Ok(values[5].clone()) });
    page.configure(&settings).await.unwrap();
    assert_eq!(js(&page, "refuse('\\ud83d').catch((error) => error.message)").await, "no way");
    let deep =
        "refuse(JSON.parse('['.repeat(300) + ']'.repeat(300))).catch((error) => error.message)";
    assert_has(js(&page, deep).await, "too deeply");
    assert_has(
        js(&page, "window[`it's \"odd\"`]().catch((error) => error.message)").await,
        "panicked",
    );
}

fn guarded(site: &Site, path: &str, status: u16) -> String {
    let prefix = if status == 407 { "Proxy" } else { "WWW" };
    let header = if status == 407 { "proxy-authorization" } else { "authorization" };
    site.handle(path, move |request| match request.headers.get(header).map(String::as_str) {
        Some("Basic YW5uOnNlc2FtZQ==") => Response::new(200, "Welcome"),
        _ => {
            Response::new(status, "Who?").with(&format!("{prefix}-Authenticate: Basic realm=\"x\""))
        }
    })
}

#[tokio::test]
async fn a_password_goes_only_to_its_origin_and_a_wrong_one_is_tried_once() {
    let (page, site) = open("").await;
    let private = guarded(&site, "/private", 401);
    assert_fails(page.goto(&private).await, ErrorKind::Navigation, "set HTTP credentials for");
    page.configure(&Settings::new().http_credentials(&site.url(""), "ann", "wrong")).await.unwrap();
    assert_fails(page.goto(&private).await, ErrorKind::Navigation, "or correct them");
    assert_eq!(
        site.received("/private")
            .iter()
            .filter(|one| one.headers.contains_key("authorization"))
            .count(),
        1
    );
    page.configure(&Settings::new().http_credentials(&site.url(""), "ann", "sesame"))
        .await
        .unwrap();
    assert_eq!(page.goto(&private).await.unwrap().status, Some(200));
    assert_fails(page.goto(&site.other("/private?other")).await, ErrorKind::Navigation, "password");
    assert!(
        site.received("/private?other")
            .iter()
            .all(|one| !one.headers.contains_key("authorization"))
    );
}

#[tokio::test]
async fn a_proxy_gets_its_password_and_its_failures_name_their_remedies() {
    let browser = SharedChrome::borrow().await.launched;
    let proxy = Site::start().await;
    guarded(&proxy, "http://shop.test/", 407);
    let context = BrowserContext::with_proxy(&browser, &proxy.url("")).await.unwrap();
    let page = context.new_page().await.unwrap();
    assert_fails(page.goto("http://shop.test/").await, ErrorKind::Navigation, "the proxy asks");
    context.configure(&Settings::new().proxy_credentials("ann", "sesame")).await.unwrap();
    assert_eq!(page.goto("http://shop.test/").await.unwrap().status, Some(200));
    assert_fails(page.goto("https://shop.test/").await, ErrorKind::Navigation, "check the proxy");
    drop(proxy);
    assert_fails(
        page.goto("http://shop.test/again").await,
        ErrorKind::Navigation,
        "check the proxy",
    );
}

#[tokio::test]
async fn a_bad_certificate_names_its_remedy_which_works() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let folder = tempfile::TempDir::new().unwrap();
    let openssl = |words: &str| {
        let mut command = tokio::process::Command::new("openssl");
        command.args(words.split(' ')).current_dir(folder.path()).kill_on_drop(true);
        command
    };
    let make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout key.pem -out cert.pem";
    assert!(openssl(make).output().await.unwrap().status.success());
    let mut serve = openssl("s_server -www -accept 127.0.0.1:0 -key key.pem -cert cert.pem");
    let mut server = serve
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let url = loop {
        if let Some(address) = lines.next_line().await.unwrap().unwrap().strip_prefix("ACCEPT ") {
            break format!("https://{address}/");
        }
    };
    let (page, _site) = open("").await;
    let error = page.goto(&url).await.unwrap_err();
    assert_has(&error, "certificate is not valid");
    assert_lacks(error, "check the address");
    page.configure(&Settings::new().ignore_https_errors(true)).await.unwrap();
    assert_eq!(page.goto(&url).await.unwrap().status, Some(200));
}

#[tokio::test]
async fn service_workers_are_blocked_and_passed_by() {
    let (page, site) = open("").await;
    let worker = "oninstall = skipWaiting.bind(self); onactivate = () => clients.claim();
        onfetch = (event) => event.request.url.endsWith('/data') && event.respondWith(new Response('worker'))";
    site.handle("/worker.js", move |_| Response::new(200, worker));
    js(&page, "navigator.serviceWorker.register('/worker.js').then(() => 0)").await;
    page.wait_for(Condition::Predicate("navigator.serviceWorker.controller".into()), PATIENCE)
        .await
        .unwrap();
    let data = "fetch('/data').then((response) => response.text())";
    site.handle("/data", |_| Response::new(200, "server"));
    assert_eq!(js(&page, data).await, "worker");
    page.configure(&Settings::new().block_service_workers(true)).await.unwrap();
    assert_eq!(js(&page, data).await, "server");
    page.goto(&site.other("/")).await.unwrap();
    let register = "navigator.serviceWorker.register('/worker.js').catch((error) => error.name)";
    assert_eq!(js(&page, register).await, "SecurityError");
}

/// A lower bound on a time holds under any load.
#[tokio::test]
async fn throttling_holds_after_a_navigation() {
    let (page, site) = open("").await;
    let slow = Settings::new().throttle_network(Duration::from_millis(400), 0, 0).throttle_cpu(2.0);
    page.configure(&slow).await.unwrap();
    page.snapshot().await.unwrap();
    page.goto(&site.other("/")).await.unwrap();
    let time = "async () => { const start = performance.now(); await fetch('/'); return performance.now() - start }";
    assert!(js(&page, time).await.as_f64() > Some(390.0));
}

#[tokio::test]
async fn a_size_outlasts_a_later_scale_factor_and_ends_with_the_settings() {
    let (page, _site) = open("").await;
    let screen = "[innerWidth, devicePixelRatio]";
    let before = js(&page, screen).await;
    page.configure(&Settings::new().viewport(500, 600)).await.unwrap();
    page.configure(&Settings::new().device_scale_factor(2.0)).await.unwrap();
    assert_eq!(js(&page, screen).await, json!([500, 2]));
    page.clear_settings().await.unwrap();
    eventually("the real screen", async || (js(&page, screen).await == before).then_some(())).await;
}

#[tokio::test]
async fn a_shorthand_reaches_a_popup_as_configure_does() {
    let (page, site) = open("<a href=/popup target=_blank>Open</a>").await;
    site.page("/popup", "<title>Popup</title>");
    page.set_user_agent("Probe").await.unwrap();
    let opened = page.click("a").await.unwrap().new_tabs;
    let popup = page.session().browser().attach(opened[0].id()).await.unwrap();
    assert_eq!(axref_tests::evaluate(&popup, "navigator.userAgent").await, "Probe");
}
