use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::action::Pointer;
use crate::client::{Value, json};
use crate::monitor::{Monitor, Tick};
use crate::route::RequestFilter;
use crate::snapshot::{SnapshotOptions, Snapshotter};
use crate::{Result, Session, Snapshot, View, lock};

/// Deadlines are added to clocks, which must not overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Settings for a [`Page`].
#[derive(Clone)]
pub struct PageOptions {
    pub(crate) action_timeout: Duration,
    pub(crate) navigation_timeout: Duration,
    pub(crate) settle_timeout: Duration,
    pub(crate) diffs: bool,
    snapshots: SnapshotOptions,
    request_filter: Option<RequestFilter>,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            action_timeout: Duration::from_secs(5),
            navigation_timeout: Duration::from_secs(30),
            settle_timeout: Duration::from_millis(500),
            diffs: true,
            snapshots: SnapshotOptions::new(),
            request_filter: None,
        }
    }
}

impl PageOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long an action waits for its element to be ready. The default is 5 s.
    pub fn action_timeout(mut self, timeout: Duration) -> Self {
        self.action_timeout = timeout.min(LONGEST_TIMEOUT);
        self
    }

    /// How long a page may take to arrive. The default is 30 s.
    pub fn navigation_timeout(mut self, timeout: Duration) -> Self {
        self.navigation_timeout = timeout.min(LONGEST_TIMEOUT);
        self
    }

    /// How long an action waits for timers that it set off; requests get ten times as long. An
    /// action that set off nothing does not wait. The default is 500 ms.
    pub fn settle_timeout(mut self, timeout: Duration) -> Self {
        self.settle_timeout = timeout.min(LONGEST_TIMEOUT);
        self
    }

    /// Whether an action's [`Outcome`](crate::Outcome) carries a diff. The default is `true`.
    pub fn diffs(mut self, diffs: bool) -> Self {
        self.diffs = diffs;
        self
    }

    /// How snapshots are taken.
    pub fn snapshots(mut self, options: SnapshotOptions) -> Self {
        self.snapshots = options;
        self
    }

    /// Asks `permits` about each request of this tab whose address begins with `prefix`, before
    /// any route, and blocks those that it refuses.
    pub fn request_filter(
        mut self,
        prefix: &str,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.request_filter =
            Some(RequestFilter { prefix: prefix.to_owned(), permits: Arc::new(permits) });
        self
    }
}

/// One tab, to read and to act on. Clones share it, and take turns action by action.
///
/// It works through sessions of its own. Dropping the last clone ends them, which undoes its
/// routes and emulation and leaves the tab open.
///
/// ```no_run
/// # async fn run(browser: axref_page::Browser) -> axref_page::Result<()> {
/// let page = axref_page::Page::new(browser.new_tab().await?).await?;
/// page.goto("example.com").await?;
/// print!("{}", page.snapshot().await?);
/// page.click("e2").await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Page(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) session: Session,
    pub(crate) options: PageOptions,
    pub(crate) snapshots: Snapshotter,
    pub(crate) monitor: Arc<Monitor>,
    pub(crate) turn: tokio::sync::Mutex<()>,
    pub(crate) pointer: Mutex<Pointer>,
    /// The whole page as the caller last saw it, which an action's diff starts from.
    pub(crate) seen: Mutex<Option<(Tick, Snapshot)>>,
}

impl Page {
    /// Starts to follow a tab's dialogs, console and requests. It does not bring the tab forward.
    pub async fn new(tab: Session) -> Result<Self> {
        Self::with_options(tab, PageOptions::new()).await
    }

    /// Like [`new`](Self::new), with options of your own.
    pub async fn with_options(tab: Session, options: PageOptions) -> Result<Self> {
        let browser = tab.browser();
        let target = match tab.target_id() {
            Some(id) => id.clone(),
            None => browser.current_tab().await?.id().clone(),
        };
        let session = browser.attach(&target).await?.with_timeout(tab.timeout());
        let monitor = Monitor::start(&session, options.request_filter.clone()).await?;
        Ok(Self(Arc::new(Shared {
            snapshots: Snapshotter::with_options(session.clone(), options.snapshots.clone()),
            session,
            options,
            monitor,
            turn: Default::default(),
            pointer: Mutex::default(),
            seen: Mutex::default(),
        })))
    }

    /// The page's own session, for commands that this crate does not wrap.
    pub fn session(&self) -> &Session {
        &self.0.session
    }

    /// What takes the snapshots and owns the refs. Unlike the page, it waits behind a dialog.
    pub fn snapshotter(&self) -> &Snapshotter {
        &self.0.snapshots
    }

    /// The whole page as it is now. The next action's diff starts from it.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.snapshot_view(&View::new()).await?;
        *lock(&self.0.seen) = Some((self.0.monitor.state().now, snapshot.clone()));
        Ok(snapshot)
    }

    /// A view of the page as it is now. Diffs start only from a whole [`snapshot`](Self::snapshot).
    pub async fn snapshot_view(&self, view: &View) -> Result<Snapshot> {
        self.unless_dialog(async { Ok(self.0.snapshots.capture_view(view).await?) }).await
    }

    pub(crate) async fn send(&self, method: &str, params: Value) -> Result<Value> {
        self.unless_dialog(async { Ok(self.0.session.send_raw(method, &params).await?) }).await
    }

    /// A tab that believes it is hidden draws no frames and fires no focus events.
    pub(crate) async fn wake(&self) -> Result<()> {
        if !std::mem::replace(&mut lock(&self.0.pointer).awake, true) {
            self.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })).await?;
        }
        Ok(())
    }
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Page").field(&self.0.session).finish()
    }
}

impl fmt::Debug for PageOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PageOptions").finish_non_exhaustive()
    }
}
