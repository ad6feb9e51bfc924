use std::fmt;

#[cfg(feature = "client")]
use axref_client as client;

/// The result of a snapshot operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a [kind](Error::kind) to branch on and a message that names the cause.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    #[cfg(feature = "client")]
    source: Option<client::Error>,
}

/// What went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The browser or the connection failed.
    #[cfg(feature = "client")]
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
    /// No point hits the element: it is covered, disabled, moving or out of reach.
    NotActionable,
    /// The document was replaced while it was being read.
    Navigated,
    /// The page is too large to read whole.
    TooLarge,
    /// A script threw.
    Script,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            #[cfg(feature = "client")]
            source: None,
        }
    }

    pub(crate) fn navigated() -> Self {
        Self::new(ErrorKind::Navigated, "the page navigated while it was being read; try again")
    }

    /// The same failure, told another way.
    pub(crate) fn reworded(self, kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), ..self }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

#[cfg(feature = "client")]
impl Error {
    /// The protocol's error code, when the browser answered with one.
    pub fn code(&self) -> Option<i64> {
        self.source.as_ref()?.code()
    }

    /// Whether the document, frame or node that was being read no longer exists.
    pub fn is_gone(&self) -> bool {
        match self.kind {
            ErrorKind::Navigated => true,
            ErrorKind::Client(_) => self.source.as_ref().is_some_and(client::Error::is_gone),
            _ => false,
        }
    }

    /// Whether the browser answered a command with an error.
    pub(crate) fn is_refusal(&self) -> bool {
        self.kind == ErrorKind::Client(client::ErrorKind::Protocol)
    }
}

/// A node may vanish between two commands, which is no failure of the capture.
#[cfg(feature = "client")]
pub(crate) fn unless_node_gone<T>(result: client::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == client::ErrorKind::Protocol && error.is_gone() => Ok(None),
        other => Ok(Some(other?)),
    }
}

#[cfg(feature = "client")]
impl From<client::Error> for Error {
    fn from(error: client::Error) -> Self {
        let kind = ErrorKind::Client(error.kind());
        Self { kind, message: error.to_string(), source: Some(error) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    #[cfg(feature = "client")]
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_ref()?)
    }
}
