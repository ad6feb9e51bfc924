//! A document's frames, which are read side by side with it.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axref_client::Call;
use futures::future::{BoxFuture, Either, join_all, select};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use rustc_hash::FxHashMap;

use super::frame_cache::FrameCache;
use super::{Document, Place};
use crate::browser::greeting::Frame;
use crate::capture::lens::Lens;
use crate::capture::reading::Reading;
use crate::cdp::{dom, page};
use crate::model::Id;
use crate::tree::join_frames::FrameJoiner;
use crate::{Element, Error, Reader, Result, lock};

const MAX_FRAME_DEPTH: usize = 32;
const FRAME_ATTEMPTS: usize = 3;
/// Nobody waits for this; it only bounds how long a stuck frame goes untried.
const PING_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Frames {
    documents: Mutex<FrameCache<Arc<Document>>>,
    /// The owners that are likely to be shown, each with its frame if that is known.
    expected: Mutex<Vec<(Id, Option<Frame>)>>,
    joiner: Mutex<FrameJoiner>,
    /// A question that this document has left unanswered since it ran out of time.
    ping: Mutex<Option<Call<page::GetFrameTreeResult>>>,
}

impl Frames {
    pub(super) fn expect(&self, frames: &[Frame]) {
        *lock(&self.expected) =
            frames.iter().map(|frame| (frame.owner, Some(frame.clone()))).collect();
    }
}

