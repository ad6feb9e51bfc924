//! The settings and routes that hold in all of the tools' tabs.

use axref_page::{BrowserContext, Page, Route, Settings};

use crate::Result;

/// A context of our own takes them whole. In the user's, only the tabs that tools work on do, with
/// their popups.
pub(crate) struct Overrides {
    settings: Option<Settings>,
    routes: Vec<Route>,
    contexts: Vec<BrowserContext>,
    pages: Vec<Page>,
}

impl Overrides {
    pub(super) fn new(settings: Option<Settings>) -> Self {
        Self { settings, routes: Vec::new(), contexts: Vec::new(), pages: Vec::new() }
    }

    /// The same settings and routes, for another browser.
    pub(super) fn for_next_browser(&self) -> Self {
        Self { routes: self.routes.clone(), ..Self::new(self.settings.clone()) }
    }

    pub(super) async fn cover_context(&mut self, context: BrowserContext) -> Result<()> {
        if let Some(settings) = &self.settings {
            context.configure(settings).await?;
        }
        for route in &self.routes {
            context.route(route.clone()).await?;
        }
        self.contexts.push(context);
        Ok(())
    }

    pub(super) async fn cover_page(&mut self, page: &Page) -> Result<()> {
        if let Some(settings) = &self.settings {
            page.configure(settings).await?;
        }
        for route in &self.routes {
            route_page(page, route).await?;
        }
        self.forget_closed();
        self.pages.push(page.clone());
        Ok(())
    }

    pub(crate) async fn configure(
        &mut self,
        change: impl FnOnce(Settings) -> Settings,
    ) -> Result<()> {
        let settings = change(self.settings.clone().unwrap_or_default());
        self.forget_closed();
        for context in &self.contexts {
            context.configure(&settings).await?;
        }
        for page in &self.pages {
            unless_closed(page.configure(&settings).await)?;
        }
        self.settings = Some(settings);
        Ok(())
    }

    pub(crate) async fn route(&mut self, route: Route) -> Result<()> {
        self.forget_closed();
        for context in &self.contexts {
            context.route(route.clone()).await?;
        }
        for page in &self.pages {
            unless_closed(route_page(page, &route).await)?;
        }
        self.routes.push(route);
        Ok(())
    }

    /// Says how many there were.
    pub(crate) async fn unroute(&mut self, pattern: Option<&str>) -> Result<usize> {
        self.forget_closed();
        for context in &self.contexts {
            context.unroute(pattern).await?;
        }
        for page in &self.pages {
            unless_closed(page.unroute(pattern).await.map(drop))?;
        }
        let before = self.routes.len();
        self.routes.retain(|route| pattern.is_some_and(|meant| meant.trim() != route.pattern()));
        Ok(before - self.routes.len())
    }

    pub(crate) fn routes(&self) -> Vec<Route> {
        self.routes.clone()
    }

    fn forget_closed(&mut self) {
        self.pages.retain(|page| page.session().failure().is_none());
    }
}

async fn route_page(page: &Page, route: &Route) -> axref_page::Result<()> {
    page.share_routes_with_popups().await?;
    page.route(route.clone()).await
}

/// A tab that has just closed needs no change.
fn unless_closed(sent: axref_page::Result<()>) -> Result<()> {
    use axref_page::ErrorKind::Client;
    use axref_page::client::ErrorKind::Detached;
    match sent {
        Err(error) if error.kind() == Client(Detached) => Ok(()),
        sent => Ok(sent?),
    }
}
