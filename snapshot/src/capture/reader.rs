//! Our copy of one document, and the choice of how to bring it up to date.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lens::{Lens, Measured};
use super::{full, partial};
use crate::browser::ax_calls::AxDomain;
use crate::browser::dom_scan::DomScan;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::lazy_content::Revealed;
use crate::browser::listeners::Listeners;
use crate::browser::size::{Size, measure_size};
use crate::live::audit::{self, AuditSchedule};
use crate::live::read::Outcome;
use crate::live::tracker::Tracker;
use crate::model::Id;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::ax::Mirror;
use crate::tree::build::{self, Pruning};
use crate::tree::join_frames::PDF_NOTE;
use crate::{Result, SnapshotOptions, Source, Timing, lock};

/// With the text beside them, a document's elements seldom make more nodes than this each.
const NODES_PER_ELEMENT: usize = 2;

/// A size that was measured this recently spares a first read a round trip.
const SIZE_HOLDS_FOR: Duration = Duration::from_millis(250);
/// Content that is revealed may hold more that is skipped.
const MAX_LAZY_READS: usize = 3;
/// A caller that has been silent for this long is taken to be thinking.
const PAUSE: Duration = Duration::from_millis(25);
/// A larger page would hold up the next action for more than a second or two.
const MAX_ELEMENTS_READ_AHEAD: usize = 20_000;

pub(super) struct Reader {
    world: Arc<IsolatedWorld>,
    options: SnapshotOptions,
    mirror: Mirror,
    scan: DomScan,
    domain: AxDomain,
    tracker: Tracker,
    audits: AuditSchedule,
    /// As they were when the document was opened.
    early_listeners: Option<Listeners>,
    early_size: Option<Size>,
    /// The tree of the present mirror and facts, once built.
    tree: Option<Arc<Tree>>,
    /// The latest read stopped at a budget, so the rest is likely to be wanted next.
    is_rest_wanted: bool,
}

/// A document's tree, and how it was come by.
pub(crate) struct Reading {
    pub(crate) tree: Arc<Tree>,
    pub(crate) source: Source,
    pub(crate) timing: Timing,
    /// How much text follows what a budget needed.
    pub(crate) unread_chars: usize,
}

/// What is done for a document while nobody is waiting for it.
#[derive(Clone, Copy)]
pub(super) enum Chore {
    ReadAhead,
    TakeStyles,
    Audit,
    Sleep,
}

/// What bringing the copy up to date gave.
struct Synced {
    source: Source,
    measured: Option<Measured>,
    /// What was fetched for this view alone.
    part: Option<Mirror>,
    decode_time: Duration,
}

impl Reading {
    pub(super) fn empty() -> Self {
        Self {
            tree: Arc::default(),
            source: Source::Live,
            timing: Timing::default(),
            unread_chars: 0,
        }
    }
}

impl Reader {
    pub(super) fn new(
        world: Arc<IsolatedWorld>,
        size: Size,
        listeners: Listeners,
        options: SnapshotOptions,
    ) -> Self {
        Self {
            world,
            tracker: Tracker::new(options.live),
            options,
            mirror: Mirror::default(),
            scan: DomScan::default(),
            domain: AxDomain::default(),
            audits: AuditSchedule::default(),
            early_listeners: Some(listeners),
            early_size: Some(size),
            tree: None,
            is_rest_wanted: false,
        }
    }

    /// Reads the document without its frames: syncs with the browser, and then builds.
    pub(super) async fn read(
        &mut self,
        lens: &Lens,
        refs: &Mutex<RefTable>,
    ) -> Result<(Reading, Option<Measured>)> {
        let Synced { source, measured, part, decode_time } = self.sync(lens).await?;
        let start = Instant::now();
        let refs = &mut *lock(refs);
        let tree = match (&measured, lens.pruning()) {
            (Some(measured), pruning) => self.build_part(part.as_ref(), measured, pruning, refs),
            (None, Pruning::On) => self.latest_tree(refs),
            (None, Pruning::Off) => self.build_whole(Pruning::Off, refs),
        };
        let timing = Timing { decode: decode_time, build: start.elapsed(), ..Timing::default() };
        let unread_chars = measured.as_ref().map_or(0, Measured::unread_chars);
        Ok((Reading { tree, source, timing, unread_chars }, measured))
    }

