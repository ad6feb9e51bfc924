//! The data that actions and logs return.

pub(crate) mod console_message;
pub(crate) mod contents;
pub(crate) mod dialog;
pub(crate) mod download;
pub(crate) mod request;

use serde::Serialize;

use crate::client::Target;
use crate::redact::{Redact, Redactor, masked_debug};
use crate::snapshot::Diff;
use crate::{ConsoleMessage, Dialog, Download};

/// What an action set off.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let outcome = page.click("text=Delete").await?;
/// if outcome.dialog.is_some() {
///     page.accept_dialog(None).await?;
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Where the tab went, if its address or its document changed.
    pub navigation: Option<Location>,
    /// Whether that brought a new document, whose refs are all new.
    pub new_document: bool,
    /// Tabs that it opened.
    pub new_tabs: Vec<Target>,
    /// A dialog that now blocks the page.
    pub dialog: Option<Dialog>,
    /// Dialogs that the page's [policy](crate::DialogPolicy) has answered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answered_dialogs: Vec<Dialog>,
    /// A file chooser that waits for [`choose_files`](crate::Page::choose_files).
    pub file_chooser: Option<FileChooser>,
    /// Downloads that began. Each was given some seconds to end; for a slower or later one, use
    /// [`wait_for_download`](crate::Page::wait_for_download).
    pub downloads: Vec<Download>,
    /// What changed since the last [`snapshot`](crate::Page::snapshot) or action. There is none
    /// before the first snapshot of a document, or behind a dialog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    /// Whether a navigation or request that it began was still under way when waiting ended.
    pub still_loading: bool,
    /// Whether the page's text was still changing when waiting ended. [`Condition::Still`](crate::Condition::Still)
    /// waits for the rest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub still_changing: bool,
    /// Where the action went otherwise than usual, in words. They may quote the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Whether a field got its input but could not be read back, because the page removed it, went
    /// elsewhere, opened a dialog or keeps the text to itself. Only the page can tell whether it took the value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unverified: bool,
    /// Fields that show their new value in another form than it was given in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reshaped: Vec<Reshaped>,
    /// Whether what was to be clicked opened as the pointer came, and so needed and got no press.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opened_by_hover: bool,
    /// Whether the value was a cell's, and has been entered as Enter would.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_entered: bool,
    /// The first errors that the page threw or logged meanwhile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<ConsoleMessage>,
}

impl Outcome {
    /// The outcome of this action and the next one together.
    pub fn then(mut self, mut next: Self) -> Self {
        self.new_tabs.append(&mut next.new_tabs);
        self.downloads.append(&mut next.downloads);
        self.reshaped.append(&mut next.reshaped);
        self.notes.append(&mut next.notes);
        self.errors.append(&mut next.errors);
        self.answered_dialogs.append(&mut next.answered_dialogs);
        let new_document = self.new_document || next.new_document;
        let is_held_up = next.dialog.is_some() || next.still_loading;
        let diff = match (self.diff, next.diff) {
            (Some(first), Some(last)) => Some(last.later().diff(first.earlier())),
            (first, last) => first.filter(|_| is_held_up).or(last).filter(|_| !new_document),
        };
        let navigation = next.navigation.or(self.navigation);
        let file_chooser = next.file_chooser.or(self.file_chooser);
        Self {
            navigation,
            file_chooser,
            new_document,
            diff,
            unverified: self.unverified || next.unverified,
            opened_by_hover: self.opened_by_hover || next.opened_by_hover,
            new_tabs: self.new_tabs,
            downloads: self.downloads,
            reshaped: self.reshaped,
            notes: self.notes,
            errors: self.errors,
            answered_dialogs: self.answered_dialogs,
            ..next
        }
    }
}

impl Redact for Outcome {
    fn redact(&mut self, redactor: &Redactor) {
        self.navigation.redact(redactor);
        self.downloads.redact(redactor);
        self.reshaped.redact(redactor);
        self.errors.redact(redactor);
        self.notes.iter_mut().for_each(|note| *note = redactor.prose(note));
    }
}

impl Redact for Location {
    fn redact(&mut self, redactor: &Redactor) {
        self.url = redactor.url(&self.url);
        self.title = redactor.prose(&self.title);
    }
}

impl Redact for Reshaped {
    fn redact(&mut self, redactor: &Redactor) {
        self.shows = redactor.prose(&self.shows);
    }
}

/// Where a tab is. Only its `Debug` form is masked.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The address, after any redirects.
    pub url: String,
    /// The title. A page chooses it, so treat it as untrusted text.
    pub title: String,
    /// The HTTP status of the document, if we saw it arrive.
    pub status: Option<u16>,
    /// Why the browser shows its error page, such as `net::ERR_NAME_NOT_RESOLVED`.
    pub failure: Option<String>,
    #[serde(skip)]
    pub(crate) redactor: Redactor,
}

masked_debug!(Location: url title status failure);

/// A page's request for files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileChooser {
    /// Whether it takes more than one.
    pub multiple: bool,
}

/// A field that took its text and shows it in another form, as a mask does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reshaped {
    /// The field, as its locator displays.
    pub target: String,
    /// The start of what it shows, with secrets masked. Treat it as untrusted text.
    pub shows: String,
}
