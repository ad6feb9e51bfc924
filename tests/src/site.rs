use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

type Handler = Arc<dyn Fn(&Received) -> Response + Send + Sync>;

/// An HTTP server on loopback. `127.0.0.1` and `localhost` are two sites to a browser, and
/// in a query, `delay=N` holds the answer for N seconds and `header=Name:value` adds a header.
pub struct Site {
    /// Its port.
    pub port: u16,
    shared: Arc<Mutex<Shared>>,
    _serving: JoinSet<()>,
}

#[derive(Default)]
struct Shared {
    handlers: HashMap<String, Handler>,
    folder: Option<PathBuf>,
    log: Vec<Received>,
}

/// A request that the site got.
#[derive(Debug, Clone)]
pub struct Received {
    /// The path with its query.
    pub target: String,
    /// The headers, by lowercase name.
    pub headers: HashMap<String, String>,
    /// The body.
    pub body: String,
}

/// An answer: the status, further header lines and the body.
#[derive(Clone)]
pub struct Response(pub u16, pub Vec<String>, pub Vec<u8>);

impl Response {
    /// An answer with this status and body.
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self(status, Vec::new(), body.to_string().into_bytes())
    }

    /// Adds a header line.
    pub fn with(mut self, header: &str) -> Self {
        self.1.push(header.to_owned());
        self
    }
}

impl Site {
    /// Starts an empty site.
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let shared = Arc::<Mutex<Shared>>::default();
        let mut serving = JoinSet::new();
        let state = shared.clone();
        serving.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                while connections.try_join_next().is_some() {}
                connections.spawn(answer(stream, state.clone()));
            }
        });
        Self { port, shared, _serving: serving }
    }

    /// Serves the files of a folder at the paths that have no handler.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        self.shared.lock().unwrap().folder = Some(folder.into());
        self
    }

    /// The address of a path.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The address of a path on the other site.
    pub fn other(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// Serves HTML, in which `$SAME` and `$OTHER` stand for the two origins, and gives its address.
    pub fn page(&self, path: &str, html: &str) -> String {
        let html = html.replace("$OTHER", &self.other("")).replace("$SAME", &self.url(""));
        self.handle(path, move |_| Response::new(200, format!("<!doctype html>{html}")))
    }

    /// Answers a path with a function, and gives its address.
    pub fn handle(
        &self,
        path: &str,
        handler: impl Fn(&Received) -> Response + Send + Sync + 'static,
    ) -> String {
        self.shared.lock().unwrap().handlers.insert(path.to_owned(), Arc::new(handler));
        self.url(path)
    }

    /// The requests so far whose target starts with `prefix`.
    pub fn received(&self, prefix: &str) -> Vec<Received> {
        let shared = self.shared.lock().unwrap();
        shared.log.iter().filter(|request| request.target.starts_with(prefix)).cloned().collect()
    }
}

async fn answer(stream: TcpStream, shared: Arc<Mutex<Shared>>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let mut head = Vec::new();
    while stream.read_until(b'\n', &mut head).await.ok()? > 2 {}
    let head = String::from_utf8_lossy(&head);
    let target = head.split(' ').nth(1)?.to_owned();
    let fields = head.lines().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> =
        fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
    stream.read_exact(&mut body).await.ok()?;
    let request = Received { target, headers, body: String::from_utf8_lossy(&body).into_owned() };
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let (handler, folder) = {
        let mut shared = shared.lock().unwrap();
        shared.log.push(request.clone());
        (shared.handlers.get(path).cloned(), shared.folder.clone())
    };
    if let Some(seconds) =
        query.split('&').find_map(|pair| pair.strip_prefix("delay=")?.parse().ok())
    {
        tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
    }
    let file = || Some(Response(200, Vec::new(), std::fs::read(folder?.join(&path[1..])).ok()?));
    let Response(status, lines, body) = handler
        .map(|handler| handler(&request))
        .or_else(file)
        .unwrap_or(Response::new(404, "Not found"));
    let kind = if path.ends_with(".js") {
        "text/javascript"
    } else if path.ends_with(".css") {
        "text/css"
    } else {
        "text/html; charset=utf-8"
    };
    let lines: String = lines.iter().map(|line| format!("{line}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n{lines}",
        body.len()
    );
    let mut message = head.into_bytes();
    for header in query.split('&').filter_map(|pair| pair.strip_prefix("header=")) {
        message.extend(percent_encoding::percent_decode_str(header));
        message.extend(b"\r\n");
    }
    message.extend(b"\r\n");
    message.extend(body);
    stream.write_all(&message).await.ok()
}
