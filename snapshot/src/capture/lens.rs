//! The part of a view that depends on the page, and measuring what it shows.

use serde::{Deserialize, Serialize};

use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::model::Id;
use crate::tree::build::Pruning;
use crate::tree::region::{Placed, Region};
use crate::{Element, Result, View};

/// Below this, one call for everything beats many calls for a part.
const SMALL_PAGE_ELEMENTS: usize = 300;
const EVERYWHERE: [f64; 4] = [0.0, 0.0, 1e9, 1e9];

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn measure_document(lens: &Lens) -> WithNodes<Measurement> = measureDocument;
    fn measure(lens: &Lens) -> WithNodes<Measurement> = measure;
}

/// `js/region.js` describes the fields.
#[derive(Clone, Serialize)]
pub(crate) struct Lens {
    clip: Option<[f64; 4]>,
    origin: [f64; 3],
    boxes: bool,
    chars: Option<usize>,
    #[serde(skip)]
    root: Option<Element>,
    #[serde(skip)]
    pruning: Pruning,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measurement {
    placed: Vec<Placed>,
    is_large: bool,
    total: usize,
    unread: usize,
    above: u64,
    below: u64,
    screen: [f64; 2],
}

pub(super) struct Measured {
    region: Region,
    unread_chars: usize,
    note: Option<String>,
    is_large: bool,
    total: usize,
    screen: [f64; 2],
}

impl Lens {
    pub(crate) fn new(view: &View, root: Option<Element>) -> Self {
        // Markup and repeated names make the text form longer than the page's text, but not always.
        let chars = view.leading_chars().map(|budget| budget.saturating_add(budget / 4 + 500));
        Self {
            clip: view.viewport.then_some(EVERYWHERE),
            origin: [0.0, 0.0, 1.0],
            boxes: view.boxes,
            chars,
            root,
            pruning: if view.unpruned { Pruning::Off } else { Pruning::On },
        }
    }

    pub(crate) fn without_budget(self) -> Self {
        Self { chars: None, ..self }
    }

    pub(super) fn shows_all(&self) -> bool {
        self.clip.is_none() && !self.boxes && self.chars.is_none() && self.root.is_none()
    }

    pub(super) fn pruning(&self) -> Pruning {
        self.pruning
    }

    /// Whether it depends on where its document lies on the screen.
    pub(super) fn needs_origin(&self) -> bool {
        self.clip.is_some() || self.boxes
    }

    /// This lens, for a document that lies in `owner`. `outer` is the lens for `owner`'s document.
    pub(super) async fn within(&self, outer: &Self, owner: Element) -> Result<Self> {
        let around = Self { clip: None, chars: None, root: Some(owner.clone()), ..outer.clone() };
        let measured = around.measure(owner.world()).await?;
        let Self { clip, origin, .. } = outer.inside(owner.node(), Some(&measured));
        Ok(Self { clip, origin, ..self.clone() })
    }

    pub(super) async fn measure(&self, world: &IsolatedWorld) -> Result<Measured> {
        let entry = match &self.root {
            Some(root) => measure(self).on(root.object_id()),
            None => measure_document(self),
        };
        let WithNodes { value, nodes } = world.query(entry).await?;
        let Measurement { placed, is_large, total, unread, above, below, screen } = value;
        Ok(Measured {
            region: Region { nodes: nodes.into_iter().zip(placed).collect() },
            note: self.clip.map(|_| {
                format!("{above} px of the page lie above the viewport, and {below} px below")
            }),
            unread_chars: unread,
            is_large,
            total,
            screen,
        })
    }

    /// The lens for the frame that `owner` holds.
    pub(super) fn inside(&self, owner: Id, measured: Option<&Measured>) -> Self {
        let origin =
            measured.and_then(|m| m.region.nodes.get(&owner)?.origin).unwrap_or(self.origin);
        let [x, y, scale] = self.origin;
        let clip =
            self.clip.zip(measured).map(|([left, top, right, bottom], Measured { screen, .. })| {
                [
                    left.max(x),
                    top.max(y),
                    right.min(x + screen[0] * scale),
                    bottom.min(y + screen[1] * scale),
                ]
            });
        Self { clip, origin, boxes: self.boxes, chars: None, root: None, pruning: self.pruning }
    }
}

impl Measured {
    pub(super) fn region(&self) -> &Region {
        &self.region
    }

    /// How much text follows what a budget needed.
    pub(super) fn unread_chars(&self) -> usize {
        self.unread_chars
    }

    /// What to say of the rest of the page.
    pub(super) fn note(&self) -> Option<String> {
        self.note.clone()
    }

    /// How many elements the whole document has.
    pub(super) fn total_elements(&self) -> usize {
        self.total
    }

    pub(super) fn is_worth_fetching_alone(&self) -> bool {
        !self.is_large && self.total > SMALL_PAGE_ELEMENTS
    }
}
