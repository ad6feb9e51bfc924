//! The state that tools share: the browser, its tabs and the limits.

mod browser;
mod eviction;
mod files;
mod named_tab;
mod origins;
pub(crate) mod page_report;
pub(crate) mod policy;
mod pool;
mod profile;
mod recovery;
mod secrets;
mod tabs;
mod tracked_tab;

use std::sync::Arc;

use axref_page::snapshot::RefSource;
use axref_page::{Browser, Page, StorageState};

pub(crate) use self::browser::read_state;
pub(crate) use self::files::Files;
use self::policy::Policy;
use self::pool::Lease;
pub(crate) use self::pool::Pool;
use self::recovery::Interrupted;
pub(crate) use self::recovery::Loss;
pub(crate) use self::secrets::Secrets;
use self::tabs::Tabs;
use crate::Result;
use crate::config::Settings;
use crate::journal::recording::Recorder;
use crate::journal::trace::Trace;
use crate::journal::video::Video;
use crate::reply::report::Note;
use crate::webmcp::{PageTool, PageTools};

/// How a server holds the browser for one of its clients.
#[derive(Clone, Default)]
pub(crate) struct Hosting {
    pub(crate) pool: Pool,
    /// Whether a browser that we start gets the working folder's own profile.
    pub(crate) keeps_profile: bool,
    /// Names a client that must see nothing of the others.
    pub(crate) private_as: Option<String>,
    /// For clients that share tabs, where each may see what another has typed.
    pub(crate) secrets: Option<Secrets>,
}

/// It starts a browser, or attaches to one, when a tool first needs it.
pub(crate) struct Context {
    settings: Settings,
    hosting: Hosting,
    secrets: Secrets,
    policy: Policy,
    state: Option<StorageState>,
    /// One source for every tab and every browser, so that no ref ever means two things.
    refs: RefSource,
    given: Option<Browser>,
    lease: Option<Arc<Lease>>,
    tabs: Option<Tabs>,
    interrupted: Option<Interrupted>,
    has_started: bool,
    /// Whether it serves one tab of another context, which does all recovering.
    is_lane: bool,
    /// Whether this call's reply is to leave the page out.
    pub(crate) is_brief: bool,
    /// In characters.
    pub(crate) reply_limit: Option<usize>,
    /// For the next reply.
    pub(crate) notes: Vec<Note>,
    pub(crate) recorder: Recorder,
    pub(crate) trace: Option<Trace>,
    pub(crate) video: Option<Video>,
}

impl Context {
    pub(crate) fn new(settings: Settings, hosting: Hosting) -> Result<Self> {
        Ok(Self {
            secrets: hosting.secrets.clone().map_or_else(|| Secrets::new(&settings), Ok)?,
            policy: Policy::new(&settings, hosting.private_as.clone())?,
            state: settings.pages.storage_state.as_deref().map(read_state).transpose()?,
            refs: RefSource::new(),
            given: None,
            lease: None,
            tabs: None,
            interrupted: None,
            has_started: false,
            is_lane: false,
            is_brief: false,
            reply_limit: None,
            notes: Vec::new(),
            recorder: Recorder::default(),
            trace: None,
            video: None,
            hosting,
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

    /// What a tree or an answer may take of a reply.
    pub(crate) fn room_in_reply(&self) -> Option<usize> {
        self.reply_limit.map(|limit| limit - (limit / 4).min(2000))
    }

    /// Whether there has ever been a browser.
    pub(crate) fn has_started(&self) -> bool {
        self.has_started
    }

    /// Ends a browser that it started, or lets go of one that it attached to.
    pub(crate) async fn close(&mut self) {
        if let Some(mut tabs) = self.tabs.take() {
            tabs.stop_watching().await;
            tabs.close_own_contexts().await;
        }
        if let Some(lease) = self.lease.take() {
            self.hosting.pool.give_back(lease).await;
        }
    }

    /// Whether the running browser has the profile of the working folder.
    pub(crate) fn uses_kept_profile(&self) -> bool {
        self.is_running() && self.hosting.keeps_profile && !self.is_attached()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.tabs.is_some()
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.given.is_some() || self.settings.attachment.cdp_endpoint.is_some()
    }

    pub(crate) async fn close_with_our_tabs(&mut self) {
        let place =
            self.tabs.as_ref().map(Tabs::place).or(self.interrupted.take().map(|it| it.place));
        self.interrupted = place.map(|place| Interrupted { overrides: None, place });
        if let (true, Some(tabs)) = (self.is_attached(), &mut self.tabs) {
            tabs.close_ours().await;
        }
        self.close().await;
    }

    pub(crate) fn tracked(&self) -> Option<&Page> {
        self.tabs.as_ref()?.tracked()
    }

    /// The tools that the current page has registered, as of the last event.
    pub(crate) fn page_tools(&self) -> &[PageTool] {
        self.tabs.as_ref().and_then(Tabs::page_tools).map_or(&[], PageTools::list)
    }

    pub(crate) async fn refresh_page_tools(&mut self) {
        if let Some(tabs) = self.tabs.as_mut().filter(|_| !self.settings.tools.no_webmcp.is_on()) {
            tabs.refresh_page_tools().await;
        }
    }

    /// What has happened in the browser that no reply has told yet.
    pub(crate) fn take_notes(&mut self) -> Vec<Note> {
        let of_tabs = self.tabs.iter_mut().flat_map(Tabs::take_notes);
        let notes = Vec::from_iter(self.notes.drain(..).chain(of_tabs));
        if notes.iter().any(|note| matches!(note, Note::Download(_))) {
            self.files().keep_output_out_of_git();
        }
        notes
    }

    pub(crate) async fn page(&mut self) -> Result<Page> {
        let is_new = self.tracked().is_none();
        let page = self.tabs().await?.page().await?;
        // A frame's tools are heard of only as they are registered.
        if is_new {
            self.refresh_page_tools().await;
        }
        if let Some(video) = &self.video {
            video.follow(&page);
        }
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
        Ok(if self.is_brief { page.without_diffs() } else { page })
    }

    pub(crate) async fn tabs(&mut self) -> Result<&mut Tabs> {
        let tabs = match self.tabs.take() {
            Some(tabs) => tabs,
            None => self.start().await?,
        };
        self.has_started = true;
        Ok(self.tabs.insert(tabs))
    }
}
