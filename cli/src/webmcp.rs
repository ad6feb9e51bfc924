//! The tools that a page registers through WebMCP.
#![expect(
    clippy::disallowed_methods,
    reason = "browsers differ on whether a tool has an id, so the generated types fit only some"
)]

use std::time::Duration;

use axref_page::client::{self, EventOptions, Events, RawEvent};
use axref_page::{Page, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, ErrorKind, Result};

pub(crate) const PREFIX: &str = "webmcp_";
const MAX_TOOLS: usize = 64;
/// What models' endpoints allow.
const MAX_NAME_CHARS: usize = 64;
const MAX_SCHEMA_BYTES: usize = 16 << 10;
const MAX_DESCRIPTION_CHARS: usize = 1000;
const LISTING_TIMEOUT: Duration = Duration::from_millis(500);
const DIALOG_POLL_INTERVAL: Duration = Duration::from_millis(50);
const CHANGES: [&str; 4] =
    ["WebMCP.toolsAdded", "WebMCP.toolsRemoved", "Page.frameNavigated", "Page.frameDetached"];

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registered {
    tool_id: Option<Value>,
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    input_schema: Value,
    frame_id: String,
}

#[derive(Deserialize)]
struct Named {
    tools: Vec<Registered>,
}

/// All of its words are the page's.
#[derive(Clone)]
pub(crate) struct PageTool {
    /// As it is offered: with our prefix, in safe characters, and unique.
    pub(crate) name: String,
    registered: Registered,
    session: Session,
}

/// The tools of one tab. While nothing changes, keeping them costs no round trip.
#[derive(Default)]
pub(crate) struct PageTools {
    tools: Vec<PageTool>,
    watched: Vec<(Session, Events<RawEvent>)>,
    is_unsupported: bool,
}

impl PageTools {
    pub(crate) fn list(&self) -> &[PageTool] {
        &self.tools
    }

    pub(crate) async fn refresh(&mut self, page: &Page) {
        if self.is_unsupported {
            return;
        }
        let sessions = page.frame_sessions();
        let is_current = |session: &Session| sessions.iter().any(|one| one.id() == session.id());
        self.watched.retain(|(session, _)| is_current(session));
        self.tools.retain(|tool| is_current(&tool.session));
        let mut to_ask = self.take_unreported();
        for session in sessions {
            if self.watched.iter().all(|(watched, _)| watched.id() != session.id()) {
                let news = session.raw_events(EventOptions::new().only(CHANGES));
                self.watched.push((session.clone(), news));
                to_ask.push(session);
            }
        }
        for answer in futures::future::join_all(to_ask.iter().map(ask_for_tools)).await {
            self.is_unsupported |=
                answer.is_err_and(|error| error.kind() == client::ErrorKind::Unsupported);
        }
        if self.is_unsupported {
            self.watched.clear();
        }
        self.take_unreported();
    }

    /// Returns the sessions whose tools must be listed again.
    fn take_unreported(&mut self) -> Vec<Session> {
        let mut to_ask = Vec::new();
        let mut watched = std::mem::take(&mut self.watched);
        for (session, news) in &mut watched {
            let mut is_told = true;
            while let Some(event) = news.try_recv() {
                is_told &= event.and_then(|event| self.apply(&event, session)).unwrap_or(false);
            }
            to_ask.extend((!is_told).then(|| session.clone()));
        }
        self.watched = watched;
        to_ask
    }

    /// Returns whether the list is complete after this event.
    fn apply(&mut self, event: &RawEvent, session: &Session) -> client::Result<bool> {
        if event.method().starts_with("WebMCP.") {
            for named in event.params::<Named>()?.tools {
                let is_it =
                    |tool: &Registered| tool.name == named.name && tool.frame_id == named.frame_id;
                self.tools.retain(|tool| !is_it(&tool.registered));
                if event.method() == "WebMCP.toolsAdded" {
                    self.add(named, session);
                }
            }
            return Ok(true);
        }
        let params: Value = event.params()?;
        let frame = params["frame"]["id"].as_str().or(params["frameId"].as_str());
        let is_the_top = frame == session.target_id().map(|id| id.as_str());
        let has_gone = |tool: &PageTool| is_the_top || Some(&*tool.registered.frame_id) == frame;
        self.tools.retain(|tool| tool.session.id() != session.id() || !has_gone(tool));
        // A page that comes back from the cache has its tools still, and does not say so.
        Ok(params["type"] != "BackForwardCacheRestore")
    }

