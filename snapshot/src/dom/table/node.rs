//! A row with its place in the table.

use std::sync::{Arc, LazyLock};

use super::Table;
use crate::dom::Key;
use crate::dom::row::{Element, LONG_TEXT, Row};
use crate::dom::state::{ElementState, Field, Link};
use crate::dom::style::Style;
use crate::model::Id;

/// What a text answers where an element is asked.
static NO_ELEMENT: LazyLock<Element> = LazyLock::new(Element::default);

#[derive(Clone, Copy)]
pub(crate) struct DomNode<'a> {
    table: &'a Table,
    position: usize,
}

impl PartialEq for DomNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl<'a> DomNode<'a> {
    pub(super) fn new(table: &'a Table, position: usize) -> Self {
        Self { table, position }
    }

    pub(crate) fn table(self) -> &'a Table {
        self.table
    }

    pub(crate) fn position(self) -> usize {
        self.position
    }

    fn row(self) -> &'a Row {
        &self.table.rows[self.position]
    }

    pub(crate) fn key(self) -> Key {
        self.row().key
    }

    pub(crate) fn id(self) -> Id {
        self.row().id
    }

    pub(crate) fn is_element(self) -> bool {
        self.row().element.is_some()
    }

    pub(crate) fn element(self) -> &'a Element {
        self.row().element.as_deref().unwrap_or_else(|| &NO_ELEMENT)
    }

    /// A text's own, or the start of all that an element holds if that is not drawn.
    pub(crate) fn text(self) -> &'a str {
        &self.row().text
    }

    pub(crate) fn shared_text(self) -> Arc<str> {
        self.row().text.clone()
    }

    /// Whether it is a text that is not blank.
    pub(crate) fn is_text(self) -> bool {
        !self.is_element() && !self.is_blank()
    }

    /// Whether it is an element that a partial read has passed over.
    pub(crate) fn is_unread(self) -> bool {
        self.is_element() && self.style().display.is_empty()
    }

    /// Whether it is a comment, or a text with nothing but white space that collapses.
    pub(crate) fn is_blank(self) -> bool {
        !self.is_element() && self.text().bytes().all(|byte| byte.is_ascii_whitespace())
    }

    /// Whether it is a text or text area that Chrome must not be asked about.
    pub(crate) fn is_long_text(self) -> bool {
        let text = self.field().map_or(self.text(), |field| &field.value);
        text.len() > LONG_TEXT && text.chars().nth(LONG_TEXT).is_some()
    }

    pub(crate) fn tag(self) -> &'a str {
        &self.element().tag
    }

    pub(crate) fn role(self) -> &'a str {
        &self.element().role
    }

    pub(crate) fn style(self) -> &'a Style {
        &self.element().style
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'a str> {
        self.element().attribute(name)
    }

    pub(crate) fn has(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    pub(crate) fn first_class(self) -> Option<&'a str> {
        self.attribute("class")?.split(' ').next()
    }

    pub(crate) fn is_aria_hidden(self) -> bool {
        self.element().is_aria_hidden
    }

    /// Whether its tag alone makes it a control.
    pub(crate) fn is_native_control(self) -> bool {
        matches!(self.tag(), "button" | "input" | "select" | "textarea")
            || (self.tag() == "a" && self.has("href"))
    }

    pub(crate) fn state(self) -> Option<&'a ElementState> {
        self.element().state.as_deref()
    }

    pub(crate) fn field(self) -> Option<&'a Field> {
        self.state()?.field.as_ref()
    }

    /// The `type` of an `<input>`, or "".
    pub(crate) fn input_type(self) -> &'a str {
        self.field().filter(|_| self.tag() == "input").map_or("", |field| &field.r#type)
    }

    /// Where one of its attributes points.
    pub(crate) fn links(self, attribute: &'a str) -> impl Iterator<Item = &'a Link> {
        let all = self.state().into_iter().flat_map(|state| &state.links);
        all.filter(move |(name, _)| name == attribute).map(|(_, link)| link)
    }

    /// The drawn elements among those.
    pub(crate) fn linked(self, attribute: &'a str) -> impl Iterator<Item = Self> {
        self.links(attribute).filter_map(move |link| match link {
            Link::Row(key) => self.table.get(*key),
            Link::Hidden(_) => None,
        })
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.table.at(self.row().parent as usize)
    }

    /// Nearest first.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Itself and its ancestors.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.ancestors())
    }

    pub(crate) fn next_sibling(self) -> Option<Self> {
        let next = self.table.at(self.row().end as usize)?;
        (next.row().parent == self.row().parent).then_some(next)
    }

    pub(crate) fn previous_sibling(self) -> Option<Self> {
        let before = self.table.at(self.position.checked_sub(1)?)?;
        let inside = before.lineage().take_while(|node| Some(*node) != self.parent());
        inside.last()
    }

    pub(crate) fn previous_element(self) -> Option<Self> {
        std::iter::successors(self.previous_sibling(), |node| node.previous_sibling())
            .find(|node| node.is_element())
    }

    pub(crate) fn next_element(self) -> Option<Self> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
            .find(|node| node.is_element())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.descendants().next(), |node| node.next_sibling())
    }

    pub(crate) fn child_elements(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|node| node.is_element())
    }

    /// Parents first.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (self.position + 1..self.row().end as usize).map(move |at| Self::new(self.table, at))
    }

    /// Itself and its descendants.
    pub(crate) fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        std::iter::once(self).chain(self.descendants())
    }

    /// Whether `other` is this node or inside it.
    pub(crate) fn contains(self, other: Self) -> bool {
        (self.position..self.row().end as usize).contains(&other.position)
    }
}
