//! The open browser's tabs, in a stable order, and which one tools work on.

use std::collections::HashMap;
use std::sync::Arc;

use axref_page::client::{self, ContextId, Target, TargetId};
use axref_page::internal::{DownloadWatcher, Interceptor};
use axref_page::{Browser, Download, Page, PageOptions, Snapshot};

use super::settings::Settings;
use crate::cdp::{page, target};
use crate::report::Note;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Tabs {
    browser: Browser,
    /// Holds a browser of our own to the origin limits for as long as it lives.
    _origin_filter: Option<Interceptor>,
    tabs: Vec<Tab>,
    current: Option<TargetId>,
    /// The other tabs that the user may have meant, until a reply has named them.
    rivals: Vec<TargetId>,
    downloads: Arc<DownloadWatcher>,
    /// The context of every tab, under `--isolated` in a browser that is not ours.
    home: Option<ContextId>,
    contexts: HashMap<String, ContextId>,
    options: PageOptions,
    settings: Settings,
}

pub(crate) struct Tab {
    pub(crate) target: Target,
    page: Option<Page>,
    opened_here: bool,
    /// The last snapshot that was asked for, and a description of its view.
    pub(crate) shown: Option<(String, Snapshot)>,
}

impl Tabs {
    pub(super) async fn new(
        browser: Browser,
        isolate: bool,
        origin_filter: Option<Interceptor>,
        options: PageOptions,
        settings: Settings,
    ) -> Result<Self> {
        let home = if isolate { Some(browser.new_context().await?) } else { None };
        Ok(Self {
            downloads: DownloadWatcher::of(&browser),
            rivals: Vec::new(),
            browser,
            _origin_filter: origin_filter,
            tabs: Vec::new(),
            current: None,
            home,
            contexts: HashMap::new(),
            options,
            settings,
        })
    }

    pub(super) fn browser(&self) -> &Browser {
        &self.browser
    }

    pub(crate) async fn list(&mut self) -> Result<&[Tab]> {
        let mut open = self.browser.tabs().await?;
        let is_ours = |context: &ContextId| {
            self.home.as_ref() == Some(context) || self.contexts.values().any(|one| one == context)
        };
        open.retain(|target| self.home.is_none() || target.context().is_some_and(is_ours));
        self.tabs.retain_mut(|tab| {
            let at = open.iter().position(|target| target.id() == tab.target.id());
            at.map(|at| tab.target = open.remove(at)).is_some()
        });
        self.tabs.extend(open.into_iter().map(|target| Tab {
            target,
            page: None,
            opened_here: false,
            shown: None,
        }));
        Ok(&self.tabs)
    }

    pub(crate) fn downloads(&self) -> Vec<Download> {
        self.downloads.all()
    }

    pub(super) fn take_news(&mut self) -> Vec<Note> {
        let rivals = std::mem::take(&mut self.rivals);
        let listed = self.tabs.iter().map(|tab| tab.target.clone()).enumerate();
        let others: Vec<_> = listed.filter(|(_, tab)| rivals.contains(tab.id())).collect();
        let taken = self.current_index().filter(|_| !others.is_empty());
        let guess =
            taken.map(|at| Note::GuessedTab { taken: (at, self.tabs[at].target.clone()), others });
        guess
            .into_iter()
            .chain(self.downloads.take_news().into_iter().map(Note::Download))
            .collect()
    }

    pub(crate) fn current_index(&self) -> Option<usize> {
        self.tabs.iter().position(|tab| Some(tab.target.id()) == self.current.as_ref())
    }

    pub(crate) fn current(&mut self) -> Option<&mut Tab> {
        self.current_index().and_then(|at| self.tabs.get_mut(at))
    }

    /// The current page, if tools have worked on it already.
    pub(crate) fn followed(&self) -> Option<&Page> {
        self.tabs[self.current_index()?].page.as_ref()
    }

    /// Where there is no current tab yet, takes the one that the user is looking at.
    pub(crate) async fn choose_current(&mut self) -> Result<()> {
        if !self.list().await?.is_empty() && self.current_index().is_none() {
            let front = self.browser.front_tabs().await?;
            let is_listed = |id: &TargetId| self.tabs.iter().any(|tab| tab.target.id() == id);
            let mut front = front.iter().map(|tab| tab.id().clone()).filter(is_listed);
            let last = self.tabs.last().map(|tab| tab.target.id().clone());
            self.current = front.next().or(last);
            self.rivals = front.collect();
        }
        Ok(())
    }

