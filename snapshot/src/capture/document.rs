//! One document, with its refs and the frames inside it.

use std::sync::{Arc, Mutex};

use axref_client::{ErrorKind as ClientErrorKind, Session, TargetId};
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};

use super::caretaker::Caretaker;
use super::frame_cache::FrameCache;
use super::lens::{Lens, Measured};
use super::reader::{Reader, Reading};
use super::resolve;
use crate::browser::isolated_world::{IsolatedWorld, Opened};
use crate::browser::lazy_content::Revealed;
use crate::cdp::{dom, inspector, page};
use crate::model::Id;
use crate::model::ref_table::RefTable;
use crate::tree::join_frames::FrameJoiner;
use crate::{Element, Error, ErrorKind, Ref, Result, Role, SnapshotOptions, Source, lock};

const MAX_FRAME_DEPTH: usize = 32;
const FRAME_ATTEMPTS: usize = 3;

pub(crate) struct Document {
    world: Arc<IsolatedWorld>,
    frame_number: u64,
    options: SnapshotOptions,
    reader: Arc<tokio::sync::Mutex<Reader>>,
    caretaker: Caretaker,
    refs: Mutex<RefTable>,
    frames: Mutex<FrameCache<Arc<Self>>>,
    joiner: Mutex<FrameJoiner>,
}

impl Document {
    pub(crate) async fn open_top(tab: &Session, options: &SnapshotOptions) -> Result<Arc<Self>> {
        let browser = tab.browser();
        let target = match tab.target_id() {
            Some(id) => id.clone(),
            None => browser.current_tab().await?.id().clone(),
        };
        let session = browser.attach(&target).await?.with_timeout(tab.timeout());
        // This has a discarded tab fail at once, where it would never answer.
        session.send(inspector::Enable::new()).forget();
        // A tab and its top frame share an id, except after a prerendered page has taken over.
        let opened =
            match IsolatedWorld::open(session.clone(), target.to_string(), None, None).await {
                Err(error) if error.is_gone() => {
                    let frame = session.send(page::GetFrameTree::new()).await?.frame_tree.frame;
                    IsolatedWorld::open(session, frame.id, None, None).await?
                }
                opened => opened?,
            };
        Ok(Self::new(opened, 0, options))
    }

    fn new(opened: Opened, frame_number: u64, options: &SnapshotOptions) -> Arc<Self> {
        let world = Arc::new(opened.world);
        let reader =
            Reader::new(world.clone(), opened.size, opened.listeners.into(), options.clone());
        let reader = Arc::new(tokio::sync::Mutex::new(reader));
        Arc::new(Self {
            caretaker: Caretaker::default(),
            world,
            frame_number,
            options: options.clone(),
            reader,
            refs: RefTable::new(frame_number, &options.refs).into(),
            frames: FrameCache::new().into(),
            joiner: Mutex::default(),
        })
    }

    pub(crate) fn world(&self) -> &IsolatedWorld {
        &self.world
    }

    /// The `1` of `f1e2`, or 0 for a tab's top document.
    pub(crate) fn frame_number(&self) -> u64 {
        self.frame_number
    }

    pub(crate) async fn as_element(&self) -> Result<Element> {
        Element::of(&self.world, self.world.document()).await
    }

    /// Whether it has been replaced or removed.
    pub(crate) async fn has_ended(&self) -> bool {
        self.world.check_alive().await.is_err_and(|error| error.is_gone())
    }

    /// Sets tracking up without pauses. Returns whether it is on.
    pub(crate) async fn finish_tracking(&self) -> bool {
        let mut reader = self.reader.lock().await;
        let is_done = reader.warm_up().await.is_ok();
        self.caretaker.restart(self.reader.clone());
        is_done && reader.is_tracked()
    }

    /// A stale ref's error says only why; the caller adds what stands there now.
    pub(crate) async fn resolve(&self, reference: Ref) -> Result<Element> {
        let unknown = || {
            Error::new(ErrorKind::StaleRef, "it is from another page, or its element has changed")
        };
        let issued = lock(&self.refs).find(reference).ok_or_else(unknown)?;
        self.world.touch();
        let mut checked = resolve::check(&self.world, &issued).await;
        // Chrome leaves skipped content out of its tree, and out of the names around it.
        let may_be_skipped = checked
            .as_ref()
            .is_err_and(|error| matches!(error.kind(), ErrorKind::Hidden | ErrorKind::StaleRef));
        if may_be_skipped && self.reader.lock().await.has_lazy_content() {
            let _revealed = Revealed::start(&self.world);
            checked = resolve::check(&self.world, &issued).await;
        }
        checked.map_err(|error| match error.kind() {
            _ if error.is_gone() => error.reworded(ErrorKind::StaleRef, "its element is gone"),
            ErrorKind::Hidden => Error::new(ErrorKind::Hidden, format!("{reference} {error}")),
            _ => error,
        })
    }

