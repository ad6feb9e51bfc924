//! Settings that are changed while a tab crashes, or after it has.

use axref_page::client::json;
use axref_page::{Page, Result, Route, Settings};
use axref_tests::open;

use crate::page::js;

/// More than a change needs with the browser before it turns to the tab.
const ROUND_TRIPS: usize = 20;

/// The tab is kept busy until it dies, so that it answers nothing that `change` sends.
async fn crash_during(page: &Page, change: impl Future<Output = Result<()>>) {
    let session = page.session();
    session.send_raw("Runtime.evaluate", &json!({ "expression": "for (;;);" })).forget();
    let crash = async {
        for _ in 0..ROUND_TRIPS {
            session.send_raw("Target.getTargetInfo", &json!({})).await.unwrap();
        }
        session.send_raw("Page.crash", &json!({})).await.unwrap_err();
    };
    let (changed, ()) = tokio::join!(change, crash);
    changed.unwrap_err();
}

#[tokio::test]
async fn a_setting_made_while_a_tab_was_crashed_holds_after_its_reload() {
    let (page, site) = open("").await;
    page.route(Route::new("**/mock").fulfill(200, "Mocked")).await.unwrap();
    page.session().send_raw("Page.crash", &json!({})).await.unwrap_err();
    page.set_user_agent("Late").await.unwrap_err();
    page.goto(&site.url("/mock")).await.unwrap();
    page.set_user_agent("Late").await.unwrap();
    assert_eq!(
        js(&page, "[document.body.innerText, navigator.userAgent]").await,
        json!(["Mocked", "Late"])
    );
}

#[tokio::test]
async fn a_change_that_a_crash_cut_short_holds_after_the_reload() {
    let (page, site) = open("").await;
    // The route keeps the session of the settings alive when they are cleared.
    page.route(Route::new("**/mock").fulfill(200, "Mocked")).await.unwrap();
    page.configure(&Settings::new()).await.unwrap();
    let settings = Settings::new()
        .user_agent("Late")
        .timezone("Pacific/Fiji")
        .init_script("window.runs = (window.runs ?? 0) + 1");
    let seen = "[navigator.userAgent == 'Late',
        Intl.DateTimeFormat().resolvedOptions().timeZone == 'Pacific/Fiji', window.runs ?? 0]";
    let seen_after_reload = async || {
        page.goto(&site.url("/mock")).await.unwrap();
        // The first document may start before a script has been added or removed.
        page.reload().await.unwrap();
        js(&page, seen).await
    };

    crash_during(&page, page.configure(&settings)).await;
    assert_eq!(seen_after_reload().await, json!([true, true, 1]));

    crash_during(&page, async { page.evaluate::<u8>("1", &[]).await.map(drop) }).await;
    assert_eq!(seen_after_reload().await, json!([true, true, 1]));

    crash_during(&page, page.clear_settings()).await;
    assert_eq!(seen_after_reload().await, json!([false, false, 0]));
}
