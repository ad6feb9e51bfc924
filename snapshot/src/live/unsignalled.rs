//! The nodes that can change though no row of the table does.

use rustc_hash::FxHashSet;

use super::plan::DirtySet;
use crate::ax::Mirror;
use crate::dom::style::Overflow;
use crate::dom::table::DomNode;
use crate::dom::table::Table;
use crate::model::Id;

/// Those that change with no sign at all, and so are asked about in every read.
#[derive(Default)]
pub(crate) struct Polls {
    /// `ElementInternals` can give a custom element any role, name or state.
    nodes: Vec<Id>,
    /// A player's controls, an image map's areas, and a carousel's buttons and markers.
    subtrees: Vec<Id>,
}

impl Polls {
    pub(crate) fn of(table: &Table, mirror: &Mirror) -> Self {
        let mut polls = Self::default();
        for node in table.nodes().filter(|node| node.style().is_drawn) {
            if node.state().is_some_and(|state| state.is_custom || state.is_opaque) {
                polls.nodes.push(node.id());
            }
            let is_media = matches!(node.tag(), "video" | "audio" | "object" | "embed");
            if is_media || (node.tag() == "img" && node.has("usemap")) {
                polls.subtrees.push(node.id());
            }
            if node.style().scroll_parts.is_empty() {
                continue;
            }
            for holder in node.lineage().filter(|it| mirror.is_attached(it.id())).take(2) {
                let rows: FxHashSet<Id> = holder.descendants().map(DomNode::id).collect();
                polls.nodes.push(holder.id());
                polls
                    .subtrees
                    .extend(mirror.children(holder.id()).iter().filter(|id| !rows.contains(id)));
            }
        }
        polls
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len() + self.subtrees.len()
    }

    pub(crate) fn add_to(&self, dirty: &mut DirtySet) {
        self.nodes.iter().for_each(|id| dirty.probe(*id));
        self.subtrees.iter().for_each(|id| dirty.probe_subtree(*id));
    }
}

/// Those that may change with any layout: whether a table is one for data, whether a scroller takes
/// the focus, and what the focus has selected.
pub(crate) fn add_layout_dependent(table: &Table, mirror: &Mirror, dirty: &mut DirtySet) {
    for node in table.nodes().filter(|node| node.style().is_drawn) {
        let scrolls = node.style().overflow.contains(&Overflow::Scrolls) && node.field().is_none();
        if scrolls || node.tag() == "table" || node.key() == table.document.focus {
            dirty.probe(node.id());
        }
        // Chrome leaves a box's label out while the box is shown, and catches up at some later layout.
        let Some(control) = node.state().and_then(|state| state.control.as_ref()) else { continue };
        if control.field.as_ref().is_some_and(|it| matches!(&*it.r#type, "checkbox" | "radio")) {
            let is_shown = table.get(control.key).is_some_and(|input| mirror.exposes(input.id()));
            let texts = node.children().filter(|it| !it.is_element() && !it.is_blank());
            texts
                .filter(|text| mirror.exposes(text.id()) == is_shown)
                .for_each(|it| dirty.probe(it.id()));
        }
    }
}
