//! Streamable HTTP, at `/mcp`.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axref_page::client::internal::without_lone_surrogates;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::handler::Handler;
use super::host::{Host, SILENCE_TIMEOUT};
use super::liveness::Liveness;
use crate::config::{Settings, Switch};
use crate::reply::escape::inline;
use crate::{Error, Result};

const TOKEN_VARIABLE: &str = "AXREF_MCP_TOKEN";
const PATH: &str = "/mcp";
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const MAX_CONNECTIONS: usize = 512;
const MAX_BODY_BYTES: usize = 4 << 20;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

struct Endpoint {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    liveness: Arc<Liveness>,
    token: Option<String>,
}

pub(super) async fn serve(mut settings: Settings, port: u16) -> Result<()> {
    let host = settings.server.host.as_deref().unwrap_or("localhost");
    let host = host.trim().trim_matches(['[', ']']).to_ascii_lowercase();
    let unusable =
        |error| Error::invalid(format!("cannot listen on {}, port {port}: {error}", inline(&host)));
    let addresses: Vec<_> =
        tokio::net::lookup_host((&*host, port)).await.map_err(unusable)?.collect();
    let token = std::env::var(TOKEN_VARIABLE).ok().map(|token| token.trim().to_owned());
    let token = token.filter(|token| !token.is_empty());
    let is_local = addresses.iter().all(|address| address.ip().is_loopback());
    if !is_local && token.is_none() {
        return Err(Error::invalid(format!(
            "anyone who can reach {} could drive the browser; set {TOKEN_VARIABLE} to a long random text, which clients then send as \"Authorization: Bearer TOKEN\"",
            inline(&host)
        )));
    }
    // The roots of a client elsewhere would open any folder of this machine to it.
    if !is_local || !settings.server.allowed_hosts.is_empty() {
        settings.server.ignore_roots = Switch::ON;
    }
    let has_logins =
        settings.startup.user_data_dir.is_some() || settings.attachment.cdp_endpoint.is_some();
    if has_logins && !settings.server.shared_browser_context.is_on() {
        eprintln!(
            "axref: warning: each client gets an empty context; for the browser's own logins and tabs, add --shared-browser-context"
        );
    }
    let server = Host::new(settings)?;
    let (listeners, port) = bind(addresses).await.map_err(unusable)?;
    let name = if host.contains(':') { format!("[{host}]") } else { host.clone() };
    let endpoint = Arc::new(Endpoint::new(server.clone(), &name, port, token));
    eprintln!("Listening on http://{name}:{port}{PATH}");
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let accepting = listeners.iter().map(|listener| accept(listener, &endpoint, &room));
    server.close_after(futures::future::join_all(accepting)).await;
    Ok(())
}

/// A name such as `localhost` has an address in each family, of which a machine may lack one.
async fn bind(addresses: Vec<SocketAddr>) -> std::io::Result<(Vec<TcpListener>, u16)> {
    let mut listeners = Vec::new();
    let mut port = None;
    let mut failure = std::io::ErrorKind::AddrNotAvailable.into();
    for mut address in addresses {
        address.set_port(port.unwrap_or(address.port()));
        if listeners.iter().any(|bound: &TcpListener| bound.local_addr().ok() == Some(address)) {
            continue;
        }
        match TcpListener::bind(address).await {
            Ok(listener) => {
                port = Some(listener.local_addr()?.port());
                listeners.push(listener);
            }
            Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => return Err(error),
            Err(error) => failure = error,
        }
    }
    Ok((listeners, port.ok_or(failure)?))
}

async fn accept(listener: &TcpListener, endpoint: &Arc<Endpoint>, room: &Arc<Semaphore>) {
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let endpoint = endpoint.clone();
        tokio::spawn(async move {
            let service = service_fn(|request| endpoint.respond(request));
            let mut connection = http1::Builder::new();
            // With a timer, a connection that sends no headers is closed after 30 s.
            connection.timer(TokioTimer::new());
            let _ = connection.serve_connection(TokioIo::new(stream), service).await;
            drop(place);
        });
    }
}

fn refusal(status: StatusCode, words: &'static str) -> Response {
    let mut response = Response::new(Full::from(words).boxed());
    *response.status_mut() = status;
    response
}

impl Endpoint {
    fn new(server: Arc<Host>, name: &str, port: u16, token: Option<String>) -> Self {
        let allowed = server.settings.server.allowed_hosts.iter().map(|host| host.trim());
        let hosts: Vec<&str> = LOOPBACK_NAMES.into_iter().chain([name]).chain(allowed).collect();
        // Any other origin is a web page, perhaps one that this very browser shows.
        let own_origins =
            LOOPBACK_NAMES.iter().chain([&name]).map(|host| format!("http://{host}:{port}"));
        let mut config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts.iter().copied())
            .with_allowed_origins(own_origins);
        if hosts.contains(&"*") {
            config = config.disable_allowed_hosts();
        }
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SILENCE_TIMEOUT);
        let sessions = Arc::new(sessions);
        let handler = move || Ok(Handler::of_host(server.clone()));
        let service = StreamableHttpService::new(handler, sessions.clone(), config);
        Self { service, liveness: Liveness::new(sessions), token }
    }

    fn admits(&self, request: &Request<Incoming>) -> bool {
        let Some(token) = &self.token else { return true };
        let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        header.and_then(|header| header.trim().split_once(' ')).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
        })
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        if !self.admits(&request) {
            let mut response = refusal(
                StatusCode::UNAUTHORIZED,
                "Send the server's token as \"Authorization: Bearer TOKEN\".\n",
            );
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            return Ok(response);
        }
        if ![PATH, ""].contains(&request.uri().path().trim_end_matches('/')) {
            return Ok(refusal(StatusCode::NOT_FOUND, "Streamable HTTP is served at /mcp.\n"));
        }
        let session = request.headers().get("mcp-session-id").and_then(|id| id.to_str().ok());
        let session = session.map(str::to_owned);
        let opens_a_stream = request.method() == Method::GET;
        session.iter().for_each(|session| self.liveness.heard_from(session));
        let (head, body) = request.into_parts();
        let Ok(body) = Limited::new(body, MAX_BODY_BYTES).collect().await else {
            return Ok(refusal(StatusCode::PAYLOAD_TOO_LARGE, "A message has at most 4 MiB.\n"));
        };
        let body = Full::<Bytes>::from(without_lone_surrogates(&body.to_bytes()));
        let response = self.service.handle(Request::from_parts(head, body)).await;
        let Some(session) = session.filter(|_| opens_a_stream && response.status().is_success())
        else {
            return Ok(response);
        };
        let stream = self.liveness.stream_opened(&session);
        let hold_stream = move |frame| {
            let _held = &stream;
            frame
        };
        Ok(response.map(|body| body.map_frame(hold_stream).boxed()))
    }
}
