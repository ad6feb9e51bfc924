use std::time::Duration;

use serde::Deserialize;

use crate::{ContextId, Error, ErrorKind, Result, Session, Target, TargetId, Value, json, lock};

const VISIBILITY_TIMEOUT: Duration = Duration::from_secs(1);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// A connection to a browser. Clones and [`Session`]s share it.
///
/// Connecting enables no domain and changes no setting. When the last handle is dropped the
/// connection closes; a browser that we launched ends with it, and any other is left running.
///
/// ```no_run
/// # async fn run() -> axref_client::Result<()> {
/// let browser = axref_client::Browser::connect("9222").await?;
/// for tab in browser.tabs().await? {
///     println!("{} {}", tab.id(), tab.url());
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct Browser {
    session: Session,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    target_infos: Vec<Target>,
}

#[derive(Deserialize)]
struct Created<Id> {
    #[serde(rename = "targetId", alias = "browserContextId")]
    id: Id,
}

impl Browser {
    pub(crate) fn new(session: Session) -> Self {
        Self { session }
    }

    /// The session for browser-wide commands and events. When the endpoint named a single page,
    /// it is that page's.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Whether both are handles to one connection.
    #[doc(hidden)]
    pub fn shares_connection_with(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(self.session.connection(), other.session.connection())
    }

    /// The id of the browser's main process, if this connection launched it and it still runs.
    pub fn process_id(&self) -> Option<u32> {
        lock(&self.session.connection().process).as_ref()?.id()
    }

    /// Where other clients can connect, such as `http://127.0.0.1:9222`, if this connection launched
    /// the browser with a [port](crate::LaunchOptions::port).
    pub fn endpoint(&self) -> Option<String> {
        let port = lock(&self.session.connection().process).as_ref()?.port()?;
        Some(format!("http://127.0.0.1:{port}"))
    }

    /// The product and its version, such as `Chrome/140.0.7339.80`.
    pub async fn version(&self) -> Result<String> {
        let reply = self.session.send_raw("Browser.getVersion", &json!({})).await?;
        Ok(reply["product"].as_str().unwrap_or_default().to_owned())
    }

    /// Everything that can be attached to: tabs, cross-site frames, workers, webviews.
    pub async fn targets(&self) -> Result<Vec<Target>> {
        self.list(json!({})).await
    }

    /// The open tabs, from left to right where the browser tells. It attaches to none.
    pub async fn tabs(&self) -> Result<Vec<Target>> {
        Ok(Target::tabs_of(&self.pages_and_places().await?))
    }

    /// The tab that the user is looking at, or the first of the [`front_tabs`](Self::front_tabs)
    /// where that cannot be known.
    pub async fn current_tab(&self) -> Result<Target> {
        let none = || Error::new(ErrorKind::NotFound, "the browser has no open tab; open one");
        self.front_tabs().await?.into_iter().next().ok_or_else(none)
    }

    /// The tabs that the user may be looking at. There are several when several windows are open
    /// and another program has the focus, because Chrome does not tell which was used last.
    ///
    /// Where the tab list does not settle it, this attaches briefly to the candidates and asks which
    /// is focused or visible.
    pub async fn front_tabs(&self) -> Result<Vec<Target>> {
        let all = self.pages_and_places().await?;
        let mut tabs = Target::tabs_of(&all);
        if tabs.iter().any(|tab| tab.may_be_active(&all)) {
            tabs.retain(|tab| tab.may_be_active(&all));
        }
        if tabs.len() < 2 {
            return Ok(tabs);
        }
        let ranks = futures::future::join_all(tabs.iter().map(|tab| self.prominence(tab))).await;
        let best = ranks.iter().max().copied().flatten();
        Ok(tabs
            .into_iter()
            .zip(ranks)
            .filter(|(_, rank)| *rank == best)
            .map(|(tab, _)| tab)
            .collect())
    }

