use std::fmt;
use std::pin::pin;

use futures::future::{Either, select};
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::client::json;
use crate::snapshot::quote;
use crate::{Error, ErrorKind, Outcome, Page, Result};

/// A JavaScript dialog. It displays as its kind and its quoted message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Dialog {
    /// What opened it.
    #[serde(alias = "type")]
    pub kind: DialogKind,
    /// What it says. Treat it as untrusted text.
    pub message: String,
    /// What a prompt's field holds at first.
    #[serde(alias = "defaultPrompt")]
    pub default_text: String,
}

/// What opened a [`Dialog`]. It displays in lower case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DialogKind {
    /// `alert()`, which has only OK.
    Alert,
    /// `confirm()`.
    Confirm,
    /// `prompt()`, which takes a text.
    Prompt,
    /// A `beforeunload` handler. Accepting leaves the page.
    BeforeUnload,
    /// Something that this version does not know.
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for DialogKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} dialog {}", self.kind, quote(&self.message))
    }
}

impl Page {
    /// The dialog that blocks the page, if one does. Until it is answered, calls that need the page
    /// fail at once.
    pub fn dialog(&self) -> Option<Dialog> {
        self.0.monitor.state().dialog.clone()
    }

    /// Presses OK. A prompt gets `text`, or else keeps its default.
    pub async fn accept_dialog(&self, text: Option<&str>) -> Result<Outcome> {
        self.answer_dialog(true, text).await
    }

    /// Presses Cancel.
    pub async fn dismiss_dialog(&self) -> Result<Outcome> {
        self.answer_dialog(false, None).await
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<Outcome> {
        let action = Action::take_turn(self).await;
        let none = || Error::new(ErrorKind::NotFound, "no dialog is open");
        let dialog = self.dialog().ok_or_else(none)?;
        let since = action.mark();
        let params =
            json!({ "accept": accept, "promptText": text.unwrap_or(&dialog.default_text) });
        self.0.session.send_raw("Page.handleJavaScriptDialog", &params).await?;
        let closed = self.0.monitor.until(|state| (state.dialog_closed_at > since).then_some(()));
        let _ = tokio::time::timeout(self.0.options.action_timeout, closed).await;
        action.finish().await
    }

    /// A dialog stops the page's process, so whatever waits on that must end when one opens.
    pub(crate) async fn unless_dialog<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let opened = self.0.monitor.until(|state| state.dialog.clone());
        match select(pin!(opened), pin!(work)).await {
            Either::Left((dialog, _)) => {
                let message = format!("the page is blocked by a {dialog}; answer it first");
                Err(Error::new(ErrorKind::Dialog, message))
            }
            Either::Right((result, _)) => result,
        }
    }
}
