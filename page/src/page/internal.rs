//! The methods that only `axref` uses. They are no part of the API, and change without notice.

use super::Page;
use crate::{Result, Session, Settings, Snapshot, configure};

impl Page {
    /// Has the popups that it opens from now on follow its routes.
    #[doc(hidden)]
    pub async fn share_routes_with_popups(&self) -> Result<()> {
        self.0.overrides().share_routes();
        configure::with_popups(&self.0, &Settings::new()).await
    }

    /// The snapshot that the next diff starts from.
    #[doc(hidden)]
    pub fn baseline(&self) -> Option<Snapshot> {
        self.0.baseline()
    }

    /// Sessions that hear of navigations: the tab's, and then those of its cross-site frames.
    #[doc(hidden)]
    pub fn frame_sessions(&self) -> Vec<Session> {
        self.0.monitor().state().sessions().frames()
    }
}
