//! What a locator is made of.

use serde::Serialize;

use crate::{Element, Ref, Role, State};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Step {
    Ref(Ref),
    Element(Element),
    Role {
        role: Role,
        /// It may be made exact before it is given.
        name: Text,
        is_named: bool,
        filters: Vec<Filter>,
    },
    Query(By, Text),
    /// It keeps those of the matches so far that hold a match of these steps.
    Has(Vec<Step>),
    Nth(usize),
    /// 1 is the last.
    FromEnd(usize),
    /// As it was written, and why it cannot be used.
    Invalid(String, &'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum By {
    Css,
    Xpath,
    Text,
    Label,
    Placeholder,
    Alt,
    Title,
    Id,
    TestId,
    /// It keeps those of the matches so far that show the text.
    HasText,
    /// It keeps those that are visible, for `true`, and else the others.
    Visible,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Text {
    /// A regular expression stands as it is written, with its slashes and flags.
    pub(super) wanted: String,
    pub(super) matching: Matching,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Matching {
    Part,
    Exact,
    Regex,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Filter {
    State(&'static str, State, bool),
    Level(u32),
}

/// What stands before the `=` of a step.
pub(super) const PREFIXES: [(&str, By); 11] = [
    ("css", By::Css),
    ("xpath", By::Xpath),
    ("text", By::Text),
    ("label", By::Label),
    ("placeholder", By::Placeholder),
    ("alt", By::Alt),
    ("title", By::Title),
    ("id", By::Id),
    ("data-testid", By::TestId),
    ("has-text", By::HasText),
    ("visible", By::Visible),
];

const STATES: [(&str, State); 5] = [
    ("checked", State::Checked),
    ("disabled", State::Disabled),
    ("expanded", State::Expanded),
    ("pressed", State::Pressed),
    ("selected", State::Selected),
];

impl By {
    /// Whether it takes code, and not a text to look for.
    pub(super) fn is_selector(self) -> bool {
        matches!(self, Self::Css | Self::Xpath)
    }
}

impl Step {
    pub(super) fn has_ref(&self) -> bool {
        match self {
            Self::Has(steps) => steps.iter().any(Self::has_ref),
            step => matches!(step, Self::Ref(_) | Self::Element(_)),
        }
    }

    pub(super) fn role(role: Role) -> Self {
        Self::Role { role, name: Text::part(""), is_named: false, filters: Vec::new() }
    }
}

impl Text {
    pub(super) fn part(wanted: impl Into<String>) -> Self {
        Self { wanted: wanted.into(), matching: Matching::Part }
    }

    pub(super) fn exact_if(mut self, is_exact: bool) -> Self {
        if is_exact && self.matching == Matching::Part {
            self.matching = Matching::Exact;
        }
        self
    }
}

impl Filter {
    pub(super) fn parse(name: &str, value: &str) -> Option<Self> {
        if name == "level" {
            return value.parse().ok().map(Self::Level);
        }
        let (name, state) = STATES.into_iter().find(|(known, _)| *known == name)?;
        Some(Self::State(name, state, value.parse().ok()?))
    }
}
