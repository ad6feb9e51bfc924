//! What a route's closure is given, and what it answers.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::headers::HeaderChanges;
use crate::cdp::fetch;
use crate::cdp::network::ErrorReason;
use crate::{Error, Result};

#[rustfmt::skip]
const REASONS: [ErrorReason; 14] = {
    use ErrorReason::*;
    [
        Failed, Aborted, AccessDenied, AddressUnreachable, BlockedByClient, BlockedByResponse,
        ConnectionAborted, ConnectionClosed, ConnectionFailed, ConnectionRefused, ConnectionReset,
        InternetDisconnected, NameNotResolved, TimedOut,
    ]
};

/// What [`RouteAction::abort`] takes.
pub fn abort_codes() -> Vec<String> {
    REASONS.iter().map(|reason| reason.as_str().to_ascii_lowercase()).collect()
}

/// A request that waits for a [route's closure](crate::Route::handle). Nothing in it is masked.
#[derive(Clone)]
#[non_exhaustive]
pub struct PausedRequest {
    /// The HTTP method.
    pub method: String,
    /// The address.
    pub url: String,
    /// `document`, `xhr`, `script`, `image` and so on. Chrome calls a `fetch()` an `xhr` here.
    pub kind: String,
    /// The headers that the page set.
    pub headers: Vec<(String, String)>,
    /// What is being posted, without any files.
    pub body: Vec<u8>,
}

impl PausedRequest {
    pub(super) fn of(paused: &fetch::RequestPaused) -> Self {
        let request = &paused.request;
        let parts = request.post_data_entries.iter().flatten();
        let parts = parts.filter_map(|part| BASE64_STANDARD.decode(part.bytes.as_ref()?).ok());
        let headers = request.headers.iter();
        Self {
            method: request.method.clone(),
            url: request.url.clone(),
            kind: paused.resource_type.as_str().to_ascii_lowercase(),
            headers: headers
                .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
                .collect(),
            body: parts.flatten().collect(),
        }
    }

    /// The value of a header, whose name may be in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(ours, _)| ours.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, value)| &**value)
    }
}

/// All else may hold credentials.
impl fmt::Debug for PausedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "PausedRequest({} {:?})",
            self.method,
            self.url.split(['?', '#']).next().unwrap_or_default()
        )
    }
}

/// What becomes of a [`PausedRequest`]. One that Chrome cannot carry out fails the request.
#[derive(Clone)]
pub struct RouteAction {
    pub(super) verdict: Verdict,
    pub(super) headers: HeaderChanges,
    pub(super) url: Option<String>,
    pub(super) method: Option<String>,
    pub(super) post_data: Option<Vec<u8>>,
    pub(super) response_headers: HeaderChanges,
    pub(super) response_status: Option<u16>,
}

#[derive(Clone)]
pub(super) enum Verdict {
    Pass,
    Fallback,
    /// `None` for a code that Chrome does not have.
    Abort(Option<ErrorReason>),
    Fulfill(u16, Vec<u8>),
}

impl RouteAction {
    fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            headers: HeaderChanges::default(),
            url: None,
            method: None,
            post_data: None,
            response_headers: HeaderChanges::default(),
            response_status: None,
        }
    }

    /// Sends the request on to the network.
    pub fn pass() -> Self {
        Self::new(Verdict::Pass)
    }

    /// Leaves the request, as it came, to the routes that were added earlier.
    pub fn fallback() -> Self {
        Self::new(Verdict::Fallback)
    }

    /// Fails the request.
    pub fn block() -> Self {
        Self::new(Verdict::Abort(Some(ErrorReason::BlockedByClient)))
    }

    /// Fails the request with one of Playwright's error codes, such as `failed`, `timedout`,
    /// `connectionrefused` or `namenotresolved`.
    pub fn abort(code: &str) -> Self {
        let is_meant = |reason: &ErrorReason| reason.as_str().eq_ignore_ascii_case(code.trim());
        Self::new(Verdict::Abort(REASONS.into_iter().find(is_meant)))
    }

    /// Answers the request without the network.
    pub fn fulfill(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::new(Verdict::Fulfill(status, body.into()))
    }

    /// Sets a header: the response's when it fulfills, and else the request's.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.set(name, Some(value));
        self
    }

    /// Removes a header from the request.
    pub fn without_header(mut self, name: &str) -> Self {
        self.headers.set(name, None);
        self
    }

    /// Sends a request that passes to another address, unseen by the page.
    pub fn url(mut self, url: &str) -> Self {
        self.url = Some(url.trim().to_owned());
        self
    }

    /// Changes the method of a request that passes.
    pub fn method(mut self, method: &str) -> Self {
        self.method = Some(method.trim().to_ascii_uppercase());
        self
    }

    /// Changes the body of a request that passes.
    pub fn post_data(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.post_data = Some(body.into());
        self
    }

    /// Sets a header of the response, also of one that comes from the network.
    pub fn response_header(mut self, name: &str, value: &str) -> Self {
        self.response_headers.set(name, Some(value));
        self
    }

    /// Changes the status of the response to a request that passes.
    pub fn response_status(mut self, status: u16) -> Self {
        self.response_status = Some(status);
        self
    }

    pub(super) fn changes_the_response(&self) -> bool {
        !self.response_headers.is_empty() || self.response_status.is_some()
    }

    pub(super) fn validate(&self) -> Result<()> {
        match (&self.verdict, self.response_status) {
            (Verdict::Fulfill(..200 | 600.., _), _) | (_, Some(..200 | 600..)) => {
                Err(Error::invalid("a status must be from 200 to 599"))
            }
            (Verdict::Abort(None), _) => {
                Err(Error::invalid(format!("an error code is one of {}", abort_codes().join(", "))))
            }
            _ => self.headers.validate().and(self.response_headers.validate()),
        }
    }
}

/// Header values are left out, because they may be credentials.
impl fmt::Display for RouteAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.verdict {
            Verdict::Pass if self.url.is_some() => f.write_str("is answered from another address"),
            Verdict::Pass => write!(
                f,
                "passes, with {} headers changed",
                self.headers.len() + self.response_headers.len()
            ),
            Verdict::Fallback => f.write_str("is left to earlier routes"),
            Verdict::Abort(Some(ErrorReason::BlockedByClient) | None) => f.write_str("is blocked"),
            Verdict::Abort(Some(reason)) => write!(f, "fails as {}", reason.as_str()),
            Verdict::Fulfill(status, body) => write!(f, "gets {status}, with {} bytes", body.len()),
        }
    }
}

impl fmt::Debug for RouteAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RouteAction({self})")
    }
}
