//! One rule for requests, as a user writes it.

use std::fmt;

use super::action::{PausedRequest, RouteAction, Verdict};
use crate::callback::Callback;
use crate::snapshot::quote;

/// What to do with the requests whose address matches a pattern. In a pattern, `*` stands for
/// anything but a slash, `**` for anything, `/**/` also for one slash, and `{a,b}` for either.
/// A backslash makes a star, a brace or a comma plain.
///
/// A response that a route makes up may be read from any origin, unless it has an
/// `Access-Control-Allow-Origin` header of its own. While there are routes, the cache is off, and
/// requests go past any service worker.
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
    kind: Option<String>,
    description: Option<String>,
    action: RouteAction,
    handler: Option<Callback<PausedRequest, RouteAction>>,
}

impl Route {
    /// A route that lets requests pass, until told otherwise.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self {
            pattern: pattern.into().trim().to_owned(),
            kind: None,
            description: None,
            action: RouteAction::pass(),
            handler: None,
        }
    }

    /// Fails the request.
    pub fn block(self) -> Self {
        self.with_verdict(RouteAction::block().verdict)
    }

    /// Gives every request this answer, in place of all that has been said of it so far.
    pub fn answer(self, action: RouteAction) -> Self {
        Self { action, handler: None, ..self }
    }

    /// Matches only requests of this [kind](crate::Request::kind), such as `image` or `fetch`.
    pub fn kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.trim().to_ascii_lowercase()), ..self }
    }

    /// Answers the request without the network.
    pub fn fulfill(self, status: u16, body: impl Into<Vec<u8>>) -> Self {
        self.with_verdict(Verdict::Fulfill(status, body.into()))
    }

    /// Has a closure decide about each request. Several calls may run at once. If one panics, or
    /// takes longer than a command may, its request fails.
    ///
    /// ```no_run
    /// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
    /// use axref_page::{Route, RouteAction};
    ///
    /// let read_only = Route::new("**/api/**").handle(|request| async move {
    ///     if request.method == "GET" { RouteAction::pass() } else { RouteAction::fulfill(403, "") }
    /// });
    /// page.route(read_only).await?;
    /// # Ok(()) }
    /// ```
    pub fn handle<F>(mut self, handler: impl Fn(PausedRequest) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = RouteAction> + Send + 'static,
    {
        self.handler = Some(Callback::new(handler));
        self
    }

    /// Sets a header: the response's when the route fulfills, and else the request's. It replaces
    /// an earlier one of that name, except for `Set-Cookie`.
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { action: self.action.header(name, value), ..self }
    }

    /// Removes a header from the request.
    pub fn without_header(self, name: &str) -> Self {
        Self { action: self.action.without_header(name), ..self }
    }

    /// The pattern that it was made with.
    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.action.verdict = verdict;
        self.handler = None;
        self
    }

    /// What its `Display` form says of the closure.
    #[doc(hidden)]
    pub fn described_as(self, description: String) -> Self {
        Self { description: Some(description), ..self }
    }

    pub(super) fn only_kind(&self) -> Option<&str> {
        self.kind.as_deref()
    }

    /// With a handler, only its headers count.
    pub(super) fn action(&self) -> &RouteAction {
        &self.action
    }

    pub(super) fn handler(&self) -> Option<&Callback<PausedRequest, RouteAction>> {
        self.handler.as_ref()
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind.as_ref().map(|kind| format!(", of the kind {}", quote(kind)));
        let pattern = quote(&self.pattern) + &kind.unwrap_or_default();
        match self.handler {
            Some(_) => write!(
                f,
                "{pattern}: {}",
                self.description.as_deref().unwrap_or("goes to a closure")
            ),
            None => write!(f, "{pattern}: {}", self.action),
        }
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Route({self})")
    }
}
