use std::fmt;

use crate::redact::{Redact, Redactor};
use crate::{Outcome, client, snapshot};

/// The result of a page operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a [kind](Error::kind) to branch on and a message that names the cause.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<client::Error>,
    outcome: Option<Box<Outcome>>,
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
        Self { kind, message: message.into(), source: None, outcome: None }
    }

    /// The same failure, told another way.
    pub(crate) fn reworded(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_outcome(self, outcome: Outcome) -> Self {
        Self { outcome: Some(Box::new(outcome)), ..self }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The protocol's error code, when the browser answered with one.
    pub fn code(&self) -> Option<i64> {
        self.source.as_ref()?.code()
    }

    /// What the page did, where an action failed after its input was sent. A validation message is
    /// in the diff. The next action's diff holds the same changes, so ignoring this loses none.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_deref()
    }

    /// Whether the document, frame or node that was being used no longer exists.
    pub(crate) fn is_gone(&self) -> bool {
        match self.kind {
            ErrorKind::Navigated => true,
            ErrorKind::Client(_) => self.source.as_ref().is_some_and(client::Error::is_gone),
            _ => false,
        }
    }
}

impl Redact for Error {
    fn redact(&mut self, redactor: &Redactor) {
        self.message = redactor.message(&self.message);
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
        Self {
            source: Some(error.clone()),
            ..Self::new(of_client(error.kind()), error.to_string())
        }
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
            Reading::Hidden | Reading::NotActionable => ErrorKind::NotActionable,
            Reading::Navigated => ErrorKind::Navigated,
            Reading::TooLarge => ErrorKind::TooLarge,
            Reading::Script => ErrorKind::Script,
            _ => ErrorKind::InvalidInput,
        };
        let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref());
        Self { source: source.cloned(), ..Self::new(kind, error.to_string()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The outcome is left out, because it holds the page's text.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Error");
        shown.field("kind", &self.kind).field("message", &self.message).finish_non_exhaustive()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_ref()?)
    }
}
