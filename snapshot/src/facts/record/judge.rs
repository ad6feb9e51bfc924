//! Whether what is shown with a control is still the same record. When in doubt, it is not.
//!
//! A text that has been replaced makes another record, unless it ticks, or the caller's own input has
//! changed it in a way that leaves the record plainly the same.

use std::sync::Arc;

use super::change::{Change, is_recounted, is_reformatted, runs_on, ticks};
use super::input::takes_text;
use super::rows::is_marked_as_row;
use super::wording::{has_an_id, is_a_count, looks_like_a_name, numbers, turns_a_page};
use super::{Records, slots, titles};
use crate::dom::table::DomNode;
use crate::model::binding::{Anchor, Binding, Extent, Record, Slot, SlotKind};
use crate::model::ref_table::Verdict;

impl<'a> Records<'a> {
    /// `now` is what the control would be bound to today.
    pub(crate) fn judge(
        &mut self,
        control: DomNode<'a>,
        then: &Binding,
        now: Option<&Binding>,
    ) -> Verdict {
        if now.is_some_and(|now| ![0, then.opener].contains(&now.opener))
            || then.selection.as_ref().is_some_and(|rows| !self.is_same_selection(rows))
        {
            return Verdict::Other;
        }
        let mut verdict = Verdict::Same;
        for (depth, old) in then.records.iter().enumerate() {
            let mut known = now.into_iter().flat_map(|now| &now.records);
            let known = known.find(|new| (new.holder, new.extent) == (old.holder, old.extent));
            let holder = control.lineage().find(|it| it.id() == old.holder);
            let new = known.cloned().or_else(|| self.record(holder?, old.extent));
            let is_same = match holder.zip(new.clone()) {
                Some((_, new)) if old.name != new.name => false,
                Some((_, new)) if is_unchanged(old, &new) => true,
                Some((_, new)) if old.extent == Extent::Title => {
                    self.has_same_title(control, then, old, &new)
                }
                Some((holder, new)) if old.rows > 1 => self.is_same_row(control, holder, old, &new),
                Some((holder, new)) => self.is_same_box(control, holder, then.position, old, &new),
                // One menu that is moved from row to row.
                None if holder.is_none() => depth > 0 || old.extent != Extent::Row,
                None => true,
            };
            // A part of the page may lack texts and rows, but has none in place of others.
            let replaces = |new: Arc<Record>| Change::between(&old.slots, &new.slots).replaces();
            match is_same {
                false if holder.is_some_and(is_partly_read) && !new.is_some_and(replaces) => {
                    verdict = Verdict::Unknown;
                }
                false => return Verdict::Other,
                true => {}
            }
        }
        let headings = now.map_or(&[][..], |now| &now.headings);
        match self.is_same_view(control, then, headings) {
            true if self.headings().is_partial && headings.len() < then.headings.len() => {
                Verdict::Unknown
            }
            true => verdict,
            false if self.headings().is_partial && headings.len() != then.headings.len() => {
                Verdict::Unknown
            }
            false => Verdict::Other,
        }
    }

    fn is_same_row(
        &self,
        control: DomNode<'_>,
        holder: DomNode<'_>,
        then: &Record,
        now: &Record,
    ) -> bool {
        let has_text = then.slots.iter().any(|slot| slot.kind != SlotKind::Face);
        let is_kept = |old: &&Slot| {
            (old.kind != SlotKind::Face || !has_text)
                && now.slots.iter().any(|new| new.steady == old.steady)
        };
        let anchor =
            then.slots.iter().filter(is_kept).map(|it| it.anchor).max().unwrap_or(Anchor::None);
        let (input, stays) = (self.input(), (then.index, then.rows) == (now.index, now.rows));
        let mut change = Change::between(&then.slots, &now.slots);
        change.excuse(is_reformatted);
        // A button that names its row may come to name the next one.
        change.ignore(|slot| {
            input.owns(slot)
                && (slot.kind == SlotKind::Value || has_text || then.others == now.others)
        });
        // Some buttons are there only under the pointer, or while the row is being edited.
        if has_text && (anchor > Anchor::None || !change.replaces()) {
            change.ignore(|slot| slot.kind == SlotKind::Face && slot.anchor == Anchor::None);
        }
        if anchor == Anchor::None {
            let is_own_addition =
                change.gone.is_empty() && input.is_in(holder) && then.others == now.others;
            return (change.is_empty() || is_own_addition) && stays && then.place == now.place;
        }
        change.excuse(ticks);
        if stays
            && input.is_in(holder)
            && (then.others == now.others || input.edits(holder).next().is_some())
        {
            change.excuse(|old, new| {
                is_recounted(&[], old, new)
                    && (old.shape == 0 || old.anchor == Anchor::None || anchor == Anchor::Worded)
            });
            // What other rows say too is a state, such as "Open", and no name.
            change.gone.retain(|old| old.anchor > Anchor::None && old.kind != SlotKind::Face);
            return change.gone.is_empty()
                || (anchor == Anchor::Worded && input.edits(holder).next().is_some());
        }
        if anchor == Anchor::Numbered {
            return change.is_empty();
        }
        let moved = now.index as i64 - then.index as i64;
        change.excuse(|old, new| {
            let is_serial =
                || numbers(&old.text).zip(numbers(&new.text)).all(|(old, new)| new - old == moved);
            let is_own_number =
                old.owner == control.id() && old.kind == SlotKind::Value && old.shape == 0;
            runs_on(old, new) || (old.shape == new.shape && (is_serial() || is_own_number))
        });
        !change.replaces()
    }

