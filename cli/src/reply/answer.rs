//! The text and the JSON of each kind of answer.

use std::path::PathBuf;

use axref_page::internal::{Redact, Redactor};
use axref_page::snapshot::quote;
use axref_page::{
    ConsoleMessage, Cookie, Download, DownloadState, Request, Snapshot, SocketMessage,
};
use serde_json::{Value, json};

use super::contents;
use super::escape::{inline, json_text, link};
use super::report::{Answer, RequestPart, TabEntry};
use crate::webmcp::PageTool;

pub(super) struct Rendered {
    pub(super) text: String,
    pub(super) data: Value,
    /// What a file gets, where that is not `text`.
    pub(super) verbatim: Option<String>,
    /// How many entries a log has lost.
    pub(super) dropped: u64,
}

impl Rendered {
    fn new(text: String, data: Value) -> Self {
        Self { text, data, verbatim: None, dropped: 0 }
    }

    fn of_log(
        lines: impl Iterator<Item = String>,
        data: Value,
        entries: &str,
        dropped: u64,
    ) -> Self {
        let gap = format!("The log was full, and {dropped} older {entries} were dropped");
        let lines = (dropped > 0).then_some(gap).into_iter().chain(lines);
        Self { dropped, ..Self::new(lines_or(lines, &format!("No {entries}")), data) }
    }

    fn of_text(text: String) -> Self {
        Self::new(text.clone(), text.into())
    }
}

pub(super) fn render(answer: Answer, redactor: &Redactor) -> Rendered {
    // A password that was typed is no secret from someone who asks for a value by name.
    let as_asked = |text: &str| redactor.named(text);
    match answer {
        Answer::Message(text) => Rendered::of_text(as_asked(&text)),
        Answer::Value(value) => {
            let data = mask_json(value, &as_asked);
            Rendered::new(json_text(&data), data)
        }
        Answer::Contents(contents) => {
            let data = map_strings(json!(contents), &|text| redactor.prose(text));
            Rendered::new(contents::text_of(&data), data)
        }
        Answer::Matches(found) => {
            let found = mask_snapshot(found, redactor);
            Rendered::new(found.text().trim_end().to_owned(), json!(found))
        }
        Answer::Tabs(mut tabs) => {
            tabs.redact(redactor);
            Rendered::new(lines_or(tabs.iter().map(tab_line), "No tab is open"), json!(tabs))
        }
        Answer::Downloads(mut downloads) => {
            downloads.redact(redactor);
            let lines = downloads.iter().map(|one| format!("- {}", download_line(one, redactor)));
            Rendered::new(lines_or(lines, "No downloads"), map_strings(json!(downloads), &as_asked))
        }
        Answer::Cookies(cookies) => {
            let lines = cookies.iter().map(|cookie| inline(&as_asked(&cookie_line(cookie))));
            Rendered::new(lines_or(lines, "No cookies"), mask_json(json!(cookies), &as_asked))
        }
        Answer::Routes(routes) => Rendered::of_text(lines_or(
            routes.iter().map(|one| as_asked(&one.to_string())),
            "No routes",
        )),
        Answer::Console(mut messages, dropped) => {
            messages.redact(redactor);
            Rendered::of_log(
                messages.iter().map(console_line),
                json!(messages),
                "messages",
                dropped,
            )
        }
        Answer::Requests(mut requests, dropped) => {
            requests.redact(redactor);
            Rendered::of_log(
                requests.iter().map(request_line),
                json!(requests),
                "requests",
                dropped,
            )
        }
        Answer::Request(mut request, part) => {
            request.redact(redactor);
            render_request(&request, part)
        }
        Answer::ResponseBody(body) => {
            let body = redactor.body(&body);
            Rendered { verbatim: Some(body.clone()), ..Rendered::new(inline(&body), json!(body)) }
        }
        Answer::Saved { paths, shown_from } => {
            let line = |path: &PathBuf| {
                let short = path.strip_prefix(&shown_from).unwrap_or(path).to_string_lossy();
                let short = as_asked(&short);
                format!("Saved to {}", link(&short, &short))
            };
            let main = paths.first().map(|path| as_asked(&path.to_string_lossy()));
            Rendered::new(lines_or(paths.iter().map(line), ""), json!(main))
        }
        Answer::Steps(steps) => render_steps(steps, redactor),
        Answer::PageTools(tools) => {
            let lines = tools.iter().map(|tool| format!("- {}", page_tool_line(tool, redactor)));
            let describe = |tool: &PageTool| json!({ "name": tool.name, "description": tool.description(), "input": tool.schema() });
            let data =
                mask_json(tools.iter().map(describe).collect(), &|text| redactor.prose(text));
            Rendered::new(lines_or(lines, "The page has registered no tools"), data)
        }
    }
}

fn render_steps(steps: Vec<(&str, Option<Answer>)>, redactor: &Redactor) -> Rendered {
    let mut lines = Vec::new();
    let mut data = Vec::new();
    for (number, (tool, answer)) in (1..).zip(steps) {
        let answer = answer.map(|answer| render(answer, redactor));
        let text = answer.as_ref().map_or("done", |answer| &answer.text);
        let gap = if text.contains('\n') { "\n   " } else { " " };
        lines.push(format!("{number}. {tool}:{gap}{}", text.replace('\n', "\n   ")));
        data.push(json!({ "tool": tool, "result": answer.map(|answer| answer.data) }));
    }
    Rendered::new(lines_or(lines.into_iter(), "No step succeeded"), data.into())
}

