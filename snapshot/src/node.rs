use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ax::Id;
use crate::{Ref, Role, text};

/// A state or ability of a node, shown in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// A checkbox, radio button or switch is on.
    Checked,
    /// A checkbox or toggle button is partly on.
    Mixed,
    /// It cannot be operated.
    Disabled,
    /// What it controls is open.
    Expanded,
    /// What it controls is closed. The text form leaves this out.
    Collapsed,
    /// It has the keyboard focus.
    Active,
    /// A toggle button is on.
    Pressed,
    /// An option, tab or row is chosen.
    Selected,
    /// Its value cannot be changed.
    Readonly,
    /// It must be filled in.
    Required,
    /// Its value was rejected.
    Invalid,
    /// A password field is not empty.
    Filled,
    /// It reacts to clicks, though its role does not say so.
    Clickable,
    /// It can be dragged.
    Draggable,
    /// It listens for drops.
    Droppable,
    /// Its contents scroll.
    Scrollable,
    /// A frame vanished or did not answer, so its contents are missing.
    Unreadable,
}

impl State {
    pub(crate) const ALL: [Self; 17] = {
        use State::*;
        [
            Checked, Mixed, Disabled, Expanded, Collapsed, Active, Pressed, Selected, Readonly,
            Required, Invalid, Filled, Clickable, Draggable, Droppable, Scrollable, Unreadable,
        ]
    };

    /// The state as JSON spells it.
    pub fn as_str(self) -> &'static str {
        const NAMES: [&str; State::ALL.len()] = [
            "checked",
            "mixed",
            "disabled",
            "expanded",
            "collapsed",
            "active",
            "pressed",
            "selected",
            "readonly",
            "required",
            "invalid",
            "filled",
            "clickable",
            "draggable",
            "droppable",
            "scrollable",
            "unreadable",
        ];
        NAMES[self as usize]
    }
}

/// A set of [`State`]s, and of facts that stay private.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct States(u32);

impl States {
    pub(crate) const FOCUSABLE: Self = Self(1 << 24);
    pub(crate) const PLAIN_TEXT: Self = Self(1 << 25);
    pub(crate) const RICH_TEXT: Self = Self(1 << 26);
    pub(crate) const SHOW_REF: Self = Self(1 << 27);
    pub(crate) const SHOW_URL: Self = Self(1 << 28);
    /// The children say the same as the name, or as the value.
    pub(crate) const HIDE_NAME: Self = Self(1 << 29);
    pub(crate) const HIDE_VALUE: Self = Self(1 << 30);

    pub(crate) fn has(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }

    pub(crate) fn add(&mut self, other: impl Into<Self>) {
        self.0 |= other.into().0;
    }

    pub(crate) fn add_if(&mut self, condition: bool, other: impl Into<Self>) {
        self.0 |= if condition { other.into().0 } else { 0 };
    }

    pub(crate) fn without(self, other: impl Into<Self>) -> Self {
        Self(self.0 & !other.into().0)
    }

    /// Those that affect what a snapshot shows.
    pub(crate) fn shown(self) -> Self {
        self.without(Self::FOCUSABLE).without(Self::PLAIN_TEXT).without(Self::RICH_TEXT)
    }

    pub(crate) fn public(self) -> impl Iterator<Item = State> {
        let count = if self.0 << 8 == 0 { 0 } else { State::ALL.len() };
        State::ALL.into_iter().take(count).filter(move |state| self.has(*state))
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(1 << state as u32)
    }
}

/// A box in CSS pixels, from the top left corner of the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub width: i32,
    /// The height.
    pub height: i32,
}

/// One line of a snapshot. A tree is a list of these, parents first.
#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub(crate) depth: u32,
    /// The document's serial number and the node's id, which outlast a change of name.
    pub(crate) key: (u64, Id),
    pub(crate) reference: Ref,
    pub(crate) role: Role,
    pub(crate) states: States,
    pub(crate) level: u8,
    pub(crate) name: Option<Arc<str>>,
    /// A field's value, or the text of a node that holds nothing else.
    pub(crate) text: Option<Arc<str>>,
    pub(crate) url: Option<Arc<str>>,
    pub(crate) hint: Option<Arc<str>>,
    pub(crate) rect: Option<Rect>,
}

impl Line {
    pub(crate) fn is_actionable(&self) -> bool {
        let abilities = [State::Clickable, State::Draggable, State::Droppable, State::Scrollable];
        self.role.is_control()
            || self.role == Role::Canvas
            || (self.states.has(States::FOCUSABLE)
                && matches!(self.role, Role::Row | Role::Listitem | Role::Cell))
            || abilities.into_iter().any(|ability| self.states.has(ability))
    }
}

/// The index just past the descendants of `lines[index]`.
pub(crate) fn subtree_end(lines: &[Line], index: usize) -> usize {
    let inside = lines[index + 1..].iter().take_while(|line| line.depth > lines[index].depth);
    index + 1 + inside.count()
}

/// The index of each line's parent.
pub(crate) fn parents(lines: &[Line]) -> Vec<Option<usize>> {
    let mut path = Vec::new();
    let parent_of = |(index, line): (usize, &Line)| {
        path.truncate(line.depth as usize);
        let parent = path.last().copied();
        path.push(index);
        parent
    };
    lines.iter().enumerate().map(parent_of).collect()
}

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
        f.write_str(&text::summary(self.line(), true))
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({self})")
    }
}
