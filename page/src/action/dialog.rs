//! Answering a dialog.

use super::pipeline::Action;
use crate::cdp::page::HandleJavaScriptDialog;
use crate::{Error, ErrorKind, Outcome, Result};

/// A prompt that is accepted without `text` keeps its default.
pub(crate) async fn dialog(
    action: &Action<'_>,
    accept: bool,
    text: Option<&str>,
) -> Result<Outcome> {
    let tab = action.tab();
    let answer = async {
        let none = || Error::new(ErrorKind::NotFound, "no dialog is open");
        let dialog = tab.monitor().state().prompts().dialog().cloned().ok_or_else(none)?;
        let since = action.mark_start();
        action.progress().wait_for("the dialog to close");
        let command =
            HandleJavaScriptDialog::new(accept).prompt_text(text.unwrap_or(&dialog.default_text));
        tab.session().send(command).await?;
        tab.monitor().until_true(|state| state.prompts().dialog_closed_since(since)).await;
        Ok(())
    };
    action.conclude(tab.run_behind_dialog(action.progress(), answer).await).await
}
