//! One MCP client's toolbox, and its idle timeout.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, OwnedSemaphorePermit, watch};
use tokio::time::timeout;

use crate::reply::report::Note;
use crate::{Error, Reply, ToolSpec, Toolbox};

/// Dropping it closes its tabs.
pub(super) struct Client {
    toolbox: Arc<Mutex<Toolbox>>,
    /// Kept apart, so that listing tools never waits for a call.
    pub(super) page_tools: watch::Sender<Vec<ToolSpec>>,
    pub(super) knows_roots: AtomicBool,
    /// It changes as each call ends.
    pub(super) calls: watch::Sender<()>,
    is_closing: watch::Sender<bool>,
    _seat: OwnedSemaphorePermit,
}

impl Client {
    pub(super) fn new(mut toolbox: Toolbox, seat: OwnedSemaphorePermit) -> Arc<Self> {
        let idle_timeout = toolbox.context().settings().server.idle_timeout;
        toolbox.context_mut().reply_limit = toolbox.context().settings().server.reply_limit();
        let toolbox = Arc::new(Mutex::new(toolbox));
        let calls = watch::Sender::new(());
        if let Some(idle) = idle_timeout.filter(|millis| *millis > 0).map(Duration::from_millis) {
            tokio::spawn(close_when_idle(Arc::downgrade(&toolbox), calls.subscribe(), idle));
        }
        let page_tools = watch::Sender::default();
        Arc::new(Self {
            toolbox,
            page_tools,
            knows_roots: false.into(),
            calls,
            is_closing: watch::Sender::new(false),
            _seat: seat,
        })
    }

    /// `roots` is awaited only while they are not known. Says too whether the page's tools changed.
    pub(super) async fn call(
        &self,
        name: &str,
        arguments: Value,
        roots: impl Future<Output = Vec<PathBuf>>,
    ) -> (Reply, bool) {
        let mut toolbox = self.toolbox.lock().await;
        let _ending = CallEnd(&self.calls);
        if !self.knows_roots.load(Ordering::Relaxed) {
            take_roots(&mut toolbox, roots.await).await;
            self.knows_roots.store(true, Ordering::Relaxed);
        }
        let mut closing = self.is_closing.subscribe();
        let work = async move {
            let rest = Box::pin(toolbox.begin(name, arguments)).await;
            let now = toolbox.page_tools();
            drop(toolbox);
            let has_changed =
                self.page_tools.send_if_modified(|known| std::mem::replace(known, now) != *known);
            (rest.await, has_changed)
        };
        tokio::select! {
            biased;
            _ = closing.wait_for(|is_closing| *is_closing) => (Error::failed("the server is ending").into(), false),
            ended = work => ended,
        }
    }

    /// A call that is still running has nobody left to answer, and must not keep us alive.
    pub(super) async fn close(&self) {
        self.is_closing.send_replace(true);
        if let Ok(mut toolbox) = timeout(Duration::from_secs(1), self.toolbox.lock()).await {
            toolbox.close().await;
        }
    }
}

async fn take_roots(toolbox: &mut Toolbox, roots: Vec<PathBuf>) {
    let context = toolbox.context();
    let before = context.files().working;
    context.policy().change_files(|files| files.set_roots(roots));
    if context.files().working != before && context.uses_kept_profile() {
        toolbox.close().await;
        let note = "The working folder has changed, so the browser was closed; this one has its own logins";
        toolbox.context_mut().notes.push(Note::Text(note.to_owned()));
    }
}

/// A call that is cancelled ends too.
struct CallEnd<'a>(&'a watch::Sender<()>);

impl Drop for CallEnd<'_> {
    fn drop(&mut self) {
        self.0.send_replace(());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let toolbox = self.toolbox.clone();
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { toolbox.lock().await.close().await });
        }
    }
}

async fn close_when_idle(
    toolbox: Weak<Mutex<Toolbox>>,
    mut calls: watch::Receiver<()>,
    idle: Duration,
) {
    while calls.changed().await.is_ok() {
        while let Ok(Ok(())) = timeout(idle, calls.changed()).await {}
        let Some(toolbox) = toolbox.upgrade() else { return };
        // It is locked during a call, whose end begins the wait again.
        if let Ok(mut toolbox) = toolbox.try_lock()
            && toolbox.context().is_running()
            && !toolbox.is_busy()
            && !toolbox.context().stops_requests()
        {
            toolbox.context_mut().note_interruption();
            toolbox.close().await;
            let context = toolbox.context_mut();
            let fate = if context.is_attached() { "let go of" } else { "closed, with its pages," };
            let note = format!("The browser was {fate} after {idle:.0?} without a call");
            context.notes.push(Note::Text(note));
        }
    }
}
