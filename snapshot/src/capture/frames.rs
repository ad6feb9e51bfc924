//! Reads a document's frames side by side, and places each where it stands.

use std::sync::Arc;
use std::time::Instant;

use axref_client::{ErrorKind as ClientErrorKind, Session, TargetId, json};
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use rustc_hash::FxHashMap;

use super::document::Document;
use super::survey::Described;
use super::world::{World, navigated};
use super::{Lens, Reading};
use crate::ax::Id;
use crate::node::Line;
use crate::snapshot::Tree;
use crate::{Result, Role, Source, State, lock};

const MAX_FRAME_DEPTH: usize = 32;
const ATTEMPTS: usize = 3;
/// Frames that are out of sight for now, as behind a modal dialog, keep their refs.
const HIDDEN_FRAMES_KEPT: usize = 8;

/// The tree of each frame, or `None` where it was unreadable.
type Parts = Vec<Option<Arc<Tree>>>;

#[derive(Default)]
pub(super) struct Frames {
    by_owner: FxHashMap<Id, (Arc<Document>, Instant)>,
    /// The last trees that were joined, and the result.
    joined: Option<(Parts, Arc<Tree>)>,
}

impl Document {
    pub(crate) fn read_with_frames<'a>(
        self: &'a Arc<Self>,
        lens: &'a Lens,
        depth: usize,
    ) -> BoxFuture<'a, Result<Reading>> {
        async move {
            let (mut reading, measured) = self.read(lens).await?;
            let own = reading.tree.clone();
            let owners: Vec<usize> =
                (0..own.lines.len()).filter(|at| own.lines[*at].role == Role::Iframe).collect();
            let reads = owners.iter().map(|at| {
                let owner = own.lines[*at].key.1;
                self.read_frame(owner, lens.inside(owner, measured.as_ref()), depth + 1)
            });
            let frames = join_all(reads).await;
            self.forget_hidden_frames(owners.len());
            if owners.is_empty() {
                return Ok(reading);
            }
            // The frames were found by node id, which means nothing once this document is gone.
            self.check_alive().await?;
            for frame in frames.iter().flatten() {
                reading.timing.decode += frame.timing.decode;
                reading.timing.build += frame.timing.build;
                if frame.source == Source::Full && reading.source == Source::Live {
                    reading.source = Source::Full;
                }
            }
            let parts = frames.into_iter().map(|frame| Some(frame?.tree));
            reading.tree = self.join(&own, &owners, parts.collect());
            Ok(reading)
        }
        .boxed()
    }

    /// `None` for a frame that vanished, hangs, or is nested too deep.
    async fn read_frame(self: &Arc<Self>, owner: Id, lens: Lens, depth: usize) -> Option<Reading> {
        let attempts = async {
            for _ in 0..ATTEMPTS {
                let read = match self.frame(owner).await {
                    Ok(Some(frame)) => frame.read_with_frames(&lens, depth).await,
                    Ok(None) => Ok(Reading::empty()),
                    Err(error) => Err(error),
                };
                match read {
                    Err(error) if error.is_document_gone() => {
                        drop(lock(&self.frames).by_owner.remove(&owner))
                    }
                    other => return other.ok(),
                }
            }
            None
        };
        // An inner frame must give up before the one around it does, or both would be lost.
        let patience = self.options.frame_timeout.mul_f32(0.85_f32.powi(depth as i32 - 1));
        (depth <= MAX_FRAME_DEPTH).then_some(())?;
        tokio::time::timeout(patience, attempts).await.ok()?
    }

    /// The document that `owner` held when last read, or else the one that it holds now.
    async fn frame(&self, owner: Id) -> Result<Option<Arc<Self>>> {
        if let Some((known, seen)) = lock(&self.frames).by_owner.get_mut(&owner) {
            *seen = Instant::now();
            return Ok(Some(known.clone()));
        }
        let session = &self.world.session;
        let node = session
            .call::<Described>("DOM.describeNode", &json!({ "backendNodeId": owner }))
            .await?
            .node;
        let Some(frame) = node.frame_id else { return Ok(None) };
        // A frame in our process is reached through our target, and any other is a target itself.
        let document = node.content_document.map(|document| document.backend_node_id);
        let target = if document.is_some() {
            session.target_id().cloned()
        } else {
            Some(frame.as_str().into())
        };
        let session = attach(session, &target.ok_or_else(navigated)?).await?;
        let world =
            World::open(session, frame, document, Some((self.world.clone(), owner))).await?;
        let opened = Self::new(world, self.options.refs.next_frame(), &self.options);
        Ok(Some(
            lock(&self.frames).by_owner.entry(owner).or_insert((opened, Instant::now())).0.clone(),
        ))
    }

    /// The document that `owner` holds now.
    pub(crate) async fn current_frame(&self, owner: Id) -> Result<Option<Arc<Self>>> {
        match self.frame(owner).await? {
            Some(known)
                if known.check_alive().await.is_err_and(|error| error.is_document_gone()) =>
            {
                lock(&self.frames).by_owner.remove(&owner);
                self.frame(owner).await
            }
            current => Ok(current),
        }
    }

    /// This document and every one known inside it.
    pub(crate) fn family(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let (mut all, mut next) = (vec![self.clone()], 0);
        while let Some(document) = all.get(next).cloned() {
            all.extend(lock(&document.frames).by_owner.values().map(|(frame, _)| frame.clone()));
            next += 1;
        }
        all
    }

    fn forget_hidden_frames(&self, shown: usize) {
        let frames = &mut lock(&self.frames).by_owner;
        frames.retain(|_, (frame, _)| frame.world.session.failure().is_none());
        let mut by_age: Vec<(Instant, Id)> =
            frames.iter().map(|(owner, (_, seen))| (*seen, *owner)).collect();
        by_age.sort_unstable_by(|a, b| b.cmp(a));
        for (_, owner) in by_age.into_iter().skip(shown + HIDDEN_FRAMES_KEPT) {
            frames.remove(&owner);
        }
    }

    fn join(&self, own: &Arc<Tree>, owners: &[usize], mut parts: Parts) -> Arc<Tree> {
        parts.push(Some(own.clone()));
        let address = |part: &Option<Arc<Tree>>| part.as_ref().map(Arc::as_ptr);
        let frames = &mut *lock(&self.frames);
        if let Some((earlier, joined)) = &frames.joined
            && earlier.iter().map(address).eq(parts.iter().map(address))
        {
            return joined.clone();
        }
        let (mut lines, mut copied) = (Vec::new(), 0);
        for (at, part) in owners.iter().zip(&parts) {
            let mut owner = own.lines[*at].clone();
            owner.states.add_if(part.is_none(), State::Unreadable);
            let depth = owner.depth + 1;
            lines.extend_from_slice(&own.lines[copied..*at]);
            lines.push(owner);
            let inside = part.iter().flat_map(|tree| &tree.lines);
            lines.extend(inside.map(|line| Line { depth: line.depth + depth, ..line.clone() }));
            copied = at + 1;
        }
        lines.extend_from_slice(&own.lines[copied..]);
        let (url, title, notes) = (own.url.clone(), own.title.clone(), own.notes.clone());
        let joined = Arc::new(Tree { url, title, lines, notes, ..Tree::default() });
        frames.joined = Some((parts, joined.clone()));
        joined
    }
}

impl Reading {
    fn empty() -> Self {
        Self {
            tree: Arc::default(),
            source: Source::Live,
            timing: Default::default(),
            unread_chars: 0,
        }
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
