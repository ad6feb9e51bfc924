//! As much of a diff as fits, and the page as a reader of that much knows it.

use super::diff::{ChangeKind, Diff};
use super::line::{Line, subtree_end};
use super::snapshot::Snapshot;

/// The part of a diff that fits a budget.
#[derive(Debug)]
pub struct DiffPart {
    /// The changes that fit.
    pub shown: Diff,
    /// How many do not.
    pub left_out: usize,
    /// The later snapshot with those undone, so that a diff from it has them again.
    pub baseline: Snapshot,
}

impl Diff {
    /// Each run of changes gets the same share, so that a long list hides no alert after it.
    #[doc(hidden)]
    pub fn part(&self, max_bytes: usize) -> DiffPart {
        let ranks = self.ranks();
        let mut order = Vec::from_iter(0..self.changes.len());
        order.sort_by_key(|at| ranks[*at]);
        let first = |count: usize| {
            let mut chosen = order[..count].to_vec();
            chosen.sort_unstable();
            self.with_changes(chosen.into_iter().map(|at| self.changes[at]).collect())
        };
        let counts = Vec::from_iter(1..=order.len());
        // One change is shown however long it is, or it would be left out for ever.
        let fitting = counts.partition_point(|count| first(*count).to_string().len() <= max_bytes);
        let count = fitting.max(1).min(order.len());
        let rest = &order[count..];
        DiffPart { shown: first(count), left_out: rest.len(), baseline: self.undoing(rest) }
    }

    /// Each change's place in its run. What is removed comes last, and a whole subtree at once.
    fn ranks(&self) -> Vec<(bool, usize)> {
        let mut last = None;
        let (mut rank, mut removed_to) = (0, 0);
        let rank_of = |&(kind, before, after): &(ChangeKind, Option<usize>, Option<usize>)| {
            let at = after.or(before).unwrap_or_default();
            let is_removed = kind == ChangeKind::Removed;
            let follows = last.replace((is_removed, at + 1)) == Some((is_removed, at));
            if !is_removed || at >= removed_to {
                rank = if follows { rank + 1 } else { 0 };
                removed_to = if is_removed { subtree_end(self.earlier().lines(), at) } else { 0 };
            }
            (is_removed, rank)
        };
        self.changes.iter().map(rank_of).collect()
    }

    fn undoing(&self, changes: &[usize]) -> Snapshot {
        let (old, new) = (self.earlier().lines(), self.later().lines());
        let mut lines = Vec::from_iter(new.iter().cloned().map(Some));
        let mut removed = Vec::new();
        for (kind, before, after) in changes.iter().map(|at| self.changes[*at]) {
            match (kind, before, after) {
                (ChangeKind::Changed, Some(before), Some(after)) if lines[after].is_some() => {
                    lines[after] = Some(Line { depth: new[after].depth, ..old[before].clone() });
                }
                // What has moved is told of as added.
                (_, _, Some(after)) if lines[after].is_some() => {
                    lines[after..subtree_end(new, after)].fill(None);
                }
                (_, Some(before), None) => removed.push(before),
                _ => {}
            }
        }
        removed.sort_unstable();
        // They go at the end, since a diff does not say where a removed node was.
        let (mut top, mut end, mut depth) = (0, 0, 0);
        for at in removed {
            if at >= end {
                (top, end) = (old[at].depth, subtree_end(old, at));
            }
            depth = (old[at].depth - top).min(depth + 1);
            lines.push(Some(Line { depth, ..old[at].clone() }));
        }
        let tree = self.later().tree.with_lines(lines.into_iter().flatten().collect());
        Snapshot { tree: tree.into(), ..self.later().clone() }
    }
}
