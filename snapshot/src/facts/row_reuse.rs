//! Notices when a list reuses a row's elements for another item, as virtual and re-sorted lists do.
//!
//! A row is known by its mark: the first of its words that no other row has. When several rows lose
//! their marks at once, or one does while it moves, they stand for something else. One that changes
//! alone and in place has been edited.

use rustc_hash::{FxHashMap, FxHashSet};

use super::row_list::{Row, find_reused, mark_of, read_rows};
use crate::dom::Key;
use crate::dom::table::DomNode;
use crate::dom::table::Table;
use crate::model::Id;

/// How far above a control its row may be, and how many controls that may hold.
const MAX_ROW_DEPTH: usize = 10;
/// Documents are full of links, and have no deep rows.
const MAX_LINK_ROW_DEPTH: usize = 4;
const MAX_ROW_CONTROLS: usize = 40;
const MAX_LINK_TEXT: usize = 200;
/// What is hidden may come back, so it is forgotten only once there is this much more than is drawn.
const MAX_ABSENT_REMEMBERED: usize = 100_000;

/// Something that can be acted on, with the nearest box around it that breaks lines.
#[derive(Clone, Copy)]
pub(super) struct Control<'a> {
    pub(super) node: DomNode<'a>,
    pub(super) block: Option<DomNode<'a>>,
}

#[derive(Default)]
struct List {
    /// Those of its children that are rows.
    tags: Vec<Box<str>>,
    /// As they were last seen.
    rows: Vec<Row>,
}

/// The lists of one document, by backend id.
#[derive(Default)]
pub(crate) struct RowHistory {
    lists: FxHashMap<Id, List>,
    /// How often each row has been reused.
    reuses: FxHashMap<Id, u32>,
    /// The controls that are known by their rows.
    bound: FxHashSet<Id>,
}

/// The controls that are not told apart by their text, each with that text if it is a link. Links
/// in prose, and those to a place on the page, are left out too.
fn twins<'a>(controls: &[Control<'a>]) -> Vec<(DomNode<'a>, Option<String>)> {
    let is_prose = |block: DomNode<'_>| {
        matches!(block.tag(), "p" | "dt" | "dd" | "pre" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
    };
    let candidates =
        controls.iter().filter(|it| it.node.tag() != "a" || !it.block.is_some_and(is_prose));
    let text_of = |node: DomNode<'_>| (node.tag() == "a").then(|| node.whole_text(MAX_LINK_TEXT));
    let candidates = Vec::from_iter(candidates.map(|it| (it.node, text_of(it.node))));
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for text in candidates.iter().filter_map(|(_, text)| text.as_deref()) {
        *counts.entry(text).or_default() += 1;
    }
    let is_anchor = |link: DomNode<'_>| {
        let place = link.attribute("href").and_then(|href| href.strip_prefix('#'));
        place.is_some_and(|place| !place.is_empty() && !place.contains(['/', '!']))
    };
    let is_twin = |(node, text): &&(DomNode<'_>, Option<String>)| {
        text.as_deref().is_none_or(|text| counts[text] > 1 && !is_anchor(*node))
    };
    candidates.iter().filter(is_twin).cloned().collect()
}

fn may_be_a_row(node: DomNode<'_>) -> bool {
    let kind = if node.role().is_empty() { node.tag() } else { node.role() };
    !node.element().flows
        && !matches!(
            kind,
            "td" | "th"
                | "cell"
                | "gridcell"
                | "columnheader"
                | "body"
                | "main"
                | "form"
                | "ul"
                | "ol"
                | "dl"
                | "dd"
                | "tbody"
        )
}

impl RowHistory {
    /// Compares each list with how it was last seen. Returns the controls whose rows have been
    /// reused, each with how often.
    pub(super) fn review<'a>(
        &mut self,
        table: &'a Table,
        controls: &[Control<'a>],
    ) -> Vec<(DomNode<'a>, u32)> {
        let twins = twins(controls);
        self.find_lists(table, &twins);
        self.bound.extend(twins.iter().map(|(node, _)| node.id()));
        for node in table.nodes().filter(|node| node.style().is_drawn) {
            let Some(list) = self.lists.get_mut(&node.id()) else { continue };
            let now = read_rows(node, &list.tags, &list.rows);
            for row in find_reused(&list.rows, &now) {
                *self.reuses.entry(row).or_default() += 1;
            }
            list.rows = now;
        }
        if self.bound.len() > table.len() + MAX_ABSENT_REMEMBERED {
            let drawn: FxHashSet<Id> = table.nodes().map(DomNode::id).collect();
            self.bound.retain(|id| drawn.contains(id));
            self.lists.retain(|id, _| drawn.contains(id));
            self.reuses.retain(|id, _| drawn.contains(id));
        }
        let counted = controls.iter().filter(|_| !self.reuses.is_empty());
        let counted = counted.filter_map(|it| Some((it.node, self.count_reuses(it.node)?)));
        counted.filter(|(_, count)| *count > 0).collect()
    }

    /// A list is an element with several children of one tag that hold the same kind of control.
    fn find_lists(&mut self, table: &Table, twins: &[(DomNode<'_>, Option<String>)]) {
        let mut holders: FxHashMap<usize, Vec<Option<&str>>> = FxHashMap::default();
        for (control, text) in twins {
            let depth = if text.is_some() { MAX_LINK_ROW_DEPTH } else { MAX_ROW_DEPTH };
            for holder in control.ancestors().take(depth).filter(|it| may_be_a_row(*it)) {
                holders.entry(holder.position()).or_default().push(text.as_deref());
            }
        }
        let mut first_holders = FxHashMap::default();
        for (&position, held) in holders.iter().filter(|(_, held)| held.len() <= MAX_ROW_CONTROLS) {
            let Some((row, parent)) = table.at(position).and_then(|it| Some((it, it.parent()?)))
            else {
                continue;
            };
            let mut is_row = matches!(row.tag(), "li" | "tr")
                && held.contains(&None)
                && parent.child_elements().nth(1).is_none();
            for kind in held {
                is_row |=
                    *first_holders.entry((parent.position(), row.tag(), *kind)).or_insert(position)
                        != position;
            }
            if is_row {
                let tags = &mut self.lists.entry(parent.id()).or_default().tags;
                if !tags.iter().any(|tag| &**tag == row.tag()) {
                    tags.push(row.tag().into());
                }
            }
        }
    }

    pub(crate) fn is_bound(&self, control: Id) -> bool {
        self.bound.contains(&control)
    }

    /// How often the rows around a node have been reused, or `None` if it is bound to none.
    pub(crate) fn count_reuses(&self, node: DomNode<'_>) -> Option<u32> {
        let counts = node.ancestors().filter_map(|row| self.reuses.get(&row.id()));
        self.bound.contains(&node.id()).then(|| counts.sum())
    }

    /// The rows around a control, each with its mark.
    pub(crate) fn marks_around(&self, control: DomNode<'_>) -> Vec<(Key, String)> {
        let mark = |row: DomNode<'_>| mark_of(&self.lists.get(&row.parent()?.id())?.rows, row.id());
        let rows = control.ancestors().filter(|_| self.bound.contains(&control.id()));
        rows.filter_map(|row| Some((row.key(), mark(row)?))).collect()
    }
}
