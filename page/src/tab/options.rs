use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::DialogPolicy;
use crate::emulation::overrides::Overrides;
use crate::network::rules::RequestFilter;
use crate::progress::LONGEST_TIMEOUT;
use crate::redact::Redactor;
use crate::snapshot::SnapshotOptions;

/// Settings for a [`Page`](crate::Page).
#[derive(Clone)]
pub struct PageOptions {
    pub(crate) action_timeout: Duration,
    pub(crate) navigation_timeout: Duration,
    pub(crate) settle_timeout: Duration,
    /// Set by `Page::with_timeout`.
    pub(crate) own_timeout: Option<Duration>,
    pub(crate) diffs: bool,
    pub(crate) stays_awake: bool,
    pub(crate) test_id_attribute: String,
    pub(crate) dialogs: DialogPolicy,
    pub(crate) download_folder: Option<PathBuf>,
    pub(crate) snapshots: SnapshotOptions,
    pub(crate) request_filter: Option<RequestFilter>,
    pub(crate) callers_redactor: Option<Redactor>,
    /// Keeps the settings of the context that opened the page in force.
    pub(crate) context_overrides: Option<Arc<Overrides>>,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            action_timeout: Duration::from_secs(5),
            navigation_timeout: Duration::from_secs(30),
            settle_timeout: Duration::from_millis(500),
            own_timeout: None,
            diffs: true,
            stays_awake: false,
            test_id_attribute: "data-testid".to_owned(),
            dialogs: DialogPolicy::Manual,
            download_folder: None,
            snapshots: SnapshotOptions::new(),
            request_filter: None,
            callers_redactor: None,
            context_overrides: None,
        }
    }
}

impl PageOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long an action waits for its element to be ready, and then for the tab to take its input.
    /// The default is 5 s.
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

    /// The attribute that [`Locator::test_id`](crate::Locator::test_id) reads. The default is
    /// `data-testid`.
    pub fn test_id_attribute(mut self, name: &str) -> Self {
        self.test_id_attribute = name.trim().to_owned();
        self
    }

    /// What becomes of dialogs. By default they wait for an answer.
    pub fn dialog_policy(mut self, policy: DialogPolicy) -> Self {
        self.dialogs = policy;
        self
    }

    /// Has a browser on this machine save downloads here, each under a name that no file has. That
    /// holds for every tab of the page's context, until the browser's last `Page` is dropped.
    /// Without it, the browser's own setting decides.
    pub fn download_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.download_folder = Some(folder.into());
        self
    }

    /// How snapshots are taken.
    pub fn snapshots(mut self, options: SnapshotOptions) -> Self {
        self.snapshots = options;
        self
    }

    /// Asks `permits` about each request of this tab whose address begins with `prefix`, before
    /// any route, and blocks those that it refuses. That covers the requests of its service workers.
    pub fn request_filter(
        mut self,
        prefix: &str,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.request_filter = Some(RequestFilter::new(prefix, permits));
        self
    }

    /// For a tab that no user has: once it has been acted on, it never counts as hidden.
    #[doc(hidden)]
    pub fn stays_awake(mut self, stays_awake: bool) -> Self {
        self.stays_awake = stays_awake;
        self
    }

    /// Has the page add the passwords that it finds to this redactor, and mask nothing itself.
    #[doc(hidden)]
    pub fn redacted_by_caller(mut self, redactor: Redactor) -> Self {
        self.callers_redactor = Some(redactor);
        self
    }
}

impl fmt::Debug for PageOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PageOptions").finish_non_exhaustive()
    }
}
