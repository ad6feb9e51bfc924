//! States, one by one and as a set.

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
