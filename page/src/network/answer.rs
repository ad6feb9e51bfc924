//! Answers a request that a session has paused. Each gets an answer, or it would hang for ever.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::action::{PausedRequest, RouteAction, Verdict};
use super::cors;
use super::rules::{Matching, Rules};
use crate::Session;
use crate::cdp::network::ErrorReason;
use crate::cdp::{Ack, fetch};
use crate::client::RawEvent;

/// Of several sets of rules, the last has the highest priority.
pub(super) async fn answer(session: Session, rules: Vec<Arc<Rules>>, event: RawEvent) {
    let paused = match event.params::<fetch::RequestPaused>() {
        Ok(paused) => paused,
        Err(error) => {
            tracing::warn!(%error, "could not read a paused request, so it fails");
            return fail_unreadable(&session, &event);
        }
    };
    let request = PausedRequest::of(&paused);
    let matches: Vec<Matching> = rules.iter().map(|rules| rules.matching(&request.url)).collect();
    let mut action = RouteAction::block();
    if !is_refused(&rules, &request.url) {
        action = decide(&matches, &request, session.timeout()).await;
    }
    if action.url.as_deref().is_some_and(|url| is_refused(&rules, url)) {
        action = RouteAction::block();
    }
    // Chrome refuses some answers, such as one with a `Host` header, and leaves the request paused.
    if send(&session, action, &paused, &request).await.is_err_and(|error| !error.is_gone()) {
        session.send(fetch::FailRequest::new(paused.request_id, ErrorReason::Failed)).forget();
    }
}

fn is_refused(rules: &[Arc<Rules>], url: &str) -> bool {
    rules.iter().any(|rules| rules.refuses(url))
}

async fn decide(matches: &[Matching], request: &PausedRequest, patience: Duration) -> RouteAction {
    let routes: Vec<_> = matches.iter().flat_map(|matching| &matching.routes).collect();
    for route in routes.into_iter().rev() {
        let may_fulfill =
            route.handler().is_some() || matches!(route.action().verdict, Verdict::Fulfill(..));
        if may_fulfill && cors::is_preflight(request) {
            return cors::allow_preflight(request);
        }
        let Some(handler) = route.handler() else { return route.action().clone() };
        let mut action = handler.call(request.clone(), patience).await.unwrap_or_else(|cause| {
            tracing::warn!("a route's closure {cause}, so its request fails");
            RouteAction::block()
        });
        if let Err(error) = action.validate() {
            tracing::warn!(%error, "a route's closure gave an invalid answer, so its request fails");
            return RouteAction::block();
        }
        if !matches!(action.verdict, Verdict::Fallback) {
            let own = std::mem::replace(&mut action.headers, route.action().headers.clone());
            action.headers.extend(&own);
            return action;
        }
    }
    RouteAction::pass()
}

fn send(
    session: &Session,
    action: RouteAction,
    paused: &fetch::RequestPaused,
    request: &PausedRequest,
) -> Ack {
    let id = &paused.request_id;
    match &action.verdict {
        Verdict::Block => session.send(fetch::FailRequest::new(id, ErrorReason::BlockedByClient)),
        Verdict::Fulfill(status, body) => {
            let fulfill =
                fetch::FulfillRequest::new(id, *status).response_phrase("Routed").body(&body[..]);
            let headers = cors::allow_origin(action, request).headers.over(&Default::default());
            session.send(fulfill.response_headers(headers))
        }
        Verdict::Pass | Verdict::Fallback => {
            let mut pass = fetch::ContinueRequest::new(id);
            pass.headers =
                (!action.headers.is_empty()).then(|| action.headers.over(&paused.request.headers));
            pass.url = action.url;
            pass.method = action.method;
            pass.post_data = action.post_data.map(Into::into);
            session.send(pass)
        }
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
