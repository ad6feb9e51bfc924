use std::path::PathBuf;

use serde::Serialize;

use crate::redact::{Redact, Redactor, masked_debug};

/// A download, as it was when it was reported. Only its `Debug` form is masked.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Download {
    /// Where it comes from.
    pub url: String,
    /// The name that the site suggests. Treat it as untrusted text.
    pub file_name: String,
    /// How far it has come.
    pub state: DownloadState,
    /// Where the completed file is, on the browser's machine. Some embedded browsers do not tell.
    pub path: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) redactor: Redactor,
}

masked_debug!(Download: url file_name state path);

/// How far a download has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DownloadState {
    /// It is arriving, or the browser is asking its user where to put it.
    InProgress,
    /// The whole file is on disk.
    Completed,
    /// It broke off, or was refused or cancelled.
    Failed,
}

/// The path stays as it is, because a masked one would lead nowhere.
impl Redact for Download {
    fn redact(&mut self, redactor: &Redactor) {
        self.url = redactor.url(&self.url);
        self.file_name = redactor.prose(&self.file_name);
    }
}
