//! Checks now and then that live reads have given what a full read does.

use std::time::{Duration, Instant};

use crate::RefSource;
use crate::browser::dom_scan::DomScan;
use crate::model::line::Line;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::tree::ax::Mirror;
use crate::tree::build;

/// At least this many times a full read's duration lies between two, so audits take 2% at most.
const SPACING: u32 = 50;
const MIN_IDLE: Duration = Duration::from_secs(2);

/// When the next audit is due.
#[derive(Default)]
pub(crate) struct AuditSchedule {
    /// When the latest full read ended, and how long it took.
    last_full_read: Option<(Instant, Duration)>,
    /// Whether a live read has been handed out since.
    is_owed: bool,
}

impl AuditSchedule {
    pub(crate) fn note_full_read(&mut self, duration: Duration) {
        self.last_full_read = Some((Instant::now(), duration));
        self.is_owed = false;
    }

    pub(crate) fn note_live_read(&mut self) {
        self.is_owed = true;
    }

    /// How long to wait, for a document that has been left alone for `idle`.
    pub(crate) fn wait(&self, idle: Duration) -> Option<Duration> {
        let (ended, duration) = self.last_full_read.filter(|_| self.is_owed)?;
        let spacing = duration.saturating_mul(SPACING).saturating_sub(ended.elapsed());
        Some(spacing.max(MIN_IDLE.saturating_sub(idle)))
    }
}

/// A tree to compare, which gives and retires none of the document's refs.
pub(crate) fn build(mirror: &Mirror, scan: &DomScan) -> Tree {
    build::tree(
        mirror,
        scan.facts(),
        None,
        build::Pruning::On,
        0,
        &mut RefTable::new(0, &RefSource::new()),
    )
}

/// The index of the first line in which two trees differ, whatever their refs.
pub(crate) fn first_difference(live: &Tree, full: &Tree) -> Option<usize> {
    let same = live.lines.iter().zip(&full.lines).take_while(|(a, b)| say_the_same(a, b)).count();
    let is_equal = same == live.lines.len().max(full.lines.len())
        && (&live.url, &live.title) == (&full.url, &full.title);
    (!is_equal).then_some(same)
}

fn say_the_same(a: &Line, b: &Line) -> bool {
    (a.depth, a.role, a.states, a.level, a.seam) == (b.depth, b.role, b.states, b.level, b.seam)
        && [&a.name, &a.text, &a.url, &a.hint] == [&b.name, &b.text, &b.url, &b.hint]
        && a.details() == b.details()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_audit_waits_for_a_live_read_an_idle_page_and_fifty_times_its_cost() {
        let mut schedule = AuditSchedule::default();
        schedule.note_full_read(Duration::from_secs(1));
        assert_eq!(schedule.wait(Duration::MAX), None);
        schedule.note_live_read();
        assert!(schedule.wait(Duration::MAX) > Some(Duration::from_secs(40)));

        schedule.note_full_read(Duration::ZERO);
        schedule.note_live_read();
        assert_eq!(schedule.wait(Duration::ZERO), Some(MIN_IDLE));
        assert_eq!(schedule.wait(MIN_IDLE), Some(Duration::ZERO));
    }
}
