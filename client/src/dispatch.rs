//! Routes incoming messages to pending calls and subscribers. It never waits on either.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use bytes::Bytes;
use serde::Deserialize;
use tokio::sync::{oneshot, watch};

use crate::subscription::Queue;
use crate::wire::{Envelope, Format, Payload};
use crate::{Error, ErrorKind, RawEvent, Result, TargetId, lock};

const MAX_PENDING_CALLS: usize = 100_000;

/// What the connection knows of one session. The browser's own has an empty id.
#[derive(Default)]
pub(crate) struct Channel {
    pub(crate) id: Arc<str>,
    pub(crate) target: Option<TargetId>,
    /// For a dedicated worker, the target that started it.
    pub(crate) worker_of: Option<TargetId>,
    parent: Arc<str>,
    pub(crate) ended: watch::Sender<Option<Error>>,
    pub(crate) crashed: AtomicBool,
    /// Whether any call has been answered. A crash that is told of before that is an old one.
    has_answered: AtomicBool,
    crashed_earlier: AtomicBool,
    pub(crate) dialog_open: AtomicBool,
    /// Someone asked for a detach, so the next one does not mean that the target closed.
    detach_requested: AtomicBool,
    /// The latest cause of a timeout, shared by calls that time out together.
    pub(crate) diagnosis: tokio::sync::Mutex<Option<(tokio::time::Instant, &'static str)>>,
    subscribers: Mutex<Vec<Weak<Queue>>>,
}

struct Pending {
    channel: Arc<Channel>,
    reply: oneshot::Sender<Result<Payload>>,
}

pub(crate) struct Dispatcher {
    pub(crate) format: Format,
    pub(crate) root: Arc<Channel>,
    pending: Mutex<HashMap<i32, Pending>>,
    channels: Mutex<HashMap<Arc<str>, Arc<Channel>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionChange {
    session_id: String,
    target_info: Option<crate::Target>,
}

impl Channel {
    /// Chrome tells of a discarded tab as of one that has crashed.
    pub(crate) fn crash_error(&self) -> Error {
        let message = if self.crashed_earlier.load(Ordering::Relaxed) {
            "the tab has been discarded to save memory, or crashed earlier; select it or reload it"
        } else {
            "the tab crashed; reload it or open another"
        };
        Error::new(ErrorKind::Crashed, message)
    }

    pub(crate) fn subscribe(&self, queue: &Arc<Queue>) {
        let mut subscribers = lock(&self.subscribers);
        subscribers.retain(|subscriber| subscriber.strong_count() > 0);
        subscribers.push(Arc::downgrade(queue));
        if self.ended.borrow().is_some() {
            queue.close();
        }
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.ended.borrow().is_none()
    }

    pub(crate) fn expect_detach(&self) {
        self.detach_requested.store(true, Ordering::Relaxed);
    }
}

impl Dispatcher {
    pub(crate) fn new(format: Format) -> Self {
        Self { format, root: Arc::default(), pending: Mutex::default(), channels: Mutex::default() }
    }

    pub(crate) fn channel(&self, id: &str) -> Option<Arc<Channel>> {
        if id.is_empty() { Some(self.root.clone()) } else { lock(&self.channels).get(id).cloned() }
    }

    /// The channel of a session that was just attached, which Chrome announces beforehand.
    fn open(&self, id: &str, parent: &Arc<str>, target: Option<crate::Target>) {
        let (target, worker_of) =
            target.map(|target| (target.id().clone(), target.worker_of())).unzip();
        let worker_of = worker_of.flatten();
        let parent = parent.clone();
        let channel = Channel { id: id.into(), target, worker_of, parent, ..Channel::default() };
        lock(&self.channels).entry(channel.id.clone()).or_insert_with(|| Arc::new(channel));
    }

    pub(crate) fn expect_reply(
        &self,
        id: i32,
        channel: &Arc<Channel>,
    ) -> Result<oneshot::Receiver<Result<Payload>>> {
        let mut pending = lock(&self.pending);
        // Checked under the lock, so that a call cannot slip in behind `fail_calls`.
        if let Some(error) = &*channel.ended.borrow() {
            return Err(error.clone());
        }
        if pending.len() >= MAX_PENDING_CALLS {
            let message =
                format!("{MAX_PENDING_CALLS} calls are already waiting; await some first");
            return Err(Error::new(ErrorKind::Overloaded, message));
        }
        let (reply, receiver) = oneshot::channel();
        pending.insert(id, Pending { channel: channel.clone(), reply });
        Ok(receiver)
    }

