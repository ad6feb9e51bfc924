//! Gathers what an action set off.

use tokio::time::{Instant, sleep, timeout};

use crate::cdp::target::{GetTargets, GetTargetsResult};
use crate::client::{self, Call, Target};
use crate::settle::{POLL_INTERVAL, Settled, request_timeout};
use crate::state::Tick;
use crate::tab::Tab;
use crate::{Element, Outcome, Result, location};

/// How things stood before an action's input.
pub(super) struct Start {
    tick: Tick,
    /// In the document whose timers are watched.
    watched: Option<Element>,
    tabs: Call<GetTargetsResult>,
}

impl Start {
    pub(super) fn now(tab: &Tab) -> Self {
        let tick = tab.monitor().state().now();
        Self {
            tick,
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
    wait_for_download(tab, since).await;
    let mut outcome = Outcome { still_loading: settled != Settled::Calm, ..Outcome::default() };
    let (has_moved, has_popup) = {
        let state = tab.monitor().state();
        outcome.file_chooser = state.prompts().chooser_since(since).map(|chooser| chooser.request);
        outcome.downloads = state.spawned().downloads_since(since).cloned().collect();
        outcome.new_document = state.navigation().replaced_at() > since;
        (state.navigation().moved_at() > since, state.spawned().has_popup_since(since))
    };
    if has_popup {
        outcome.new_tabs = tabs_opened_since(tab, &start.tabs.await?).await?;
    }
    match tab.session().failure() {
        Some(error) if error.kind() != client::ErrorKind::Closed => return Err(error.into()),
        None if has_moved => outcome.navigation = location::current(tab).await.ok(),
        _ => {}
    }
    Ok(outcome)
}

/// Chrome announces a download some time after it has given up the navigation that became it.
async fn wait_for_download(tab: &Tab, since: Tick) {
    let known = tab.monitor().until_true(|state| {
        let is_due = state.network().dropped_document(since)
            && state.navigation().replaced_at() <= since
            && state.spawned().downloads_since(since).next().is_none();
        !is_due || state.sessions().has_failed()
    });
    let _ = timeout(request_timeout(tab.options()), known).await;
}

async fn tabs_opened_since(tab: &Tab, before: &GetTargetsResult) -> Result<Vec<Target>> {
    let start = Instant::now();
    let is_known =
        |one: &Target| before.target_infos.iter().any(|old| old.target_id == one.id().as_str());
    loop {
        let mut tabs = tab.session().browser().tabs().await?;
        tabs.retain(|one| !is_known(one));
        // A new tab has no address until its first page begins to arrive. A blocked one never comes.
        let have_arrived = !tabs.is_empty() && tabs.iter().all(|one| !one.url().is_empty());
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
