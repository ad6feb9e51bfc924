//! The methods for routes, emulation, cookies and storage.

use super::Page;
use crate::state::settings::Setting;
use crate::{Cookie, Result, Route, StorageState, cookie, emulation, storage};

fn keyword(text: &str) -> String {
    text.trim().to_ascii_lowercase()
}

impl Page {
    /// Adds a route, for all frames. Where several match, the latest wins.
    pub async fn route(&self, route: Route) -> Result<()> {
        self.0.rules().add(route)?;
        emulation::sync_routes(&self.0).await
    }

    /// Removes the routes with this pattern, or all of them, and says how many there were.
    pub async fn unroute(&self, pattern: Option<&str>) -> Result<usize> {
        let removed = self.0.rules().remove(pattern);
        emulation::sync_routes(&self.0).await.map(|()| removed)
    }

    /// The routes, oldest first.
    pub fn routes(&self) -> Vec<Route> {
        self.0.rules().routes()
    }

    /// Cuts the tab off from the network, or connects it again.
    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        emulation::change(&self.0, Setting::Offline(offline)).await
    }

    /// Sets the size of the viewport, in CSS pixels. The window is left as it is.
    pub async fn set_viewport(&self, width: u32, height: u32) -> Result<()> {
        emulation::set_viewport(&self.0, width, height).await
    }

    /// Sets the user agent that scripts and servers see.
    pub async fn set_user_agent(&self, user_agent: &str) -> Result<()> {
        emulation::change(&self.0, Setting::UserAgent(user_agent.trim().to_owned())).await
    }

    /// Sets a CSS media feature, such as `prefers-color-scheme` to `dark`. `None` resets it.
    pub async fn emulate_media_feature(&self, name: &str, value: Option<&str>) -> Result<()> {
        emulation::change(&self.0, Setting::MediaFeature(keyword(name), value.map(keyword))).await
    }

    /// Sets the CSS media type, `screen` or `print`. `None` resets it.
    pub async fn emulate_media_type(&self, media_type: Option<&str>) -> Result<()> {
        emulation::change(&self.0, Setting::MediaType(keyword(media_type.unwrap_or_default())))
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
        let progress = self.0.call_progress("the storage state");
        self.0.run_behind_dialog(&progress, storage::save(&self.0, &progress)).await
    }

    /// Sets the state's cookies, and replaces the local storage of its origins. Other cookies and
    /// origins are left as they are.
    pub async fn load_storage_state(&self, state: &StorageState) -> Result<()> {
        let progress = self.0.call_progress("the cookies to be set");
        self.0.run_behind_dialog(&progress, storage::load(&self.0, &progress, state)).await
    }
}
