use std::fmt;
use std::sync::Arc;

/// How Chrome says that a node, object, context, frame or target no longer exists. Most of these
/// share one error code with every other failure, so only the words tell.
const WORDS_FOR_GONE: [&str; 21] = [
    "Argument should belong to the same JavaScript world",
    "Cannot find context with specified id",
    "Cannot find default execution context",
    "Could not find node with given id",
    "Could not find object with given id",
    "Execution context was destroyed",
    "Frame is detached",
    "Frame with the given",
    "Inspected target navigated or closed",
    "Invalid ID",
    "Invalid InterceptionId",
    "No frame for given id",
    "No frame with given id",
    "No node found for given backend id",
    "No node with given id",
    "No session with given id",
    "No target with given id",
    "Node with given id does not belong to the document",
    "Not attached to an active page",
    "Promise was collected",
    "Target closed",
];

/// The result of a client operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a [kind](Error::kind) to branch on and a message that names the cause.
///
/// Messages never hold a command's parameters, or an endpoint's credentials, path or query.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    code: Option<i64>,
    message: Arc<str>,
}

/// What went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An endpoint, header, certificate or parameter is not valid.
    InvalidInput,
    /// No browser could be reached at the endpoint.
    Connect,
    /// The endpoint, or the user at Chrome's prompt, refused the connection.
    Denied,
    /// No browser was found, or it did not start.
    Launch,
    /// There is no such tab or target.
    NotFound,
    /// The deadline passed.
    Timeout,
    /// The tab or target was closed.
    Closed,
    /// The session was detached, and its target may still be open.
    Detached,
    /// The tab's process crashed. Navigating or reloading revives it.
    Crashed,
    /// The connection to the browser ended.
    Disconnected,
    /// The browser answered with an error.
    Protocol,
    /// This browser does not know the method.
    Unsupported,
    /// A result or event did not have the expected shape.
    Decode,
    /// The command is larger than Chrome accepts, and was not sent.
    TooLarge,
    /// Too many commands or lossless events are waiting.
    Overloaded,
    /// Events were dropped at this point of the stream, which goes on.
    Lagged,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        // Parts of a message come from the browser, and must not drive a terminal.
        let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
        Self { kind, code: None, message: message.into() }
    }

    pub(crate) fn from_browser(code: i64, message: &str) -> Self {
        let kind = match code {
            -32601 => ErrorKind::Unsupported,
            -32001 => ErrorKind::Detached,
            _ if message.contains("Target crashed") => ErrorKind::Crashed,
            _ => ErrorKind::Protocol,
        };
        Self { code: Some(code), ..Self::new(kind, message.replace('\n', " ")) }
    }

    pub(crate) fn during(self, method: &str) -> Self {
        Self { code: self.code, ..Self::new(self.kind, format!("{method}: {}", self.message)) }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The protocol's error code, when the browser answered with one.
    pub fn code(&self) -> Option<i64> {
        self.code
    }

    /// Whether what the command named no longer exists: its node, object, document, frame or
    /// target. On a page that changes, that is no fault, and reading it again is the remedy.
    pub fn is_gone(&self) -> bool {
        match self.kind {
            ErrorKind::Closed | ErrorKind::Detached | ErrorKind::NotFound => true,
            ErrorKind::Protocol => WORDS_FOR_GONE.iter().any(|words| self.message.contains(words)),
            _ => false,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
