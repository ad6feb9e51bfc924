//! Our copy of one document's accessibility tree, and which parts of it Chrome keeps current.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Arena, AxNode, Id, Kind, Span};
use crate::State;

#[derive(Default)]
pub(crate) struct Mirror {
    arena: Arena,
    index: FxHashMap<Id, u32>,
    parents: FxHashMap<Id, Id>,
    root: Id,
    /// Nodes whose present children were fetched in the way that makes Chrome report changes.
    watched: FxHashSet<Id>,
    size_when_compact: usize,
    changed: bool,
}

/// What a batch of newer nodes did to the mirror.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) changed: Vec<Id>,
    /// Children that their parents did not have before.
    pub(crate) arrived: Vec<Id>,
}

impl Mirror {
    /// The first node of `arena` is the root.
    pub(crate) fn new(arena: Arena) -> Self {
        let root = arena.nodes.first().map_or(0, |node| node.id);
        let index: FxHashMap<_, _> =
            arena.nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect();
        let mut parents = FxHashMap::with_capacity_and_hasher(index.len(), Default::default());
        for node in &arena.nodes {
            parents.extend(arena.children(node).iter().map(|child| (*child, node.id)));
        }
        Self {
            size_when_compact: arena.size(),
            arena,
            index,
            parents,
            root,
            watched: FxHashSet::default(),
            changed: false,
        }
    }

    /// Takes a whole new tree. Chrome goes on reporting the children that it was reporting.
    pub(crate) fn replace(&mut self, arena: Arena) {
        let old = std::mem::replace(self, Self::new(arena));
        let unchanged =
            |id: &Id| self.get(*id).is_some() && old.children(*id) == self.children(*id);
        self.watched = old.watched.iter().copied().filter(unchanged).collect();
    }

