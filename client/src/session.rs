use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cdp::{Command, Event};
use crate::connection::Connection;
use crate::dispatch::Channel;
use crate::{Browser, Call, Error, ErrorKind, EventOptions, Events, RawEvent, Result};
use crate::{TargetId, Value, json, stream};

/// The browser process answers these, so they work on a tab that has crashed.
const ANSWERED_AFTER_A_CRASH: [&str; 8] = [
    "Fetch.",
    "Target.",
    "Browser.",
    "Inspector.",
    "Page.navigate",
    "Page.reload",
    "Page.close",
    "Page.getNavigationHistory",
];

/// A channel for commands and events to one tab, frame or worker, or to the browser itself.
///
/// It stays bound to its target across navigations. Clones share the session, and dropping the
/// last one detaches from the target and leaves it open.
///
/// ```no_run
/// # #[cfg(feature = "page")]
/// # async fn run(tab: axref_client::Session) -> axref_client::Result<()> {
/// use axref_client::cdp::page;
///
/// let mut loads = tab.events::<page::LoadEventFired>();
/// tab.send(page::Enable::new()).await?;
/// tab.send(page::Navigate::new("https://example.com")).await?;
/// loads.recv().await.transpose()?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Session {
    attachment: Arc<Attachment>,
    timeout: Duration,
}

struct Attachment {
    connection: Arc<Connection>,
    channel: Arc<Channel>,
    parent: Option<Session>,
    detach_on_drop: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
}

impl Session {
    pub(crate) fn of_browser(connection: Arc<Connection>, timeout: Duration) -> Self {
        let channel = connection.dispatcher.root.clone();
        let attachment = Attachment { connection, channel, parent: None, detach_on_drop: false };
        Self { attachment: Arc::new(attachment), timeout }
    }

    /// Sends a typed command.
    pub fn send<C: Command>(&self, command: C) -> Call<C::Response> {
        self.call(C::METHOD, &command)
    }

    /// Sends any command, and gives its result as JSON.
    pub fn send_raw(&self, method: &str, params: &Value) -> Call<Value> {
        self.call(method.to_owned(), params)
    }

    /// Sends any command, and decodes its result straight into a type of your own.
    pub fn call<T: DeserializeOwned + Send>(
        &self,
        method: impl Into<Cow<'static, str>>,
        params: &(impl Serialize + ?Sized),
    ) -> Call<T> {
        let method = method.into();
        if method == "Target.detachFromTarget" {
            self.note_detach(&serde_json::to_value(params).unwrap_or_default());
        }
        let crashed = self.channel().crashed.load(Ordering::Relaxed);
        let sent = if crashed && !ANSWERED_AFTER_A_CRASH.iter().any(|ok| method.starts_with(ok)) {
            Err(self.failure().unwrap_or_else(|| self.channel().crash_error()))
        } else {
            self.connection().submit(self.channel(), &method, params)
        };
        Call::new(self, method, sent)
    }

    /// Chrome reports a detach and a close alike, so only the request tells them apart.
    fn note_detach(&self, params: &Value) {
        let channel =
            params["sessionId"].as_str().map(|id| self.connection().dispatcher.channel(id));
        channel.flatten().inspect(|channel| channel.expect_detach());
    }

    /// Subscribes to one type of event, from this call on. Enable its domain to receive any.
    pub fn events<E: Event>(&self) -> Events<E> {
        self.events_with(EventOptions::new())
    }

    /// Like [`events`](Self::events), with a budget of your own or without loss.
    pub fn events_with<E: Event>(&self, options: EventOptions) -> Events<E> {
        Events::new(self, options.only([E::METHOD]), |event| event.params())
    }

    /// Subscribes to events of many types, which stay in order among each other.
    pub fn raw_events(&self, options: EventOptions) -> Events<RawEvent> {
        Events::new(self, options, Ok)
    }

    /// Reads one of the protocol's streams to its end, and closes it. A PDF, a trace or a response's
    /// body can come as one. The limit is 1 GiB.
    pub async fn read_stream(&self, handle: &str) -> Result<Vec<u8>> {
        stream::read_to_end(self, handle).await
    }

