//! The methods for a tab's dialogs, console, requests and downloads.

use std::time::Duration;

use super::Page;
use crate::wait::response;
use crate::{
    ConsoleMessage, Dialog, DialogPolicy, Download, Dropped, FileChooser, Level, Request, Result,
    Updates,
};

impl Page {
    /// The dialog that blocks the page, if one does. Until it is answered, calls that need the page
    /// fail at once.
    pub fn dialog(&self) -> Option<Dialog> {
        self.0.monitor().state().prompts().dialog().cloned()
    }

    /// Says what becomes of dialogs from now on, and of one that is open.
    pub fn set_dialog_policy(&self, policy: DialogPolicy) {
        self.0.monitor().state().set_dialog_policy(self.session(), policy);
    }

    /// The latest 100 dialogs that the [policy](Self::set_dialog_policy) has answered, oldest first.
    pub fn answered_dialogs(&self) -> Vec<Dialog> {
        self.0.monitor().state().prompts().answered_since(0)
    }

    /// The file chooser that an action opened, until it is answered or the page navigates.
    pub fn file_chooser(&self) -> Option<FileChooser> {
        self.0.monitor().state().prompts().chooser_since(0).map(|chooser| chooser.request)
    }

    /// Up to 1,000 console messages and uncaught errors, oldest first, from all frames. Secrets in
    /// them are masked. Past that number, the level that has the most loses its oldest.
    pub fn console(&self) -> Vec<ConsoleMessage> {
        let messages = self.0.monitor().state().console().messages();
        self.0.redacted(messages)
    }

    /// How many messages of this level, or a graver one, [`console`](Self::console) no longer has.
    pub fn dropped_messages(&self, least: Level) -> Dropped {
        self.0.monitor().state().console().dropped(least)
    }

    /// Each console message and uncaught error from now on.
    pub fn console_stream(&self) -> Updates<ConsoleMessage> {
        let messages = self.0.monitor().state().subscribe_to_console();
        self.0.redacted_updates(messages)
    }

    /// Up to 1,000 requests, oldest first, from all frames. Past that number, the commonest sort loses
    /// its oldest, so that pictures and polling push out no failure and no `POST`.
    pub fn requests(&self) -> Vec<Request> {
        self.0.monitor().state().network().requests()
    }

    /// How many requests [`requests`](Self::requests) no longer has.
    pub fn dropped_requests(&self) -> Dropped {
        self.0.monitor().state().network().dropped()
    }

    /// Each request that ends from now on, well or badly.
    pub fn request_stream(&self) -> Updates<Request> {
        self.0.monitor().state().subscribe_to_requests()
    }

    /// Waits for the next response whose whole address matches a pattern, written as for a
    /// [`Route`](crate::Route), and then some seconds for its body. What arrives after this call
    /// counts, so make it before the action, and await it afterwards.
    ///
    /// ```no_run
    /// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
    /// let saved = page.wait_for_response("**/api/orders", std::time::Duration::from_secs(10));
    /// page.click("text=Order").await?;
    /// let body = page.response_body(&saved.await?).await?;
    /// # Ok(()) }
    /// ```
    pub fn wait_for_response(
        &self,
        pattern: &str,
        timeout: Duration,
    ) -> impl Future<Output = Result<Request>> + Send + use<> {
        let since = self.0.monitor().state().now();
        let tab = self.0.clone();
        let pattern = pattern.to_owned();
        async move { response::wait_for(&tab, &pattern, since, timeout).await }
    }

    /// The body of a response, fetched from the browser while it still holds it. Nothing in it is
    /// masked; see [`mask_secrets`](Self::mask_secrets).
    pub async fn response_body(&self, request: &Request) -> Result<Vec<u8>> {
        let progress = self.0.call_progress("the body of a response");
        self.0.run(&progress, response::body(&self.0, request.number)).await
    }

    /// Masks the credentials in a body or an address, before it goes to a log or a model.
    pub fn mask_secrets(&self, body: &str) -> String {
        self.0.redactor().body(body)
    }

    /// The downloads of this tab and its popups, oldest first.
    pub fn downloads(&self) -> Vec<Download> {
        self.0.downloads().since(0)
    }

    /// Each download of this tab or its popups that completes or fails from now on.
    pub fn download_stream(&self) -> Updates<Download> {
        self.0.downloads().subscribe()
    }

    /// Waits for a download of this tab or its popups to complete or fail. One that has ended since
    /// the last action began counts too, and each is returned once.
    pub async fn wait_for_download(&self, timeout: Duration) -> Result<Download> {
        self.0.downloads().next_ended(timeout).await
    }
}
