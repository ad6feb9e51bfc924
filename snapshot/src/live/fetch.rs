//! Sends a plan's calls, round after round, for as long as that beats a full read.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::plan::{DirtySet, Fetch};
use super::signals::change_log::{Activity, measure_activity};
use crate::Result;
use crate::browser::ax_calls::{request_children, request_lineage, request_node};
use crate::browser::isolated_world::IsolatedWorld;
use crate::error::unless_node_gone;
use crate::ax::Mirror;

/// One call costs about what four nodes of a full read do, so this is two fifths of a full read.
const NODES_PER_CALL_ALLOWED: usize = 10;
const MIN_CALLS_ALLOWED: usize = 96;
const MAX_ROUNDS: usize = 32;

/// What one capture may still spend.
pub(super) struct Budget {
    calls: usize,
    rounds: usize,
}

pub(super) enum Fetched {
    Nothing,
    /// With what the script saw right after the last call.
    Something(BoxFuture<'static, Result<Activity>>),
    OverBudget,
}

impl Budget {
    pub(super) fn for_a_read_of(mirror: &Mirror) -> Self {
        let calls = (mirror.len() / NODES_PER_CALL_ALLOWED).max(MIN_CALLS_ALLOWED);
        Self { calls, rounds: MAX_ROUNDS }
    }

    fn spend(&mut self, calls: usize) -> Option<()> {
        self.calls = self.calls.checked_sub(calls)?;
        self.rounds = self.rounds.checked_sub(1)?;
        Some(())
    }
}

pub(super) async fn all(
    world: &IsolatedWorld,
    mirror: &mut Mirror,
    dirty: &mut DirtySet,
    budget: &mut Budget,
) -> Result<Fetched> {
    let mut fetched = Fetched::Nothing;
    loop {
        let calls = dirty.plan(mirror);
        if calls.is_empty() {
            return Ok(fetched);
        }
        if budget.spend(calls.len()).is_none() {
            return Ok(Fetched::OverBudget);
        }
        let send = |call: &Fetch| match *call {
            Fetch::Node(dom) => request_node(world, dom),
            Fetch::Lineage(dom) => request_lineage(world, dom),
            Fetch::Children(parent) => request_children(world, parent),
        };
        let replies: Vec<_> = calls.iter().map(send).collect();
        fetched = Fetched::Something(world.run(measure_activity()).boxed());
        for (call, reply) in calls.into_iter().zip(replies) {
            let reply = unless_node_gone(reply.await)?;
            dirty.apply(mirror, call, reply.as_ref().map(|reply| &reply.nodes));
        }
    }
}
