use std::fmt;

use super::line::{Line, subtree_end};
use super::render;
use crate::{Rect, Ref, Role, State};

/// A node of a [`Snapshot`](crate::Snapshot). It displays as its line, such as
/// `button "Save" [ref=e4]`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    lines: &'a [Line],
    index: usize,
}

impl<'a> Node<'a> {
    pub(crate) fn new(lines: &'a [Line], index: usize) -> Self {
        Self { lines, index }
    }

    pub(crate) fn line(self) -> &'a Line {
        &self.lines[self.index]
    }

    /// Its role.
    pub fn role(self) -> Role {
        self.line().role
    }

    /// Its accessible name, which may be empty. A cell's is its content. The text form leaves out a
    /// name that the children spell out.
    pub fn name(self) -> &'a str {
        self.line().name.as_deref().unwrap_or_default()
    }

    /// A field's value, a drop-down's choice, or the text of a node that holds nothing else.
    pub fn text(self) -> Option<&'a str> {
        self.line().text.as_deref()
    }

    /// What it goes by: its name, or for a nameless node such as a clickable `generic`, its text.
    /// A field's value is never its label.
    pub fn label(self) -> &'a str {
        match self.name() {
            "" if !self.role().is_field() => self.text().unwrap_or_default(),
            name => name,
        }
    }

    /// Its ref. Every node has one, though the text form shows it only where it is of use.
    pub fn reference(self) -> Ref {
        self.line().reference
    }

    /// Whether it has a state.
    pub fn is(self, state: State) -> bool {
        self.line().states.has(state)
    }

    /// Whether it is a control, or can be clicked, dragged, dropped on or scrolled.
    pub fn is_actionable(self) -> bool {
        self.line().is_actionable()
    }

    /// The level of a heading or tree item.
    pub fn level(self) -> Option<u32> {
        Some(self.line().level.into()).filter(|level| *level > 0)
    }

    /// A link's address.
    pub fn url(self) -> Option<&'a str> {
        self.line().url.as_deref()
    }

    /// For a nameless icon, a word from its title, id, class or image file.
    pub fn hint(self) -> Option<&'a str> {
        self.line().hint.as_deref()
    }

    /// Its box, when the view asked for [boxes](crate::View::boxes).
    pub fn rect(self) -> Option<Rect> {
        self.line().rect
    }

    /// How many ancestors it has.
    pub fn depth(self) -> usize {
        self.line().depth as usize
    }

    /// The node that holds it.
    pub fn parent(self) -> Option<Self> {
        let index =
            self.lines[..self.index].iter().rposition(|line| line.depth < self.line().depth)?;
        Some(Self { index, ..self })
    }

    /// The nodes directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.depth() == self.depth() + 1)
    }

    /// Every node inside it, in reading order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..subtree_end(self.lines, self.index))
            .map(move |index| Self { index, ..self })
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::summary(self.line(), true))
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({self})")
    }
}
