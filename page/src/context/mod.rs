//! A set of tabs with its own cookies, storage, settings and routes.

pub(crate) mod shared_overrides;

use std::fmt;
use std::sync::Arc;

use crate::cdp::target::{CreateBrowserContext, GetBrowserContexts};
use crate::client::ContextId;
use crate::emulation::layer::Scope;
use crate::emulation::overrides::{Overrides, Wait};
use crate::{Browser, Error, ErrorKind, Page, PageOptions, Result, Route, Settings};

/// A browser context, whose [settings](Self::configure) and [routes](Self::route) hold for all of its
/// tabs, whoever opens them. A page's own lie over them.
///
/// Clones share it. Its settings and routes end when the last clone, and the last page that it has
/// opened, are dropped. Its tabs stay open until it is [closed](Self::close).
///
/// ```no_run
/// # async fn run(browser: axref_page::Browser) -> axref_page::Result<()> {
/// use axref_page::{BrowserContext, Route, Settings};
///
/// let context = BrowserContext::new(&browser).await?;
/// context.configure(&Settings::new().locale("de-DE")).await?;
/// context.route(Route::new("**/*.png").block()).await?;
/// context.new_page().await?.goto("example.com").await?;
/// context.close().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct BrowserContext {
    browser: Browser,
    /// The browser's default context has none.
    id: Option<ContextId>,
    scope: Scope,
    overrides: Arc<Overrides>,
}

impl BrowserContext {
    /// Creates an empty context, like an incognito window's. It ends with the connection.
    pub async fn new(browser: &Browser) -> Result<Self> {
        Ok(Self::from_id(browser, &browser.new_context().await?))
    }

    /// Like [`new`](Self::new), with all requests through a proxy such as `http://host:3128` or
    /// `socks5://host:1080`, but for those to the loopback.
    pub async fn with_proxy(browser: &Browser, server: &str) -> Result<Self> {
        if server.contains('@') {
            return Err(Error::invalid(
                "give a proxy's password with Settings::proxy_credentials, and not in its address",
            ));
        }
        let create =
            CreateBrowserContext::new().dispose_on_detach(true).proxy_server(server.trim());
        let id = browser.session().send(create).await?.browser_context_id;
        Ok(Self::from_id(browser, &id.as_str().into()))
    }

    /// A context from [`Browser::new_context`].
    pub fn from_id(browser: &Browser, id: &ContextId) -> Self {
        Self::open(browser, id.as_str(), Some(id.clone()))
    }

    /// The browser's default context. In a browser that you attached to, that holds its user's tabs.
    pub async fn default_of(browser: &Browser) -> Result<Self> {
        let known = browser.session().send(GetBrowserContexts::new()).await?;
        let unknown = || {
            Error::new(
                ErrorKind::NotFound,
                "this browser does not name its default context; create one",
            )
        };
        Ok(Self::open(browser, &known.default_browser_context_id.ok_or_else(unknown)?, None))
    }

    fn open(browser: &Browser, reported_id: &str, id: Option<ContextId>) -> Self {
        let scope = Scope::Context(reported_id.to_owned());
        let overrides = Overrides::new(browser, scope.clone(), None);
        Self { browser: browser.clone(), id, scope, overrides: Arc::new(overrides) }
    }

    /// The id that commands take. The default context has none.
    pub fn id(&self) -> Option<&ContextId> {
        self.id.as_ref()
    }

    /// Opens a blank tab.
    pub async fn new_page(&self) -> Result<Page> {
        self.new_page_with(PageOptions::new()).await
    }

    /// Like [`new_page`](Self::new_page), with options of your own.
    pub async fn new_page_with(&self, mut options: PageOptions) -> Result<Page> {
        let tab = match &self.id {
            Some(id) => self.browser.new_tab_in(id).await?,
            None => self.browser.new_tab().await?,
        };
        options.context_overrides = Some(self.overrides.clone());
        let page = Page::with_options(tab.clone(), options).await;
        if let (Err(_), Some(id)) = (&page, tab.target_id()) {
            let _ = self.browser.close_tab(id).await;
        }
        page
    }

    /// Adds settings, for the tabs that there are and those to come. One that the browser refuses,
    /// such as an unknown time zone, is an error here, or from the first page if there is no tab yet.
    pub async fn configure(&self, settings: &Settings) -> Result<()> {
        self.overrides.configure(settings, Wait::BRIEFLY).await
    }

    /// Undoes every setting.
    pub async fn clear_settings(&self) -> Result<()> {
        self.overrides.clear(Wait::BRIEFLY).await
    }

    /// Adds a route for every tab. Where several match, a page's own come first, and then the latest.
    pub async fn route(&self, route: Route) -> Result<()> {
        self.overrides.route(route, Wait::BRIEFLY).await
    }

    /// Removes the routes with this pattern, or all of them, and says how many there were.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        self.overrides.unroute(pattern, Wait::BRIEFLY).await
    }

    /// Closes its tabs, and discards its cookies and storage.
    pub async fn close(&self) -> Result<()> {
        let default = || {
            Error::invalid("the default context cannot be closed; close its tabs or the browser")
        };
        self.browser.close_context(self.id.as_ref().ok_or_else(default)?).await?;
        self.overrides.end();
        Ok(())
    }

    /// Has another layer apply to this context too.
    pub(crate) async fn add_to(&self, overrides: &Overrides) -> Result<()> {
        overrides.add_scope(self.scope.clone(), Wait::BRIEFLY).await
    }
}

impl fmt::Debug for BrowserContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BrowserContext").field(&self.id).finish()
    }
}
