//! The headings that a control stands under, which name the record that a view shows.

use rustc_hash::FxHashSet;

use super::rows::is_marked_as_row;
use super::{Records, slots};
use crate::dom::table::DomNode;
use crate::facts::states::integer;
use crate::model::binding::{Slot, SlotKind};

const MAX_HEADING_BYTES: usize = 300;
/// How many headings before a control are looked at.
const MAX_LOOKED_AT: usize = 30;

pub(super) struct Headings<'a> {
    /// In the order of the table.
    all: Vec<Heading<'a>>,
    pub(super) texts: FxHashSet<u64>,
    /// A partial read has passed over some elements.
    pub(super) is_partial: bool,
}

struct Heading<'a> {
    node: DomNode<'a>,
    level: i32,
    /// The item or the landmark that it is limited to.
    scope: Option<DomNode<'a>>,
    slot: Slot,
}

fn level_of(node: DomNode<'_>) -> Option<i32> {
    match node.tag().as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(i32::from(level - b'0')),
        _ => (node.role() == "heading").then(|| integer(node, "aria-level").unwrap_or(2)),
    }
}

fn is_dialog(node: DomNode<'_>) -> bool {
    node.tag() == "dialog" || matches!(node.role(), "dialog" | "alertdialog")
}

/// Whether what is in it has nothing to do with what is around it.
pub(super) fn stands_apart(node: DomNode<'_>) -> bool {
    is_dialog(node)
        || matches!(node.tag(), "nav" | "aside")
        || matches!(node.role(), "navigation" | "complementary")
}

/// A toolbar in one of these may come before its heading.
fn is_a_view(node: DomNode<'_>) -> bool {
    matches!(node.tag(), "main" | "section" | "article" | "form")
        || matches!(node.role(), "main" | "region" | "tabpanel")
        || stands_apart(node)
}

/// "Basket (2)" is the same view as "Basket (3)".
fn without_count(text: &str) -> &str {
    let split = text.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    split.filter(|(_, count)| count.parse::<u16>().is_ok()).map_or(text, |(title, _)| title)
}

impl<'a> Records<'a> {
    pub(super) fn headings(&self) -> &Headings<'a> {
        self.headings.get_or_init(|| {
            let read = |node: DomNode<'a>| {
                let level = level_of(node).filter(|_| node.style().is_visible)?;
                let text = node.visible_text(MAX_HEADING_BYTES);
                let mut slot = slots::new(without_count(&text).into(), node, SlotKind::Text, None);
                slot.is_restless |= node.descendants().any(|it| it.has(":restless"));
                let scope = node.ancestors().find(|it| is_marked_as_row(*it) || stands_apart(*it));
                slot.has_words().then_some(Heading { node, level, scope, slot })
            };
            let all = Vec::from_iter(self.table.nodes().filter_map(read));
            Headings {
                texts: all.iter().map(|heading| heading.slot.steady).collect(),
                is_partial: self.table.nodes().any(DomNode::is_unread),
                all,
            }
        })
    }

    pub(super) fn headings_over(&self, control: DomNode<'a>) -> Vec<Slot> {
        let all = &self.headings().all;
        let around = control.ancestors().find(|it| stands_apart(*it));
        // A side bar may hold the actions for what the page is about.
        let is_beside =
            around.is_some_and(|it| it.tag() == "aside" || it.role() == "complementary");
        let applies = |heading: &&Heading<'_>| {
            heading.scope.is_none_or(|scope| scope.contains(control))
                && (around.is_none_or(|around| around.contains(heading.node))
                    || (is_beside && heading.level == 1))
                && !heading.node.contains(control)
        };
        let (before, after) =
            all.split_at(all.partition_point(|it| it.node.position() < control.position()));
        let mut level = i32::MAX;
        let outranks = |heading: &&Heading<'_>| {
            let outranks = heading.level < level;
            level = level.min(heading.level);
            outranks
        };
        let mut over = Vec::from_iter(
            before.iter().rev().take(MAX_LOOKED_AT).filter(applies).filter(outranks),
        );
        if let Some(view) = control.ancestors().find(|it| is_a_view(*it))
            && over.first().is_none_or(|nearest| !view.contains(nearest.node))
        {
            let first = after.first().filter(|first| applies(first) && view.contains(first.node));
            over.splice(..0, first);
        }
        over.into_iter().map(|heading| heading.slot.clone()).collect()
    }
}
