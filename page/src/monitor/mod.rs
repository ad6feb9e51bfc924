//! Follows the events of a tab and of its frames and workers.

mod console;
mod loading;
mod network;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::StreamExt;
use tokio::sync::watch;
use tokio::task::AbortHandle;

pub use self::console::{ConsoleMessage, Level};
use self::loading::Loading;
pub use self::network::Request;
use crate::client::{Call, EventOptions, Events, RawEvent, Value, json, serde_json};
use crate::route::{RequestFilter, Router};
use crate::secrets::Secrets;
use crate::{Dialog, Download, Result, Session, lock, text_of};

/// A tab that does not answer in this time is blocked, and the error should say so soon.
const START_TIMEOUT: Duration = Duration::from_secs(10);
const DOWNLOADS_KEPT: usize = 32;
const MAX_POST_BYTES: usize = 64 << 10;

/// A count of events, which orders them against an action's start.
pub(crate) type Tick = u64;

pub(crate) struct Monitor {
    state: Mutex<State>,
    changed: watch::Sender<()>,
    pump: OnceLock<AbortHandle>,
}

#[derive(Default)]
pub(crate) struct State {
    feeds: Vec<Feed>,
    /// Commands that every frame's session gets, now and when it appears.
    settings: BTreeMap<&'static str, Value>,
    pub(crate) now: Tick,
    pub(crate) loading: Loading,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) dialog_closed_at: Tick,
    pub(crate) chooser: Option<Chooser>,
    pub(crate) popup_at: Tick,
    pub(crate) downloads: VecDeque<(Tick, Download)>,
    pub(crate) dragged: Option<Value>,
    pub(crate) console: console::Log,
    pub(crate) network: network::Log,
    pub(crate) router: Router,
    pub(crate) secrets: Secrets,
}

struct Feed {
    session: Session,
    events: Events<RawEvent>,
    is_worker: bool,
}

#[derive(Clone)]
pub(crate) struct Chooser {
    pub(crate) at: Tick,
    pub(crate) session: Session,
    pub(crate) input: Value,
    pub(crate) multiple: bool,
}

impl Monitor {
    pub(crate) async fn start(tab: &Session, filter: Option<RequestFilter>) -> Result<Arc<Self>> {
        let mut state = State { router: Router::new(filter), ..State::default() };
        state.follow(tab.clone(), false);
        let frames = tab.send_raw("Page.getFrameTree", &json!({})).timeout(START_TIMEOUT);
        let monitor = Arc::new(Self {
            state: state.into(),
            changed: Default::default(),
            pump: OnceLock::new(),
        });
        let weak = Arc::downgrade(&monitor);
        let pump = std::future::poll_fn(move |cx| match weak.upgrade() {
            Some(monitor) if !monitor.take_events(Some(cx)).feeds.is_empty() => Poll::Pending,
            _ => Poll::Ready(()),
        });
        monitor.pump.get_or_init(|| tokio::spawn(pump).abort_handle());
        let frames = frames.await?;
        monitor.state().loading.begin_at(&frames["frameTree"]["frame"]);
        Ok(monitor)
    }

    /// The state after every event that has arrived, which is all that came before the last reply.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.take_events(None)
    }

    /// Waits until `check` finds something. The caller sets the deadline.
    pub(crate) async fn until<T>(&self, mut check: impl FnMut(&mut State) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = check(&mut self.state()) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    fn take_events(&self, mut cx: Option<&mut Context<'_>>) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        let (before, mut index) = (state.now, 0);
        while let Some(feed) = state.feeds.get_mut(index) {
            let next = match &mut cx {
                Some(cx) => feed.events.poll_next_unpin(cx),
                None => {
                    feed.events.try_recv().map_or(Poll::Pending, |event| Poll::Ready(Some(event)))
                }
            };
            match next {
                Poll::Ready(Some(Ok(event))) => {
                    let session = feed.session.clone();
                    state.take(&session, event.method(), &event.params().unwrap_or_default());
                }
                Poll::Ready(Some(Err(error))) => tracing::warn!(%error, "lost a page's events"),
                Poll::Ready(None) => state.drop_feed(index),
                Poll::Pending => index += 1,
            }
        }
        if state.now != before {
            self.changed.send_replace(());
        }
        state
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.pump.get().inspect(|pump| pump.abort());
    }
}

impl State {
    pub(crate) fn is_closed(&self) -> bool {
        self.feeds.first().is_none_or(|top| top.session.failure().is_some())
    }

