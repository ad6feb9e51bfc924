//! What changed between two snapshots.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::alignment;
use super::json::Entry;
use super::line::{Line, parents};
use super::rising::longest_rising;
use super::state::States;
use crate::{Node, Snapshot};

/// Every node that was added, removed, changed or moved between two snapshots.
///
/// It displays in the line syntax of a snapshot, grouped by kind of change.
///
/// ```no_run
/// # async fn run(snapshots: axref_snapshot::Snapshotter) -> axref_snapshot::Result<()> {
/// let earlier = snapshots.capture().await?;
/// print!("{}", snapshots.capture().await?.diff(&earlier));
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct Diff {
    earlier: Snapshot,
    later: Snapshot,
    pub(super) changes: Changes,
    /// The earlier snapshot's refs mean nothing then.
    pub(super) is_by_content: bool,
}

/// One node's change.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Change<'a> {
    /// What happened to the node.
    pub kind: ChangeKind,
    /// The node in the earlier snapshot, unless it was added.
    pub before: Option<Node<'a>>,
    /// The node in the later snapshot, unless it was removed.
    pub after: Option<Node<'a>>,
}

/// What happened to a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is only in the later snapshot.
    Added,
    /// It is only in the earlier snapshot.
    Removed,
    /// Its role, name, text, address or states differ.
    Changed,
    /// It has another parent, or another place in the order. It may have changed as well.
    Moved,
}

type Changes = Vec<(ChangeKind, Option<usize>, Option<usize>)>;

impl Snapshot {
    /// What has changed since `earlier`, which the same snapshotter made with the same view. If
    /// either was read back from JSON, this is [`diff_content`](Self::diff_content).
    pub fn diff(&self, earlier: &Self) -> Diff {
        let uncovered = earlier.uncovered_by(self);
        let earlier = uncovered.as_ref().unwrap_or(earlier);
        let (old, new) = (earlier.lines(), self.lines());
        if old.first().into_iter().chain(new.first()).any(|line| line.reference.is_stored()) {
            return self.diff_content(earlier);
        }
        let mut changes = Vec::new();
        if !std::sync::Arc::ptr_eq(&self.tree, &earlier.tree) {
            changes = classify(old, new, &match_elements(old, new), looks_the_same);
        }
        Diff { earlier: earlier.clone(), later: self.clone(), changes, is_by_content: false }
    }

    /// How this differs from any other snapshot, such as one from before a reload, of another tab,
    /// or from a file. Nodes are paired by what they say and where they stand, and refs do not count.
    /// Nor does the origin of a link within the page's own site.
    ///
    /// ```no_run
    /// # fn run(today: axref_snapshot::Snapshot) -> Result<(), Box<dyn std::error::Error>> {
    /// let yesterday = serde_json::from_str(&std::fs::read_to_string("page.json")?)?;
    /// print!("{}", today.diff_content(&yesterday));
    /// # Ok(()) }
    /// ```
    pub fn diff_content(&self, earlier: &Self) -> Diff {
        let matches = alignment::pair(earlier, self);
        let is_same = |old: &Line, new: &Line| {
            old.has_content_of(new)
                && alignment::address(earlier, old) == alignment::address(self, new)
        };
        let changes = classify(earlier.lines(), self.lines(), &matches, is_same);
        Diff { earlier: earlier.clone(), later: self.clone(), changes, is_by_content: true }
    }
}

/// For each new line, the old one that is made from the same element.
fn match_elements(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let mut unmatched: FxHashMap<_, _> =
        old.iter().enumerate().map(|(at, l)| (l.key, at)).collect();
    let mut matches: Vec<Option<usize>> =
        new.iter().map(|line| unmatched.remove(&line.key)).collect();
    let mut removed: Vec<usize> = unmatched.into_values().collect();
    removed.sort_unstable();
    match_rebuilt((old, &parents(old)), (new, &parents(new)), &removed, &mut matches);
    matches
}

