//! The facade. Each method hands its work to the module that owns it.

mod actions;
mod elements;
mod events;
mod internal;
mod reads;
mod settings;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::cdp::page::BringToFront;
use crate::navigation::{Destination, content, location, navigate};
use crate::snapshot::Snapshotter;
use crate::tab::Tab;
use crate::{Location, PageOptions, Result, Session, to_url};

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
    /// It keeps `tab` attached, so that what you have set through that stays in force.
    pub async fn new(tab: Session) -> Result<Self> {
        Self::with_options(tab, PageOptions::new()).await
    }

    /// Like [`new`](Self::new), with options of your own.
    pub async fn with_options(tab: Session, options: PageOptions) -> Result<Self> {
        Ok(Self(Arc::new(Tab::open(tab, options).await?)))
    }

    /// A handle to the same page whose calls have another deadline, in place of the action,
    /// navigation and command timeouts.
    ///
    /// ```no_run
    /// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
    /// page.with_timeout(std::time::Duration::from_secs(60)).click("text=Download report").await?;
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self(Arc::new(self.0.with_timeout(timeout)))
    }

    /// The page's own session, for commands that this crate does not wrap. Routes and settings do
    /// not use it, so its `Fetch` domain is yours.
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

    /// Replaces the document's HTML, and waits as [`goto`](Self::goto) does. The address stays.
    pub async fn set_content(&self, html: &str) -> Result<()> {
        content::replace(&self.0, html).await
    }

    /// Makes this the tab that its window shows.
    pub async fn bring_to_front(&self) -> Result<()> {
        let activate = async { Ok(self.session().send(BringToFront::new()).await.map(drop)?) };
        self.0.run_behind_dialog(&self.0.call_progress("the tab to come forward"), activate).await
    }

    /// Closes the tab without asking its page, and returns when it is gone. One that is closed
    /// already is no error.
    pub async fn close(&self) -> Result<()> {
        let session = self.session();
        let Some(tab) = session.target_id() else { return Ok(()) };
        let close = async {
            match session.browser().close_tab(tab).await {
                Err(error) if !error.is_gone() => return Err(error.into()),
                _ => session.ended().await,
            };
            self.0.overrides().end();
            Ok(())
        };
        self.0.run_behind_dialog(&self.0.call_progress("the tab to close"), close).await
    }

    /// Where the tab is now. It answers behind a dialog too.
    pub async fn location(&self) -> Result<Location> {
        let progress = self.0.call_progress("the tab's address");
        self.0.run_behind_dialog(&progress, location::current(&self.0)).await
    }

    async fn go(&self, destination: Destination) -> Result<Location> {
        navigate(&self.0, destination).await
    }
}
