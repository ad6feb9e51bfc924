//! The methods that only `axref` uses. They are no part of the API, and change without notice.

use super::Page;
use crate::locator::generate::{self, GeneratedLocator};
use crate::navigation::location;
use crate::output::screenshot;
use crate::tab::Tab;
use crate::{Element, Location, Locator, Node, Result, Session, Snapshot};

impl Page {
    pub(crate) fn tab(&self) -> &Tab {
        &self.0
    }

    /// A handle to the same page whose actions leave their changes for a later diff, and so read nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn without_diffs(&self) -> Self {
        Self(self.0.without_diffs().into())
    }

    /// The snapshot that the next diff starts from.
    #[doc(hidden)]
    pub fn baseline(&self) -> Option<Snapshot> {
        self.0.baseline()
    }

    /// Has the next diff start from this, for a caller that has shown only a part of the last one.
    #[doc(hidden)]
    pub fn move_baseline(&self, seen: &Snapshot) {
        self.0.move_baseline(seen);
    }

    /// Whether the document came by `GET`, if we saw it come. A crash may have hidden the arrival of
    /// a later one, so those count too.
    #[doc(hidden)]
    pub fn came_by_get(&self) -> Option<bool> {
        let state = self.0.monitor().state();
        let methods = state.network().methods_from(state.navigation().loader());
        methods.map(|method| method == "GET").reduce(|all, one| all && one)
    }

    /// A locator for a node of a whole snapshot, which works on a later visit too.
    #[doc(hidden)]
    pub async fn locator_for_node(&self, node: Node<'_>, page: &Snapshot) -> GeneratedLocator {
        generate::for_node(&self.0, node, page).await
    }

    /// The first of a generated locator's `beside` texts that its element is not shown with now.
    #[doc(hidden)]
    pub async fn missing_beside(
        &self,
        locator: &Locator,
        texts: &[String],
    ) -> Result<Option<String>> {
        let progress = self.0.call_progress("a snapshot");
        self.0.run(&progress, generate::missing_beside(&self.0, locator, texts)).await
    }

    /// Like `locator_for_node`, for any element.
    #[doc(hidden)]
    pub async fn locator_for(&self, element: &Element) -> Result<Locator> {
        let progress = self.0.call_progress("a locator");
        self.0.run(&progress, generate::for_element(&self.0, element)).await
    }

    /// Like [`location`](Self::location), with no round trip, for a whole snapshot just taken.
    #[doc(hidden)]
    pub fn location_of(&self, snapshot: &Snapshot) -> Option<Location> {
        location::of_snapshot(&self.0, snapshot)
    }

    /// The large scrolling box whose contents a screenshot of the whole page cuts off, if there is
    /// one, with how many pixels it hides.
    #[doc(hidden)]
    pub async fn hidden_by_scroller(&self) -> Result<Option<(String, u64)>> {
        self.0
            .run(&self.0.action_progress("the page's boxes"), screenshot::hidden_part(&self.0))
            .await
    }

    /// Sessions that hear of navigations: the tab's, and then those of its cross-site frames.
    #[doc(hidden)]
    pub fn frame_sessions(&self) -> Vec<Session> {
        self.0.monitor().state().sessions().frames()
    }
}