    fn add(&mut self, registered: Registered, session: &Session) {
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let room = MAX_NAME_CHARS - PREFIX.len() - "_99".len();
        let base: String = registered.name.chars().take(room).map(safe).collect();
        let suffixes = std::iter::once(String::new()).chain((2..).map(|count| format!("_{count}")));
        let mut names = suffixes.map(|suffix| format!("{PREFIX}{base}{suffix}"));
        let name = names.find(|name| self.tools.iter().all(|tool| tool.name != *name));
        if let Some(name) = name.filter(|_| self.tools.len() < MAX_TOOLS) {
            self.tools.push(PageTool { name, registered, session: session.clone() });
        }
    }
}

/// Enabling the domain makes it tell of the tools that the session's top frame has already.
async fn ask_for_tools(session: &Session) -> client::Result<Value> {
    session.send_raw("WebMCP.disable", &json!({})).forget();
    session.with_timeout(LISTING_TIMEOUT).send_raw("WebMCP.enable", &json!({})).await
}

impl PageTool {
    pub(crate) fn own_name(&self) -> &str {
        &self.registered.name
    }

    pub(crate) fn description(&self) -> String {
        self.registered.description.chars().take(MAX_DESCRIPTION_CHARS).collect()
    }

    /// A client may drop every tool over one whose schema is not of an object.
    pub(crate) fn schema(&self) -> Value {
        let schema = &self.registered.input_schema;
        let mut properties = schema["properties"].as_object().into_iter().flatten();
        let mut required = schema["required"].as_array().into_iter().flatten();
        let is_sound = schema["type"] == "object"
            && schema.get("properties").is_none_or(Value::is_object)
            && schema.get("required").is_none_or(Value::is_array)
            && properties.all(|(_, property)| property.is_object())
            && required.all(Value::is_string)
            && schema.to_string().len() <= MAX_SCHEMA_BYTES;
        let Some(mut members) = schema.as_object().filter(|_| is_sound).cloned() else {
            return json!({ "type": "object" });
        };
        // Models' APIs refuse these at the top, and with that every other tool.
        let branches = ["anyOf", "oneOf", "allOf", "not", "enum"].map(|word| members.remove(word));
        let mut flat = Value::Object(members);
        for branch in branches.iter().flatten().filter_map(Value::as_array).flatten() {
            for (name, property) in branch["properties"].as_object().into_iter().flatten() {
                let known = &mut flat["properties"][name];
                let differs = !property.is_object() || !(known.is_null() || known == property);
                *known = if differs { json!({}) } else { property.clone() };
            }
        }
        flat
    }

    /// Gives what the page's function returned, or nothing if that has opened a dialog.
    pub(crate) async fn call(
        &self,
        page: &Page,
        input: Value,
        timeout: Duration,
    ) -> Result<Option<Value>> {
        if let Some(dialog) = page.dialog() {
            return Err(Error::failed(format!("a {dialog} is open; answer it first")));
        }
        let dialog_opens = async {
            while page.dialog().is_none() {
                tokio::time::sleep(DIALOG_POLL_INTERVAL).await;
            }
        };
        tokio::select! {
            output = self.invoke(input, timeout) => output.map(Some),
            () = dialog_opens => Ok(None),
        }
    }

    async fn invoke(&self, input: Value, timeout: Duration) -> Result<Value> {
        let session = self.session.with_timeout(timeout);
        let mut responses = session.raw_events(EventOptions::new().only(["WebMCP.toolResponded"]));
        let mut params = json!({ "frameId": self.registered.frame_id, "input": input });
        match &self.registered.tool_id {
            Some(id) => params["toolId"] = id.clone(),
            None => params["toolName"] = self.own_name().into(),
        }
        let invocation = session.send_raw("WebMCP.invokeTool", &params).await?;
        let response = async {
            while let Some(event) = responses.recv().await {
                let response: Value = event?.params()?;
                if response["invocationId"] == invocation["invocationId"] {
                    return Ok(response);
                }
            }
            Err(session.ended().await)
        };
        let Ok(response) = tokio::time::timeout(timeout, response).await else {
            session.send_raw("WebMCP.cancelInvocation", &invocation).forget();
            let message = format!("the page's tool did not answer within {timeout:.0?}");
            return Err(Error::new(ErrorKind::Timeout, message));
        };
        output_of(response?)
    }
}

fn output_of(mut response: Value) -> Result<Value> {
    if response["status"] == "Completed" && response["output"]["isError"] != true {
        return Ok(response["output"].take());
    }
    let causes =
        [&response["exception"]["description"], &response["errorText"], &response["output"]];
    let cause = causes.into_iter().find(|cause| !cause.is_null() && *cause != "");
    let cause = cause.unwrap_or(&response["status"]);
    let words = cause.as_str().map_or_else(|| cause.to_string(), str::to_owned);
    let words = axref_page::snapshot::quote(&words);
    Err(Error::failed(format!("the page's tool failed, in its own words: {words}")))
}
