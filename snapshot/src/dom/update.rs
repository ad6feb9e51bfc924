//! The rows that differ from those that were sent before.

use rustc_hash::FxHashMap;

use super::Key;
use super::row::Row;
use super::state::DocumentState;

pub(crate) struct Update {
    pub(super) rows: FxHashMap<Key, UpdatedRow>,
    pub(super) document: DocumentState,
    /// The script's count of its walks. The first sends every row, but for generated content.
    pub(super) walk_count: u64,
}

impl Update {
    pub(crate) fn passwords(&self) -> impl Iterator<Item = &str> {
        let states =
            self.rows.values().filter_map(|updated| updated.row.element.as_ref()?.state.as_ref());
        states.filter_map(|state| state.field.as_ref()?.password.as_deref())
    }
}

pub(super) struct UpdatedRow {
    pub(super) row: Row,
    pub(super) children: Vec<Key>,
    pub(super) touched: Vec<String>,
}
