//! Actions on real pages. The acceptance scenarios, in the `axref` package, cover the common cases.

mod around;
mod crashes;
mod deadlines;
mod diffs;
mod downloads;
mod drop_downs;
mod elements;
mod faults;
mod fields;
mod forms;
mod interference;
mod lifecycle;
mod locators;
mod mac_commands;
mod outcomes;
mod pointer;
mod reach;
mod ref_labels;
mod results;
mod routes;
mod rows;
mod service_workers;
mod settings;
mod storage;
mod waits;

use axref_page::{Error, ErrorKind, Page};
use axref_tests::assert_has;
use serde_json::Value;

/// Records the id of whatever is really clicked, in any frame, as `clicks` in the top one.
const RECORD: &str = "<script>var clicks = []; addEventListener('message', (event) => clicks.push(event.data));
    addEventListener('click', (event) => top === window ? clicks.push(event.target.id) : top.postMessage(event.target.id, '*'))</script>";

async fn js(page: &Page, script: &str) -> Value {
    page.evaluate(script, &[]).await.unwrap()
}

/// For a call that is to fail only at its deadline.
fn hasty(page: &Page) -> Page {
    page.with_timeout(std::time::Duration::from_secs(1))
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, part: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert_has(error, part);
}

#[test]
fn handles_can_be_shared_and_futures_spawned() {
    fn handle<T: Clone + Send + Sync + 'static>() {}
    fn spawnable(_: impl Future + Send) {}
    handle::<(
        axref_page::Browser,
        axref_page::Session,
        axref_snapshot::Snapshotter,
        axref_page::Snapshot,
        axref_page::Element,
        Page,
        Error,
        axref_page::BrowserContext,
        axref_page::Settings,
    )>();
    let _ = |page: Page| {
        spawnable(async move {
            let _ = (
                page.goto("").await,
                page.click("").await,
                page.fill("", "").await,
                page.select("", &[""]).await,
                page.drag("", "").await,
            );
            let _ = (
                page.upload("", &[""]).await,
                page.type_text("", "").await,
                page.check("", true).await,
                page.storage_state().await,
            );
            let _ = (
                page.configure(&Default::default()).await,
                page.route(axref_page::Route::new("")).await,
                page.inner_text("").await,
                page.count("").await,
                page.set_content("").await,
                page.close().await,
                axref_page::BrowserContext::new(&page.session().browser())
                    .await
                    .unwrap()
                    .new_page()
                    .await,
            );
        })
    };
}
