//! The snapshot that the next diff starts from.

use std::sync::Mutex;

use crate::events::Tick;
use crate::{Snapshot, lock};

const MAX_MISSED: usize = 5;

/// The whole page as the caller last saw it. It moves only when the caller is handed a whole
/// snapshot or a diff, so no change can drop out between two of them.
#[derive(Default)]
pub(crate) struct Baseline {
    seen: Mutex<Option<(Tick, Snapshot)>>,
    /// Alerts that have come and gone without being in it.
    missed: Mutex<Vec<String>>,
}

impl Baseline {
    /// The snapshot, unless it is of a document that was replaced at `replaced_at`.
    pub(crate) fn since(&self, replaced_at: Tick) -> Option<Snapshot> {
        let mut baseline = lock(&self.seen);
        baseline.take_if(|(at, _)| *at < replaced_at);
        baseline.as_ref().map(|(_, snapshot)| snapshot.clone())
    }

    pub(crate) fn move_to(&self, snapshot: &Snapshot, now: Tick) {
        let mut seen = lock(&self.seen);
        let known = seen.as_ref().map_or(snapshot.clone(), |(_, last)| snapshot.seen_after(last));
        *seen = Some((now, known));
    }

    fn shows(&self, text: &str) -> bool {
        lock(&self.seen).as_ref().is_some_and(|(_, snapshot)| snapshot.contains_text(text))
    }

    pub(crate) fn note_passed_alert(&self, text: &str) {
        if self.shows(text) {
            return;
        }
        let mut missed = lock(&self.missed);
        missed.retain(|known| known != text);
        missed.push(text.to_owned());
        if missed.len() > MAX_MISSED {
            missed.remove(0);
        }
    }

    pub(crate) fn take_missed_alerts(&self) -> Vec<String> {
        let missed = std::mem::take(&mut *lock(&self.missed));
        missed.into_iter().filter(|text| !self.shows(text)).collect()
    }
}
