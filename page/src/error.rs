use std::fmt;

use crate::{client, snapshot};

/// The result of a page operation.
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
    /// An address, selector, key, pattern or path is not valid.
    InvalidInput,
    /// Nothing matches, or there is no such dialog, file chooser or history entry.
    NotFound,
    /// Several elements match. The message lists them.
    Ambiguous,
    /// The ref's element is gone, or its role or name has changed.
    StaleRef,
    /// The element stayed hidden, disabled, moving or out of reach until the deadline.
    NotActionable,
    /// Another element stayed on top of it until the deadline. The message names that one.
    Covered,
    /// The element cannot take this action or this value. Nothing was changed.
    Refused,
    /// The input was sent, but the page did not end up as asked.
    NoEffect,
    /// A dialog blocks the page until it is [answered](crate::Page::accept_dialog).
    Dialog,
    /// The page could not be loaded.
    Navigation,
    /// The document was replaced while it was being used.
    Navigated,
    /// A wait, a navigation or a command passed its deadline.
    Timeout,
    /// A script threw.
    Script,
    /// A script ran to its end, but its result is not of the type asked for.
    ResultType,
    /// The page, image or text is past a limit.
    TooLarge,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether this is what a handle gives once its document or frame has gone.
    pub(crate) fn is_document_gone(&self) -> bool {
        use client::ErrorKind::{Closed, Detached, NotFound, Protocol};
        matches!(
            self.kind,
            ErrorKind::Navigated | ErrorKind::Client(Protocol | Closed | Detached | NotFound)
        )
    }
}

/// One kind of failure has one kind here, whichever layer met it.
fn of_client(kind: client::ErrorKind) -> ErrorKind {
    match kind {
        client::ErrorKind::Timeout => ErrorKind::Timeout,
        client::ErrorKind::InvalidInput => ErrorKind::InvalidInput,
        client::ErrorKind::TooLarge => ErrorKind::TooLarge,
        other => ErrorKind::Client(other),
    }
}

impl From<client::Error> for Error {
    fn from(error: client::Error) -> Self {
        Self::new(of_client(error.kind()), error.to_string())
    }
}

impl From<snapshot::Error> for Error {
    fn from(error: snapshot::Error) -> Self {
        use snapshot::ErrorKind as Reading;
        let kind = match error.kind() {
            Reading::Client(kind) => of_client(kind),
            Reading::NotFound => ErrorKind::NotFound,
            Reading::Ambiguous => ErrorKind::Ambiguous,
            Reading::StaleRef => ErrorKind::StaleRef,
            Reading::Hidden => ErrorKind::NotActionable,
            Reading::Navigated => ErrorKind::Navigated,
            Reading::TooLarge => ErrorKind::TooLarge,
            Reading::Script => ErrorKind::Script,
            _ => ErrorKind::InvalidInput,
        };
        Self::new(kind, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
