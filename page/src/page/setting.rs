//! The methods for settings, routes, cookies and storage.

use super::Page;
use crate::{
    Cookie, Error, ErrorKind, Result, Route, Settings, StorageOptions, StorageState, configure,
    cookie, storage,
};

impl Page {
    /// Adds settings for the tab and its frames, over those of its context. From now on, the popups
    /// that it opens get its settings too. If the browser refuses one, none of these is kept.
    pub async fn configure(&self, settings: &Settings) -> Result<()> {
        configure::with_popups(&self.0, settings).await
    }

    /// Undoes the page's settings, whichever method made them.
    pub async fn clear_settings(&self) -> Result<()> {
        configure::clear(&self.0).await
    }

    /// Adds a route, for all frames. Where several match, the latest wins. For popups, add it to the
    /// [context](crate::BrowserContext::route).
    pub async fn route(&self, route: Route) -> Result<()> {
        let progress = self.0.setting_progress();
        self.0.run(&progress, self.0.overrides().route(route, &progress)).await
    }

    /// Removes the routes with this pattern, or all of them, and says how many there were.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        let progress = self.0.setting_progress();
        self.0.run(&progress, self.0.overrides().unroute(pattern, &progress)).await
    }

    /// The routes, oldest first.
    pub fn routes(&self) -> Vec<Route> {
        self.0.overrides().routes()
    }

    /// Cuts the tab off from the network, or connects it again.
    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        configure::tab_alone(&self.0, &Settings::new().offline(offline)).await
    }

    /// Sets the size of the viewport, in CSS pixels. The window is left as it is.
    pub async fn set_viewport(&self, width: u32, height: u32) -> Result<()> {
        configure::viewport(&self.0, width, height).await
    }

    /// Sets the user agent that scripts and servers see.
    pub async fn set_user_agent(&self, user_agent: &str) -> Result<()> {
        configure::tab_alone(&self.0, &Settings::new().user_agent(user_agent)).await
    }

    /// Sets a CSS media feature, such as `prefers-color-scheme` to `dark`. `None` resets it.
    pub async fn emulate_media_feature(&self, name: &str, value: Option<&str>) -> Result<()> {
        configure::tab_alone(
            &self.0,
            &Settings::new().media_feature(name, value.unwrap_or_default()),
        )
        .await
    }

    /// Sets the CSS media type, `screen` or `print`. `None` resets it.
    pub async fn emulate_media_type(&self, media_type: Option<&str>) -> Result<()> {
        configure::tab_alone(&self.0, &Settings::new().media_type(media_type.unwrap_or_default()))
            .await
    }

    /// Every cookie of the tab's browser context.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let progress = self.0.call_progress("the cookies");
        self.0.run_behind_dialog(&progress, cookie::all(self.session())).await
    }

    /// Sets a cookie, or says that the browser refused it.
    pub async fn set_cookie(&self, cookie: &Cookie) -> Result<()> {
        let progress = self.0.call_progress("a cookie to be set");
        self.0.run_behind_dialog(&progress, cookie::set(self.session(), cookie)).await
    }

    /// Deletes the cookie with this one's name, domain and path.
    pub async fn delete_cookie(&self, cookie: &Cookie) -> Result<()> {
        let progress = self.0.call_progress("a cookie to be deleted");
        self.0.run_behind_dialog(&progress, cookie::delete(self.session(), cookie)).await
    }

    /// The context's cookies, and the local storage of each origin that this page has shown. In an
    /// incognito window or a second profile, that is only the origin that it shows now.
    pub async fn storage_state(&self) -> Result<StorageState> {
        self.storage_state_with(&StorageOptions::new()).await
    }

    /// Like [`storage_state`](Self::storage_state), with IndexedDB if you ask.
    pub async fn storage_state_with(&self, options: &StorageOptions) -> Result<StorageState> {
        let progress = self.0.call_progress("the storage state");
        self.0.run_behind_dialog(&progress, storage::save(&self.0, &progress, options)).await
    }

    /// Sets the state's cookies, and replaces the local storage and the databases that it holds.
    /// All else is left as it is. Cookies that the browser refuses are skipped, and returned.
    pub async fn restore_storage_state(&self, state: &StorageState) -> Result<Vec<Cookie>> {
        let progress = self.0.call_progress("the cookies to be set");
        self.0.run_behind_dialog(&progress, storage::load(&self.0, &progress, state)).await
    }

    /// Like [`restore_storage_state`](Self::restore_storage_state), but once all else is loaded, a
    /// refused cookie is an error that names it.
    pub async fn load_storage_state(&self, state: &StorageState) -> Result<()> {
        let refused = self.restore_storage_state(state).await?;
        if refused.is_empty() {
            return Ok(());
        }
        let message = format!("{}. All else was loaded", cookie::describe_refusal(&refused));
        Err(Error::new(ErrorKind::Refused, message))
    }
}
