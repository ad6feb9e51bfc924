//! Attaches to a running browser.

#[cfg(feature = "websocket")]
mod http;
#[cfg(feature = "websocket")]
mod socket;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{Sink, Stream, StreamExt};

use crate::connection::Connection;
use crate::endpoint::Endpoint;
use crate::wire::Format;
use crate::{Browser, Result, Session, json, transport};

pub(crate) const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Settings for attaching to a running browser.
///
/// ```no_run
/// # async fn run(token: &str) -> axref_client::Result<()> {
/// let browser = axref_client::ConnectOptions::new()
///     .header("Authorization", format!("Bearer {token}"))
///     .connect("wss://pool.example.com")
///     .await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct ConnectOptions {
    headers: Vec<(String, String)>,
    roots: Vec<Vec<u8>>,
    connect_timeout: Duration,
    approval_timeout: Duration,
    call_timeout: Duration,
    keep_alive: Duration,
    on_approval_wait: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            headers: Vec::new(),
            roots: Vec::new(),
            connect_timeout: Duration::from_secs(30),
            approval_timeout: Duration::from_secs(60),
            call_timeout: DEFAULT_CALL_TIMEOUT,
            keep_alive: Duration::from_secs(20),
            on_approval_wait: None,
        }
    }
}

impl Browser {
    /// Attaches to a running browser. [`ConnectOptions::connect`] lists the forms of `endpoint`.
    pub async fn connect(endpoint: &str) -> Result<Self> {
        ConnectOptions::new().connect(endpoint).await
    }
}

impl ConnectOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a header to discovery and to the socket's handshake.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Trusts the certificates in `pem` beside the system's. Needs the `tls` feature.
    pub fn root_certificate(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.roots.push(pem.into());
        self
    }

    /// How long each step of connecting may take. The default is 30 s.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// How long to wait for the user to answer Chrome's prompt. The default is 60 s.
    pub fn approval_timeout(mut self, timeout: Duration) -> Self {
        self.approval_timeout = timeout;
        self
    }

    /// How long a call waits for its answer. The default is 30 s.
    pub fn call_timeout(mut self, timeout: Duration) -> Self {
        self.call_timeout = timeout;
        self
    }

    /// How often to ping. After three silent intervals the connection counts as lost. The default
    /// is 20 s, and zero turns pings off.
    pub fn keep_alive(mut self, interval: Duration) -> Self {
        self.keep_alive = interval;
        self
    }

    /// Called when Chrome seems to be asking the user whether to allow the connection.
    pub fn on_approval_wait(mut self, notify: impl Fn() + Send + Sync + 'static) -> Self {
        self.on_approval_wait = Some(Arc::new(notify));
        self
    }

    /// Attaches to the browser at `endpoint`: a port (`9222`), `host:port`, an `http(s)` address,
    /// the `ws(s)` address of a browser or of one page, or a profile folder that holds
    /// `DevToolsActivePort`. `remote-debugging://chrome` stands for that browser's own profile.
    pub async fn connect(&self, endpoint: &str) -> Result<Browser> {
        self.connect_to(&Endpoint::parse(endpoint)?).await
    }

    /// Attaches over a transport of your own, which carries one JSON message an item. It may lead to
    /// a browser or to one page. The ids of messages are ours, so nobody else may send on it.
    ///
    /// Of these options, only the call timeout applies. The connection ends when either half does.
    pub async fn connect_over<M: Into<Vec<u8>>, E: fmt::Display>(
        &self,
        sink: impl Sink<String, Error: fmt::Display> + Send + 'static,
        stream: impl Stream<Item = Result<M, E>> + Send + 'static,
    ) -> Result<Browser> {
        let stream = stream.map(|item| item.map(Into::into).map_err(|error| error.to_string()));
        let connection = Arc::new(Connection::start(Format::Json, |dispatcher, outbox| {
            transport::custom::serve((sink, stream), dispatcher, outbox)
        }));
        let session = Session::of_browser(connection.clone(), self.call_timeout);
        let reply = session.send_raw("Target.getTargetInfo", &json!({})).await?;
        let target = &reply["targetInfo"];
        if let Some(page) = target["targetId"].as_str().filter(|_| target["type"] != "browser") {
            connection.single_page.get_or_init(|| page.into());
        }
        Ok(Browser::new(session))
    }

    /// Boxed, so that it is compiled here and not again in each crate that awaits it.
    pub(crate) fn connect_to<'a>(
        &'a self,
        endpoint: &'a Endpoint,
    ) -> BoxFuture<'a, Result<Browser>> {
        Box::pin(self.start(endpoint))
    }

    #[cfg(not(feature = "websocket"))]
    async fn start(&self, _: &Endpoint) -> Result<Browser> {
        let message = "connecting to an endpoint needs the `websocket` feature";
        Err(crate::Error::new(crate::ErrorKind::InvalidInput, message))
    }
}

impl fmt::Debug for ConnectOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectOptions").finish_non_exhaustive()
    }
}
