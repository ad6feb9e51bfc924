//! Decides which calls bring the mirror up to date, a round at a time. Pure.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::model::Id;
use crate::tree::ax::{Arena, AxNode, Difference, Mirror};

/// With more ancestors than this to fetch, one call for them all is quicker.
const MAX_SINGLE_ANCESTORS: usize = 2;

/// How much is fetched for a node. Each includes those before it, and the node's ancestors.
#[derive(Debug, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub(super) enum Extent {
    Node,
    Children,
    Subtree,
}

/// One question to Chrome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fetch {
    /// By backend id.
    Node(Id),
    /// A node and its ancestors, by backend id.
    Lineage(Id),
    /// The children of a node, and on through those that Chrome ignores.
    Children(Id),
}

/// What may be out of date, and what has been fetched since the page last changed.
#[derive(Default)]
pub(super) struct DirtySet {
    /// These are fetched with their ancestors, whose names and children may follow from them.
    nodes: FxHashSet<Id>,
    /// These are fetched alone, and count as dirty only if they turn out to differ.
    probes: FxHashSet<Id>,
    parents: FxHashSet<Id>,
    subtrees: FxHashSet<Id>,
    /// Elements that Chrome's tree lacked, each with the nearest ancestor that it had.
    absent: Vec<(Id, Id)>,
    /// Elements that Chrome has a node for, whose place the mirror does not know.
    unplaced: FxHashSet<Id>,
    /// The ancestors that each call for a lineage should bring, unless the node has moved.
    expected: FxHashMap<Id, Vec<Id>>,
    fresh_nodes: FxHashSet<Id>,
    fresh_parents: FxHashSet<Id>,
}

impl DirtySet {
    pub(super) fn add(&mut self, id: Id, extent: Extent) {
        self.nodes.insert(id);
        match extent {
            Extent::Node => {}
            Extent::Children => drop(self.parents.insert(id)),
            Extent::Subtree => drop(self.subtrees.insert(id)),
        }
    }

    /// Its descendants may be anywhere below `holder`, unless it turns out to have a node by now.
    pub(super) fn add_absent(&mut self, id: Id, holder: Id) {
        self.absent.push((id, holder));
    }

    pub(super) fn probe(&mut self, id: Id) {
        self.probes.insert(id);
    }

    pub(super) fn probe_subtree(&mut self, id: Id) {
        self.probes.insert(id);
        self.subtrees.insert(id);
    }

    /// The calls that are due now. When there are none, the mirror is up to date.
    pub(super) fn plan(&mut self, mirror: &Mirror) -> Vec<Fetch> {
        let mut calls = self.plan_known(mirror);
        if calls.is_empty() && !self.absent.is_empty() {
            let absent = self.absent.drain(..).filter(|(id, _)| !mirror.is_attached(*id));
            self.subtrees.extend(absent.map(|(_, holder)| holder));
            calls = self.plan_known(mirror);
        }
        calls.sort_unstable();
        calls
    }

    fn plan_known(&mut self, mirror: &Mirror) -> Vec<Fetch> {
        let mut calls = Vec::new();
        let unplaced = self.unplaced.drain().filter(|id| !mirror.is_attached(*id));
        calls.extend(unplaced.map(Fetch::Lineage));
        self.expand_subtrees(mirror);
        self.plan_nodes(mirror, &mut calls);
        self.plan_children(mirror, &mut calls);
        let probes = self.probes.drain().filter(|id| self.fresh_nodes.insert(*id));
        calls.extend(probes.map(Fetch::Node));
        calls
    }

    fn expand_subtrees(&mut self, mirror: &Mirror) {
        let mut seen = FxHashSet::default();
        for top in self.subtrees.drain() {
            mirror.walk(top, |node| {
                let has_more = !mirror.children(node.id).is_empty() && seen.insert(node.id);
                self.parents.extend(has_more.then_some(node.id));
                has_more
            });
        }
    }

