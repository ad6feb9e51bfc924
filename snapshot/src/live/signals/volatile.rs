//! The elements that are not plain, and so are fetched again with no sign of a change in them.

use crate::browser::dom_scan::VolatileNodes;
use crate::live::plan::{DirtySet, Extent};
use crate::model::state::States;
use crate::tree::ax::{Kind, Mirror};

/// Past this many, custom elements that say nothing wait for some other sign of life.
const MAX_CUSTOM_ELEMENTS_POLLED: usize = 200;

/// `ElementInternals` and a player's controls change with no sign at all, so this is for every read.
pub(in crate::live) fn add_unobservable(
    dirty: &mut DirtySet,
    mirror: &Mirror,
    volatile: &VolatileNodes,
) {
    let are_few = volatile.custom.len() <= MAX_CUSTOM_ELEMENTS_POLLED;
    for &id in &volatile.custom {
        let speaks = mirror.get(id).is_some_and(|node| {
            !matches!(node.kind, Kind::Ignored | Kind::Block)
                || !node.name.is_empty()
                || node.states.has(States::FOCUSABLE)
        });
        if are_few || speaks {
            dirty.probe(id);
        }
    }
    for &id in &volatile.media {
        dirty.probe_subtree(id);
    }
}

/// For when anything at all has happened. `is_reshaped` says that it was more than text or state.
pub(in crate::live) fn add_dependent(
    dirty: &mut DirtySet,
    volatile: &VolatileNodes,
    is_reshaped: bool,
) {
    for &id in volatile.related.iter().chain(&volatile.custom) {
        dirty.probe(id);
    }
    for &id in volatile.counting.iter().filter(|_| is_reshaped) {
        dirty.add(id, Extent::Subtree);
    }
}
