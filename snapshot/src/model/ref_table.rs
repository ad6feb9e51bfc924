//! The rules by which a document's refs are given, kept and retired.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Id;
use super::binding::Binding;
use super::line::Key;
use super::refs::next;
use crate::{Ref, RefSource, Role};

/// How many refs of elements that are out of sight are remembered, in case they come back.
const ABSENT_REFS_KEPT: usize = 4096;
const MAX_ACTED: usize = 256;

/// What must stay the same for a ref to stay valid.
#[derive(Debug, Clone)]
pub(crate) struct Identity {
    /// The role and name that Chrome computes, which DOM facts may override for display.
    pub(crate) role: Role,
    pub(crate) name: Arc<str>,
    /// For an element that has only its text to be known by.
    pub(crate) label: Option<Label>,
    /// A link's address, or the text of a node that is nothing else.
    pub(crate) content: Option<Arc<str>>,
    pub(crate) binding: Option<Arc<Binding>>,
}

/// Whether a control is still shown with the same record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Same,
    Other,
    /// Only a part of the page has been read.
    Unknown,
}

/// An element's text.
#[derive(Debug, Clone)]
pub(crate) struct Label {
    pub(crate) shown: String,
    /// Of all its text, hidden or not.
    pub(crate) digest: u64,
}

impl Label {
    /// Hidden text may change, and text may be revealed or hidden again, as by a hover.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let holds = |more: &str, less: &str| {
            let mut words = more.split(' ');
            less.split_whitespace().all(|word| words.any(|other| other == word))
        };
        let is_revealed = || holds(&self.shown, &other.shown) || holds(&other.shown, &self.shown);
        self.shown == other.shown || (self.digest == other.digest && is_revealed())
    }
}

impl Identity {
    fn is_same(&self, other: &Self) -> bool {
        let same_label = match (&self.label, &other.label) {
            (Some(ours), Some(theirs)) => ours.is_same(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        let same_content =
            self.content.as_ref().zip(other.content.as_ref()).is_none_or(|(a, b)| a == b);
        self.role == other.role && self.name == other.name && same_label && same_content
    }
}

#[derive(Clone)]
pub(crate) struct Issued {
    number: u64,
    last_seen: u64,
    pub(crate) dom: Id,
    pub(crate) identity: Identity,
}

/// The refs of one document.
pub(crate) struct RefTable {
    id: Option<NonZeroU64>,
    frame: u64,
    /// Top documents share the tab's numbers; each frame's document counts from 1.
    numbers: RefSource,
    issued: FxHashMap<Key, Issued>,
    /// What has been sent input since the page was last read whole. 0 stands for the focus.
    pub(crate) acted: FxHashSet<Id>,
    build: u64,
    /// The most nodes that the document has been known to have at once.
    largest_size: usize,
}

impl RefTable {
    pub(crate) fn new(frame: u64, source: &RefSource) -> Self {
        static TABLES: AtomicU64 = AtomicU64::new(0);
        let id = NonZeroU64::new(next(&TABLES));
        let numbers = if frame == 0 { source.clone() } else { RefSource::new() };
        Self {
            id,
            frame,
            numbers,
            issued: FxHashMap::default(),
            acted: FxHashSet::default(),
            build: 0,
            largest_size: 0,
        }
    }

    /// `judge` compares what a control was bound to with what it is shown with now.
    pub(crate) fn assign(
        &mut self,
        key: Key,
        dom: Id,
        mut identity: Identity,
        shown: bool,
        judge: impl FnOnce(&Binding) -> Verdict,
    ) -> Ref {
        let known = self.issued.get_mut(&key).filter(|issued| issued.identity.is_same(&identity));
        let bound = known.as_ref().and_then(|issued| issued.identity.binding.as_deref());
        let number = match (bound.map_or(Verdict::Same, judge), known) {
            (verdict @ (Verdict::Same | Verdict::Unknown), Some(issued)) => {
                if verdict == Verdict::Unknown {
                    identity.binding = issued.identity.binding.take();
                }
                issued.identity = identity;
                issued.last_seen = self.build;
                issued.number
            }
            _ => {
                let number = self.numbers.next_number(shown);
                self.issued.insert(key, Issued { number, last_seen: self.build, dom, identity });
                number
            }
        };
        self.reference(number)
    }

    pub(crate) fn note_input(&mut self, target: Id) {
        if self.acted.len() < MAX_ACTED {
            self.acted.insert(target);
        }
    }

    fn reference(&self, number: u64) -> Ref {
        Ref::issued(self.frame, number, self.id)
    }

    pub(crate) fn find(&self, reference: Ref) -> Option<Issued> {
        self.issued.values().find(|issued| reference.means(self.reference(issued.number))).cloned()
    }

    /// Ends a build, and forgets the refs that have been absent longest once there are too many.
    /// `document_size` counts the whole document's nodes, however few were built.
    pub(crate) fn finish_build(&mut self, document_size: usize) {
        self.build += 1;
        // A modal dialog hides the whole page, whose refs must outlast it.
        self.largest_size = self.largest_size.max(document_size);
        let kept = self.largest_size + ABSENT_REFS_KEPT;
        if self.issued.len() > kept * 2 {
            let mut ages: Vec<u64> = self.issued.values().map(|issued| issued.last_seen).collect();
            let cut = ages.len() - kept;
            let oldest_kept = *ages.select_nth_unstable(cut).1;
            self.issued.retain(|_, issued| issued.last_seen >= oldest_kept);
        }
    }
}
