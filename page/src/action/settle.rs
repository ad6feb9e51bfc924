//! Waits for what an action set off, and reports it.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Action, Start};
use crate::client::{Target, Value};
use crate::monitor::{State, Tick};
use crate::{Element, ErrorKind, FileChooser, Outcome, Page, Result, kit, lock};

/// How often a page that has work left is looked at. It is calm after one such span without news.
const BEAT: Duration = Duration::from_millis(25);
/// Requests get this many times the settle timeout.
const REQUEST_PATIENCE: u32 = 10;
/// A page that animates for ever asks for frames for ever.
const FRAME_WAITS: usize = 2;

/// What a document did since it was last asked. `js/stir.js` finds it.
#[derive(Default, Deserialize)]
struct Stir {
    timers: bool,
    frames: bool,
    mutated: bool,
}

impl Action<'_> {
    pub(crate) async fn finish(&self) -> Result<Outcome> {
        self.mark();
        let Some(Start { at: since, element, tabs }) = lock(&self.start).take() else {
            return Ok(Outcome::default());
        };
        let page = self.page;
        let settled = page.unless_dialog(async { Ok(page.settle(since, element).await) }).await;
        let mut outcome = Outcome { still_loading: !settled.unwrap_or(true), ..Outcome::default() };
        page.wait_for_download(since).await;
        let (moved, popped_up, is_closed) = {
            let state = page.0.monitor.state();
            let chooser = state.chooser.as_ref().filter(|chooser| chooser.at > since);
            outcome.file_chooser =
                chooser.map(|chooser| FileChooser { multiple: chooser.multiple });
            outcome.downloads = state
                .downloads
                .iter()
                .rev()
                .filter(|(at, _)| *at > since)
                .map(|(_, one)| one.clone())
                .collect();
            outcome.new_document = state.loading.replaced_at > since;
            (state.loading.moved_at > since, state.popup_at > since, state.is_closed())
        };
        if popped_up {
            outcome.new_tabs = page.tabs_opened_since(&tabs.await?).await?;
        }
        if is_closed {
            return match page.session().failure() {
                Some(error) if error.kind() != crate::client::ErrorKind::Closed => {
                    Err(error.into())
                }
                _ => Ok(outcome),
            };
        }
        if moved {
            outcome.navigation = page.location().await.ok();
        }
        // Whatever becomes of the diff, the action has happened and must be reported as done.
        let replaced_at = page.0.monitor.state().loading.replaced_at;
        let before = lock(&page.0.seen).take().filter(|(at, _)| *at >= replaced_at);
        let is_arriving = page.0.monitor.state().loading.awaits_document(since);
        match before {
            Some(before) if page.0.options.diffs && !is_arriving => match page.snapshot().await {
                Ok(after) => outcome.diff = Some(after.diff(&before.1)),
                Err(error) if error.kind() == ErrorKind::Dialog => {
                    *lock(&page.0.seen) = Some(before)
                }
                Err(error) => tracing::debug!(%error, "could not read the page after an action"),
            },
            before => *lock(&page.0.seen) = before,
        }
        outcome.dialog = page.dialog();
        Ok(outcome)
    }
}

impl Page {
    /// What has changed since the last snapshot or action, as the outcome of doing nothing.
    pub async fn changes(&self) -> Result<Outcome> {
        Action::take_turn(self).await.finish().await
    }

