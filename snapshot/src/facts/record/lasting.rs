//! The texts by which a record is known where it cannot be read whole again.

use super::wording::{has_an_id, has_ticking_part, is_a_count, looks_like_a_name, numbers};
use crate::Node;
use crate::dom::table::DomNode;
use crate::model::Id;
use crate::model::binding::{Anchor, Binding, Extent, Record, Slot, SlotKind};

const MAX_WHILE_ACTING: usize = 6;
const MAX_FOR_LATER: usize = 4;

fn is_steady(slot: &&Slot) -> bool {
    slot.kind != SlotKind::Face
        && slot.has_words()
        && !slot.is_restless
        && !has_ticking_part(&slot.text)
}

/// What each element must still show when the input arrives.
pub(crate) fn while_acting<'a>(binding: &'a Binding, control: DomNode<'_>) -> Vec<(Id, &'a str)> {
    // When a field takes the focus, the one that had it changes what it shows.
    let is_a_field = control.field().is_some() || control.style().is_editable;
    let control = control.id();
    let mut shown = Vec::new();
    for record in binding.records.iter().filter(|it| matches!(it.extent, Extent::Row | Extent::Box))
    {
        // A hint may give way to the pointer or the focus.
        let names_it = |slot: &&Slot| match record.extent {
            Extent::Row => slot.anchor > Anchor::None,
            _ if is_a_field => false,
            _ => {
                slot.position < binding.position
                    && slot.kind == SlotKind::Text
                    && !is_a_count(&slot.text)
            }
        };
        let slots = record.slots.iter().filter(is_steady).filter(|slot| slot.owner != control);
        shown.extend(
            slots.filter(names_it).take(MAX_WHILE_ACTING).map(|it| (record.holder, &*it.text)),
        );
    }
    shown
}

/// Counts, amounts and serial numbers differ from one visit to the next.
fn lasts(slot: &Slot, record: Option<&Record>) -> bool {
    let Some(number) = numbers(&slot.text).next() else { return true };
    let is_serial =
        record.is_some_and(|row| row.rows > 1 && (0..=1).contains(&(number - row.index as i64)));
    !(is_serial && numbers(&slot.text).count() == 1) && has_an_id("", &slot.text)
}

/// What a control must be shown with on another visit to the page, to be the same record's.
fn for_a_later_visit(binding: &Binding) -> Vec<&Slot> {
    let mut texts = Vec::new();
    for row in binding.records.iter().filter(|it| it.extent == Extent::Row) {
        // With no text of its own, a row is known by all of them together.
        let least = row
            .slots
            .iter()
            .filter(is_steady)
            .map(|it| it.anchor)
            .max()
            .min(Some(Anchor::Numbered));
        let telling = row.slots.iter().filter(is_steady).filter(|it| Some(it.anchor) >= least);
        let count = texts.len();
        texts.extend(telling.clone().filter(|it| lasts(it, Some(row))).take(MAX_FOR_LATER));
        if texts.len() == count {
            texts.extend(telling.take(MAX_FOR_LATER));
        }
    }
    if texts.is_empty() {
        let is_a_title = |it: &&Slot| it.kind == SlotKind::Text && it.position < binding.position;
        let heading = binding.headings.first().filter(is_steady);
        let boxed = binding.records.iter().flat_map(|record| &record.slots).filter(is_a_title);
        let mut under = boxed.filter(|it| {
            heading.is_none_or(|heading| {
                it.position > heading.position && it.shown() != heading.shown()
            })
        });
        let name = under
            .next()
            .filter(|it| is_steady(it) && (heading.is_none() || looks_like_a_name(&it.text)));
        texts.extend(heading.into_iter().chain(name).filter(|it| lasts(it, None)));
    }
    texts
}

/// The texts that a node must be shown with on a later visit, to belong to the same record.
pub fn lasting_texts(node: Node<'_>) -> Vec<String> {
    let binding = node.line().binding.iter();
    binding.flat_map(|it| for_a_later_visit(it)).map(Slot::shown).collect()
}

/// Whether a node is shown with one of those texts.
pub fn is_shown_with(node: Node<'_>, text: &str) -> bool {
    let Some(binding) = &node.line().binding else { return false };
    let in_records = binding.records.iter().flat_map(|record| &record.slots);
    in_records.chain(&binding.headings).any(|slot| slot.shown() == text)
}
