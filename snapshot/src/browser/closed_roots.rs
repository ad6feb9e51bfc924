//! Finds closed shadow roots, which only the debugger can see.
//!
//! To look for them takes the whole DOM. But the debugger and the script can each count its nodes
//! in a moment, and while they agree there is none that the script does not know.

use std::sync::Mutex;

use axref_client::Session;
use rustc_hash::FxHashSet;

use super::isolated_world::IsolatedWorld;
use super::script::COLLECTOR_SCRIPT;
use crate::cdp::dom::{self, ShadowRootType};
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::{Result, lock};

/// Chrome cannot send much more than this in one reply.
const DESCRIBE_DEPTH: u32 = 48;

crate::entries! {
    COLLECTOR_SCRIPT:
    fn count_nodes() -> i64 = countNodes;
    fn remember_closed_roots() -> () = rememberClosedRoots;
}

/// Those of all the documents that one session reaches.
#[derive(Default)]
pub(crate) struct ClosedRoots(Mutex<Found>);

#[derive(Default)]
struct Found {
    /// Each with its document.
    roots: FxHashSet<(Id, Id)>,
    /// How many more nodes the debugger counted when they were found, as those of a frame that the
    /// script may not enter.
    surplus: i64,
    /// Counts the times that new ones were found.
    version: u64,
}

impl ClosedRoots {
    pub(crate) fn version(&self) -> u64 {
        lock(&self.0).version
    }

    /// `top` is the session's top document. The first commands are sent at once.
    pub(crate) fn refresh<'a>(
        &'a self,
        top: &'a IsolatedWorld,
    ) -> impl Future<Output = Result<()>> {
        let session = top.session();
        session.send(dom::Enable::new()).forget();
        // An empty query matches every node.
        let search = session.send(dom::PerformSearch::new(""));
        let counted = top.run(count_nodes());
        async move {
            let search = search.await?;
            session.send(dom::DiscardSearchResults::new(search.search_id)).forget();
            let surplus = search.result_count - counted.await?;
            let known = std::mem::take(&mut lock(&self.0).surplus);
            if surplus == 0 || surplus == known {
                lock(&self.0).surplus = surplus;
                return Ok(());
            }
            let roots = find(session, top.document()).await?;
            let mut found = lock(&self.0);
            // New roots leave the surplus once the script knows them.
            let has_new = !roots.is_subset(&found.roots);
            let version = found.version + u64::from(has_new);
            *found = Found { roots, surplus: if has_new { 0 } else { surplus }, version };
            Ok(())
        }
    }

    /// Lets a document's script into its own roots. Returns whether it has any.
    pub(crate) async fn introduce(&self, world: &IsolatedWorld) -> Result<bool> {
        let own = |(document, root): &(Id, Id)| (*document == world.document()).then_some(*root);
        let roots = Vec::from_iter(lock(&self.0).roots.iter().filter_map(own));
        if !roots.is_empty() {
            world.run_with_nodes(remember_closed_roots(), &roots).await?;
        }
        Ok(!roots.is_empty())
    }
}

async fn find(session: &Session, top: Id) -> Result<FxHashSet<(Id, Id)>> {
    let describe = |(document, id): (Id, Id)| {
        let command = dom::DescribeNode::new().backend_node_id(id);
        (document, session.send(command.depth(DESCRIBE_DEPTH).pierce(true)))
    };
    let mut found = FxHashSet::default();
    let mut asked = FxHashSet::default();
    let mut tops = vec![(top, top)];
    while !tops.is_empty() {
        let calls: Vec<_> = tops.drain(..).filter(|top| asked.insert(*top)).map(describe).collect();
        for (document, call) in calls {
            let reply = unless_node_gone(call.await)?;
            let mut stack = Vec::from_iter(reply.map(|reply| (document, reply.node)));
            while let Some((document, node)) = stack.pop() {
                let id = node.backend_node_id as Id;
                let children = node.children.unwrap_or_default();
                if node.shadow_root_type == Some(ShadowRootType::Closed) {
                    found.insert((document, id));
                }
                if children.is_empty() && node.child_node_count > Some(0) {
                    tops.push((document, id));
                }
                let roots = node.shadow_roots.into_iter().flatten();
                let roots =
                    roots.filter(|root| root.shadow_root_type != Some(ShadowRootType::UserAgent));
                stack.extend(children.into_iter().chain(roots).map(|inner| (document, inner)));
                stack.extend(
                    node.content_document.map(|inner| (inner.backend_node_id as Id, *inner)),
                );
            }
        }
    }
    Ok(found)
}
