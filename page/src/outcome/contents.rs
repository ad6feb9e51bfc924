//! All that an editor or a list holds.

use serde::Serialize;

/// What [`Page::read_all`](crate::Page::read_all) finds. The page wrote it, so treat it as untrusted text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Contents {
    /// The text of a field, an editor or a terminal.
    Text(String),
    /// The rows of a grid or a list.
    Rows(Rows),
}

/// The rows of a grid or a list, in order and once each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rows {
    /// The columns' headings, if it has any.
    pub header: Vec<String>,
    /// The text of each cell, from left to right.
    pub rows: Vec<Vec<String>>,
    /// What is missing, in words, unless these are all.
    pub missing: Option<String>,
}
