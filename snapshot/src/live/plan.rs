//! Decides which calls bring the mirror up to date, a round at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::Limits;
use crate::ax::{Arena, Difference, Kind, Mirror};
use crate::model::Id;

/// One call takes Chrome about as long as this many nodes of a reply.
pub(crate) const CALL_COST: usize = 4;
/// The client holds only so many commands.
const MAX_CALLS_PER_ROUND: usize = 20_000;

/// How much is fetched for a node. Each includes those before it, and the node's ancestors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    Node,
    /// Its own texts, and its generated content.
    Children,
    Subtree,
}

/// One question to Chrome, by backend id. Neither needs the `Accessibility` domain, which crashes
/// the tab if it is turned on in a session that has read a document that has since gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fetch {
    /// A node, its ancestors, and its children, on through those that Chrome ignores.
    Relatives(Id),
    Node(Id),
}

#[derive(Default)]
pub(crate) struct Round {
    /// Parents first.
    pub(crate) calls: Vec<Fetch>,
    /// In nodes of a reply.
    pub(crate) cost: usize,
}

/// What may be out of date, and what has been fetched since the table was.
#[derive(Default)]
pub(crate) struct DirtySet {
    /// These are fetched with their ancestors, whose names and children may follow from them.
    nodes: FxHashSet<Id>,
    /// These are fetched alone, and lead further only if they turn out to differ.
    probes: FxHashSet<Id>,
    parents: FxHashSet<Id>,
    subtrees: FxHashSet<Id>,
    /// Rows that the mirror lacks and Chrome is likely to have. To ask at once saves a round for each level.
    guesses: Vec<Id>,
    /// What the latest calls for relatives should bring, unless it has moved or gone.
    expected: Vec<Id>,
    /// The nodes that Chrome turned out not to have.
    gone: Vec<Id>,
    /// The nodes whose relatives have been asked for.
    asked: FxHashSet<Id>,
    fresh: FxHashSet<Id>,
    probed: FxHashSet<Id>,
    surprises: FxHashSet<Id>,
}

/// The nearest ancestor that a call for relatives can be made on, and that brings this node.
fn owner_of(mirror: &Mirror, id: Id) -> Option<Id> {
    mirror.ancestors(id).find(|it| mirror.get(*it).is_some_and(|node| !node.is_passed_through()))
}

/// The children that a call for relatives brings.
fn brought_by(mirror: &Mirror, owner: Id) -> Vec<Id> {
    let mut brought = mirror.children(owner).to_vec();
    let mut next = 0;
    while let Some(&id) = brought.get(next).filter(|_| next <= mirror.len()) {
        if mirror.get(id).is_some_and(|node| node.is_passed_through()) {
            brought.extend(mirror.children(id));
        }
        next += 1;
    }
    brought
}

impl DirtySet {
    pub(crate) fn add(&mut self, id: Id, extent: Extent) {
        self.nodes.insert(id);
        match extent {
            Extent::Node => {}
            Extent::Children => drop(self.parents.insert(id)),
            Extent::Subtree => drop(self.subtrees.insert(id)),
        }
    }

    pub(crate) fn guess(&mut self, id: Id) {
        self.guesses.push(id);
    }

    pub(crate) fn probe(&mut self, id: Id) {
        self.probes.insert(id);
        self.probed.insert(id);
    }

    pub(crate) fn probe_subtree(&mut self, id: Id) {
        self.probe(id);
        self.subtrees.insert(id);
    }

    /// The probed nodes that have turned out to differ, on which others may depend.
    pub(crate) fn take_surprises(&mut self) -> FxHashSet<Id> {
        std::mem::take(&mut self.surprises)
    }

    /// For when the page may have changed since the last round.
    pub(crate) fn forget_fetched(&mut self) {
        self.asked.clear();
        self.fresh.clear();
    }

    /// The calls that are due now. When there are none, the mirror is up to date.
    pub(crate) fn plan(&mut self, mirror: &Mirror, limits: &Limits<'_>) -> Round {
        let mut round = self.plan_for_gone(mirror, limits);
        let mut wanted = self.take_wanted(mirror, limits);
        let depth = |id: Id| mirror.ancestors(id).count();
        let mut owners = FxHashMap::default();
        for owner in wanted.iter().filter_map(|id| owner_of(mirror, *id)) {
            owners.entry(owner).or_insert_with(|| depth(owner));
        }
        let mut owners = Vec::from_iter(owners.into_iter().map(|(id, depth)| (depth, id)));
        owners.sort_unstable();
        for (depth, owner) in owners.into_iter().rev() {
            let children = brought_by(mirror, owner);
            // Generated content has no id to ask by.
            let is_needed = children.iter().any(|id| *id < 0 && wanted.contains(id));
            let cost = CALL_COST + depth + children.len();
            let mut covered = [children, vec![owner], mirror.ancestors(owner).collect()].concat();
            covered.retain(|id| wanted.contains(id));
            let is_worth_it = is_needed || covered.len() * (CALL_COST + 1) > cost;
            if is_worth_it && limits.allow_relatives(mirror, owner) && self.asked.insert(owner) {
                for id in &covered {
                    wanted.remove(id);
                }
                self.expected.extend(covered);
                round.calls.push(Fetch::Relatives(owner));
                round.cost += cost;
            }
        }
        round.calls.reverse();
        let mut singles =
            Vec::from_iter(wanted.into_iter().filter(|id| *id > 0).map(|id| (depth(id), id)));
        singles.sort_unstable();
        let guesses = self.guesses.drain(..).filter(|id| limits.allow(mirror, *id));
        for id in singles.into_iter().map(|(_, id)| id).chain(guesses) {
            if round.calls.len() >= MAX_CALLS_PER_ROUND {
                self.probes.insert(id);
            } else if self.fresh.insert(id) {
                round.calls.push(Fetch::Node(id));
                round.cost += CALL_COST + 1;
            }
        }
        round
    }

