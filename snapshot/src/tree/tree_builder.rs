//! Snapshots from trees that someone else has fetched.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ax_tree::AxTree;
use super::build::{self, Pruning};
use super::join_frames::FrameJoiner;
use crate::dom::table::Table;
use crate::model::Id;
use crate::model::line::next_document;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::{Ref, RefSource, Result, Snapshot, Source, Timing};

/// With more, the frames that are out of sight are forgotten, and get new refs if they come back.
const MAX_FRAMES_KEPT: usize = 64;

/// Builds the snapshots of one tab from Chrome's replies, and keeps its refs from one to the next.
/// It does no IO, and so works with any client.
///
/// The snapshots are those of the plain reader. A ref follows its element, role and name, and not
/// the record that is shown with it.
///
/// ```
/// use axref_snapshot::{AxTree, Role, TreeBuilder};
///
/// let reply = r#"{"nodes": [
///     {"nodeId": "1", "role": {"value": "RootWebArea"}, "childIds": ["2"], "backendDOMNodeId": 1},
///     {"nodeId": "2", "role": {"value": "button"}, "name": {"value": "Save"}, "backendDOMNodeId": 7}
/// ]}"#;
/// let mut builder = TreeBuilder::new();
/// let snapshot = builder.build(&AxTree::from_json(reply)?);
/// assert_eq!(snapshot.to_string().trim(), r#"- button "Save" [ref=e1]"#);
/// assert_eq!(snapshot.find(Role::Button, "Save")?.backend_node_id(), Some(7));
/// # Ok::<(), axref_snapshot::Error>(())
/// ```
#[derive(Default)]
pub struct TreeBuilder {
    refs: RefSource,
    top: Option<Document>,
}

struct Document {
    identity: Identity,
    serial: u64,
    refs: RefTable,
    frames: FxHashMap<Id, Document>,
}

/// Each process counts its nodes from 1, so the root's id alone does not tell two documents apart.
#[derive(PartialEq)]
struct Identity {
    frame: String,
    root: Id,
    loader_or_address: String,
}

impl Identity {
    fn of(AxTree { mirror, frame, loader, .. }: &AxTree) -> Self {
        let root = mirror.get(mirror.root()).copied().unwrap_or_default();
        let address = mirror.text(root.url).split('#').next().unwrap_or_default();
        let loader_or_address = loader.as_deref().unwrap_or(address).to_owned();
        Self { frame: frame.clone(), root: root.dom, loader_or_address }
    }
}

impl TreeBuilder {
    /// A builder whose refs start at `e1`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The snapshot of a tab's tree, with the frames that were [joined](AxTree::join) to it.
    pub fn build(&mut self, tree: &AxTree) -> Snapshot {
        let mut top = Document::showing(tree, self.top.take(), || 0, &self.refs);
        let tree = top.build(tree, &self.refs);
        self.top = Some(top);
        Snapshot { tree, source: Source::Full, timing: Timing::default() }
    }

    /// The `Page.FrameId` of the document that a ref of the latest snapshot is in. That tells which
    /// session its [backend node id](crate::Node::backend_node_id) belongs to.
    pub fn frame_id(&self, reference: Ref) -> Option<&str> {
        let mut documents = Vec::from_iter(&self.top);
        while let Some(document) = documents.pop() {
            if document.refs.find(reference).is_some() {
                return Some(&document.identity.frame);
            }
            documents.extend(document.frames.values());
        }
        None
    }
}

impl Document {
    /// The `known` one, or a new one if the tree is of another.
    fn showing(
        tree: &AxTree,
        known: Option<Self>,
        frame_number: impl FnOnce() -> u64,
        source: &RefSource,
    ) -> Self {
        let identity = Identity::of(tree);
        known.filter(|known| known.identity == identity).unwrap_or_else(|| Self {
            identity,
            serial: next_document(),
            refs: RefTable::new(frame_number(), source),
            frames: FxHashMap::default(),
        })
    }

    fn build(&mut self, tree: &AxTree, source: &RefSource) -> Arc<Tree> {
        let (table, findings) = (&Table::default(), &Default::default());
        let refs = &mut self.refs;
        let own = build::tree(&tree.mirror, table, findings, None, Pruning::On, self.serial, refs);
        refs.finish_build(tree.mirror.len());
        if self.frames.len() > MAX_FRAMES_KEPT {
            self.frames.retain(|owner, _| tree.frames.contains_key(&(*owner).into()));
        }
        let owners = own.frame_owners();
        let parts = owners.iter().map(|at| {
            let owner = own.lines[*at].dom;
            let inner = tree.frames.get(&owner.into())?;
            let known = self.frames.remove(&owner);
            let frame = Self::showing(inner, known, || source.next_frame(), source);
            Some(self.frames.entry(owner).or_insert(frame).build(inner, source))
        });
        let parts = parts.collect();
        FrameJoiner::default().join(&Arc::new(own), &owners, parts)
    }
}

impl Snapshot {
    /// One snapshot from the JSON of a reply to `Accessibility.getFullAXTree`, with no browser. For
    /// frames, and for refs that last from one reply to the next, use a [`TreeBuilder`].
    pub fn from_reply(message: impl Into<Vec<u8>>) -> Result<Self> {
        let (tree, mut builder) = (AxTree::from_json(message.into())?, TreeBuilder::new());
        // All count as one document, so that two of them can be compared.
        builder.top =
            Some(Document { serial: 0, ..Document::showing(&tree, None, || 0, &builder.refs) });
        Ok(builder.build(&tree))
    }
}

impl fmt::Debug for TreeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TreeBuilder").finish_non_exhaustive()
    }
}
