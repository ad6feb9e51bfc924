use std::time::Duration;

use axref_page::{
    Condition, Cookie, ErrorKind, ImageFormat, Level, Page, PageOptions, Route, ScreenshotOptions,
    Settings, StorageState,
};
use axref_tests::{PATIENCE, Response, assert_has, assert_lacks, open};
use serde_json::{Value, json};

use crate::page::{assert_fails, js};

#[tokio::test]
async fn navigation_reports_where_it_ended() {
    let (page, site) = open("<title>Home</title>").await;
    site.handle("/old", |_| Response::new(302, "").with("Location: /gone"));
    site.handle("/gone", |_| Response::new(410, "<title>Gone</title>"));
    let gone = page.goto(&format!(" 127.0.0.1:{}/old ", site.port)).await.unwrap();
    assert_eq!((&*gone.url, &*gone.title, gone.status), (&*site.url("/gone"), "Gone", Some(410)));
    assert_eq!(page.back().await.unwrap().title, "Home");
    assert_eq!(page.forward().await.unwrap().title, "Gone");
    assert_fails(page.forward().await, ErrorKind::NotFound, "no later page");
    assert_eq!(page.reload().await.unwrap(), gone);
    assert_eq!(page.goto(&site.url("/gone#part")).await.unwrap().url, site.url("/gone#part"));
    assert_eq!(page.back().await.unwrap().url, gone.url);
    assert_eq!(
        page.goto(&site.handle("/bare", |_| Response::new(500, ""))).await.unwrap().status,
        Some(500)
    );
    assert_fails(
        page.goto("http://nowhere.invalid").await,
        ErrorKind::Navigation,
        "ERR_NAME_NOT_RESOLVED",
    );

    page.goto(&site.url("/")).await.unwrap();
    let hasty = Page::with_options(
        page.session().clone(),
        PageOptions::new().navigation_timeout(Duration::from_millis(300)),
    )
    .await
    .unwrap();
    assert_fails(hasty.goto(&site.url("/?delay=600")).await, ErrorKind::Timeout, "did not arrive");
    assert_eq!(js(&hasty, "document.title").await, "Home");
}

#[tokio::test]
async fn waits_end_when_they_hold_or_say_what_did_not() {
    let (page, site) =
        open("<p id=spin>Loading</p><script>setTimeout(() => location = '/done', 700)</script>")
            .await;
    site.page("/done", "<p>All <a href=#x>three</a> orders</p><button>Next</button>");
    for condition in [
        Condition::Url("**/done".into()),
        Condition::Text("all three ORDERS".into()),
        Condition::TextGone("Loading".into()),
        Condition::Element("button".into()),
        Condition::ElementGone("#spin".into()),
        Condition::Predicate("() => document.links".into()),
        Condition::DomContentLoaded,
        Condition::Load,
        Condition::NetworkIdle,
    ] {
        page.wait_for(condition, PATIENCE).await.unwrap();
    }
    js(&page, "setInterval(() => fetch('/poll?delay=0.1'), 50)").await;
    assert_fails(
        page.wait_for(Condition::NetworkIdle, Duration::from_secs(1)).await,
        ErrorKind::Timeout,
        "poll",
    );
    assert_fails(
        page.wait_for(Condition::Text("Never".into()), Duration::from_millis(100)).await,
        ErrorKind::Timeout,
        "\"Never\"",
    );
}

#[tokio::test]
async fn evaluate_passes_data_as_data_and_holds_on_to_nothing() {
    let (page, _site) = open("<p>Text").await;
    let hostile = json!({ "text": "\"); throw 1; //\u{2028}" });
    assert_eq!(
        page.evaluate::<Value>("async (value) => value;", std::slice::from_ref(&hostile))
            .await
            .unwrap(),
        hostile
    );
    assert_eq!(
        page.evaluate_on::<Option<String>>("p", "(p, name) => p.getAttribute(name)", &["x".into()])
            .await
            .unwrap(),
        None
    );
    assert_fails(
        page.evaluate::<()>("function outer() { null.x }", &[]).await,
        ErrorKind::Script,
        "at outer",
    );
    assert_fails(page.evaluate::<u8>("'text'", &[]).await, ErrorKind::ResultType, "expected u8");
    page.evaluate::<()>("document.title = 'Done'", &[]).await.unwrap();

    page.evaluate_on::<()>("p", "p => { window.weak = new WeakRef(p); p.remove(); }", &[])
        .await
        .unwrap();
    axref_tests::eventually("the element collected", async || {
        page.session().send_raw("HeapProfiler.collectGarbage", &json!({})).await.unwrap();
        (js(&page, "!weak.deref()").await == true).then_some(())
    })
    .await;
}

