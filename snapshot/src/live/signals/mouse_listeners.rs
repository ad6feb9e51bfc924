//! Chrome gives an element with a mouse listener a node, and makes a link of such an `<a>`.

use rustc_hash::FxHashSet;

use crate::browser::listeners::Listeners;
use crate::live::plan::{DirtySet, Extent};
use crate::model::Id;
use crate::tree::ax::Mirror;

#[derive(Default)]
pub(in crate::live) struct MouseListeners {
    listening: FxHashSet<Id>,
    /// Those that have begun or ceased to listen since the mirror had them.
    changed: FxHashSet<Id>,
}

impl MouseListeners {
    pub(in crate::live) fn observe(&mut self, listeners: &Listeners) {
        let now: FxHashSet<Id> = listeners.hearing_the_mouse().collect();
        self.changed.extend(now.symmetric_difference(&self.listening));
        self.listening = now;
    }

    pub(in crate::live) fn forget_changes(&mut self) {
        self.changed.clear();
    }

    /// For after the other changes are in the mirror, which most of these came or went with.
    pub(in crate::live) fn add_to(&mut self, dirty: &mut DirtySet, mirror: &Mirror) {
        for id in self.changed.drain() {
            if mirror.is_attached(id) {
                dirty.add(id, Extent::Node);
            } else if self.listening.contains(&id) {
                dirty.probe(id);
            }
        }
    }
}
