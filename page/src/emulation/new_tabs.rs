//! Pauses each new tab of the browser until its settings have been sent.

use tokio::task::AbortHandle;

use super::managed_target::OnAttached;
use super::{Confirmation, confirmation, pending_call};
use crate::Session;
use crate::cdp::target::{AttachedToTarget, FilterEntry, SetAutoAttach};
use crate::client::EventOptions;
use crate::target::browser_session::BrowserSession;

/// Dropping it ends the sessions that it has announced.
pub(super) struct NewTabs {
    browser: BrowserSession,
    started: Confirmation,
    task: AbortHandle,
}

impl NewTabs {
    /// Chrome also announces the tabs that are open already.
    pub(super) fn watch(browser: BrowserSession, on_attached: OnAttached) -> Self {
        let session = browser.session().clone();
        let mut events =
            session.events_with::<AttachedToTarget>(EventOptions::new().lossless(true));
        let pages = [FilterEntry::new().r#type("page")];
        let start = session.send(SetAutoAttach::new(true, true).flatten(true).filter(pages));
        let task = tokio::spawn(async move {
            while let Some(event) = events.recv().await {
                let Ok(attached) = event else { continue };
                if let Some(tab) = session.child(&attached.session_id) {
                    on_attached(tab, attached);
                }
            }
        });
        Self {
            browser,
            started: confirmation(vec![pending_call(start)]),
            task: task.abort_handle(),
        }
    }

    pub(super) fn session(&self) -> &Session {
        self.browser.session()
    }

    pub(super) fn started(&self) -> Confirmation {
        self.started.clone()
    }
}

impl Drop for NewTabs {
    fn drop(&mut self) {
        self.task.abort();
    }
}