    pub(crate) async fn page(&mut self) -> Result<Page> {
        if let Some(page) = self.followed() {
            return Ok(page.clone());
        }
        self.choose_current().await?;
        if self.tabs.is_empty() {
            self.open(None).await?;
        }
        let gone = || Error::new(ErrorKind::Browser, "the tab closed; try again");
        let session = self.browser.attach(self.current.as_ref().ok_or_else(gone)?).await?;
        let page = Page::with_options(session, self.options.clone()).await?;
        if let Some((width, height)) = self.settings.viewport_size {
            page.set_viewport(width, height).await?;
        }
        if let Some(user_agent) = &self.settings.user_agent {
            page.set_user_agent(user_agent).await?;
        }
        Ok(self.current().ok_or_else(gone)?.page.insert(page).clone())
    }

    pub(crate) async fn open(&mut self, context: Option<&str>) -> Result<()> {
        let context = match context.map(str::trim).filter(|name| !["", "default"].contains(name)) {
            Some(name) if self.contexts.contains_key(name) => self.contexts.get(name).cloned(),
            Some(name) => Some(
                self.contexts
                    .entry(name.to_owned())
                    .or_insert(self.browser.new_context().await?)
                    .clone(),
            ),
            None => self.home.clone(),
        };
        let session = match &context {
            Some(context) => self.browser.new_tab_in(context).await?,
            None => self.browser.new_tab().await?,
        };
        self.current = session.target_id().cloned();
        self.list().await?;
        self.current().into_iter().for_each(|tab| tab.opened_here = true);
        Ok(())
    }

    /// An index means what the last list showed, even if tabs have closed since.
    async fn id_at(&mut self, index: usize) -> Result<TargetId> {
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
        self.current = Some(id);
        Ok(())
    }

    pub(crate) async fn close(&mut self, index: Option<usize>) -> Result<()> {
        let id = match (index, self.current.clone()) {
            (Some(index), _) => self.id_at(index).await?,
            (None, Some(current)) => current,
            (None, None) => match &self.browser.front_tabs().await?[..] {
                [only] => only.id().clone(),
                _ => {
                    return Err(Error::invalid(
                        "it is not clear which tab is meant; give its index",
                    ));
                }
            },
        };
        self.browser.close_tab(&id).await?;
        self.leave(&id).await
    }

    /// Moves on from a tab that has closed: to its opener, or else to its neighbour.
    async fn leave(&mut self, id: &TargetId) -> Result<()> {
        let place = self.current_index().filter(|_| self.current.as_ref() == Some(id));
        let opener = place.and_then(|at| self.tabs[at].target.opener().cloned());
        self.list().await?;
        self.tabs.retain(|tab| tab.target.id() != id);
        if let Some(at) = place {
            let opener = self.tabs.iter().find(|tab| Some(tab.target.id()) == opener.as_ref());
            self.current = opener
                .or(self.tabs.get(at))
                .or(self.tabs.last())
                .map(|tab| tab.target.id().clone());
        }
        Ok(())
    }

    /// If the current tab has closed or crashed, makes the next call work, and says what happened.
    pub(super) async fn recover(&mut self) -> Option<&'static str> {
        let session = self.followed()?.session().clone();
        if session.failure()?.kind() == client::ErrorKind::Crashed {
            let tab = self.current()?;
            tab.page = None;
            tab.shown = None;
            let _ = session.send(page::Reload::new()).await;
            return Some("the tab crashed, and has been reloaded; take a new snapshot");
        }
        let _ = self.leave(session.target_id()?).await;
        Some("the tab was closed, and another is now the current one; take a new snapshot")
    }

    /// Closes the tabs that tools opened. The user's own stay.
    pub(super) async fn close_ours(&mut self) {
        for tab in self.tabs.iter().filter(|tab| tab.opened_here) {
            let _ = self.browser.close_tab(tab.target.id()).await;
        }
    }
}
