//! The open browser's tabs, in a stable order, and which one tools work on.

mod lane;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use axref_page::client::{Call, ContextId, Target, TargetId};
use axref_page::internal::{DownloadWatcher, SharedOverrides};
use axref_page::{Browser, BrowserContext, Download, Level, Page, PageOptions, Snapshot};
use serde::de::IgnoredAny;

use super::tracked_tab::TrackedTab;
use crate::cdp::{page, target};
use crate::reply::report::Note;
use crate::webmcp::PageTools;
use crate::{Error, ErrorKind, Result};

/// How many tabs' downloads are still told of, open or closed.
const TABS_REMEMBERED: usize = 1000;

/// Whose tabs the tools work among.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TabScope {
    /// The whole of a browser that we started.
    OwnBrowser,
    /// A context of our own, in a browser that others use too.
    OwnContext,
    /// The user's tabs.
    UsersBrowser,
}

pub(crate) struct Tabs {
    browser: Browser,
    scope: TabScope,
    pub(super) tabs: Vec<Tab>,
    /// It may have closed, where no other could take its place.
    pub(super) current: Option<TargetId>,
    /// What calls have named their tabs, and the tab that each index first meant.
    pub(super) names: HashMap<String, TargetId>,
    /// While a call works on a tab that it has named, what `current` was before.
    pub(super) visited_from: Option<Option<TargetId>>,
    owns_contexts: bool,
    /// The other tabs that the user may have meant, until a reply has named them.
    other_candidates: Vec<TargetId>,
    downloads: Arc<DownloadWatcher>,
    ever_tracked: VecDeque<TargetId>,
    /// The context of every tab, where we have one of our own.
    home: Option<ContextId>,
    contexts: HashMap<String, ContextId>,
    /// They apply to our own contexts. In the user's, only to the tabs that tools work on.
    pub(crate) overrides: SharedOverrides,
    covers_default_context: bool,
    options: PageOptions,
    console_level: Option<Level>,
}

pub(crate) struct Tab {
    pub(crate) target: Target,
    tracked: Option<TrackedTab>,
    opened_here: bool,
    /// The last snapshot that was asked for, and a description of its view.
    pub(crate) shown: Option<(String, Snapshot)>,
}

/// Where the tools were, when they let go of a browser.
pub(super) struct Place {
    current: Option<TargetId>,
    opened_here: Vec<TargetId>,
    names: HashMap<String, TargetId>,
}

impl Place {
    pub(super) fn at(tab: TargetId) -> Self {
        Self { current: Some(tab), opened_here: Vec::new(), names: HashMap::new() }
    }
}

impl Tab {
    pub(super) fn forget_page(&mut self) {
        (self.tracked, self.shown) = (None, None);
    }
}

impl Tabs {
    pub(super) async fn new(
        browser: Browser,
        scope: TabScope,
        overrides: SharedOverrides,
        options: PageOptions,
        console_level: Option<Level>,
    ) -> Result<Self> {
        let mut tabs = Self {
            downloads: DownloadWatcher::of(&browser),
            ever_tracked: VecDeque::new(),
            other_candidates: Vec::new(),
            browser,
            scope,
            tabs: Vec::new(),
            current: None,
            names: HashMap::new(),
            visited_from: None,
            owns_contexts: true,
            home: None,
            contexts: HashMap::new(),
            overrides,
            covers_default_context: false,
            options,
            console_level,
        };
        match scope {
            TabScope::OwnContext => tabs.home = Some(tabs.new_context().await?),
            // Where a browser does not name that context, each tab is set up by itself.
            TabScope::OwnBrowser => {
                if let Ok(default) = BrowserContext::default_of(&tabs.browser).await {
                    tabs.overrides.add_context(&default).await?;
                    tabs.covers_default_context = true;
                }
            }
            TabScope::UsersBrowser => {}
        }
        Ok(tabs)
    }

    pub(super) fn browser(&self) -> &Browser {
        &self.browser
    }

