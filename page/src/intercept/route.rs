//! One rule for requests, as a user writes it.

use std::fmt;

use crate::cdp::fetch::HeaderEntry;
use crate::client::Value;
use crate::client::serde_json::Map;
use crate::snapshot::quote;
use crate::{Error, Result};

/// What to do with the requests whose address matches a pattern. In a pattern, `*` stands for
/// anything but a slash, `**` for anything, and `{a,b}` for either.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// use axref_page::Route;
///
/// page.route(Route::new("**/*.{png,jpg}").block()).await?;
/// page.route(Route::new("**/api/user").fulfill(200, "{}").header("Content-Type", "application/json")).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Route {
    pattern: String,
    answer: Answer,
    headers: Vec<(String, Option<String>)>,
}

#[derive(Clone)]
pub(super) enum Answer {
    Pass,
    Block,
    Fulfill(u16, Vec<u8>),
}

impl Route {
    /// A route that lets requests pass, until told otherwise.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self {
            pattern: pattern.into().trim().to_owned(),
            answer: Answer::Pass,
            headers: Vec::new(),
        }
    }

    /// Fails the request.
    pub fn block(self) -> Self {
        Self { answer: Answer::Block, ..self }
    }

    /// Answers the request without the network.
    pub fn fulfill(self, status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { answer: Answer::Fulfill(status, body.into()), ..self }
    }

    /// Sets a header: the response's when the route fulfills, and else the request's. It replaces
    /// an earlier one of that name, except for `Set-Cookie`.
    pub fn header(self, name: &str, value: &str) -> Self {
        self.with_header(name.trim(), Some(value.trim()))
    }

    /// Removes a header from the request.
    pub fn without_header(self, name: &str) -> Self {
        self.with_header(name.trim(), None)
    }

    fn with_header(mut self, name: &str, value: Option<&str>) -> Self {
        let adds = value.is_some() && name.eq_ignore_ascii_case("set-cookie");
        self.headers.retain(|(earlier, _)| adds || !earlier.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.map(str::to_owned)));
        self
    }

    /// The pattern that it was made with.
    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    pub(super) fn answer(&self) -> &Answer {
        &self.answer
    }

    /// Chrome leaves a request paused for ever when it rejects our answer, so check beforehand.
    pub(super) fn validate(&self) -> Result<()> {
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let sound = |(name, value): &(String, Option<String>)| {
            !name.is_empty()
                && name.chars().all(is_token)
                && !value.as_ref().is_some_and(|v| v.contains(char::is_control))
        };
        match self.answer {
            Answer::Fulfill(..200 | 600.., _) => {
                Err(Error::invalid("a status must be from 200 to 599"))
            }
            _ if !self.headers.iter().all(sound) => {
                Err(Error::invalid("a header holds a character that HTTP does not allow"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn headers_over(&self, base: &Map<String, Value>) -> Vec<HeaderEntry> {
        let replaced =
            |name: &str| self.headers.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name));
        let kept = base.iter().filter(|(name, _)| !replaced(name));
        let added = self.headers.iter().filter_map(|(name, value)| Some((name, value.as_deref()?)));
        let all = kept.filter_map(|(name, value)| Some((name, value.as_str()?))).chain(added);
        all.map(|(name, value)| HeaderEntry::new(name, value)).collect()
    }
}

/// Header values are left out, because they may be credentials.
impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pattern = quote(&self.pattern);
        match &self.answer {
            Answer::Pass => {
                write!(f, "{pattern}: passes, with {} headers changed", self.headers.len())
            }
            Answer::Block => write!(f, "{pattern}: is blocked"),
            Answer::Fulfill(status, body) => {
                write!(f, "{pattern}: gets {status}, with {} bytes", body.len())
            }
        }
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Route({self})")
    }
}
