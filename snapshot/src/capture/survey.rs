//! Keeps a document's marks current: the probe's scan, fed with what only the debugger can see.

use std::collections::BTreeMap;

use axref_client::{Call, Value, json};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::world::{Packed, World};
use crate::Result;
use crate::ax::{Id, Mirror};
use crate::marks::Mark;

/// The same bits as in `js/marks.js`.
const CLICK_LISTENER: u8 = 1;
const DROP_LISTENER: u8 = 2;
/// A framework's root listens for every kind of event, on behalf of its descendants.
const MAX_LISTENERS_OF_ITS_OWN: usize = 30;
const FEW_LISTENERS: usize = 200;
const MAX_LISTENING_ELEMENTS: usize = 10_000;
/// Chrome cannot send much more than this in one reply.
const DESCRIBE_DEPTH: u32 = 48;
const HANDOVER_GROUP: &str = "axref-handover";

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
    listening: BTreeMap<Id, u8>,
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

#[derive(Deserialize, Default)]
pub(super) struct Listeners {
    listeners: Vec<Listener>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Listener {
    r#type: String,
    backend_node_id: Id,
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

/// Asked on the page's own handle to the document: with an isolated world's, Chrome compiles
/// inline handlers in the wrong world and the tab crashes soon after.
pub(super) fn ask_listeners(world: &World) -> Call<Listeners> {
    let params = json!({ "objectId": world.page_document, "depth": -1, "pierce": true });
    world.session.call("DOMDebugger.getEventListeners", &params)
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

fn is_control(mirror: &Mirror, id: Id) -> bool {
    mirror.get(id).is_some_and(|node| node.kind.role().is_control())
}

impl Listeners {
    /// Whether handing them all over costs less than a second scan would.
    pub(super) fn are_few(&self) -> bool {
        self.listeners.len() <= FEW_LISTENERS
    }

    pub(super) fn among(mut self, wanted: impl Fn(Id) -> bool) -> Self {
        self.listeners.retain(|listener| wanted(listener.backend_node_id));
        self
    }

    fn by_element(&self, mirror: &Mirror) -> BTreeMap<Id, u8> {
        let mut heard: FxHashMap<Id, (u8, usize)> = FxHashMap::default();
        for Listener { r#type, backend_node_id: id } in &self.listeners {
            let (kinds, count) = heard.entry(*id).or_default();
            *count += 1;
            *kinds |= match &**r#type {
                "click" | "dblclick" | "mousedown" | "mouseup" | "pointerdown" | "pointerup"
                | "contextmenu"
                    if !is_control(mirror, *id) =>
                {
                    CLICK_LISTENER
                }
                "drop" => DROP_LISTENER,
                _ => 0,
            };
        }
        let own = heard
            .into_iter()
            .filter(|(_, (kinds, count))| *kinds != 0 && *count <= MAX_LISTENERS_OF_ITS_OWN);
        let all: BTreeMap<Id, u8> = own.map(|(id, (kinds, _))| (id, kinds)).collect();
        all.into_iter().take(MAX_LISTENING_ELEMENTS).collect()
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

    /// Gives the probe the elements that listen, and `others` to learn shadow roots from. Returns
    /// whether that was news to it, after which a scan is due.
    pub(super) async fn hand_over(
        &mut self,
        world: &World,
        listeners: &Listeners,
        mirror: &Mirror,
        others: Vec<Id>,
    ) -> Result<bool> {
        let listening = listeners.by_element(mirror);
        let relevant = self
            .listening
            .iter()
            .filter(|(id, kinds)| **kinds != CLICK_LISTENER || !is_control(mirror, **id));
        let same_listeners = relevant.eq(&listening);
        if same_listeners && others.is_empty() {
            return Ok(false);
        }
        // Until the probe has confirmed, we cannot say which elements it holds.
        let held = std::mem::take(&mut self.listening);
        let unseen = listening.keys().copied().filter(|id| !held.contains_key(id));
        let calls: Vec<_> =
            unseen.chain(others).map(|id| (id, world.resolve(id, Some(HANDOVER_GROUP)))).collect();
        let (mut ids, mut objects) = (Vec::new(), Vec::new());
        for (id, call) in calls {
            if let Some(object) = unless_gone(call.await)?.and_then(|found| found.result.object_id)
            {
                ids.push(id);
                objects.push(object);
            }
        }
        let values: [Value; 2] = [json!(listening.iter().collect::<Vec<_>>()), ids.into()];
        let received = world.require::<bool>(
            "receive",
            &values,
            &objects.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        world
            .session
            .send_raw("Runtime.releaseObjectGroup", &json!({ "objectGroup": HANDOVER_GROUP }))
            .forget();
        let new_roots = received.await?.data;
        self.listening = listening;
        Ok(new_roots || !same_listeners)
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
