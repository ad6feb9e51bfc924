//! The HTTP side of connecting: discovery, and the request that becomes the WebSocket.

use std::error::Error as _;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::header::{self, HeaderMap};
use reqwest::{Client, ClientBuilder, Response, StatusCode, Upgraded};
use tokio_tungstenite::tungstenite::handshake::{client::generate_key, derive_accept_key};
use url::Url;

use crate::endpoint::Endpoint;
use crate::{Error, ErrorKind, Result, Value};

const MAX_BODY_BYTES: usize = 64 << 10;

pub(crate) struct Http<'a> {
    client: Client,
    endpoint: &'a Endpoint,
    headers: HeaderMap,
}

impl<'a> Http<'a> {
    pub(crate) fn new(
        endpoint: &'a Endpoint,
        headers: HeaderMap,
        roots: &[Vec<u8>],
    ) -> Result<Self> {
        let secure = endpoint.url.scheme() == "https";
        let loopback = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        let mut builder = Client::builder()
            .http1_only()
            // Chrome drops a connection after a refusal, without saying that it will.
            .pool_max_idle_per_host(0)
            // A redirect would hand the headers to a host that the caller did not name.
            .redirect(reqwest::redirect::Policy::none())
            .resolve_to_addrs("localhost", &loopback.map(|ip| SocketAddr::new(ip, 0)));
        // Only TLS tunnels through a proxy; a plain upgrade does not survive one.
        if !secure || endpoint.is_loopback() {
            builder = builder.no_proxy();
        }
        let client = with_tls(builder, secure, roots)?.build().map_err(|error| {
            Error::new(ErrorKind::Connect, format!("cannot set up HTTP: {}", root_cause(error)))
        })?;
        Ok(Self { client, endpoint, headers })
    }

    /// The socket that it advertises, or `None` where `/json` is missing, as in Chrome's approval mode.
    pub(crate) async fn discover(&mut self) -> Result<Option<Url>> {
        let response = self.get(&self.endpoint.at("/json/version"), HeaderMap::new()).await?;
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status if !status.is_success() => return Err(self.refusal(status)),
            _ => {}
        }
        let version: Value = serde_json::from_slice(&body(response).await).unwrap_or_default();
        match version["webSocketDebuggerUrl"].as_str().map(Url::parse) {
            Some(Ok(advertised)) => Ok(Some(advertised)),
            _ => Err(self.failure("answers, but not as a DevTools endpoint; check the port")),
        }
    }

    /// Opens the WebSocket at `url`, or gives `None` when there is no such socket.
    pub(crate) async fn upgrade(&mut self, url: &Url) -> Result<Option<Upgraded>> {
        let key = generate_key();
        let fields = [
            (header::CONNECTION, "Upgrade"),
            (header::UPGRADE, "websocket"),
            (header::SEC_WEBSOCKET_VERSION, "13"),
            (header::SEC_WEBSOCKET_KEY, &key),
        ];
        let fields =
            fields.into_iter().filter_map(|(name, value)| Some((name, value.parse().ok()?)));
        let response = self.get(url, fields.collect()).await?;
        let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        let accepted = accept.is_some_and(|accept| *accept == derive_accept_key(key.as_bytes()));
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS if accepted => {
                response.upgrade().await.map(Some).map_err(|error| self.unreachable(error))
            }
            StatusCode::NOT_FOUND => Ok(None),
            status => Err(self.refusal(status)),
        }
    }

    async fn get(&mut self, url: &Url, extra: HeaderMap) -> Result<Response> {
        loop {
            let request = self.client.get(url.clone()).headers(self.headers.clone());
            let sent = request.headers(extra.clone()).send().await;
            let response = sent.map_err(|error| self.unreachable(error))?;
            // Chrome answers 500 to a host name such as a Docker service's, while a proxy needs it.
            let named = url.domain().is_some_and(|name| name != "localhost");
            let rejected = named && response.status() == StatusCode::INTERNAL_SERVER_ERROR;
            if !rejected || self.headers.contains_key(header::HOST) {
                return Ok(response);
            }
            self.headers.insert(header::HOST, header::HeaderValue::from_static("localhost"));
        }
    }

    pub(crate) fn failure(&self, what: &str) -> Error {
        Error::new(ErrorKind::Connect, format!("{} {what}", self.endpoint.label()))
    }

    fn refusal(&self, status: StatusCode) -> Error {
        if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return self.failure(&format!("answered {status}; check the address"));
        }
        let message = format!(
            "{} refused the connection ({status}). Check the token or headers; if Chrome asked \
             whether to allow remote debugging, choose Allow",
            self.endpoint.label()
        );
        Error::new(ErrorKind::Denied, message)
    }

    fn unreachable(&self, error: reqwest::Error) -> Error {
        let cause = root_cause(error);
        let port = self.endpoint.url.port_or_known_default().unwrap_or_default();
        let remedy = if cause.contains("certificate") {
            "If the endpoint uses a private CA, give that CA's certificate".to_owned()
        } else if self.endpoint.is_loopback() {
            format!(
                "Start Chrome with --remote-debugging-port={port} --user-data-dir=<a separate \
                 folder> (it ignores the port on its default profile), or turn on \
                 chrome://inspect/#remote-debugging in the one that is running"
            )
        } else {
            "Check the address, and that the browser's port is published".to_owned()
        };
        let message =
            format!("cannot reach a browser at {}: {cause}. {remedy}", self.endpoint.label());
        Error::new(ErrorKind::Connect, message)
    }
}

async fn body(mut response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    while let (true, Ok(Some(chunk))) = (body.len() < MAX_BODY_BYTES, response.chunk().await) {
        body.extend(chunk);
    }
    body
}

/// The innermost cause. The outer ones quote the address, which may hold a token.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let innermost = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    innermost.map_or_else(|| error.to_string(), ToString::to_string)
}

#[cfg(feature = "tls")]
fn with_tls(builder: ClientBuilder, secure: bool, roots: &[Vec<u8>]) -> Result<ClientBuilder> {
    let mut certificates = Vec::new();
    for pem in roots {
        let bundle = reqwest::Certificate::from_pem_bundle(pem).ok().filter(|all| !all.is_empty());
        let not_pem =
            || Error::new(ErrorKind::InvalidInput, "the CA certificate is not in PEM form");
        certificates.extend(bundle.ok_or_else(not_pem)?);
    }
    // Loading the system's roots takes tens of milliseconds, so plain HTTP goes without.
    Ok(if secure { builder.tls_certs_merge(certificates) } else { builder.tls_certs_only([]) })
}

#[cfg(not(feature = "tls"))]
fn with_tls(builder: ClientBuilder, secure: bool, _: &[Vec<u8>]) -> Result<ClientBuilder> {
    let message = "https and wss endpoints need the `tls` feature";
    if secure { Err(Error::new(ErrorKind::InvalidInput, message)) } else { Ok(builder) }
}