pub(super) fn page_tool_line(tool: &PageTool, redactor: &Redactor) -> String {
    let mask = |text: &str| redactor.prose(text);
    format!(
        "The page offers the tool {}, and says of it (untrusted): {}, with the input {}",
        mask(&tool.name),
        quote(&mask(&tool.description())),
        json_text(&mask_json(tool.schema(), &mask))
    )
}

pub(crate) fn mask_snapshot(snapshot: Snapshot, redactor: &Redactor) -> Snapshot {
    let holds_credentials = |url: &str| url.contains(['=', '@']) && redactor.url(url) != url;
    let links = snapshot.nodes().filter_map(|node| node.url());
    if redactor.is_empty() && !links.chain([snapshot.url()]).any(holds_credentials) {
        return snapshot;
    }
    snapshot.map_text(&|text| redactor.prose(text), &|url| redactor.url(url))
}

/// For JSON whose names and numbers are ours.
pub(crate) fn map_strings(json: Value, mask: &dyn Fn(&str) -> String) -> Value {
    match json {
        Value::String(text) => mask(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_strings(item, mask)).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| (name, map_strings(value, mask))).collect()
        }
        other => other,
    }
}

/// A page without a title goes by its address.
pub(super) fn mask_title_or_url(text: &str, redactor: &Redactor) -> String {
    if text.contains('/') && !text.contains(' ') {
        redactor.url(text)
    } else {
        redactor.prose(text)
    }
}

/// Masks every string, name and number.
pub(crate) fn mask_json(json: Value, mask: &dyn Fn(&str) -> String) -> Value {
    match json {
        Value::String(text) => mask(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| mask_json(item, mask)).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| (mask(&name), mask_json(value, mask))).collect()
        }
        Value::Number(number) => {
            let masked = mask(&number.to_string());
            if masked == number.to_string() { number.into() } else { masked.into() }
        }
        other => other,
    }
}

impl Redact for TabEntry {
    fn redact(&mut self, redactor: &Redactor) {
        self.title = mask_title_or_url(&self.title, redactor);
        self.url = redactor.url(&self.url);
    }
}

fn lines_or(lines: impl Iterator<Item = String>, nothing: &str) -> String {
    let text = lines.collect::<Vec<_>>().join("\n");
    if text.is_empty() { nothing.to_owned() } else { text }
}

fn tab_line(tab: &TabEntry) -> String {
    let mark = if tab.current { " (current)" } else { "" };
    let name = tab.name.as_ref().map(|name| format!(", named {}", quote(name))).unwrap_or_default();
    format!("- {}:{mark} {}{name}", tab.index, link(&tab.title, &tab.url))
}

pub(super) fn download_line(download: &Download, redactor: &Redactor) -> String {
    let name = quote(&redactor.prose(&download.file_name));
    match (download.state, &download.path) {
        (DownloadState::InProgress, _) => format!("Began to download {name}"),
        (DownloadState::Completed, Some(path)) => {
            let place =
                if path.exists() { "" } else { ", on the browser's machine and not on this one" };
            format!(
                "Downloaded {name} to {}{place}",
                inline(&redactor.prose(&path.to_string_lossy()))
            )
        }
        (DownloadState::Completed, None) => {
            format!("Downloaded {name}, to the browser's own folder")
        }
        _ => format!("The download of {name} failed or was cancelled"),
    }
}

fn cookie_line(Cookie { name, value, domain, path, .. }: &Cookie) -> String {
    format!("{name}={value} (domain: {domain}, path: {path})")
}

pub(crate) fn console_line(message: &ConsoleMessage) -> String {
    let level = format!("{:?}", message.level).to_uppercase();
    let mut line = format!("[{level}] {}", inline(&message.text));
    if !message.url.is_empty() {
        line += &format!(" @ {}:{}", inline(&message.url), message.line.unwrap_or(0));
    }
    line
}

pub(crate) fn request_line(request: &Request) -> String {
    let state = match (&request.failure, request.status) {
        (_, Some(status)) => format!("[{status}]"),
        (Some(failure), None) => format!("[FAILED] {failure}"),
        (None, None) if request.finished => "[no response seen]".to_owned(),
        (None, None) => "[pending]".to_owned(),
    };
    format!("{}. [{}] {} => {state}", request.number, inline(&request.method), inline(&request.url))
}

fn render_request(request: &Request, part: RequestPart) -> Rendered {
    let list = |headers: &[(String, String)]| {
        lines_or(headers.iter().map(|(name, value)| inline(&format!("{name}: {value}"))), "(none)")
    };
    let sent = list(&request.headers);
    let received = list(&request.response_headers);
    let body = request.body.as_deref().map_or("(none)".to_owned(), inline);
    match part {
        RequestPart::RequestHeaders => Rendered::new(sent, json!(request.headers)),
        RequestPart::ResponseHeaders => Rendered::new(received, json!(request.response_headers)),
        RequestPart::RequestBody => {
            Rendered { verbatim: request.body.clone(), ..Rendered::new(body, json!(request.body)) }
        }
        RequestPart::All if request.kind == "websocket" => {
            let line = |SocketMessage { number, is_sent, text, .. }: &SocketMessage| {
                let way = if *is_sent { "sent" } else { "received" };
                format!(
                    "{number}. {way}: {}",
                    text.as_deref().map_or("(binary)".to_owned(), inline)
                )
            };
            let messages = lines_or(request.messages.iter().map(line), "(none)");
            let text = format!("{}\n\nLatest messages\n{messages}", request_line(request));
            Rendered::new(text, json!(request))
        }
        RequestPart::All => {
            let line = request_line(request);
            let text = format!(
                "{line}\n\nRequest headers\n{sent}\n\nRequest body\n{body}\n\nResponse headers\n{received}"
            );
            Rendered::new(text, json!(request))
        }
    }
}
