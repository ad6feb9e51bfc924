//! What changed between two snapshots.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::json::Entry;
use super::line::{Line, parents, subtree_end};
use super::render;
use super::state::States;
use crate::{Node, Snapshot};

/// Every node that was added, removed, changed or moved between two snapshots of one tab.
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
    changes: Vec<(ChangeKind, Option<usize>, Option<usize>)>,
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

impl Snapshot {
    /// What has changed since `earlier`, which the same snapshotter made with the same view.
    pub fn diff(&self, earlier: &Self) -> Diff {
        let unchanged = std::sync::Arc::ptr_eq(&self.tree, &earlier.tree);
        let changes = if unchanged { Vec::new() } else { compare(earlier.lines(), self.lines()) };
        Diff { earlier: earlier.clone(), later: self.clone(), changes }
    }
}

fn compare(old: &[Line], new: &[Line]) -> Vec<(ChangeKind, Option<usize>, Option<usize>)> {
    let mut unmatched: FxHashMap<_, _> =
        old.iter().enumerate().map(|(at, l)| (l.key, at)).collect();
    let matches: Vec<Option<usize>> = new.iter().map(|line| unmatched.remove(&line.key)).collect();
    let in_order = longest_rising(&matches);
    let old_parents = parents(old);
    let new_parents = parents(new);
    let mut changes = Vec::new();
    for (at, before) in matches.iter().enumerate() {
        let kind = match *before {
            None => ChangeKind::Added,
            Some(before) => {
                let same_parent =
                    old_parents[before].map(|p| old[p].key) == new_parents[at].map(|p| new[p].key);
                match (in_order[at] && same_parent, looks_the_same(&old[before], &new[at])) {
                    (true, true) => continue,
                    (true, false) => ChangeKind::Changed,
                    (false, _) => ChangeKind::Moved,
                }
            }
        };
        changes.push((kind, *before, Some(at)));
    }
    let mut removed: Vec<usize> = unmatched.into_values().collect();
    removed.sort_unstable();
    changes.extend(removed.into_iter().map(|at| (ChangeKind::Removed, Some(at), None)));
    changes
}

fn looks_the_same(a: &Line, b: &Line) -> bool {
    (a.reference, a.role, a.level, a.rect) == (b.reference, b.role, b.level, b.rect)
        && [&a.name, &a.text, &a.url, &a.hint] == [&b.name, &b.text, &b.url, &b.hint]
        && a.states.shown() == b.states.shown()
}

/// Marks a longest run of rising values: the nodes that can be said to have stayed in place.
fn longest_rising(values: &[Option<usize>]) -> Vec<bool> {
    let mut tails = Vec::<usize>::new();
    let mut previous = vec![None; values.len()];
    for at in (0..values.len()).filter(|at| values[*at].is_some()) {
        let length = tails.partition_point(|tail| values[*tail] < values[at]);
        previous[at] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let mut marked = vec![false; values.len()];
    std::iter::successors(tails.last().copied(), |at| previous[*at])
        .for_each(|at| marked[at] = true);
    marked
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

    /// The same changes between the results of `change`, which keeps each line in its place.
    #[doc(hidden)]
    pub fn map_snapshots(self, change: &dyn Fn(Snapshot) -> Snapshot) -> Self {
        Self { earlier: change(self.earlier), later: change(self.later), changes: self.changes }
    }

    fn of_kind(&self, wanted: ChangeKind) -> Vec<(Option<usize>, Option<usize>)> {
        let of_kind = self.changes.iter().filter(|(kind, ..)| *kind == wanted);
        of_kind.map(|(_, before, after)| (*before, *after)).collect()
    }

    /// Lists nodes of the later snapshot. Neighbours keep their nesting, under a note of where.
    fn push_placed(&self, out: &mut String, nodes: &[usize]) {
        let lines = self.later.lines();
        let mut rest = nodes;
        let parents = parents(lines);
        while let Some(&first) = rest.first() {
            let follows = |(at, offset): &(&usize, usize)| {
                **at == first + offset && lines[**at].depth >= lines[first].depth
            };
            let count = rest.iter().zip(0..).take_while(follows).count();
            let place = match first.checked_sub(1) {
                None => "at the top".to_owned(),
                previous if previous == parents[first] => {
                    format!("first in {}", brief(&lines[first - 1]))
                }
                Some(previous) => format!("after {}", brief(&lines[previous])),
            };
            out.extend(["  # ", &place, "\n"]);
            render::push_lines(out, &lines[first..first + count], 1);
            rest = &rest[count..];
        }
    }

    fn push_removed(&self, out: &mut String, nodes: &[usize]) {
        let lines = self.earlier.lines();
        let mut rest = nodes;
        while let Some(&first) = rest.first() {
            let end = subtree_end(lines, first);
            let count = rest.partition_point(|at| *at < end);
            render::push_line(out, &lines[first], 1, false);
            if count > 1 {
                out.push_str(&format!("  # and {} inside it\n", count - 1));
            }
            rest = &rest[count..];
        }
    }
}

fn brief(line: &Line) -> String {
    let mut line = Line { states: line.states.without(States::HIDE_VALUE), ..line.clone() };
    for text in [&mut line.name, &mut line.text].into_iter().flatten() {
        if let Some((cut, _)) = text.char_indices().nth(60) {
            *text = format!("{}…", &text[..cut]).into();
        }
    }
    render::summary(&line, false)
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ChangeKind::{Added, Changed, Moved, Removed};
        let mut out = String::new();
        for (kind, title) in
            [(Changed, "changed"), (Added, "added"), (Moved, "moved"), (Removed, "removed")]
        {
            let (before, after): (Vec<_>, Vec<_>) = self.of_kind(kind).into_iter().unzip();
            if before.is_empty() {
                continue;
            }
            let [before, after] =
                [before, after].map(|list| list.into_iter().flatten().collect::<Vec<_>>());
            out.extend(["- ", title, ":\n"]);
            match kind {
                Added | Moved => self.push_placed(&mut out, &after),
                Removed => self.push_removed(&mut out, &before),
                Changed => {
                    for (before, after) in before.into_iter().zip(after) {
                        let before = &self.earlier.lines()[before];
                        let after = &self.later.lines()[after];
                        render::push_line(&mut out, after, 1, false);
                        // Where only states differ, the ref already tells which node it is.
                        if (&before.name, &before.text) != (&after.name, &after.text) {
                            out.extend(["  # was ", &brief(before), "\n"]);
                        }
                    }
                }
            }
        }
        f.write_str(&out)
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
