use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::{Stream, StreamExt};

use crate::subscription::Queue;
use crate::{EventOptions, RawEvent, Result, Session};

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
