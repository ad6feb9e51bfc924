//! Waits for the timers, requests and navigations that an action set off, and for nothing else.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use crate::events::Tick;
use crate::events::tab_state::TabState;
use crate::progress::Progress;
use crate::script::PAGE_SCRIPT;
use crate::tab::Tab;
use crate::{Element, PageOptions};

/// How often a page that has work left is looked at. It is calm after one such span without news.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Requests get this many times the settle timeout.
const SETTLE_TIMEOUTS_PER_REQUEST: u32 = 10;
/// An event stream may never end. It is waited for until the page has been still for this many.
const SETTLE_TIMEOUTS_PER_STREAM: u32 = 3;
/// A text that stays the same for this long has ended.
const MAX_LINGER: Duration = Duration::from_millis(200);
/// A page that animates for ever asks for frames for ever.
const FRAME_WAITS: usize = 2;
/// A page that reloads itself would hold us for ever.
const LATE_NAVIGATIONS: usize = 2;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Starts to note a document's timers and mutations, and gives the passwords that it holds.
    pub(crate) fn reset_activity() -> Vec<String> = resetActivity;
    fn take_activity() -> Activity = takeActivity;
}

/// What a document did since it was last asked.
#[derive(Default, Deserialize)]
struct Activity {
    /// How many timers it has set.
    timers: usize,
    frames: bool,
    mutated: bool,
    /// Whether text or elements have come or gone.
    rewritten: bool,
    /// Whether a change came from no event's listener, and so perhaps from a timer.
    fired: bool,
    download: bool,
    passwords: Vec<String>,
}

/// An element of the document whose timers count.
pub(crate) struct Watched {
    pub(crate) element: Element,
    /// A page answers typing in steps, so each timer is waited for, and not only the first.
    pub(crate) has_typed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Settled {
    Calm,
    /// Something that the action began was still under way when waiting ended.
    StillLoading,
    /// Its text was changing right until then.
    StillChanging,
    /// The page stopped answering, as in an endless script.
    Unresponsive,
}

pub(crate) fn request_timeout(options: &PageOptions) -> Duration {
    (options.settle_timeout * SETTLE_TIMEOUTS_PER_REQUEST)
        .min(options.own_timeout.unwrap_or(Duration::MAX))
}

/// Waits for what has begun after `since`.
pub(crate) async fn settle(
    tab: &Tab,
    progress: &Progress,
    since: Tick,
    watched: Option<Watched>,
) -> Settled {
    let options = tab.options();
    // The clock starts again once, for the first new document.
    let longest =
        (options.navigation_timeout + request_timeout(options) + options.action_timeout) * 2;
    progress.begin_step("the page to settle", longest);
    let mut wait = Wait {
        tab,
        since,
        has_typed: watched.as_ref().is_some_and(|it| it.has_typed),
        watched: watched.map(|it| it.element),
        start: Instant::now(),
        horizon: Tick::MAX,
        last_news: since,
        has_restarted: false,
        late_navigations: 0,
    };
    wait.run().await.err().unwrap_or(Settled::Calm)
}

struct Wait<'a> {
    tab: &'a Tab,
    since: Tick,
    watched: Option<Element>,
    has_typed: bool,
    start: Instant,
    /// Requests that begin after the settle timeout are the page's own, such as its polling.
    horizon: Tick,
    last_news: Tick,
    has_restarted: bool,
    late_navigations: usize,
}

