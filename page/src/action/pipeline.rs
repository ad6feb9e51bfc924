//! What every action goes through: its turn, its deadline, and all that follows its input.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use futures::future::{BoxFuture, OptionFuture, join, try_join};

use super::outcome::{self, Start};
use super::verify::{ReadBack, Verification};
use crate::events::Tick;
use crate::events::file_choosers::Intercepting;
use crate::locator::resolve;
use crate::navigation::settle::{self, Settled, Watched};
use crate::progress::Progress;
use crate::tab::Tab;
use crate::tab::screencast::Screencast;
use crate::tab::wakefulness::Awake;
use crate::{Diff, Element, Error, ErrorKind, Locator, Outcome, Result, View, client, lock};

const SLOW_FRAME: Duration = Duration::from_millis(50);

pub(crate) struct Action<'a> {
    tab: &'a Tab,
    progress: Progress,
    /// Set once input may have reached the page.
    start: Mutex<Option<Start>>,
    /// Set once the input that decides the action is on its way.
    is_committed: AtomicBool,
    read_back: Mutex<Option<ReadBack>>,
    is_opened_by_hover: AtomicBool,
    has_typed: AtomicBool,
    is_entered: AtomicBool,
    notes: Mutex<Vec<String>>,
    screencast: OnceLock<Screencast>,
    awake: OnceLock<Awake>,
    _choosers: Intercepting<'a>,
    _turn: tokio::sync::MutexGuard<'a, ()>,
}

impl<'a> Action<'a> {
    /// Waits for its turn. The deadline counts from then.
    pub(crate) async fn begin(tab: &'a Tab) -> Self {
        let turn = tab.take_turn().await;
        Self {
            tab,
            progress: tab.action_progress("the tab to be ready for input"),
            start: Mutex::default(),
            is_committed: false.into(),
            read_back: Mutex::default(),
            is_opened_by_hover: false.into(),
            has_typed: false.into(),
            is_entered: false.into(),
            notes: Mutex::default(),
            screencast: OnceLock::new(),
            awake: OnceLock::new(),
            _choosers: tab.intercept_file_choosers(),
            _turn: turn,
        }
    }

