//! Finds the rows of a list, and what tells each from the others.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::wording::hash;
use super::{Records, slots};
use crate::dom::table::DomNode;
use crate::model::binding::{Anchor, Extent, Record, SlotKind};

/// An element with more is a part of the page, and no row.
const MAX_ROW_NODES: usize = 1500;
const MAX_ROW_CONTROLS: usize = 40;
const MAX_ROW_SLOTS: usize = 40;
/// Fewer like elements may be the sections of one record.
const MIN_LIST_ROWS: usize = 3;
const ID_ATTRIBUTES: [&str; 5] = ["id", "data-id", "data-key", "data-row-key", "row-id"];

/// Whether its tag or role says that it is one of many.
pub(super) fn is_marked_as_row(node: DomNode<'_>) -> bool {
    match node.role() {
        "" => matches!(node.tag(), "li" | "tr" | "article"),
        role => matches!(role, "listitem" | "row" | "article" | "treeitem" | "option"),
    }
}

fn may_be_a_row(node: DomNode<'_>) -> bool {
    let kind = if node.role().is_empty() { node.tag() } else { node.role() };
    node.descendants().len() > 0
        && !node.is_native_control()
        && !matches!(
            kind,
            "td" | "th"
                | "cell"
                | "gridcell"
                | "columnheader"
                | "body"
                | "main"
                | "ul"
                | "ol"
                | "dl"
                | "dd"
                | "tbody"
                | "button"
        )
}

/// Whether a row stands for a record of its own, and is not one line of a form or a card.
pub(super) fn is_an_item(holder: DomNode<'_>, row: &Record, control: DomNode<'_>) -> bool {
    let face =
        row.slots.iter().find(|slot| slot.owner == control.id() && slot.kind == SlotKind::Face);
    let is_repeated = match face {
        Some(face) => face.anchor == Anchor::None,
        None => {
            !slots::is_text_field(control)
                || row
                    .slots
                    .iter()
                    .all(|it| it.anchor != Anchor::Worded || it.kind != SlotKind::Text)
        }
    };
    is_marked_as_row(holder)
        || (is_repeated && row.slots.iter().any(|it| it.kind != SlotKind::Face))
}

/// Siblings that share one of these are made alike, as rows are and a header and a body are not.
fn traits_of(node: DomNode<'_>) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut classes = node.attribute("class").unwrap_or_default().split_whitespace().peekable();
    let first_child = node.child_elements().next().map_or("", DomNode::tag);
    let shape = classes.peek().is_none().then_some((node.tag(), node.role(), first_child));
    classes.map(move |class| (node.tag(), class, ".")).chain(shape)
}

pub(super) fn are_alike(a: DomNode<'_>, b: DomNode<'_>) -> bool {
    may_be_a_row(a) && traits_of(a).any(|ours| traits_of(b).any(|theirs| ours == theirs))
}

fn place_of(row: DomNode<'_>) -> u64 {
    let declarations = row.attribute("style").unwrap_or_default().split(';');
    let places = declarations
        .filter(|it| ["top:", "left:", "transform:"].iter().any(|name| it.contains(name)));
    let indexes =
        ["aria-rowindex", "aria-posinset"].into_iter().filter_map(|name| row.attribute(name));
    let pictures =
        row.descendants().filter(|it| it.tag() == "img").filter_map(|it| it.attribute("src"));
    places.chain(indexes).chain(pictures).fold(0, |all, one| hash((all, one)))
}

impl<'a> Records<'a> {
    /// `None` for an element that is no row.
    pub(super) fn row(&mut self, node: DomNode<'a>) -> Option<Arc<Record>> {
        if !may_be_a_row(node) {
            return None;
        }
        if !self.read.contains_key(&(node.position(), Extent::Row)) {
            self.read_list(node.parent()?);
        }
        self.read.get(&(node.position(), Extent::Row))?.clone()
    }

