//! Waits for a response, and fetches its body from the browser.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cdp::network;
use crate::events::Tick;
use crate::navigation::settle::request_timeout;
use crate::network::glob::Glob;
use crate::progress::Progress;
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Request, Result, client};

pub(crate) async fn body(tab: &Tab, number: u64) -> Result<Vec<u8>> {
    let missing =
        |why: &str| Error::new(ErrorKind::NotFound, format!("request {number} has no body: {why}"));
    let (session, id) = tab.monitor().state().network().body_source(number).map_err(missing)?;
    let reply = match session.send(network::GetResponseBody::new(id)).await {
        Err(error) if error.kind() == client::ErrorKind::Protocol || error.is_gone() => {
            return Err(missing("it failed, is unfinished, or the browser has let go of it"));
        }
        reply => reply?,
    };
    if reply.base64_encoded {
        return BASE64_STANDARD.decode(reply.body).map_err(|_| missing("it is not base64"));
    }
    Ok(reply.body.into_bytes())
}

/// Only a response that arrives after `since` counts.
pub(crate) async fn wait_for(
    tab: &Tab,
    pattern: &str,
    since: Tick,
    timeout: Duration,
) -> Result<Request> {
    let glob = Glob::new(pattern)?;
    let progress = Progress::new("a response", timeout);
    let monitor = tab.monitor();
    let matches = |request: &Request| !is_preflight(request) && glob.matches(&request.url);
    let arrived = monitor.until(|state| {
        let found = state.network().first_response(since, matches).cloned();
        found.map(Ok).or_else(|| tab.session().failure().map(Err))
    });
    let Some(request) = progress.within_deadline(arrived).await else {
        let latest = monitor.state().network().requests().into_iter().rfind(matches);
        let seen = match latest {
            None => "no request had that address",
            Some(request) if request.status.is_some() => {
                "one had come before the wait began; call wait_for_response before the action, and await it after"
            }
            Some(request) if request.finished => "its request had failed",
            Some(_) => "its request was still under way",
        };
        let message =
            format!("after {timeout:.1?}, no response matched {}; {seen}", quote(pattern));
        return Err(Error::new(ErrorKind::Timeout, message));
    };
    let request = request?;
    // So that its body can be read, unless that is a stream without end.
    let ended = monitor
        .until(|state| state.network().get(request.number).filter(|it| it.finished).cloned());
    let ended =
        tokio::time::timeout(request_timeout(tab.options()), progress.within_deadline(ended));
    Ok(ended.await.ok().flatten().unwrap_or(request))
}

/// Chrome gives its kind as `other`.
fn is_preflight(request: &Request) -> bool {
    request
        .headers
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case("Access-Control-Request-Method"))
}
