//! What a tool returns: data, neither formatted nor masked.

use std::fmt;
use std::path::PathBuf;

use axref_page::client::Target;
use axref_page::{
    ConsoleMessage, Contents, Cookie, Dialog, Diff, Download, Location, Outcome, Request, Route,
    Snapshot,
};
use serde::Serialize;
use serde_json::Value;

use crate::Error;
use crate::webmcp::PageTool;

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) error: Option<Error>,
    pub(crate) answer: Option<Answer>,
    pub(crate) location: Option<Location>,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) awaits_files: bool,
    pub(crate) notes: Vec<Note>,
    pub(crate) tree: Option<Tree>,
    pub(crate) image: Option<Image>,
    /// Where the rendered tree or answer goes instead of into the reply.
    pub(crate) destination: Option<Destination>,
}

/// What was asked for.
pub(crate) enum Answer {
    /// A sentence of ours.
    Message(String),
    /// A script's result or a stored value, which is shown as it is.
    Value(Value),
    Matches(Snapshot),
    Contents(Contents),
    Tabs(Vec<TabEntry>),
    Downloads(Vec<Download>),
    Cookies(Vec<Cookie>),
    Routes(Vec<Route>),
    /// With how many the log has dropped.
    Console(Vec<ConsoleMessage>, u64),
    Requests(Vec<Request>, u64),
    Request(Box<Request>, RequestPart),
    ResponseBody(String),
    Saved {
        paths: Vec<PathBuf>,
        /// The folder that the text names them from.
        shown_from: PathBuf,
    },
    /// The steps of a batch that succeeded, each with its tool.
    Steps(Vec<(&'static str, Option<Answer>)>),
    PageTools(Vec<PageTool>),
}

pub(crate) enum RequestPart {
    All,
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
}

#[derive(Serialize)]
pub(crate) struct TabEntry {
    pub(crate) index: usize,
    pub(crate) title: String,
    pub(crate) url: String,
    pub(crate) current: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
}

/// Something that happened on the way.
pub(crate) enum Note {
    Text(String),
    MissedAlert(String),
    OpenedTab {
        index: usize,
        url: String,
    },
    /// One has begun or ended.
    Download(Download),
    Saved(Answer),
    Console(ConsoleMessage),
    PageTools(Vec<PageTool>),
    /// Several tabs were in front, each with its index.
    GuessedTab {
        taken: (usize, Target),
        others: Vec<(usize, Target)>,
    },
    /// For a page of which only a snapshot is known.
    Page {
        url: String,
        title: String,
    },
}

pub(crate) enum Tree {
    Page(Snapshot),
    Changes(Diff),
}

pub(crate) enum Destination {
    Named(String),
    /// A fresh name in the output folder.
    Fresh,
}

/// A screenshot.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Such as `image/png`.
    pub mime_type: String,
    /// The encoded image, in base64.
    pub base64: String,
}

impl Report {
    pub(crate) fn message(text: impl Into<String>) -> Self {
        Answer::Message(text.into()).into()
    }

    /// Sends the text to a file, if the caller named one.
    pub(crate) fn save_if_named(self, filename: Option<String>) -> Self {
        Self { destination: filename.map(Destination::Named), ..self }
    }
}

impl From<Answer> for Report {
    fn from(answer: Answer) -> Self {
        Self { answer: Some(answer), ..Self::default() }
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} characters)", self.mime_type, self.base64.len())
    }
}
