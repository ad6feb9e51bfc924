//! The JSON form. Nodes are a flat list with parent indexes, so no reader has to recurse.

use serde::{Serialize, Serializer};

use super::details::Details;
use super::line::{Line, parents};
use super::state::States;
use crate::{Rect, Ref, Snapshot, State};

#[derive(Serialize)]
struct Page<'a> {
    url: &'a str,
    title: &'a str,
    source: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Ref>,
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<&'a str>,
    nodes: Vec<Entry<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<Ref>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    states: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(flatten)]
    details: &'a Details,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    rect: Option<Rect>,
    depth: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(line: &'a Line, parent: Option<usize>) -> Self {
        Self {
            role: line.role.as_str(),
            name: line.name.as_deref(),
            text: line.text.as_deref(),
            reference: line.states.has(States::SHOW_REF).then_some(line.reference),
            states: line.states.public().map(State::as_str).collect(),
            level: Some(line.level).filter(|level| *level > 0),
            url: line.url.as_deref(),
            hint: line.hint.as_deref(),
            details: line.details(),
            rect: line.rect,
            depth: line.depth,
            parent,
        }
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lines = self.lines();
        let nodes = lines.iter().zip(parents(lines)).map(|(line, parent)| Entry::new(line, parent));
        let page = Page {
            url: self.url(),
            title: self.title(),
            source: self.source().as_str(),
            notes: &self.tree.notes,
            next: self.next(),
            markdown: self.is_markdown().then(|| self.text()),
            nodes: nodes.collect(),
        };
        page.serialize(serializer)
    }
}