    /// Whether an element is a record of its own, and so no part of the box around it.
    pub(super) fn is_listed(&mut self, node: DomNode<'a>) -> bool {
        let is_in_a_list = |row: Arc<Record>| {
            let is_a_field = || node.descendants().any(slots::is_text_field);
            is_marked_as_row(node) || (row.rows >= MIN_LIST_ROWS && !is_a_field())
        };
        self.controls_in(node) > 0 && self.row(node).is_some_and(is_in_a_list)
    }

    pub(super) fn lone_row(&self, node: DomNode<'a>) -> Record {
        // The branches of a tree or a thread are records of their own.
        let mut is_a_branch = |inner: DomNode<'a>| {
            is_marked_as_row(inner) && is_marked_as_row(node) && self.controls_in(inner) > 0
        };
        Record {
            holder: node.id(),
            slots: slots::read(node, MAX_ROW_SLOTS, &mut is_a_branch),
            name: hash(ID_ATTRIBUTES.map(|name| node.attribute(name))),
            place: place_of(node),
            rows: 1,
            ..Record::default()
        }
    }

    fn read_list(&mut self, parent: DomNode<'a>) {
        let children = Vec::from_iter(parent.child_elements().filter(|it| may_be_a_row(*it)));
        self.read.extend(children.iter().map(|child| ((child.position(), Extent::Row), None)));
        let is_small =
            |it: &DomNode<'_>| it.style().is_drawn && it.descendants().len() <= MAX_ROW_NODES;
        let holds_controls =
            |it: &DomNode<'_>| (1..=MAX_ROW_CONTROLS).contains(&self.controls_in(*it));
        let mut traits: FxHashMap<_, u32> = FxHashMap::default();
        let unmarked = children.iter().copied().filter(|it| !is_marked_as_row(*it));
        for one in unmarked.filter(is_small).filter(holds_controls).flat_map(traits_of) {
            *traits.entry(one).or_default() += 1;
        }
        let is_row = |it: &DomNode<'_>| {
            is_marked_as_row(*it)
                || (holds_controls(it) && traits_of(*it).any(|one| traits.get(&one) > Some(&1)))
        };
        let rows = children
            .iter()
            .copied()
            .filter(is_small)
            .filter(is_row)
            .map(|it| (it, self.lone_row(it)));
        let is_whole = |(node, row): &(DomNode<'_>, Record)| {
            row.slots.len() < MAX_ROW_SLOTS || is_marked_as_row(*node)
        };
        let (nodes, mut rows): (Vec<_>, Vec<_>) = rows.filter(is_whole).unzip();
        compare(&mut rows);
        self.read.extend(
            nodes
                .iter()
                .zip(rows)
                .map(|(node, row)| ((node.position(), Extent::Row), Some(row.into()))),
        );
    }
}

/// Gives each row its place in the list, and each text its worth as an anchor.
fn compare(rows: &mut [Record]) {
    // The row that has each hash, or `None` where several do.
    let mut holders: FxHashMap<(bool, u64), Option<usize>> = FxHashMap::default();
    for (index, row) in rows.iter().enumerate() {
        for key in row.slots.iter().flat_map(|slot| [(false, slot.steady), (true, slot.shape)]) {
            holders.entry(key).or_insert(Some(index)).take_if(|holder| *holder != index);
        }
    }
    let words_of = |row: &Record| row.slots.iter().fold(0, |all, slot| hash((all, slot.shape)));
    let all_words = rows.iter().map(words_of).fold(0, u64::wrapping_add);
    let count = rows.len();
    for (index, row) in rows.iter_mut().enumerate() {
        (row.index, row.rows, row.others) = (index, count, all_words.wrapping_sub(words_of(row)));
        for slot in &mut row.slots {
            let is_own = |key: (bool, u64)| key.1 != 0 && holders[&key].is_some();
            slot.anchor = if is_own((true, slot.shape)) {
                Anchor::Worded
            } else if is_own((false, slot.steady)) {
                Anchor::Numbered
            } else {
                Anchor::None
            };
        }
    }
}
