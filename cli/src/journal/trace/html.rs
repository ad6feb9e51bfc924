//! A trace as one page, which has no script and loads nothing.

use axref_page::internal::{Redact, Redactor};
use axref_page::{ConsoleMessage, Level};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Trace, TraceStep};
use crate::reply::answer::{console_line, request_line};
use crate::reply::arguments::for_log;
use crate::reply::escape::json_text;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const STYLE: &str = include_str!("style.css");

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn write(trace: &Trace, redactor: &Redactor) -> String {
    let started = jiff::Timestamp::try_from(trace.started).unwrap_or_default();
    let failed = trace.steps.iter().filter(|step| step.call.error.is_some()).count();
    let mut summary =
        format!("Began {started:.0}. Steps: {}, failed: {failed}.", trace.steps.len());
    if trace.steps_left_out > 0 {
        summary += &format!(" It was full, so {} later ones are left out.", trace.steps_left_out);
    }
    let steps = || trace.steps.iter().enumerate();
    let links: String = steps().map(|(index, step)| link(index + 1, step)).collect();
    let sections: String = steps().map(|(index, _)| section(trace, index, redactor)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width">
<title>axref trace</title>
<style>{STYLE}</style>
<nav aria-label="Steps"><ol>{links}</ol></nav>
<main><h1>Trace</h1><p>{summary}</p>
{sections}</main>
</html>
"#
    )
}

fn class_of(step: &TraceStep) -> &'static str {
    if step.call.error.is_some() { "bad" } else { "" }
}

fn link(number: usize, step: &TraceStep) -> String {
    let tool = escape(&step.call.tool);
    format!(r##"<li><a class="{}" href="#step-{number}">{tool}</a></li>"##, class_of(step))
}

/// Each line comes with its class.
fn block(title: &str, lines: impl Iterator<Item = (&'static str, String)>) -> String {
    let line =
        |(class, text): (_, String)| format!(r#"<div class="{class}">{}</div>"#, escape(&text));
    match lines.map(line).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!(r#"<h3>{title}</h3><div class="lines">{lines}</div>"#),
    }
}

fn section(trace: &Trace, index: usize, redactor: &Redactor) -> String {
    let step @ TraceStep { call, .. } = &trace.steps[index];
    let number = index + 1;
    let picture = match &step.picture {
        Ok(jpeg) => format!(
            r#"<img alt="The page after step {number}" src="data:image/jpeg;base64,{}">"#,
            BASE64_STANDARD.encode(jpeg)
        ),
        Err(why) => format!(r#"<p class="missing">No picture: {why}.</p>"#),
    };
    let arguments = json_text(&for_log(&call.arguments, call.hidden, redactor));
    let error = call.error.iter().map(|error| ("bad", redactor.message(&error.to_string())));
    let mut class = "";
    let tree_line = |line: &str| {
        if !line.starts_with(' ') {
            let kind = line.strip_prefix("- ").and_then(|rest| rest.strip_suffix(':'));
            class = ["added", "changed", "removed"]
                .into_iter()
                .find(|one| Some(*one) == kind)
                .unwrap_or_default();
        }
        (class, redactor.prose(line))
    };
    let message = |mut message: ConsoleMessage| {
        message.redact(redactor);
        (if message.level == Level::Error { "bad" } else { "" }, console_line(&message))
    };
    let left_out = Some(step.messages_left_out).filter(|count| *count > 0);
    let left_out = left_out.map(|count| ("", format!("{count} more messages are left out")));
    let exchanges = trace.exchanges.values().filter(|exchange| exchange.step == index);
    let requests = exchanges.map(|exchange| {
        let request = &exchange.request;
        let has_failed = request.failure.is_some() || request.status >= Some(400);
        (if has_failed { "bad" } else { "" }, request_line(request))
    });
    let details = [
        block("Error", error),
        block("Page", step.place.iter().map(|line| ("", redactor.prose(line)))),
        block("Snapshot", step.tree.lines().map(tree_line)),
        block("Console", step.console.iter().cloned().map(message).chain(left_out)),
        block("Requests", requests),
    ];
    format!(
        r#"<section id="step-{number}"><h2 class="{}">{number}. {} <small>{} ms</small></h2>
<code>{}</code><div class="columns"><div>{picture}</div><div>{}</div></div></section>
"#,
        class_of(step),
        escape(&call.tool),
        call.duration.as_millis(),
        escape(&arguments),
        details.concat()
    )
}
