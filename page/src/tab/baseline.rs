//! The snapshot that the next diff starts from.

use std::sync::Mutex;

use crate::events::Tick;
use crate::{Snapshot, lock};

/// The whole page as the caller last saw it. It moves only when the caller is handed a whole
/// snapshot or a diff, so no change can drop out between two of them.
#[derive(Default)]
pub(crate) struct Baseline(Mutex<Option<(Tick, Snapshot)>>);

impl Baseline {
    /// The snapshot, unless it is of a document that was replaced at `replaced_at`.
    pub(crate) fn since(&self, replaced_at: Tick) -> Option<Snapshot> {
        let mut baseline = lock(&self.0);
        baseline.take_if(|(at, _)| *at < replaced_at);
        baseline.as_ref().map(|(_, snapshot)| snapshot.clone())
    }

    pub(crate) fn move_to(&self, snapshot: &Snapshot, now: Tick) {
        *lock(&self.0) = Some((now, snapshot.clone()));
    }
}
