//! Lets a page read a made-up response from another origin.

use super::action::{PausedRequest, RouteAction};
use super::headers::HeaderChanges;

pub(super) const ALLOW_ORIGIN: &str = "Access-Control-Allow-Origin";

pub(super) fn is_preflight(request: &PausedRequest) -> bool {
    request.method == "OPTIONS" && request.header("Access-Control-Request-Method").is_some()
}

/// Allows whatever was asked, and for this once, so that no route outlives its removal.
pub(super) fn allow_preflight(request: &PausedRequest) -> RouteAction {
    let asked = |name: &str| request.header(name).unwrap_or_default();
    RouteAction::fulfill(204, "")
        .header("Access-Control-Allow-Methods", asked("Access-Control-Request-Method"))
        .header("Access-Control-Allow-Headers", asked("Access-Control-Request-Headers"))
        .header("Access-Control-Max-Age", "0")
}

pub(super) fn allow_origin(response: &mut HeaderChanges, request: &PausedRequest) {
    if let Some(origin) = request.header("Origin").filter(|_| !response.has(ALLOW_ORIGIN)) {
        response.set(ALLOW_ORIGIN, Some(origin));
        response.set("Access-Control-Allow-Credentials", Some("true"));
    }
}
