//! States, one by one and as a set.

use std::fmt;
use std::str::FromStr;

use super::escape::quote;
use crate::{Error, ErrorKind};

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
    /// What it controls is closed. The text form leaves this out for a `<select>`.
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
    /// A password field, or one that is drawn as dots, is not empty.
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
    /// It is the page, step or item that the user is at. [`Node::current`](crate::Node::current)
    /// says which of those.
    Current,
    /// The focused element points at it, so that it is what Enter would choose.
    ActiveDescendant,
    /// It and its contents are drawn, though the page hides them from screen readers.
    AriaHidden,
    /// Its text is drawn struck out.
    Struck,
    /// Nobody can see it or its contents: it is see-through, clipped away or slid off screen.
    Unseen,
    /// It draws only some of its rows or lines, so the snapshot may lack the rest.
    Partial,
}

impl State {
    pub(crate) const ALL: [Self; 23] = {
        use State::*;
        [
            Checked,
            Mixed,
            Disabled,
            Expanded,
            Collapsed,
            Active,
            Pressed,
            Selected,
            Readonly,
            Required,
            Invalid,
            Filled,
            Clickable,
            Draggable,
            Droppable,
            Scrollable,
            Unreadable,
            Current,
            ActiveDescendant,
            AriaHidden,
            Struck,
            Unseen,
            Partial,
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
            "current",
            "active-descendant",
            "aria-hidden",
            "struck",
            "unseen",
            "partial",
        ];
        NAMES[self as usize]
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named =
            Self::ALL.into_iter().find(|state| state.as_str().eq_ignore_ascii_case(text.trim()));
        named.ok_or_else(|| {
            Error::new(ErrorKind::InvalidInput, format!("{} is not a state", quote(text)))
        })
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

super::serde_as_text!(State);

/// A set of [`State`]s, and of facts that stay private.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct States(u64);

impl States {
    pub(crate) const SHOW_REF: Self = Self(1 << 32);
    pub(crate) const SHOW_URL: Self = Self(1 << 33);
    /// The children say the same as the name, or as the value.
    pub(crate) const HIDE_NAME: Self = Self(1 << 34);
    pub(crate) const HIDE_VALUE: Self = Self(1 << 35);
    /// From here on, they do not change how a node looks.
    pub(crate) const FOCUSABLE: Self = Self(1 << 48);
    pub(crate) const PLAIN_TEXT: Self = Self(1 << 49);
    pub(crate) const RICH_TEXT: Self = Self(1 << 50);
    /// It is a `<select>`.
    pub(crate) const SELECT: Self = Self(1 << 51);
    /// It lies in a `<pre>`.
    pub(crate) const CODE_BLOCK: Self = Self(1 << 52);

    /// Only those that say how a text is drawn.
    pub(crate) fn look(self) -> Self {
        Self(self.0 & (Self::from(State::Struck).0 | Self::from(State::Unseen).0))
    }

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
        Self(self.0 % Self::FOCUSABLE.0)
    }

    pub(crate) fn public(self) -> impl Iterator<Item = State> {
        let count = if self.0 as u32 == 0 { 0 } else { State::ALL.len() };
        State::ALL.into_iter().take(count).filter(move |state| self.has(*state))
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(1 << state as u32)
    }
}
