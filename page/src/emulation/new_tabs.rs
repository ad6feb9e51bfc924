//! Hears of each new tab and shared worker of the browser, and can pause it until its settings have been sent.

use tokio::task::AbortHandle;

use super::managed_target::OnAttached;
use super::{Confirmation, confirmation, pending_call};
use crate::Session;
use crate::cdp::target::{AttachedToTarget, FilterEntry, SetAutoAttach};
use crate::client::EventOptions;
use crate::client::internal::BrowserSession;

/// Dropping it ends the sessions that it has announced.
pub(super) struct NewTabs {
    browser: BrowserSession,
    started: Confirmation,
    /// While it does, a suspended program leaves every new tab of the browser blank.
    pauses: bool,
    task: AbortHandle,
}

impl NewTabs {
    /// Chrome also announces the tabs that are open already.
    pub(super) fn watch(browser: BrowserSession, pauses: bool, on_attached: OnAttached) -> Self {
        let session = browser.session().clone();
        let mut events =
            session.events_with::<AttachedToTarget>(EventOptions::new().lossless(true));
        let started = start(&session, pauses);
        let task = tokio::spawn(async move {
            while let Some(event) = events.recv().await {
                let Ok(attached) = event else { continue };
                if let Some(tab) = session.child(&attached.session_id) {
                    on_attached(tab, attached);
                }
            }
        });
        Self { browser, started, pauses, task: task.abort_handle() }
    }

    pub(super) fn set_pauses(&mut self, pauses: bool) -> Confirmation {
        if std::mem::replace(&mut self.pauses, pauses) != pauses {
            self.started = start(self.session(), pauses);
        }
        self.started()
    }

    pub(super) fn session(&self) -> &Session {
        self.browser.session()
    }

    pub(super) fn started(&self) -> Confirmation {
        self.started.clone()
    }
}

fn start(browser: &Session, pauses: bool) -> Confirmation {
    let kinds = ["page", "shared_worker"].map(|kind| FilterEntry::new().r#type(kind));
    let command = SetAutoAttach::new(true, pauses).flatten(true).filter(kinds);
    confirmation(vec![pending_call(browser.send(command))])
}

impl Drop for NewTabs {
    fn drop(&mut self) {
        self.task.abort();
    }
}
