//! The rows that are selected, which a button outside their list may act on.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::wording::hash;
use super::{MAX_DEPTH, Records};
use crate::dom::table::DomNode;
use crate::model::binding::{Anchor, Selected};

fn is_selected(node: DomNode<'_>) -> bool {
    let says = |name| node.attribute(name) == Some("true");
    let floats = |it: DomNode<'_>| matches!(&*it.style().position, "absolute" | "fixed");
    match node.role() {
        "checkbox" | "radio" if says("aria-checked") => true,
        "row" | "treeitem" => says("aria-selected"),
        // In a drop-down, this follows the pointer.
        "option" => says("aria-selected") && !node.ancestors().take(MAX_DEPTH).any(floats),
        "" if node.tag() == "tr" => says("aria-selected"),
        _ => node.field().is_some_and(|field| field.checked),
    }
}

impl<'a> Records<'a> {
    pub(super) fn selection(&mut self) -> Arc<[Selected]> {
        if let Some(known) = &self.selection {
            return known.clone();
        }
        let table = self.table;
        let rows = table.nodes().filter(|node| is_selected(*node)).filter_map(|mark| {
            let mut around = mark.lineage().take(MAX_DEPTH);
            let holder = around.find(|it| self.row(*it).is_some_and(|row| row.rows > 1))?;
            let row = self.row(holder)?;
            let name = row.slots.iter().find(|slot| slot.anchor > Anchor::None);
            let name = name.map_or(hash(row.index), |slot| slot.steady);
            Some(Selected { list: holder.parent()?.id(), name })
        });
        let rows = Arc::from_iter(rows);
        self.selection.insert(rows).clone()
    }

    /// Whether no row has joined the selection, but by the caller's own choice.
    pub(super) fn is_same_selection(&mut self, then: &[Selected]) -> bool {
        let now = self.selection();
        if *now == *then {
            return true;
        }
        let input = self.input();
        let names = |rows: &[Selected]| FxHashSet::from_iter(rows.iter().map(|row| row.name));
        let (old, new) = (names(then), names(&now));
        // "Select all" may be anywhere.
        let is_extended = !input.0.is_empty() && old.is_subset(&new);
        let was_chosen = |row: &Selected| self.find(row.list).is_some_and(|it| input.is_in(it));
        is_extended || now.iter().all(|row| old.contains(&row.name) || was_chosen(row))
    }
}
