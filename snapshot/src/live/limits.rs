//! What must not be fetched: a very long text, and what a view does not show.
//!
//! To describe a text node in any reply, Chrome first lists its drawn lines, in a time that grows
//! with the square of their number. So a long text comes from the DOM, and the nodes around it one by one.

use rustc_hash::FxHashSet;

use crate::ax::Mirror;
use crate::dom::table::DomNode;
use crate::dom::table::Table;
use crate::model::Id;
use crate::model::state::States;
use crate::tree::region::{Extent, Region};

#[derive(Default)]
pub(crate) struct Limits<'a> {
    region: Option<&'a Region>,
    long_texts: FxHashSet<Id>,
    long_text_areas: FxHashSet<Id>,
    /// The elements that hold either.
    holders: FxHashSet<Id>,
}

impl<'a> Limits<'a> {
    pub(crate) fn new(table: &Table, region: Option<&'a Region>) -> Self {
        let mut limits = Self { region, ..Self::default() };
        for node in table.nodes().filter(|node| node.is_long_text()) {
            let kind = if node.is_element() {
                &mut limits.long_text_areas
            } else {
                &mut limits.long_texts
            };
            kind.insert(node.id());
            limits.holders.extend(node.lineage().map(DomNode::id));
        }
        limits
    }

    pub(crate) fn allow_the_whole_tree(&self) -> bool {
        self.region.is_none() && self.holders.is_empty()
    }

    pub(super) fn allow_relatives(&self, mirror: &Mirror, id: Id) -> bool {
        self.holders.is_empty() || !(self.holders.contains(&id) || id == mirror.root())
    }

    pub(super) fn allow(&self, mirror: &Mirror, id: Id) -> bool {
        let is_in_area = || mirror.parent(id).is_some_and(|it| self.long_text_areas.contains(&it));
        if !self.holders.is_empty() && (self.long_texts.contains(&id) || is_in_area()) {
            return false;
        }
        // A field's value is all that is shown of it, but in an editor.
        let has = |id: Id, state| mirror.get(id).is_some_and(|node| node.states.has(state));
        let is_field = |id: Id| {
            has(id, States::PLAIN_TEXT)
                && has(id, States::FOCUSABLE)
                && !mirror
                    .ancestors(id)
                    .any(|it| has(it, States::RICH_TEXT) || has(it, States::PLAIN_TEXT))
        };
        if mirror.ancestors(id).take(2).any(is_field) {
            return false;
        }
        self.region.is_none_or(|region| {
            let around = || mirror.ancestors(id).find_map(|it| region.nodes.get(&it));
            let parent = around().map_or(Extent::Whole, |placed| placed.extent);
            region.extent(id.max(0), parent).is_some()
        })
    }
}
