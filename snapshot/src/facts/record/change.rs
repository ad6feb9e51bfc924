//! How two readings of a record differ, and the differences that leave a text what it was.

use super::wording::{clocks_are_close, has_an_id, numbers, reads_the_same};
use crate::model::binding::{Slot, SlotKind};

/// A longer text that grows is being streamed, and a shorter one may be another name.
const MIN_STREAMED_BYTES: usize = 20;

/// The texts that one reading of a record has and the other lacks.
pub(super) struct Change<'a> {
    pub(super) gone: Vec<&'a Slot>,
    pub(super) come: Vec<&'a Slot>,
}

impl<'a> Change<'a> {
    pub(super) fn between(then: &'a [Slot], now: &'a [Slot]) -> Self {
        let mut change = Self { gone: then.iter().collect(), come: now.iter().collect() };
        change.excuse(|then, now| then.text == now.text);
        change.excuse(|then, now| then.text.trim() == now.text.trim());
        change
    }

    /// Takes out each pair that is the same text for all that it has changed.
    pub(super) fn excuse(&mut self, is_same: impl Fn(&Slot, &Slot) -> bool) {
        let come = &mut self.come;
        self.gone.retain(|then| {
            come.iter().position(|now| is_same(then, now)).map(|at| come.remove(at)).is_none()
        });
    }

    pub(super) fn ignore(&mut self, is_ignored: impl Fn(&Slot) -> bool) {
        self.gone.retain(|slot| !is_ignored(slot));
        self.come.retain(|slot| !is_ignored(slot));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.come.is_empty()
    }

    pub(super) fn replaces(&self) -> bool {
        !self.gone.is_empty() && !self.come.is_empty()
    }
}

pub(super) fn ticks(then: &Slot, now: &Slot) -> bool {
    then.steady == now.steady && clocks_are_close(&then.text, &now.text)
}

pub(super) fn runs_on(then: &Slot, now: &Slot) -> bool {
    let has_grown = now.text.starts_with(then.text.trim_end());
    (now.is_restless && (then.shape == now.shape || has_grown))
        || (has_grown && then.text.len() >= MIN_STREAMED_BYTES)
}

pub(super) fn is_reformatted(then: &Slot, now: &Slot) -> bool {
    then.kind == SlotKind::Value && then.owner == now.owner && reads_the_same(&then.text, &now.text)
}

/// Whether only a count or an amount differs, and no id.
pub(super) fn is_recounted(all: &[Slot], then: &Slot, now: &Slot) -> bool {
    let before = all.iter().take_while(|slot| slot.position < then.position).last();
    let before = before.filter(|it| it.kind == SlotKind::Text).map_or("", |slot| &slot.text);
    let is_plural = || {
        then.text.replace(char::is_numeric, "").replace('s', "")
            == now.text.replace(char::is_numeric, "").replace('s', "")
    };
    (then.shape == now.shape || is_plural())
        && numbers(&then.text).next().is_some()
        && !has_an_id(before, &then.text)
}
