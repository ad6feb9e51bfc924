//! The log of requests.

use std::collections::VecDeque;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::time::Instant;

use super::Tick;
use super::capacity::{Dropped, make_room};
use super::event::{Source, SourceKind};
use super::sessions::MAX_POST_BYTES;
use crate::cdp::network;
use crate::client::Value;
use crate::client::serde_json::Map;
use crate::redact::Redactor;
use crate::text::bounded;
use crate::updates::{Publisher, Updates};
use crate::{Request, Session, SocketMessage};

/// The kinds whose arrival changes what a page shows.
const AWAITED_KINDS: [&str; 5] = ["document", "fetch", "script", "stylesheet", "xhr"];
const SOCKET: &str = "websocket";
const MESSAGES_KEPT: usize = 100;
const TEXT_OPCODE: f64 = 1.0;

struct Entry {
    request: Request,
    /// A hop of a redirect has passed its id on to the next.
    id: Option<String>,
    session: Session,
    started_at: Tick,
    responded_at: Tick,
}

pub(crate) struct RequestLog {
    entries: VecDeque<Entry>,
    count: u64,
    dropped: Dropped,
    redactor: Redactor,
    last_activity: Tick,
    last_active: Instant,
    streams: Publisher<Request>,
}

impl Entry {
    fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    /// For [`make_room`].
    fn sort(&self) -> usize {
        let Request { kind, method, status, failure, finished, .. } = &self.request;
        let is_from_a_script = matches!(&**kind, "fetch" | "xhr");
        let has_failed = failure.is_some() || *status >= Some(400);
        let sorts = [
            kind == "document",
            !finished,
            has_failed && is_from_a_script,
            has_failed,
            method != "GET",
            is_from_a_script,
        ];
        sorts.iter().position(|holds| *holds).unwrap_or(sorts.len())
    }

    fn respond(&mut self, status: i64, received: &Map<String, Value>, now: Tick) {
        self.responded_at = now;
        self.request.status = status.try_into().ok();
        self.request.response_headers = headers(received);
    }

    fn finish(&mut self, streams: &Publisher<Request>) {
        if !std::mem::replace(&mut self.request.finished, true) {
            self.request.duration = self.request.started.and_then(|start| start.elapsed().ok());
            streams.publish(&self.request);
        }
    }
}

impl RequestLog {
    pub(super) fn new(redactor: Redactor) -> Self {
        Self {
            entries: VecDeque::new(),
            count: 0,
            dropped: Dropped::default(),
            redactor,
            last_activity: 0,
            last_active: Instant::now(),
            streams: Publisher::default(),
        }
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.entries.iter().map(|entry| entry.request.clone()).collect()
    }

    pub(crate) fn dropped(&self) -> Dropped {
        self.dropped
    }

    pub(crate) fn get(&self, number: u64) -> Option<&Request> {
        self.entries.iter().map(|entry| &entry.request).rfind(|request| request.number == number)
    }

    /// The wanted request that was the first to get its response after `since`.
    pub(crate) fn first_response(
        &self,
        since: Tick,
        is_wanted: impl Fn(&Request) -> bool,
    ) -> Option<&Request> {
        let wanted =
            self.entries.iter().filter(|one| one.responded_at > since && is_wanted(&one.request));
        wanted.min_by_key(|entry| entry.responded_at).map(|entry| &entry.request)
    }

    /// When a request last began, was answered or ended, or else when the log did.
    pub(crate) fn last_active(&self) -> Instant {
        self.last_active
    }

    pub(super) fn subscribe(&mut self) -> Updates<Request> {
        self.streams.subscribe()
    }

    pub(super) fn end_log(&mut self) {
        self.streams.end();
    }

