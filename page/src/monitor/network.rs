//! The log of requests.

use std::collections::VecDeque;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use super::Tick;
use super::console::bounded;
use crate::client::{Value, json};
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, Page, Result, Session, text_of};

const REQUESTS_KEPT: usize = 1000;
/// The kinds whose arrival changes what a page shows.
const AWAITED_KINDS: [&str; 5] = ["document", "fetch", "script", "stylesheet", "xhr"];

/// One request, as far as it had come when it was listed. Credentials in it are masked.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// Its place among this page's requests, from 1.
    pub number: u64,
    /// The HTTP method.
    pub method: String,
    /// The address. Each hop of a redirect is a request of its own.
    pub url: String,
    /// `document`, `fetch`, `xhr`, `script`, `image` and so on.
    pub kind: String,
    /// The headers that the page set.
    pub headers: Vec<(String, String)>,
    /// What was posted, if it is text of at most 64 KiB.
    pub body: Option<String>,
    /// The HTTP status, once there is a response.
    pub status: Option<u16>,
    /// The headers of the response.
    pub response_headers: Vec<(String, String)>,
    /// Why it failed, such as `net::ERR_CONNECTION_REFUSED`.
    pub failure: Option<String>,
    /// Whether it has ended, well or badly.
    pub finished: bool,
    /// Whether it belongs to the document that the tab shows now.
    pub is_current: bool,
}

pub(super) struct Entry {
    request: Request,
    id: String,
    session: Session,
    started_at: Tick,
}

#[derive(Default)]
pub(crate) struct Log {
    entries: VecDeque<Entry>,
    count: u64,
    pub(crate) last_activity: Tick,
}

impl Page {
    /// The latest 1,000 requests, oldest first, from all frames.
    pub fn requests(&self) -> Vec<Request> {
        let state = self.0.monitor.state();
        state.network.entries.iter().map(|entry| masked(&entry.request, &state.secrets)).collect()
    }

    /// The body of a response, fetched from the browser while it still holds it. Nothing in it is
    /// masked; see [`mask_secrets`](Self::mask_secrets).
    pub async fn response_body(&self, request: &Request) -> Result<Vec<u8>> {
        let missing = |why: &str| {
            Error::new(
                ErrorKind::NotFound,
                format!("request {} has no body: {why}", request.number),
            )
        };
        let call = {
            let state = self.0.monitor.state();
            let mut entries = state.network.entries.iter();
            let entry = entries.find(|entry| entry.request.number == request.number);
            let entry = entry.ok_or_else(|| missing("it has left the log"))?;
            if entry.id.is_empty() {
                return Err(missing("it was redirected"));
            }
            entry.session.send_raw("Network.getResponseBody", &json!({ "requestId": entry.id }))
        };
        let gone = |_| missing("it failed, is unfinished, or the browser has let go of it");
        let reply = self.unless_dialog(async { call.await.map_err(gone) }).await?;
        let body = text_of(&reply["body"]);
        Ok(match reply["base64Encoded"].as_bool() {
            Some(true) => BASE64_STANDARD.decode(body).map_err(|_| missing("it is not base64"))?,
            _ => body.into_bytes(),
        })
    }

    /// Masks the credentials in a body as the request log does, before it goes to a log or a model.
    pub fn mask_secrets(&self, body: &str) -> String {
        self.0.monitor.state().secrets.mask_body(body)
    }
}

fn masked(request: &Request, secrets: &Secrets) -> Request {
    let mut request = request.clone();
    request.url = secrets.mask_url(&request.url);
    request.body = request.body.map(|body| secrets.mask_body(&body));
    for (name, value) in request.headers.iter_mut().chain(&mut request.response_headers) {
        *value = secrets.mask_header(name, value);
    }
    request
}

fn headers(message: &Value) -> Vec<(String, String)> {
    let all = message["headers"].as_object().into_iter().flatten();
    all.map(|(name, value)| (name.clone(), bounded(&text_of(value)))).collect()
}

impl Entry {
    pub(super) fn session_id(&self) -> Option<&str> {
        self.session.id()
    }

    fn respond(&mut self, response: &Value) {
        self.request.status = response["status"].as_u64().and_then(|status| status.try_into().ok());
        self.request.response_headers = headers(response);
    }
}

impl Log {
    /// Whether any request that matters to the page, begun in this span, is still under way.
    pub(crate) fn awaits(&self, after: Tick, until: Tick) -> bool {
        let recent = self.entries.iter().rev().take_while(|entry| entry.started_at > after);
        recent.filter(|entry| entry.started_at <= until).any(|Entry { request, .. }| {
            !request.finished && AWAITED_KINDS.contains(&&*request.kind)
        })
    }

    /// Whether a document that was answered with content has been dropped, as a download is.
    pub(crate) fn dropped_document(&self, after: Tick) -> bool {
        let mut recent = self.entries.iter().rev().take_while(|entry| entry.started_at > after);
        recent.any(|Entry { request, .. }| {
            (&*request.kind, request.status, request.failure.as_deref())
                == ("document", Some(200), Some("net::ERR_ABORTED"))
        })
    }

    pub(crate) fn unfinished(&self) -> usize {
        self.entries.iter().filter(|entry| !entry.request.finished).count()
    }

    /// A document's request has its loader's id.
    pub(crate) fn document(&self, loader: &str) -> Option<&Request> {
        self.entries.iter().rfind(|entry| entry.id == loader).map(|entry| &entry.request)
    }

    /// Chrome says nothing more of a request whose document or frame has gone.
    pub(super) fn abandon(&mut self, chosen: impl Fn(&Entry) -> bool) {
        for entry in
            self.entries.iter_mut().filter(|entry| !entry.request.finished && chosen(entry))
        {
            entry.request.finished = true;
        }
    }

    pub(super) fn begin_document(&mut self, loader: &str) {
        self.abandon(|entry| entry.id != loader);
        self.entries.iter_mut().for_each(|entry| entry.request.is_current = entry.id == loader);
    }

    pub(super) fn take(&mut self, session: &Session, method: &str, event: &Value, now: Tick) {
        let id = text_of(&event["requestId"]);
        let known = self.entries.iter_mut().rfind(|entry| entry.id == id);
        match (method, known) {
            ("Network.requestWillBeSent", known) => {
                if let Some(hop) = known {
                    hop.respond(&event["redirectResponse"]);
                    (hop.request.finished, hop.id) = (true, String::new());
                }
                self.begin(session, id, event, now);
            }
            ("Network.responseReceived", Some(entry)) => entry.respond(&event["response"]),
            ("Network.loadingFinished" | "Network.loadingFailed", Some(entry)) => {
                entry.request.failure = event["errorText"].as_str().map(str::to_owned);
                // A cross-site frame's document begins in its parent's session and ends in its own.
                (entry.request.finished, entry.session) = (true, session.clone());
            }
            _ => return,
        }
        self.last_activity = now;
    }

    fn begin(&mut self, session: &Session, id: String, event: &Value, now: Tick) {
        let sent = &event["request"];
        if sent["url"].as_str().is_some_and(|url| url.starts_with("data:")) {
            return;
        }
        self.count += 1;
        let request = Request {
            number: self.count,
            method: text_of(&sent["method"]),
            url: bounded(&text_of(&sent["url"])),
            kind: text_of(&event["type"]).to_ascii_lowercase(),
            headers: headers(sent),
            body: sent["postData"].as_str().map(str::to_owned),
            is_current: true,
            ..Request::default()
        };
        if self.entries.len() == REQUESTS_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry { request, id, session: session.clone(), started_at: now });
    }
}
