use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::{Stream, StreamExt};
use serde::de::DeserializeOwned;

use crate::subscription::Queue;
use crate::{Payload, Result, Session};

const DEFAULT_BUDGET_BYTES: usize = 16 << 20;
const LOSSLESS_BUDGET_BYTES: usize = 1 << 30;

/// Which events a stream gets, and what happens when it is read too slowly.
#[derive(Debug, Clone, Default)]
pub struct EventOptions {
    only: Vec<String>,
    budget: Option<usize>,
    lossless: bool,
}

impl EventOptions {
    /// Every event of the session, with a budget of 16 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only these domains (`Network`) and events (`Page.loadEventFired`).
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only = names.into_iter().map(Into::into).collect();
        self
    }

    /// How many bytes of unread events to hold. Past that, new events are dropped, and a
    /// [`Lagged`](crate::ErrorKind::Lagged) error stands in the stream where they would have been.
    pub fn budget(mut self, bytes: usize) -> Self {
        self.budget = Some(bytes);
        self
    }

    /// Never skips an event, as paused requests need. The default budget becomes 1 GiB, and past
    /// the budget the stream ends with an [`Overloaded`](crate::ErrorKind::Overloaded) error.
    pub fn lossless(mut self, lossless: bool) -> Self {
        self.lossless = lossless;
        self
    }

    pub(crate) fn admits(&self, method: &str) -> bool {
        let domain = method.split_once('.').map_or(method, |(domain, _)| domain);
        self.only.is_empty() || self.only.iter().any(|name| name == method || name == domain)
    }

    pub(crate) fn budget_bytes(&self) -> usize {
        self.budget.unwrap_or(if self.lossless {
            LOSSLESS_BUDGET_BYTES
        } else {
            DEFAULT_BUDGET_BYTES
        })
    }

    pub(crate) fn is_lossless(&self) -> bool {
        self.lossless
    }
}

/// Any event, not yet decoded.
#[derive(Debug, Clone)]
pub struct RawEvent {
    method: Arc<str>,
    payload: Payload,
}

impl RawEvent {
    pub(crate) fn new(method: &str, payload: &Payload) -> Self {
        Self { method: method.into(), payload: payload.clone() }
    }

    /// The event's name, such as `Page.loadEventFired`.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The undecoded parameters.
    pub fn payload(&self) -> &Payload {
        &self.payload
    }

    /// Decodes the parameters as a generated event type, a type of your own, or a `Value`.
    pub fn params<T: DeserializeOwned + Send>(&self) -> Result<T> {
        self.payload.decode().map_err(|error| error.during(&self.method))
    }
}

/// A [`Stream`] of one session's events, in the order in which the browser sent them.
///
/// An error item stands for one event that did not decode or for a gap, and the stream goes on.
/// It ends when the session does. It keeps the session attached while it lives.
///
/// ```no_run
/// # async fn run(tab: axref_client::Session) -> axref_client::Result<()> {
/// use axref_client::{EventOptions, json};
///
/// let mut events = tab.raw_events(EventOptions::new().only(["Network"]));
/// tab.send_raw("Network.enable", &json!({})).await?;
/// while let Some(event) = events.recv().await {
///     println!("{}", event?.method());
/// }
/// # Ok(()) }
/// ```
#[must_use = "events are held until they are read"]
pub struct Events<E> {
    queue: Arc<Queue>,
    session: Session,
    decode: fn(RawEvent) -> Result<E>,
}

impl<E> Events<E> {
    pub(crate) fn new(
        session: &Session,
        options: EventOptions,
        decode: fn(RawEvent) -> Result<E>,
    ) -> Self {
        let queue = Arc::new(Queue::new(options));
        session.channel().subscribe(&queue);
        Self { queue, session: session.clone(), decode }
    }

    /// Waits for the next item, or gives `None` when the session has ended.
    pub async fn recv(&mut self) -> Option<Result<E>> {
        self.next().await
    }

    /// The next item, if it has already arrived. Every event that the browser sent before a reply
    /// has arrived by the time that call returns.
    pub fn try_recv(&mut self) -> Option<Result<E>> {
        match self.queue.poll(None) {
            Poll::Ready(item) => item.map(|item| item.and_then(self.decode)),
            Poll::Pending => None,
        }
    }
}

impl<E> Stream for Events<E> {
    type Item = Result<E>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<E>>> {
        self.queue.poll(Some(cx.waker())).map(|item| item.map(|item| item.and_then(self.decode)))
    }
}

impl<E> fmt::Debug for Events<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Events").field(&self.session).finish()
    }
}
