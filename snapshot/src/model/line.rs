//! The record behind each node, and ways through a list of them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use serde::{Deserialize, Serialize};

use super::Id;
use super::binding::Binding;
use super::details::Details;
use super::state::States;
use crate::{Ref, Role, State, quote};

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
    pub(crate) key: Key,
    /// Its backend node id, or 0.
    pub(crate) dom: Id,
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
    pub(crate) details: Option<Arc<Details>>,
    pub(crate) seam: Seam,
    pub(crate) markup: Option<Arc<Markup>>,
    /// What a control is shown with.
    pub(crate) binding: Option<Arc<Binding>>,
}

/// What a line is made from, which outlasts a change of name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// The document's serial number.
    pub(crate) document: u64,
    pub(crate) node: Id,
    /// A long text makes several lines.
    pub(crate) part: u32,
}

/// A serial number that no other document of the process has.
pub(crate) fn next_document() -> u64 {
    static DOCUMENTS: AtomicU64 = AtomicU64::new(0);
    super::refs::next(&DOCUMENTS)
}

/// What the page draws between a node and the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Seam {
    #[default]
    None,
    Space,
    Break,
}

/// What only Markdown shows of a line.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Markup {
    /// In a code block, the white space before it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) white_space: String,
    /// The parts of its text, or else of its name, that are inline code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) code: Vec<Range<usize>>,
}

impl Line {
    /// Each text that the page chose, but for the hint, which is limited to safe characters.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut Arc<str>> {
        let details = self.details.iter_mut().flat_map(|all| Arc::make_mut(all).texts_mut());
        [&mut self.name, &mut self.text, &mut self.url].into_iter().flatten().chain(details)
    }

    /// For when its text has changed, and the positions no longer hold.
    pub(crate) fn forget_inline_code(&mut self) {
        if let Some(markup) = &mut self.markup {
            Arc::make_mut(markup).code.clear();
        }
    }

    /// The text that tells which record a control belongs to, in quotes.
    pub(crate) fn beside(&self) -> Option<String> {
        Some(quote(&self.binding.as_ref()?.beside()?.shown()))
    }

    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(Details::NONE)
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        Arc::make_mut(self.details.get_or_insert_default())
    }

    pub(crate) fn is_actionable(&self) -> bool {
        let abilities = [State::Clickable, State::Draggable, State::Droppable, State::Scrollable];
        self.role.is_control()
            || self.role == Role::Canvas
            || (self.states.has(States::FOCUSABLE)
                && matches!(self.role, Role::Row | Role::Listitem | Role::Cell))
            || abilities.into_iter().any(|ability| self.states.has(ability))
    }

    /// Whether both read the same, refs and addresses aside.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        let same_details = if other.states.has(State::Invalid) {
            self.details() == other.details()
        } else {
            self.details().shown() == other.details().shown()
        };
        // Its children say the same as a name that is not shown.
        let hides_name = [self, other].iter().all(|it| it.states.has(States::HIDE_NAME));
        (self.role, self.level, self.rect) == (other.role, other.level, other.rect)
            && (self.name == other.name || hides_name)
            && [&self.text, &self.hint] == [&other.text, &other.hint]
            && self.states.public().eq(other.states.public())
            && same_details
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
