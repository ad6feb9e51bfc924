//! One stream of an event type from every tab, frame and worker.

use std::collections::HashMap;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::future::{BoxFuture, join3};
use futures::stream::{BoxStream, FuturesUnordered, SelectAll};
use futures::{FutureExt, Stream, StreamExt};
use serde::Deserialize;
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;

use crate::browser_session::{BrowserSession, resume};
use crate::cdp::Event;
use crate::{Browser, Call, Error, ErrorKind, EventOptions, RawEvent, Result, Session};
use crate::{Target, TargetId, Value, json};

/// How many targets may come while the stream is not read.
const MAX_UNREAD_TARGETS: usize = 1000;
/// A tab that is stuck answers nothing, and must not hold up the others.
const SETUP_TIMEOUT: Duration = Duration::from_secs(2);

type Feed<E> = BoxStream<'static, Result<(Session, E)>>;

/// A [`Stream`] of one type of event from [every target](Browser::events), each with the session
/// that it came by. One target's events are in order. Dropping it ends those sessions.
#[must_use = "events are held until they are read"]
pub struct BrowserEvents<E> {
    new_feeds: mpsc::Receiver<Feed<E>>,
    feeds: SelectAll<Feed<E>>,
    task: AbortHandle,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
    target_info: Target,
}

/// Attaches to each target as it comes, whether or not the stream is being read.
struct Follower<E> {
    feeds: mpsc::Sender<Feed<E>>,
    followed: HashMap<TargetId, Session>,
    arrivals: SelectAll<BoxStream<'static, (Session, Target)>>,
    setups: FuturesUnordered<BoxFuture<'static, ()>>,
}

impl Browser {
    /// Subscribes to one type of event from every tab, frame and worker, now and to come.
    ///
    /// It attaches to each once, with a session of its own, and enables the event's domain there
    /// before a new one runs. So other sessions add nothing to it, and need enable nothing. A domain
    /// such as `Runtime` begins by repeating its past events. While this lives, service workers do not rest.
    ///
    /// ```no_run
    /// # #[cfg(feature = "network")]
    /// # async fn run(browser: axref_client::Browser) -> axref_client::Result<()> {
    /// let mut requests = browser.events::<axref_client::cdp::network::RequestWillBeSent>().await?;
    /// while let Some((session, sent)) = requests.recv().await.transpose()? {
    ///     println!("{:?} {}", session.target_id(), sent.request.url);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn events<E: Event + 'static>(&self) -> Result<BrowserEvents<E>> {
        let own = BrowserSession::open(self).await?;
        let (feeds, new_feeds) = mpsc::channel(MAX_UNREAD_TARGETS + 1);
        let mut follower = Follower {
            feeds,
            followed: HashMap::new(),
            arrivals: SelectAll::new(),
            setups: FuturesUnordered::new(),
        };
        follower.follow_children(own.session(), &["browser", "tab"]).await?;
        let (settled, has_settled) = oneshot::channel();
        let task = tokio::spawn(async move {
            let mut settled = Some(settled);
            std::future::poll_fn(|cx| follower.poll(cx, &mut settled)).await;
            drop(own);
        });
        let events =
            BrowserEvents { new_feeds, feeds: SelectAll::new(), task: task.abort_handle() };
        let _ = tokio::time::timeout(SETUP_TIMEOUT, has_settled).await;
        Ok(events)
    }
}

impl<E: Event + 'static> Follower<E> {
    /// Ends with the connection, or when too many targets are unread. `settled` is dropped once the
    /// targets that were there have been set up.
    fn poll(
        &mut self,
        cx: &mut Context<'_>,
        settled: &mut Option<oneshot::Sender<()>>,
    ) -> Poll<()> {
        loop {
            match self.arrivals.poll_next_unpin(cx) {
                Poll::Ready(Some(_)) if self.feeds.capacity() == 1 => {
                    let message = format!(
                        "{MAX_UNREAD_TARGETS} targets came while the stream was not read, so it ends"
                    );
                    let overflow =
                        std::future::ready(Err(Error::new(ErrorKind::Overloaded, message)));
                    let _ = self.feeds.try_send(overflow.into_stream().boxed());
                    return Poll::Ready(());
                }
                Poll::Ready(Some((session, target))) => self.follow(session, &target),
                Poll::Ready(None) => return Poll::Ready(()),
                Poll::Pending if ready!(self.setups.poll_next_unpin(cx)).is_some() => {}
                Poll::Pending => {
                    settled.take();
                    return Poll::Pending;
                }
            }
        }
    }

    fn follow(&mut self, session: Session, target: &Target) {
        self.followed.retain(|_, known| known.channel().is_attached());
        if self.followed.contains_key(target.id()) {
            return self.setups.push(resume(session).boxed());
        }
        self.followed.insert(target.id().clone(), session.clone());
        let source = session.clone();
        let events = session.events::<E>().map(move |event| Ok((source.clone(), event?)));
        let _ = self.feeds.try_send(events.boxed());
        // Some domains need no enabling, and a worker lacks most.
        let domain = E::METHOD.split('.').next().unwrap_or_default();
        let enabled = session.send_raw(&format!("{domain}.enable"), &json!({}));
        // The browser's session has these, which several tabs may share.
        let listed =
            self.follow_children(&session, &["browser", "tab", "shared_worker", "service_worker"]);
        self.setups.push(join3(enabled, listed, resume(session)).map(drop).boxed());
    }

    fn follow_children(&mut self, parent: &Session, left_out: &[&str]) -> Call<Value> {
        let options = EventOptions::new().only(["Target.attachedToTarget"]).lossless(true);
        let (announced, session) = (parent.raw_events(options), parent.clone());
        let adopt = move |event: Result<RawEvent>| {
            let Attached { session_id, target_info } = event.ok()?.params().ok()?;
            Some((session.child(&session_id)?, target_info))
        };
        self.arrivals.push(announced.map(adopt).filter_map(std::future::ready).boxed());
        let excluded = left_out.iter().map(|kind| json!({ "type": kind, "exclude": true }));
        let filter = Vec::from_iter(excluded.chain([json!({})]));
        let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        parent.send_raw("Target.setAutoAttach", &params)
    }
}

impl<E> BrowserEvents<E> {
    /// Waits for the next item, or gives `None` when the connection has ended. An error stands for
    /// one event that did not decode or for a gap, as in [`Events`](crate::Events).
    pub async fn recv(&mut self) -> Option<Result<(Session, E)>> {
        self.next().await
    }
}

impl<E> Stream for BrowserEvents<E> {
    type Item = Result<(Session, E)>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let may_grow = loop {
            match self.new_feeds.poll_recv(cx) {
                Poll::Ready(Some(feed)) => self.feeds.push(feed),
                other => break other.is_pending(),
            }
        };
        match self.feeds.poll_next_unpin(cx) {
            Poll::Ready(None) if may_grow => Poll::Pending,
            next => next,
        }
    }
}

impl<E> Drop for BrowserEvents<E> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl<E> fmt::Debug for BrowserEvents<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BrowserEvents").finish_non_exhaustive()
    }
}
