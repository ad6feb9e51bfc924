//! The state that tools share: the browser, its tabs and the limits.

mod files;
mod origins;
mod secrets;
pub(crate) mod settings;
mod tabs;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, RwLock};

use axref_page::client::json;
use axref_page::snapshot::{RefSource, SnapshotOptions};
use axref_page::{Browser, Page, PageOptions, StorageState};
use clap::{Args, FromArgMatches};
use serde_json::Value;
use url::Url;

pub(crate) use self::files::Files;
use self::origins::Origins;
pub(crate) use self::secrets::Secrets;
use self::settings::millis;
pub(crate) use self::settings::{Capability, Settings};
pub(crate) use self::tabs::Tabs;
use crate::{Error, ErrorKind, Reply, Result, ToolSpec, tools};

/// The tools, with the browser that they work on. It starts or attaches on the first call.
///
/// The crate's front page has an example.
pub struct Toolbox {
    pub(crate) settings: Settings,
    pub(crate) secrets: Secrets,
    /// Shared with the pages, which ask about each `file:` request.
    files: Arc<RwLock<Files>>,
    origins: Origins,
    state: Option<StorageState>,
    /// One source for every tab and every browser, so that no ref ever means two things.
    refs: RefSource,
    given: Option<Browser>,
    tabs: Option<Tabs>,
    /// Whether there has ever been a browser.
    pub(crate) has_started: bool,
}

