//! Views that show part of a document: measuring the part, and fetching it alone.

use axref_client::json;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::document::{Document, State};
use super::full::Revealed;
use super::listeners::Listeners;
use super::live::{ask_children, ask_root};
use super::survey::{self, unless_gone};
use super::world::navigated;
use crate::ax::{Id, Mirror};
use crate::marks::{Extent, Placed, Region};
use crate::{Element, Error, ErrorKind, Result, View, quote};

/// Below this, one call for everything beats many calls for a part.
const SMALL_PAGE_ELEMENTS: usize = 300;
const MAX_ROUNDS: usize = 512;
const EVERYWHERE: [f64; 4] = [0.0, 0.0, 1e9, 1e9];

/// The part of a view that depends on the page. `js/region.js` describes the fields.
#[derive(Clone, Serialize)]
pub(crate) struct Lens {
    clip: Option<[f64; 4]>,
    origin: [f64; 3],
    boxes: bool,
    chars: Option<usize>,
    #[serde(skip)]
    pub(crate) root: Option<Element>,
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
    pub(super) region: Region,
    pub(super) unread_chars: usize,
    pub(super) note: Option<String>,
    /// The blocks of the region, parents first.
    blocks: Vec<Id>,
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
        }
    }

    pub(crate) fn without_budget(self) -> Self {
        Self { chars: None, ..self }
    }

    pub(super) fn is_plain(&self) -> bool {
        self.clip.is_none() && !self.boxes && self.chars.is_none() && self.root.is_none()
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
        Self { clip, origin, boxes: self.boxes, chars: None, root: None }
    }
}

impl Measured {
    pub(super) fn is_worth_fetching_alone(&self, max_elements: usize) -> bool {
        self.total > max_elements || (!self.is_large && self.total > SMALL_PAGE_ELEMENTS)
    }
}

impl Document {
    pub(super) async fn measure(&self, lens: &Lens) -> Result<Measured> {
        let world = &self.world;
        let root: Vec<&str> = lens.root.iter().map(Element::object_id).collect();
        let packed = world.require::<Measurement>("measure", &[json!(lens)], &root).await?;
        let Measurement { placed, is_large, total, unread, above, below, screen } = packed.data;
        let nodes = || packed.nodes.iter().copied().zip(placed.iter().copied());
        Ok(Measured {
            region: Region { nodes: nodes().collect() },
            blocks: nodes().filter(|(_, placed)| placed.block).map(|(id, _)| id).collect(),
            note: lens.clip.map(|_| {
                format!("{above} px of the page lie above the viewport, and {below} px below")
            }),
            unread_chars: unread,
            is_large,
            total,
            screen,
        })
    }

    /// Tells the probe of the closed shadow roots in a part, which its walks then enter.
    pub(super) async fn introduce_roots(
        &self,
        state: &mut State,
        within: Option<&Element>,
    ) -> Result<()> {
        let top = within.map_or(self.world.document, Element::node);
        if survey::ask_markup(&self.world, top).await?.closed_roots() > 0 {
            let roots = survey::find_closed_roots(&self.world, vec![top]).await?;
            state
                .survey
                .handed
                .update(&self.world, &Listeners::default(), &Mirror::default(), roots)
                .await?;
        }
        Ok(())
    }

    /// Fetches the region into a mirror of its own. Its blocks are asked for all at once, so the
    /// round trips that follow go only by the nesting of links and the like.
    pub(super) async fn read_part(&self, state: &mut State, measured: &Measured) -> Result<Mirror> {
        let world = &self.world;
        let listeners = world
            .ask_listeners()
            .await?
            .among(|id| measured.is_large || measured.region.nodes.contains_key(&id));
        state.survey.handed.update(world, &listeners, &Mirror::default(), Vec::new()).await?;
        let scan = state.survey.ask_scan(world, true).await?;
        state.survey.take_scan(scan);
        let _revealed = state.survey.lazy.then(|| Revealed::new(world));
        let root = ask_root(world);
        let mut parents: Vec<Id> =
            std::iter::once(self.world.document).chain(measured.blocks.iter().copied()).collect();
        let mut calls: Vec<_> = parents.iter().map(|id| ask_children(world, *id)).collect();
        let (mut mirror, mut asked) = (Mirror::new(root.await?.node), FxHashSet::default());
        for _ in 0..MAX_ROUNDS {
            for (id, call) in parents.iter().zip(calls) {
                match unless_gone(call.await)? {
                    Some(children) => mirror.add_children(*id, &children.nodes),
                    None => drop(asked.insert(*id)),
                }
            }
            let mut extents = FxHashMap::default();
            parents = mirror.unwatched(|node| {
                let parent =
                    mirror.parent(node.id).and_then(|parent| extents.get(&parent).copied());
                let extent = measured.region.extent(node.dom, parent.unwrap_or(Extent::Whole));
                extent.map(|extent| extents.insert(node.id, extent)).is_some()
            });
            parents.retain(|id| !asked.contains(id));
            if parents.is_empty() {
                self.check_alive().await?;
                return Ok(mirror);
            }
            calls = parents.iter().map(|id| ask_children(world, *id)).collect();
        }
        Err(navigated())
    }

    /// The one element that a selector matches, here or in a shadow root.
    pub(crate) async fn select(&self, selector: &str) -> Result<Element> {
        let state = &mut *self.state.lock().await;
        let mut surveyed = false;
        loop {
            let found =
                self.world.require::<Option<usize>>("select", &[selector.into()], &[]).await?;
            let (kind, problem) = match (found.data, found.nodes.first()) {
                (Some(1), Some(id)) => return Element::of(&self.world, *id).await,
                // It may be in a shadow root that the probe has yet to meet.
                (Some(0), _) if !std::mem::replace(&mut surveyed, true) => {
                    self.introduce_roots(state, None).await?;
                    state.survey.scan(&self.world).await?;
                    continue;
                }
                (None, _) => (
                    ErrorKind::InvalidInput,
                    "is neither a ref nor a valid CSS selector".to_owned(),
                ),
                (Some(0), _) => (ErrorKind::NotFound, "matches no element".to_owned()),
                (Some(count), _) => {
                    (ErrorKind::Ambiguous, format!("matches {count} elements; narrow it to one"))
                }
            };
            return Err(Error::new(kind, format!("{} {problem}", quote(selector))));
        }
    }
}
