//! Settings and routes that several contexts and tabs have in common.

use crate::emulation::layer::Scope;
use crate::emulation::overrides::{Overrides, Wait};
use crate::network::rules::RequestFilter;
use crate::{Browser, BrowserContext, Page, Result, Route, Settings};

/// One set of settings and routes for chosen contexts, and for chosen tabs with their popups.
///
/// An addition is made through a page, whose tab must confirm it. Dropping this undoes them all.
pub struct SharedOverrides(Overrides);

impl SharedOverrides {
    /// It applies nowhere yet. Requests that `permits` refuses are blocked, before any route.
    pub fn new(
        browser: &Browser,
        settings: Settings,
        routes: Vec<Route>,
        permits: Option<impl Fn(&str) -> bool + Send + Sync + 'static>,
    ) -> Result<Self> {
        let filter = permits.map(|permits| RequestFilter::new("", permits));
        Overrides::shared(browser, settings, routes, filter).map(Self)
    }

    /// Has it apply to all tabs of a context.
    pub async fn add_context(&self, context: &BrowserContext) -> Result<()> {
        context.add_to(&self.0).await
    }

    /// Has it apply to a tab and its popups.
    pub async fn add_page(&self, page: &Page) -> Result<()> {
        let scope = Scope::Tab(page.tab().id().to_string());
        page.tab().change_overrides(async |wait| self.0.add_scope(scope, wait).await).await
    }

    /// As [`Page::configure`].
    pub async fn configure(&self, page: &Page, settings: &Settings) -> Result<()> {
        page.tab().change_overrides(async |wait| self.0.configure(settings, wait).await).await
    }

    /// As [`Page::route`].
    pub async fn route(&self, page: &Page, route: Route) -> Result<()> {
        page.tab().change_overrides(async |wait| self.0.route(route, wait).await).await
    }

    /// As [`BrowserContext::unroute`]. It needs no page, so it works whatever state the tabs are in.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        self.0.unroute(pattern, Wait::BRIEFLY).await
    }

    /// Whether there is a route, or the tabs are offline.
    pub fn stops_requests(&self) -> bool {
        !self.routes().is_empty() || self.settings().is_offline == Some(true)
    }

    /// The settings so far.
    pub fn settings(&self) -> Settings {
        self.0.settings()
    }

    /// The routes, oldest first.
    pub fn routes(&self) -> Vec<Route> {
        self.0.routes()
    }
}