    /// A handle to the same session whose calls have another deadline. The default is 30 s.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { attachment: self.attachment.clone(), timeout }
    }

    /// How long this handle's calls wait for an answer.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The protocol's session id. The browser's own session has none.
    pub fn id(&self) -> Option<&str> {
        Some(&*self.channel().id).filter(|id| !id.is_empty())
    }

    /// What this session is attached to. The browser's own session has no target, unless the
    /// connection is to one page.
    pub fn target_id(&self) -> Option<&TargetId> {
        let of_root = || self.connection().single_page.get().filter(|_| self.id().is_none());
        self.channel().target.as_ref().or_else(of_root)
    }

    /// The browser that this session belongs to.
    pub fn browser(&self) -> Browser {
        Browser::new(self.root())
    }

    /// The session that a `Target.attachedToTarget` event of this one announced, unless it has
    /// already ended. Dropping it does not detach.
    pub fn child(&self, session_id: &str) -> Option<Self> {
        self.adopt(session_id, false)
    }

    /// Detaches now, for every clone, and leaves the target open.
    pub async fn detach(&self) -> Result<()> {
        let Some(parent) = &self.attachment.parent else {
            let message = "the browser's own session cannot be detached; close the browser handle";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        parent
            .send_raw("Target.detachFromTarget", &json!({ "sessionId": self.id() }))
            .await
            .map(drop)
    }

    /// Like [`detach`](Self::detach), where nothing can be awaited.
    #[doc(hidden)]
    pub fn detach_in_background(&self) {
        self.attachment.detach();
    }

    /// Why calls fail at present: the session has ended, or its tab has crashed.
    pub fn failure(&self) -> Option<Error> {
        let crashed =
            || self.channel().crashed.load(Ordering::Relaxed).then(|| self.channel().crash_error());
        self.channel().ended.borrow().clone().or_else(crashed)
    }

    /// Waits until the session ends by a close, a detach or a disconnect, and says which.
    pub async fn ended(&self) -> Error {
        let _ = self.channel().ended.subscribe().wait_for(Option::is_some).await;
        self.failure().unwrap_or_else(|| Error::new(ErrorKind::Disconnected, "the session ended"))
    }

    pub(crate) async fn attach(&self, target: &TargetId) -> Result<Self> {
        let params = json!({ "targetId": target, "flatten": true });
        let call = self.call::<Attached>("Target.attachToTarget", &params);
        let parent = self.clone();
        let gone = || Error::new(ErrorKind::Closed, "the target closed while we attached to it");
        // In a task, so that a caller who gives up leaves no session attached.
        let attached = tokio::spawn(async move { Ok(parent.adopt(&call.await?.session_id, true)) });
        attached.await.unwrap_or(Ok(None))?.ok_or_else(gone)
    }

    fn adopt(&self, session_id: &str, detach_on_drop: bool) -> Option<Self> {
        let connection = self.connection().clone();
        let parent = Some(self.clone());
        let channel = connection.dispatcher.channel(session_id)?;
        let attachment = Arc::new(Attachment { connection, channel, parent, detach_on_drop });
        Some(Self { attachment, timeout: self.timeout })
    }

    pub(crate) fn root(&self) -> Self {
        Self::of_browser(self.connection().clone(), self.timeout)
    }

    pub(crate) fn connection(&self) -> &Arc<Connection> {
        &self.attachment.connection
    }

    pub(crate) fn channel(&self) -> &Arc<Channel> {
        &self.attachment.channel
    }
}

impl Attachment {
    fn detach(&self) {
        if let Some(parent) = self.parent.as_ref().filter(|_| self.channel.is_attached()) {
            let params = json!({ "sessionId": &*self.channel.id });
            parent.send_raw("Target.detachFromTarget", &params).forget();
        }
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        if self.detach_on_drop {
            self.detach();
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("id", &self.id())
            .field("target", &self.target_id())
            .finish()
    }
}
