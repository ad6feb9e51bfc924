use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{Sink, SinkExt, Stream, StreamExt};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::{Chrome, Fake};

/// Stands between one client and a real browser. It records commands, can hold replies back, and
/// can cut the line.
pub struct Relay {
    /// Where the client connects.
    pub endpoint: String,
    log: Arc<Mutex<Log>>,
    _serving: JoinSet<()>,
}

#[derive(Default)]
struct Log {
    commands: Vec<Value>,
    /// The length of the longest chain of commands that each waited for an answer.
    answered_depth: usize,
    depths: std::collections::HashMap<i64, usize>,
    closed: bool,
}

impl Relay {
    /// Adds `delay` to each round trip, and cuts the line at command number `cut_at`.
    pub async fn start(chrome: &Chrome, delay: Duration, cut_at: Option<usize>) -> Self {
        let active =
            std::fs::read_to_string(chrome.profile.path().join("DevToolsActivePort")).unwrap();
        let (port, path) = (chrome.port, active.lines().nth(1).unwrap().to_owned());
        let (fake, log, mut serving) =
            (Fake::start().await, Arc::<Mutex<Log>>::default(), JoinSet::new());
        let (endpoint, shared) = (fake.endpoint(), log.clone());
        serving.spawn(async move {
            let client = fake.accept().await.0;
            let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            stream.set_nodelay(true).and(client.get_ref().set_nodelay(true)).unwrap();
            let roomy = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
            let browser = tokio_tungstenite::client_async_with_config(
                format!("ws://127.0.0.1:{port}{path}"),
                stream,
                Some(roomy),
            )
            .await
            .unwrap()
            .0;
            let ((to_client, from_client), (to_browser, from_browser)) =
                (client.split(), browser.split());
            let up = pass(from_client, to_browser, Duration::ZERO, |text| {
                let (command, log) =
                    (serde_json::from_str::<Value>(text).unwrap(), &mut *shared.lock().unwrap());
                log.depths.insert(command["id"].as_i64().unwrap(), log.answered_depth + 1);
                log.commands.push(command);
                Some(log.commands.len()) != cut_at
            });
            let down = pass(from_browser, to_client, delay, |text| {
                let id = text
                    .strip_prefix("{\"id\":")
                    .and_then(|rest| rest.split(',').next()?.parse().ok());
                let log = &mut *shared.lock().unwrap();
                log.answered_depth =
                    log.answered_depth.max(id.and_then(|id| log.depths.remove(&id)).unwrap_or(0));
                true
            });
            tokio::select! { () = up => {}, () = down => {} }
            shared.lock().unwrap().closed = true;
        });
        Self { endpoint, log, _serving: serving }
    }

    /// The commands so far.
    pub fn commands(&self) -> Vec<Value> {
        self.log.lock().unwrap().commands.clone()
    }

    /// Their names.
    pub fn methods(&self) -> Vec<String> {
        self.commands()
            .iter()
            .map(|command| command["method"].as_str().unwrap().to_owned())
            .collect()
    }

    /// How many round trips have followed one another so far.
    pub fn round_trips(&self) -> usize {
        self.log.lock().unwrap().answered_depth
    }

    /// Whether the connection has ended.
    pub fn is_closed(&self) -> bool {
        self.log.lock().unwrap().closed
    }
}

async fn pass(
    mut from: impl Stream<Item = Result<Message, Error>> + Unpin,
    mut to: impl Sink<Message> + Unpin,
    delay: Duration,
    mut goes_on: impl FnMut(&str) -> bool,
) {
    let (sender, mut queue) = tokio::sync::mpsc::unbounded_channel();
    let read = async move {
        while let Some(Ok(message)) = from.next().await {
            if message.is_text() {
                let _ = sender.send((Instant::now() + delay, message));
            }
        }
    };
    let write = async {
        while let Some((due, message)) = queue.recv().await {
            if !delay.is_zero() {
                tokio::time::sleep_until(due).await;
            }
            if !goes_on(message.to_text().unwrap()) || to.send(message).await.is_err() {
                return;
            }
        }
    };
    tokio::select! { () = async { read.await; std::future::pending().await } => {}, () = write => {} }
}
