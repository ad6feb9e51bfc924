//! Fetches only the part of a document that a view shows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lens::Measured;
use crate::browser::ax_calls::{request_children, request_root};
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::lazy_content::Revealed;
use crate::browser::listeners::Listeners;
use crate::error::unless_node_gone;
use crate::tree::ax::Mirror;
use crate::tree::region::Extent;
use crate::{Error, Result};

const MAX_ROUNDS: usize = 512;

/// Fetches the region into a mirror of its own.
pub(super) async fn read(
    world: &IsolatedWorld,
    scan: &mut DomScan,
    measured: &Measured,
) -> Result<Mirror> {
    let listeners =
        Listeners::from(world.request_listeners().await?).among(|id| measured.may_show(id));
    scan.hand_over(world, &listeners, &Mirror::default(), Vec::new()).await?;
    scan.refresh(world, Coverage::Region).await?;
    let revealed = scan.has_lazy_content().then(|| Revealed::start(world));
    let mirror = fetch(world, measured).await?;
    if let Some(revealed) = revealed {
        revealed.finish().await?;
    }
    world.check_alive().await?;
    Ok(mirror)
}

/// The blocks are asked for all at once, so the round trips that follow go only by the nesting of
/// links and the like.
async fn fetch(world: &IsolatedWorld, measured: &Measured) -> Result<Mirror> {
    let root = request_root(world);
    let mut parents = [&[world.document()], measured.blocks()].concat();
    let mut calls: Vec<_> = parents.iter().map(|id| request_children(world, *id)).collect();
    let mut mirror = Mirror::new(root.await?.node);
    let mut absent = FxHashSet::default();
    for _ in 0..MAX_ROUNDS {
        for (id, call) in parents.iter().zip(calls) {
            match unless_node_gone(call.await)? {
                Some(children) => mirror.add_children(*id, &children.nodes),
                None => drop(absent.insert(*id)),
            }
        }
        let mut extents = FxHashMap::default();
        parents = mirror.unexpanded(|node| {
            let parent = mirror.parent(node.id).and_then(|parent| extents.get(&parent).copied());
            let extent = measured.region().extent(node.dom, parent.unwrap_or(Extent::Whole));
            extent.map(|extent| extents.insert(node.id, extent)).is_some()
        });
        parents.retain(|id| !absent.contains(id));
        if parents.is_empty() {
            return Ok(mirror);
        }
        calls = parents.iter().map(|id| request_children(world, *id)).collect();
    }
    Err(Error::navigated())
}
