//! Decides what becomes of a request: first the filter, and then the latest route that matches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use super::glob::Glob;
use crate::{Error, Result, Route, lock};

const MAX_ROUTES: usize = 1000;

#[derive(Clone)]
pub(crate) struct RequestFilter {
    prefix: String,
    permits: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

pub(crate) struct Rules {
    filter: Option<RequestFilter>,
    routes: Mutex<Vec<(Glob, Arc<Route>)>>,
}

pub(super) enum Decision {
    Pass,
    Block,
    Follow(Arc<Route>),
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
        Self { filter, routes: Mutex::default() }
    }

    pub(crate) fn without_routes(&self) -> Self {
        Self::new(self.filter.clone())
    }

    /// Whether the filter may concern HTTP requests.
    pub(crate) fn filters_the_web(&self) -> bool {
        let overlaps = |prefix: &str| prefix.starts_with("http") || "http".starts_with(prefix);
        self.filter.as_ref().is_some_and(|filter| overlaps(&filter.prefix))
    }

    /// How the addresses begin that must be seen, if any must.
    pub(crate) fn prefix(&self) -> Option<&str> {
        if lock(&self.routes).is_empty() { Some(&self.filter.as_ref()?.prefix) } else { Some("") }
    }

    pub(crate) fn add(&self, route: Route) -> Result<()> {
        route.validate()?;
        let glob = Glob::new(route.pattern())?;
        let mut routes = lock(&self.routes);
        if routes.len() >= MAX_ROUTES {
            return Err(Error::invalid(format!("a page takes {MAX_ROUTES} routes; remove some")));
        }
        routes.push((glob, Arc::new(route)));
        Ok(())
    }

    /// Removes the routes with this pattern, or all, and says how many there were.
    pub(crate) fn remove(&self, pattern: Option<&str>) -> usize {
        let matches =
            |route: &Route| pattern.is_none_or(|pattern| pattern.trim() == route.pattern());
        lock(&self.routes).extract_if(.., |(_, route)| matches(route)).count()
    }

    pub(crate) fn routes(&self) -> Vec<Route> {
        lock(&self.routes).iter().map(|(_, route)| Route::clone(route)).collect()
    }

    pub(super) fn decide(&self, url: &str) -> Decision {
        if self.filter.as_ref().is_some_and(|filter| filter.refuses(url)) {
            return Decision::Block;
        }
        let routes = lock(&self.routes);
        let latest = routes.iter().rfind(|(glob, _)| glob.matches(url));
        latest.map_or(Decision::Pass, |(_, route)| Decision::Follow(route.clone()))
    }
}