    pub(super) fn place(&self) -> Place {
        let ours = self.tabs.iter().filter(|tab| tab.opened_here);
        let opened_here = ours.map(|tab| tab.target.id().clone()).collect();
        Place {
            current: self.visited_from.as_ref().unwrap_or(&self.current).clone(),
            opened_here,
            names: self.names.clone(),
        }
    }

    pub(super) async fn return_to(&mut self, place: &Place) -> Result<()> {
        self.names.clone_from(&place.names);
        self.list().await?;
        self.current.clone_from(&place.current);
        for tab in &mut self.tabs {
            tab.opened_here = place.opened_here.contains(tab.target.id());
        }
        Ok(())
    }

    /// Whether the current tab has gone, and the others are the user's.
    pub(super) fn is_lost(&self) -> bool {
        let has_gone = self.current.is_some() && self.current_index().is_none();
        has_gone && self.scope == TabScope::UsersBrowser && !self.tabs.is_empty()
    }

    pub(crate) async fn open_if_lost(&mut self) -> Result<()> {
        if self.is_lost() { self.open(None).await } else { Ok(()) }
    }

    async fn new_context(&mut self) -> Result<ContextId> {
        let id = self.browser.new_context().await?;
        let context = BrowserContext::from_id(&self.browser, &id);
        if let Err(error) = self.overrides.add_context(&context).await {
            let _ = self.browser.close_context(&id).await;
            return Err(error.into());
        }
        Ok(id)
    }

    fn own_contexts(&self) -> impl Iterator<Item = &ContextId> {
        self.home.iter().chain(self.contexts.values())
    }

    fn is_in_own_context(&self, tab: &Target) -> bool {
        self.own_contexts().any(|context| Some(context) == tab.context())
    }

    /// Without those of other clients.
    async fn front_tabs(&mut self) -> Result<Vec<TargetId>> {
        if self.list().await?.is_empty() {
            return Ok(Vec::new());
        }
        let front = self.browser.front_tabs().await?;
        let is_listed = |id: &TargetId| self.tabs.iter().any(|tab| tab.target.id() == id);
        Ok(front.iter().map(|tab| tab.id().clone()).filter(is_listed).collect())
    }

    pub(crate) async fn list(&mut self) -> Result<&[Tab]> {
        let mut open = self.browser.tabs().await?;
        open.retain(|target| self.home.is_none() || self.is_in_own_context(target));
        self.tabs.retain_mut(|tab| {
            let at = open.iter().position(|target| target.id() == tab.target.id());
            at.map(|at| tab.target = open.remove(at)).is_some()
        });
        self.tabs.extend(open.into_iter().map(|target| Tab {
            target,
            tracked: None,
            opened_here: false,
            shown: None,
        }));
        for (index, tab) in self.tabs.iter().enumerate() {
            self.names.entry(index.to_string()).or_insert_with(|| tab.target.id().clone());
        }
        Ok(&self.tabs)
    }

    pub(crate) fn downloads(&mut self) -> Vec<Download> {
        self.downloads.all(self.ever_tracked.make_contiguous())
    }

    pub(super) fn take_notes(&mut self) -> Vec<Note> {
        let other_candidates = std::mem::take(&mut self.other_candidates);
        let listed = self.tabs.iter().map(|tab| tab.target.clone()).enumerate();
        let others: Vec<_> =
            listed.filter(|(_, tab)| other_candidates.contains(tab.id())).collect();
        let taken = self.current_index().filter(|_| !others.is_empty());
        let guess =
            taken.map(|at| Note::GuessedTab { taken: (at, self.tabs[at].target.clone()), others });
        let downloads = self.downloads.take_unreported(self.ever_tracked.make_contiguous());
        let tracked = self.current().and_then(|tab| tab.tracked.as_mut());
        let console = tracked.map(TrackedTab::take_console_notes).unwrap_or_default();
        guess.into_iter().chain(downloads.into_iter().map(Note::Download)).chain(console).collect()
    }

