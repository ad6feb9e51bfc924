//! Finds the closed shadow roots that new nodes bring.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::browser::closed_roots;
use crate::browser::isolated_world::IsolatedWorld;
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::tree::ax::{Kind, Mirror};

/// Nodes that may lead the script to closed shadow roots: new ones, and the roots inside them.
pub(super) async fn new_shadow_hosts(
    world: &IsolatedWorld,
    mirror: &Mirror,
    mut arrived: Vec<Id>,
) -> Result<Vec<Id>> {
    let all: FxHashSet<Id> = arrived.iter().copied().collect();
    arrived.sort_unstable();
    arrived.dedup();
    arrived.retain(|id| {
        *id > 0 && mirror.is_attached(*id) && !mirror.ancestors(*id).any(|up| all.contains(&up))
    });
    let is_text = |id: &Id| mirror.get(*id).is_some_and(|node| node.kind == Kind::Text);
    let elements = arrived.iter().filter(|id| !is_text(id));
    let markups: Vec<_> =
        elements.map(|id| (*id, closed_roots::request_markup(world, *id))).collect();
    let mut hosts = Vec::new();
    for (id, markup) in markups {
        if unless_node_gone(markup.await)?.is_some_and(|markup| closed_roots::count_in(&markup) > 0)
        {
            hosts.push(id);
        }
    }
    // The scan says nothing of text in a link or button, whichever root it is in.
    let is_control = |id: Id| mirror.get(id).is_some_and(|node| node.kind.role().is_control());
    arrived.retain(|id| !(is_text(id) && mirror.ancestors(*id).any(is_control)));
    arrived.extend(closed_roots::find(world, hosts).await?);
    Ok(arrived)
}
