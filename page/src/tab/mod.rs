//! The state of one tab, and the runner that gives each operation its deadline.

pub(crate) mod baseline;
pub(crate) mod options;
pub(crate) mod screencast;
pub(crate) mod wakefulness;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use futures::future::{Either, select};

use self::baseline::Baseline;
use self::wakefulness::Wakefulness;
use crate::client::TargetId;
use crate::download::tab_downloads::Downloads;
use crate::emulation::layer::Scope;
use crate::emulation::overrides::{Overrides, Wait};
use crate::events::file_choosers::{Choosers, Intercepting};
use crate::events::monitor::Monitor;
use crate::events::tab_state::TabState;
use crate::input::mouse::Mouse;
use crate::progress::{GRACE, LONGEST_TIMEOUT, Progress};
use crate::redact::{Redact, Redactor};
use crate::snapshot::Snapshotter;
use crate::{Element, Error, ErrorKind, PageOptions, Result, Session, Snapshot, Updates, View};

/// A read is a handful of calls, each of which may take as long as the session allows.
const CALL_TIMEOUTS_PER_READ: u32 = 6;

/// A handle with deadlines of its own.
pub(crate) struct Tab {
    session: Session,
    options: PageOptions,
    shared: Arc<Shared>,
}

struct Shared {
    id: TargetId,
    snapshotter: Snapshotter,
    monitor: Arc<Monitor>,
    overrides: Overrides,
    downloads: Arc<Downloads>,
    choosers: Choosers,
    mouse: Mouse,
    wakefulness: Wakefulness,
    baseline: Arc<Baseline>,
    redactor: Redactor,
    turn: tokio::sync::Mutex<()>,
    /// Kept attached, or what the user has set through it would be undone.
    _given: Session,
}

impl Tab {
    pub(crate) async fn open(given: Session, options: PageOptions) -> Result<Self> {
        let browser = given.browser();
        let target = match given.target_id() {
            Some(id) => id.clone(),
            None => browser.current_tab().await?.id().clone(),
        };
        let session = browser.attach(&target).await?.with_timeout(given.timeout());
        let redactor = options.callers_redactor.clone().unwrap_or_default();
        let folder = options.download_folder.clone();
        let downloads = Arc::new(Downloads::new(&session, folder, redactor.clone()));
        let state = TabState::new(downloads.clone(), redactor.clone());
        let monitor = Monitor::start(&session, state, options.dialogs).await?;
        let hearer = redactor.clone();
        let snapshots = options.snapshots.clone().on_password(move |it| hearer.add_held(it));
        let baseline = Arc::new(Baseline::default());
        let hearer = baseline.clone();
        let snapshots = snapshots.on_passed_alert(move |it| hearer.note_passed_alert(it));
        let scope = Scope::Tab(target.to_string());
        let overrides = Overrides::new(&browser, scope, options.request_filter.clone());
        overrides.take_effect(&target).await?;
        let shared = Shared {
            id: target,
            monitor,
            overrides,
            downloads,
            choosers: Choosers::default(),
            snapshotter: Snapshotter::with_options(session.clone(), snapshots),
            mouse: Mouse::new(session.clone()),
            wakefulness: Wakefulness::new(session.clone(), options.stays_awake),
            redactor,
            baseline,
            turn: Default::default(),
            _given: given,
        };
        Ok(Self { session, options, shared: Arc::new(shared) })
    }

    pub(crate) fn without_diffs(&self) -> Self {
        let options = self.options.clone().diffs(false);
        Self { session: self.session.clone(), options, shared: self.shared.clone() }
    }

    pub(crate) fn with_timeout(&self, timeout: Duration) -> Self {
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let mut options = self.options.clone().action_timeout(timeout).navigation_timeout(timeout);
        options.own_timeout = Some(timeout);
        // The operation's deadline must come first, because its error says what was being waited for.
        let session = self.session.with_timeout(self.session.timeout().max(timeout + GRACE * 2));
        Self { session, options, shared: self.shared.clone() }
    }

    pub(crate) fn session(&self) -> &Session {
        &self.session
    }

    pub(crate) fn id(&self) -> &TargetId {
        &self.shared.id
    }

    pub(crate) fn options(&self) -> &PageOptions {
        &self.options
    }

    pub(crate) fn snapshotter(&self) -> &Snapshotter {
        &self.shared.snapshotter
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.shared.monitor
    }

    pub(crate) fn overrides(&self) -> &Overrides {
        &self.shared.overrides
    }

    /// The session that emulates the screen, or else the tab's own.
    pub(crate) fn screen_session(&self) -> Session {
        self.overrides().screen_session(&self.shared.id).unwrap_or_else(|| self.session.clone())
    }