    /// A node that its parent still lists was replaced between two calls. One call for both cannot
    /// be overtaken again.
    fn plan_for_gone(&mut self, mirror: &Mirror, limits: &Limits<'_>) -> Round {
        let mut round = Round::default();
        let mut owners = FxHashSet::default();
        for id in std::mem::take(&mut self.gone) {
            let is_torn = |parent: &Id| self.fresh.contains(parent) && mirror.is_attached(*parent);
            let Some(parent) = mirror.parent(id).filter(is_torn) else { continue };
            match owner_of(mirror, id).filter(|owner| limits.allow_relatives(mirror, *owner)) {
                Some(owner) => drop(owners.insert(owner)),
                None => drop(self.fresh.remove(&parent)),
            }
        }
        for owner in owners {
            round.calls.push(Fetch::Relatives(owner));
            round.cost +=
                CALL_COST + mirror.ancestors(owner).count() + brought_by(mirror, owner).len();
        }
        round
    }

    fn take_wanted(&mut self, mirror: &Mirror, limits: &Limits<'_>) -> FxHashSet<Id> {
        let mut wanted = FxHashSet::default();
        for id in self.nodes.drain().filter(|id| mirror.is_listed(*id)) {
            let lineage = std::iter::once(id).chain(mirror.ancestors(id));
            lineage.take_while(|id| wanted.insert(*id)).for_each(drop);
        }
        let is_own = |id: &&Id| {
            mirror.get(**id).is_none_or(|node| {
                matches!(node.kind, Kind::Text | Kind::LineBreak | Kind::ListMarker)
                    || mirror.children(node.id).iter().any(|child| *child < 0)
            })
        };
        let own = self.parents.drain().flat_map(|id| mirror.children(id).iter().filter(is_own));
        let mut stack = Vec::from_iter(self.subtrees.drain().chain(own.copied()));
        stack.retain(|id| mirror.is_listed(*id));
        let mut seen = FxHashSet::default();
        while let Some(id) = stack.pop() {
            if seen.insert(id) && limits.allow(mirror, id) {
                stack.extend(mirror.children(id));
            }
        }
        wanted.extend(self.expected.drain(..).filter(|id| mirror.is_listed(*id)));
        wanted.extend(seen.into_iter().chain(self.probes.drain()));
        wanted.retain(|id| !self.fresh.contains(id) && limits.allow(mirror, *id));
        wanted
    }

    /// Takes in a round's replies. Each is empty where the node has gone.
    pub(crate) fn apply(&mut self, mirror: &mut Mirror, replies: Vec<(Fetch, Arena)>) {
        let mut unplaced = FxHashMap::default();
        for (call, mut reply) in replies {
            let (Fetch::Node(id) | Fetch::Relatives(id)) = call;
            // Around a node that is not in its tree, Chrome lists children that are not there.
            if reply.nodes.first().is_none_or(|node| node.id != id || node.kind == Kind::Ignored) {
                reply.nodes.retain(|node| node.id == id);
                reply.nodes.truncate(1);
            }
            if reply.nodes.is_empty() {
                self.fresh.insert(id);
                self.gone.push(id);
                self.nodes.extend(mirror.parent(id));
                self.note_surprise(id, mirror.is_attached(id));
            } else if mirror.is_listed(id) || reply.nodes.len() > 1 {
                self.take_in(mirror, reply, &mut unplaced);
            } else {
                unplaced.insert(id, reply);
            }
        }
        for (id, reply) in unplaced {
            // Should the tree turn out to have it after all, it is asked for again.
            self.note_surprise(id, reply.nodes.iter().any(|node| node.kind != Kind::Ignored));
            self.fresh.remove(&id);
        }
    }

    fn note_surprise(&mut self, id: Id, differs: bool) {
        if differs && self.probed.remove(&id) {
            self.surprises.insert(id);
        }
    }

    fn take_in(&mut self, mirror: &mut Mirror, reply: Arena, unplaced: &mut FxHashMap<Id, Arena>) {
        let mut replies = vec![reply];
        while let Some(reply) = replies.pop() {
            self.fresh.extend(reply.nodes.iter().map(|node| node.id));
            for difference in mirror.update(&reply) {
                let (id, extent) = match difference {
                    Difference::Text(id) | Difference::Children(id) => (id, Extent::Node),
                    Difference::Nature(id) => (id, Extent::Subtree),
                    Difference::Arrived { child, from } => {
                        replies.extend(unplaced.remove(&child));
                        self.nodes.extend(from);
                        (child, Extent::Subtree)
                    }
                };
                self.add(id, extent);
                self.note_surprise(id, true);
            }
        }
    }
}

#[cfg(test)]
mod tests;