#[tokio::test]
async fn screenshots_have_the_right_size_and_leave_the_page_alone() {
    let (page, _site) = open("<body style='margin: 0; height: 2000px'><style>html { scrollbar-width: none }</style><button style='width: 120px; height: 40px; margin-top: 900px'>Go</button>").await;
    page.configure(&Settings::new().viewport(640, 480)).await.unwrap();
    let size =
        |png: &[u8]| [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()));
    let shoot = async |options: ScreenshotOptions| page.screenshot(&options).await.unwrap();
    assert_eq!(size(&shoot(ScreenshotOptions::new()).await), [640, 480]);
    assert_eq!(size(&shoot(ScreenshotOptions::new().full_page(true)).await), [640, 2000]);
    assert_eq!(size(&shoot(ScreenshotOptions::new().element("button")).await), [120, 40]);
    assert!(
        shoot(ScreenshotOptions::new().format(ImageFormat::Jpeg)).await.starts_with(b"\xff\xd8")
    );

    let html = js(&page, "document.documentElement.outerHTML").await;
    let marked = shoot(ScreenshotOptions::new().refs(true)).await;
    let count_marks = "async (bytes) => { const pen = new OffscreenCanvas(640, 480).getContext('2d');
        pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        return new Uint32Array(pen.getImageData(0, 0, 640, 480).data.buffer).filter((pixel) => pixel == 0xff6f00d0).length }";
    assert!(page.evaluate::<u32>(count_marks, &[marked.into()]).await.unwrap() > 50);
    assert_eq!(js(&page, "document.documentElement.outerHTML").await, html);
    assert!(page.pdf().await.unwrap().starts_with(b"%PDF"));
}

