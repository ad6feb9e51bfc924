//! Refs, and the source that numbers them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, ErrorKind};

/// Nodes that show no ref by default are numbered from here, which keeps the shown ones short.
const FIRST_LONG_NUMBER: u64 = 1_000_000;
/// Stored nodes that showed no ref are numbered from here, where no page's will ever be.
const FIRST_STORED_NUMBER: u64 = 1_000_000_000_000;
/// Stands for the table of a stored snapshot, whose page is unknown.
const STORED: Option<NonZeroU64> = Some(NonZeroU64::MAX);

/// Names one element for as long as its document, role and name stay the same: `e12`, or `f1e2`
/// inside a frame. A [`RefSource`] never gives the same one to another element.
///
/// One that is taken from a snapshot also remembers its document, and is stale anywhere else. Its
/// text does not, and refs are equal when their texts are.
///
/// ```
/// use axref_snapshot::Ref;
///
/// assert_eq!(" @E12 ".parse::<Ref>()?.to_string(), "e12");
/// assert_eq!("[ref=f1e2]".parse::<Ref>()?.to_string(), "f1e2");
/// # Ok::<(), axref_snapshot::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Ref {
    pub(crate) frame: u64,
    number: u64,
    /// The table that issued it, unless it was read from text.
    table: Option<NonZeroU64>,
}

impl Ref {
    pub(crate) fn is_followed_by(self, next: Self) -> bool {
        self.frame == next.frame && self.number + 1 == next.number
    }

    /// Stands in until a node is given its own.
    pub(crate) const UNASSIGNED: Self = Self { frame: 0, number: 0, table: None };

    pub(super) fn issued(frame: u64, number: u64, table: Option<NonZeroU64>) -> Self {
        Self { frame, number, table }
    }

    /// The ref of a stored snapshot's node. It is stale on every page.
    pub(super) fn stored(shown: Option<Self>, index: usize) -> Self {
        let made_up = Self { frame: 0, number: FIRST_STORED_NUMBER + index as u64, table: None };
        Self { table: STORED, ..shown.unwrap_or(made_up) }
    }

    pub(super) fn is_stored(self) -> bool {
        self.table == STORED
    }

    /// Whether this ref from a caller means the node that was issued `issued`.
    pub(crate) fn means(self, issued: Self) -> bool {
        self == issued && (self.table.is_none() || self.table == issued.table || issued.is_stored())
    }
}

impl PartialEq for Ref {
    fn eq(&self, other: &Self) -> bool {
        (self.frame, self.number) == (other.frame, other.number)
    }
}

impl Eq for Ref {}

impl Hash for Ref {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.frame, self.number).hash(state);
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({self})")
    }
}

impl FromStr for Ref {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_ascii_lowercase();
        let bare =
            lower.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&lower);
        let bare = ["@", "ref=", "aria-ref="]
            .iter()
            .find_map(|mark| bare.strip_prefix(mark))
            .unwrap_or(bare);
        let digits = |text: &str| text.parse::<u64>().ok().filter(|_| !text.starts_with('+'));
        let parsed = bare.split_once('e').and_then(|(frame, number)| {
            let frame = if frame.is_empty() { 0 } else { digits(frame.strip_prefix('f')?)? };
            Some(Self { frame, number: digits(number)?, table: None })
        });
        parsed.ok_or_else(|| {
            let message =
                format!("{} is not a ref; refs look like e12 or f1e2", crate::quote(text));
            Error::new(ErrorKind::InvalidInput, message)
        })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.frame != 0 {
            write!(f, "f{}", self.frame)?;
        }
        write!(f, "e{}", self.number)
    }
}

super::serde_as_text!(Ref);

/// Hands out refs. Give clones of one source to the snapshotters of several tabs, and not even the
/// text of a ref from one tab can be mistaken for an element of another.
#[derive(Debug, Clone, Default)]
pub struct RefSource(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    short: AtomicU64,
    long: AtomicU64,
    frames: AtomicU64,
}

pub(super) fn next(counter: &AtomicU64) -> u64 {
    counter.fetch_add(1, Ordering::Relaxed) + 1
}

impl RefSource {
    /// A source that starts at `e1`.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn next_frame(&self) -> u64 {
        next(&self.0.frames)
    }

    pub(super) fn next_number(&self, shown: bool) -> u64 {
        let short = shown.then(|| next(&self.0.short)).filter(|number| *number < FIRST_LONG_NUMBER);
        short.unwrap_or_else(|| FIRST_LONG_NUMBER + next(&self.0.long))
    }
}
