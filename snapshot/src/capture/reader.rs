//! Our copy of one document, and the choice of how to bring it up to date.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lens::{Lens, Measured};
use super::{full, partial};
use crate::browser::ax_calls::AxDomain;
use crate::browser::dom_scan::DomScan;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::listeners::Listeners;
use crate::browser::size::{Size, has_long_text, measure_size};
use crate::live::tracking::{FullReadCost, Tracking};
use crate::model::Id;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::tree::ax::Mirror;
use crate::tree::build;
use crate::tree::join_frames::PDF_NOTE;
use crate::{Result, SnapshotOptions, Source, Timing, lock};

/// With the text beside them, a document's elements seldom make more nodes than this each.
const NODES_PER_ELEMENT: usize = 2;

/// A size that was measured this recently spares a first read a round trip.
const SIZE_HOLDS_FOR: Duration = Duration::from_millis(250);
/// Content that is revealed may hold more that is skipped.
const MAX_LAZY_READS: usize = 3;

pub(super) struct Reader {
    world: Arc<IsolatedWorld>,
    options: SnapshotOptions,
    mirror: Mirror,
    scan: DomScan,
    domain: AxDomain,
    tracking: Option<Tracking>,
    /// As they were when the document was opened.
    early_listeners: Option<Listeners>,
    early_size: Option<Size>,
    /// The tree of the present mirror and facts, once built.
    tree: Option<Arc<Tree>>,
    first_full_read: Option<Instant>,
    full_reads: u32,
    cost: FullReadCost,
}

