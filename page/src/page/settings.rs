//! The methods for settings, routes, cookies and storage.

use super::Page;
use crate::storage::{self, cookie};
use crate::{Cookie, Error, ErrorKind, Result, Route, Settings, StorageOptions, StorageState};

impl Page {
    /// Adds settings for the tab and its frames, over those of its context. From now on, the popups
    /// that it opens get its settings too. If the browser refuses one, none of these is kept.
    pub async fn configure(&self, settings: &Settings) -> Result<()> {
        self.0
            .change_overrides(async |wait| self.0.overrides().configure(settings, wait).await)
            .await
    }

    /// Undoes the page's settings.
    pub async fn clear_settings(&self) -> Result<()> {
        self.0.change_overrides(async |wait| self.0.overrides().clear(wait).await).await
    }

    /// Adds a route, for all frames. Where several match, the latest wins. For popups, add it to the
    /// [context](crate::BrowserContext::route).
    pub async fn route(&self, route: Route) -> Result<()> {
        self.0.change_overrides(async |wait| self.0.overrides().route(route, wait).await).await
    }

    /// Removes the routes with this pattern, or all of them, and says how many there were.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        self.0.change_overrides(async |wait| self.0.overrides().unroute(pattern, wait).await).await
    }

    /// The routes, oldest first.
    pub fn routes(&self) -> Vec<Route> {
        self.0.overrides().routes()
    }

    /// Shorthand for [`configure`](Self::configure) with [`Settings::offline`].
    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        self.configure(&Settings::new().offline(offline)).await
    }

    /// Shorthand for [`configure`](Self::configure) with [`Settings::user_agent`].
    pub async fn set_user_agent(&self, user_agent: &str) -> Result<()> {
        self.configure(&Settings::new().user_agent(user_agent)).await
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

    /// The context's cookies, and the local storage and IndexedDB of each origin that it has been
    /// seen to use, in any tab. What cannot be saved is [named](StorageState::left_out).
    pub async fn storage_state(&self) -> Result<StorageState> {
        self.storage_state_with(&StorageOptions::new()).await
    }

    /// Like [`storage_state`](Self::storage_state), without IndexedDB, or insisting on all of it.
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