    pub(crate) fn forget(&self, id: i32) {
        lock(&self.pending).remove(&id);
    }

    pub(crate) fn receive(&self, bytes: Bytes) {
        let Some(envelope) = Envelope::parse(&bytes, self.format) else {
            return tracing::warn!(bytes = bytes.len(), "ignored a malformed message");
        };
        let payload = Payload::new(bytes.clone(), self.format);
        let Some(id) = envelope.id else { return self.event(&envelope, payload) };
        let Some(call) = lock(&self.pending).remove(&id) else { return };
        call.channel.has_answered.store(true, Ordering::Relaxed);
        let _ = call.reply.send(match envelope.error {
            None => Ok(payload),
            Some(failure) => {
                let detail = failure.data.as_str().map(|data| format!(" ({data})"));
                let message = failure.message + &detail.unwrap_or_default();
                Err(Error::from_browser(failure.code, &message))
            }
        });
    }

    fn event(&self, envelope: &Envelope<'_>, payload: Payload) {
        let Some(channel) = self.channel(&envelope.session) else { return };
        let method = &*envelope.method;
        self.track(&channel, method, &payload);
        let mut event = None;
        for queue in lock(&channel.subscribers).iter().filter_map(Weak::upgrade) {
            if queue.wants(method) {
                queue.push(event.get_or_insert_with(|| RawEvent::new(method, &payload)).clone());
            }
        }
    }

    fn track(&self, channel: &Arc<Channel>, method: &str, payload: &Payload) {
        let change = || payload.decode::<SessionChange>().ok();
        match method {
            "Target.attachedToTarget" => {
                let Some(change) = change() else { return };
                self.open(&change.session_id, &channel.id, change.target_info);
            }
            "Target.detachedFromTarget" => {
                let Some(gone) = change().and_then(|c| self.channel(&c.session_id)) else { return };
                let error = if gone.detach_requested.load(Ordering::Relaxed) {
                    Error::new(ErrorKind::Detached, "the session was detached; attach again")
                } else {
                    Error::new(ErrorKind::Closed, "the tab or target was closed")
                };
                self.end(&gone, &error);
            }
            "Inspector.targetCrashed" => {
                let is_old = !channel.has_answered.load(Ordering::Relaxed);
                if !channel.crashed.load(Ordering::Relaxed) {
                    channel.crashed_earlier.store(is_old, Ordering::Relaxed);
                }
                channel.crashed.store(true, Ordering::Relaxed);
                self.fail_calls(channel, &channel.crash_error());
            }
            "Inspector.targetReloadedAfterCrash" => channel.crashed.store(false, Ordering::Relaxed),
            "Page.javascriptDialogOpening" => channel.dialog_open.store(true, Ordering::Relaxed),
            "Page.javascriptDialogClosed" => channel.dialog_open.store(false, Ordering::Relaxed),
            _ => {}
        }
    }

    fn fail_calls(&self, channel: &Arc<Channel>, error: &Error) {
        let mut pending = lock(&self.pending);
        for (_, call) in pending.extract_if(|_, call| Arc::ptr_eq(&call.channel, channel)) {
            let _ = call.reply.send(Err(error.clone()));
        }
    }

    /// Ends a session and those attached through it.
    fn end(&self, channel: &Arc<Channel>, error: &Error) {
        let mut ending = vec![channel.clone()];
        while let Some(channel) = ending.pop() {
            channel
                .ended
                .send_modify(|ended| *ended = ended.take().or_else(|| Some(error.clone())));
            self.fail_calls(&channel, error);
            lock(&channel.subscribers)
                .drain(..)
                .filter_map(|q| q.upgrade())
                .for_each(|q| q.close());
            let mut channels = lock(&self.channels);
            channels.remove(&channel.id);
            ending
                .extend(channels.extract_if(|_, c| c.parent == channel.id).map(|(_, child)| child));
        }
    }

    pub(crate) fn disconnect(&self, cause: &str) {
        let message = format!("the connection to the browser ended ({cause}); connect again");
        self.end(&self.root, &Error::new(ErrorKind::Disconnected, message));
    }
}
