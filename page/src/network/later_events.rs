//! What the answer to a paused request may need from other events of its session.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{oneshot, watch};

use crate::cdp::{fetch, network};
use crate::lock;

const KINDS_KEPT: usize = 1024;
/// A worker tells of its requests on another session, so this may run out.
const KIND_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct LaterEvents {
    /// Each request's id and kind.
    kinds: watch::Sender<VecDeque<(String, String)>>,
    awaited: Mutex<HashMap<String, oneshot::Sender<fetch::RequestPaused>>>,
}

impl LaterEvents {
    pub(super) fn note_request(&self, request: network::RequestWillBeSent) {
        let kind = request.r#type.map_or("", |kind| kind.as_str()).to_ascii_lowercase();
        self.kinds.send_modify(|kinds| {
            kinds.truncate(KINDS_KEPT);
            kinds.push_front((request.request_id, kind));
        });
    }

    /// Whether it is a `fetch`, an `xhr` or an `eventsource`, which all pause as `xhr`.
    pub(super) async fn kind_of(&self, paused: &fetch::RequestPaused) -> Option<String> {
        let id = paused.network_id.as_ref()?;
        let find = |kinds: &VecDeque<(String, String)>| {
            kinds.iter().find(|(known, _)| known == id).map(|(_, kind)| kind.clone())
        };
        let mut kinds = self.kinds.subscribe();
        let told = tokio::time::timeout(KIND_TIMEOUT, kinds.wait_for(|all| find(all).is_some()));
        find(&*told.await.ok()?.ok()?)
    }

    /// The request with this id as it pauses again, with its response.
    pub(super) fn response_to(&self, id: &str) -> oneshot::Receiver<fetch::RequestPaused> {
        let (sender, response) = oneshot::channel();
        let awaited = &mut lock(&self.awaited);
        awaited.retain(|_, sender| !sender.is_closed());
        awaited.insert(id.to_owned(), sender);
        response
    }

    /// Gives it back if nobody waits for it.
    pub(super) fn hand_over(&self, response: fetch::RequestPaused) -> Option<fetch::RequestPaused> {
        match lock(&self.awaited).remove(&response.request_id) {
            Some(sender) => sender.send(response).err(),
            None => Some(response),
        }
    }
}