    /// The one element that a selector matches, here or in a shadow root.
    pub(crate) async fn select(&self, selector: &str) -> Result<Element> {
        match resolve::select(&self.world, selector).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.reader.lock().await.introduce_closed_roots(None).await?;
                resolve::select(&self.world, selector).await
            }
            found => found,
        }
    }

    /// Reads this document, and then its frames side by side.
    pub(crate) fn read_with_frames<'a>(
        &'a self,
        lens: &'a Lens,
        depth: usize,
    ) -> BoxFuture<'a, Result<Reading>> {
        async move {
            let (mut reading, measured) = self.read_alone(lens).await?;
            let own = reading.tree.clone();
            let owners: Vec<usize> =
                (0..own.lines.len()).filter(|at| own.lines[*at].role == Role::Iframe).collect();
            let reads = owners.iter().map(|at| {
                let owner = own.lines[*at].key.node;
                self.read_frame(owner, lens.inside(owner, measured.as_ref()), depth + 1)
            });
            let frames = join_all(reads).await;
            let shown = lens.is_plain().then_some(owners.len());
            lock(&self.frames).trim(shown, |frame| frame.world.session().failure().is_some());
            if owners.is_empty() {
                return Ok(reading);
            }
            // The frames were found by node id, which means nothing once this document is gone.
            self.world.check_alive().await?;
            for frame in frames.iter().flatten() {
                reading.timing.decode += frame.timing.decode;
                reading.timing.build += frame.timing.build;
                if frame.source == Source::Full && reading.source == Source::Live {
                    reading.source = Source::Full;
                }
            }
            let parts = frames.into_iter().map(|frame| Some(frame?.tree));
            reading.tree = lock(&self.joiner).join(&own, &owners, parts.collect());
            Ok(reading)
        }
        .boxed()
    }

    /// The document that `owner` holds now.
    pub(crate) async fn current_frame(&self, owner: Id) -> Result<Option<Arc<Self>>> {
        match self.frame(owner).await? {
            Some(known) if known.has_ended().await => {
                lock(&self.frames).remove(owner);
                self.frame(owner).await
            }
            current => Ok(current),
        }
    }

    /// This document and every one known inside it.
    pub(crate) fn family(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let mut all = vec![self.clone()];
        let mut next = 0;
        while let Some(document) = all.get(next).cloned() {
            all.extend(lock(&document.frames).documents());
            next += 1;
        }
        all
    }

    async fn read_alone(&self, lens: &Lens) -> Result<(Reading, Option<Measured>)> {
        self.world.touch();
        let mut reader = self.reader.lock().await;
        let read = reader.read(lens, &self.refs).await;
        self.world.touch();
        if self.options.live {
            self.caretaker.restart(self.reader.clone());
        }
        read
    }

    /// `None` for a frame that vanished, hangs, or is nested too deep.
    async fn read_frame(&self, owner: Id, lens: Lens, depth: usize) -> Option<Reading> {
        if depth > MAX_FRAME_DEPTH {
            return None;
        }
        let attempts = async {
            for _ in 0..FRAME_ATTEMPTS {
                let read = match self.frame(owner).await {
                    Ok(Some(frame)) => frame.read_with_frames(&lens, depth).await,
                    Ok(None) => Ok(Reading::empty()),
                    Err(error) => Err(error),
                };
                match read {
                    Ok(reading) => return Some(reading),
                    Err(error) if error.is_gone() => lock(&self.frames).remove(owner),
                    Err(error) => {
                        tracing::debug!(%error, "could not read a frame");
                        break;
                    }
                }
            }
            None
        };
        // An inner frame must give up before the one around it does, or both would be lost.
        let timeout = self.options.frame_timeout.mul_f32(0.85_f32.powi(depth as i32 - 1));
        tokio::time::timeout(timeout, attempts).await.ok()?
    }

    /// The document that `owner` held when last read, or else the one that it holds now.
    async fn frame(&self, owner: Id) -> Result<Option<Arc<Self>>> {
        if let Some(known) = lock(&self.frames).get(owner) {
            return Ok(Some(known));
        }
        let session = self.world.session();
        let node = session.send(dom::DescribeNode::new().backend_node_id(owner)).await?.node;
        let Some(frame) = node.frame_id else { return Ok(None) };
        // A frame in our process is reached through our target, and any other is a target itself.
        let document = node.content_document.map(|document| document.backend_node_id as Id);
        let target = match document {
            Some(_) => session.target_id().cloned().ok_or_else(Error::navigated)?,
            None => frame.as_str().into(),
        };
        let session = attach(session, &target).await?;
        let opened =
            IsolatedWorld::open(session, frame, document, Some((self.world.clone(), owner)))
                .await?;
        let document = Self::new(opened, self.options.refs.next_frame(), &self.options);
        Ok(Some(lock(&self.frames).insert(owner, document)))
    }
}

async fn attach(beside: &Session, target: &TargetId) -> Result<Session> {
    let browser = beside.browser();
    match browser.attach(target).await {
        // Chrome knows a frame's target only once it has been listed.
        Err(error) if error.kind() == ClientErrorKind::NotFound => {
            browser.targets().await?;
            Ok(browser.attach(target).await?)
        }
        attached => Ok(attached?),
    }
}
