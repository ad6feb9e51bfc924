//! Only the debugger sees which elements listen for events. This hands them to the probe.

use std::collections::BTreeMap;

use axref_client::{Call, Session, Value, json};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::survey::unless_gone;
use super::world::{Evaluated, World};
use crate::Result;
use crate::ax::{Id, Mirror};

/// The same bits as in `js/marks.js`.
const CLICK_LISTENER: u8 = 1;
const DROP_LISTENER: u8 = 2;
/// A framework's root listens for every kind of event, on behalf of its descendants.
const MAX_LISTENERS_OF_ITS_OWN: usize = 30;
const FEW_LISTENERS: usize = 200;
const MAX_LISTENING_ELEMENTS: usize = 10_000;
const HANDOVER_GROUP: &str = "axref-handover";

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

/// The listening elements that the probe is known to hold, and what each hears.
#[derive(Default)]
pub(super) struct Handed(BTreeMap<Id, u8>);

/// Nodes on their way to the probe, whose handles have been asked for.
pub(super) struct Offer {
    listening: BTreeMap<Id, u8>,
    listeners_differ: bool,
    handles: Vec<(Id, Call<Evaluated>)>,
}

/// Asked on the page's own handle to the document: with an isolated world's, Chrome compiles
/// inline handlers in the wrong world and the tab crashes soon after.
pub(super) fn ask(session: &Session, page_document: &str) -> Call<Listeners> {
    let params = json!({ "objectId": page_document, "depth": -1, "pierce": true });
    session.call("DOMDebugger.getEventListeners", &params)
}

/// A click listener tells nothing new of such a node. A nameless one may get a hint by it.
fn is_named_control(mirror: &Mirror, id: Id) -> bool {
    mirror.get(id).is_some_and(|node| node.kind.role().is_control() && !node.name.is_empty())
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
                    if !is_named_control(mirror, *id) =>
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

impl Handed {
    /// Gives the probe the elements that listen, and `others` to learn shadow roots from. Returns
    /// whether that was news to it, after which a scan is due.
    pub(super) async fn update(
        &mut self,
        world: &World,
        listeners: &Listeners,
        mirror: &Mirror,
        others: Vec<Id>,
    ) -> Result<bool> {
        let Some(offer) = self.offer(world, listeners, mirror, others) else { return Ok(false) };
        let is_news;
        (*self, is_news) = offer.deliver(world).await?.await?;
        Ok(is_news)
    }

    /// The first step of `update`, or `None` where the probe has it all.
    pub(super) fn offer(
        &mut self,
        world: &World,
        listeners: &Listeners,
        mirror: &Mirror,
        others: Vec<Id>,
    ) -> Option<Offer> {
        let listening = listeners.by_element(mirror);
        let relevant = self
            .0
            .iter()
            .filter(|(id, kinds)| **kinds != CLICK_LISTENER || !is_named_control(mirror, **id));
        let listeners_differ = !relevant.eq(&listening);
        if !listeners_differ && others.is_empty() {
            return None;
        }
        // Until the probe has confirmed, we cannot say which elements it holds.
        let held = std::mem::take(&mut self.0);
        let unseen = listening.keys().copied().filter(|id| !held.contains_key(id));
        let handles =
            unseen.chain(others).map(|id| (id, world.resolve(id, Some(HANDOVER_GROUP)))).collect();
        Some(Offer { listening, listeners_differ, handles })
    }
}

impl Offer {
    /// Sends the nodes. The inner future gives what the probe then holds, and whether that was news.
    pub(super) async fn deliver(
        self,
        world: &World,
    ) -> Result<impl Future<Output = Result<(Handed, bool)>> + use<>> {
        let Self { listening, listeners_differ, handles } = self;
        let (mut ids, mut objects) = (Vec::new(), Vec::new());
        for (id, call) in handles {
            if let Some(object) = unless_gone(call.await)?.and_then(|found| found.result.object_id)
            {
                ids.push(id);
                objects.push(object);
            }
        }
        let values: [Value; 2] = [json!(listening.iter().collect::<Vec<_>>()), ids.into()];
        let objects: Vec<&str> = objects.iter().map(String::as_str).collect();
        let has_new_roots = world.require::<bool>("receive", &values, &objects);
        let group = json!({ "objectGroup": HANDOVER_GROUP });
        world.session.send_raw("Runtime.releaseObjectGroup", &group).forget();
        Ok(async move { Ok((Handed(listening), has_new_roots.await?.data || listeners_differ)) })
    }
}
