//! The downloads of one tab and its popups.
#![expect(deprecated, reason = "only a tab's own events tell which frames are its own")]

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::{Either, select};
use futures::{StreamExt, stream};
use tokio::sync::{OnceCell, watch};
use tokio::time::timeout;

use super::log::DownloadTick;
use super::watcher::DownloadWatcher;
use crate::cdp::page::{DownloadProgress, DownloadProgressState, DownloadWillBegin};
use crate::redact::Redactor;
use crate::target::context::Context;
use crate::text::bounded;
use crate::{Download, DownloadState, Error, ErrorKind, Result, Session, Updates};

pub(crate) struct Downloads {
    watcher: Arc<DownloadWatcher>,
    session: Session,
    tab: String,
    folder: Option<PathBuf>,
    redactor: Redactor,
    has_set_folder: OnceCell<()>,
    last_action: AtomicU64,
    has_closed: watch::Sender<bool>,
}

impl Downloads {
    pub(crate) fn new(session: &Session, folder: Option<PathBuf>, redactor: Redactor) -> Self {
        let watcher = DownloadWatcher::of(&session.browser());
        let tab = session.target_id().map(ToString::to_string).unwrap_or_default();
        watcher.change(|log| log.follow(&tab));
        let has_set_folder = OnceCell::new();
        Self {
            watcher,
            session: session.clone(),
            tab,
            folder,
            redactor,
            has_set_folder,
            last_action: 0.into(),
            has_closed: watch::Sender::new(false),
        }
    }

    /// Starts to watch for downloads, before an action.
    pub(crate) async fn watch(&self) -> Result<()> {
        let Some(folder) = &self.folder else {
            self.watcher.start().await;
            return Ok(());
        };
        let set = async || {
            let unusable =
                |error| Error::invalid(format!("the download folder is not valid: {error}"));
            let folder = std::path::absolute(folder).map_err(unusable)?;
            self.watcher.save_to(Context::of(&self.session).await?.into_id(), &folder).await
        };
        self.has_set_folder.get_or_try_init(set).await.map(drop)
    }

    pub(crate) fn now(&self) -> DownloadTick {
        self.watcher.read().now()
    }

    /// Notes that an action or a navigation begins.
    pub(crate) fn mark_action(&self) {
        self.last_action.store(self.now(), Ordering::Relaxed);
    }

    pub(crate) fn since(&self, moment: DownloadTick) -> Vec<Download> {
        let begun = self.watcher.read().begun_since(&self.tab, moment);
        begun.into_iter().map(self.as_ours()).collect()
    }

    /// Has a download's `Debug` form mask the secrets that this tab knows.
    fn as_ours(&self) -> impl Fn(Download) -> Download + use<> {
        let redactor = self.redactor.clone();
        move |download| Download { redactor: redactor.clone(), ..download }
    }

    /// Waits briefly for an expected download to begin.
    pub(crate) async fn await_beginning(&self, since: DownloadTick, patience: Duration) {
        let begun = self.watcher.until(|log| log.begun_since(&self.tab, since).pop());
        let _ = timeout(patience, begun).await;
    }

    /// Those that began after `since`, once they have ended or `patience` has.
    pub(crate) async fn settled_since(
        &self,
        since: DownloadTick,
        patience: Duration,
    ) -> Vec<Download> {
        let has_ended = |one: &Download| one.state != DownloadState::InProgress;
        let ended = self
            .watcher
            .until(|log| log.begun_since(&self.tab, since).iter().all(has_ended).then_some(()));
        let _ = timeout(patience, ended).await;
        self.since(since)
    }

    pub(crate) async fn next_ended(&self, patience: Duration) -> Result<Download> {
        let since = self.last_action.load(Ordering::Relaxed);
        let ended = self.watcher.until(|log| log.take_ended(&self.tab, since));
        timeout(patience, ended).await.map(self.as_ours()).map_err(|_| {
            let is_under_way =
                self.since(0).iter().any(|one| one.state == DownloadState::InProgress);
            let seen = if is_under_way {
                "one is still under way"
            } else {
                "none has begun since the last action"
            };
            Error::new(
                ErrorKind::Timeout,
                format!("after {patience:.1?}, no download had ended; {seen}"),
            )
        })
    }

    pub(crate) fn subscribe(&self) -> Updates<Download> {
        let start =
            (self.watcher.clone(), self.tab.clone(), self.now(), self.has_closed.subscribe());
        let ended = stream::unfold(start, |(watcher, tab, since, mut has_closed)| async move {
            let (download, moment) = {
                let next = pin!(watcher.until(|log| log.ended_after(&tab, since)));
                let closed = pin!(has_closed.wait_for(|has_closed| *has_closed));
                let Either::Left((found, _)) = select(next, closed).await else { return None };
                found
            };
            Some((download, (watcher, tab, moment, has_closed)))
        });
        Updates::new(ended.map(self.as_ours()).map(Ok))
    }

    pub(crate) fn note_tab_closed(&self) {
        self.has_closed.send_replace(true);
    }

    pub(crate) fn note_beginning(&self, event: DownloadWillBegin) {
        let url = bounded(&event.url);
        self.watcher.change(|log| log.begin(&event.guid, &self.tab, url, event.suggested_filename));
    }

    pub(crate) fn note_progress(&self, event: &DownloadProgress) {
        let state = match event.state {
            _ if self.watcher.is_hearing() => return,
            DownloadProgressState::Completed => DownloadState::Completed,
            DownloadProgressState::Canceled => DownloadState::Failed,
            _ => return,
        };
        self.watcher.change(|log| log.end(&event.guid, state, None));
    }
}

impl Drop for Downloads {
    fn drop(&mut self) {
        self.watcher.change(|log| log.unfollow(&self.tab));
    }
}
