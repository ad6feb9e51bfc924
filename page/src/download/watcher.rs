//! The one watcher of a browser's downloads, which its pages share.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::{OnceCell, watch};

use super::listener::{Listener, SharedLog};
use super::log::DownloadLog;
use crate::client::TargetId;
use crate::{Browser, Download, Result, lock};

/// No action waits longer than this to hear of downloads.
const START_TIMEOUT: Duration = Duration::from_secs(2);

/// Knows the downloads of the tabs that pages follow.
pub struct DownloadWatcher {
    browser: Browser,
    log: SharedLog,
    listener: OnceCell<Listener>,
    /// Set once we have tried to get events without changing the download behaviour.
    tried: OnceCell<()>,
    is_hearing: AtomicBool,
}

impl DownloadWatcher {
    /// Nothing is sent until a page acts.
    pub fn of(browser: &Browser) -> Arc<Self> {
        static ALL: Mutex<Vec<Weak<DownloadWatcher>>> = Mutex::new(Vec::new());
        let mut all = lock(&ALL);
        all.retain(|watcher| watcher.strong_count() > 0);
        let mut living = all.iter().filter_map(Weak::upgrade);
        if let Some(known) = living.find(|one| one.browser.shares_connection_with(browser)) {
            return known;
        }
        let watcher = Arc::new(Self {
            browser: browser.clone(),
            log: Arc::default(),
            listener: OnceCell::new(),
            tried: OnceCell::new(),
            is_hearing: false.into(),
        });
        all.push(Arc::downgrade(&watcher));
        watcher
    }

    /// Oldest first, and not masked.
    pub fn all(&self, tabs: &[TargetId]) -> Vec<Download> {
        self.log.borrow().of_followed_tabs(tabs)
    }

    /// Those that have begun or ended since this was last called.
    pub fn take_unreported(&self, tabs: &[TargetId]) -> Vec<Download> {
        self.change(|log| log.take_unreported(tabs))
    }

    /// Whether the browser tells of each end. If not, a tab does, but without the path.
    pub(crate) fn is_hearing(&self) -> bool {
        self.is_hearing.load(Ordering::Relaxed)
    }

    /// Some browsers and endpoints refuse, which costs only the paths.
    pub(crate) async fn start(self: &Arc<Self>) {
        if self.is_hearing() || self.tried.initialized() {
            return;
        }
        let this = self.clone();
        // In a task, so that a caller who gives up leaves no context behind.
        let trial = tokio::spawn(async move {
            let hear = async || match this.hear_without_changes().await {
                Ok(()) => this.is_hearing.store(true, Ordering::Relaxed),
                Err(error) => tracing::debug!(%error, "downloads will have no paths"),
            };
            this.tried.get_or_init(hear).await;
        });
        let _ = tokio::time::timeout(START_TIMEOUT, trial).await;
    }

    pub(crate) async fn save_to(&self, context: Option<String>, folder: &Path) -> Result<()> {
        self.listener().await?.save_to(context, folder).await?;
        self.is_hearing.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub(crate) fn read(&self) -> watch::Ref<'_, DownloadLog> {
        self.log.borrow()
    }

    pub(crate) fn change<T: Default>(&self, change: impl FnOnce(&mut DownloadLog) -> T) -> T {
        let mut result = T::default();
        self.log.send_if_modified(|log| {
            let before = log.now();
            result = change(log);
            log.now() != before
        });
        result
    }

    /// Waits until `check` finds something. The caller sets the deadline.
    pub(crate) async fn until<T>(&self, mut check: impl FnMut(&mut DownloadLog) -> Option<T>) -> T {
        let mut changes = self.log.subscribe();
        loop {
            if let Some(found) = self.change(&mut check) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    async fn listener(&self) -> Result<&Listener> {
        self.listener.get_or_try_init(|| Listener::start(&self.browser, self.log.clone())).await
    }

    async fn hear_without_changes(&self) -> Result<()> {
        self.listener().await?.hear_without_changes().await
    }
}

impl fmt::Debug for DownloadWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DownloadWatcher").finish_non_exhaustive()
    }
}
