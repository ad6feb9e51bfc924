//! Blocks, fulfils or changes requests.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex_lite::Regex;

use crate::client::{Value, json};
use crate::snapshot::quote;
use crate::{Error, Page, Result, Session, text_of};

const MAX_ROUTES: usize = 1000;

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
enum Answer {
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

    /// Chrome leaves a request paused for ever when it rejects our answer, so check beforehand.
    fn validate(&self) -> Result<()> {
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

    fn headers_over(&self, base: &Value) -> Vec<Value> {
        let replaced =
            |name: &str| self.headers.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name));
        let kept = base.as_object().into_iter().flatten().filter(|(name, _)| !replaced(name));
        let added = self.headers.iter().filter_map(|(name, value)| Some((name, value.as_deref()?)));
        let all = kept.filter_map(|(name, value)| Some((name, value.as_str()?))).chain(added);
        all.map(|(name, value)| json!({ "name": name, "value": value })).collect()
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

pub(crate) fn compile(pattern: &str) -> Result<Regex> {
    let (mut regex, mut open_braces) = (String::from("^"), 0);
    let mut characters = pattern.trim().chars().peekable();
    while let Some(character) = characters.next() {
        open_braces += i32::from(character == '{') - i32::from(character == '}');
        match character {
            '*' if characters.next_if_eq(&'*').is_some() => regex.push_str(".*"),
            '*' => regex.push_str("[^/]*"),
            '{' => regex.push_str("(?:"),
            '}' => regex.push(')'),
            ',' if open_braces > 0 => regex.push('|'),
            other => regex.push_str(&regex_lite::escape(&other.to_string())),
        }
    }
    Regex::new(&(regex + "$")).map_err(|_| {
        Error::invalid(format!("{} is not a valid pattern; check its braces", quote(pattern)))
    })
}

#[derive(Clone)]
pub(crate) struct RequestFilter {
    pub(crate) prefix: String,
    pub(crate) permits: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

#[derive(Default)]
pub(crate) struct Router {
    filter: Option<RequestFilter>,
    routes: Vec<(Regex, Route)>,
}

impl Router {
    pub(crate) fn new(filter: Option<RequestFilter>) -> Self {
        Self { filter, routes: Vec::new() }
    }

    /// What makes a session pause the requests that we need to see, and no others.
    pub(crate) fn command(&self) -> (&'static str, Value) {
        let prefix = if self.routes.is_empty() {
            self.filter.as_ref().map(|filter| &*filter.prefix)
        } else {
            Some("")
        };
        match prefix {
            Some(prefix) => {
                ("Fetch.enable", json!({ "patterns": [{ "urlPattern": format!("{prefix}*") }] }))
            }
            None => ("Fetch.disable", json!({})),
        }
    }

    pub(crate) fn answer(&self, session: &Session, paused: &Value) {
        let (id, url) = (&paused["requestId"], text_of(&paused["request"]["url"]));
        let route =
            self.routes.iter().rev().find(|(glob, _)| glob.is_match(&url)).map(|(_, route)| route);
        let blocked =
            ("Fetch.failRequest", json!({ "requestId": id, "errorReason": "BlockedByClient" }));
        let (method, params) = match route.map(|route| (route, &route.answer)) {
            _ if self.filter.as_ref().is_some_and(|filter| {
                url.starts_with(&filter.prefix) && !(filter.permits)(&url)
            }) =>
            {
                blocked
            }
            Some((_, Answer::Block)) => blocked,
            Some((route, Answer::Fulfill(status, body))) => {
                let (headers, body) =
                    (route.headers_over(&Value::Null), BASE64_STANDARD.encode(body));
                let params = json!({ "requestId": id, "responseCode": status, "responsePhrase": "Routed", "responseHeaders": headers, "body": body });
                ("Fetch.fulfillRequest", params)
            }
            Some((route, Answer::Pass)) => {
                let headers = route.headers_over(&paused["request"]["headers"]);
                ("Fetch.continueRequest", json!({ "requestId": id, "headers": headers }))
            }
            None => ("Fetch.continueRequest", json!({ "requestId": id })),
        };
        let (call, session, id) = (session.send_raw(method, &params), session.clone(), id.clone());
        // Chrome refuses some headers, such as Host, and the request must not hang on that.
        tokio::spawn(async move {
            if call.await.is_err() {
                session
                    .send_raw(
                        "Fetch.failRequest",
                        &json!({ "requestId": id, "errorReason": "Failed" }),
                    )
                    .forget();
            }
        });
    }
}

impl Page {
    /// Adds a route, for all frames. Where several match, the latest wins.
    pub async fn route(&self, route: Route) -> Result<()> {
        route.validate()?;
        let glob = compile(&route.pattern)?;
        if self.routes().len() >= MAX_ROUTES {
            return Err(Error::invalid(format!("a page takes {MAX_ROUTES} routes; remove some")));
        }
        self.0.monitor.state().router.routes.push((glob, route));
        self.sync_routes().await
    }

    /// Removes the routes with this pattern, or all of them, and says how many there were.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        let matches = |(_, route): &mut (_, Route)| {
            pattern.is_none_or(|pattern| pattern.trim() == route.pattern)
        };
        let removed = self.0.monitor.state().router.routes.extract_if(.., matches).count();
        self.sync_routes().await.map(|()| removed)
    }

    /// The routes, oldest first.
    pub fn routes(&self) -> Vec<Route> {
        self.0.monitor.state().router.routes.iter().map(|(_, route)| route.clone()).collect()
    }

    async fn sync_routes(&self) -> Result<()> {
        let calls = {
            let state = self.0.monitor.state();
            let (method, params) = state.router.command();
            state.broadcast(method, &params)
        };
        self.confirm(calls).await
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_match_addresses() {
        for (pattern, url, expected) in [
            ("**/api/user", "https://a.test/v1/api/user", true),
            ("**/*.{png,jpg}", "https://a.test/x/y.jpg", true),
            ("https://a.test/*", "https://a.test/x/y", false),
            ("https://a.test/**", "https://a.test/x/y", true),
            ("**/find?q=*", "https://a.test/find?q=1", true),
            ("**/find?q=*", "https://a.test/findxq=1", false),
            ("**stock**", "https://a.test/missing/stock?x=/1", true),
            ("**", "https://a.test/", true),
        ] {
            assert_eq!(
                super::compile(pattern).unwrap().is_match(url),
                expected,
                "{pattern} on {url}"
            );
        }
    }
}
