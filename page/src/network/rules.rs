//! A filter, and the routes for the requests that it lets through.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::glob::Glob;
use crate::{Error, Result, Route, RouteAction, lock};

const MAX_ROUTES: usize = 1000;

#[derive(Clone)]
pub(crate) struct RequestFilter {
    prefix: String,
    permits: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

pub(crate) struct Rules {
    filter: Option<RequestFilter>,
    routes: Mutex<Vec<(Glob, Arc<Route>)>>,
    /// It has a receiver for each request that a route has matched and not yet answered.
    answering: watch::Sender<()>,
}

/// The routes that match one request, oldest first. While it lives, requests are still paused,
/// because Chrome lets all of them through once that ends.
pub(super) struct Matching {
    pub(super) routes: Vec<Arc<Route>>,
    _answering: Option<watch::Receiver<()>>,
}

impl RequestFilter {
    pub(crate) fn new(
        prefix: &str,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { prefix: prefix.to_owned(), permits: Arc::new(permits) }
    }

    /// The user's function is called with no lock held. If it panics, the request is refused.
    fn refuses(&self, url: &str) -> bool {
        url.starts_with(&self.prefix)
            && !catch_unwind(AssertUnwindSafe(|| (self.permits)(url))).unwrap_or(false)
    }
}

impl Rules {
    pub(crate) fn new(filter: Option<RequestFilter>) -> Self {
        Self { filter, routes: Mutex::default(), answering: watch::Sender::new(()) }
    }

    pub(crate) fn without_routes(&self) -> Self {
        Self::new(self.filter.clone())
    }

    /// Fails every request, as a lost connection does.
    pub(crate) fn offline() -> Self {
        let rules = Self::new(None);
        let _ = rules.add(Route::new("**").answer(RouteAction::abort("internetdisconnected")));
        rules
    }

    /// Whether the filter may concern HTTP requests.
    pub(crate) fn filters_the_web(&self) -> bool {
        let overlaps = |prefix: &str| prefix.starts_with("http") || "http".starts_with(prefix);
        self.filter.as_ref().is_some_and(|filter| overlaps(&filter.prefix))
    }

    /// The prefix of the addresses that must be intercepted, if any must.
    pub(crate) fn prefix(&self) -> Option<&str> {
        if self.has_routes() || self.is_answering() {
            Some("")
        } else {
            Some(&self.filter.as_ref()?.prefix)
        }
    }

    pub(crate) fn add(&self, route: Route) -> Result<()> {
        route.action().validate()?;
        let glob = Glob::new(route.pattern())?;
        let mut routes = lock(&self.routes);
        if routes.len() >= MAX_ROUTES {
            return Err(Error::invalid(format!(
                "a page or context takes {MAX_ROUTES} routes; remove some"
            )));
        }
        routes.push((glob, Arc::new(route)));
        Ok(())
    }

    /// Removes the routes with this pattern, or all, and says how many there were.
    pub(crate) fn remove(&self, pattern: Option<&str>) -> usize {
        let matches =
            |route: &Route| pattern.is_none_or(|pattern| pattern.trim() == route.pattern());
        // A closure may hold a page, which must be dropped with no lock held.
        let removed =
            Vec::from_iter(lock(&self.routes).extract_if(.., |(_, route)| matches(route)));
        removed.len()
    }

    pub(crate) fn routes(&self) -> Vec<Route> {
        lock(&self.routes).iter().map(|(_, route)| Route::clone(route)).collect()
    }

    pub(crate) fn has_routes(&self) -> bool {
        !lock(&self.routes).is_empty()
    }

    pub(super) fn has_kinds(&self) -> bool {
        lock(&self.routes).iter().any(|(_, route)| route.only_kind().is_some())
    }

    pub(super) fn refuses(&self, url: &str) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.refuses(url))
    }

    pub(crate) fn is_answering(&self) -> bool {
        self.answering.receiver_count() > 0
    }

    pub(crate) async fn all_answered(&self) {
        self.answering.closed().await;
    }

    pub(super) fn matching(&self, url: &str) -> Matching {
        let all = lock(&self.routes);
        let routes = Vec::from_iter(
            all.iter().filter(|(glob, _)| glob.matches(url)).map(|(_, route)| route.clone()),
        );
        Matching { _answering: (!routes.is_empty()).then(|| self.answering.subscribe()), routes }
    }
}
