//! Receives a browser's download events, on a session of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::StreamExt;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::file;
use super::log::DownloadLog;
use crate::cdp::browser::{
    DownloadProgress, DownloadProgressState, DownloadWillBegin, SetDownloadBehavior,
    SetDownloadBehaviorBehavior as Behavior,
};
use crate::cdp::target::{self, TargetCreated, TargetInfoChanged};
use crate::client::cdp::Event as _;
use crate::client::internal::BrowserSession;
use crate::client::{self, EventOptions, RawEvent};
use crate::target::used_origins;
use crate::text::bounded;
use crate::{Browser, DownloadState, Result};

pub(super) type SharedLog = Arc<watch::Sender<DownloadLog>>;

/// Dropping it ends the session, and with that any folder that it has set.
pub(super) struct Listener {
    browser: BrowserSession,
    log: SharedLog,
    pump: AbortHandle,
}

impl Listener {
    pub(super) async fn start(browser: &Browser, log: SharedLog) -> Result<Self> {
        let browser = BrowserSession::open(browser).await?;
        let session = browser.session();
        let methods = [
            DownloadWillBegin::METHOD,
            DownloadProgress::METHOD,
            TargetCreated::METHOD,
            TargetInfoChanged::METHOD,
        ];
        #[expect(clippy::disallowed_methods, reason = "`take` gives each its generated type")]
        let mut events = session.raw_events(EventOptions::new().only(methods).lossless(true));
        let own = log.clone();
        let pump = tokio::spawn(async move {
            while let Some(event) = events.next().await {
                if let Err(error) = event.and_then(|event| take(&log, &event)) {
                    tracing::warn!(%error, "could not read an event of a download");
                }
            }
        });
        let listener = Self { browser, log: own, pump: pump.abort_handle() };
        let pages = vec![target::FilterEntry::new().r#type("page")];
        listener
            .browser
            .session()
            .send(target::SetDiscoverTargets::new(true).filter(pages))
            .await?;
        Ok(listener)
    }

    /// Chrome tells of downloads, in every context, only once a client has set their behaviour in
    /// some context. So that none of the user's is touched, this sets it in one that is then closed.
    pub(super) async fn hear_without_changes(&self) -> Result<()> {
        let browser = self.browser.session().browser();
        let context = browser.new_context().await?;
        let command = SetDownloadBehavior::new(Behavior::Default).events_enabled(true);
        let set = self.browser.session().send(command.browser_context_id(context.as_str())).await;
        browser.close_context(&context).await?;
        Ok(set.map(drop)?)
    }

    /// Under its own name Chrome would replace an earlier file, so each arrives under its id.
    pub(super) async fn save_to(&self, context: Option<String>, folder: &Path) -> Result<()> {
        self.log.send_modify(|log| log.add_folder(folder));
        let mut command = SetDownloadBehavior::new(Behavior::AllowAndName)
            .download_path(folder.to_string_lossy())
            .events_enabled(true);
        command.browser_context_id = context;
        Ok(self.browser.session().send(command).await.map(drop)?)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.pump.abort();
    }
}

fn take(log: &SharedLog, event: &RawEvent) -> client::Result<()> {
    match event.method() {
        TargetCreated::METHOD => {
            let tab = event.params::<TargetCreated>()?.target_info;
            if let Some(opener) = tab.opener_id {
                log.send_modify(|log| log.note_popup(tab.target_id, opener));
            }
        }
        // No page may follow a login's popup, and this session hears of every tab anyway.
        TargetInfoChanged::METHOD => {
            let tab = event.params::<TargetInfoChanged>()?.target_info;
            used_origins::note(&tab.browser_context_id.unwrap_or_default(), &tab.url);
        }
        DownloadWillBegin::METHOD => {
            let begun: DownloadWillBegin = event.params()?;
            let url = bounded(&begun.url);
            log.send_modify(|log| {
                log.begin(&begun.guid, &begun.frame_id, url, begun.suggested_filename)
            });
        }
        _ => {
            let DownloadProgress { guid, state, file_path, .. } = event.params()?;
            let state = match state {
                DownloadProgressState::Completed => DownloadState::Completed,
                DownloadProgressState::Canceled => DownloadState::Failed,
                _ => return Ok(()),
            };
            // Before Chromium 139 the event names no file.
            let arrived = file_path.map(PathBuf::from).or_else(|| log.borrow().file_of(&guid));
            let path = arrived.map(|path| named(&log.borrow(), &guid, path));
            log.send_modify(|log| log.end(&guid, state, path));
        }
    }
    Ok(())
}

/// A file that cannot be renamed is still there under its id.
fn named(log: &DownloadLog, guid: &str, arrived: PathBuf) -> PathBuf {
    let name = log.name_for(guid, &arrived);
    name.and_then(|name| file::rename(&arrived, name).ok()).unwrap_or(arrived)
}
