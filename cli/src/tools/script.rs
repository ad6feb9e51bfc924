//! The tool that runs JavaScript.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report};
use crate::session::Context;

/// Run JavaScript in the page, and get its result as JSON.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Evaluate {
    /// () => ..., or (element) => ... with a target
    function: String,
    /// A ref or selector: the element to pass
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for Evaluate {
    const INFO: Info =
        Info::new("evaluate", "eval 'el => el.dataset.turn' e3", &["function", "target"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let was_blocked = page.dialog().is_some();
        let value = match &self.target {
            Some(target) => page.evaluate_on(target, &self.function, &[]).await,
            None => page.evaluate(&self.function, &[]).await,
        };
        match value {
            Err(error) if error.kind() == axref_page::ErrorKind::Dialog && !was_blocked => Ok(
                Report::message("The script is held up by a dialog, and its result will be lost"),
            ),
            value => Ok(Report::from(Answer::Value(value?)).save_if_named(self.filename)),
        }
    }
}
