//! Asks Chrome for a document's accessibility nodes.

use axref_client::Call;
use serde::de::IgnoredAny;

use super::isolated_world::IsolatedWorld;
use crate::cdp::accessibility;
use crate::model::Id;
use crate::tree::ax::{Nodes, Root};

pub(crate) fn request_tree(world: &IsolatedWorld) -> Call<Nodes> {
    world.session().send(accessibility::GetFullAxTree::new().frame_id(world.frame()))
}

pub(crate) fn request_children(world: &IsolatedWorld, parent: Id) -> Call<Nodes> {
    let command = accessibility::GetChildAxNodes::new(parent.to_string());
    world.session().send(command.frame_id(world.frame()))
}

pub(crate) fn request_node(world: &IsolatedWorld, dom: Id) -> Call<Nodes> {
    let command = accessibility::GetPartialAxTree::new().backend_node_id(dom);
    world.session().send(command.fetch_relatives(false))
}

/// The node and its ancestors.
pub(crate) fn request_lineage(world: &IsolatedWorld, dom: Id) -> Call<Nodes> {
    world.session().send(accessibility::GetAxNodeAndAncestors::new().backend_node_id(dom))
}

pub(crate) fn request_root(world: &IsolatedWorld) -> Call<Root> {
    world.session().send(accessibility::GetRootAxNode::new().frame_id(world.frame()))
}

/// Whether the `Accessibility` domain is on. It can be turned on only before the session's first
/// read: later, it crashes the tab if the document has gone meanwhile.
#[derive(Default)]
pub(crate) enum AxDomain {
    #[default]
    Undecided,
    Enabling(Call<IgnoredAny>),
    On,
    Off,
}

impl AxDomain {
    /// Turns it on if that is wanted and still safe, and says whether it is on.
    pub(crate) fn decide(&mut self, world: &IsolatedWorld, wanted: bool) -> bool {
        match self {
            Self::Undecided if wanted => {
                *self = Self::Enabling(world.session().send(accessibility::Enable::new()));
            }
            Self::Undecided => *self = Self::Off,
            _ => {}
        }
        !self.is_off()
    }

    pub(crate) fn is_on(&self) -> bool {
        matches!(self, Self::Enabling(_) | Self::On)
    }

    pub(crate) fn is_off(&self) -> bool {
        matches!(self, Self::Off)
    }

    pub(crate) fn turn_off(&mut self, world: &IsolatedWorld) {
        if matches!(std::mem::replace(self, Self::Off), Self::Enabling(_) | Self::On) {
            world.session().send(accessibility::Disable::new()).forget();
        }
    }

    /// Has Chrome drop its tree and forget the session's documents, after which it is safe to
    /// turn on again.
    pub(crate) fn reset(&mut self, world: &IsolatedWorld) {
        if !self.is_off() {
            self.turn_off(world);
            *self = Self::Undecided;
        }
    }

    /// Learns how turning it on went. The first read does not wait for that.
    pub(crate) async fn confirm(&mut self) {
        if let Self::Enabling(call) = self {
            *self = if call.await.is_ok() { Self::On } else { Self::Off };
        }
    }
}
