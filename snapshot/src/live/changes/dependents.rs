//! From the marked rows to Chrome's nodes for them, and for all that depends on them.

use rustc_hash::FxHashSet;

use super::{Marks, partners};
use crate::ax::Mirror;
use crate::dom::table::DomNode;
use crate::live::plan::{DirtySet, Extent};

/// Chrome's tree for these does not follow their DOM, so any change inside touches all of it.
fn is_opaque(node: &DomNode<'_>) -> bool {
    matches!(
        node.tag(),
        "select" | "svg" | "math" | "canvas" | "object" | "ruby" | "video" | "audio"
    )
}

impl<'a> Marks<'a> {
    fn marked(&self) -> Vec<(DomNode<'a>, Extent)> {
        let mut all = Vec::from_iter(self.extents.iter().map(|(at, extent)| (*at, *extent)));
        all.sort_unstable();
        all.into_iter().filter_map(|(at, extent)| Some((self.table.at(at)?, extent))).collect()
    }

    pub(crate) fn add_to(mut self, dirty: &mut DirtySet, mirror: &Mirror) {
        let table = self.table;
        for node in table
            .nodes()
            .filter(|node| self.is_reshaped && node.style().counts())
            .collect::<Vec<_>>()
        {
            self.mark(node, Extent::Children);
        }
        for (node, _) in self.marked() {
            node.lineage().filter(is_opaque).last().inspect(|it| self.mark(*it, Extent::Subtree));
        }
        let mut is_affected = vec![false; if self.extents.is_empty() { 0 } else { table.len() }];
        let mut covering: Option<DomNode<'_>> = None;
        for (node, extent) in self.marked() {
            if covering.is_some_and(|top| top.contains(node)) {
                continue;
            }
            let inside =
                node.descendants().take(if extent == Extent::Subtree { usize::MAX } else { 0 });
            for affected in node.lineage().chain(inside) {
                is_affected[affected.position()] = true;
            }
            covering = Some(node).filter(|_| extent == Extent::Subtree).or(covering);
            add_row(node, extent, dirty, mirror);
        }
        let related =
            table.nodes().take(is_affected.len()).filter_map(|it| Some((it, it.state()?)));
        let relations = Vec::from_iter(related.flat_map(|(node, state)| {
            partners(state).filter_map(move |(name, key)| Some((node, name, table.get(key)?)))
        }));
        // What an element owns or is named by is part of the names around it.
        for (node, name, partner) in &relations {
            if matches!(*name, "aria-owns" | "aria-labelledby") && is_affected[partner.position()] {
                node.lineage().for_each(|it| is_affected[it.position()] = true);
            }
        }
        for (node, name, partner) in relations {
            if is_affected[node.position()] || is_affected[partner.position()] {
                dirty.probe(node.id());
                dirty.probe(partner.id());
                let home = partner.parent().filter(|_| name == "aria-owns");
                home.inspect(|home| add_row(*home, Extent::Node, dirty, mirror));
            }
        }
    }
}

/// Chrome has no node for many an element, and what is in one then lies in the nearest that has.
fn add_row(node: DomNode<'_>, extent: Extent, dirty: &mut DirtySet, mirror: &Mirror) {
    let is_attached = |node: &DomNode<'_>| mirror.is_attached(node.id());
    if is_attached(&node) {
        dirty.add(node.id(), extent);
    } else {
        let holder = node.ancestors().find(is_attached).map_or(mirror.root(), DomNode::id);
        dirty.add(holder, extent.min(Extent::Children));
    }
    if extent != Extent::Subtree {
        return;
    }
    let mut unlikely = FxHashSet::default();
    for inner in node.subtree() {
        let is_in_unlikely =
            inner.parent().is_some_and(|parent| unlikely.contains(&parent.position()));
        let is_unlikely = is_in_unlikely
            || inner.is_aria_hidden()
            || (inner.is_element() && !inner.style().is_drawn);
        if is_attached(&inner) {
            dirty.add(inner.id(), Extent::Subtree);
        } else if !is_unlikely && inner.id() != 0 && may_have_a_node(inner) {
            dirty.guess(inner.id());
        }
        if is_unlikely || inner.tag() == "svg" {
            unlikely.insert(inner.position());
        }
    }
}

/// White space has a node only between two things of one line.
fn may_have_a_node(node: DomNode<'_>) -> bool {
    let flows = |it: DomNode<'_>| !it.is_element() || !it.style().is_block();
    !node.is_blank()
        || [node.previous_sibling(), node.next_sibling()].iter().all(|it| it.is_some_and(flows))
}