    /// Returns whether everything that was waited for has ended.
    pub(crate) async fn settle(&self, since: Tick, mut watched: Option<Element>) -> bool {
        let (options, monitor) = (&self.0.options, &self.0.monitor);
        let mut start = Instant::now();
        let (mut timer_due, mut frame_waits, mut last_news) = (false, 0, since);
        // Requests that begin after the debounce are the page's own, such as its polling.
        let mut horizon = Tick::MAX;
        if watched.is_none() {
            // A round trip, so that the events of what has just run have arrived.
            let _ = self.unless_leaving(since, self.0.snapshots.document()).await;
        }
        loop {
            let stir = match watched.take() {
                Some(element) => {
                    let stir = self
                        .unless_leaving(since, kit::call::<Stir>(&element, "stirSinceLast", &[]))
                        .await;
                    stir.and_then(Result::ok).inspect(|_| watched = Some(element))
                }
                None => None,
            };
            let stir = stir.unwrap_or_default();
            if monitor.state().loading.awaits_document(since) {
                let arrived = monitor.until(|state| {
                    (state.is_closed() || !state.loading.awaits_document(since)).then_some(())
                });
                if horizon != Tick::MAX
                    || timeout_at(start + options.navigation_timeout, arrived).await.is_err()
                {
                    return false;
                }
                // Once only, or a page that reloads itself would hold us for ever.
                if monitor.state().loading.replaced_at > last_news && last_news == since {
                    start = Instant::now();
                }
            }
            let in_debounce = start.elapsed() < options.settle_timeout;
            let (is_loading, is_requested, news) = {
                let state = monitor.state();
                if state.is_closed() {
                    return true;
                }
                if !in_debounce {
                    horizon = horizon.min(state.now);
                }
                let news = state.network.last_activity.max(state.loading.replaced_at);
                (is_loading(&state, since, horizon), state.loading.is_requested(since), news)
            };
            let fresh = std::mem::replace(&mut last_news, news.max(since)) < news;
            let stirred = stir.mutated || fresh;
            timer_due = watched.is_some() && (stir.timers || (timer_due && !stirred));
            frame_waits += usize::from(stir.frames);
            let draws = stir.frames && frame_waits <= FRAME_WAITS;
            if is_loading {
                let ended =
                    monitor.until(|state| (!self::is_loading(state, since, horizon)).then_some(()));
                let patience =
                    (options.settle_timeout * REQUEST_PATIENCE).saturating_sub(start.elapsed());
                if patience.is_zero() {
                    return false;
                }
                let _ = timeout(patience.min(BEAT), ended).await;
            } else if in_debounce && (timer_due || stirred || draws || is_requested) {
                let news =
                    monitor.until(|state| self::is_loading(state, since, Tick::MAX).then_some(()));
                let _ = timeout(BEAT, news).await;
            } else {
                // What a response brought is drawn a moment after it ends.
                if fresh && !options.settle_timeout.is_zero() {
                    tokio::time::sleep(BEAT).await;
                }
                return true;
            }
        }
    }

    /// Chrome holds back every question to a page while its successor is on the way.
    async fn unless_leaving<T>(&self, since: Tick, question: impl Future<Output = T>) -> Option<T> {
        let leaving =
            self.0.monitor.until(|state| state.loading.awaits_document(since).then_some(()));
        let patience = self.0.options.action_timeout;
        match timeout(patience, select(pin!(question), pin!(leaving))).await {
            Ok(Either::Left((answer, _))) => Some(answer),
            _ => None,
        }
    }

    /// Chrome announces a download some time after it has given up the navigation that became it.
    async fn wait_for_download(&self, since: Tick) {
        let known = self.0.monitor.until(|state| {
            let is_due = state.network.dropped_document(since)
                && state.loading.replaced_at <= since
                && state.downloads.front().is_none_or(|(at, _)| *at <= since);
            (!is_due || state.is_closed()).then_some(())
        });
        let _ = timeout(self.0.options.settle_timeout * REQUEST_PATIENCE, known).await;
    }

    async fn tabs_opened_since(&self, before: &Value) -> Result<Vec<Target>> {
        let deadline = Instant::now() + self.0.options.settle_timeout * REQUEST_PATIENCE;
        let blank_deadline = Instant::now() + self.0.options.settle_timeout;
        let known = |tab: &Target| {
            before["targetInfos"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|old| old["targetId"] == tab.id().as_str())
        };
        loop {
            let mut tabs = self.session().browser().tabs().await?;
            tabs.retain(|tab| !known(tab));
            // A new tab has no address until its first page begins to arrive. A blocked one never comes.
            let arrived = !tabs.is_empty() && tabs.iter().all(|tab| !tab.url().is_empty());
            if arrived || Instant::now() >= if tabs.is_empty() { blank_deadline } else { deadline }
            {
                return Ok(tabs);
            }
            tokio::time::sleep(BEAT).await;
        }
    }
}

fn is_loading(state: &State, since: Tick, horizon: Tick) -> bool {
    state.loading.is_loading(since) || state.network.awaits(since, horizon)
}
