use std::fmt;

use axref_page::{self as page, client, snapshot};
use serde::Serialize;

/// The result of an operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a [kind](Error::kind) to branch on and a message that names the cause.
#[derive(Debug, Clone, Serialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    #[serde(skip)]
    source: Option<client::Error>,
    /// What the page did before the failure, until that has been reported.
    #[serde(skip)]
    outcome: Option<Box<page::Outcome>>,
}

/// What went wrong. Each kind is one of the command's exit codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// An action or a navigation failed. Exit code 1.
    Failed = 1,
    /// A flag or argument is not valid, or not allowed. Exit code 2.
    InvalidInput = 2,
    /// There is no browser or session, or it has gone. Exit code 3.
    Browser = 3,
    /// What was named is not there, as with a stale ref, or several things match. Exit code 4.
    Target = 4,
    /// A deadline passed. Exit code 5.
    Timeout = 5,
    /// The model's endpoint failed. Exit code 6.
    Model = 6,
    /// The agent ran out of steps or went in circles. Exit code 7.
    GaveUp = 7,
}

impl Error {
    /// An error of your own, as a model or a tool of yours may need.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
        Self { kind, message, source: None, outcome: None }
    }

    /// The same failure, told another way.
    pub(crate) fn reworded(self, message: impl fmt::Display) -> Self {
        Self { source: self.source, outcome: self.outcome, ..Self::new(self.kind, message) }
    }

    /// Adds what the steps before the failed one did.
    pub(crate) fn after(mut self, earlier: page::Outcome) -> Self {
        let both = match self.take_outcome() {
            Some(own) => earlier.then(own),
            None => earlier,
        };
        Self { outcome: Some(Box::new(both)), ..self }
    }

    pub(crate) fn take_outcome(&mut self) -> Option<page::Outcome> {
        self.outcome.take().map(|outcome| *outcome)
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn of_file(verb: &str, path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::invalid(format!(
            "cannot {verb} {}: {cause}",
            snapshot::quote(&path.to_string_lossy())
        ))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

fn of_client(kind: client::ErrorKind) -> ErrorKind {
    use client::ErrorKind::*;
    match kind {
        InvalidInput | TooLarge => ErrorKind::InvalidInput,
        Connect | Denied | Launch | NotFound | Closed | Detached | Crashed | Disconnected => {
            ErrorKind::Browser
        }
        Timeout => ErrorKind::Timeout,
        _ => ErrorKind::Failed,
    }
}

impl From<client::Error> for Error {
    fn from(error: client::Error) -> Self {
        Self { source: Some(error.clone()), ..Self::new(of_client(error.kind()), error) }
    }
}

impl From<snapshot::Error> for Error {
    fn from(error: snapshot::Error) -> Self {
        page::Error::from(error).into()
    }
}

impl From<page::Error> for Error {
    fn from(error: page::Error) -> Self {
        use page::ErrorKind::*;
        let kind = match error.kind() {
            Client(kind) => of_client(kind),
            InvalidInput => ErrorKind::InvalidInput,
            NotFound | Ambiguous | StaleRef => ErrorKind::Target,
            Timeout => ErrorKind::Timeout,
            _ => ErrorKind::Failed,
        };
        let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref());
        let outcome = error.outcome().cloned().map(Box::new);
        Self { source: source.cloned(), outcome, ..Self::new(kind, &error) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_ref()?)
    }
}
