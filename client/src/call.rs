use std::borrow::Cow;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, Sleep};

use crate::connection::Reply;
use crate::{Error, ErrorKind, Payload, Result, Session, diagnosis};

/// A command that has been sent. Await it for the result.
///
/// The command is queued when the call is made, so calls reach the browser in the order in which
/// they were made, and making several before awaiting any pipelines them. Dropping a call
/// discards its result and frees its slot.
#[must_use = "the command is sent, but its result is lost unless the call is awaited"]
pub struct Call<T> {
    exchange: Exchange,
    decode: fn(Payload) -> Result<T>,
}

/// The part of a call that does not depend on its result type.
struct Exchange {
    session: Session,
    method: Cow<'static, str>,
    sent: Instant,
    timeout: Duration,
    diagnose: bool,
    span: tracing::Span,
    state: State,
}

enum State {
    Waiting { id: i32, reply: Reply, timer: Option<Pin<Box<Sleep>>> },
    Diagnosing(BoxFuture<'static, &'static str>),
    Failed(Error),
    Done,
}

impl<T: DeserializeOwned + Send> Call<T> {
    pub(crate) fn new(
        session: &Session,
        method: Cow<'static, str>,
        sent: Result<(i32, Reply)>,
    ) -> Self {
        Self { exchange: Exchange::new(session, method, sent), decode: |payload| payload.decode() }
    }
}

impl<T> Call<T> {
    /// Replaces the session's deadline for this call. It counts from when the call was made.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.exchange.timeout = timeout;
        self
    }

    /// Gives the result as it arrived, to decode later or not at all.
    pub fn undecoded(self) -> Call<Payload> {
        Call { exchange: self.exchange, decode: Ok }
    }

    /// Lets the command run without waiting for its result.
    pub fn forget(self) {}

    pub(crate) fn without_diagnosis(mut self) -> Self {
        self.exchange.diagnose = false;
        self
    }
}

impl<T> Future for Call<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<T>> {
        let result = ready!(self.exchange.poll(cx)).and_then(self.decode);
        Poll::Ready(result.map_err(|error| error.during(&self.exchange.method)))
    }
}

impl Exchange {
    fn new(session: &Session, method: Cow<'static, str>, sent: Result<(i32, Reply)>) -> Self {
        let id = sent.as_ref().ok().map(|(id, _)| *id);
        let span = tracing::debug_span!("command", method = &*method, id, session = session.id());
        let state = match sent {
            Ok((id, reply)) => State::Waiting { id, reply, timer: None },
            Err(error) => State::Failed(error),
        };
        let (session, timeout) = (session.clone(), session.timeout());
        Self { session, method, sent: Instant::now(), timeout, diagnose: true, span, state }
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<Payload>> {
        let result = ready!(self.advance(cx));
        self.state = State::Done;
        let bytes = result.as_ref().ok().map(Payload::size);
        let error = result.as_ref().err();
        let error = error.map(|error| tracing::field::debug(error.kind()));
        tracing::debug!(parent: &self.span, elapsed = ?self.sent.elapsed(), bytes, error, "done");
        Poll::Ready(result)
    }

    fn advance(&mut self, cx: &mut Context<'_>) -> Poll<Result<Payload>> {
        match &mut self.state {
            State::Waiting { id, reply, timer } => {
                if let Poll::Ready(reply) = reply.poll_unpin(cx) {
                    let lost = || Error::new(ErrorKind::Disconnected, "the reply was lost");
                    return Poll::Ready(reply.unwrap_or_else(|_| Err(lost())));
                }
                let left = || self.timeout.saturating_sub(self.sent.elapsed());
                ready!(
                    timer
                        .get_or_insert_with(|| Box::pin(tokio::time::sleep(left())))
                        .poll_unpin(cx)
                );
                self.session.connection().dispatcher.forget(*id);
                self.state = State::Diagnosing(if self.diagnose {
                    diagnosis::likely_cause(self.session.clone()).boxed()
                } else {
                    std::future::ready("it was not looked into").boxed()
                });
                self.advance(cx)
            }
            State::Diagnosing(cause) => {
                let cause = ready!(cause.poll_unpin(cx));
                Poll::Ready(Err(self.session.failure().unwrap_or_else(|| {
                    let message = format!("no answer within {:.1?}: {cause}", self.timeout);
                    Error::new(ErrorKind::Timeout, message)
                })))
            }
            State::Failed(error) => Poll::Ready(Err(error.clone())),
            State::Done => Poll::Ready(Err(Error::new(
                ErrorKind::InvalidInput,
                "the call was already awaited",
            ))),
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if let State::Waiting { id, .. } = self.state {
            self.session.connection().dispatcher.forget(id);
        }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.exchange.method).finish()
    }
}
