//! Remembers the page behind a modal, so that closing the modal does not send the page again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::line::Line;
use super::snapshot::Tree;
use crate::{Role, Snapshot};

fn is_a_layer(line: &Line) -> bool {
    matches!(line.role, Role::Dialog | Role::Alertdialog | Role::Menu | Role::Listbox)
}

impl Snapshot {
    /// The same snapshot, for a reader who saw `earlier` before it. If it is a modal that hides that
    /// page, a diff from it to when the page is back has only what the reader does not know.
    #[doc(hidden)]
    pub fn seen_after(&self, earlier: &Self) -> Self {
        let page = earlier.tree.behind.as_ref().unwrap_or(&earlier.tree);
        if self.lines().len() * 2 > page.lines.len() || !self.lines().iter().any(is_a_layer) {
            return self.clone();
        }
        let tree =
            Tree { behind: Some(page.clone()), ..self.tree.with_lines(self.lines().to_vec()) };
        Self { tree: tree.into(), ..*self }
    }

    /// This with the page behind it, if most of that is back in `later`.
    pub(super) fn uncovered_by(&self, later: &Self) -> Option<Self> {
        let page = &self.tree.behind.as_ref()?.lines;
        let refs = FxHashSet::from_iter(later.lines().iter().map(|line| line.reference));
        if page.iter().filter(|line| refs.contains(&line.reference)).count() * 2 < page.len() {
            return None;
        }
        // What has been in sight all along is known as it was last.
        let shown = FxHashMap::from_iter(self.lines().iter().map(|line| (line.key, line)));
        let newest = |line: &Line| Line {
            depth: line.depth,
            ..(*shown.get(&line.key).unwrap_or(&line)).clone()
        };
        let mut lines = Vec::from_iter(page.iter().map(newest));
        let known = FxHashSet::from_iter(page.iter().map(|line| line.key));
        let mut path = Vec::new();
        for line in self.lines() {
            path.truncate(path.partition_point(|depth| *depth < line.depth));
            if !known.contains(&line.key) {
                lines.push(Line { depth: path.len() as u32, ..line.clone() });
                path.push(line.depth);
            }
        }
        Some(Self {
            tree: Tree { is_uncovered: true, ..self.tree.with_lines(lines) }.into(),
            ..*self
        })
    }
}
