//! Reads a document that has a very long text, without asking Chrome about that text.
//!
//! To describe a text node in any reply, Chrome first lists its drawn lines, in a time that grows
//! with the square of their number. So the tree is fetched level by level, the text's siblings and
//! those of its ancestors one by one, and the text itself comes from the DOM.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::cdp::accessibility::{Enable, GetChildAxNodes, GetPartialAxTree, GetRootAxNode};
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::tree::ax::{Arena, Mirror, StandIn};
use crate::{Error, Result};

const MAX_LEVELS: usize = 4096;
const MAX_TEXT_CHARS: usize = 10_000_000;

crate::entries! {
    SNAPSHOT_SCRIPT:
    /// The nodes are those of the texts, and then their ancestors. A text area has no text here.
    fn read_long_texts(limit: usize) -> WithNodes<Vec<Option<LongText>>> = readLongTexts;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LongText {
    text: String,
    is_cut: bool,
}

impl LongText {
    fn into_node(mut self, node: Id) -> Arena {
        if self.is_cut {
            self.text += &format!("\n… (the text is cut here, after {MAX_TEXT_CHARS} characters)");
        }
        let mut arena = Arena::default();
        arena.add_stand_ins(&[StandIn::text(node, self.text)]);
        arena
    }
}

pub(super) async fn read(world: &IsolatedWorld) -> Result<Arena> {
    let WithNodes { value, nodes } = world.query(read_long_texts(MAX_TEXT_CHARS)).await?;
    let ancestors: FxHashSet<Id> =
        nodes.iter().skip(value.len()).copied().chain([world.document()]).collect();
    let mut texts: FxHashMap<Id, Option<LongText>> = nodes.into_iter().zip(value).collect();

    // The document's own session may be past the point at which it is safe to turn the domain on.
    let own = world.session();
    let target = own.target_id().ok_or_else(Error::navigated)?;
    let session = own.browser().attach(target).await?.with_timeout(own.timeout());
    let enabled = session.send(Enable::new());
    let root = session.send(GetRootAxNode::new().frame_id(world.frame()));
    enabled.await?;
    let mut mirror = Mirror::new(root.await?.node);
    let mut asked: FxHashSet<Id> = texts.keys().copied().collect();

    for _ in 0..MAX_LEVELS {
        let mut parents = mirror.unexpanded(|_| true);
        parents.retain(|id| asked.insert(*id));
        if parents.is_empty() {
            return Ok(mirror.reachable());
        }
        let mut calls = Vec::new();
        for parent in parents {
            if !ancestors.contains(&parent) {
                let children = GetChildAxNodes::new(parent.to_string()).frame_id(world.frame());
                calls.push((Some(parent), session.send(children)));
                continue;
            }
            mirror.add_children(parent, &Arena::default());
            for child in mirror.children(parent).to_vec() {
                if let Some(text) = texts.get_mut(&child).and_then(Option::take) {
                    mirror.update(&text.into_node(child));
                } else if child > 0 {
                    let node = GetPartialAxTree::new().backend_node_id(child);
                    calls.push((None, session.send(node.fetch_relatives(false))));
                }
            }
        }
        for (parent, call) in calls {
            match (parent, unless_node_gone(call.await)?) {
                (Some(parent), Some(reply)) => mirror.add_children(parent, &reply.nodes),
                (None, Some(reply)) => drop(mirror.update(&reply.nodes)),
                (_, None) => {}
            }
        }
    }
    Err(Error::navigated())
}
