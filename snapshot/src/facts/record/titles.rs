//! The texts that a box starts with, which name its record where no heading does.

use std::sync::Arc;

use super::headings::stands_apart;
use super::{MAX_BOX_NODES, MAX_DEPTH, Records, slots};
use crate::dom::table::DomNode;
use crate::model::binding::{Anchor, Extent, Record, Slot, SlotKind};

/// How many of a box's first texts name it. More are read, since a message may come before them.
pub(super) const TITLE_SLOTS: usize = 3;
const READ_SLOTS: usize = 10;
const MAX_TITLES: usize = 2;

/// Those of a title's texts that stand before the control at `position`.
pub(super) fn naming(title: &Record, position: usize) -> impl Iterator<Item = &Slot> {
    title.slots.iter().take(TITLE_SLOTS).filter(move |slot| slot.position < position)
}

impl<'a> Records<'a> {
    pub(super) fn title_of(&mut self, holder: DomNode<'a>) -> Record {
        let mut is_apart = |inner: DomNode<'a>| {
            inner.is_native_control()
                || inner.tag() == "label"
                || stands_apart(inner)
                || self.is_listed(inner)
        };
        let mut slots = slots::read(holder, READ_SLOTS, &mut is_apart);
        slots.retain(|slot| slot.kind == SlotKind::Text && slot.has_words());
        Record { holder: holder.id(), extent: Extent::Title, slots, rows: 1, ..Record::default() }
    }

    /// "This cannot be undone" may be all that is beside a button, and "10" all that is in a day's.
    pub(super) fn add_titles(&mut self, control: DomNode<'a>, records: &mut Vec<Arc<Record>>) {
        let has_a_name = |row: &Arc<Record>| {
            let names = |slot: &Slot| slot.anchor == Anchor::Worded && slot.kind != SlotKind::Face;
            row.rows > TITLE_SLOTS && row.slots.iter().any(names)
        };
        if !slots::is_text_field(control) && records.iter().any(has_a_name) {
            return;
        }
        let outermost =
            records.last().and_then(|record| control.lineage().find(|it| it.id() == record.holder));
        let inner = outermost.unwrap_or(control);
        let (mut start, mut count) = (inner.position(), 0);
        for (child, holder) in inner.lineage().zip(inner.ancestors()).take(MAX_DEPTH) {
            if stands_apart(child)
                || holder.descendants().len() > MAX_BOX_NODES
                || count == MAX_TITLES
            {
                break;
            }
            let title = self.record(holder, Extent::Title);
            let first =
                title.as_ref().and_then(|it| it.slots.first()).map_or(start, |it| it.position);
            if first < start {
                (start, count) = (first, count + 1);
                records.extend(title);
            }
        }
    }
}
