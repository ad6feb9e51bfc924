//! Which nodes must be fetched again by themselves.

use rustc_hash::FxHashSet;

use super::change_log::{Extent, Note, Observed};
use crate::browser::script::WithNodes;
use crate::model::Id;
use crate::model::state::States;
use crate::tree::ax::Mirror;

/// Holds backend ids.
#[derive(Default)]
pub(super) struct DirtySet(FxHashSet<Id>);

impl DirtySet {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn take(&mut self) -> FxHashSet<Id> {
        std::mem::take(&mut self.0)
    }

    pub(super) fn add(&mut self, mirror: &mut Mirror, id: Id) {
        match mirror.get(id).filter(|_| id != mirror.root() && mirror.is_attached(id)) {
            Some(node) if node.dom != 0 => drop(self.0.insert(node.dom)),
            Some(_) => {
                mirror.parent(id).into_iter().for_each(|parent| mirror.invalidate_children(parent))
            }
            None => {}
        }
    }

    /// Chrome does not always announce that a name made from content has changed.
    fn add_if_named(&mut self, mirror: &mut Mirror, id: Id) {
        let named = mirror.get(id).is_some_and(|node| {
            !node.name.is_empty()
                || !node.value.is_empty()
                || node.states.has(States::FOCUSABLE)
                || node.kind.role().takes_name_from_content()
        });
        if named {
            self.add(mirror, id);
        }
    }

    pub(super) fn add_named_ancestors(
        &mut self,
        mirror: &mut Mirror,
        of: impl IntoIterator<Item = Id>,
    ) {
        let mut ancestors = FxHashSet::default();
        for id in of {
            mirror.ancestors(id).take_while(|ancestor| ancestors.insert(*ancestor)).for_each(drop);
        }
        ancestors.into_iter().for_each(|ancestor| self.add_if_named(mirror, ancestor));
    }

    pub(super) fn add_observed(&mut self, mirror: &mut Mirror, observed: &WithNodes<Observed>) {
        let ids = &observed.nodes;
        let notes = &observed.value.notes;
        for (&id, &Note { extent, may_appear, parent }) in ids.iter().zip(notes) {
            if may_appear && !mirror.is_attached(id) {
                let above =
                    std::iter::successors(parent, |at| notes.get(*at)?.parent).take(notes.len());
                let holder = above.filter_map(|at| ids.get(at)).find(|id| mirror.is_attached(**id));
                if let Some(&holder) = holder {
                    self.add(mirror, holder);
                    mirror.invalidate_children(holder);
                }
            }
            match extent {
                Extent::Ancestor => self.add_if_named(mirror, id),
                Extent::Node | Extent::Subtree => self.add(mirror, id),
            }
            if extent == Extent::Subtree {
                mirror.invalidate(id);
            }
        }
    }
}
