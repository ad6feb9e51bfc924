//! The documents of the frames inside one document. Forgetting one retires its refs.

use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::model::Id;

/// Frames that are out of sight for now, as in a closed panel, keep their refs.
const HIDDEN_FRAMES_KEPT: usize = 8;
/// Chrome allows a page no more.
const MAX_FRAMES: usize = 1000;

pub(super) struct FrameCache<D> {
    by_owner: FxHashMap<Id, (D, Instant)>,
    /// The most frames that have been shown at once. A modal dialog may hide them all.
    most_shown: usize,
}

impl<D> Default for FrameCache<D> {
    fn default() -> Self {
        Self { by_owner: FxHashMap::default(), most_shown: 0 }
    }
}

impl<D: Clone> FrameCache<D> {
    pub(super) fn get(&mut self, owner: Id) -> Option<D> {
        let (document, last_used) = self.by_owner.get_mut(&owner)?;
        *last_used = Instant::now();
        Some(document.clone())
    }

    /// Returns the document that is kept, which is the first where two reads opened one each.
    pub(super) fn insert(&mut self, owner: Id, document: D) -> D {
        self.by_owner.entry(owner).or_insert((document, Instant::now())).0.clone()
    }

    pub(super) fn remove(&mut self, owner: Id) {
        self.by_owner.remove(&owner);
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = D> {
        self.by_owner.values().map(|(document, _)| document.clone())
    }

    /// Forgets frames that have ended, and the longest hidden. `shown` is how many the whole document
    /// shows, which a view of a part cannot tell.
    pub(super) fn trim(&mut self, shown: Option<usize>, has_ended: impl Fn(&D) -> bool) {
        self.by_owner.retain(|_, (document, _)| !has_ended(document));
        self.most_shown = self.most_shown.max(shown.unwrap_or(0));
        let kept = if shown.is_some() { self.most_shown } else { MAX_FRAMES } + HIDDEN_FRAMES_KEPT;
        let mut by_age: Vec<(Instant, Id)> =
            self.by_owner.iter().map(|(owner, (_, last_used))| (*last_used, *owner)).collect();
        by_age.sort_unstable_by(|a, b| b.cmp(a));
        for (_, owner) in by_age.into_iter().skip(kept) {
            self.remove(owner);
        }
    }
}
