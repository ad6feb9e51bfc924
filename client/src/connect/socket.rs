//! Opens the WebSocket that an endpoint leads to.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Upgraded;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::ConnectOptions;
use super::http::Http;
use crate::connection::Connection;
use crate::endpoint::Endpoint;
use crate::wire::Format;
use crate::{Browser, Error, ErrorKind, Result, Session, transport};

/// A local handshake that takes this long is waiting for a person.
const PROMPT_SUSPECTED_AFTER: Duration = Duration::from_millis(500);

impl ConnectOptions {
    pub(super) async fn start(&self, endpoint: &Endpoint) -> Result<Browser> {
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
        let own = |advertised| endpoint.socket_from(advertised);
        let mut url = advertised.as_ref().map_or_else(|| endpoint.at("/devtools/browser"), own);
        let mut socket = self.step(endpoint, may_prompt, http.upgrade(&url)).await;
        // A pool may list on one port and serve on another. The host stays the caller's.
        let is_absent =
            socket.as_ref().map_or_else(|it| it.kind() == ErrorKind::Connect, Option::is_none);
        let port = advertised.and_then(|it| it.port()).filter(|port| Some(*port) != url.port());
        if is_absent && port.is_some() && url.set_port(port).is_ok() {
            socket = self.step(endpoint, false, http.upgrade(&url)).await;
        }
        socket?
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