    /// Whether any update has made a difference since this was last asked.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn root(&self) -> Id {
        self.root
    }

    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    pub(crate) fn get(&self, id: Id) -> Option<&AxNode> {
        self.index.get(&id).map(|at| &self.arena.nodes[*at as usize])
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.arena.text(span)
    }

    pub(crate) fn children(&self, id: Id) -> &[Id] {
        self.get(id).map_or(&[], |node| self.arena.children(node))
    }

    /// The parents up to the root, for a node that is still in the tree.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.parent(id), |id| self.parent(*id)).take(self.len())
    }

    pub(crate) fn parent(&self, id: Id) -> Option<Id> {
        self.parents.get(&id).copied()
    }

    pub(crate) fn is_attached(&self, id: Id) -> bool {
        self.get(id).is_some() && self.ancestors(id).last().unwrap_or(id) == self.root
    }

    /// Visits `top` and what is below it, parents first. `visit` says whether to go deeper.
    pub(crate) fn walk(&self, top: Id, mut visit: impl FnMut(&AxNode) -> bool) {
        // The budget ends the walk even if the browser sent a cycle.
        let mut stack = vec![top];
        let mut budget = self.len() * 2;
        while let (Some(id), 1..) = (stack.pop(), budget) {
            let Some(node) = self.get(id) else { continue };
            budget -= 1;
            if visit(node) {
                stack.extend(self.arena.children(node).iter().rev());
            }
        }
    }

    /// Takes in newer versions of some nodes.
    pub(crate) fn update(&mut self, newer: &Arena, effects: &mut Effects) {
        for node in &newer.nodes {
            let children = newer.children(node);
            let old = self.get(node.id).copied();
            let same_children = self.children(node.id) == children;
            self.parents.extend(children.iter().map(|child| (*child, node.id)));
            if let Some(old) = &old {
                let same_text = old.texts().map(|span| self.text(span))
                    == node.texts().map(|span| newer.text(span))
                    && old.range == node.range;
                let same_role = (old.kind, old.level) == (node.kind, node.level);
                if same_children && same_text && same_role && old.states == node.states {
                    continue;
                }
                // Chrome does not report what descendants inherit from these.
                if !same_role
                    || old.states.without(State::Active) != node.states.without(State::Active)
                {
                    self.invalidate(node.id);
                }
            }
            if !same_children {
                self.relink(node.id, children, old.is_some().then_some(&mut effects.arrived));
            }
            let at = self.arena.copy(newer, node);
            self.index.insert(node.id, at);
            effects.changed.push(node.id);
            self.changed = true;
        }
    }

    /// Takes in an event. When Chrome rebuilds a child under its old id, as it does for a table row
    /// that is hidden, it announces only the parent, which looks as it did.
    pub(crate) fn update_announced(&mut self, newer: &Arena, effects: &mut Effects) {
        self.update(newer, effects);
        for parent in newer.nodes.iter().filter(|node| !node.children.is_empty()) {
            self.invalidate_children(parent.id);
            effects.changed.push(parent.id);
        }
    }

    fn relink(&mut self, parent: Id, children: &[Id], mut arrived: Option<&mut Vec<Id>>) {
        let mut former: FxHashSet<Id> = self.children(parent).iter().copied().collect();
        for child in children {
            if !former.remove(child) {
                // It may be a node that we knew elsewhere, or before it was hidden.
                self.invalidate(*child);
                self.watched.remove(&parent);
                arrived.iter_mut().for_each(|arrived| arrived.push(*child));
            }
        }
        for gone in former {
            if self.parent(gone) == Some(parent) {
                self.parents.remove(&gone);
            }
        }
    }

    /// Takes in the reply to `getChildAXNodes`, which reaches through ignored children too.
    pub(crate) fn update_children(&mut self, parent: Id, children: &Arena, effects: &mut Effects) {
        self.update(children, effects);
        self.note_watched(parent, children);
    }

    /// Like `update_children`, for a mirror that is filled once, in any order.
    pub(crate) fn add_children(&mut self, parent: Id, children: &Arena) {
        self.add(children);
        self.note_watched(parent, children);
    }

    /// Like `update`, for a mirror that is filled once.
    pub(crate) fn add(&mut self, nodes: &Arena) {
        let watched = std::mem::take(&mut self.watched);
        self.update(nodes, &mut Effects::default());
        self.watched = watched;
    }

    fn note_watched(&mut self, parent: Id, children: &Arena) {
        self.watched.insert(parent);
        self.watched.extend(children.nodes.iter().filter(|n| n.is_passed_through()).map(|n| n.id));
    }

    /// Has everything below `top` fetched again.
    pub(crate) fn invalidate(&mut self, top: Id) {
        let mut watched = std::mem::take(&mut self.watched);
        if !watched.is_empty() {
            self.walk(top, |node| {
                watched.remove(&node.id);
                true
            });
        }
        self.watched = watched;
    }

    /// Has the children of `parent` fetched again.
    pub(crate) fn invalidate_children(&mut self, parent: Id) {
        self.watched.remove(&parent);
    }

    pub(crate) fn invalidate_all(&mut self) {
        self.watched.clear();
    }

    /// The nodes whose children must be fetched, parents first, among those that are `wanted`.
    pub(crate) fn unwatched(&self, mut wanted: impl FnMut(&AxNode) -> bool) -> Vec<Id> {
        let mut calls = Vec::new();
        let mut covered = FxHashSet::default();
        self.walk(self.root, |node| {
            if node.children.is_empty() || !wanted(node) {
                return false;
            }
            let comes_along = node.is_passed_through()
                && self.parent(node.id).is_some_and(|parent| covered.contains(&parent));
            if comes_along || !self.watched.contains(&node.id) {
                covered.insert(node.id);
                calls.extend((!comes_along).then_some(node.id));
            }
            true
        });
        calls
    }

    /// Drops replaced and unreachable nodes, once they take as much room as the rest.
    pub(crate) fn compact(&mut self) {
        if self.arena.size() < self.size_when_compact * 2 + (64 << 10) {
            return;
        }
        self.replace(self.reachable());
    }

    /// A copy of the nodes that are in the tree, the root first.
    pub(crate) fn reachable(&self) -> Arena {
        let mut arena = Arena::default();
        self.walk(self.root, |node| {
            arena.copy(&self.arena, node);
            true
        });
        arena
    }
}

impl AxNode {
    fn is_passed_through(&self) -> bool {
        self.kind == Kind::Ignored || self.dom == 0
    }
}

impl Arena {
    fn size(&self) -> usize {
        size_of_val(&self.nodes[..]) + self.text.len() + size_of_val(&self.children[..])
    }
}
