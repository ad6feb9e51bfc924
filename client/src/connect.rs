use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reqwest::Upgraded;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::connection::Connection;
use crate::endpoint::Endpoint;
use crate::http::Http;
use crate::wire::Format;
use crate::{Browser, Error, ErrorKind, Result, Session, transport};

pub(crate) const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// A local handshake that takes this long is waiting for a person.
const PROMPT_SUSPECTED_AFTER: Duration = Duration::from_millis(500);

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
    /// `DevToolsActivePort`.
    pub async fn connect(&self, endpoint: &str) -> Result<Browser> {
        self.connect_to(&Endpoint::parse(endpoint)?).await
    }

    /// Boxed, so that it is compiled here and not again in each crate that awaits it.
    pub(crate) fn connect_to<'a>(
        &'a self,
        endpoint: &'a Endpoint,
    ) -> BoxFuture<'a, Result<Browser>> {
        Box::pin(self.start(endpoint))
    }

    async fn start(&self, endpoint: &Endpoint) -> Result<Browser> {
        let socket = self.open(endpoint).await?;
        let connection = Connection::start(Format::Json, |dispatcher, outbox| {
            transport::websocket::serve(socket, self.keep_alive, dispatcher, outbox)
        });
        if let Some((_, page)) = endpoint.url.path().split_once("/devtools/page/") {
            connection.single_page.get_or_init(|| page.into());
        }
        Ok(Browser::new(Session::of_browser(Arc::new(connection), self.call_timeout)))
    }

    async fn open(&self, endpoint: &Endpoint) -> Result<Upgraded> {
        let mut http = Http::new(endpoint, self.header_map()?, &self.roots)?;
        let missing =
            "has no such DevTools socket; if the browser was restarted, give its port alone";
        if endpoint.is_socket {
            let may_prompt =
                endpoint.is_loopback() && endpoint.url.path().contains("/devtools/browser");
            // `ws://host:port` is a pool's socket, but only the root of Chrome's server.
            let is_root = endpoint.url.path() == "/";
            match self.step(endpoint, may_prompt, http.upgrade(&endpoint.url)).await {
                Ok(Some(socket)) => return Ok(socket),
                Ok(None) if !is_root => return Err(http.failure(missing)),
                Err(error) if !is_root || error.kind() != ErrorKind::Connect => return Err(error),
                _ => {}
            }
        }
        let advertised = self.step(endpoint, false, http.discover()).await?;
        let may_prompt = advertised.is_none();
        let url = advertised.unwrap_or_else(|| endpoint.at("/devtools/browser"));
        let socket = self.step(endpoint, may_prompt, http.upgrade(&url)).await?;
        socket
            .ok_or_else(|| http.failure("answers, but not as a DevTools endpoint; check the port"))
    }

    /// Bounds one request. It is never repeated, because each socket prompts the user again.
    async fn step<T>(
        &self,
        endpoint: &Endpoint,
        may_prompt: bool,
        request: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut request = pin!(request);
        let mut limit = self.connect_timeout;
        let mut remedy = "check the address";
        if may_prompt {
            if let Ok(result) = tokio::time::timeout(PROMPT_SUSPECTED_AFTER, &mut request).await {
                return result;
            }
            self.on_approval_wait.iter().for_each(|notify| notify());
            limit = self.approval_timeout;
            remedy = "choose Allow at Chrome's remote debugging prompt";
        }
        tokio::time::timeout(limit, request).await.unwrap_or_else(|_| {
            let message =
                format!("{} did not answer within {limit:.0?}; {remedy}", endpoint.label());
            Err(Error::new(ErrorKind::Timeout, message))
        })
    }

    fn header_map(&self) -> Result<HeaderMap> {
        let parse = |(name, value): &(String, String)| {
            let mut value = HeaderValue::from_str(value.trim()).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::from_bytes(name.trim().as_bytes()).ok()?, value))
        };
        self.headers.iter().map(parse).collect::<Option<_>>().ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidInput,
                "a header holds a character that HTTP does not allow",
            )
        })
    }
}

impl fmt::Debug for ConnectOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectOptions").finish_non_exhaustive()
    }
}