    /// `position` is where the control stood among the texts of `then`.
    fn is_same_box(
        &self,
        control: DomNode<'_>,
        holder: DomNode<'_>,
        position: usize,
        then: &Record,
        now: &Record,
    ) -> bool {
        let input = self.input();
        let around = if then.extent == Extent::Neighbours {
            holder.parent().unwrap_or(holder)
        } else {
            holder
        };
        let chooses = |field: &DomNode<'_>| {
            field.input_type() == "search"
                || field.tag() == "select"
                || matches!(field.role(), "searchbox" | "combobox")
        };
        // A form answers what is typed into it. A field outside one may call up another record.
        let form = control.ancestors().find(|it| it.tag() == "form");
        let is_filled_in = |field: DomNode<'_>| {
            takes_text(control)
                || (!chooses(&field) && form.is_some_and(|form| form.contains(field)))
        };
        if input.edits(around).any(is_filled_in) && !input.is_in(control) {
            return true;
        }
        let has_text = then.slots.iter().any(|slot| slot.kind != SlotKind::Face);
        let mut change = Change::between(&then.slots, &now.slots);
        let is_named_before =
            then.slots.iter().any(|it| it.kind == SlotKind::Text && it.position < position);
        // A record's name may itself be a button.
        let title =
            then.slots.first().filter(|first| !is_named_before && first.position < position);
        let is_a_label = |slot: &Slot| {
            slot.kind == SlotKind::Face && has_text && title.is_none_or(|it| it.owner != slot.owner)
        };
        change.ignore(|slot| input.owns(slot) || is_a_label(slot));
        // Adverts come and go unasked.
        let has =
            |record: &Record, frame: &Slot| record.slots.iter().any(|it| it.owner == frame.owner);
        change.ignore(|it| {
            it.kind == SlotKind::Frame && input.0.is_empty() && !(has(then, it) && has(now, it))
        });
        change.excuse(|old, new| ticks(old, new) || runs_on(old, new) || is_reformatted(old, new));
        // A form that has been cleared.
        change.gone.retain(|old| {
            old.kind != SlotKind::Value || now.slots.iter().any(|new| new.owner == old.owner)
        });
        if takes_text(control) {
            // Results and complaints follow their field.
            change.gone.retain(|old| old.position < position || old.kind == SlotKind::Value);
            if input.is_in(control)
                && now.slots.iter().any(|new| new.owner == control.id() && input.owns(new))
            {
                change.gone.retain(|old| old.kind == SlotKind::Value);
            }
        }
        if !input.0.is_empty() {
            change.excuse(|old, new| is_recounted(&then.slots, old, new));
            let is_pressed = input.is_in(control) && !takes_text(control);
            change.excuse(|old, new| {
                is_pressed && old.shape == new.shape && turns_a_page(&old.text, &new.text)
            });
            // A complaint goes when a field is put right.
            if change.come.is_empty()
                && input.is_in(around)
                && !input.is_in(control)
                && change.gone.len() == 1
            {
                return true;
            }
            // One text after a button, where another names the record, says what came of the press.
            let is_outcome = |gone: &Slot| {
                let is_first = then
                    .slots
                    .iter()
                    .find(|it| it.kind == SlotKind::Text)
                    .is_some_and(|it| it.position == gone.position);
                gone.position > position
                    && gone.kind == SlotKind::Text
                    && !(is_first && (is_marked_as_row(holder) || looks_like_a_name(&gone.text)))
                    && !has_an_id("", &gone.text)
            };
            if matches!(change.gone[..], [gone] if is_outcome(gone)) {
                return true;
            }
        }
        if change.gone.len() == 1 && !is_marked_as_row(holder) {
            change.excuse(|old, new| is_a_count(&old.text) && is_recounted(&then.slots, old, new));
        }
        change.gone.is_empty()
    }

    /// Whether the caller has acted on the list that a control is in, which may change what is over it.
    fn was_picked_from(&self, control: DomNode<'_>, then: &Binding) -> bool {
        let rows = then.records.iter().filter(|row| row.rows > 1);
        let mut lists = rows
            .filter_map(|row| control.lineage().find(|it| it.id() == row.holder).zip(Some(row)));
        let has_a_name = |row: &Record| row.slots.iter().any(|slot| slot.anchor == Anchor::Worded);
        let input = self.input();
        !takes_text(control)
            && lists.any(|(holder, row)| {
                has_a_name(row)
                    && holder.parent().is_some_and(|list| input.is_in(list) && is_a_list(list, row))
            })
    }

    fn has_same_title(
        &self,
        control: DomNode<'_>,
        then: &Binding,
        old: &Record,
        new: &Record,
    ) -> bool {
        let has_input = !self.acted.is_empty();
        let mut change = Change::between(&old.slots, &new.slots);
        change.excuse(|then, now| {
            let may_count = has_input || is_a_count(&then.text);
            ticks(then, now)
                || runs_on(then, now)
                || (may_count && is_recounted(&old.slots, then, now))
        });
        change.gone.retain(|gone| {
            titles::naming(old, then.position).any(|it| it.position == gone.position)
        });
        let nearer =
            then.records.iter().filter(|it| it.extent != Extent::Title).flat_map(|it| &it.slots);
        change.gone.retain(|gone| nearer.clone().all(|it| it.position != gone.position));
        change.come.retain(|come| {
            titles::naming(new, control.position()).any(|it| it.position == come.position)
        });
        !change.replaces() || self.was_picked_from(control, then)
    }

    fn is_same_view(&self, control: DomNode<'_>, then: &Binding, now: &[Slot]) -> bool {
        if then.headings.iter().map(|it| &it.text).eq(now.iter().map(|it| &it.text)) {
            return true;
        }
        let input = self.input();
        let mut change = Change::between(&then.headings, now);
        change.excuse(|old, new| ticks(old, new) || (new.is_restless && runs_on(old, new)));
        // A new heading may have come between.
        let is_still_there = |old: &&Slot| self.headings().texts.contains(&old.steady);
        change
            .gone
            .retain(|old| !is_still_there(old) || now.iter().any(|new| new.steady == old.steady));
        if !input.0.is_empty() {
            change.excuse(|old, new| is_recounted(&[], old, new));
            let typed =
                input.0.iter().filter(|it| slots::is_text_field(**it)).filter_map(|it| it.field());
            let echoes = |new: &Slot| {
                typed.clone().any(|it| !it.value.is_empty() && new.text.contains(&it.value))
            };
            change.come.retain(|new| !(takes_text(control) && echoes(new)));
        }
        !change.replaces() || self.was_picked_from(control, then)
    }
}

/// Two boxes side by side may be made alike, and be a list and a view of one of its records.
fn is_a_list(list: DomNode<'_>, row: &Record) -> bool {
    row.rows > 2 || list.child_elements().any(is_marked_as_row)
}

fn is_unchanged(then: &Record, now: &Record) -> bool {
    let is_known =
        || then.slots.iter().any(|slot| slot.anchor > Anchor::None && slot.kind != SlotKind::Face);
    // Colouring its syntax cuts a text into more pieces.
    let letters = |record: &Record| {
        String::from_iter(record.slots.iter().flat_map(|it| it.text.split_whitespace()))
    };
    let is_recut = || then.slots.len() != now.slots.len() && letters(then) == letters(now);
    (then.slots.iter().map(|it| &it.text).eq(now.slots.iter().map(|it| &it.text)) || is_recut())
        && (then.rows == 1
            || (then.index, then.rows, then.place) == (now.index, now.rows, now.place)
            || is_known())
}

fn is_partly_read(holder: DomNode<'_>) -> bool {
    let around = holder.parent().unwrap_or(holder);
    around.subtree().any(DomNode::is_unread)
}
