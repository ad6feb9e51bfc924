//! Dispatches a tool call: coerces its arguments, runs it, and records and traces it.

use std::time::{Duration, Instant};

use axref_page::{Page, Snapshot, View};
use serde_json::Value;

use super::Entry;
use crate::journal::recording::file::Step;
use crate::journal::trace::Call;
use crate::reply::arguments::Hidden;
use crate::reply::report::{Destination, Note, Report};
use crate::session::{Context, page_report};
use crate::{Reply, Result};

/// How long an action may be held up while the page is read for its recording.
const RECORDING_TIMEOUT: Duration = Duration::from_secs(1);

/// A failure is a report too.
pub(crate) async fn call(context: &mut Context, tool: &Entry, arguments: Value) -> Report {
    let start = Instant::now();
    let secret_keys = context.secrets().redactor().secret_keys();
    let traced = context.trace.is_some().then(|| arguments.clone());
    let mut report = match tool.coerce(arguments) {
        Ok(coerced) => {
            context.notes.extend(coerced.note().map(Note::Text));
            match run_and_record(context, tool, coerced.arguments).await {
                Ok(report) => report,
                Err(error) => page_report::failure(context, error).await,
            }
        }
        Err(error) => error.into(),
    };
    write_to_destination(context, &mut report);
    let page = context.tracked().filter(|page| page.session().failure().is_none()).cloned();
    let redactor = context.secrets().redactor().clone();
    // The steps of a batch are traced one by one.
    if let (Some(arguments), Some(trace)) = (traced.filter(|_| !is_batch(tool)), &mut context.trace)
    {
        let error = report.error.clone();
        let hidden = Hidden::after(error.is_some(), secret_keys, &redactor);
        let call = Call {
            tool: tool.info.name.to_owned(),
            arguments,
            hidden,
            duration: start.elapsed(),
            error,
        };
        trace.add(call, page.as_ref(), &redactor).await;
    }
    report
}

pub(crate) fn is_batch(tool: &Entry) -> bool {
    tool.info.name == "batch"
}

async fn run_and_record(context: &mut Context, tool: &Entry, arguments: Value) -> Result<Report> {
    let lists_tabs =
        tool.info.name == "tabs" && arguments.get("action").is_none_or(|action| action == "list");
    if !tool.info.is_recorded || is_batch(tool) || lists_tabs || context.is_in_named_tab() {
        return tool.run(context, arguments).await;
    }
    let mut step = Step::new(tool.info.name, arguments.clone());
    let page = context.tracked().cloned();
    let before = page.as_ref().and_then(Page::baseline);
    if let Some(page) = &page {
        if let Some(seen) = &before {
            context.recorder.observe(seen);
            step.replace_refs(seen, page).await;
        }
        // A view has shown a ref that is newer than the last whole snapshot.
        if step.has_refs()
            && let Ok(Ok(now)) =
                tokio::time::timeout(RECORDING_TIMEOUT, page.snapshot_view(&View::new())).await
        {
            step.replace_refs(&now, page).await;
        }
    }
    let secret_keys = context.secrets().redactor().secret_keys();
    let result = tool.run(context, arguments).await;
    step.is_secret_key = context.secrets().redactor().secret_keys() > secret_keys;
    match &result {
        Ok(report) => record(context, step, before, report),
        Err(_) => context.recorder.step_failed(),
    }
    result
}

fn record(context: &mut Context, mut step: Step, before: Option<Snapshot>, report: &Report) {
    let secrets = context.secrets().clone();
    for text in step.typed_texts() {
        *text = secrets.reveal(text).to_owned();
    }
    // A replay has a new browser, which must first get to where this one was.
    if context.recorder.is_empty() && step.tool != "navigate" {
        let stayed = report.outcome.as_ref().is_some_and(|outcome| outcome.navigation.is_none());
        let now = report.location.as_ref().filter(|_| stayed).map(|location| &*location.url);
        let start = before.as_ref().map(Snapshot::url).or(now);
        if let Some(url) = start.filter(|url| url.starts_with("http") || url.starts_with("file:")) {
            let opening = Step::new("navigate", serde_json::json!({ "url": url }));
            context.recorder.add(opening, None, secrets.redactor());
        }
    }
    context.recorder.add(step, before, secrets.redactor());
}

fn write_to_destination(context: &Context, report: &mut Report) {
    let Some(destination) = report.destination.take() else { return };
    let contents =
        Report { answer: report.answer.take(), tree: report.tree.take(), ..Report::default() };
    let text = Reply::new(contents, context.secrets().redactor()).into_file_contents();
    let name = match &destination {
        Destination::Named(name) => Some(&**name),
        Destination::Fresh => None,
    };
    match context.files().save(name, "txt", text.as_bytes()) {
        Ok(saved) => report.answer = Some(saved),
        Err(error) => report.error = Some(error),
    }
}
