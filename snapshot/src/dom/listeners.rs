//! Which elements listen for events. Only the debugger sees that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;
use crate::ax::Mirror;
use crate::model::Id;

/// A framework's root listens for every kind of event, on behalf of its descendants.
const MAX_LISTENERS_OF_ITS_OWN: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Hears {
    pub(crate) clicks: bool,
    pub(crate) drops: bool,
}

#[derive(Default, PartialEq)]
pub(crate) struct Listeners {
    /// The elements that listen on their own behalf.
    own: FxHashMap<Id, Hears>,
    /// Those that Chrome takes to be clickable, which gives them a node or makes them a link.
    pub(crate) hearing_the_mouse: FxHashSet<Id>,
}

impl Listeners {
    /// Takes each listener's node and event type. Those whose type is `stamp` and a key were put
    /// there by `js/encode.js`, and give the backend id for that key.
    pub(crate) fn decode(
        all: impl IntoIterator<Item = (Id, String)>,
        stamp: &str,
    ) -> (Self, FxHashMap<Key, Id>) {
        let mut listeners = Self::default();
        let mut ids = FxHashMap::default();
        let mut counts: FxHashMap<Id, usize> = FxHashMap::default();
        for (id, event) in all {
            if let Some(key) = event.strip_prefix(stamp).and_then(|key| key.parse().ok()) {
                ids.entry(key).or_insert(id);
                continue;
            }
            *counts.entry(id).or_default() += 1;
            if matches!(&*event, "click" | "mousedown" | "mouseup" | "DOMActivate") {
                listeners.hearing_the_mouse.insert(id);
            }
            match &*event {
                "click" | "dblclick" | "mousedown" | "mouseup" | "pointerdown" | "pointerup"
                | "contextmenu" => listeners.own.entry(id).or_default().clicks = true,
                "drop" => listeners.own.entry(id).or_default().drops = true,
                _ => {}
            }
        }
        listeners.own.retain(|id, _| counts[id] <= MAX_LISTENERS_OF_ITS_OWN);
        (listeners, ids)
    }

    /// The elements that listen for anything of interest. One may come twice.
    pub(crate) fn elements(&self) -> impl Iterator<Item = Id> {
        self.own.keys().chain(&self.hearing_the_mouse).copied()
    }

    pub(crate) fn agree_on(&self, element: Id, other: &Self) -> bool {
        let of =
            |all: &Self| (all.own.get(&element).copied(), all.hearing_the_mouse.contains(&element));
        of(self) == of(other)
    }

    /// Those that tell something new. A click listener on a named control does not.
    pub(crate) fn telling(&self, mirror: &Mirror) -> FxHashMap<Id, Hears> {
        let is_named_control = |id: Id| {
            mirror
                .get(id)
                .is_some_and(|node| node.kind.role().is_control() && !node.name.is_empty())
        };
        let news = |(id, hears): (&Id, &Hears)| {
            let hears = Hears { clicks: hears.clicks && !is_named_control(*id), ..*hears };
            (hears != Hears::default()).then_some((*id, hears))
        };
        self.own.iter().filter_map(news).collect()
    }
}
