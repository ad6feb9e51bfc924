//! The log of console messages and uncaught errors.

use std::collections::VecDeque;

use serde::Serialize;

use crate::client::{Value, json};
use crate::secrets::{mask_member, mask_named};
use crate::{Page, Session, text_of};

const MESSAGES_KEPT: usize = 1000;
const MAX_TEXT_BYTES: usize = 4096;

/// How grave a console message is, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// `console.debug` and the browser's verbose notes.
    Debug,
    /// `console.log`, `console.info` and the like.
    Info,
    /// `console.warn`.
    Warning,
    /// `console.error`, a failed assertion or an uncaught exception.
    Error,
}

/// One line of the console.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// How grave it is.
    pub level: Level,
    /// What it says, up to 4 KiB. Treat it as untrusted text.
    pub text: String,
    /// The address of the script or resource that it came from.
    pub url: String,
    /// The line in that script, from 1.
    pub line: Option<u64>,
    /// Whether it came from the document that the tab shows now.
    pub is_current: bool,
}

#[derive(Default)]
pub(crate) struct Log(VecDeque<ConsoleMessage>);

impl Page {
    /// The latest 1,000 console messages and uncaught errors, oldest first, from all frames.
    pub fn console(&self) -> Vec<ConsoleMessage> {
        let state = self.0.monitor.state();
        let masked = |message: &ConsoleMessage| ConsoleMessage {
            text: state.secrets.mask_body(&message.text),
            url: state.secrets.mask_url(&message.url),
            ..*message
        };
        state.console.0.iter().map(masked).collect()
    }
}

impl Log {
    pub(super) fn begin_document(&mut self) {
        self.0.iter_mut().for_each(|message| message.is_current = false);
    }

    pub(super) fn take(&mut self, session: &Session, method: &str, event: &Value) {
        let (level, text, place) = match method {
            "Runtime.consoleAPICalled" => {
                let values = event["args"].as_array().map_or(&[][..], Vec::as_slice);
                if values.iter().any(|value| value["objectId"].is_string()) {
                    release_objects(session);
                }
                let text = values.iter().map(preview).collect::<Vec<_>>().join(" ");
                (event["type"].as_str(), text, &event["stackTrace"]["callFrames"][0])
            }
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                release_objects(session);
                let text =
                    format!("{} {}", text_of(&details["text"]), preview(&details["exception"]));
                (Some("error"), text, details)
            }
            "Log.entryAdded" if event["entry"]["source"] != "worker" => (
                event["entry"]["level"].as_str(),
                text_of(&event["entry"]["text"]),
                &event["entry"],
            ),
            _ => return,
        };
        let level = match level {
            Some("error" | "assert") => Level::Error,
            Some("warning") => Level::Warning,
            Some("debug" | "verbose") => Level::Debug,
            _ => Level::Info,
        };
        if self.0.len() == MESSAGES_KEPT {
            self.0.pop_front();
        }
        let (url, line) = (bounded(&text_of(&place["url"])), place["lineNumber"].as_u64());
        let line = line.map(|line| line.saturating_add(1));
        self.0.push_back(ConsoleMessage {
            level,
            text: bounded(&text),
            url,
            line,
            is_current: true,
        });
    }
}

/// Chrome holds every logged object for us until told otherwise.
fn release_objects(session: &Session) {
    session.send_raw("Runtime.releaseObjectGroup", &json!({ "objectGroup": "console" })).forget();
}

pub(super) fn bounded(text: &str) -> String {
    match text.char_indices().find(|(at, _)| *at >= MAX_TEXT_BYTES) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

fn preview(value: &Value) -> String {
    let members = value["preview"]["properties"].as_array().into_iter().flatten();
    let list =
        |show: fn(&Value) -> String| members.clone().map(show).collect::<Vec<_>>().join(", ");
    match (&value["value"], value["subtype"].as_str(), value["description"].as_str()) {
        // Here, because JSON that has been cut or joined to other text no longer parses.
        (Value::String(text), ..) => mask_named(text),
        (_, Some("array"), _) => format!("[{}]", list(|item| text_of(&item["value"]))),
        (_, None, Some("Object")) => format!("{{{}}}", list(preview_member)),
        (_, _, Some(description)) => description.to_owned(),
        _ if value["type"] == "undefined" => "undefined".to_owned(),
        (other, ..) => other.to_string(),
    }
}

fn preview_member(member: &Value) -> String {
    let (name, text) = (text_of(&member["name"]), text_of(&member["value"]));
    format!(
        "{name}: {}",
        if member["type"] == "string" { mask_member(&name, &text) } else { &text }
    )
}