impl Wait<'_> {
    /// An error says why waiting ended before the page was calm.
    async fn run(&mut self) -> Result<(), Settled> {
        let monitor = self.tab.monitor();
        let options = self.tab.options();
        let mut timers_due = 0;
        let mut last_sent = self.since;
        // The latest two times that the text changed.
        let mut rewrites = [self.start; 2];
        let mut has_ticked = false;
        let mut frame_waits = 0;
        let mut has_lingered = false;
        let mut last_change = Instant::now();
        if self.watched.is_none() {
            // A round trip, so that the events of what has just run have arrived.
            self.ask(self.tab.snapshotter().ping()).await?;
        }
        loop {
            let activity = self.take_activity().await?;
            self.await_document().await?;
            if monitor.state().sessions().has_failed() {
                return Ok(());
            }
            let is_early = self.start.elapsed() < options.settle_timeout;
            let has_news = self.take_unreported(is_early);
            let has_changed = activity.mutated || has_news;
            last_change = if has_changed { Instant::now() } else { last_change };
            let is_streaming = !self.has_restarted
                && monitor.state().network().awaits_stream(self.since, self.horizon);
            // One timer may be an interval.
            has_ticked |= timers_due > 0 && activity.rewritten && activity.fired;
            let explained = if self.has_typed {
                usize::from(activity.fired || has_news)
            } else {
                usize::from(has_changed) * timers_due
            };
            // The answer to a message on a socket is waited for as a timer is.
            let sent = monitor.state().last_socket_message().max(last_sent);
            let has_sent = std::mem::replace(&mut last_sent, sent) < sent;
            timers_due =
                timers_due.saturating_sub(explained) + activity.timers + usize::from(has_sent);
            let is_timer_due = self.watched.is_some() && timers_due > 0;
            if activity.rewritten {
                rewrites = [rewrites[1], Instant::now()];
            }
            // What has come after a pause may come again, as the words of a streamed answer do.
            let pause = rewrites[1] - rewrites[0];
            let may_repeat =
                (has_ticked || pause > POLL_INTERVAL * 3 / 2 || rewrites[0] > self.start)
                    && rewrites[1].elapsed() < (pause * 2).clamp(POLL_INTERVAL * 3, MAX_LINGER);
            frame_waits += usize::from(activity.frames);
            let is_drawing = activity.frames && frame_waits <= FRAME_WAITS;
            let may_navigate = monitor.state().navigation().is_requested(self.since);

            if self.is_loading(&monitor.state(), self.horizon) {
                let left = request_timeout(options).saturating_sub(self.start.elapsed());
                if left.is_zero() {
                    return Err(Settled::StillLoading);
                }
                let ended = monitor.until_true(|state| !self.is_loading(state, self.horizon));
                let _ = timeout(left.min(POLL_INTERVAL), ended).await;
                has_lingered = false;
            } else if is_streaming && self.watched.is_some() {
                let is_still =
                    last_change.elapsed() > options.settle_timeout * SETTLE_TIMEOUTS_PER_STREAM;
                if is_still || self.start.elapsed() > request_timeout(options) {
                    return Err(Settled::StillLoading);
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            } else if is_early
                && (is_timer_due || has_changed || may_repeat || is_drawing || may_navigate)
            {
                let begun = monitor.until_true(|state| self.is_loading(state, Tick::MAX));
                let _ = timeout(POLL_INTERVAL, begun).await;
            } else if (has_news || may_navigate)
                && !has_lingered
                && !options.settle_timeout.is_zero()
            {
                // What a response brings, a drawing or a navigation, comes a moment after it ends.
                tokio::time::sleep(POLL_INTERVAL).await;
                has_lingered = true;
            } else if !is_early && rewrites[0] > self.start && rewrites[1].elapsed() < MAX_LINGER {
                return Err(Settled::StillChanging);
            } else {
                return Ok(());
            }
        }
    }

    async fn take_activity(&mut self) -> Result<Activity, Settled> {
        let Some(element) = self.watched.take() else { return Ok(Activity::default()) };
        let Some(Ok(activity)) = self.ask(element.run(take_activity())).await? else {
            return Ok(Activity::default());
        };
        self.watched = Some(element);
        activity.passwords.iter().for_each(|password| self.tab.redactor().add_held(password));
        if activity.download {
            self.tab.monitor().state().note_download_link();
        }
        Ok(activity)
    }

    /// The answer, or `None` if the page is leaving: Chrome holds every question back then.
    async fn ask<T>(&self, question: impl Future<Output = T>) -> Result<Option<T>, Settled> {
        let leaving =
            self.tab.monitor().until_true(|state| state.navigation().awaits_document(self.since));
        let progress = self.tab.action_progress("an answer");
        match select(pin!(question), select(pin!(leaving), pin!(progress.cutoff()))).await {
            Either::Left((answer, _)) => Ok(Some(answer)),
            Either::Right((Either::Left(_), _)) => Ok(None),
            Either::Right((Either::Right(_), _)) => Err(Settled::Unresponsive),
        }
    }

    /// Waits until the document that is on its way, if one is, has been parsed.
    async fn await_document(&mut self) -> Result<(), Settled> {
        let monitor = self.tab.monitor();
        let is_on_its_way = |state: &TabState| state.navigation().awaits_document(self.since);
        if !is_on_its_way(&monitor.state()) {
            return Ok(());
        }
        self.late_navigations += usize::from(self.horizon != Tick::MAX);
        if self.late_navigations > LATE_NAVIGATIONS {
            return Err(Settled::StillLoading);
        }
        let arrived =
            monitor.until_true(|state| state.sessions().has_failed() || !is_on_its_way(state));
        let deadline = self.start + self.tab.options().navigation_timeout;
        timeout_at(deadline, arrived).await.map_err(|_| Settled::StillLoading)?;
        if !self.has_restarted && monitor.state().navigation().replaced_at() > self.since {
            self.has_restarted = true;
            self.start = Instant::now();
            self.horizon = Tick::MAX;
        }
        Ok(())
    }

    /// Whether a request or the document has moved on since this was last asked.
    fn take_unreported(&mut self, is_early: bool) -> bool {
        let state = self.tab.monitor().state();
        if !is_early {
            self.horizon = self.horizon.min(state.now());
        }
        let news = state.network().last_activity().max(state.navigation().replaced_at());
        std::mem::replace(&mut self.last_news, news.max(self.since)) < news
    }

    fn is_loading(&self, state: &TabState, horizon: Tick) -> bool {
        state.navigation().is_loading(self.since) || state.network().awaits(self.since, horizon)
    }
}