    pub(crate) fn current_index(&self) -> Option<usize> {
        self.tabs.iter().position(|tab| Some(tab.target.id()) == self.current.as_ref())
    }

    /// Whether calls that name no tab work on this one.
    pub(crate) fn is_current(&self, tab: &TargetId) -> bool {
        self.visited_from.as_ref().unwrap_or(&self.current).as_ref() == Some(tab)
    }

    pub(crate) fn current(&mut self) -> Option<&mut Tab> {
        self.current_index().and_then(|at| self.tabs.get_mut(at))
    }

    /// The current page, if tools have worked on it already.
    pub(crate) fn tracked(&self) -> Option<&Page> {
        Some(&self.tabs[self.current_index()?].tracked.as_ref()?.page)
    }

    /// The tools that the current page has registered, as of the last event.
    pub(super) fn page_tools(&self) -> Option<&PageTools> {
        Some(&self.tabs[self.current_index()?].tracked.as_ref()?.tools)
    }

    pub(super) async fn refresh_page_tools(&mut self) {
        if let Some(tracked) = self.current().and_then(|tab| tab.tracked.as_mut()) {
            tracked.tools.refresh(&tracked.page).await;
        }
    }

    /// Where there is no current tab yet, takes the one that the user is looking at.
    pub(crate) async fn choose_current(&mut self) -> Result<()> {
        if !self.list().await?.is_empty() && self.current_index().is_none() && !self.is_lost() {
            let mut front = self.front_tabs().await?.into_iter();
            let last = self.tabs.last().map(|tab| tab.target.id().clone());
            self.current = front.next().or(last);
            self.other_candidates = front.collect();
        }
        Ok(())
    }

    pub(crate) async fn page(&mut self) -> Result<Page> {
        if let Some(page) = self.tracked() {
            return Ok(page.clone());
        }
        self.choose_current().await?;
        if self.tabs.is_empty() {
            self.open(None).await?;
        }
        let gone = || {
            Error::new(
                ErrorKind::Browser,
                "the tab has closed; navigate to open a new one, or select one of the others",
            )
        };
        let target = self.current().ok_or_else(gone)?.target.clone();
        let session = self.browser.attach(target.id()).await?;
        let page = Page::with_options(session, self.options.clone()).await?;
        if !self.covers_default_context && !self.is_in_own_context(&target) {
            self.overrides.add_page(&page).await?;
        }
        self.ever_tracked.push_front(target.id().clone());
        self.ever_tracked.truncate(TABS_REMEMBERED);
        let tracked = TrackedTab::new(page.clone(), self.console_level);
        self.current().ok_or_else(gone)?.tracked = Some(tracked);
        Ok(page)
    }

    pub(crate) async fn open(&mut self, context: Option<&str>) -> Result<()> {
        let context = match context.map(str::trim).filter(|name| !["", "default"].contains(name)) {
            Some(name) if self.contexts.contains_key(name) => self.contexts.get(name).cloned(),
            Some(name) => {
                let id = self.new_context().await?;
                self.contexts.insert(name.to_owned(), id.clone());
                Some(id)
            }
            None => self.home.clone(),
        };
        let session = match &context {
            Some(context) => self.browser.new_tab_in(context).await?,
            // The user stays in the tab that they are looking at.
            None if self.visited_from.is_some() && self.scope == TabScope::UsersBrowser => {
                let create = target::CreateTarget::new("about:blank").background(true);
                self.browser
                    .attach(&self.browser.session().send(create).await?.target_id.as_str().into())
                    .await?
            }
            None => self.browser.new_tab().await?,
        };
        self.current = session.target_id().cloned();
        self.list().await?;
        self.current().into_iter().for_each(|tab| tab.opened_here = true);
        Ok(())
    }

