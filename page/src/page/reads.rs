//! The methods that read or wait.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Page;
use crate::action::pipeline::Action;
use crate::client::Value;
use crate::navigation::content;
use crate::output::{pdf, screenshot};
use crate::script::evaluate::{self, Wanted};
use crate::{
    Condition, Element, Locator, PdfOptions, Result, ScreenshotOptions, Snapshot, View, wait,
};

impl Page {
    /// The whole page as it is now. The next action's diff starts from it.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.0.capture(&View::new()).await?;
        self.0.move_baseline(&snapshot);
        Ok(snapshot)
    }

    /// A view of the page as it is now. It does not move the start of the next diff, as a whole
    /// [`snapshot`](Self::snapshot) does. But a document's first diff starts from a plain
    /// `View::new()`, if there was no such snapshot.
    pub async fn snapshot_view(&self, view: &View) -> Result<Snapshot> {
        let snapshot = self.0.capture(view).await?;
        if *view == View::new() && self.0.baseline().is_none() {
            self.0.move_baseline(&snapshot);
        }
        Ok(snapshot)
    }

    /// The latest alerts and status messages that came and went without being in a snapshot or a
    /// diff, as of the last read. Each is given once, and nothing in it is masked.
    pub fn take_missed_alerts(&self) -> Vec<String> {
        self.0.take_missed_alerts()
    }

    /// The HTML of the top document as it is now. Nothing in it is masked.
    pub async fn content(&self) -> Result<String> {
        self.0.run(&self.0.call_progress("the page's HTML"), content::read(&self.0)).await
    }

    /// Waits until a condition holds, across navigations. However short the timeout, it is checked once.
    pub async fn wait_for(&self, condition: Condition, timeout: Duration) -> Result<()> {
        wait::wait_for(&self.0, &condition, timeout).await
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

    /// Prints the page to a PDF, with its backgrounds.
    pub async fn pdf(&self) -> Result<Vec<u8>> {
        self.pdf_with(&PdfOptions::new()).await
    }

    /// Prints with a paper size, margins and the like.
    pub async fn pdf_with(&self, options: &PdfOptions) -> Result<Vec<u8>> {
        self.0.run(&self.0.call_progress("the PDF"), pdf::print(&self.0, options)).await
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