    pub(crate) fn has_cross_site_frames(&self) -> bool {
        self.feeds.iter().skip(1).any(|feed| !feed.is_worker)
    }

    /// Sends a command to the tab and to each cross-site frame. The tab's call comes first.
    pub(crate) fn broadcast(&self, method: &str, params: &Value) -> Vec<Call<Value>> {
        let frames = self.feeds.iter().filter(|feed| !feed.is_worker);
        frames.map(|feed| feed.session.send_raw(method, params)).collect()
    }

    /// Like `broadcast`, and for frames that appear later too.
    pub(crate) fn set(&mut self, method: &'static str, params: Value) -> Vec<Call<Value>> {
        let calls = self.broadcast(method, &params);
        self.settings.insert(method, params);
        calls
    }

    /// Our own session to the same target, whose events we hear.
    pub(crate) fn session_beside(&self, other: &Session) -> Session {
        let mut ours = self.feeds.iter().map(|feed| &feed.session);
        ours.find(|session| session.target_id() == other.target_id()).unwrap_or(other).clone()
    }

    pub(crate) fn setting(&self, method: &str) -> Option<&Value> {
        self.settings.get(method)
    }

    fn follow(&mut self, session: Session, is_worker: bool) {
        let events = session.raw_events(EventOptions::new().lossless(true));
        let send = |method: &str, params: Value| session.send_raw(method, &params).forget();
        send("Runtime.enable", json!({}));
        send("Network.enable", json!({ "maxPostDataSize": MAX_POST_BYTES }));
        if !is_worker {
            send("Page.enable", json!({}));
            send("Log.enable", json!({}));
            self.settings.iter().for_each(|(method, params)| send(method, params.clone()));
            let (method, params) = self.router.command();
            send(method, params);
        }
        // New frames wait for us, or their first requests would pass unseen and unrouted.
        send(
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        );
        self.feeds.push(Feed { session, events, is_worker });
    }

    fn drop_feed(&mut self, index: usize) {
        let feed = self.feeds.remove(index);
        self.network.abandon(|request| request.session_id() == feed.session.id());
        self.dialog.take_if(|_| index == 0);
        self.now += 1;
    }

    fn adopt(&mut self, parent: &Session, attached: &Value) {
        let Some(child) = parent.child(&text_of(&attached["sessionId"])) else { return };
        let kind = attached["targetInfo"]["type"].as_str();
        if let Some(kind @ ("iframe" | "worker")) = kind {
            self.follow(child.clone(), kind == "worker");
        }
        child.send_raw("Runtime.runIfWaitingForDebugger", &json!({})).forget();
    }

    fn take(&mut self, session: &Session, method: &str, event: &Value) {
        self.now += 1;
        match method {
            "Target.attachedToTarget" => self.adopt(session, event),
            "Fetch.requestPaused" => self.router.answer(session, event),
            "Input.dragIntercepted" => self.dragged = Some(event["data"].clone()),
            "Inspector.targetCrashed" => self.dialog = None,
            "Page.javascriptDialogOpening" => {
                self.dialog = serde_json::from_value(event.clone()).ok()
            }
            "Page.javascriptDialogClosed" => {
                (self.dialog, self.dialog_closed_at) = (None, self.now)
            }
            "Page.windowOpen" => self.popup_at = self.now,
            "Page.frameRequestedNavigation"
                if matches!(event["disposition"].as_str(), Some("newTab" | "newWindow")) =>
            {
                self.popup_at = self.now;
            }
            "Page.fileChooserOpened" => {
                let (input, multiple) =
                    (event["backendNodeId"].clone(), event["mode"] == "selectMultiple");
                self.chooser =
                    Some(Chooser { at: self.now, session: session.clone(), input, multiple });
            }
            "Page.downloadWillBegin" => {
                let url = self.secrets.mask_url(&console::bounded(&text_of(&event["url"])));
                let download = Download { url, file_name: text_of(&event["suggestedFilename"]) };
                self.downloads.push_front((self.now, download));
                self.downloads.truncate(DOWNLOADS_KEPT);
            }
            _ if method.starts_with("Network.") => {
                self.network.take(session, method, event, self.now)
            }
            _ if method.starts_with("Page.") => {
                if self.loading.take(method, event, self.now) {
                    self.chooser = None;
                    self.console.begin_document();
                    self.network.begin_document(&self.loading.loader);
                }
            }
            _ => self.console.take(session, method, event),
        }
    }
}
