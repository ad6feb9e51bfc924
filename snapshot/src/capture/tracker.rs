//! Sets up tracking in the background. Chrome reports changes only to nodes that were fetched
//! through their parent, so this asks for every node's children, a few at a time, in idle moments.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::document::{Document, State};
use super::flush;
use super::live::{Tracking, ask_children};
use super::survey::unless_gone;
use crate::ax::Id;
use crate::{Error, Result, lock};

/// A few milliseconds of the page's time, which is the longest that anything waits behind us.
const BATCH: usize = 24;
const QUIET_BEFORE_A_BATCH: Duration = Duration::from_millis(25);
/// A page that changes faster than it can be crawled is left to the next capture.
const MAX_PASSES: usize = 8;

#[derive(Default)]
pub(super) struct Tracker {
    task: Mutex<Option<JoinHandle<()>>>,
    working: watch::Sender<bool>,
    hurried: AtomicBool,
    caught_up: AtomicBool,
}

impl Tracker {
    /// Called after a full read, which may have brought nodes that Chrome does not report on.
    pub(super) fn start(&self, document: &Arc<Document>) {
        self.set_caught_up(false);
        let (mut task, document) = (lock(&self.task), Arc::downgrade(document));
        if self.working.send_replace(true) {
            return;
        }
        *task = Some(tokio::spawn(async move {
            if let Some(error) = track(&document).await {
                tracing::debug!(%error, "stopped setting up tracking");
            }
            if let Some(document) = document.upgrade() {
                document.tracker.working.send_replace(false);
            }
        }));
    }

    pub(super) fn is_caught_up(&self) -> bool {
        self.caught_up.load(Ordering::Relaxed)
    }

    pub(super) fn set_caught_up(&self, caught_up: bool) {
        self.caught_up.store(caught_up, Ordering::Relaxed);
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        lock(&self.task).take().inspect(JoinHandle::abort);
    }
}

/// The document, once nobody has used it for a moment. `None` when it has been dropped.
async fn when_idle(document: &Weak<Document>) -> Option<Arc<Document>> {
    loop {
        let document = document.upgrade()?;
        let wait = QUIET_BEFORE_A_BATCH.saturating_sub(document.world.idle_for());
        if wait.is_zero() || document.tracker.hurried.load(Ordering::Relaxed) {
            return Some(document);
        }
        drop(document);
        tokio::time::sleep(wait).await;
    }
}

/// Returns what stopped it early, if anything did.
async fn track(weak: &Weak<Document>) -> Option<Error> {
    tokio::time::sleep(QUIET_BEFORE_A_BATCH).await;
    let browser = weak.upgrade()?.world.session.browser();
    if !flush::holds(browser).await {
        return None;
    }
    let first_read = weak.upgrade()?.state.lock().await.first_full_read?;
    tokio::time::sleep(flush::THROTTLE.saturating_sub(first_read.elapsed())).await;
    if let Err(error) = weak.upgrade()?.start_tracking().await {
        return Some(error);
    }
    let (mut parents, mut passes, mut full_reads) = (Vec::new().into_iter(), 0, 0);
    loop {
        let document = when_idle(weak).await?;
        let state = &mut *document.state.lock().await;
        if state.full_reads != full_reads {
            (parents, passes, full_reads) = (Vec::new().into_iter(), 0, state.full_reads);
        }
        if parents.len() == 0 {
            (parents, passes) = (state.mirror.unwatched(|_| true).into_iter(), passes + 1);
        }
        let batch: Vec<Id> = parents.by_ref().take(BATCH).collect();
        if passes > MAX_PASSES {
            return None;
        }
        if batch.is_empty() {
            // What the first live read has to catch up on is done here, where nobody waits for it.
            return document.read_live(state).await.err();
        }
        if let Err(error) = document.watch(state, &batch).await {
            return Some(error);
        }
    }
}

impl Document {
    async fn start_tracking(&self) -> Result<()> {
        let state = &mut *self.state.lock().await;
        if state.tracking.is_none() {
            state.tracking = Some(Tracking::start(&self.world, &mut state.mirror).await?);
        }
        Ok(())
    }

    /// With no pause between captures the tracker never runs, so they do its work. Returns whether
    /// it is now far enough for a live read.
    pub(super) async fn make_up_for_tracker(
        &self,
        state: &mut State,
        allowed_calls: usize,
    ) -> Result<bool> {
        let parents =
            if self.tracker.is_caught_up() { Vec::new() } else { state.mirror.unwatched(|_| true) };
        if parents.len() <= allowed_calls {
            return Ok(true);
        }
        // The whole crawl costs about two full reads, so one hasty capture does not justify it. Where
        // it has not led to a live read, the page changes too much, and each capture gives only a little.
        let (share, in_one_go) = match state.full_reads_in_a_row {
            0 | 1 => (0, false),
            _ if std::mem::replace(&mut state.has_crawled, true) => (allowed_calls / 2, false),
            _ => (parents.len(), true),
        };
        self.watch(state, &parents[..share]).await?;
        Ok(in_one_go)
    }

    async fn watch(&self, state: &mut State, parents: &[Id]) -> Result<()> {
        let State { mirror, tracking: Some(tracking), .. } = state else { return Ok(()) };
        let calls: Vec<_> =
            parents.iter().map(|id| (*id, ask_children(&self.world, *id))).collect();
        for (id, call) in calls {
            if let Some(children) = unless_gone(call.await)? {
                mirror.update_children(id, &children.nodes, &mut tracking.effects);
            }
        }
        tracking.take_events(mirror);
        Ok(())
    }

    /// Lets the tracker work without pauses, and waits for it. Returns whether tracking is on.
    pub(crate) async fn finish_tracking(&self) -> bool {
        self.tracker.hurried.store(true, Ordering::Relaxed);
        let _ = self.tracker.working.subscribe().wait_for(|working| !working).await;
        self.tracker.hurried.store(false, Ordering::Relaxed);
        let state = self.state.lock().await;
        state.tracking.is_some() && !state.survey.lazy
    }
}
