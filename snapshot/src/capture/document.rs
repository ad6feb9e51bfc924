//! One document: its state, and the choice of how to read it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axref_client::{Session, Value};

use super::Reading;
use super::frames::Frames;
use super::listeners::Listeners;
use super::live::Tracking;
use super::partial::{Lens, Measured};
use super::survey::Survey;
use super::tracker::Tracker;
use super::world::{Opened, World};
use crate::ax::Mirror;
use crate::refs::RefTable;
use crate::snapshot::Tree;
use crate::{Element, Result, SnapshotOptions, Source, Timing, build, lock};

pub(crate) struct Document {
    pub(crate) world: Arc<World>,
    /// The `1` of `f1e2`, or 0 for a tab's top document.
    pub(crate) frame_number: u64,
    pub(super) options: SnapshotOptions,
    pub(super) state: tokio::sync::Mutex<State>,
    pub(super) refs: Mutex<RefTable>,
    pub(super) frames: Mutex<Frames>,
    pub(super) tracker: Tracker,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) mirror: Mirror,
    pub(super) survey: Survey,
    /// As they were when the document was opened.
    pub(super) early_listeners: Option<Listeners>,
    pub(super) tracking: Option<Tracking>,
    /// The tree of the present mirror and marks, once built.
    pub(super) tree: Option<Arc<Tree>>,
    /// Whether the `Accessibility` domain is on, once that is settled. It can be turned on only before
    /// the session's first read: later, it crashes the tab if the document has gone meanwhile.
    pub(super) domain_is_on: Option<bool>,
    pub(super) first_full_read: Option<Instant>,
    pub(super) full_reads: u32,
    pub(super) full_reads_in_a_row: u32,
    /// Whether a capture has done the tracker's work since the last live read.
    pub(super) has_crawled: bool,
    pub(super) full_read_time: Duration,
    pub(super) decode_time: Duration,
}

impl Document {
    pub(crate) async fn open_top(tab: &Session, options: &SnapshotOptions) -> Result<Arc<Self>> {
        let browser = tab.browser();
        let target = match tab.target_id() {
            Some(id) => id.clone(),
            None => browser.current_tab().await?.id().clone(),
        };
        let session = browser.attach(&target).await?.with_timeout(tab.timeout());
        // A tab and its top frame share an id, except after a prerendered page has taken over.
        let opened = match World::open(session.clone(), target.to_string(), None, None).await {
            Err(error) if error.is_document_gone() => {
                let frames: Value =
                    session.send_raw("Page.getFrameTree", &axref_client::json!({})).await?;
                let frame = frames["frameTree"]["frame"]["id"].as_str().unwrap_or_default();
                World::open(session, frame.to_owned(), None, None).await?
            }
            opened => opened?,
        };
        Ok(Self::new(opened, 0, options))
    }

    pub(super) fn new(opened: Opened, frame_number: u64, options: &SnapshotOptions) -> Arc<Self> {
        let Opened { world, elements, listeners } = opened;
        let mut state = State { early_listeners: Some(listeners), ..State::default() };
        state.survey.elements = elements;
        Arc::new(Self {
            world: Arc::new(world),
            frame_number,
            options: options.clone(),
            state: state.into(),
            refs: RefTable::new(frame_number, &options.refs).into(),
            frames: Mutex::default(),
            tracker: Tracker::default(),
        })
    }

    pub(crate) async fn as_element(&self) -> Result<Element> {
        Element::of(&self.world, self.world.document).await
    }

    pub(crate) async fn check_alive(&self) -> Result<()> {
        self.world.tell("alive").await
    }

    /// Reads this document alone, without its frames.
    pub(super) async fn read(self: &Arc<Self>, lens: &Lens) -> Result<(Reading, Option<Measured>)> {
        self.world.touch();
        let state = &mut *self.state.lock().await;
        state.decode_time = Duration::ZERO;
        let mut source = if self.read_live(state).await? { Source::Live } else { Source::Full };
        let (mut part, mut measured) = (None, None);
        if !lens.is_plain() {
            if source == Source::Full {
                self.introduce_roots(state, lens.root.as_ref()).await?;
            }
            measured = Some(self.measure(lens).await?);
        }
        if source == Source::Full {
            match &measured {
                Some(measured)
                    if measured.is_worth_fetching_alone(self.options.max_elements)
                        && self.settle_domain(state, true) =>
                {
                    (part, source) =
                        (Some(self.read_part(state, measured).await?), Source::Partial);
                }
                _ => self.read_full(state).await?,
            }
        }
        let start = Instant::now();
        let tree = match &measured {
            Some(measured) => {
                self.build(state, part.as_ref().unwrap_or(&state.mirror), Some(measured))
            }
            None => self.whole_tree(state),
        };
        self.world.touch();
        if source == Source::Full && self.options.live && !state.survey.lazy {
            self.tracker.start(self);
        }
        let timing =
            Timing { decode: state.decode_time, build: start.elapsed(), ..Timing::default() };
        let unread_chars = measured.as_ref().map_or(0, |measured| measured.unread_chars);
        Ok((Reading { tree, source, timing, unread_chars }, measured))
    }

    /// Turns the `Accessibility` domain on if that is wanted and still safe, and says whether it is on.
    pub(super) fn settle_domain(&self, state: &mut State, wanted: bool) -> bool {
        *state.domain_is_on.get_or_insert_with(|| {
            if wanted {
                self.world
                    .session
                    .send_raw("Accessibility.enable", &axref_client::json!({}))
                    .forget();
            }
            wanted
        })
    }

    fn whole_tree(&self, state: &mut State) -> Arc<Tree> {
        let is_outdated = std::mem::take(&mut state.survey.changed);
        let tree = state
            .tree
            .take()
            .filter(|_| !is_outdated)
            .unwrap_or_else(|| self.build(state, &state.mirror, None));
        state.tree.insert(tree).clone()
    }

    fn build(&self, state: &State, mirror: &Mirror, measured: Option<&Measured>) -> Arc<Tree> {
        let (mut refs, region) = (lock(&self.refs), measured.map(|measured| &measured.region));
        let mut tree =
            build::tree(mirror, &state.survey.marks, region, self.world.serial, &mut refs);
        refs.finish_build(tree.lines.len());
        tree.notes.extend(measured.and_then(|measured| measured.note.clone()));
        Arc::new(tree)
    }
}