    /// The session and id by which to ask for a body, or why there is none.
    pub(crate) fn body_source(&self, number: u64) -> Result<(Session, String), &'static str> {
        let entry = self.entries.iter().find(|entry| entry.request.number == number);
        let entry = entry.ok_or("it has left the log")?;
        Ok((entry.session.clone(), entry.id.clone().ok_or("it was redirected")?))
    }

    pub(crate) fn last_activity(&self) -> Tick {
        self.last_activity
    }

    /// Whether any request that matters to the page, begun in this span, is still under way.
    /// An event stream that has begun to come does not count.
    pub(crate) fn awaits(&self, after: Tick, until: Tick) -> bool {
        self.under_way(after, until).any(|request| !request.is_event_stream())
    }

    pub(crate) fn awaits_stream(&self, after: Tick, until: Tick) -> bool {
        self.under_way(after, until).any(Request::is_event_stream)
    }

    fn under_way(&self, after: Tick, until: Tick) -> impl Iterator<Item = &Request> {
        let in_span = self.since(after).filter(move |entry| entry.started_at <= until);
        in_span
            .map(|entry| &entry.request)
            .filter(|one| !one.finished && AWAITED_KINDS.contains(&&*one.kind))
    }

    /// Whether a document that was answered with content has been dropped, as a download is.
    pub(crate) fn dropped_document(&self, after: Tick) -> bool {
        self.since(after).any(|Entry { request, .. }| {
            request.kind == "document"
                && request.status == Some(200)
                && request.failure.as_deref() == Some("net::ERR_ABORTED")
        })
    }

    pub(crate) fn unfinished(&self) -> usize {
        let is_open = |request: &&Request| !request.finished && request.kind != SOCKET;
        self.entries.iter().map(|entry| &entry.request).filter(is_open).count()
    }

    /// A document's request has its loader's id.
    pub(crate) fn document(&self, loader: &str) -> Option<&Request> {
        self.entries.iter().rfind(|entry| entry.has_id(loader)).map(|entry| &entry.request)
    }

    /// The methods of a document's request, and of those for documents since.
    pub(crate) fn methods_from(&self, loader: &str) -> impl Iterator<Item = &str> {
        let start = self.entries.iter().rposition(|entry| entry.has_id(loader));
        let later = self.entries.range(start.unwrap_or(self.entries.len())..);
        later.filter(|one| one.request.kind == "document").map(|one| &*one.request.method)
    }

    /// Chrome says nothing more of a request whose frame or worker has gone.
    pub(super) fn abandon_session(&mut self, session: &Session) {
        for entry in self.entries.iter_mut().filter(|entry| entry.session.id() == session.id()) {
            entry.finish(&self.streams);
        }
    }

    /// Chrome says nothing more of a request whose document has gone.
    pub(super) fn begin_document(&mut self, loader: &str) {
        self.dropped.current = 0;
        for entry in &mut self.entries {
            entry.request.is_current = entry.has_id(loader);
            if !entry.request.is_current {
                entry.finish(&self.streams);
            }
        }
    }

    pub(super) fn begin(&mut self, source: &Source, event: network::RequestWillBeSent, now: Tick) {
        self.note_activity(now);
        if let Some(hop) = find(&mut self.entries, &event.request_id) {
            event.redirect_response.inspect(|it| hop.respond(it.status, &it.headers, now));
            hop.finish(&self.streams);
            hop.id = None;
        }
        let sent = event.request;
        if sent.url.starts_with("data:") {
            return;
        }
        // A worker's script begins here and ends in the worker's session, which we may never see.
        let is_worker_script = event.loader_id.is_empty()
            && source.kind != SourceKind::Worker
            && event.r#type == Some(network::ResourceType::Script);
        let request = Request {
            url: bounded(&sent.url),
            kind: event.r#type.map_or("", |kind| kind.as_str()).to_ascii_lowercase(),
            headers: headers(&sent.headers),
            body: sent.post_data_entries.and_then(posted_text),
            method: sent.method,
            finished: is_worker_script,
            ..Request::default()
        };
        self.add(&source.session, event.request_id, request, now);
    }

    pub(super) fn open_socket(
        &mut self,
        session: &Session,
        socket: network::WebSocketCreated,
        now: Tick,
    ) {
        let (url, method, kind) = (bounded(&socket.url), "GET".to_owned(), SOCKET.to_owned());
        self.add(
            session,
            socket.request_id,
            Request { url, method, kind, ..Request::default() },
            now,
        );
    }

    pub(super) fn accept_socket(
        &mut self,
        answer: &network::WebSocketHandshakeResponseReceived,
        now: Tick,
    ) {
        let Some(entry) = find(&mut self.entries, &answer.request_id) else { return };
        entry.respond(answer.response.status, &answer.response.headers, now);
    }

    pub(super) fn add_message(&mut self, id: &str, is_sent: bool, frame: &network::WebSocketFrame) {
        let Some(Entry { request, .. }) = find(&mut self.entries, id) else { return };
        let number = request.messages.last().map_or(1, |last| last.number + 1);
        if request.messages.len() == MESSAGES_KEPT {
            request.messages.remove(0);
        }
        let text = (frame.opcode == TEXT_OPCODE).then(|| bounded(&frame.payload_data));
        request.messages.push(SocketMessage { number, is_sent, text });
    }

    fn add(&mut self, session: &Session, id: String, request: Request, now: Tick) {
        self.count += 1;
        let request = Request {
            number: self.count,
            is_current: true,
            started: Some(SystemTime::now()),
            redactor: self.redactor.clone(),
            ..request
        };
        if request.finished {
            self.streams.publish(&request);
        }
        if let Some(old) = make_room(&mut self.entries, Entry::sort) {
            self.dropped.add(old.request.is_current);
        }
        let session = session.clone();
        self.entries.push_back(Entry {
            request,
            id: Some(id),
            session,
            started_at: now,
            responded_at: 0,
        });
    }

    pub(super) fn respond(&mut self, event: &network::ResponseReceived, now: Tick) {
        let Some(entry) = find(&mut self.entries, &event.request_id) else { return };
        entry.respond(event.response.status, &event.response.headers, now);
        self.note_activity(now);
    }

    pub(super) fn end(&mut self, session: &Session, id: &str, failure: Option<String>, now: Tick) {
        let Some(entry) = find(&mut self.entries, id) else { return };
        entry.request.failure = failure.or(entry.request.failure.take());
        entry.finish(&self.streams);
        // A cross-site frame's document begins in its parent's session and ends in its own.
        entry.session = session.clone();
        self.note_activity(now);
    }

    fn note_activity(&mut self, now: Tick) {
        self.last_activity = now;
        self.last_active = Instant::now();
    }

    fn since(&self, after: Tick) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().take_while(move |entry| entry.started_at > after)
    }
}

fn find<'a>(entries: &'a mut VecDeque<Entry>, id: &str) -> Option<&'a mut Entry> {
    entries.iter_mut().rfind(|entry| entry.has_id(id))
}

fn headers(all: &Map<String, Value>) -> Vec<(String, String)> {
    let text = |value: &Value| bounded(value.as_str().unwrap_or_default());
    all.iter().map(|(name, value)| (name.clone(), text(value))).collect()
}

/// A part that is a file has no bytes, and is left out.
fn posted_text(parts: Vec<network::PostDataEntry>) -> Option<String> {
    let parts = parts.into_iter().filter_map(|part| BASE64_STANDARD.decode(part.bytes?).ok());
    let bytes: Vec<u8> = parts.flatten().collect();
    String::from_utf8(bytes).ok().filter(|text| (1..=MAX_POST_BYTES as usize).contains(&text.len()))
}
