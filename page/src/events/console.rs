//! The log of console messages and uncaught errors.

use std::collections::VecDeque;

use super::Tick;
use super::capacity::{Dropped, make_room};
use crate::cdp::log::{LogEntry, LogEntryLevel, LogEntrySource};
use crate::cdp::runtime::{
    self, ConsoleApiCalledType as CallType, PropertyPreview, PropertyPreviewType, RemoteObject,
    RemoteObjectSubtype, RemoteObjectType,
};
use crate::client::{self, Value};
use crate::redact::{MASK, is_secret_member};
use crate::text::bounded;
use crate::updates::{Publisher, Updates};
use crate::{ConsoleMessage, Level, Session};

const ERRORS_REPORTED: usize = 5;

#[derive(Default)]
pub(crate) struct ConsoleLog {
    kept: VecDeque<(Tick, ConsoleMessage)>,
    /// By level.
    dropped: [Dropped; 4],
    streams: Publisher<ConsoleMessage>,
}

impl ConsoleLog {
    pub(crate) fn messages(&self) -> Vec<ConsoleMessage> {
        self.kept.iter().map(|(_, message)| message.clone()).collect()
    }

    pub(crate) fn dropped(&self, least: Level) -> Dropped {
        self.dropped[least as usize..].iter().fold(Dropped::default(), Dropped::plus)
    }

    /// The first few that differ. The browser asks for an icon by itself, whatever was done.
    pub(crate) fn errors_since(&self, since: Tick) -> Vec<ConsoleMessage> {
        let mut errors: Vec<ConsoleMessage> = Vec::new();
        for (_, message) in self.kept.iter().skip_while(|(at, _)| *at <= since) {
            let is_new = errors.iter().all(|known| known.text != message.text);
            let is_error = message.level == Level::Error && !message.url.ends_with("/favicon.ico");
            if is_error && is_new && errors.len() < ERRORS_REPORTED {
                errors.push(message.clone());
            }
        }
        errors
    }

    pub(super) fn subscribe(&mut self) -> Updates<ConsoleMessage> {
        self.streams.subscribe()
    }

    pub(super) fn end(&mut self) {
        self.streams.end();
    }

    pub(super) fn begin_document(&mut self) {
        self.kept.iter_mut().for_each(|(_, message)| message.is_current = false);
        self.dropped.iter_mut().for_each(|dropped| dropped.current = 0);
    }

    pub(super) fn add_call(
        &mut self,
        session: &Session,
        call: &runtime::ConsoleApiCalled,
        now: Tick,
    ) {
        if call.args.iter().any(|value| value.object_id.is_some()) {
            release_objects(session);
        }
        let level = match call.r#type {
            CallType::Error | CallType::Assert => Level::Error,
            CallType::Warning => Level::Warning,
            CallType::Debug => Level::Debug,
            _ => Level::Info,
        };
        let text = call.args.iter().map(preview).collect::<Vec<_>>().join(" ");
        let caller = call.stack_trace.as_ref().and_then(|stack| stack.call_frames.first());
        self.add(
            level,
            &text,
            caller.map(|frame| &*frame.url),
            caller.map(|frame| frame.line_number),
            now,
        );
    }

    pub(super) fn add_exception(
        &mut self,
        session: &Session,
        thrown: &runtime::ExceptionThrown,
        now: Tick,
    ) {
        release_objects(session);
        let details = &thrown.exception_details;
        let exception = details.exception.as_ref().map(preview).unwrap_or_default();
        let text = format!("{} {exception}", details.text);
        self.add(
            Level::Error,
            text.trim_end(),
            details.url.as_deref(),
            Some(details.line_number),
            now,
        );
    }

    pub(super) fn add_browser_entry(&mut self, entry: &LogEntry, now: Tick) {
        // A worker's own session has told of these.
        if entry.source == LogEntrySource::Worker {
            return;
        }
        let level = match entry.level {
            LogEntryLevel::Error => Level::Error,
            LogEntryLevel::Warning => Level::Warning,
            LogEntryLevel::Verbose => Level::Debug,
            _ => Level::Info,
        };
        self.add(level, &entry.text, entry.url.as_deref(), entry.line_number, now);
    }

    /// What the event told is missing from the page's state, so those who read no log hear of it too.
    pub(super) fn report_unreadable_event(&mut self, error: &client::Error, now: Tick) {
        tracing::warn!(%error, "could not read an event");
        self.add(
            Level::Warning,
            &format!("axref could not read an event: {error}"),
            None,
            None,
            now,
        );
    }

    /// Chrome counts lines from 0.
    fn add(&mut self, level: Level, text: &str, url: Option<&str>, line: Option<i64>, now: Tick) {
        if let Some((_, old)) = make_room(&mut self.kept, |(_, one)| one.level as usize) {
            self.dropped[old.level as usize].add(old.is_current);
        }
        let message = ConsoleMessage {
            level,
            text: bounded(text),
            url: bounded(url.unwrap_or_default()),
            line: line.and_then(|line| u64::try_from(line).ok()).map(|line| line + 1),
            is_current: true,
        };
        self.streams.publish(&message);
        self.kept.push_back((now, message));
    }
}

/// Chrome holds every logged object for us until told otherwise.
fn release_objects(session: &Session) {
    session.send(runtime::ReleaseObjectGroup::new("console")).forget();
}

fn preview(object: &RemoteObject) -> String {
    let list = |show: fn(&PropertyPreview) -> String| {
        let members = object.preview.iter().flat_map(|preview| &preview.properties);
        members.map(show).collect::<Vec<_>>().join(", ")
    };
    match (&object.value, object.subtype, object.description.as_deref()) {
        (Some(Value::String(text)), ..) => text.clone(),
        (_, Some(RemoteObjectSubtype::Array), _) => format!("[{}]", list(preview_item)),
        (_, None, Some("Object")) => format!("{{{}}}", list(preview_member)),
        (_, _, Some(description)) => description.to_owned(),
        _ if object.r#type == RemoteObjectType::Undefined => "undefined".to_owned(),
        (value, ..) => value.as_ref().unwrap_or(&Value::Null).to_string(),
    }
}

fn preview_item(item: &PropertyPreview) -> String {
    item.value.clone().unwrap_or_default()
}

fn preview_member(member: &PropertyPreview) -> String {
    let mut text = member.value.as_deref().unwrap_or_default();
    // Here, because in the text nothing tells a member from other words.
    if member.r#type == PropertyPreviewType::String && is_secret_member(&member.name, text) {
        text = MASK;
    }
    format!("{}: {text}", member.name)
}
