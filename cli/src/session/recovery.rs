//! What is done when the tab or the browser has gone. It repeats no request but a `GET`, and takes
//! no tab of the user's.

use axref_page::{Route, Settings, client};

use super::Context;
use super::tabs::{Place, Tabs};
use crate::cdp::page;

/// What a browser leaves to the next, where that is the same one or must be like it.
pub(super) struct Interrupted {
    /// Without these, a request that was to be mocked would go out.
    pub(super) overrides: Option<(Settings, Vec<Route>)>,
    pub(super) place: Place,
}

pub(crate) struct Loss {
    pub(crate) message: &'static str,
    /// Whether it stays so until a call chooses what to do.
    pub(crate) is_lasting: bool,
}

impl Loss {
    fn mended(message: &'static str) -> Self {
        Self { message, is_lasting: false }
    }
}

impl Context {
    /// Has the next browser go on where this one stops.
    pub(crate) fn note_interruption(&mut self) {
        if let Some(tabs) = &self.tabs {
            let overrides = Some((tabs.overrides.settings(), tabs.overrides.routes()));
            self.interrupted = Some(Interrupted { overrides, place: tabs.place() });
        }
    }

    pub(crate) fn start_on(&mut self, tab: client::TargetId) {
        self.interrupted = Some(Interrupted { overrides: None, place: Place::at(tab) });
    }

    /// Whether a page that stays open would reach what it must not, once we let go of it.
    pub(crate) fn stops_requests(&self) -> bool {
        let stops = self.tabs.as_ref().is_some_and(|tabs| tabs.overrides.stops_requests());
        self.is_attached() && (stops || self.policy.origin_filter().is_some())
    }

    /// If the tab or the browser has gone, makes the next call work, and says what happened.
    pub(crate) async fn recover(&mut self) -> Option<Loss> {
        let tabs = self.tabs.as_mut().filter(|_| !self.is_lane)?;
        if tabs.browser().session().failure().is_none() {
            let has_crashed =
                tabs.tracked()?.session().failure()?.kind() == client::ErrorKind::Crashed;
            let loss =
                if has_crashed { after_crash(tabs).await } else { after_closing(tabs).await };
            if tabs.browser().session().failure().is_none() {
                if !has_crashed {
                    self.recorder.tab_closed();
                }
                return loss;
            }
        }
        self.note_interruption();
        self.close().await;
        Some(Loss::mended(if self.is_attached() {
            "the browser closed or crashed; the next call attaches again"
        } else {
            "the browser closed or crashed; the next call starts a new one, so navigate again"
        }))
    }
}

async fn after_crash(tabs: &mut Tabs) -> Option<Loss> {
    let page = tabs.tracked()?.clone();
    let _ = tabs.list().await;
    let tab = tabs.current()?;
    let message = match page.came_by_get() {
        Some(false) => {
            "the tab crashed on the answer to a form. It was not reloaded, since that sends the form again; navigate to go on"
        }
        None if tab.target.url().starts_with("http") => {
            "the tab crashed. It was not reloaded, since that may send a form again; navigate to go on"
        }
        _ => {
            tab.forget_page();
            let _ = page.session().send(page::Reload::new()).await;
            return Some(Loss::mended(
                "the tab crashed, and has been reloaded; take a new snapshot",
            ));
        }
    };
    Some(Loss { message, is_lasting: true })
}

async fn after_closing(tabs: &mut Tabs) -> Option<Loss> {
    let closed = tabs.tracked()?.session().target_id()?.clone();
    let _ = tabs.leave(&closed, false).await;
    Some(Loss::mended(if tabs.is_lost() {
        "the tab was closed; navigate to open a new one, or select one of the user's"
    } else {
        "the tab was closed, and another is now the current one; take a new snapshot"
    }))
}
