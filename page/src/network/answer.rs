//! Answers a request that a session has paused. Each gets an answer, or it would hang for ever.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::action::{PausedRequest, RouteAction, Verdict};
use super::cors;
use super::later_events::LaterEvents;
use super::rules::{Matching, Rules};
use crate::cdp::network::ErrorReason;
use crate::cdp::{Ack, fetch};
use crate::client::RawEvent;
use crate::{Route, Session};

/// How long a server may take over a response that is to be changed.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(300);

/// Of several sets of rules, the last has the highest priority.
pub(super) async fn answer(
    session: Session,
    rules: Vec<Arc<Rules>>,
    later: Arc<LaterEvents>,
    event: RawEvent,
) {
    let paused = match event.params::<fetch::RequestPaused>() {
        Ok(paused) => paused,
        Err(error) => {
            tracing::warn!(%error, "could not read a paused request, so it fails");
            return fail_unreadable(&session, &event);
        }
    };
    if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
        let unawaited = later.hand_over(paused);
        return unawaited.into_iter().for_each(|paused| fail(&session, paused.request_id));
    }
    let request = PausedRequest::of(&paused);
    let matches: Vec<Matching> = rules.iter().map(|rules| rules.matching(&request.url)).collect();
    let mut action = RouteAction::block();
    if !is_refused(&rules, &request.url) {
        let routes = of_its_kind(&matches, &request, &paused, &later).await;
        action = decide(&routes, &request, session.timeout()).await;
    }
    if action.url.as_deref().is_some_and(|url| is_refused(&rules, url)) {
        action = RouteAction::block();
    }
    let passes = matches!(action.verdict, Verdict::Pass) && action.changes_the_response();
    let response = passes.then(|| later.response_to(&paused.request_id));
    let mut sent = send(&session, &action, &paused, &request).await;
    // Chrome says nothing of a request that its page has given up.
    if let Some(response) = response.filter(|_| sent.is_ok())
        && let Ok(Ok(response)) = tokio::time::timeout(RESPONSE_TIMEOUT, response).await
    {
        sent = change_response(&session, &action, response).await;
    }
    // Chrome refuses some answers, such as one with a `Host` header, and leaves the request paused.
    if sent.is_err_and(|error| !error.is_gone()) {
        fail(&session, paused.request_id);
    }
}

fn fail(session: &Session, id: String) {
    session.send(fetch::FailRequest::new(id, ErrorReason::Failed)).forget();
}

/// Where a script's request is not known to be a `fetch` or an `xhr`, a route for either holds.
async fn of_its_kind<'a>(
    matches: &'a [Matching],
    request: &PausedRequest,
    paused: &fetch::RequestPaused,
    later: &LaterEvents,
) -> Vec<&'a Route> {
    let mut routes = Vec::from_iter(matches.iter().flat_map(|all| &all.routes).map(|one| &**one));
    let is_for_scripts =
        |route: &Route| matches!(route.only_kind(), Some("fetch" | "xhr" | "eventsource"));
    let mut kind = Some(request.kind.clone());
    if cors::is_preflight(request) {
        kind = None;
    } else if request.kind == "xhr" && routes.iter().any(|route| is_for_scripts(route)) {
        kind = later.kind_of(paused).await;
    }
    routes.retain(|route| match (route.only_kind(), &kind) {
        (None, _) => true,
        (Some(only), Some(kind)) => only == kind,
        (Some(_), None) => is_for_scripts(route),
    });
    routes
}

fn is_refused(rules: &[Arc<Rules>], url: &str) -> bool {
    rules.iter().any(|rules| rules.refuses(url))
}

async fn decide(routes: &[&Route], request: &PausedRequest, patience: Duration) -> RouteAction {
    for route in routes.iter().rev() {
        let may_fulfill = route.handler().is_some()
            || matches!(route.action().verdict, Verdict::Fulfill(..))
            || route.action().response_headers.has(cors::ALLOW_ORIGIN);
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
    action: &RouteAction,
    paused: &fetch::RequestPaused,
    request: &PausedRequest,
) -> Ack {
    let id = &paused.request_id;
    match &action.verdict {
        Verdict::Abort(reason) => {
            session.send(fetch::FailRequest::new(id, reason.unwrap_or(ErrorReason::Failed)))
        }
        Verdict::Fulfill(status, body) => {
            let fulfill =
                fetch::FulfillRequest::new(id, *status).response_phrase("Routed").body(&body[..]);
            let mut headers = action.headers.clone();
            headers.extend(&action.response_headers);
            cors::allow_origin(&mut headers, request);
            session.send(fulfill.response_headers(headers.over([])))
        }
        Verdict::Pass | Verdict::Fallback => {
            let mut pass = fetch::ContinueRequest::new(id);
            pass.headers = (!action.headers.is_empty()).then(|| {
                action.headers.over(request.headers.iter().map(|(name, value)| (&**name, &**value)))
            });
            pass.url.clone_from(&action.url);
            pass.method.clone_from(&action.method);
            pass.post_data = action.post_data.clone().map(Into::into);
            pass.intercept_response = action.changes_the_response().then_some(true);
            session.send(pass)
        }
    }
}

fn change_response(session: &Session, action: &RouteAction, response: fetch::RequestPaused) -> Ack {
    let id = response.request_id;
    let Some(status) = response.response_status_code else {
        return session.send(fetch::ContinueRequest::new(id));
    };
    let own = response.response_headers.iter().flatten().map(|one| (&*one.name, &*one.value));
    let command = fetch::ContinueResponse::new(id)
        .response_code(action.response_status.map_or(status, Into::into))
        .response_phrase("Routed")
        .response_headers(action.response_headers.over(own));
    session.send(command)
}

fn fail_unreadable(session: &Session, event: &RawEvent) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct OnlyId {
        request_id: String,
    }
    if let Ok(OnlyId { request_id }) = event.params() {
        fail(session, request_id);
    }
}