/// A document's tree, and how it was come by.
pub(crate) struct Reading {
    pub(crate) tree: Arc<Tree>,
    pub(crate) source: Source,
    pub(crate) timing: Timing,
    /// How much text follows what a budget needed.
    pub(crate) unread_chars: usize,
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
            options,
            mirror: Mirror::default(),
            scan: DomScan::default(),
            domain: AxDomain::default(),
            tracking: None,
            early_listeners: Some(listeners),
            early_size: Some(size),
            tree: None,
            first_full_read: None,
            full_reads: 0,
            cost: FullReadCost::default(),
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
        let tree = match &measured {
            Some(measured) => self.build_part(part.as_ref(), measured, refs),
            None => self.build_whole(refs),
        };
        let timing = Timing { decode: decode_time, build: start.elapsed(), ..Timing::default() };
        let unread_chars = measured.as_ref().map_or(0, Measured::unread_chars);
        Ok((Reading { tree, source, timing, unread_chars }, measured))
    }

    async fn sync(&mut self, lens: &Lens) -> Result<Synced> {
        self.domain.confirm().await;
        let is_live = self.read_live().await?;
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
            return Ok(synced);
        }
        let size = self.size().await?;
        if size.may_have_long_text {
            self.stop_tracking();
        }
        let is_too_large = size.elements > self.options.max_elements;
        if let Some(measured) = &synced.measured
            && (is_too_large || measured.is_worth_fetching_alone())
            && self.domain.decide(&self.world, true)
        {
            synced.part = Some(partial::read(&self.world, &mut self.scan, measured).await?);
            synced.source = Source::Partial;
        } else {
            synced.decode_time = self.read_full(size).await?;
            synced.source = Source::Full;
        }
        Ok(synced)
    }

    /// Returns whether that brought the copy up to date.
    pub(super) async fn read_live(&mut self) -> Result<bool> {
        let Some(tracking) = &mut self.tracking else { return Ok(false) };
        let is_current =
            match tracking.read(&self.world, &mut self.mirror, &mut self.scan, self.cost).await {
                Err(error) if error.is_refusal() && !error.is_gone() => {
                    tracing::debug!(%error, "a live read failed, so the page is read in full");
                    false
                }
                read => read?,
            };
        if is_current {
            self.cost.in_a_row = 0;
            if self.mirror.take_changed() {
                self.tree = None;
                self.mirror.compact();
            }
        }
        Ok(is_current)
    }

    async fn size(&mut self) -> Result<Size> {
        let holds =
            |size: &Size| !size.may_have_long_text && size.measured_at.elapsed() < SIZE_HOLDS_FOR;
        match self.early_size.take().filter(holds) {
            Some(size) => Ok(size),
            None => self.world.run(measure_size()).await,
        }
    }

    /// For good, because Chrome would describe a long text in its events too.
    fn stop_tracking(&mut self) {
        if let Some(tracking) = self.tracking.take() {
            tracking.stop(&self.world);
        }
        self.domain.turn_off(&self.world);
    }

    /// Returns how long decoding took.
    async fn read_full(&mut self, size: Size) -> Result<Duration> {
        full::refuse_if_too_large(size.elements, self.options.max_elements)?;
        let mut decode_time = Duration::ZERO;
        for _ in 0..MAX_LAZY_READS {
            decode_time += self.fetch_all(size).await?;
            if !self.scan.has_skipped_content() {
                break;
            }
        }
        self.cost.in_a_row = self.cost.in_a_row.saturating_add(1);
        Ok(decode_time)
    }

    async fn fetch_all(&mut self, size: Size) -> Result<Duration> {
        let start = Instant::now();
        let world = &self.world;
        self.domain.decide(world, self.options.live);
        if let Some(tracking) = &mut self.tracking {
            tracking.before_full_read(world, &mut self.mirror);
        }
        self.tree = None;
        let decode_time =
            full::read(world, &mut self.mirror, &mut self.scan, size, self.early_listeners.take())
                .await?;
        if let Some(tracking) = &mut self.tracking {
            tracking.after_full_read();
        }
        self.first_full_read.get_or_insert_with(Instant::now);
        self.full_reads = self.full_reads.saturating_add(1);
        self.cost.last_duration = start.elapsed();
        Ok(decode_time)
    }

    fn build_whole(&mut self, refs: &mut RefTable) -> Arc<Tree> {
        if self.scan.take_changed() {
            self.tree = None;
        }
        let build = || {
            let mut tree =
                build::tree(&self.mirror, self.scan.facts(), None, self.world.serial(), refs);
            tree.notes.extend(self.scan.is_pdf().then(|| PDF_NOTE.to_owned()));
            refs.finish_build(tree.lines.len());
            Arc::new(tree)
        };
        self.tree.get_or_insert_with(build).clone()
    }

    fn build_part(
        &self,
        part: Option<&Mirror>,
        measured: &Measured,
        refs: &mut RefTable,
    ) -> Arc<Tree> {
        let mirror = part.unwrap_or(&self.mirror);
        let region = Some(measured.region());
        let mut tree = build::tree(mirror, self.scan.facts(), region, self.world.serial(), refs);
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
        self.tracking.is_some() && !self.has_lazy_content()
    }

    pub(super) fn first_full_read(&self) -> Option<Instant> {
        self.first_full_read
    }

    pub(super) fn full_reads(&self) -> u32 {
        self.full_reads
    }

    pub(super) async fn start_tracking(&mut self) -> Result<()> {
        if self.tracking.is_none() && !self.domain.is_off() {
            self.tracking = Some(Tracking::start(&self.world, &mut self.mirror).await?);
        }
        Ok(())
    }

    /// The nodes on whose children Chrome does not report yet, parents first.
    pub(super) fn unwatched(&self) -> Vec<Id> {
        self.tracking.iter().flat_map(|_| self.mirror.unwatched(|_| true)).collect()
    }

    pub(super) async fn watch(&mut self, parents: &[Id]) -> Result<()> {
        if self.world.run(has_long_text()).await? {
            self.stop_tracking();
        }
        match &mut self.tracking {
            Some(tracking) => tracking.watch(&self.world, &mut self.mirror, parents).await,
            None => Ok(()),
        }
    }
}
