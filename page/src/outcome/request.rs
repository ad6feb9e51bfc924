use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::redact::{Redact, Redactor, masked_debug};

/// One request, as far as it had come when it was listed. Only its `Debug` form is masked.
#[derive(Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// Its place among this page's requests, from 1.
    pub number: u64,
    /// The HTTP method.
    pub method: String,
    /// The address. Each hop of a redirect is a request of its own.
    pub url: String,
    /// `document`, `fetch`, `xhr`, `script`, `image`, `websocket` and so on.
    pub kind: String,
    /// The headers that the page set.
    pub headers: Vec<(String, String)>,
    /// What was posted, if it is text of at most 64 KiB.
    pub body: Option<String>,
    /// The HTTP status, once there is a response.
    pub status: Option<u16>,
    /// The headers of the response.
    pub response_headers: Vec<(String, String)>,
    /// A WebSocket's latest 100 messages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<SocketMessage>,
    /// Why it failed, such as `net::ERR_CONNECTION_REFUSED`.
    pub failure: Option<String>,
    /// Whether it has ended, well or badly.
    pub finished: bool,
    /// Whether it belongs to the document that the tab shows now.
    pub is_current: bool,
    /// When we heard that it had begun, by this machine's clock.
    #[serde(skip)]
    pub started: Option<SystemTime>,
    /// How long after that we heard that it had ended.
    #[serde(skip)]
    pub duration: Option<Duration>,
    #[serde(skip)]
    pub(crate) redactor: Redactor,
}

masked_debug!(Request: number method url kind headers body status response_headers messages failure finished is_current started duration);

/// A message on a WebSocket. Its `Debug` form leaves the text out.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct SocketMessage {
    /// Its place among the socket's messages, from 1.
    pub number: u64,
    /// Whether the page sent it, and did not receive it.
    pub is_sent: bool,
    /// Its first 4 KiB, unless it is binary.
    pub text: Option<String>,
}

impl std::fmt::Debug for SocketMessage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SocketMessage").field("number", &self.number).finish_non_exhaustive()
    }
}

impl Request {
    pub(crate) fn is_event_stream(&self) -> bool {
        has_type(&self.response_headers, "text/event-stream")
    }
}

fn has_type(headers: &[(String, String)], wanted: &str) -> bool {
    let mut types = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    types.any(|(_, value)| value.starts_with(wanted))
}

impl Redact for Request {
    fn redact(&mut self, redactor: &Redactor) {
        self.url = redactor.url(&self.url);
        let is_form = has_type(&self.headers, "application/x-www-form-urlencoded");
        if let Some(body) = &mut self.body {
            // Some libraries send JSON under a form's type.
            let is_form = is_form && !body.starts_with(['{', '[']);
            *body = if is_form { redactor.url(body) } else { redactor.body(body) };
        }
        for text in self.messages.iter_mut().filter_map(|message| message.text.as_mut()) {
            // STOMP and its like have headers in the message.
            let line = |line: &str| match line.split_once(':') {
                Some((name, value))
                    if name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'-') =>
                {
                    format!("{name}:{}", redactor.header(name, value))
                }
                _ => line.to_owned(),
            };
            *text = Vec::from_iter(redactor.body(text).split('\n').map(line)).join("\n");
        }
        for (name, value) in self.headers.iter_mut().chain(&mut self.response_headers) {
            *value = redactor.header(name, value);
        }
    }
}
