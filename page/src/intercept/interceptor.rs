//! Answers the requests that a session pauses. Each gets an answer, or it would hang for ever.

use std::sync::Arc;

use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use super::route::Answer;
use super::rules::{Decision, RequestFilter, Rules};
use crate::cdp::network::ErrorReason;
use crate::cdp::{Ack, fetch};
use crate::client::cdp::Event;
use crate::client::{EventOptions, Events, RawEvent};
use crate::{Browser, Result, Session};

/// Applies rules to one session's requests until it is dropped.
pub struct Interceptor {
    session: Session,
    rules: Arc<Rules>,
    task: AbortHandle,
}

impl Interceptor {
    /// Holds a whole browser to a filter, new tabs and workers of every kind included.
    pub async fn filter_browser(
        browser: &Browser,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        let rules = Arc::new(Rules::new(Some(RequestFilter::new("", permits))));
        let interceptor = Self::start(browser.session(), rules, &Handle::current());
        interceptor.sync().await?;
        Ok(interceptor)
    }

    /// Nothing is paused before [`sync`](Self::sync).
    pub(crate) fn start(session: &Session, rules: Arc<Rules>, runtime: &Handle) -> Self {
        let options = EventOptions::new().only([fetch::RequestPaused::METHOD]).lossless(true);
        #[expect(
            clippy::disallowed_methods,
            reason = "one that fails to decode must be answered too"
        )]
        let paused = session.raw_events(options);
        let task = runtime.spawn(answer_all(session.clone(), rules.clone(), paused)).abort_handle();
        Self { session: session.clone(), rules, task }
    }

    /// Has the session pause the requests that the rules concern, and no others.
    pub(crate) fn sync(&self) -> Ack {
        match self.rules.prefix() {
            Some(prefix) => {
                let pattern = fetch::RequestPattern::new().url_pattern(format!("{prefix}*"));
                self.session.send(fetch::Enable::new().patterns([pattern]))
            }
            None => self.session.send(fetch::Disable::new()),
        }
    }
}

impl Drop for Interceptor {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn answer_all(session: Session, rules: Arc<Rules>, mut paused: Events<RawEvent>) {
    while let Some(Ok(event)) = paused.recv().await {
        match event.params::<fetch::RequestPaused>() {
            Ok(paused) => {
                let answered = answer(&session, rules.decide(&paused.request.url), &paused);
                tokio::spawn(fail_unless(answered, session.clone(), paused.request_id));
            }
            Err(error) => {
                tracing::warn!(%error, "could not read a paused request, so it fails");
                fail_unreadable(&session, &event);
            }
        }
    }
}

fn answer(session: &Session, decision: Decision, paused: &fetch::RequestPaused) -> Ack {
    let id = &paused.request_id;
    let block = || session.send(fetch::FailRequest::new(id, ErrorReason::BlockedByClient));
    let route = match decision {
        Decision::Pass => return session.send(fetch::ContinueRequest::new(id)),
        Decision::Block => return block(),
        Decision::Follow(route) => route,
    };
    match route.answer() {
        Answer::Block => block(),
        Answer::Pass => {
            let headers = route.headers_over(&paused.request.headers);
            session.send(fetch::ContinueRequest::new(id).headers(headers))
        }
        Answer::Fulfill(status, body) => {
            let fulfill = fetch::FulfillRequest::new(id, *status).response_phrase("Routed");
            let headers = route.headers_over(&Default::default());
            session.send(fulfill.response_headers(headers).body(&body[..]))
        }
    }
}

/// Chrome refuses some answers, such as one with a `Host` header.
async fn fail_unless(answered: Ack, session: Session, id: String) {
    if answered.await.is_err_and(|error| !error.is_gone()) {
        session.send(fetch::FailRequest::new(id, ErrorReason::Failed)).forget();
    }
}

fn fail_unreadable(session: &Session, event: &RawEvent) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct OnlyId {
        request_id: String,
    }
    if let Ok(OnlyId { request_id }) = event.params() {
        session.send(fetch::FailRequest::new(request_id, ErrorReason::Failed)).forget();
    }
}