    /// An index means what the last list showed, even if tabs have closed since.
    pub(super) async fn id_at(&mut self, index: usize) -> Result<TargetId> {
        if index >= self.tabs.len() {
            self.list().await?;
        }
        let missing = || {
            Error::invalid(format!(
                "there is no tab {index}; {} are open, counted from 0",
                self.tabs.len()
            ))
        };
        Ok(self.tabs.get(index).ok_or_else(missing)?.target.id().clone())
    }

    pub(crate) async fn select(&mut self, index: usize) -> Result<()> {
        let id = self.id_at(index).await?;
        self.browser.session().send(target::ActivateTarget::new(id.as_str())).await?;
        (self.current, self.visited_from) = (Some(id), None);
        Ok(())
    }

    pub(crate) async fn close(&mut self, index: Option<usize>) -> Result<()> {
        let id = match (index, self.current.clone()) {
            (Some(index), _) => self.id_at(index).await?,
            (None, Some(current)) => current,
            (None, None) => match &self.front_tabs().await?[..] {
                [only] => only.clone(),
                _ => {
                    return Err(Error::invalid(
                        "it is not clear which tab is meant; give its index",
                    ));
                }
            },
        };
        self.browser.close_tab(&id).await?;
        self.leave(&id, true).await
    }

    /// Moves on from a tab that has closed: to its opener, or else to its neighbour. Among the
    /// user's tabs, only to one that tools have worked on, and to a neighbour only if they closed it.
    pub(super) async fn leave(&mut self, id: &TargetId, was_asked: bool) -> Result<()> {
        let place = self.current_index().filter(|_| self.current.as_ref() == Some(id));
        let opener = place.and_then(|at| self.tabs[at].target.opener().cloned());
        self.list().await?;
        self.tabs.retain(|tab| tab.target.id() != id);
        let Some(at) = place else { return Ok(()) };
        let is_users = self.scope == TabScope::UsersBrowser;
        let opener = self.tabs.iter().find(|tab| Some(tab.target.id()) == opener.as_ref());
        let neighbours = self.tabs.iter().skip(at).chain(self.tabs.iter().rev());
        let mut candidates =
            opener.into_iter().chain(neighbours.filter(|_| was_asked || !is_users));
        let next = candidates.find(|tab| !is_users || tab.opened_here || tab.tracked.is_some());
        self.current = Some(next.map_or(id, |tab| tab.target.id()).clone());
        Ok(())
    }

    /// Ends the page of a tab that is too stuck to be attached to. A page of another site gets a
    /// process of its own, so the browser can go there without the stuck one.
    pub(crate) async fn abandon_page(&mut self) -> Result<()> {
        let Some(id) = &self.current else { return Ok(()) };
        let session = self.browser.attach(id).await?;
        Ok(session.send(page::Navigate::new("data:text/html,")).await.map(drop)?)
    }

    /// Takes our watchers out of the pages, which may outlive the connection.
    pub(super) async fn stop_watching(&self) {
        futures::future::join_all(self.pages().map(|page| page.snapshotter().rest())).await;
    }

    /// They would last as long as the connection, which other clients may share.
    pub(super) async fn close_own_contexts(&mut self) {
        futures::future::join_all(self.dispose_own_contexts()).await;
    }

    fn dispose_own_contexts(&mut self) -> Vec<Call<IgnoredAny>> {
        let own = self.home.take().into_iter().chain(self.contexts.drain().map(|(_, id)| id));
        let dispose = |id: ContextId| target::DisposeBrowserContext::new(id.as_str());
        own.map(|id| self.browser.session().send(dispose(id))).collect()
    }

    /// Closes the tabs that tools opened. The user's own stay.
    pub(super) async fn close_ours(&mut self) {
        for tab in self.tabs.iter().filter(|tab| tab.opened_here) {
            let _ = self.browser.close_tab(tab.target.id()).await;
        }
    }
}

impl Drop for Tabs {
    fn drop(&mut self) {
        if self.owns_contexts {
            self.dispose_own_contexts().into_iter().for_each(Call::forget);
        }
    }
}
