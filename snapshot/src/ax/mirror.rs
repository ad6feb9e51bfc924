//! Our copy of one document's accessibility tree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Arena, AxNode, Id, Kind, Span};
use crate::State;

#[derive(Default)]
pub(crate) struct Mirror {
    arena: Arena,
    index: FxHashMap<Id, u32>,
    parents: FxHashMap<Id, Id>,
    root: Id,
    size_when_compact: usize,
    changed: bool,
}

/// One way in which a newer node is not what the mirror had.
#[derive(Debug, PartialEq)]
pub(crate) enum Difference {
    /// Its name, value, address or focus.
    Text(Id),
    /// Its role or a state, which its descendants may inherit.
    Nature(Id),
    Children(Id),
    /// A child that its parent did not have, and the parent that did, if any.
    Arrived {
        child: Id,
        from: Option<Id>,
    },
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
        Self { size_when_compact: arena.size(), arena, index, parents, root, changed: false }
    }

    /// A mirror of which only the root's id is known.
    pub(crate) fn below(root: Id) -> Self {
        Self { root, ..Self::default() }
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

    /// In no order. Some may have left the tree.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &AxNode> {
        self.index.values().map(|at| &self.arena.nodes[*at as usize])
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.arena.text(span)
    }

    pub(crate) fn children(&self, id: Id) -> &[Id] {
        self.get(id).map_or(&[], |node| self.arena.children(node))
    }

    /// The texts of a `::before` or `::after`.
    pub(crate) fn generated_texts(&self, pseudo: Id) -> impl Iterator<Item = &str> {
        let generated = self.children(pseudo).iter().filter(|id| **id < 0);
        let texts = generated.filter_map(|id| self.get(*id)).filter(|node| node.kind == Kind::Text);
        texts.map(|node| self.text(node.name))
    }

    /// The parents up to the root, for a node that is still in the tree.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.parent(id), |id| self.parent(*id)).take(self.len())
    }

    pub(crate) fn parent(&self, id: Id) -> Option<Id> {
        self.parents.get(&id).copied()
    }

    pub(crate) fn is_attached(&self, id: Id) -> bool {
        self.get(id).is_some() && self.is_listed(id)
    }

    /// Whether the tree has a place for a node, which may not have been fetched yet.
    pub(crate) fn is_listed(&self, id: Id) -> bool {
        self.ancestors(id).last().unwrap_or(id) == self.root
    }

    /// Whether Chrome has a node for an element, and does not ignore it.
    pub(crate) fn exposes(&self, id: Id) -> bool {
        self.get(id).is_some_and(|node| node.kind != Kind::Ignored) && self.is_attached(id)
    }

    /// Visits `top` and what is below it, parents first. `visit` says whether to go deeper.
    fn walk(&self, top: Id, mut visit: impl FnMut(&AxNode) -> bool) {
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
    pub(crate) fn update(&mut self, newer: &Arena) -> Vec<Difference> {
        let mut differences = Vec::new();
        for node in &newer.nodes {
            let before = differences.len();
            let old = self.get(node.id).copied();
            differences.extend(old.and_then(|old| self.compare(&old, newer, node)));
            self.relink(node.id, newer.children(node), &mut differences);
            if old.is_none() || differences.len() > before {
                let at = self.arena.copy(newer, node);
                self.index.insert(node.id, at);
                self.changed = true;
            }
        }
        differences
    }

    fn compare(&self, old: &AxNode, newer: &Arena, node: &AxNode) -> Option<Difference> {
        let nature = |one: &AxNode| (one.kind, one.level, one.states.without(State::Active));
        if nature(old) != nature(node) {
            return Some(Difference::Nature(node.id));
        }
        let is_same = old.texts().map(|span| self.text(span))
            == node.texts().map(|span| newer.text(span))
            && (old.range, old.states) == (node.range, node.states);
        (!is_same).then_some(Difference::Text(node.id))
    }

    fn relink(&mut self, parent: Id, children: &[Id], differences: &mut Vec<Difference>) {
        let is_ours = |child: &Id| self.parent(*child) == Some(parent);
        if self.children(parent) == children && children.iter().all(is_ours) {
            return;
        }
        differences.push(Difference::Children(parent));
        let mut former: FxHashSet<Id> = self.children(parent).iter().copied().collect();
        for &child in children {
            let from = self.parents.insert(child, parent).filter(|from| *from != parent);
            if !former.remove(&child) {
                differences.push(Difference::Arrived { child, from });
            }
        }
        for gone in former {
            if self.parent(gone) == Some(parent) {
                self.parents.remove(&gone);
            }
        }
    }

    /// Drops replaced and unreachable nodes, once they take as much room as the rest.
    pub(crate) fn compact(&mut self) {
        if self.arena.size() < self.size_when_compact * 2 + (64 << 10) {
            return;
        }
        *self = Self::new(self.reachable());
    }

    /// A copy of the nodes that are in the tree, the root first.
    fn reachable(&self) -> Arena {
        let mut arena = Arena::default();
        self.walk(self.root, |node| {
            arena.copy(&self.arena, node);
            true
        });
        arena
    }
}

impl AxNode {
    /// Whether a call for its parent's relatives brings its children too.
    pub(crate) fn is_passed_through(&self) -> bool {
        self.kind == Kind::Ignored || self.dom == 0
    }
}

impl Arena {
    fn size(&self) -> usize {
        size_of_val(&self.nodes[..]) + self.text.len() + size_of_val(&self.children[..])
    }
}
