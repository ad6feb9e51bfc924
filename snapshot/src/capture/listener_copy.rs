//! Keeps our copy of a document's listeners current, and learns the backend ids of new rows.
//!
//! One listing gives both. But where it is long, as with many roots of React, it takes longer than
//! the whole tree. It is then made only when Chrome's count shows a new listener, or one that
//! matters has gone.

use axref_client::Call;
use futures::FutureExt;
use futures::future::BoxFuture;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{COLLECTOR_SCRIPT, WithNodes};
use crate::cdp::dom::{ResolveNode, ResolveNodeResult};
use crate::cdp::dom_debugger::{GetEventListeners, GetEventListenersResult};
use crate::cdp::runtime::ReleaseObject;
use crate::dom::Key;
use crate::dom::listeners::Listeners;
use crate::model::Id;

/// To ask about one element takes as long as to list this many listeners.
const LISTENERS_PER_CALL: usize = 16;
/// A listing of this many takes about 3 ms.
const MANY_LISTENERS: usize = 1000;

crate::entries! {
    COLLECTOR_SCRIPT:
    fn tag(stamp: &str) -> () = tag;
    fn untag(stamp: &str) -> () = untag;
    /// `None` where there are too many.
    fn list_unknown() -> WithNodes<Option<Vec<Key>>> = listUnknown;
}

#[derive(Default)]
pub(super) struct ListenerCopy {
    pub(super) listeners: Listeners,
    /// How many there were at the latest listing, and Chrome's count just before it.
    size: usize,
    count: Option<f64>,
    /// The page's own handles to the elements whose listeners matter, where the listing is long.
    watched: Option<Watched>,
}

enum Watched {
    Resolving(Vec<(Id, Call<ResolveNodeResult>)>),
    Held(Vec<(Id, String)>),
}

/// The questions that went out behind a `collect`.
pub(super) enum Listing {
    All(BoxFuture<'static, Result<GetEventListenersResult>>),
    Few {
        unknown: BoxFuture<'static, Result<WithNodes<Option<Vec<Key>>>>>,
        lists: Vec<(Id, Call<GetEventListenersResult>)>,
    },
}

/// What a listing gave.
#[derive(Default)]
pub(super) struct Listed {
    pub(super) ids: FxHashMap<Key, Id>,
    /// The elements that have begun or ceased to listen to the mouse.
    pub(super) changed: FxHashSet<Id>,
}

fn decode(
    reply: GetEventListenersResult,
    own: Option<Id>,
    stamp: &str,
) -> (Listeners, FxHashMap<Key, Id>) {
    let all = reply.listeners.into_iter();
    Listeners::decode(
        all.filter_map(|it| Some((own.or(it.backend_node_id.map(|id| id as Id))?, it.r#type))),
        stamp,
    )
}

fn list_all(
    world: &IsolatedWorld,
    stamp: &str,
) -> BoxFuture<'static, Result<GetEventListenersResult>> {
    let (listeners, untagged) = (world.request_listeners(), world.run(untag(stamp)));
    async { untagged.await.and(Ok(listeners.await?)) }.boxed()
}

impl ListenerCopy {
    /// Returns whether the next `collect` is to tag its new rows. The handles have long since come.
    pub(super) async fn prepare(&mut self) -> bool {
        if let Some(Watched::Resolving(calls)) =
            self.watched.take_if(|it| matches!(it, Watched::Resolving(_)))
        {
            let mut handles = Vec::new();
            for (id, call) in calls {
                handles.push(call.await.ok().and_then(|it| Some((id, it.object.object_id?))));
            }
            self.watched = handles.into_iter().collect::<Option<_>>().map(Watched::Held);
        }
        self.watched.is_none()
    }

    pub(super) fn request(&self, world: &IsolatedWorld, stamp: &str) -> Listing {
        let Some(Watched::Held(handles)) = &self.watched else {
            return Listing::All(list_all(world, stamp));
        };
        let list = |(id, handle): &(Id, String)| {
            (*id, world.session().send(GetEventListeners::new(handle).depth(0)))
        };
        Listing::Few {
            unknown: world.query(list_unknown()).boxed(),
            lists: handles.iter().map(list).collect(),
        }
    }

    /// `count` is Chrome's, as of the `collect`.
    pub(super) async fn receive(
        &mut self,
        listing: Listing,
        count: Option<f64>,
        world: &IsolatedWorld,
        stamp: &str,
    ) -> Result<Listed> {
        let mut own = 0.0;
        let all = match listing {
            Listing::All(all) => all.await?,
            Listing::Few { unknown, lists } => {
                let WithNodes { value: keys, nodes } = unknown.await?;
                let mut holds = count.is_some() && count == self.count;
                for (id, list) in lists {
                    holds &= self.listeners.agree_on(id, &decode(list.await?, Some(id), stamp).0);
                }
                if let Some(keys) = keys.filter(|_| holds) {
                    return Ok(Listed {
                        ids: keys.into_iter().zip(nodes).collect(),
                        ..Listed::default()
                    });
                }
                drop(world.run(tag(stamp)));
                own += 1.0;
                list_all(world, stamp).await?
            }
        };
        let size = all.listeners.len();
        let (listeners, ids) = decode(all, None, stamp);
        // Chrome counts one listener for each tag that is put on, and one for each that is taken off.
        self.count = count.map(|count| count + ids.len() as f64 * (own + 1.0));
        self.size = size - ids.len();
        let earlier = std::mem::replace(&mut self.listeners, listeners).hearing_the_mouse;
        self.release(world);
        Ok(Listed {
            ids,
            changed: earlier
                .symmetric_difference(&self.listeners.hearing_the_mouse)
                .copied()
                .collect(),
        })
    }

    /// Begins to watch the elements whose listeners matter, if that costs less than a listing.
    pub(super) fn watch(&mut self, world: &IsolatedWorld, matter: impl Iterator<Item = Id>) {
        if self.size < MANY_LISTENERS || self.count.is_none() {
            return;
        }
        let listening = FxHashSet::from_iter(self.listeners.elements());
        let mut ids = Vec::from_iter(matter.filter(|id| listening.contains(id)));
        ids.sort_unstable();
        if matches!(&self.watched, Some(Watched::Held(held)) if held.iter().map(|it| &it.0).eq(&ids))
        {
            return;
        }
        self.release(world);
        let resolve = |id: Id| (id, world.session().send(ResolveNode::new().backend_node_id(id)));
        let is_cheaper = ids.len() * LISTENERS_PER_CALL * 2 < self.size;
        self.watched =
            is_cheaper.then(|| Watched::Resolving(ids.into_iter().map(resolve).collect()));
    }

    pub(super) fn release(&mut self, world: &IsolatedWorld) {
        let handles = match self.watched.take() {
            None => return,
            Some(Watched::Held(held)) => held.into_iter().map(|(_, handle)| handle).collect(),
            Some(Watched::Resolving(calls)) => Vec::from_iter(
                calls
                    .into_iter()
                    .filter_map(|(_, call)| call.now_or_never()?.ok()?.object.object_id),
            ),
        };
        handles
            .into_iter()
            .for_each(|handle: String| world.session().send(ReleaseObject::new(handle)).forget());
    }
}
