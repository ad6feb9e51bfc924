//! Several calls in one.

use axref_page::{Outcome, Page, Snapshot};
use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::webmcp;
use crate::config::Capability;
use crate::registry::dispatch::{self, is_batch};
use crate::registry::{Entry, Info, Tool};
use crate::reply::report::{Answer, Note, Report, Tree};
use crate::session::{Context, page_report};
use crate::{Error, Result};

const MAX_STEPS: usize = 50;
/// After these, as after a new document, the reply shows the page and no diff.
const NAVIGATING: [&str; 4] = ["navigate", "navigate_back", "navigate_forward", "reload"];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct BatchStep {
    /// Such as browser_click
    tool: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

/// Call several tools in order, and stop at the first that fails. The reply has one diff for all.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Batch {
    /// At most 50
    steps: Vec<BatchStep>,
}

impl BatchStep {
    fn checked(self, context: &Context) -> Result<(&'static Entry, Value)> {
        let (tool, arguments) = webmcp::resolve(&self.tool, self.arguments.into(), context)?;
        if is_batch(tool) {
            return Err(Error::invalid("a batch cannot hold another"));
        }
        tool.coerce(arguments.clone())?;
        Ok((tool, arguments))
    }
}

impl Tool for Batch {
    const INFO: Info = Info::new(
        "batch",
        r#"batch '{"tool": "type", "arguments": {"target": "e3", "text": "Mai"}}' '{"tool": "click", "arguments": {"target": "e4"}}'"#,
        &["steps"],
    )
    .needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let count = self.steps.len();
        if !(1..=MAX_STEPS).contains(&count) {
            return Err(Error::invalid(format!("a batch has from 1 to {MAX_STEPS} steps")));
        }
        let check = |(number, step): (usize, BatchStep)| {
            let refuse =
                |error| Error::invalid(format!("no step was run; in step {number}, {error}"));
            step.checked(context).map_err(refuse)
        };
        let steps = (1..).zip(self.steps).map(check).collect::<Result<Vec<_>>>()?;
        let mut start = context.tracked().and_then(|page| Some((page.clone(), page.baseline()?)));
        let mut whole = Report::default();
        let mut outcome = Outcome::default();
        let mut done = Vec::new();
        for (tool, arguments) in steps {
            let report = dispatch::call(context, tool, arguments).boxed().await;
            let has_navigated = report.outcome.as_ref().is_some_and(|own| own.new_document);
            start.take_if(|_| has_navigated || NAVIGATING.contains(&tool.info.name));
            outcome = report.outcome.into_iter().fold(outcome, Outcome::then);
            // The tabs that it opened are told of once, at the end.
            let is_its_own = |note: &Note| !matches!(note, Note::OpenedTab { .. });
            whole.notes.extend(report.notes.into_iter().filter(is_its_own));
            whole.image = report.image.or(whole.image);
            if let Some(error) = report.error {
                let number = done.len() + 1;
                let name = tool.info.name;
                let message = format!(
                    "step {number} of {count} ({name}) failed, and no later one was run: {error}"
                );
                whole.error = Some(error.reworded(message));
                break;
            }
            let asked_for =
                report.tree.filter(|_| tool.info.name == "snapshot").and_then(as_answer);
            done.push((tool.info.name, report.answer.or(asked_for)));
        }
        outcome.diff = diff_since(start, context).await;
        let shown = page_report::outcome(context, outcome).await;
        Ok(Report {
            error: whole.error,
            answer: Some(Answer::Steps(done)),
            notes: whole.notes.into_iter().chain(shown.notes).collect(),
            image: whole.image,
            ..shown
        })
    }
}

fn as_answer(tree: Tree) -> Option<Answer> {
    match tree {
        Tree::Page(snapshot) => Some(Answer::Matches(snapshot)),
        Tree::Changes(_) => None,
    }
}

/// No step's diff has been shown, so the caller still knows the page as it was at the start.
async fn diff_since(
    start: Option<(Page, Snapshot)>,
    context: &Context,
) -> Option<axref_page::Diff> {
    let (page, seen) = start?;
    context.tracked().filter(|current| current.session().id() == page.session().id())?;
    if page.dialog().is_some() {
        // It ends at the last step that could read the page.
        return Some(page.baseline()?.diff(&seen)).filter(|diff| !diff.is_empty());
    }
    Some(page.snapshot().await.ok()?.diff(&seen))
}
