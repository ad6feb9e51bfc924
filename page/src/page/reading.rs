//! The methods that read or wait.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Page;
use crate::action::pipeline::Action;
use crate::action::{fill, toggle};
use crate::client::Value;
use crate::evaluate::{self, Wanted};
use crate::locator::resolve;
use crate::{
    Condition, ConsoleMessage, Dialog, Download, Element, FileChooser, Locator, Request, Result,
    ScreenshotOptions, Snapshot, View, response_body, screenshot, wait,
};

impl Page {
    /// The whole page as it is now. The next action's diff starts from it.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.0.capture(&View::new()).await?;
        self.0.move_baseline(&snapshot);
        Ok(snapshot)
    }

    /// A view of the page as it is now. Diffs start only from a whole [`snapshot`](Self::snapshot).
    pub async fn snapshot_view(&self, view: &View) -> Result<Snapshot> {
        self.0.capture(view).await
    }

    /// The whole page, for a caller that shows only a part. Diffs start from it only if they would
    /// have nothing else to start from.
    #[doc(hidden)]
    pub async fn peek(&self) -> Result<Snapshot> {
        let snapshot = self.0.capture(&View::new()).await?;
        if self.0.baseline().is_none() {
            self.0.move_baseline(&snapshot);
        }
        Ok(snapshot)
    }

    /// Has the next diff start from a snapshot that the caller has shown, such as an error's.
    #[doc(hidden)]
    pub fn diff_from(&self, shown: &Snapshot) {
        self.0.move_baseline(shown);
    }

    /// The one element that `target` matches now. It does not wait.
    pub async fn locate(&self, target: impl Into<Locator>) -> Result<Element> {
        let target = target.into();
        self.0
            .run(&self.0.action_progress(target.to_string()), resolve::only(&self.0, &target))
            .await
    }

    /// Every element that `target` matches now.
    pub async fn locate_all(&self, target: impl Into<Locator>) -> Result<Vec<Element>> {
        let target = target.into();
        self.0
            .run(&self.0.action_progress(target.to_string()), resolve::all(&self.0, &target))
            .await
    }

    /// What a field holds: its text, or the labels of a `<select>`'s chosen options, joined by
    /// commas. A password is returned as it is.
    pub async fn value(&self, target: impl Into<Locator>) -> Result<String> {
        let target = target.into();
        self.0.run(&self.0.action_progress(target.to_string()), fill::value(&self.0, &target)).await
    }

    /// Whether a checkbox, radio button or switch is on.
    pub async fn is_checked(&self, target: impl Into<Locator>) -> Result<bool> {
        let target = target.into();
        self.0
            .run(&self.0.action_progress(target.to_string()), toggle::is_checked(&self.0, &target))
            .await
    }

    /// Waits until a condition holds, across navigations.
    pub async fn wait_for(&self, condition: Condition, timeout: Duration) -> Result<()> {
        wait::wait_for(&self.0, &condition, timeout).await
    }

    /// Waits for a download of this tab or its popups to complete or fail. One that has ended since
    /// the last action began counts too, and each is returned once.
    pub async fn wait_for_download(&self, timeout: Duration) -> Result<Download> {
        Ok(self.0.shown(self.0.downloads().next_ended(timeout).await?))
    }

    /// The downloads of this tab and its popups, oldest first.
    pub fn downloads(&self) -> Vec<Download> {
        self.0.shown(self.0.downloads().since(0))
    }

    /// Calls a JavaScript function with JSON arguments, and awaits its result. A plain expression
    /// works too, but statements need a function around them. `undefined` becomes null, and an
    /// exception an error with its stack. Ask for `()` to ignore the result. It runs as a user
    /// gesture, so it may open a [file chooser](Self::file_chooser) or a popup.
    ///
    /// A date becomes its ISO text, a `Map` an object or a list of pairs, and NaN and the infinities
    /// their names. What JSON cannot hold in any form is an error.
    ///
    /// ```no_run
    /// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
    /// let sum: u32 = page.evaluate("(a, b) => a + b", &[1.into(), 2.into()]).await?;
    /// let turn: Option<String> = page.evaluate_on("#board", "board => board.dataset.turn", &[]).await?;
    /// page.evaluate::<()>("document.title = 'Done'", &[]).await?;
    /// # Ok(()) }
    /// ```
    pub async fn evaluate<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> Result<T> {
        self.call(None, function, arguments).await
    }

    /// Like [`evaluate`](Self::evaluate), in an element's frame, with the element as first argument.
    pub async fn evaluate_on<T: DeserializeOwned>(
        &self,
        target: impl Into<Locator>,
        function: &str,
        arguments: &[Value],
    ) -> Result<T> {
        let element = self.locate(target).await?;
        self.call(Some(&element), function, arguments).await
    }

    /// Takes a screenshot, and returns the encoded image.
    pub async fn screenshot(&self, options: &ScreenshotOptions) -> Result<Vec<u8>> {
        let action = Action::begin(&self.0).await;
        self.0.run(action.progress(), screenshot::take(&action, options)).await
    }

    /// The large scrolling box whose contents a screenshot of the whole page cuts off, if there is
    /// one, with how many pixels it hides.
    #[doc(hidden)]
    pub async fn hidden_by_scroller(&self) -> Result<Option<(String, u64)>> {
        self.0
            .run(&self.0.action_progress("the page's boxes"), screenshot::hidden_part(&self.0))
            .await
    }

    /// Prints the page to a PDF, with its backgrounds.
    pub async fn pdf(&self) -> Result<Vec<u8>> {
        self.0.run(&self.0.call_progress("the PDF"), screenshot::print(&self.0)).await
    }

    /// The dialog that blocks the page, if one does. Until it is answered, calls that need the page
    /// fail at once.
    pub fn dialog(&self) -> Option<Dialog> {
        self.0.monitor().state().prompts().dialog().cloned()
    }

    /// The file chooser that an action opened, until it is answered or the page navigates.
    pub fn file_chooser(&self) -> Option<FileChooser> {
        self.0.monitor().state().prompts().chooser_since(0).map(|chooser| chooser.request)
    }

    /// The latest 1,000 console messages and uncaught errors, oldest first, from all frames.
    pub fn console(&self) -> Vec<ConsoleMessage> {
        let messages = self.0.monitor().state().console().messages();
        self.0.shown(messages)
    }

    /// The latest 1,000 requests, oldest first, from all frames.
    pub fn requests(&self) -> Vec<Request> {
        let requests = self.0.monitor().state().network().requests();
        self.0.shown(requests)
    }

    /// The body of a response, fetched from the browser while it still holds it. Nothing in it is
    /// masked; see [`mask_secrets`](Self::mask_secrets).
    pub async fn response_body(&self, request: &Request) -> Result<Vec<u8>> {
        let progress = self.0.call_progress("the body of a response");
        self.0.run(&progress, response_body::fetch(&self.0, request.number)).await
    }

    /// Masks the credentials in a body as the request log does, before it goes to a log or a model.
    pub fn mask_secrets(&self, body: &str) -> String {
        self.0.redactor().body(body)
    }

    async fn call<T: DeserializeOwned>(
        &self,
        element: Option<&Element>,
        function: &str,
        arguments: &[Value],
    ) -> Result<T> {
        let _choosers = self.0.intercept_file_choosers();
        let call = async {
            self.0.downloads().watch().await?;
            evaluate::call(self.session(), element, function, arguments, Wanted::as_type::<T>())
                .await
        };
        evaluate::decode(self.0.run(&self.0.call_progress("the script's result"), call).await?)
    }
}
