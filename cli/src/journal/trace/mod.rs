//! Keeps what each call did and how the page looked after it, for a person to read.

mod har;
mod html;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use axref_page::client::TargetId;
use axref_page::internal::{Redact, Redactor};
use axref_page::{
    ConsoleMessage, ImageFormat, Page, Request, ScreenshotOptions, Snapshot, Updates, View,
};
use serde_json::Value;

use crate::reply::answer::mask_snapshot;
use crate::reply::arguments::Hidden;
use crate::reply::report::{Report, Tree};
use crate::{Error, Reply};

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 200 << 20;
const MAX_TREE_CHARS: usize = 30_000;
const MAX_BODY_BYTES: usize = 10 << 20;
const MAX_MESSAGES_PER_STEP: usize = 200;
const MAX_PICTURE_SIDE: u32 = 1280;
const READ_TIMEOUT: Duration = Duration::from_secs(3);

/// A call that has ended.
pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) arguments: Value,
    pub(crate) hidden: Hidden,
    pub(crate) duration: Duration,
    pub(crate) error: Option<Error>,
}

struct TraceStep {
    call: Call,
    /// The address and the title.
    place: Vec<String>,
    /// The diff, or the start of a new page.
    tree: String,
    /// A JPEG, or why there is none.
    picture: Result<Vec<u8>, &'static str>,
    console: Vec<ConsoleMessage>,
    messages_left_out: usize,
}

struct Exchange {
    /// The index of the step during which it began.
    step: usize,
    request: Request,
    response_body: Option<Vec<u8>>,
}

struct Tab {
    id: Option<TargetId>,
    console: Updates<ConsoleMessage>,
    last: Option<Snapshot>,
}

/// It is masked again as it is written, with the secrets that are known by then.
pub(crate) struct Trace {
    started: SystemTime,
    steps: Vec<TraceStep>,
    tabs: Vec<Tab>,
    /// By the tab's place in `tabs`, and the request's number.
    exchanges: BTreeMap<(usize, u64), Exchange>,
    bytes: usize,
    steps_left_out: usize,
}

impl Trace {
    pub(crate) fn new(page: &Page) -> Self {
        Self {
            started: SystemTime::now(),
            steps: Vec::new(),
            tabs: vec![Tab::of(page)],
            exchanges: BTreeMap::new(),
            bytes: 0,
            steps_left_out: 0,
        }
    }

    pub(crate) async fn add(&mut self, call: Call, page: Option<&Page>, redactor: &Redactor) {
        if self.steps.len() == MAX_STEPS || self.bytes > MAX_BYTES {
            self.steps_left_out += 1;
            return;
        }
        let mut step = TraceStep {
            call,
            place: Vec::new(),
            tree: String::new(),
            picture: Err("no tab was open"),
            console: Vec::new(),
            messages_left_out: 0,
        };
        if let Some(page) = page {
            self.look(&mut step, &page.with_timeout(READ_TIMEOUT), redactor).await;
        }
        for tab in &mut self.tabs {
            let next = || tab.console.try_recv();
            step.console.extend(std::iter::from_fn(next).flatten());
        }
        step.drop_least_grave_messages();
        self.bytes += step.tree.len() + step.picture.as_ref().map_or(0, Vec::len);
        self.steps.push(step);
    }