fn classify(
    old: &[Line],
    new: &[Line],
    matches: &[Option<usize>],
    is_same: impl Fn(&Line, &Line) -> bool,
) -> Changes {
    let old_parents = parents(old);
    let new_parents = parents(new);
    let in_order = longest_rising(matches);
    let mut changes = Vec::new();
    for (at, before) in matches.iter().enumerate() {
        let kind = match *before {
            None => ChangeKind::Added,
            Some(before) => {
                let same_parent =
                    old_parents[before].map(Some) == new_parents[at].map(|p| matches[p]);
                match (in_order[at] && same_parent, is_same(&old[before], &new[at])) {
                    (true, true) => continue,
                    (true, false) => ChangeKind::Changed,
                    (false, _) => ChangeKind::Moved,
                }
            }
        };
        changes.push((kind, *before, Some(at)));
    }
    let mut is_matched = vec![false; old.len()];
    matches.iter().flatten().for_each(|at| is_matched[*at] = true);
    let removed = (0..old.len()).filter(|at| !is_matched[*at]);
    changes.extend(removed.map(|at| (ChangeKind::Removed, Some(at), None)));
    changes
}

/// A tree's lines, and the index of each one's parent.
type Family<'a> = (&'a [Line], &'a [Option<usize>]);

/// Pairs up nodes that were made anew, and read as they did in the same parent. Those that show a
/// ref are left out, because to a reader a new ref is a change.
fn match_rebuilt(
    (old, old_parents): Family<'_>,
    (new, new_parents): Family<'_>,
    removed: &[usize],
    matches: &mut [Option<usize>],
) {
    let look = |line: &Line| (line.role, line.name.clone(), line.text.clone());
    let has_no_ref = |line: &Line| !line.states.has(States::SHOW_REF);
    let mut waiting: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
    for at in removed.iter().copied().filter(|at| has_no_ref(&old[*at])) {
        waiting.entry((old_parents[at].map(Some), look(&old[at]))).or_default().push_back(at);
    }
    for (at, line) in new.iter().enumerate() {
        if matches[at].is_none() && has_no_ref(line) {
            let parent = new_parents[at].map(|parent| matches[parent]);
            // A wrapper is known only by what it holds, so another one is no stand-in for it.
            let is_text = line.text.is_some() || line.name.is_some();
            let twins = waiting.get_mut(&(parent, look(line))).filter(|_| is_text);
            matches[at] = twins.and_then(VecDeque::pop_front);
        }
    }
}

fn looks_the_same(a: &Line, b: &Line) -> bool {
    // A node that was rebuilt has a new ref, but shows none.
    let same_ref = a.reference == b.reference || a.key != b.key || !a.states.has(States::SHOW_REF);
    a.has_content_of(b) && a.url == b.url && a.states.shown() == b.states.shown() && same_ref
}

impl Diff {
    /// Whether the two trees are the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The changes in the later snapshot's order, and then the removals.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        self.changes.iter().map(|(kind, before, after)| Change {
            kind: *kind,
            before: before.map(|at| Node::new(self.earlier.lines(), at)),
            after: after.map(|at| Node::new(self.later.lines(), at)),
        })
    }

    /// The earlier of the two snapshots.
    pub fn earlier(&self) -> &Snapshot {
        &self.earlier
    }

    /// The later of the two snapshots.
    pub fn later(&self) -> &Snapshot {
        &self.later
    }

    pub(super) fn with_changes(&self, changes: Changes) -> Self {
        Self { earlier: self.earlier.clone(), later: self.later.clone(), changes, ..*self }
    }

    /// The same changes between the results of `change`, which keeps each line in its place.
    #[doc(hidden)]
    pub fn map_snapshots(self, change: &dyn Fn(Snapshot) -> Snapshot) -> Self {
        Self { earlier: change(self.earlier), later: change(self.later), ..self }
    }
}

impl Serialize for Diff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Listed<'a> {
            kind: ChangeKind,
            before: Option<Entry<'a>>,
            after: Option<Entry<'a>>,
        }
        serializer.collect_seq(self.changes().map(|change| {
            let [before, after] =
                [change.before, change.after].map(|n| n.map(|n| Entry::new(n.line(), None)));
            Listed { kind: change.kind, before, after }
        }))
    }
}
