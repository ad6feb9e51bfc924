//! Tools that read the console and the requests.

use axref_page::{ConsoleMessage, Level, Request};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::reading::slashed;
use super::{Count, Info, Tool};
use crate::reply::inline;
use crate::{Error, ErrorKind, Reply, Result, Toolbox};

const MAX_INLINE_BODY_BYTES: usize = 100_000;

pub(super) fn lines_or(lines: impl Iterator<Item = String>, nothing: &str) -> String {
    let text = lines.collect::<Vec<_>>().join("\n");
    if text.is_empty() { nothing.to_owned() } else { text }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, Default)]
#[serde(rename_all = "lowercase")]
pub(super) enum Gravity {
    Error,
    Warning,
    #[default]
    Info,
    Debug,
}

/// List console messages and uncaught errors.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ConsoleMessages {
    /// The least grave to include; info by default
    #[serde(default)]
    level: Gravity,
    /// Those of earlier pages too
    #[serde(default)]
    all: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for ConsoleMessages {
    const INFO: Info = Info::new("console_messages", "console --level error", &[]).read_only();

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let least = match self.level {
            Gravity::Error => Level::Error,
            Gravity::Warning => Level::Warning,
            Gravity::Info => Level::Info,
            Gravity::Debug => Level::Debug,
        };
        let mut messages = tools.page().await?.console();
        messages.retain(|message| message.level >= least && (self.all || message.is_current));
        let line = |message: &ConsoleMessage| {
            let place = Some(&message.url)
                .filter(|url| !url.is_empty())
                .map(|url| format!(" @ {}:{}", inline(url), message.line.unwrap_or(0)));
            format!(
                "[{}] {}{}",
                format!("{:?}", message.level).to_uppercase(),
                inline(&message.text),
                place.unwrap_or_default()
            )
        };
        let text = lines_or(messages.iter().map(line), "No messages");
        tools.divert(Reply::listing(json!(messages), text), self.filename)
    }
}

fn summary(request: &Request) -> String {
    let state = match (&request.failure, request.status) {
        (Some(failure), None) => format!("[FAILED] {failure}"),
        (_, Some(status)) => format!("[{status}]"),
        (None, None) => "[pending]".to_owned(),
    };
    format!("{}. [{}] {} => {state}", request.number, inline(&request.method), inline(&request.url))
}

/// List the requests of the page, numbered, with their status.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NetworkRequests {
    /// Also images, scripts and the like that loaded well
    #[serde(default)]
    r#static: bool,
    /// A regex for the address
    filter: Option<String>,
    /// Those of earlier pages too
    #[serde(default)]
    all: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for NetworkRequests {
    const INFO: Info = Info::new("network_requests", "requests --filter /api/", &[]).read_only();

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let compile = |filter: String| {
            let flagged = slashed(&filter).filter(|_| !filter.ends_with('/'));
            Regex::new(&flagged.unwrap_or(filter)).map_err(|error| {
                Error::invalid(format!("the filter is not a valid regex: {error}"))
            })
        };
        let filter = self.filter.map(compile).transpose()?;
        let mut requests = tools.page().await?.requests();
        requests.retain(|request| {
            let is_static = !matches!(&*request.kind, "document" | "fetch" | "xhr" | "eventsource")
                && request.status.is_some_and(|status| status < 400);
            (self.all || request.is_current)
                && (self.r#static || !is_static)
                && filter.iter().all(|filter| filter.is_match(&request.url))
        });
        let text = lines_or(requests.iter().map(summary), "No requests");
        tools.divert(Reply::listing(json!(requests), text), self.filename)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Part {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

/// Show the headers or a body of one request. Credentials are masked.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NetworkRequest {
    /// Its number in the list of requests
    index: Count,
    /// Only this part; a response body is shown only this way
    part: Option<Part>,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for NetworkRequest {
    const INFO: Info =
        Info::new("network_request", "request 3 response-body", &["index", "part"]).read_only();

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let page = tools.page().await?;
        let missing = || {
            Error::new(
                ErrorKind::Target,
                format!("there is no request {}; list the requests first", self.index.0),
            )
        };
        let request = page
            .requests()
            .into_iter()
            .find(|request| request.number == self.index.0 as u64)
            .ok_or_else(missing)?;
        let headers = |all: &[(String, String)]| {
            lines_or(all.iter().map(|(name, value)| inline(&format!("{name}: {value}"))), "(none)")
        };
        let body = request.body.as_deref().map_or("(none)".to_owned(), inline);
        let reply = match self.part {
            Some(Part::RequestHeaders) => {
                Reply::listing(json!(request.headers), headers(&request.headers))
            }
            Some(Part::ResponseHeaders) => {
                Reply::listing(json!(request.response_headers), headers(&request.response_headers))
            }
            Some(Part::RequestBody) => Reply::listing(json!(request.body), body),
            Some(Part::ResponseBody) => {
                let bytes = page.response_body(&request).await?;
                return match str::from_utf8(&bytes).map(|text| page.mask_secrets(text)) {
                    Ok(text) if self.filename.is_none() && text.len() <= MAX_INLINE_BODY_BYTES => {
                        Ok(Reply::listing(json!(text), inline(&text)))
                    }
                    Ok(text) => tools.save(
                        self.filename.as_deref(),
                        "txt",
                        tools.secrets.hide(text).as_bytes(),
                    ),
                    Err(_) => tools.save(self.filename.as_deref(), "bin", &bytes),
                };
            }
            None => {
                let (sent, received) =
                    (headers(&request.headers), headers(&request.response_headers));
                let text = format!(
                    "{}\n\nRequest headers\n{sent}\n\nRequest body\n{body}\n\nResponse headers\n{received}",
                    summary(&request)
                );
                Reply::listing(json!(request), text)
            }
        };
        tools.divert(reply, self.filename)
    }
}