impl Document {
    /// Reads this document and its frames.
    pub(crate) fn read<'a>(
        self: &'a Arc<Self>,
        lens: &'a Lens,
        depth: usize,
    ) -> BoxFuture<'a, Result<Reading>> {
        async move {
            if self.options.reader == Reader::Standard {
                self.world().await?;
            }
            let expected =
                if lens.shows_all() { lock(&self.frames.expected).clone() } else { Vec::new() };
            let is_begun = Vec::from_iter(expected.iter().map(|(owner, _)| *owner));
            let begin = |(owner, frame)| {
                self.read_frame(owner, frame, lens.clone(), depth + 1).map(move |it| (owner, it))
            };
            let mut begun: FuturesUnordered<_> = expected.into_iter().map(begin).collect();
            let mut done = FxHashMap::default();
            let roots_version = self.target.closed_roots.version();

            let mut alone = pin!(self.read_alone(lens));
            let (mut reading, measured) = loop {
                match select(&mut alone, begun.next()).await {
                    Either::Left((read, _)) => break read?,
                    Either::Right((Some((owner, frame)), _)) => drop(done.insert(owner, frame)),
                    Either::Right((None, alone)) => break alone.await?,
                }
            };
            let own = reading.tree.clone();
            let lines = own.frame_owners();
            let owners = Vec::from_iter(lines.iter().map(|at| own.lines[*at].key.node));
            while owners.iter().any(|owner| is_begun.contains(owner) && !done.contains_key(owner)) {
                let Some((owner, frame)) = begun.next().await else { break };
                done.insert(owner, frame);
            }
            drop(begun);
            // A frame in this process may have run out of time while it waited for its parent.
            let has_same_roots = roots_version == self.target.closed_roots.version();
            done.retain(|_, frame| frame.is_some() && has_same_roots);
            let frames = join_all(owners.iter().map(|owner| match done.remove(owner) {
                Some(frame) => Either::Left(std::future::ready(frame)),
                None => Either::Right(self.read_frame(
                    *owner,
                    None,
                    lens.inside(*owner, measured.as_ref()),
                    depth + 1,
                )),
            }));
            let frames = frames.await;
            if frames.iter().any(Option::is_none) && self.has_ended().await {
                return Err(Error::navigated());
            }

            if lens.shows_all() {
                *lock(&self.frames.expected) = owners.iter().map(|owner| (*owner, None)).collect();
            }
            let has_ended = |frame: &Arc<Self>| frame.target.session.failure().is_some();
            lock(&self.frames.documents).trim(lens.shows_all().then_some(owners.len()), has_ended);
            if !owners.is_empty() {
                frames.iter().flatten().for_each(|frame| reading.include(frame));
                let parts = frames.into_iter().map(|frame| Some(frame?.tree));
                reading.tree = lock(&self.frames.joiner).join(&own, &lines, parts.collect());
            }
            Ok(reading)
        }
        .boxed()
    }

    /// `lens` with this document's place on the screen, for a read that begins here.
    pub(crate) fn place_lens<'a>(&'a self, lens: &'a Lens) -> BoxFuture<'a, Result<Lens>> {
        async move {
            let Some(place) = self.place.as_ref().filter(|_| lens.needs_origin()) else {
                return Ok(lens.clone());
            };
            let parent = place.parent.upgrade().ok_or_else(Error::navigated)?;
            let owner = Element::of(parent.world().await?, place.owner).await?;
            lens.within(&parent.place_lens(lens).await?, owner).await
        }
        .boxed()
    }

    /// The document that `owner` holds now.
    pub(crate) async fn current_frame(self: &Arc<Self>, owner: Id) -> Result<Option<Arc<Self>>> {
        let known = lock(&self.frames.documents).get(owner);
        match known {
            Some(known) if !known.has_ended().await => return Ok(Some(known)),
            _ => lock(&self.frames.documents).remove(owner),
        }
        self.frame(owner, None).await
    }

    /// This document and every one known inside it.
    pub(crate) fn family(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let mut all = vec![self.clone()];
        let mut next = 0;
        while let Some(document) = all.get(next).cloned() {
            all.extend(lock(&document.frames.documents).documents());
            next += 1;
        }
        all
    }

    /// `None` for a frame that vanished, hangs, or is nested too deep.
    async fn read_frame(
        self: &Arc<Self>,
        owner: Id,
        mut seen: Option<Frame>,
        lens: Lens,
        depth: usize,
    ) -> Option<Reading> {
        let known = || lock(&self.frames.documents).get(owner);
        if depth > MAX_FRAME_DEPTH || known().is_some_and(|frame| frame.is_stuck()) {
            return None;
        }
        let attempts = async {
            for _ in 0..FRAME_ATTEMPTS {
                let read = match self.frame(owner, seen.take()).await {
                    Ok(Some(frame)) => frame.read(&lens, depth).await,
                    Ok(None) => Ok(Reading::empty()),
                    Err(error) => Err(error),
                };
                match read {
                    Ok(reading) => return Some(reading),
                    Err(error) if error.is_gone() => lock(&self.frames.documents).remove(owner),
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
        let Ok(reading) = tokio::time::timeout(timeout, attempts).await else {
            // One in this process answers as soon as its parent does.
            let frame = known().filter(|frame| frame.inner_frame().is_none())?;
            let ping = frame.target.session.send(page::GetFrameTree::new()).timeout(PING_TIMEOUT);
            *lock(&frame.frames.ping) = Some(ping);
            return None;
        };
        reading
    }

    fn is_stuck(&self) -> bool {
        let mut ping = lock(&self.frames.ping);
        ping.take_if(|call| call.now_or_never().is_some());
        ping.is_some()
    }

    /// The document that `owner` held when last read, or else the one that it holds now.
    async fn frame(self: &Arc<Self>, owner: Id, seen: Option<Frame>) -> Result<Option<Arc<Self>>> {
        if let Some(known) = lock(&self.frames.documents).get(owner) {
            return Ok(Some(known));
        }
        let (frame, is_in_process) = match seen {
            Some(frame) => (frame.id, frame.is_near),
            None => {
                let described =
                    self.target.session.send(dom::DescribeNode::new().backend_node_id(owner));
                // A node id means nothing once this document is gone.
                if self.has_ended().await {
                    return Err(Error::navigated());
                }
                let node = described.await?.node;
                let Some(id) = node.frame_id else { return Ok(None) };
                (id, node.content_document.is_some())
            }
        };
        let target = if is_in_process { None } else { self.target.of_frame(&frame).await? };
        let place =
            Place { parent: Arc::downgrade(self), owner, frame, is_apart: target.is_some() };
        let document =
            Self::new(target.unwrap_or_else(|| self.target.clone()), Some(place), &self.options);
        Ok(Some(lock(&self.frames.documents).insert(owner, document)))
    }
}
