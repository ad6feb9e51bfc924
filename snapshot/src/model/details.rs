//! What only a few nodes have, kept apart so that the rest stay small.

use std::fmt::Write;
use std::sync::Arc;

use serde::Serialize;

pub(crate) const CURRENT_KINDS: [&str; 6] = ["page", "step", "location", "date", "time", "true"];
pub(crate) const SORT_ORDERS: [&str; 3] = ["ascending", "descending", "other"];
pub(crate) const POPUPS: [&str; 5] = ["menu", "listbox", "tree", "grid", "dialog"];

pub(crate) fn one_of(known: &[&'static str], word: &str) -> Option<&'static str> {
    known.iter().copied().find(|known| *known == word)
}

/// The words are ours, never the page's, so they may stand outside quotes.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) placeholder: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error_message: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) current: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sort: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) popup: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max: Option<f64>,
    /// The number that the node's text stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value_now: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row_index: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row_span: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) column_span: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) format: Option<Arc<str>>,
}

impl Details {
    pub(crate) const NONE: &Self = &Self {
        description: None,
        placeholder: None,
        error_message: None,
        current: None,
        sort: None,
        popup: None,
        min: None,
        max: None,
        value_now: None,
        row_count: None,
        row_index: None,
        row_span: None,
        column_span: None,
        format: None,
    };

    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut Arc<str>> {
        [&mut self.description, &mut self.placeholder, &mut self.error_message, &mut self.format]
            .into_iter()
            .flatten()
    }

    /// Writes those that stand in brackets.
    pub(crate) fn push_brackets(&self, out: &mut String) {
        for (name, word) in [("haspopup", self.popup), ("sort", self.sort)] {
            if let Some(word) = word {
                out.extend([" [", name, "=", word, "]"]);
            }
        }
        let numbers = [
            ("min", self.min),
            ("max", self.max),
            ("valuenow", self.value_now),
            ("rowcount", self.row_count.map(f64::from)),
            ("rowindex", self.row_index.map(f64::from)),
            ("rowspan", self.row_span.map(f64::from)),
            ("colspan", self.column_span.map(f64::from)),
        ];
        for (name, number) in numbers {
            if let Some(number) = number {
                let _ = write!(out, " [{name}={number}]");
            }
        }
    }

    /// All but the description, which the text form seldom shows.
    pub(crate) fn shown(&self) -> Self {
        Self { description: None, ..self.clone() }
    }
}