    pub(crate) fn tab(&self) -> &'a Tab {
        self.tab
    }

    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Performs `work`, and then settles, verifies and reports.
    pub(crate) async fn run(
        &self,
        work: impl Future<Output = Result<()>> + Send,
    ) -> Result<Outcome> {
        let performed = self.perform(Box::pin(work)).await;
        self.conclude(performed).await
    }

    /// Settles, verifies and reports. After a failure, that shows what the page did.
    pub(crate) async fn conclude(&self, performed: Result<()>) -> Result<Outcome> {
        if let Err(error) = &performed
            && !self.may_have_had_an_effect(error)
        {
            return Err(error.clone());
        }
        let start = lock(&self.start).take().unwrap_or_else(|| Start::now(self.tab));
        let since = start.tick();
        let has_typed = self.has_typed.load(Ordering::Relaxed);
        let watched = start.watched().map(|element| Watched { element, has_typed });
        let settling = async { Ok(settle::settle(self.tab, &self.progress, since, watched).await) };
        let settled = match self.tab.run(&self.progress, settling).await {
            Ok(settled) => settled,
            Err(error) if error.kind() == ErrorKind::Dialog => Settled::Calm,
            Err(_) => Settled::Unresponsive,
        };
        let mut outcome = outcome::observe(self.tab, start, settled).await?;
        outcome.opened_by_hover = self.is_opened_by_hover.load(Ordering::Relaxed);
        outcome.is_entered = self.is_entered.load(Ordering::Relaxed);
        let verifying = async {
            performed?;
            self.verify(&mut outcome, settled).await
        };
        let reading = (settled != Settled::Unresponsive).then(|| self.read_diff(since));
        let (result, diff) = join(verifying, OptionFuture::from(reading)).await;
        outcome.errors = self.tab.redacted(outcome.errors);
        outcome.notes = lock(&self.notes).iter().map(|it| self.tab.redactor().prose(it)).collect();
        outcome.diff = diff.flatten();
        outcome.dialog = self.tab.monitor().state().prompts().dialog().cloned();
        if let Err(error) = result {
            return Err(self.tab.redacted(error).with_outcome(outcome));
        }
        if let Some(diff) = &outcome.diff {
            self.tab.move_baseline(diff.later());
        }
        Ok(outcome)
    }

    /// Repeats `attempt` until the deadline, for as long as it fails in a way that may pass.
    pub(super) async fn retry<T, F>(
        &self,
        target: &Locator,
        attempt: impl FnMut(usize) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        use ErrorKind::{Covered, NotActionable, NotFound};
        let may_pass = |error: &Error| {
            let is_unsent = self.tab.outlives(error) && !self.is_committed.load(Ordering::Relaxed);
            // A role is matched in a snapshot, whose refs the page may retire at once.
            let has_raced = error.kind() == ErrorKind::StaleRef && !target.has_ref();
            is_unsent || has_raced || matches!(error.kind(), NotFound | NotActionable | Covered)
        };
        let starts_afresh = |error: &Error| {
            let may_pass = may_pass(error);
            self.is_committed.fetch_and(!may_pass, Ordering::Relaxed);
            may_pass
        };
        self.is_committed.store(false, Ordering::Relaxed);
        self.progress.retry(&format!("{target} to be ready"), starts_afresh, attempt).await
    }

    /// Waits until `target` matches an element, in whatever state.
    pub(crate) async fn find(&self, target: &Locator) -> Result<Element> {
        self.retry(target, |_| resolve::only(self.tab, target)).await
    }

    /// Notes that whatever happens from here on is the action's doing, and returns when that began.
    pub(super) fn mark_start(&self) -> Tick {
        lock(&self.start).get_or_insert_with(|| Start::now(self.tab)).tick()
    }

    /// Like `mark_start`, and watches the timers of the element's document.
    /// Its command is sent at once.
    pub(super) fn mark_start_in(&self, element: &Element) -> impl Future<Output = Result<()>> {
        let is_watching =
            lock(&self.start).get_or_insert_with(|| Start::now(self.tab)).watched().is_some();
        let reset = (!is_watching).then(|| element.run(settle::reset_activity()));
        async {
            let Some(reset) = reset else { return Ok(()) };
            reset.await?.iter().for_each(|password| self.tab.redactor().add_held(password));
            lock(&self.start).get_or_insert_with(|| Start::now(self.tab)).watch(element);
            Ok(())
        }
    }

    pub(super) async fn mark_start_in_top_document(&self) -> Result<()> {
        self.mark_start_in(&self.tab.document().await?).await
    }

    /// Gives the input that follows the action timeout afresh, beyond the time that it takes anyway.
    pub(super) fn begin_input(&self, duration: Duration) {
        let waiting_for = "the page to take the input, which was sent and may yet have its effect";
        self.progress.begin_step(waiting_for, self.tab.options().action_timeout + duration);
    }

    /// Says that the next input decides the action. A dialog that opens before this fails the
    /// action, and a later one is its outcome.
    pub(super) fn commit(&self) {
        self.begin_input(Duration::ZERO);
        self.is_committed.store(true, Ordering::Relaxed);
    }

    /// Has a field read back once the page has settled.
    pub(super) fn expect(&self, read_back: ReadBack) {
        *lock(&self.read_back) = Some(read_back);
    }

    pub(super) fn has_read_back(&self) -> bool {
        lock(&self.read_back).is_some()
    }

    pub(super) fn note_opened_by_hover(&self) {
        self.is_opened_by_hover.store(true, Ordering::Relaxed);
    }

    /// Has the outcome say this.
    pub(super) fn note(&self, words: String) {
        lock(&self.notes).push(words);
    }

    pub(super) fn note_entered(&self) {
        self.is_entered.store(true, Ordering::Relaxed);
    }

    pub(super) fn note_typing(&self) {
        self.has_typed.store(true, Ordering::Relaxed);
    }

    pub(super) fn keep_drawing(&self) {
        self.screencast.get_or_init(|| Screencast::start(self.tab.session()));
    }

    /// For what waits for the next frame, as a move of the mouse does. In a hidden tab that is a second away.
    pub(super) async fn with_frames<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        if let Ok(done) = tokio::time::timeout(SLOW_FRAME, &mut work).await {
            return done;
        }
        self.keep_drawing();
        work.await
    }

    /// Has the tab count as shown and focused until the action is over. Its command is sent at once.
    pub(crate) fn wake(&self) -> impl Future<Output = Result<()>> {
        self.awake.get_or_init(|| self.tab.wakefulness().hold()).confirmed()
    }

    async fn perform(&self, work: BoxFuture<'_, Result<()>>) -> Result<()> {
        let awake = async {
            self.tab.downloads().watch().await?;
            self.tab.downloads().mark_action();
            // The work's commands queue behind the one that wakes the tab.
            try_join(self.wake(), work).await.map(drop)
        };
        let Err(error) = self.tab.run(&self.progress, awake).await else { return Ok(()) };
        let has_stopped_the_page = match error.kind() {
            ErrorKind::Dialog => true,
            ErrorKind::Client(client::ErrorKind::Closed) => self.tab.session().failure().is_some(),
            _ => false,
        };
        if has_stopped_the_page && self.is_committed.load(Ordering::Relaxed) {
            Ok(())
        } else {
            Err(error)
        }
    }

    fn may_have_had_an_effect(&self, error: &Error) -> bool {
        use ErrorKind::{Ambiguous, Covered, NoEffect, NotActionable, NotFound, StaleRef};
        let page_answers = matches!(
            error.kind(),
            NoEffect | NotActionable | Covered | NotFound | StaleRef | Ambiguous
        );
        page_answers && lock(&self.start).is_some()
    }

    /// What is not known to have worked is an error, or is marked as unverified.
    async fn verify(&self, outcome: &mut Outcome, settled: Settled) -> Result<()> {
        let Some(read_back) = lock(&self.read_back).take() else { return Ok(()) };
        self.progress.begin_step(
            "the field to be read back after its input",
            self.tab.options().action_timeout,
        );
        if settled == Settled::Unresponsive {
            return Err(self
                .progress
                .timed_out("the tab did not answer, and may be busy running a script"));
        }
        let is_leaving =
            outcome.new_document || self.tab.monitor().state().navigation().awaits_document(0);
        let verification = if is_leaving {
            Verification::Unknown
        } else {
            match self.tab.run(&self.progress, read_back.check(self.tab.redactor())).await {
                Err(error) if error.kind() == ErrorKind::Dialog || error.is_gone() => {
                    Verification::Unknown
                }
                checked => checked?,
            }
        };
        match verification {
            Verification::Confirmed => Ok(()),
            Verification::Reshaped(reshaped) => {
                outcome.reshaped.push(self.tab.redacted(reshaped));
                Ok(())
            }
            Verification::Noted(words) => {
                self.note(words);
                Ok(())
            }
            Verification::Refuted(error) => Err(error),
            Verification::Unknown => {
                outcome.unverified = true;
                read_back.accept_unknown()
            }
        }
    }

    /// Whatever becomes of the diff, the action has happened. Its changes then wait for the next one.
    async fn read_diff(&self, since: Tick) -> Option<Diff> {
        let is_arriving = self.tab.monitor().state().navigation().awaits_document(since);
        let is_wanted =
            self.tab.options().diffs && !is_arriving && self.tab.session().failure().is_none();
        let before = self.tab.baseline().filter(|_| is_wanted)?;
        let after = self.tab.capture(&View::new()).await;
        let after = after.inspect_err(
            |error| tracing::debug!(%error, "could not read the page after an action"),
        );
        Some(after.ok()?.diff(&before))
    }
}
