//! Starts or attaches to the browser, and sets it up as the settings say.

use std::path::Path;
use std::sync::Arc;

use axref_page::client::LaunchOptions;
use axref_page::internal::{Interceptor, SharedOverrides, describe_refusal};
use axref_page::snapshot::{SnapshotOptions, quote};
use axref_page::{Browser, PageOptions, StorageState};

use super::pool::Lease;
use super::tabs::{TabScope, Tabs};
use super::{Context, profile};
use crate::config::millis;
use crate::reply::report::Note;
use crate::{Error, Result, disk};

pub(crate) fn read_state(path: &Path) -> Result<StorageState> {
    let malformed =
        |error| Error::of_file("read", path, format!("it is not a storage state: {error}"));
    serde_json::from_str(&disk::read_text(path)?).map_err(malformed)
}

impl Context {
    pub(super) async fn start(&mut self) -> Result<Tabs> {
        let browser = match self.given.clone() {
            Some(given) => self.settings.validate(true).map(|()| given)?,
            None => {
                self.close().await;
                let lease = self.hosting.pool.clone().lease(self.open_browser()).await?;
                self.lease.insert(lease).browser.clone()
            }
        };
        let scope = self.scope();
        let (settings, routes) = match self.interrupted.as_ref().and_then(|it| it.overrides.clone())
        {
            Some(kept) => kept,
            None => (self.page_settings(&browser).await?, Vec::new()),
        };
        // A browser of our own has the filter as a whole.
        let filter = self.policy.origin_filter().filter(|_| self.is_attached());
        let overrides = SharedOverrides::new(&browser, settings, routes, filter)?;
        let console_level = self.settings.replies.console_level.map(Into::into);
        let options = self.page_options().stays_awake(scope != TabScope::UsersBrowser);
        let mut tabs = Tabs::new(browser, scope, overrides, options, console_level).await?;
        if let Some(kept) = &self.interrupted {
            tabs.return_to(&kept.place).await?;
        }
        let goes_on = self.interrupted.take().is_some_and(|kept| kept.overrides.is_some());
        let has_returned = goes_on && tabs.current_index().is_some();
        // A client that joins others, or comes back to its tab, must not set the cookies back.
        let joins_others = scope != TabScope::OwnContext
            && self.lease.as_ref().is_some_and(|lease| Arc::strong_count(lease) > 1);
        if let Some(state) = self.state.as_ref().filter(|_| !joins_others && !has_returned) {
            tabs.open_if_lost().await?;
            let refused = tabs.page().await?.restore_storage_state(state).await?;
            if !refused.is_empty() {
                let refusal = describe_refusal(&refused);
                self.notes.push(Note::Text(format!("In the storage state, {refusal}")));
            }
        }
        Ok(tabs)
    }

    async fn open_browser(&mut self) -> Result<Lease> {
        if self.is_attached() {
            let browser = self.settings.attachment.connect().await?;
            return Ok(Lease { browser, _origin_filter: None, _profile_lock: None });
        }
        let (options, lock) = self.launch_options().await?;
        let browser = options.launch().await?;
        let mut filter = None;
        if let Some(permits) = self.policy.origin_filter() {
            filter = Some(Interceptor::filter_browser(&browser, permits).await?);
        }
        Ok(Lease { browser, _origin_filter: filter, _profile_lock: lock })
    }

    /// With the lock on its profile.
    async fn launch_options(&mut self) -> Result<(LaunchOptions, Option<std::fs::File>)> {
        let options = self.settings.launch_options()?;
        let Some(cache) = dirs::cache_dir().filter(|_| self.hosting.keeps_profile) else {
            return Ok((options, None));
        };
        let files = self.files();
        let channel = self.settings.startup.browser.clone();
        let prepare = move || {
            let channel = channel.as_ref().and_then(|channel| channel.specific_name());
            profile::prepare(&cache.join("axref"), &files.working, &files.started_in, channel)
        };
        let profile = tokio::task::spawn_blocking(prepare).await.map_err(Error::failed)??;
        let Some(profile) = profile else {
            let note = "Another server has this folder's profile, so this browser has none of its logins, and keeps nothing";
            self.notes.push(Note::Text(note.to_owned()));
            return Ok((options, None));
        };
        if let Some(older) = profile.copied_from {
            self.notes.push(Note::Text(format!(
                "This folder's profile began as a copy of {}, with its logins. Each new folder's will, until that is deleted",
                quote(&older.to_string_lossy())
            )));
        }
        Ok((options.user_data_dir(profile.folder), Some(profile.lock)))
    }

    fn scope(&self) -> TabScope {
        match self.is_attached() {
            _ if self.hosting.private_as.is_some() => TabScope::OwnContext,
            true if self.settings.pages.isolated.is_on() => TabScope::OwnContext,
            true => TabScope::UsersBrowser,
            false => TabScope::OwnBrowser,
        }
    }

    async fn page_settings(&self, browser: &Browser) -> Result<axref_page::Settings> {
        let mut product = String::new();
        if self.settings.emulates_a_device() {
            product = browser.version().await?;
        }
        let version = product.rsplit('/').next().unwrap_or_default();
        self.settings.page_settings(version)
    }

    fn page_options(&self) -> PageOptions {
        let reader = self.settings.replies.reader.unwrap_or_default();
        let mut options = PageOptions::new()
            .action_timeout(self.settings.action_timeout())
            .navigation_timeout(self.settings.navigation_timeout())
            .settle_timeout(millis(self.settings.tools.timeout_settle, 500))
            .test_id_attribute(self.settings.test_id_attribute())
            .snapshots(SnapshotOptions::new().reader(reader.into()).refs(self.refs.clone()))
            .redacted_by_caller(self.secrets.redactor().clone());
        if !self.is_attached() || self.hosting.private_as.is_some() {
            options = options.download_folder(self.files().download_folder());
        }
        let policy = self.policy.clone();
        match policy.guarded_prefix() {
            Some(prefix) => options.request_filter(prefix, move |url| policy.check(url).is_ok()),
            None => options,
        }
    }
}
