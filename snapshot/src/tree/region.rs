//! The part of a document that a view shows.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::Rect;
use crate::model::Id;

/// As `js/region.js` measured it.
#[derive(Debug, Default)]
pub(crate) struct Region {
    pub(crate) nodes: FxHashMap<Id, Placed>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Placed {
    pub(crate) extent: Extent,
    pub(crate) rect: Option<Rect>,
    /// For a frame's owner: where its contents start, and their scale.
    pub(crate) origin: Option<[f64; 3]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Extent {
    /// An ancestor of the scope, which is not shown itself.
    Outside,
    /// Only its listed descendants are shown.
    Part,
    Whole,
}

impl Region {
    /// How much of a node is shown, given how much of its parent is.
    pub(crate) fn extent(&self, dom: Id, parent: Extent) -> Option<Extent> {
        match self.nodes.get(&dom) {
            Some(placed) => Some(placed.extent),
            None if parent == Extent::Whole || (dom == 0 && parent == Extent::Part) => {
                Some(Extent::Whole)
            }
            None => None,
        }
    }
}
