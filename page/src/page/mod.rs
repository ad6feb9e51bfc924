//! The facade. Each method hands its work to the module that owns it.

mod acting;
mod reading;
mod setting;

use std::fmt;
use std::sync::Arc;

use crate::navigate::{Destination, navigate};
use crate::snapshot::Snapshotter;
use crate::tab::Tab;
use crate::{Location, PageOptions, Result, Session, location, to_url};

/// One tab, to read and to act on. Clones share it, and take turns action by action.
///
/// It works through sessions of its own. Dropping the last clone ends them, which undoes its
/// routes and emulation and leaves the tab open.
///
/// ```no_run
/// # async fn run(browser: axref_page::Browser) -> axref_page::Result<()> {
/// let page = axref_page::Page::new(browser.new_tab().await?).await?;
/// page.goto("example.com").await?;
/// print!("{}", page.snapshot().await?);
/// page.click("e2").await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Page(Arc<Tab>);

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Page").field(self.session()).finish()
    }
}

impl Page {
    /// Starts to follow a tab's dialogs, console and requests. It does not bring the tab forward.
    pub async fn new(tab: Session) -> Result<Self> {
        Self::with_options(tab, PageOptions::new()).await
    }

    /// Like [`new`](Self::new), with options of your own.
    pub async fn with_options(tab: Session, options: PageOptions) -> Result<Self> {
        Ok(Self(Arc::new(Tab::open(tab, options).await?)))
    }

    /// The page's own session, for commands that this crate does not wrap.
    pub fn session(&self) -> &Session {
        self.0.session()
    }

    /// What takes the snapshots and owns the refs. Unlike the page, it waits behind a dialog.
    pub fn snapshotter(&self) -> &Snapshotter {
        self.0.snapshotter()
    }

    /// Opens an address, which [`to_url`] completes. It waits for the document, and then briefly
    /// for what that loads. An HTTP error status is no failure; look at the result's `status`.
    /// An address that is a download is an error, whose [outcome](crate::Error::outcome) has that.
    pub async fn goto(&self, address: &str) -> Result<Location> {
        self.go(Destination::Address(to_url(address)?)).await
    }

    /// Loads the page again.
    pub async fn reload(&self) -> Result<Location> {
        self.go(Destination::Again).await
    }

    /// Goes one step back in the tab's history.
    pub async fn back(&self) -> Result<Location> {
        self.go(Destination::History(-1)).await
    }

    /// Goes one step forward in the tab's history.
    pub async fn forward(&self) -> Result<Location> {
        self.go(Destination::History(1)).await
    }

    /// Where the tab is now. It answers behind a dialog too.
    pub async fn location(&self) -> Result<Location> {
        let progress = self.0.call_progress("the tab's address");
        Ok(self.0.shown(self.0.run_behind_dialog(&progress, location::current(&self.0)).await?))
    }

    /// Like [`location`](Self::location), with no round trip, for a whole snapshot just taken.
    #[doc(hidden)]
    pub fn location_of(&self, snapshot: &crate::Snapshot) -> Option<Location> {
        location::of_snapshot(&self.0, snapshot).map(|location| self.0.shown(location))
    }

    async fn go(&self, destination: Destination) -> Result<Location> {
        Ok(self.0.shown(navigate(&self.0, destination).await?))
    }
}
