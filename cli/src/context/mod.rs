//! The state that tools share: the browser, its tabs and the limits.

mod files;
mod origins;
pub(crate) mod policy;
mod secrets;
pub(crate) mod settings;
mod tabs;

use std::path::Path;

use axref_page::internal::Interceptor;
use axref_page::internal::describe_refusal;
use axref_page::snapshot::{RefSource, SnapshotOptions};
use axref_page::{Browser, Page, PageOptions, StorageState};

use self::files::Files;
use self::policy::Policy;
use self::secrets::Secrets;
use self::settings::millis;
pub(crate) use self::settings::{Capability, Settings};
use self::tabs::Tabs;
use crate::report::Note;
use crate::{Error, Result};

/// It starts a browser, or attaches to one, when a tool first needs it.
pub(crate) struct Context {
    settings: Settings,
    secrets: Secrets,
    policy: Policy,
    state: Option<StorageState>,
    /// One source for every tab and every browser, so that no ref ever means two things.
    refs: RefSource,
    given: Option<Browser>,
    tabs: Option<Tabs>,
    has_started: bool,
    /// From the start, for the next reply.
    notes: Vec<Note>,
}

pub(crate) fn read_state(path: &Path) -> Result<StorageState> {
    let text =
        std::fs::read_to_string(path).map_err(|error| Error::of_file("read", path, error))?;
    let malformed =
        |error| Error::of_file("read", path, format!("it is not a storage state: {error}"));
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(malformed)
}

impl Context {
    pub(crate) fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            secrets: settings
                .secrets
                .as_deref()
                .map(Secrets::load)
                .transpose()?
                .unwrap_or_default(),
            policy: Policy::new(&settings)?,
            state: settings.storage_state.as_deref().map(read_state).transpose()?,
            refs: RefSource::new(),
            given: None,
            tabs: None,
            has_started: false,
            notes: Vec::new(),
            settings,
        })
    }

    pub(crate) fn use_browser(&mut self, browser: Browser) {
        self.given = Some(browser);
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(crate) fn files(&self) -> Files {
        self.policy.files()
    }

    /// Whether there has ever been a browser.
    pub(crate) fn has_started(&self) -> bool {
        self.has_started
    }

    /// Ends a browser that it started, or lets go of one that it attached to.
    pub(crate) async fn close(&mut self) {
        if let Some(tabs) = self.tabs.take().filter(|_| self.given.is_none()) {
            tabs.browser().close().await;
        }
    }

    /// If the tab or the browser has gone, makes the next call work, and says what happened.
    pub(crate) async fn recover(&mut self) -> Option<&'static str> {
        let tabs = self.tabs.as_mut()?;
        if tabs.browser().session().failure().is_none() {
            let loss = tabs.recover().await;
            if tabs.browser().session().failure().is_none() {
                return loss;
            }
        }
        self.close().await;
        Some(if self.is_attached() {
            "the browser closed or crashed; the next call attaches again"
        } else {
            "the browser closed or crashed; the next call starts a new one, so navigate again"
        })
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.given.is_some() || self.settings.attachment.cdp_endpoint.is_some()
    }

    pub(crate) async fn close_with_our_tabs(&mut self) {
        if let (true, Some(tabs)) = (self.is_attached(), &mut self.tabs) {
            tabs.close_ours().await;
        }
        self.close().await;
    }

    pub(crate) fn followed(&self) -> Option<&Page> {
        self.tabs.as_ref()?.followed()
    }

    /// What has happened in the browser that no reply has told yet.
    pub(crate) fn take_news(&mut self) -> Vec<Note> {
        self.notes.drain(..).chain(self.tabs.iter_mut().flat_map(Tabs::take_news)).collect()
    }

    pub(crate) async fn page(&mut self) -> Result<Page> {
        let is_new = self.followed().is_none();
        let page = self.tabs().await?.page().await?;
        // A tab that a page opened has loaded its first document unchecked.
        if is_new
            && let Some(tab) =
                self.tabs().await?.current().filter(|tab| tab.target.opener().is_some())
        {
            let url = tab.target.url().to_owned();
            if !url.is_empty()
                && let Err(refusal) = self.policy.check(&url)
            {
                page.goto("about:blank").await?;
                return Err(refusal);
            }
            if url.starts_with("file:") && !self.files().unrestricted {
                page.reload().await?;
            }
        }
        Ok(page)
    }

    pub(crate) async fn tabs(&mut self) -> Result<&mut Tabs> {
        let tabs = match self.tabs.take() {
            Some(tabs) => tabs,
            None => self.start().await?,
        };
        self.has_started = true;
        Ok(self.tabs.insert(tabs))
    }

    async fn start(&mut self) -> Result<Tabs> {
        let settings = &self.settings;
        let browser = match &self.given {
            Some(given) => given.clone(),
            None if self.is_attached() => settings.attachment.connect().await?,
            None => settings.startup.options().launch().await?,
        };
        let mut origin_filter = None;
        if let Some(permits) = self.policy.origin_filter().filter(|_| !self.is_attached()) {
            origin_filter = Some(Interceptor::filter_browser(&browser, permits).await?);
        }
        let isolate = settings.isolated && self.is_attached();
        let mut tabs =
            Tabs::new(browser, isolate, origin_filter, self.page_options(), settings.clone())
                .await?;
        if let Some(state) = &self.state {
            let refused = tabs.page().await?.restore_storage_state(state).await?;
            if !refused.is_empty() {
                self.notes.push(Note::Text(format!(
                    "In the storage state, {}",
                    describe_refusal(&refused)
                )));
            }
        }
        Ok(tabs)
    }

    fn page_options(&self) -> PageOptions {
        let mut options = PageOptions::new()
            .action_timeout(millis(self.settings.timeout_action, 5000))
            .navigation_timeout(millis(self.settings.timeout_navigation, 60_000))
            .settle_timeout(millis(self.settings.timeout_settle, 500))
            .snapshots(SnapshotOptions::new().refs(self.refs.clone()))
            .redacted_by_caller(self.secrets.redactor().clone());
        if !self.is_attached() {
            options = options.download_folder(self.files().output_folder());
        }
        let policy = self.policy.clone();
        match policy.guarded_prefix() {
            Some(prefix) => options.request_filter(prefix, move |url| policy.check(url).is_ok()),
            None => options,
        }
    }
}