    fn plan_nodes(&mut self, mirror: &Mirror, calls: &mut Vec<Fetch>) {
        let attached = self.nodes.drain().filter(|id| mirror.is_attached(*id));
        let mut lineages: Vec<Vec<Id>> =
            attached.map(|id| [id].into_iter().chain(mirror.ancestors(id)).collect()).collect();
        lineages.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        for mut lineage in lineages {
            lineage.retain(|id| self.fresh_nodes.insert(*id));
            let dom = |id: &Id| mirror.get(*id).map(|node| node.dom).filter(|dom| *dom != 0);
            // Generated content has no id to ask by.
            let generated = lineage.iter().filter(|id| dom(id).is_none());
            self.parents.extend(generated.filter_map(|id| mirror.parent(*id)));
            let mut elements = lineage.iter().filter_map(dom);
            if lineage.len() > 1 + MAX_SINGLE_ANCESTORS {
                let Some(lowest) = elements.next() else { continue };
                calls.push(Fetch::Lineage(lowest));
                self.expected.insert(lowest, elements.collect());
            } else {
                calls.extend(elements.map(Fetch::Node));
            }
        }
    }

    fn plan_children(&mut self, mirror: &Mirror, calls: &mut Vec<Fetch>) {
        self.parents.retain(|id| !self.fresh_parents.contains(id) && mirror.is_attached(*id));
        let comes_along = |id: Id| {
            mirror.get(id).is_some_and(|node| node.is_passed_through())
                && mirror.parent(id).is_some_and(|parent| self.parents.contains(&parent))
        };
        for &id in self.parents.iter().filter(|id| !comes_along(**id)) {
            self.fresh_parents.insert(id);
            calls.push(Fetch::Children(id));
        }
    }

    /// Takes in a reply, or `None` where the node has gone.
    pub(super) fn apply(&mut self, mirror: &mut Mirror, call: Fetch, reply: Option<&Arena>) {
        let none = Arena::default();
        let nodes = reply.unwrap_or(&none);
        let got: FxHashSet<Id> = nodes.nodes.iter().map(|node| node.id).collect();
        if let Fetch::Lineage(dom) = call {
            for missed in self.expected.remove(&dom).into_iter().flatten() {
                if !got.contains(&missed) && self.fresh_nodes.remove(&missed) {
                    self.nodes.insert(missed);
                }
            }
        }
        let was_absent = |dom: Id| !mirror.is_attached(dom);
        match call {
            Fetch::Node(dom) if was_absent(dom) => {
                let is_shown = nodes.nodes.iter().any(|node| !node.is_passed_through());
                return self.unplaced.extend(is_shown.then_some(dom));
            }
            Fetch::Node(dom) | Fetch::Lineage(dom) if !got.contains(&dom) => {
                self.nodes.extend(mirror.parent(dom));
            }
            Fetch::Children(parent) if reply.is_none() => self.nodes.extend(mirror.parent(parent)),
            Fetch::Children(_) => {
                let is_covered = |node: &&AxNode| {
                    node.is_passed_through()
                        && nodes.children(node).iter().all(|id| got.contains(id))
                };
                self.fresh_parents
                    .extend(nodes.nodes.iter().filter(is_covered).map(|node| node.id));
            }
            Fetch::Node(_) | Fetch::Lineage(_) => {}
        }
        self.fresh_nodes.extend(got);
        for difference in mirror.update(nodes) {
            self.follow(difference, matches!(call, Fetch::Node(_)));
        }
    }

    fn follow(&mut self, difference: Difference, is_alone: bool) {
        match difference {
            // What a field holds is shown by nodes inside it.
            Difference::Text(id) if is_alone => self.add(id, Extent::Children),
            Difference::Text(id) => self.add(id, Extent::Node),
            Difference::Nature(id) => self.add(id, Extent::Subtree),
            Difference::Children(id) => self.add(id, Extent::Node),
            Difference::Arrived { child, parent, from } => {
                self.parents.insert(parent);
                self.subtrees.insert(child);
                self.nodes.extend(from);
            }
        }
    }
}

#[cfg(test)]
mod tests;