    async fn sync(&mut self, lens: &Lens) -> Result<Synced> {
        self.is_rest_wanted = false;
        let is_live = self.read_live().await? != Outcome::NeedsFullRead;
        let mut synced = Synced {
            source: Source::Live,
            measured: None,
            part: None,
            decode_time: Duration::ZERO,
        };
        if !lens.is_plain() {
            if !is_live {
                self.introduce_closed_roots(lens.root()).await?;
            }
            synced.measured = Some(lens.measure(&self.world).await?);
        }
        if is_live {
            self.audits.note_live_read();
            return Ok(synced);
        }
        let size = self.size().await?;
        let is_too_large = size.elements > self.options.max_elements;
        if let Some(measured) = &synced.measured
            && (is_too_large || measured.is_worth_fetching_alone())
            && self.domain.decide(&self.world, true)
        {
            synced.part = Some(partial::read(&self.world, &mut self.scan, measured).await?);
            synced.source = Source::Partial;
            self.is_rest_wanted =
                measured.unread_chars() > 0 && size.elements <= MAX_ELEMENTS_READ_AHEAD;
        } else {
            synced.decode_time = self.read_full(size).await?;
            synced.source = Source::Full;
        }
        Ok(synced)
    }

    async fn read_live(&mut self) -> Result<Outcome> {
        self.domain.confirm().await;
        if self.domain.is_off() {
            self.tracker.turn_off(&self.world);
        }
        if !self.tracker.is_on() {
            return Ok(Outcome::NeedsFullRead);
        }
        let revealed = self.scan.has_lazy_content().then(|| Revealed::start(&self.world));
        let outcome = match self.tracker.read(&self.world, &mut self.mirror, &mut self.scan).await {
            Err(error) if error.is_refusal() && !error.is_gone() => {
                tracing::debug!(%error, "a live read failed, so the page is read in full");
                Outcome::NeedsFullRead
            }
            read => read?,
        };
        if let Some(revealed) = revealed {
            revealed.finish().await.inspect_err(|_| self.tracker.sleep(&self.world))?;
        }
        if self.mirror.take_changed() {
            self.tree = None;
            self.mirror.compact();
        }
        Ok(outcome)
    }

    async fn size(&mut self) -> Result<Size> {
        let holds =
            |size: &Size| !size.may_have_long_text && size.measured_at.elapsed() < SIZE_HOLDS_FOR;
        let size = match self.early_size.take().filter(holds) {
            Some(size) => size,
            None => self.world.run(measure_size()).await?,
        };
        if size.may_have_long_text {
            // For good, because Chrome would describe a long text in its events too.
            self.stop_tracking();
        }
        Ok(size)
    }

    fn stop_tracking(&mut self) {
        self.tracker.turn_off(&self.world);
        self.domain.turn_off(&self.world);
    }

    /// Returns how long decoding took.
    async fn read_full(&mut self, size: Size) -> Result<Duration> {
        full::refuse_if_too_large(size.elements, self.options.max_elements)?;
        let start = Instant::now();
        let mut decode_time = Duration::ZERO;
        self.domain.decide(&self.world, !self.tracker.is_off());
        self.tree = None;
        for _ in 0..MAX_LAZY_READS {
            let Self { world, mirror, scan, tracker, early_listeners, .. } = self;
            decode_time +=
                full::read(world, mirror, scan, tracker, size, early_listeners.take()).await?;
            if !self.scan.has_skipped_content() {
                break;
            }
        }
        self.audits.note_full_read(start.elapsed());
        Ok(decode_time)
    }

    fn latest_tree(&mut self, refs: &mut RefTable) -> Arc<Tree> {
        if self.scan.take_changed() {
            self.tree = None;
        }
        let tree = self.tree.take().unwrap_or_else(|| self.build_whole(Pruning::On, refs));
        self.tree.insert(tree).clone()
    }

    fn build_whole(&self, pruning: Pruning, refs: &mut RefTable) -> Arc<Tree> {
        let mut tree =
            build::tree(&self.mirror, self.scan.facts(), None, pruning, self.world.serial(), refs);
        tree.notes.extend(self.scan.is_pdf().then(|| PDF_NOTE.to_owned()));
        refs.finish_build(tree.lines.len());
        Arc::new(tree)
    }

