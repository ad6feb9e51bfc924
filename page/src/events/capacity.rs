//! How a full log makes room.

use std::collections::VecDeque;

const ENTRIES_KEPT: usize = 1000;
const MAX_SORTS: usize = 8;

/// How many entries a full log has dropped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Of the document that the tab shows now.
    pub current: u64,
    /// Of all documents.
    pub total: u64,
}

impl Dropped {
    pub(super) fn add(&mut self, is_current: bool) {
        self.current += u64::from(is_current);
        self.total += 1;
    }

    pub(super) fn plus(self, other: &Self) -> Self {
        Self { current: self.current + other.current, total: self.total + other.total }
    }
}

/// Takes the oldest entry of the commonest sort out of a full log, so that noise pushes out only
/// its like.
pub(super) fn make_room<T>(log: &mut VecDeque<T>, sort_of: impl Fn(&T) -> usize) -> Option<T> {
    if log.len() < ENTRIES_KEPT {
        return None;
    }
    let mut counts = [0; MAX_SORTS];
    log.iter().for_each(|entry| counts[sort_of(entry)] += 1);
    let commonest = (0..MAX_SORTS).max_by_key(|sort| counts[*sort])?;
    log.remove(log.iter().position(|entry| sort_of(entry) == commonest)?)
}
