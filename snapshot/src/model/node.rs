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

    /// The `DOM.BackendNodeId` of its element or text, in the process of its frame. Generated
    /// content has none, and nor has a node of a snapshot that was read back.
    pub fn backend_node_id(self) -> Option<i64> {
        Some(self.line().dom.into()).filter(|id| *id > 0)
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

    /// Its accessible description, as from `aria-describedby` or a `title`.
    pub fn description(self) -> Option<&'a str> {
        self.line().details().description.as_deref()
    }

    /// A field's placeholder, where that differs from its name.
    pub fn placeholder(self) -> Option<&'a str> {
        self.line().details().placeholder.as_deref()
    }

    /// What the page or the browser says is wrong with an [invalid](State::Invalid) field.
    pub fn error_message(self) -> Option<&'a str> {
        self.line().details().error_message.as_deref()
    }

    /// What a [current](State::Current) node is: `page`, `step`, `location`, `date`, `time` or `true`.
    pub fn current(self) -> Option<&'a str> {
        self.line().details().current
    }

    /// How a column is sorted: `ascending`, `descending` or `other`.
    pub fn sort(self) -> Option<&'a str> {
        self.line().details().sort
    }

    /// What it opens: `menu`, `listbox`, `tree`, `grid` or `dialog`. A combobox's list goes unsaid.
    pub fn popup(self) -> Option<&'a str> {
        self.line().details().popup
    }

    /// A slider's lowest value.
    pub fn min(self) -> Option<f64> {
        self.line().details().min
    }

    /// A slider's highest value.
    pub fn max(self) -> Option<f64> {
        self.line().details().max
    }

    /// The number behind a [text](Self::text) that comes from `aria-valuetext`.
    pub fn value_now(self) -> Option<f64> {
        self.line().details().value_now
    }

    /// How many rows a grid says that it has, drawn or not.
    pub fn row_count(self) -> Option<u32> {
        self.line().details().row_count
    }

    /// A row's place in a grid that draws only some of its rows, counted from 1.
    pub fn row_index(self) -> Option<u32> {
        self.line().details().row_index
    }

    /// How many rows a cell spans, if that is more than one.
    pub fn row_span(self) -> Option<u32> {
        self.line().details().row_span
    }

    /// How many columns a cell spans, if that is more than one.
    pub fn column_span(self) -> Option<u32> {
        self.line().details().column_span
    }

    /// In an editor, the words that are bold, italic, underlined, struck out, raised or lowered.
    pub fn format(self) -> Option<&'a str> {
        self.line().details().format.as_deref()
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
