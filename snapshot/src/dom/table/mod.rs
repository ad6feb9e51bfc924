//! Our copy of what a document draws: its nodes in drawn order, through slots and shadow roots.

mod node;

use rustc_hash::FxHashMap;

pub(crate) use self::node::DomNode;
use super::Key;
use super::row::Row;
use super::state::DocumentState;
use super::update::{Update, UpdatedRow};
use crate::model::Id;

const NO_PARENT: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Table {
    /// Parents first.
    rows: Vec<Row>,
    positions: FxHashMap<Key, u32>,
    pub(crate) document: DocumentState,
}

/// What an update did to a table.
#[derive(Default)]
pub(crate) struct Changes {
    /// Every row is new.
    pub(crate) is_first: bool,
    /// Generated content has been read for the first time.
    pub(crate) begins_generated: bool,
    pub(crate) changed: Vec<ChangedRow>,
    /// The rows that are new, but for those whose parents are.
    pub(crate) added: Vec<Key>,
    pub(crate) removed: FxHashMap<Key, Row>,
    pub(crate) old_document: DocumentState,
}

pub(crate) struct ChangedRow {
    pub(crate) old: Row,
    pub(crate) old_children: Vec<Key>,
    /// The attributes that were set, `:focus` if it had that, and "" for a change of its contents.
    pub(crate) touched: Vec<String>,
}

impl Changes {
    /// Whether the update left `table` as it was.
    pub(crate) fn is_empty(&self, table: &Table) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.old_document == table.document
    }
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn at(&self, position: usize) -> Option<DomNode<'_>> {
        (position < self.len()).then(|| DomNode::new(self, position))
    }

    pub(crate) fn root(&self) -> Option<DomNode<'_>> {
        self.at(0)
    }

    pub(crate) fn get(&self, key: Key) -> Option<DomNode<'_>> {
        self.at(*self.positions.get(&key)? as usize)
    }

    /// This looks through all rows.
    pub(crate) fn find(&self, id: Id) -> Option<DomNode<'_>> {
        self.at(self.rows.iter().position(|row| row.id == id)?)
    }

    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = DomNode<'_>> {
        (0..self.len()).map(|position| DomNode::new(self, position))
    }

    pub(crate) fn apply(&mut self, update: Update) -> Changes {
        let Update { rows: mut updated, document, walk_count } = update;
        let is_first = walk_count == 1;
        let Self { rows: mut old_rows, positions: old_positions, document: old_document } =
            std::mem::take(self);
        if is_first {
            old_rows.clear();
        }
        let shape: Vec<(Key, u32)> = old_rows.iter().map(|row| (row.key, row.end)).collect();
        let old_children = |parent: usize| {
            let next = |at: usize| Some(at).filter(|at| *at < shape[parent].1 as usize);
            let places = std::iter::successors(next(parent + 1), |at| next(shape[*at].1 as usize));
            places.map(|at| shape[at].0).collect::<Vec<_>>()
        };
        let mut changes = Changes {
            is_first,
            begins_generated: walk_count == 2,
            old_document,
            ..Changes::default()
        };
        self.rows.reserve_exact(old_rows.len() + updated.len());
        self.positions.reserve(old_rows.len().max(updated.len()));
        // Each entry is a key, its parent's position, and whether that parent is new.
        let mut stack = vec![(document.root, NO_PARENT, false)];
        while let Some((key, parent, is_in_new)) = stack.pop() {
            let was_at = old_positions.get(&key).map(|at| *at as usize);
            let old = was_at.and_then(|at| Some((at, std::mem::take(old_rows.get_mut(at)?))));
            // A row that was taken already has the key 0, so not even a cycle goes on for ever.
            let old = old.filter(|(_, row)| row.key == key);
            let is_new = old.is_none();
            let (mut row, children) = match (updated.remove(&key), old) {
                (Some(UpdatedRow { mut row, children, touched }), Some((at, old))) => {
                    row.id = if row.id == 0 { old.id } else { row.id };
                    changes.changed.push(ChangedRow {
                        old,
                        old_children: old_children(at),
                        touched,
                    });
                    (row, children)
                }
                (Some(UpdatedRow { row, children, .. }), None) => {
                    changes.added.extend((!is_in_new).then_some(key));
                    (row, children)
                }
                (None, Some((at, row))) => (row, old_children(at)),
                (None, None) => continue,
            };
            let position = self.rows.len() as u32;
            (row.parent, row.end) = (parent, position + 1);
            self.rows.push(row);
            self.positions.insert(key, position);
            stack.extend(children.iter().rev().map(|child| (*child, position, is_new)));
        }
        for at in (1..self.rows.len()).rev() {
            let (parent, end) = (self.rows[at].parent as usize, self.rows[at].end);
            self.rows[parent].end = self.rows[parent].end.max(end);
        }
        self.document = document;
        let removed = old_rows.into_iter().filter(|row| row.key != 0);
        changes.removed = removed.map(|row| (row.key, row)).collect();
        changes
    }
}
