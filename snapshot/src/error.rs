use std::fmt;

use axref_client as client;

/// The result of a snapshot operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a [kind](Error::kind) to branch on and a message that names the cause.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The browser or the connection failed.
    Client(client::ErrorKind),
    /// A ref, role, selector or pattern is not valid.
    InvalidInput,
    /// Nothing matches.
    NotFound,
    /// Several nodes match where one was wanted.
    Ambiguous,
    /// The ref's element is gone, or its role or name has changed.
    StaleRef,
    /// The ref's element is still there, but hidden or behind a modal dialog.
    Hidden,
    /// The document was replaced while it was being read.
    Navigated,
    /// The page is too large to read whole.
    TooLarge,
    /// A script threw.
    Script,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the error is what a document or frame gives once it has been replaced or removed.
    pub(crate) fn is_document_gone(&self) -> bool {
        use client::ErrorKind::{Closed, Detached, NotFound, Protocol};
        matches!(
            self.kind,
            ErrorKind::Navigated | ErrorKind::Client(Protocol | Closed | Detached | NotFound)
        )
    }
}

impl From<client::Error> for Error {
    fn from(error: client::Error) -> Self {
        Self::new(ErrorKind::Client(error.kind()), error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
