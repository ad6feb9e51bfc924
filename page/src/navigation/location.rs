//! A tab's address, title and HTTP status.

use std::time::Duration;

use crate::cdp::page;
use crate::script::{self, DocumentInfo};
use crate::tab::Tab;
use crate::{Location, Result, Snapshot};

/// A busy page does not answer, but the browser knows where it is.
const PAGE_ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

/// It answers behind a dialog too.
pub(crate) async fn current(tab: &Tab) -> Result<Location> {
    given(tab, ask_page(tab).await).await
}

/// Like `current`, where the page has been asked already.
pub(crate) async fn given(tab: &Tab, answer: Option<DocumentInfo>) -> Result<Location> {
    let (url, title) = match answer {
        Some(document) if !document.url.starts_with("chrome-error:") => {
            (document.url, document.title)
        }
        _ => history_entry(tab, 0).await?.map(|entry| (entry.url, entry.title)).unwrap_or_default(),
    };
    Ok(describe(tab, url, title))
}

/// Where a snapshot of the top document shows the tab to be, if that is as good as asking.
pub(crate) fn of_snapshot(tab: &Tab, snapshot: &Snapshot) -> Option<Location> {
    let is_plain = ["http", "file:"].iter().any(|scheme| snapshot.url().starts_with(scheme));
    is_plain.then(|| describe(tab, snapshot.url().to_owned(), snapshot.title().to_owned()))
}

/// The HTTP status of the top document.
pub(crate) fn status(tab: &Tab) -> Option<u16> {
    let state = tab.monitor().state();
    state.network().document(state.navigation().loader())?.status
}

fn describe(tab: &Tab, url: String, title: String) -> Location {
    let state = tab.monitor().state();
    let request = state.network().document(state.navigation().loader());
    let cause = request.and_then(|request| request.failure.as_deref());
    let failure = cause.unwrap_or("the page could not be loaded").to_owned();
    Location {
        url,
        title,
        status: request.and_then(|request| request.status),
        failure: state.navigation().has_failed().then_some(failure),
        redactor: tab.redactor().clone(),
    }
}

pub(crate) async fn document_info(tab: &Tab) -> Result<DocumentInfo> {
    Ok(tab.snapshotter().run(script::document_info).await?)
}

/// The entry that is so many steps from the current one.
pub(crate) async fn history_entry(tab: &Tab, offset: i64) -> Result<Option<page::NavigationEntry>> {
    let history = tab.session().send(page::GetNavigationHistory::new()).await?;
    let index = usize::try_from(history.current_index + offset).ok();
    Ok(index.and_then(|index| history.entries.into_iter().nth(index)))
}

async fn ask_page(tab: &Tab) -> Option<DocumentInfo> {
    if tab.monitor().state().navigation().awaits_document(0) {
        return None;
    }
    let progress = tab.action_progress("the page's address");
    tokio::time::timeout(PAGE_ANSWER_TIMEOUT, tab.run(&progress, document_info(tab)))
        .await
        .ok()?
        .ok()
}