    fn build_part(
        &self,
        part: Option<&Mirror>,
        measured: &Measured,
        pruning: Pruning,
        refs: &mut RefTable,
    ) -> Arc<Tree> {
        let mirror = part.unwrap_or(&self.mirror);
        let region = Some(measured.region());
        let mut tree =
            build::tree(mirror, self.scan.facts(), region, pruning, self.world.serial(), refs);
        refs.finish_build(measured.total_elements() * NODES_PER_ELEMENT);
        tree.notes.extend(self.scan.is_pdf().then(|| PDF_NOTE.to_owned()));
        tree.notes.extend(measured.note());
        Arc::new(tree)
    }

    /// Lets the script into the closed shadow roots below a node, or in the whole document.
    pub(super) async fn introduce_closed_roots(&mut self, top: Option<Id>) -> Result<()> {
        self.scan.introduce_closed_roots(&self.world, top.unwrap_or(self.world.document())).await
    }

    pub(super) fn has_lazy_content(&self) -> bool {
        self.scan.has_lazy_content()
    }

    pub(super) fn is_tracked(&self) -> bool {
        self.tracker.is_in_step()
    }

    /// What is to be done next while the document is left alone, and how long from now.
    pub(super) fn next_chore(&self) -> Option<(Chore, Duration)> {
        let idle = self.world.idle_for();
        let after = |chore: Chore, wait: Duration| (chore, wait.saturating_sub(idle));
        let chores = [
            self.is_rest_wanted.then(|| after(Chore::ReadAhead, PAUSE)),
            self.tracker.lacks_styles().then(|| after(Chore::TakeStyles, PAUSE)),
            self.audits.wait(idle).filter(|_| self.is_tracked()).map(|wait| (Chore::Audit, wait)),
            self.domain.is_on().then(|| after(Chore::Sleep, self.options.idle_timeout)),
        ];
        chores
            .into_iter()
            .flatten()
            .min_by_key(|(_, wait)| *wait)
            .filter(|_| !self.tracker.is_off())
    }

    pub(super) async fn do_chore(&mut self, chore: Chore) -> Result<()> {
        match chore {
            Chore::ReadAhead => {
                self.is_rest_wanted = false;
                self.read_whole().await
            }
            Chore::TakeStyles => self.tracker.take_styles(&self.world).await,
            Chore::Audit => self.audit().await,
            Chore::Sleep => {
                self.tracker.sleep(&self.world);
                self.domain.reset(&self.world);
                Ok(())
            }
        }
    }

    /// Does at once whatever still stands between this document and a live read.
    pub(super) async fn warm_up(&mut self) -> Result<()> {
        while self.tracker.lacks_styles() {
            self.tracker.take_styles(&self.world).await?;
        }
        if !self.is_tracked() && !self.tracker.is_off() {
            self.read_whole().await?;
            self.tracker.take_styles(&self.world).await?;
        }
        Ok(())
    }

    async fn read_whole(&mut self) -> Result<()> {
        let size = self.size().await?;
        self.read_full(size).await.map(drop)
    }

    /// Makes a full read between two live ones. A difference is a fault if the page stood still.
    async fn audit(&mut self) -> Result<()> {
        if self.read_live().await? == Outcome::NeedsFullRead {
            return Ok(());
        }
        let before = audit::build(&self.mirror, &self.scan);
        let start = Instant::now();
        let mirror = full::read_apart(&self.world, &mut self.scan).await;
        self.audits.note_full_read(start.elapsed());
        let full = audit::build(&mirror?, &self.scan);
        let Some(line) = audit::first_difference(&before, &full) else { return Ok(()) };
        let has_stood_still = match self.read_live().await? {
            Outcome::Quiet => true,
            Outcome::Stirred => {
                audit::first_difference(&before, &audit::build(&self.mirror, &self.scan)).is_none()
            }
            Outcome::Changed | Outcome::NeedsFullRead => false,
        };
        if has_stood_still {
            // Only where, because what the page says may be secret.
            tracing::warn!(line, "a live snapshot was wrong, so this document is now read in full");
            self.stop_tracking();
        }
        Ok(())
    }
}
