//! Asks a client for its roots, in the way of its protocol version.
#![expect(
    deprecated,
    reason = "the specification is retiring roots, but today's clients send them"
)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
    ProtocolVersion,
};
use rmcp::service::RequestContext;

const TIMEOUT: Duration = Duration::from_secs(5);
const KEY: &str = "roots";

/// From 2026-07-28 on there are no sessions, and a server sends no requests.
pub(super) fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::NO_INITIALIZE)
}

fn has_roots(context: &RequestContext<RoleServer>) -> bool {
    context.client_capabilities().is_some_and(|capabilities| capabilities.roots.is_some())
}

/// The answer that makes a stateless client call again with its roots, if it has yet to.
pub(super) fn question(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Option<InputRequiredResult> {
    let is_first_try = request.input_responses.is_none() && request.request_state.is_none();
    (is_stateless(context) && has_roots(context) && is_first_try).then(|| {
        let wanted = [(KEY.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))];
        InputRequiredResult::new(Some(wanted.into()), Some(KEY.to_owned()))
    })
}

pub(super) async fn of(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Vec<PathBuf> {
    let listed: Option<ListRootsResult> = if is_stateless(context) {
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(KEY));
        answer.and_then(|answer| serde_json::from_value(answer.clone()).ok())
    } else if has_roots(context) {
        tokio::time::timeout(TIMEOUT, context.peer.list_roots()).await.ok().and_then(Result::ok)
    } else {
        None
    };
    let roots = listed.into_iter().flat_map(|listed| listed.roots);
    roots.filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok()).collect()
}
