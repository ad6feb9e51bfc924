//! Tools that read the console and the requests.

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::snapshot::slashed;
use crate::config::Level;
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Destination, Report, RequestPart};
use crate::session::Context;
use crate::{Error, ErrorKind, Result};

const MAX_INLINE_BODY_BYTES: usize = 100_000;

/// List console messages and uncaught errors.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ConsoleMessages {
    /// The least grave to include; info by default
    #[serde(default)]
    level: Level,
    /// Those of earlier pages too
    #[serde(default)]
    all: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for ConsoleMessages {
    const INFO: Info = Info::new("console_messages", "console --level error", &[]).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let least = self.level.into();
        let page = context.page().await?;
        let (mut messages, dropped) = (page.console(), page.dropped_messages(least));
        messages.retain(|message| message.level >= least && (self.all || message.is_current));
        let dropped = if self.all { dropped.total } else { dropped.current };
        Ok(Report::from(Answer::Console(messages, dropped)).save_if_named(self.filename))
    }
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

    async fn run(self, context: &mut Context) -> Result<Report> {
        let compile = |filter: String| {
            let flagged = slashed(&filter).filter(|_| !filter.ends_with('/'));
            Regex::new(&flagged.unwrap_or(filter)).map_err(|error| {
                Error::invalid(format!("the filter is not a valid regex: {error}"))
            })
        };
        let filter = self.filter.map(compile).transpose()?;
        let page = context.page().await?;
        let (mut requests, dropped) = (page.requests(), page.dropped_requests());
        requests.retain(|request| {
            let is_static = !matches!(
                &*request.kind,
                "document" | "fetch" | "xhr" | "eventsource" | "websocket"
            ) && request.status.is_some_and(|status| status < 400);
            (self.all || request.is_current)
                && (self.r#static || !is_static)
                && filter.iter().all(|filter| filter.is_match(&request.url))
        });
        let dropped = if self.all { dropped.total } else { dropped.current };
        Ok(Report::from(Answer::Requests(requests, dropped)).save_if_named(self.filename))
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

/// Show the headers or a body of one request, or a WebSocket's messages. Credentials are masked.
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

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let missing = || {
            Error::new(
                ErrorKind::Target,
                format!("the log has no request {}; list the requests first", self.index.0),
            )
        };
        let request = page
            .requests()
            .into_iter()
            .find(|request| request.number == self.index.0 as u64)
            .ok_or_else(missing)?;
        let part = match self.part {
            None => RequestPart::All,
            Some(Part::RequestBody | Part::ResponseBody) if request.kind == "websocket" => {
                RequestPart::All
            }
            Some(Part::RequestHeaders) => RequestPart::RequestHeaders,
            Some(Part::RequestBody) => RequestPart::RequestBody,
            Some(Part::ResponseHeaders) => RequestPart::ResponseHeaders,
            Some(Part::ResponseBody) => {
                return report_body(context, page.response_body(&request).await?, self.filename);
            }
        };
        Ok(Report::from(Answer::Request(Box::new(request), part)).save_if_named(self.filename))
    }
}

/// A body that is long, or is not text, goes to a file.
fn report_body(context: &Context, bytes: Vec<u8>, filename: Option<String>) -> Result<Report> {
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(binary) => {
            return Ok(context.files().save(filename.as_deref(), "bin", binary.as_bytes())?.into());
        }
    };
    let is_long = text.len() > MAX_INLINE_BODY_BYTES;
    let destination = filename.map(Destination::Named).or(is_long.then_some(Destination::Fresh));
    Ok(Report { destination, ..Answer::ResponseBody(text).into() })
}
