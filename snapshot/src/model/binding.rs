//! What was shown with a control: its rows, the box around it and its headings. `facts/record` reads
//! and compares these.

use std::sync::Arc;

use super::Id;
use super::escape::{normalize, shorten};

#[derive(Debug)]
pub(crate) struct Binding {
    /// The innermost first.
    pub(crate) records: Vec<Arc<Record>>,
    /// The nearest first.
    pub(crate) headings: Vec<Slot>,
    /// The control's place in the table that these were read from.
    pub(crate) position: usize,
    /// For an entry of a menu that pops up, the row that was sent input just before. Otherwise 0.
    pub(crate) opener: Id,
    /// For a button that is in no item of a list, the rows that are selected on the page.
    pub(crate) selection: Option<Arc<[Selected]>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Selected {
    pub(crate) list: Id,
    /// A hash of what tells the row from the others.
    pub(crate) name: u64,
}

/// A row of a list, or a box that stands alone.
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub(crate) holder: Id,
    pub(crate) extent: Extent,
    pub(crate) slots: Vec<Slot>,
    /// Hashes of the ids that the page gives it, and of where it is put and the pictures in it.
    pub(crate) name: u64,
    pub(crate) place: u64,
    pub(crate) index: usize,
    /// How many rows its list has.
    pub(crate) rows: usize,
    /// A hash of the words in the other rows.
    pub(crate) others: u64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    #[default]
    Row,
    Box,
    /// Only the holder's nearest siblings, because their parent holds too much to be one record.
    Neighbours,
    /// Only the first texts of a box further out, which say what it is about.
    Title,
}

/// One text of a record.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub(crate) text: Arc<str>,
    pub(crate) kind: SlotKind,
    /// The control that it is in, or 0.
    pub(crate) owner: Id,
    pub(crate) position: usize,
    /// Hashes of the text without what ticks, and without any number.
    pub(crate) steady: u64,
    pub(crate) shape: u64,
    pub(crate) anchor: Anchor,
    /// The page rewrites it time and again, by itself.
    pub(crate) is_restless: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SlotKind {
    Text,
    /// What a button or a label says.
    Face,
    /// What a field holds.
    Value,
    /// The end of the address of a picture that has no name.
    Picture,
    /// A hash of what a frame shows.
    Frame,
}

/// How well a text tells its row from the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Anchor {
    None,
    /// Only by a number, which may belong to the row's place.
    Numbered,
    Worded,
}

impl Slot {
    /// As it is told to a reader.
    pub(crate) fn shown(&self) -> String {
        shorten(&normalize(&self.text))
    }

    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self.kind, SlotKind::Picture | SlotKind::Frame)
    }

    pub(crate) fn has_words(&self) -> bool {
        !self.is_opaque() && self.text.contains(char::is_alphanumeric)
    }
}

impl Binding {
    /// The text that best tells which record this is.
    pub(crate) fn beside(&self) -> Option<&Slot> {
        let in_rows = self.records.iter().filter(|it| it.extent == Extent::Row);
        let is_telling = |slot: &&Slot| slot.kind != SlotKind::Face && slot.has_words();
        let best = |record: &'_ Record| {
            let telling = record.slots.iter().enumerate().filter(|(_, slot)| is_telling(slot));
            telling.min_by_key(|(_, slot)| std::cmp::Reverse(slot.anchor)).map(|(at, _)| at)
        };
        let in_any = || self.records.iter().flat_map(|record| &record.slots).find(is_telling);
        let mut of_rows = in_rows.filter_map(|record| record.slots.get(best(record)?));
        of_rows.next().or(self.headings.first()).or_else(in_any)
    }
}