    async fn look(&mut self, step: &mut TraceStep, page: &Page, redactor: &Redactor) {
        let known = self.tabs.iter().position(|tab| tab.id.as_ref() == page.session().target_id());
        let at = known.unwrap_or(self.tabs.len());
        if known.is_none() {
            self.tabs.push(Tab::of(page));
            step.console = page.console();
        }
        self.collect_requests(at, page).await;
        if let Some(dialog) = page.dialog() {
            step.tree = redactor.prose(&format!("A {dialog} is open"));
            step.picture = Err("a dialog was open");
            return;
        }
        let Ok(snapshot) = page.snapshot_view(&View::new()).await else {
            step.picture = Err("the page could not be read");
            return;
        };
        // A field that holds a password shows dots, so its snapshot and its picture are both safe.
        let shows_a_secret = mask_snapshot(snapshot.clone(), redactor).text() != snapshot.text();
        let options = ScreenshotOptions::new().format(ImageFormat::Jpeg).max_side(MAX_PICTURE_SIDE);
        step.picture = if shows_a_secret {
            Err("the page showed a secret")
        } else {
            page.screenshot(&options).await.map_err(|_| "the page did not draw in time")
        };
        let earlier = self.tabs[at].last.replace(snapshot.clone());
        let tree = change(earlier.as_ref(), &snapshot);
        let report = Report { location: page.location().await.ok(), tree, ..Report::default() };
        let reply = Reply::new(report, redactor);
        step.place = reply.page_lines();
        step.tree = reply.main_text();
    }

    async fn collect_requests(&mut self, tab: usize, page: &Page) {
        let mut requests = page.requests();
        requests.retain(|request| request.started >= Some(self.started));
        let deadline = tokio::time::Instant::now() + READ_TIMEOUT;
        for request in requests {
            let key = (tab, request.number);
            let earlier = self.exchanges.get(&key);
            if earlier.is_some_and(|earlier| earlier.request.finished) {
                continue;
            }
            let step = earlier.map_or(self.steps.len(), |earlier| earlier.step);
            let mut response_body = None;
            if request.finished && request.kind != "websocket" && self.bytes < MAX_BYTES {
                let body = tokio::time::timeout_at(deadline, page.response_body(&request)).await;
                response_body =
                    body.ok().and_then(Result::ok).filter(|body| body.len() <= MAX_BODY_BYTES);
            }
            self.bytes += request.url.len() + request.body.as_ref().map_or(0, String::len);
            self.bytes += response_body.as_ref().map_or(0, Vec::len);
            self.exchanges.insert(key, Exchange { step, request, response_body });
        }
    }

    /// The HTML file and the HAR.
    pub(crate) async fn finish(&mut self, page: Option<&Page>, redactor: &Redactor) -> [String; 2] {
        let is_it =
            |tab: &Tab| page.is_some_and(|page| tab.id.as_ref() == page.session().target_id());
        if let Some((at, page)) = self.tabs.iter().position(is_it).zip(page) {
            self.collect_requests(at, page).await;
        }
        let last = self.steps.len().saturating_sub(1);
        for exchange in self.exchanges.values_mut() {
            exchange.step = exchange.step.min(last);
            exchange.request.redact(redactor);
            if let Some(body) = &mut exchange.response_body
                && let Ok(text) = str::from_utf8(body)
            {
                // In code, what follows the word "password" is no password.
                let is_code = matches!(&*exchange.request.kind, "script" | "stylesheet");
                *body = if is_code { redactor.prose(text) } else { redactor.body(text) }.into();
            }
        }
        [html::write(self, redactor), har::write(self)]
    }
}

impl TraceStep {
    fn drop_least_grave_messages(&mut self) {
        self.messages_left_out = self.console.len().saturating_sub(MAX_MESSAGES_PER_STEP);
        let mut messages = Vec::from_iter(self.console.drain(..).enumerate());
        messages.sort_by_key(|(_, message)| std::cmp::Reverse(message.level));
        messages.truncate(MAX_MESSAGES_PER_STEP);
        messages.sort_by_key(|(at, _)| *at);
        self.console = messages.into_iter().map(|(_, message)| message).collect();
    }
}

impl Tab {
    fn of(page: &Page) -> Self {
        Self { id: page.session().target_id().cloned(), console: page.console_stream(), last: None }
    }
}

fn change(earlier: Option<&Snapshot>, now: &Snapshot) -> Option<Tree> {
    let diff = earlier.map(|earlier| now.diff(earlier));
    match diff.filter(|diff| diff.to_string().len() <= MAX_TREE_CHARS.min(now.text().len())) {
        Some(diff) => Some(Tree::Changes(diff)),
        None => now.view(&View::new().max_chars(MAX_TREE_CHARS)).ok().map(Tree::Page),
    }
}
