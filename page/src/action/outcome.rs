//! Collects the outcome of an action.

use tokio::time::{Instant, sleep};

use crate::cdp::target::{GetTargets, GetTargetsResult};
use crate::client::{self, Call, Target};
use crate::download::log::DownloadTick;
use crate::events::Tick;
use crate::navigation::location;
use crate::navigation::settle::{POLL_INTERVAL, Settled, request_timeout};
use crate::tab::Tab;
use crate::{Element, Outcome, Result};

/// How things stood before an action's input.
pub(super) struct Start {
    tick: Tick,
    downloads: DownloadTick,
    /// In the document whose timers are watched.
    watched: Option<Element>,
    tabs: Call<GetTargetsResult>,
}

impl Start {
    pub(super) fn now(tab: &Tab) -> Self {
        let tick = tab.monitor().state().now();
        Self {
            tick,
            downloads: tab.downloads().now(),
            watched: None,
            tabs: tab.session().browser().session().send(GetTargets::new()),
        }
    }

    pub(super) fn tick(&self) -> Tick {
        self.tick
    }

    pub(super) fn watched(&self) -> Option<Element> {
        self.watched.clone()
    }

    pub(super) fn watch(&mut self, element: &Element) {
        self.watched = Some(element.clone());
    }
}

/// All of the outcome but its diff and its dialog, which are read last.
pub(super) async fn observe(tab: &Tab, start: Start, settled: Settled) -> Result<Outcome> {
    let since = start.tick;
    let patience = request_timeout(tab.options());
    if is_download_due(tab, since) {
        tab.downloads().await_beginning(start.downloads, patience).await;
    }
    let mut outcome = Outcome {
        still_loading: matches!(settled, Settled::StillLoading | Settled::Unresponsive),
        still_changing: settled == Settled::StillChanging,
        ..Outcome::default()
    };
    let (has_moved, has_popup) = {
        let state = tab.monitor().state();
        outcome.file_chooser = state.prompts().chooser_since(since).map(|chooser| chooser.request);
        outcome.answered_dialogs = state.prompts().answered_since(since);
        outcome.errors = state.console().errors_since(since);
        outcome.new_document = state.navigation().replaced_at() > since;
        (state.navigation().moved_at() > since, state.new_targets().has_popup_since(since))
    };
    if has_popup {
        outcome.new_tabs = tabs_opened_since(tab, &start.tabs.await?, start.downloads).await?;
    }
    outcome.downloads = tab.downloads().settled_since(start.downloads, patience).await;
    match tab.session().failure() {
        Some(error) if error.kind() != client::ErrorKind::Closed => return Err(error.into()),
        None if has_moved => outcome.navigation = location::current(tab).await.ok(),
        _ => {}
    }
    Ok(outcome)
}

/// Chrome announces a download some time after it has given up the navigation that became it.
fn is_download_due(tab: &Tab, since: Tick) -> bool {
    let state = tab.monitor().state();
    let has_dropped_document =
        state.network().dropped_document(since) && state.navigation().replaced_at() <= since;
    let is_due = has_dropped_document || state.new_targets().has_download_link_since(since);
    is_due && !state.sessions().has_failed()
}

async fn tabs_opened_since(
    tab: &Tab,
    before: &GetTargetsResult,
    downloads: DownloadTick,
) -> Result<Vec<Target>> {
    let start = Instant::now();
    let is_known =
        |one: &Target| before.target_infos.iter().any(|old| old.target_id == one.id().as_str());
    loop {
        let mut tabs = tab.session().browser().tabs().await?;
        tabs.retain(|one| !is_known(one));
        // A tab that was opened on a file closes by itself.
        if !tab.downloads().since(downloads).is_empty() {
            tabs.retain(has_arrived);
            return Ok(tabs);
        }
        // A blocked one never comes.
        let have_arrived = !tabs.is_empty() && tabs.iter().all(has_arrived);
        let limit = if tabs.is_empty() {
            tab.options().settle_timeout
        } else {
            request_timeout(tab.options())
        };
        if have_arrived || start.elapsed() >= limit {
            return Ok(tabs);
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// A new tab has no title until its first page begins to arrive, though it may have an address.
fn has_arrived(tab: &Target) -> bool {
    !tab.title().is_empty() || tab.url() == "about:blank"
}
