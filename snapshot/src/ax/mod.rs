//! Chrome's accessibility nodes, kept lean: fixed-size records whose text lives in one buffer.

mod decode;
mod kind;
mod mirror;

use std::ops::Range;

pub(crate) use decode::{Nodes, StandIn};
pub(crate) use kind::Kind;
pub(crate) use mirror::{Difference, Mirror};

use crate::model::Id;
use crate::model::state::States;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct AxNode {
    pub(crate) id: Id,
    /// The backend node id, or 0 for generated content.
    pub(crate) dom: Id,
    pub(crate) kind: Kind,
    pub(crate) states: States,
    pub(crate) level: u8,
    pub(crate) name: Span,
    pub(crate) value: Span,
    pub(crate) url: Span,
    pub(crate) description: Span,
    /// The lowest and highest value.
    pub(crate) range: [f32; 2],
    children: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Arena {
    pub(crate) nodes: Vec<AxNode>,
    /// With the inline text boxes, which are left out. Chrome's time goes by this.
    pub(crate) nodes_sent: usize,
    /// The frame of the first node, if that is a root.
    pub(crate) frame: String,
    text: String,
    children: Vec<Id>,
}

impl AxNode {
    /// Stands for an element that Chrome's tree lacks.
    pub(crate) fn absent(dom: Id) -> Self {
        Self { id: dom, dom, ..Self::default() }
    }

    fn texts(&self) -> [Span; 4] {
        [self.name, self.value, self.url, self.description]
    }
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl Arena {
    pub(crate) fn text(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub(crate) fn children(&self, node: &AxNode) -> &[Id] {
        &self.children[node.children.range()]
    }

    fn add_text(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, end: self.text.len() as u32 }
    }

    fn add_children(&mut self, ids: &[Id]) -> Span {
        let start = self.children.len() as u32;
        self.children.extend(ids);
        Span { start, end: self.children.len() as u32 }
    }

    /// Appends a copy of another arena's node, and returns its index.
    fn copy(&mut self, from: &Self, node: &AxNode) -> u32 {
        let [name, value, url, description] = node.texts().map(|s| self.add_text(from.text(s)));
        let children = self.add_children(from.children(node));
        self.nodes.push(AxNode { name, value, url, description, children, ..*node });
        self.nodes.len() as u32 - 1
    }
}
