//! Keeps a document's marks current: the probe's scan, fed with what only the debugger can see.

use axref_client::{Call, json};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::listeners::Handed;
use super::world::{Packed, World};
use crate::Result;
use crate::ax::Id;
use crate::marks::Mark;

/// Chrome cannot send much more than this in one reply.
const DESCRIBE_DEPTH: u32 = 48;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) marks: Vec<Mark>,
    /// The document has content that Chrome skips while it is off screen.
    pub(super) lazy: bool,
    pub(super) elements: usize,
    /// Set when `marks` changes, for the reader to clear.
    pub(super) changed: bool,
    closed_roots: usize,
    keys: FxHashMap<Id, Id>,
    pub(super) handed: Handed,
    /// A scan's reply was not taken in, so the probe must not leave anything out of the next.
    behind: bool,
    is_whole: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Scan {
    count: usize,
    closed: usize,
    lazy: bool,
    new_keys: Vec<Id>,
    marks: Option<Vec<Mark>>,
}

#[derive(Deserialize)]
pub(super) struct Markup {
    #[serde(rename = "outerHTML")]
    html: String,
}

#[derive(Deserialize)]
pub(super) struct Described {
    pub(super) node: DomNode,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DomNode {
    pub(super) backend_node_id: Id,
    pub(super) frame_id: Option<String>,
    pub(super) content_document: Option<Box<DomNode>>,
    child_node_count: usize,
    children: Vec<DomNode>,
    shadow_roots: Vec<DomNode>,
    shadow_root_type: String,
}

/// Markup is the cheapest place where closed shadow roots show.
pub(super) fn ask_markup(world: &World, node: Id) -> Call<Markup> {
    world
        .session
        .call("DOM.getOuterHTML", &json!({ "backendNodeId": node, "includeShadowDOM": true }))
}

impl Markup {
    pub(super) fn closed_roots(&self) -> usize {
        self.html.matches(r#"<template shadowrootmode="closed""#).count()
    }
}

impl Survey {
    /// With `in_region`, only what was last measured is scanned.
    pub(super) fn ask_scan(
        &mut self,
        world: &World,
        in_region: bool,
    ) -> impl Future<Output = Result<Packed<Scan>>> + use<> {
        self.is_whole = !in_region;
        world.require(
            "scan",
            &[std::mem::replace(&mut self.behind, true).into(), in_region.into()],
            &[],
        )
    }

    pub(super) fn take_scan(&mut self, Packed { data: scan, nodes }: Packed<Scan>) {
        (self.lazy, self.behind) = (scan.lazy, false);
        if self.is_whole {
            (self.elements, self.closed_roots) = (scan.count, scan.closed);
        }
        let Some(mut marks) = scan.marks else { return };
        let mut known = std::mem::take(&mut self.keys);
        known.extend(scan.new_keys.into_iter().zip(nodes));
        for key in marks.iter_mut().flat_map(Mark::ids_mut) {
            let id = known.get(key).copied().unwrap_or_default();
            self.keys.insert(std::mem::replace(key, id), id);
        }
        (self.marks, self.changed) = (marks, true);
    }

    pub(super) async fn scan(&mut self, world: &World) -> Result<()> {
        let scan = self.ask_scan(world, false).await?;
        self.take_scan(scan);
        Ok(())
    }

    pub(super) fn lacks_roots_of(&self, markup: &Markup) -> bool {
        markup.closed_roots() > self.closed_roots
    }
}

/// A node may vanish between two commands, which is no failure of the capture.
pub(super) fn unless_gone<T>(result: axref_client::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == axref_client::ErrorKind::Protocol => Ok(None),
        other => Ok(Some(other?)),
    }
}

/// The closed shadow roots at and below these nodes.
pub(super) async fn find_closed_roots(world: &World, mut tops: Vec<Id>) -> Result<Vec<Id>> {
    let (mut found, mut asked) = (Vec::new(), FxHashSet::default());
    while !tops.is_empty() {
        let describe = |id| json!({ "backendNodeId": id, "depth": DESCRIBE_DEPTH, "pierce": true });
        let fresh = tops.drain(..).filter(|id| asked.insert(*id));
        let calls: Vec<Call<Described>> =
            fresh.map(|id| world.session.call("DOM.describeNode", &describe(id))).collect();
        for call in calls {
            let mut stack: Vec<DomNode> =
                unless_gone(call.await)?.map(|d| d.node).into_iter().collect();
            while let Some(node) = stack.pop() {
                found.extend((node.shadow_root_type == "closed").then_some(node.backend_node_id));
                if node.children.is_empty() && node.child_node_count > 0 {
                    tops.push(node.backend_node_id);
                }
                stack.extend(node.children);
                stack.extend(
                    node.shadow_roots
                        .into_iter()
                        .filter(|root| root.shadow_root_type != "user-agent"),
                );
            }
        }
    }
    Ok(found)
}
