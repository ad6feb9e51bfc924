//! Gives a place in the tree to elements that Chrome leaves out, such as a `<span>` with
//! only a pointer cursor, or an empty canvas.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ax::{AxNode, Mirror};
use super::dom_facts::DomFacts;
use crate::model::Id;

#[derive(Default)]
pub(super) struct Insertions {
    /// Lists of children that replace the mirror's.
    children: FxHashMap<Id, Vec<Id>>,
    parents: FxHashMap<Id, Id>,
    added: FxHashSet<Id>,
}

impl Insertions {
    pub(super) fn new(mirror: &Mirror, all_facts: &[DomFacts]) -> Self {
        let mut insertions = Self::default();
        for facts in
            all_facts.iter().filter(|facts| facts.needs_node() && !mirror.is_attached(facts.node))
        {
            if insertions.wrap(mirror, facts).is_none() {
                insertions.insert(mirror, facts);
            }
        }
        insertions
    }

    pub(super) fn node(&self, id: Id) -> Option<AxNode> {
        self.added.contains(&id).then(|| AxNode::absent(id))
    }

    pub(super) fn children<'a>(&'a self, mirror: &'a Mirror, id: Id) -> &'a [Id] {
        self.children.get(&id).map_or_else(|| mirror.children(id), Vec::as_slice)
    }

    fn parent(&self, mirror: &Mirror, id: Id) -> Option<Id> {
        self.parents
            .get(&id)
            .copied()
            .or_else(|| mirror.parent(id).filter(|_| mirror.is_attached(id)))
    }

    fn children_mut(&mut self, mirror: &Mirror, id: Id) -> &mut Vec<Id> {
        self.children.entry(id).or_insert_with(|| mirror.children(id).to_vec())
    }

    /// Puts the element around those of its descendants that are in the tree.
    fn wrap(&mut self, mirror: &Mirror, facts: &DomFacts) -> Option<()> {
        let parent = facts.inner.iter().find_map(|id| self.parent(mirror, *id))?;
        let siblings = self.children_mut(mirror, parent);
        let first = siblings.iter().position(|id| facts.inner.contains(id))?;
        let nearby = &siblings[first..siblings.len().min(first + facts.inner.len() * 2)];
        let last = first + nearby.iter().rposition(|id| facts.inner.contains(id))?;
        let inside: Vec<Id> = siblings.splice(first..=last, [facts.node]).collect();
        self.parents.extend(inside.iter().map(|id| (*id, facts.node)));
        self.adopt(facts.node, parent, inside);
        Some(())
    }

    /// Puts the element after the nearest thing before it that is in the tree.
    fn insert(&mut self, mirror: &Mirror, facts: &DomFacts) -> Option<()> {
        let (anchor, is_ancestor, anchors_parent) = facts
            .before
            .iter()
            .find_map(|(id, is_ancestor)| Some((*id, *is_ancestor, self.parent(mirror, *id)?)))?;
        let parent = if is_ancestor { anchor } else { anchors_parent };
        let siblings = self.children_mut(mirror, parent);
        let at = siblings.iter().position(|id| *id == anchor).map_or(0, |at| at + 1);
        siblings.insert(at, facts.node);
        self.adopt(facts.node, parent, Vec::new());
        Some(())
    }

    fn adopt(&mut self, id: Id, parent: Id, children: Vec<Id>) {
        self.added.insert(id);
        self.parents.insert(id, parent);
        self.children.insert(id, children);
    }
}
