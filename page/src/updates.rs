//! Streams of what happens in a tab.

use std::fmt;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::stream::{self, BoxStream, Stream, StreamExt};
use tokio::sync::broadcast::{self, error::RecvError};

use crate::{Error, ErrorKind, Result, client};

const UNREAD_KEPT: usize = 4096;

/// A [`Stream`] of a tab's console messages, requests or downloads, from when it was made. It ends
/// when the tab closes or its page is dropped.
///
/// A reader that falls 4,096 items behind gets a `Lagged` error where the oldest were dropped, and
/// the stream goes on.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let mut messages = page.console_stream();
/// while let Some(message) = messages.recv().await {
///     println!("{:?}", message?.text);
/// }
/// # Ok(()) }
/// ```
#[must_use = "items are held until they are read"]
pub struct Updates<T>(
    // Never locked: it only lets a holder of the stream be `Sync`.
    Mutex<BoxStream<'static, Result<T>>>,
);

impl<T> Updates<T> {
    pub(crate) fn new(items: impl Stream<Item = Result<T>> + Send + 'static) -> Self {
        Self(items.fuse().boxed().into())
    }

    /// Waits for the next item, or gives `None` at the end.
    pub async fn recv(&mut self) -> Option<Result<T>> {
        self.next().await
    }

    /// The next item, if one is waiting.
    pub fn try_recv(&mut self) -> Option<Result<T>> {
        tokio::task::unconstrained(self.recv()).now_or_never().flatten()
    }
}

impl<T> Stream for Updates<T> {
    type Item = Result<T>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).poll_next_unpin(cx)
    }
}

impl<T> fmt::Debug for Updates<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Updates").finish_non_exhaustive()
    }
}

/// Hands items to the streams that there are. It costs nothing until there is one.
pub(crate) struct Publisher<T> {
    sender: Option<broadcast::Sender<T>>,
    has_ended: bool,
}

impl<T> Default for Publisher<T> {
    fn default() -> Self {
        Self { sender: None, has_ended: false }
    }
}

impl<T: Clone + Send + 'static> Publisher<T> {
    pub(crate) fn publish(&self, item: &T) {
        if let Some(sender) = self.sender.as_ref().filter(|sender| sender.receiver_count() > 0) {
            let _ = sender.send(item.clone());
        }
    }

    pub(crate) fn end(&mut self) {
        self.sender = None;
        self.has_ended = true;
    }

    pub(crate) fn subscribe(&mut self) -> Updates<T> {
        if self.has_ended {
            return Updates::new(stream::empty());
        }
        let receiver =
            self.sender.get_or_insert_with(|| broadcast::Sender::new(UNREAD_KEPT)).subscribe();
        Updates::new(stream::unfold(receiver, |mut receiver| async {
            let item = match receiver.recv().await {
                Ok(item) => Ok(item),
                Err(RecvError::Closed) => return None,
                Err(RecvError::Lagged(count)) => Err(Error::new(
                    ErrorKind::Client(client::ErrorKind::Lagged),
                    format!("{count} items were dropped here; read the stream faster"),
                )),
            };
            Some((item, receiver))
        }))
    }
}