    /// Runs a change of settings or routes, which this tab must confirm.
    pub(crate) async fn change_overrides<T>(
        &self,
        change: impl AsyncFnOnce(Wait<'_>) -> Result<T>,
    ) -> Result<T> {
        let progress = self.action_progress("the tab to take the setting");
        let others = progress.timeout().min(Wait::BRIEFLY.others);
        self.run(&progress, change(Wait { tab: Some(&self.shared.id), others })).await
    }

    pub(crate) fn downloads(&self) -> &Downloads {
        &self.shared.downloads
    }

    pub(crate) fn intercept_file_choosers(&self) -> Intercepting<'_> {
        self.shared.choosers.intercept(&self.shared.monitor)
    }

    pub(crate) fn mouse(&self) -> &Mouse {
        &self.shared.mouse
    }

    pub(crate) fn wakefulness(&self) -> &Wakefulness {
        &self.shared.wakefulness
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.shared.redactor
    }

    /// Actions and navigations happen one at a time, and each of them has a deadline.
    pub(crate) async fn take_turn(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.shared.turn.lock().await
    }

    pub(crate) async fn document(&self) -> Result<Element> {
        Ok(self.shared.snapshotter.document().await?)
    }

    pub(crate) async fn capture(&self, view: &View) -> Result<Snapshot> {
        let timeout = self.session.timeout().saturating_mul(CALL_TIMEOUTS_PER_READ);
        let capture = async { Ok(self.shared.snapshotter.capture_view(view).await?) };
        self.run(&self.progress_within("a snapshot", timeout), capture).await
    }

    /// What the next diff starts from, if the caller has seen this document.
    pub(crate) fn baseline(&self) -> Option<Snapshot> {
        self.shared.baseline.since(self.shared.monitor.state().navigation().replaced_at())
    }

    pub(crate) fn move_baseline(&self, seen: &Snapshot) {
        self.shared.baseline.move_to(seen, self.shared.monitor.state().now());
    }

    pub(crate) fn take_missed_alerts(&self) -> Vec<String> {
        self.shared.baseline.take_missed_alerts()
    }

    /// Whether an error says only that a document or frame went, while the tab lives on.
    pub(crate) fn outlives(&self, error: &Error) -> bool {
        error.is_gone() && self.session.failure().is_none()
    }

    /// Masks an error or a console message, unless the caller does that itself.
    pub(crate) fn redacted<T: Redact>(&self, mut value: T) -> T {
        if self.options.callers_redactor.is_none() {
            value.redact(&self.shared.redactor);
        }
        value
    }

    pub(crate) fn redacted_updates<T: Redact + 'static>(&self, updates: Updates<T>) -> Updates<T> {
        let redactor = self.options.callers_redactor.is_none().then(|| self.redactor().clone());
        Updates::new(updates.map_ok(move |mut item| {
            redactor.iter().for_each(|redactor| item.redact(redactor));
            item
        }))
    }

    /// Runs work that needs the page. It ends at the cutoff, and when a dialog stops the page.
    pub(crate) async fn run<T>(
        &self,
        progress: &Progress,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let opened = self.shared.monitor.until(|state| state.prompts().dialog().cloned());
        match select(pin!(opened), pin!(self.run_behind_dialog(progress, work))).await {
            Either::Left((dialog, _)) => {
                let message = format!("the page is blocked by a {dialog}; answer it first");
                Err(self.redacted(Error::new(ErrorKind::Dialog, message)))
            }
            Either::Right((result, _)) => result,
        }
    }

    /// Like `run`, for work that the browser does without the page.
    pub(crate) async fn run_behind_dialog<T>(
        &self,
        progress: &Progress,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match select(pin!(work), pin!(progress.cutoff())).await {
            Either::Left((result, _)) => result.map_err(|error| self.redacted(error)),
            Either::Right(_) => Err(self.redacted(progress.timed_out(self.why_silent()))),
        }
    }

    /// The deadline for what waits on the page as an action does.
    pub(crate) fn action_progress(&self, waiting_for: impl Into<String>) -> Progress {
        Progress::new(waiting_for, self.options.action_timeout)
    }

    /// The deadline for what may take as long as any command.
    pub(crate) fn call_progress(&self, waiting_for: &str) -> Progress {
        self.progress_within(waiting_for, self.session.timeout())
    }

    pub(crate) fn call_timeout(&self) -> Duration {
        self.options.own_timeout.unwrap_or(self.session.timeout())
    }

    fn progress_within(&self, waiting_for: &str, usual: Duration) -> Progress {
        match self.options.own_timeout {
            Some(own) => Progress::new(waiting_for, own).without_grace(),
            None => Progress::new(waiting_for, usual),
        }
    }

    fn why_silent(&self) -> &'static str {
        if self.shared.monitor.state().navigation().awaits_document(0) {
            "the tab did not answer, because its next page had not arrived"
        } else {
            "the tab did not answer, and may be busy running a script"
        }
    }
}
