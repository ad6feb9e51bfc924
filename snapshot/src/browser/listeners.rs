//! Only the debugger sees which elements listen for events. This passes them to the script.

use std::collections::BTreeMap;

use axref_client::Call;
use rustc_hash::FxHashMap;

use super::isolated_world::IsolatedWorld;
use super::script::SNAPSHOT_SCRIPT;
use crate::Result;
use crate::cdp::dom_debugger::GetEventListenersResult;
use crate::cdp::{dom, runtime};
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::tree::ax::Mirror;

/// The same bits as in `js/listeners.js`.
const CLICK_LISTENER: u8 = 1;
const DROP_LISTENER: u8 = 2;
/// A framework's root listens for every kind of event, on behalf of its descendants.
const MAX_LISTENERS_OF_ITS_OWN: usize = 30;
const FEW_LISTENERS: usize = 200;
const MAX_LISTENING_ELEMENTS: usize = 10_000;
const HANDOVER_GROUP: &str = "axref-handover";

crate::entries! {
    SNAPSHOT_SCRIPT:
    /// The nodes that `ids` name follow. The result is whether they led to a new shadow root.
    fn receive_nodes(kinds: &[(&Id, &u8)], ids: &[Id]) -> bool = receiveNodes;
}

/// Each listener's element and event type.
#[derive(Default)]
pub(crate) struct Listeners(Vec<(Id, String)>);

/// The listening elements that the script is known to hold, and what each hears.
#[derive(Default)]
pub(super) struct KnownListeners(BTreeMap<Id, u8>);

/// Nodes on their way to the script, whose handles have been asked for.
pub(crate) struct Handover {
    listening: BTreeMap<Id, u8>,
    listeners_differ: bool,
    handles: Vec<(Id, Call<dom::ResolveNodeResult>)>,
}

/// The script's confirmation of a handover.
pub(crate) struct Receipt {
    known: KnownListeners,
    is_news: bool,
}

/// A click listener tells nothing new of such a node. A nameless one may get a hint by it.
fn is_named_control(mirror: &Mirror, id: Id) -> bool {
    mirror.get(id).is_some_and(|node| node.kind.role().is_control() && !node.name.is_empty())
}

impl From<GetEventListenersResult> for Listeners {
    fn from(result: GetEventListenersResult) -> Self {
        let all = result.listeners.into_iter();
        Self(all.filter_map(|one| Some((one.backend_node_id? as Id, one.r#type))).collect())
    }
}

impl Listeners {
    /// Whether passing them all on costs less than a second scan would.
    pub(crate) fn are_few(&self) -> bool {
        self.0.len() <= FEW_LISTENERS
    }

    /// The elements that Chrome takes to be clickable. One may come more than once.
    pub(crate) fn hearing_the_mouse(&self) -> impl Iterator<Item = Id> {
        let is_mouse =
            |event: &str| matches!(event, "click" | "mousedown" | "mouseup" | "DOMActivate");
        self.0.iter().filter(move |(_, event)| is_mouse(event)).map(|(id, _)| *id)
    }

    pub(crate) fn among(mut self, wanted: impl Fn(Id) -> bool) -> Self {
        self.0.retain(|(id, _)| wanted(*id));
        self
    }

    fn by_element(&self, mirror: &Mirror) -> BTreeMap<Id, u8> {
        let mut heard: FxHashMap<Id, (u8, usize)> = FxHashMap::default();
        for (id, event) in &self.0 {
            let (kinds, count) = heard.entry(*id).or_default();
            *count += 1;
            *kinds |= match &**event {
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

impl KnownListeners {
    /// Begins to give the script the elements that listen, and `others` to learn shadow roots from.
    /// It is `None` where the script has it all.
    pub(super) fn begin_handover(
        &mut self,
        world: &IsolatedWorld,
        listeners: &Listeners,
        mirror: &Mirror,
        others: Vec<Id>,
    ) -> Option<Handover> {
        let listening = listeners.by_element(mirror);
        let relevant = self
            .0
            .iter()
            .filter(|(id, kinds)| **kinds != CLICK_LISTENER || !is_named_control(mirror, **id));
        let listeners_differ = !relevant.eq(&listening);
        if !listeners_differ && others.is_empty() {
            return None;
        }
        // Until the script has confirmed, we cannot say which elements it holds.
        let held = std::mem::take(&mut self.0);
        let unseen = listening.keys().copied().filter(|id| !held.contains_key(id));
        let handles =
            unseen.chain(others).map(|id| (id, world.resolve(id, Some(HANDOVER_GROUP)))).collect();
        Some(Handover { listening, listeners_differ, handles })
    }
}

impl Handover {
    /// Sends the nodes. The inner future waits for the script to have taken them.
    pub(crate) async fn send(
        self,
        world: &IsolatedWorld,
    ) -> Result<impl Future<Output = Result<Receipt>> + use<>> {
        let Self { listening, listeners_differ, handles } = self;
        let mut ids = Vec::new();
        let mut objects = Vec::new();
        for (id, call) in handles {
            if let Some(object) =
                unless_node_gone(call.await)?.and_then(|found| found.object.object_id)
            {
                ids.push(id);
                objects.push(object);
            }
        }
        let kinds: Vec<_> = listening.iter().collect();
        let has_new_roots = world.run(receive_nodes(&kinds, &ids).with_nodes(objects));
        world.session().send(runtime::ReleaseObjectGroup::new(HANDOVER_GROUP)).forget();
        Ok(async move {
            let is_news = has_new_roots.await? || listeners_differ;
            Ok(Receipt { known: KnownListeners(listening), is_news })
        })
    }
}

impl KnownListeners {
    /// Returns whether the script learnt anything, after which a scan is due.
    pub(super) fn confirm(&mut self, receipt: Receipt) -> bool {
        *self = receipt.known;
        receipt.is_news
    }
}