    /// Opens a session of your own to a tab or any other target.
    pub async fn attach(&self, target: &TargetId) -> Result<Session> {
        let session =
            self.session.attach(target).await.map_err(|error| explain_missing(error, target))?;
        if let Some(owner) = &session.channel().worker_of {
            // A dedicated worker answers nothing until some session of its page has asked for workers.
            let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{ "type": "worker" }] });
            self.session.attach(owner).await?.send_raw("Target.setAutoAttach", &params).await?;
        }
        Ok(session)
    }

    /// Opens a blank tab and attaches to it. The tab outlives the session.
    pub async fn new_tab(&self) -> Result<Session> {
        self.create(json!({ "url": "about:blank" })).await
    }

    /// Opens a blank tab in a context from [`new_context`](Self::new_context).
    pub async fn new_tab_in(&self, context: &ContextId) -> Result<Session> {
        self.create(json!({ "url": "about:blank", "browserContextId": context })).await
    }

    /// Closes a tab, and returns when it is gone.
    pub async fn close_tab(&self, tab: &TargetId) -> Result<()> {
        // Chrome answers before the tab closes, and only a session hears when it has.
        let witness = self.attach(tab).await?;
        self.session.send_raw("Target.closeTarget", &json!({ "targetId": tab })).await?;
        let closed = tokio::time::timeout(self.session.timeout(), witness.ended()).await;
        closed.map(drop).map_err(|_| Error::new(ErrorKind::Timeout, "the tab did not close"))
    }

    /// Creates a context with its own cookies and storage. It ends with this connection.
    pub async fn new_context(&self) -> Result<ContextId> {
        let params = json!({ "disposeOnDetach": true });
        Ok(self.session.call::<Created<_>>("Target.createBrowserContext", &params).await?.id)
    }

    /// Closes a context and its tabs.
    pub async fn close_context(&self, context: &ContextId) -> Result<()> {
        let params = json!({ "browserContextId": context });
        self.session.send_raw("Target.disposeBrowserContext", &params).await.map(drop)
    }

    /// Closes the connection for every handle. A browser that we launched is asked to exit, and is
    /// gone on return, with its temporary profile. Any other is left running.
    pub async fn close(&self) {
        let process = lock(&self.session.connection().process).take();
        if process.is_some() {
            self.session.send_raw("Browser.close", &json!({})).forget();
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.session.ended()).await;
        }
        self.session.connection().close();
        if let Some(process) = process {
            let _ = tokio::task::spawn_blocking(|| drop(process)).await;
        }
    }

    async fn create(&self, params: Value) -> Result<Session> {
        self.attach(&self.session.call::<Created<_>>("Target.createTarget", &params).await?.id)
            .await
    }

    async fn list(&self, params: Value) -> Result<Vec<Target>> {
        Ok(self.session.call::<Listed>("Target.getTargets", &params).await?.target_infos)
    }

    async fn pages_and_places(&self) -> Result<Vec<Target>> {
        let Some(only) = self.session.connection().single_page.get() else {
            return self.list(json!({ "filter": [{ "type": "page" }, { "type": "tab" }] })).await;
        };
        Ok(self.targets().await?.into_iter().filter(|target| target.id() == only).collect())
    }

    async fn prominence(&self, tab: &Target) -> Option<u64> {
        let session = self.attach(tab.id()).await.ok()?.with_timeout(VISIBILITY_TIMEOUT);
        let params = json!({ "expression": "!document.hidden * (1 + document.hasFocus())\n//# sourceURL=axref://call" });
        let reply = session.send_raw("Runtime.evaluate", &params).without_diagnosis().await.ok();
        // A tab that does not answer may be in front with a dialog, so it outranks a hidden one.
        Some(reply.and_then(|reply| reply["result"]["value"].as_u64()).map_or(1, |rank| rank * 2))
    }
}

fn explain_missing(error: Error, target: &TargetId) -> Error {
    if error.kind() == ErrorKind::Protocol && error.to_string().contains("No target with given id")
    {
        let message = format!("there is no tab or target {target}; it may have been closed");
        return Error::new(ErrorKind::NotFound, message);
    }
    error
}