pub(crate) fn read_state(path: &Path) -> Result<StorageState> {
    let text =
        std::fs::read_to_string(path).map_err(|error| Error::of_file("read", path, error))?;
    // The parser's own message may quote a cookie.
    let malformed = |error: serde_json::Error| {
        Error::of_file("read", path, format!("it is not a storage state (line {})", error.line()))
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(malformed)
}

impl Toolbox {
    /// Takes the flags of `axref mcp`, such as `--cdp-endpoint=9222` or `--caps=vision`. Unless
    /// they say otherwise, the browser is headless and has a temporary profile.
    pub fn new(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let command = Settings::augment_args(clap::Command::new("axref").no_binary_name(true));
        let matches = command
            .try_get_matches_from(flags.into_iter().map(Into::into))
            .map_err(Error::invalid)?;
        Self::with_settings(Settings::from_arg_matches(&matches).map_err(Error::invalid)?)
    }

    pub(crate) fn with_settings(settings: Settings) -> Result<Self> {
        let working = std::env::current_dir()
            .map_err(|error| Error::of_file("use", Path::new("."), error))?;
        let output = settings.output_dir.as_ref().map(|folder| working.join(folder));
        let files = Files {
            working,
            roots: Vec::new(),
            output,
            unrestricted: settings.allow_unrestricted_file_access,
            written: Arc::default(),
        };
        Ok(Self {
            secrets: settings
                .secrets
                .as_deref()
                .map(Secrets::load)
                .transpose()?
                .unwrap_or_default(),
            files: Arc::new(files.into()),
            origins: Origins::parse(&settings.allowed_origins, &settings.blocked_origins)?,
            state: settings.storage_state.as_deref().map(read_state).transpose()?,
            refs: RefSource::new(),
            given: None,
            tabs: None,
            has_started: false,
            settings,
        })
    }

    /// Works on this browser, starting on its current tab, and leaves it open.
    pub fn with_browser(mut self, browser: Browser) -> Self {
        self.given = Some(browser);
        self
    }

    /// The tools on offer.
    pub fn tools(&self) -> Vec<ToolSpec> {
        tools::ALL.iter().filter(|tool| self.offers(tool)).map(tools::Entry::spec).collect()
    }

    /// Runs a tool. A failure is a reply too, which tells a model what to do next.
    pub async fn call(&mut self, name: &str, arguments: Value) -> Reply {
        let off = tools::named(name).ok().filter(|tool| !self.offers(tool));
        match off.and_then(|tool| {
            Some((tool.name(), format!("{:?}", tool.info.capability?).to_lowercase()))
        }) {
            Some((name, group)) => {
                Error::invalid(format!("{name} is off; it needs --caps {group}")).into()
            }
            None => self.call_any(name, arguments).await,
        }
    }

    /// Like `call`, whichever groups are on.
    pub(crate) async fn call_any(&mut self, name: &str, arguments: Value) -> Reply {
        let mut reply = self.run(name, arguments).await.unwrap_or_else(Reply::from);
        if let Some(loss) = self.recover().await {
            match reply.error {
                Some(_) => reply.error = Some(Error::new(ErrorKind::Browser, loss)),
                None => reply.notes.push(loss.to_owned()),
            }
        }
        if let Some(page) = self.followed() {
            (reply.dialog, reply.awaits_files) = (page.dialog(), page.file_chooser().is_some());
        }
        reply.error =
            reply.error.map(|error| Error::new(error.kind(), self.secrets.hide(error.to_string())));
        Reply { secrets: self.secrets.clone(), ..reply }
    }

    /// Ends a browser that it started, or lets go of one that it attached to.
    pub async fn close(&mut self) {
        if let Some(tabs) = self.tabs.take().filter(|_| self.given.is_none()) {
            tabs.browser.close().await;
        }
    }

    pub(crate) fn offers(&self, tool: &tools::Entry) -> bool {
        tool.info.capability.is_none_or(|needed| self.settings.caps.contains(&needed))
    }

    async fn run(&mut self, name: &str, arguments: Value) -> Result<Reply> {
        let tool = tools::named(name)?;
        match self.recover().await {
            Some(loss) if tool.info.name != "close" => Err(Error::new(ErrorKind::Browser, loss)),
            _ => tool.run(self, arguments).await,
        }
    }

    async fn recover(&mut self) -> Option<&'static str> {
        let tabs = self.tabs.as_mut()?;
        if tabs.browser.session().failure().is_none() {
            let loss = tabs.recover().await;
            if tabs.browser.session().failure().is_none() {
                return loss;
            }
        }
        self.close().await;
        Some(match self.is_attached() {
            true => "the browser closed or crashed; the next call attaches again",
            false => {
                "the browser closed or crashed; the next call starts a new one, so navigate again"
            }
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

    pub(crate) fn files(&self) -> Files {
        self.files.read().unwrap_or_else(|poisoned| poisoned.into_inner()).clone()
    }

    pub(crate) fn change_files(&self, change: impl FnOnce(&mut Files)) {
        change(&mut self.files.write().unwrap_or_else(|poisoned| poisoned.into_inner()));
    }

    pub(crate) fn followed(&self) -> Option<&Page> {
        self.tabs.as_ref()?.followed()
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
                && let Err(refusal) = check_address(&url, &self.files(), &self.origins)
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

    async fn start(&self) -> Result<Tabs> {
        let settings = &self.settings;
        let browser = match &self.given {
            Some(given) => given.clone(),
            None if self.is_attached() => settings.attachment.connect().await?,
            None => settings.startup.options().launch().await?,
        };
        let isolate = settings.isolated && self.is_attached();
        let mut tabs = Tabs::new(browser, isolate, self.page_options(), settings.clone()).await?;
        if !self.is_attached() {
            let downloads = json!({ "behavior": "allow", "downloadPath": self.files().output_folder().to_string_lossy() });
            tabs.browser.session().send_raw("Browser.setDownloadBehavior", &downloads).await?;
            if self.origins.is_limited() {
                self.origins.enforce(&tabs.browser, &mut tabs.tasks).await?;
            }
        }
        if let Some(state) = &self.state {
            tabs.page().await?.load_storage_state(state).await?;
        }
        Ok(tabs)
    }

    fn page_options(&self) -> PageOptions {
        let options = PageOptions::new()
            .action_timeout(millis(self.settings.timeout_action, 5000))
            .navigation_timeout(millis(self.settings.timeout_navigation, 60_000))
            .settle_timeout(millis(self.settings.timeout_settle, 500))
            .snapshots(SnapshotOptions::new().refs(self.refs.clone()));
        let (files, origins) = (self.files.clone(), self.origins.clone());
        let permits = move |url: &str| {
            files.read().is_ok_and(|files| check_address(url, &files, &origins).is_ok())
        };
        match (self.origins.is_limited(), self.files().unrestricted) {
            (true, _) => options.request_filter("", permits),
            (false, false) => options.request_filter("file:", permits),
            (false, true) => options,
        }
    }

    /// Completes an address or the path of a file, and holds it to the limits.
    pub(crate) fn address(&self, typed: &str) -> Result<String> {
        let files = self.files();
        let url = complete_address(typed, &files.working)?;
        check_address(&url, &files, &self.origins).map(|()| url)
    }
}

/// A name that exists in `folder` is a file, and anything else an address.
pub(crate) fn complete_address(typed: &str, folder: &Path) -> Result<String> {
    let path = folder.join(typed.trim());
    let looks_like_a_file = typed.trim().starts_with(['/', '.'])
        || (!typed.contains(['/', ':']) && typed.trim().ends_with(".html"));
    match Url::from_file_path(&path) {
        Ok(url) if path.is_file() => Ok(url.into()),
        _ if looks_like_a_file => {
            Err(Error::of_file("open", Path::new(typed.trim()), "there is no such file"))
        }
        _ => Ok(axref_page::to_url(typed)?),
    }
}

fn check_address(address: &str, files: &Files, origins: &Origins) -> Result<()> {
    let url = Url::parse(address.trim_start_matches("view-source:")).map_err(Error::invalid)?;
    if url.scheme() == "file" {
        files.permitted(
            &url.to_file_path()
                .map_err(|()| Error::invalid("that file: address names no local file"))?,
        )?;
    }
    match origins.permits(&url) {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "{} is outside the origins that the user allows",
            url.origin().ascii_serialization()
        ))),
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox").field("started", &self.tabs.is_some()).finish_non_exhaustive()
    }
}
