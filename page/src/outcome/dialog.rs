use std::fmt;

use serde::{Deserialize, Serialize};

use crate::snapshot::quote;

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

/// What a page does about a dialog.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DialogPolicy {
    /// It stays open, and blocks the page, until it is [answered](crate::Page::accept_dialog).
    #[default]
    Manual,
    /// OK is pressed, and a prompt keeps its default.
    Accept,
    /// Cancel is pressed. A `beforeunload` question is accepted, so that the tab can always leave.
    Dismiss,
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
