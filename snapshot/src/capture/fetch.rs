//! Asks Chrome for the nodes of its tree: all at once, or those of a plan.

use std::time::{Duration, Instant};

use axref_client::{Call, ErrorKind as ClientErrorKind, Payload};
use futures::FutureExt;
use futures::future::BoxFuture;

use super::dom_copy::SCOPE_ADVICE;
use crate::ax::{Arena, Nodes};
use crate::browser::ax_calls::{request_node, request_relatives, request_tree};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::COLLECTOR_SCRIPT;
use crate::dom::Key;
use crate::error::unless_node_gone;
use crate::live::plan::Fetch;
use crate::{Error, ErrorKind, Result};

/// Added to the deadline, because Chrome's time grows with the page.
const TIME_PER_ELEMENT: Duration = Duration::from_micros(300);
const LARGE_PAGE_ELEMENTS: usize = 50_000;

crate::entries! {
    COLLECTOR_SCRIPT:
    fn list_unsteady() -> Vec<Key> = listUnsteady;
}

/// What Chrome sent, and the rows that may have been otherwise at that moment than in the table. The
/// call for those also proves that the nodes are this document's.
pub(super) struct Fetched<T> {
    pub(super) nodes: T,
    pub(super) unsteady: Vec<Key>,
    pub(super) decode_time: Duration,
}

pub(super) type Fetching<T> = BoxFuture<'static, Result<Fetched<T>>>;

/// The command is sent at once.
pub(super) fn whole(world: &IsolatedWorld, elements: usize) -> Fetching<Arena> {
    let timeout = world.session().timeout().saturating_add(TIME_PER_ELEMENT * elements as u32);
    let tree = request_tree(world.session(), Some(world.frame())).timeout(timeout).undecoded();
    let (world_document, unsteady) = (world.document(), world.run_within(list_unsteady(), timeout));
    async move {
        let (nodes, decode_time) = decode(tree, elements).await?;
        if nodes.nodes.first().is_none_or(|root| root.dom != world_document) {
            return Err(Error::navigated());
        }
        Ok(Fetched { nodes, unsteady: unsteady.await?, decode_time })
    }
    .boxed()
}

/// Also says how long decoding took.
pub(super) async fn decode(tree: Call<Payload>, elements: usize) -> Result<(Arena, Duration)> {
    let reply = tree.await.map_err(|error| explain(error, elements))?;
    let start = Instant::now();
    Ok((reply.decode::<Nodes>()?.nodes, start.elapsed()))
}

/// The commands are sent at once.
pub(super) fn some(world: &IsolatedWorld, calls: Vec<Fetch>) -> Fetching<Vec<(Fetch, Arena)>> {
    let send = |call: Fetch| match call {
        Fetch::Node(id) => (call, request_node(world.session(), id)),
        Fetch::Relatives(id) => (call, request_relatives(world.session(), id)),
    };
    let sent = Vec::from_iter(calls.into_iter().map(send));
    let unsteady = world.run(list_unsteady());
    async move {
        let mut nodes = Vec::with_capacity(sent.len());
        for (call, reply) in sent {
            nodes.push((
                call,
                unless_node_gone(reply.await)?.map(|it| it.nodes).unwrap_or_default(),
            ));
        }
        Ok(Fetched { nodes, unsteady: unsteady.await?, decode_time: Duration::ZERO })
    }
    .boxed()
}

fn explain(error: axref_client::Error, elements: usize) -> Error {
    if error.kind() == ClientErrorKind::Timeout && elements > LARGE_PAGE_ELEMENTS {
        let message = format!("{error}. The page is very large; {SCOPE_ADVICE}");
        return Error::from(error).reworded(ErrorKind::TooLarge, message);
    }
    error.into()
}
