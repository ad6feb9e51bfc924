use serde::Serialize;

use crate::redact::{Redact, Redactor};

/// How grave a console message is, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// `console.debug` and the browser's verbose notes.
    Debug,
    /// `console.log`, `console.info` and the like.
    Info,
    /// `console.warn`.
    Warning,
    /// `console.error`, a failed assertion or an uncaught exception.
    Error,
}

/// One line of the console.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// How grave it is.
    pub level: Level,
    /// What it says, up to 4 KiB. Treat it as untrusted text.
    pub text: String,
    /// The address of the script or resource that it came from.
    pub url: String,
    /// The line in that script, from 1.
    pub line: Option<u64>,
    /// Whether it came from the document that the tab shows now.
    pub is_current: bool,
}

impl Redact for ConsoleMessage {
    fn redact(&mut self, redactor: &Redactor) {
        self.text = redactor.message(&self.text);
        self.url = redactor.url(&self.url);
    }
}
