//! The JSON form. Nodes are a flat list with parent indexes, so no reader has to recurse.

use serde::{Serialize, Serializer};

use super::details::Details;
use super::line::{Line, Markup, Seam, parents};
use super::state::States;
use crate::{Rect, Ref, Snapshot, State};

/// The first format has no number, and none of `flags`, `seam` and `markup`.
pub(super) const VERSION: u32 = 2;

/// The private facts that the text form and the views need.
pub(super) const FLAGS: [(&str, States); 6] = [
    ("show-url", States::SHOW_URL),
    ("hide-name", States::HIDE_NAME),
    ("hide-text", States::HIDE_VALUE),
    ("focusable", States::FOCUSABLE),
    ("select", States::SELECT),
    ("code-block", States::CODE_BLOCK),
];

#[derive(Serialize)]
struct Page<'a> {
    version: u32,
    url: &'a str,
    title: &'a str,
    source: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Ref>,
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<&'a str>,
    #[serde(serialize_with = "write_nodes")]
    nodes: &'a [Line],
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seam: Option<Seam>,
    #[serde(skip_serializing_if = "Option::is_none")]
    markup: Option<&'a Markup>,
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
            flags: Vec::new(),
            seam: None,
            markup: None,
        }
    }

    /// With all that it takes to read the node back.
    fn whole(line: &'a Line, parent: Option<usize>) -> Self {
        let mut facts = line.states;
        if line.url.is_none() {
            facts = facts.without(States::SHOW_URL);
        }
        if line.role.is_control() {
            facts = facts.without(States::FOCUSABLE);
        }
        let flags = FLAGS.into_iter().filter(|(_, flag)| facts.has(*flag));
        Self {
            flags: flags.map(|(name, _)| name).collect(),
            seam: Some(line.seam).filter(|seam| *seam != Seam::None),
            markup: line.markup.as_deref(),
            ..Self::new(line, parent)
        }
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let page = Page {
            version: VERSION,
            url: self.url(),
            title: self.title(),
            source: self.source().as_str(),
            notes: &self.tree.notes,
            next: self.next(),
            markdown: self.is_markdown().then(|| self.text()),
            nodes: self.lines(),
        };
        page.serialize(serializer)
    }
}

fn write_nodes<S: Serializer>(lines: &[Line], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        lines.iter().zip(parents(lines)).map(|(line, parent)| Entry::whole(line, parent)),
    )
}
