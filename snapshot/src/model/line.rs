//! The record behind each node, and ways through a list of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Id;
use super::state::States;
use crate::{Ref, Role, State};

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
    /// Each text that the page chose, but for the hint, which is limited to safe characters.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut Arc<str>> {
        [&mut self.name, &mut self.text, &mut self.url].into_iter().flatten()
    }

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
