//! Which `<label>` elements name each control.

use rustc_hash::FxHashMap;

use crate::dom::Key;
use crate::dom::table::DomNode;
use crate::dom::table::Table;

pub(super) struct Labels<'a>(FxHashMap<Key, Vec<DomNode<'a>>>);

impl<'a> Labels<'a> {
    pub(super) fn of(table: &'a Table) -> Self {
        let mut labels: FxHashMap<Key, Vec<DomNode<'a>>> = FxHashMap::default();
        for node in table.nodes() {
            if let Some(control) = node.state().and_then(|state| state.control.as_ref()) {
                labels.entry(control.key).or_default().push(node);
            }
        }
        Self(labels)
    }

    pub(super) fn for_control(&self, control: DomNode<'_>) -> &[DomNode<'a>] {
        self.0.get(&control.key()).map_or(&[], Vec::as_slice)
    }
}