#[tokio::test]
async fn logs_cover_frames_are_bounded_and_hold_no_secret() {
    let (page, site) = open("").await;
    site.handle("/api", |_| Response::new(200, r#"{"access_token":"t0k3n","name":"Mai"}"#));
    site.page(
        "/inner",
        "<script>console.warn('framed', {a: 1}, [2]); fetch('/api?framed')</script>",
    );
    page.goto(&site.page("/top", "<input type=password><iframe src=$OTHER/inner></iframe>"))
        .await
        .unwrap();
    page.fill("input", "plum otter").await.unwrap();
    let send = "async () => { const typed = document.querySelector('input').value; console.log(typed);
        console.log('Signed in', { token: 't0k3n' }, JSON.stringify({ password: 't0k3n', padding: 'x'.repeat(5000) }));
        await (await fetch('/api?api_key=t0k3n', { method: 'POST', headers: { Authorization: 't0k3n' }, body: new URLSearchParams({ p: typed }) })).text() }";
    js(&page, send).await;
    page.wait_for(Condition::NetworkIdle, PATIENCE).await.unwrap();
    assert!(
        page.console()
            .iter()
            .any(|message| message.level == Level::Warning && message.text == "framed {a: 1} [2]")
    );
    let calls: Vec<_> =
        page.requests().into_iter().filter(|request| request.kind == "fetch").collect();
    assert_eq!(calls.len(), 2);
    let body = String::from_utf8(page.response_body(&calls[1]).await.unwrap()).unwrap();
    assert_has(&body, "t0k3n");
    let body = page.mask_secrets(&body);
    assert_has(&body, "Mai");
    let everything = format!("{:?} {:?} {body}", page.console(), page.requests());
    ["t0k3n", "plum"].iter().for_each(|secret| assert_lacks(&everything, secret));

    js(
        &page,
        "() => { for (let i = 0; i < 1500; i++) console.log(i + 'x'.repeat(i == 1499 ? 1e5 : 0)) }",
    )
    .await;
    let console = page.console();
    assert!(
        console.len() == 1000
            && console[999].text.starts_with("1499")
            && console[999].text.len() < 5000
    );
}

#[tokio::test]
async fn routes_and_offline_mode_reach_every_frame() {
    let (page, site) = open("").await;
    site.handle("/echo", |request| {
        Response::new(
            200,
            format!("{:?}", ["x-new", "x-old"].map(|name| request.headers.get(name))),
        )
    });
    site.page("/inner", "<body><script>fetch('/mock').then((r) => r.text()).then((text) => document.body.append(text))</script>");
    page.route(Route::new("**/mock").fulfill(418, "Teapot")).await.unwrap();
    page.route(Route::new("**/ad*").block()).await.unwrap();
    page.route(Route::new("**/echo").header("X-New", "1").without_header("x-old")).await.unwrap();
    page.goto(&site.page("/top", "<iframe src=$OTHER/inner></iframe>")).await.unwrap();
    page.wait_for(Condition::Text("Teapot".into()), PATIENCE).await.unwrap();
    let get = async |path: &str| {
        js(&page, &format!("fetch('{path}', {{ headers: {{ 'X-Old': 0 }} }}).then((r) => r.text(), () => 'failed')")).await
    };
    assert_eq!([get("/advert").await, get("/echo").await], ["failed", "[Some(\"1\"), None]"]);
    assert!(site.received("/ad").is_empty());
    assert_eq!(page.unroute(None).await.unwrap(), 3);
    assert_eq!(get("/mock").await, "Not found");
    page.set_offline(true).await.unwrap();
    assert_eq!(get("/mock").await, "failed");
}

#[tokio::test]
async fn a_storage_state_carries_a_login_to_another_context() {
    let (page, site) = open("<script>document.cookie = 'id=7'; localStorage.host ??= 'from ' + location.hostname</script>").await;
    page.goto(&site.other("/")).await.unwrap();
    page.set_cookie(&Cookie::new("theme", "dark", "LOCALHOST")).await.unwrap();
    let saved = json!(page.storage_state().await.unwrap());
    assert_eq!(
        saved["origins"][0],
        json!({ "origin": site.url(""), "localStorage": [{ "name": "host", "value": "from 127.0.0.1" }] })
    );
    let cookie = json!({ "name": "theme", "value": "dark", "domain": "localhost", "path": "/", "expires": -1.0, "httpOnly": false, "secure": false, "sameSite": "Lax" });
    assert!(saved["cookies"].as_array().unwrap().contains(&cookie));

    let browser = page.session().browser();
    let other = Page::new(browser.new_tab_in(&browser.new_context().await.unwrap()).await.unwrap())
        .await
        .unwrap();
    other
        .load_storage_state(&serde_json::from_value::<StorageState>(saved).unwrap())
        .await
        .unwrap();
    assert_eq!(
        site.received("/").iter().filter(|request| request.target == "/").count(),
        2,
        "no server is asked"
    );
    other.goto(&site.page("/plain", "")).await.unwrap();
    assert_eq!(
        js(&other, "[document.cookie, localStorage.host]").await,
        json!(["id=7", "from 127.0.0.1"])
    );
    for cookie in other.cookies().await.unwrap() {
        other.delete_cookie(&cookie).await.unwrap();
    }
    assert_eq!((other.cookies().await.unwrap().len(), page.cookies().await.unwrap().len()), (0, 3));
}

#[tokio::test]
async fn emulation_lasts_as_long_as_the_page_handle() {
    let (observer, _site) = open("").await;
    let state = "[innerWidth == 400, navigator.userAgent == 'Probe', ...['(prefers-color-scheme: dark)', '(forced-colors)', 'print'].map((query) => matchMedia(query).matches)]";
    let page = Page::new(observer.session().clone()).await.unwrap();
    page.configure(&Settings::new().viewport(400, 300)).await.unwrap();
    page.set_user_agent("Probe").await.unwrap();
    let dark = Settings::new().media_feature("prefers-color-scheme", "Dark");
    page.configure(&dark).await.unwrap();
    let printed = Settings::new().media_feature("forced-colors", "active").media_type("print");
    page.configure(&printed).await.unwrap();
    assert_eq!(js(&observer, state).await, json!(vec![true; 5]));
    drop(page);
    observer
        .wait_for(Condition::Predicate(format!("!{state}.includes(true)")), PATIENCE)
        .await
        .unwrap();
}

#[test]
fn another_json_file_is_no_storage_state() {
    for state in ["{}", r#"{"cookies": [], "later": 1}"#, r#"{"origins": []}"#] {
        assert_eq!(serde_json::from_str::<StorageState>(state).unwrap(), StorageState::default());
    }
    assert_has(serde_json::from_str::<StorageState>(r#"{"cookie": []}"#).unwrap_err(), "`cookies`");
}
