use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::{Chrome, Fake};

/// What becomes of one command.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// It is not carried out, and is answered with an error.
    Fail,
    /// It is neither carried out nor answered.
    Drop,
}

enum Fate {
    Pass,
    Replace(Value),
    Swallow,
    Cut,
}

/// Stands between one client and a real browser. It records commands, can hold replies back, can
/// fail or drop a command, can damage events, and can cut the line.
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
    /// The number of the command that is to meet a fault.
    planned: Option<(usize, Fault)>,
    victim: Option<Value>,
    /// The id of a command whose reply is to be an error.
    failing: Option<i64>,
    /// An event's name, and the field that it is to lose.
    damage: Option<(String, String)>,
}

impl Log {
    fn take_command(&mut self, mut command: Value, cut_at: Option<usize>) -> Fate {
        let id = command["id"].as_i64().unwrap();
        self.depths.insert(id, self.answered_depth + 1);
        self.commands.push(command.clone());
        let number = self.commands.len();
        let Some((_, fault)) = self.planned.take_if(|(at, _)| *at == number) else {
            return if Some(number) == cut_at { Fate::Cut } else { Fate::Pass };
        };
        self.victim = Some(command.clone());
        if fault == Fault::Drop {
            return Fate::Swallow;
        }
        // The browser still answers, so that the error comes in its turn.
        self.failing = Some(id);
        command["method"] = "Nothing.atAll".into();
        Fate::Replace(command)
    }

    fn take_from_browser(&mut self, text: &str) -> Fate {
        let id =
            text.strip_prefix("{\"id\":").and_then(|rest| rest.split(',').next()?.parse().ok());
        let depth = id.and_then(|id| self.depths.remove(&id));
        self.answered_depth = self.answered_depth.max(depth.unwrap_or(0));
        if id.is_some() && id == self.failing {
            return Fate::Replace(
                json!({ "id": id, "error": { "code": -32000, "message": "Injected fault" } }),
            );
        }
        match &self.damage {
            Some((method, field)) if text.starts_with(&format!("{{\"method\":\"{method}\"")) => {
                let mut event: Value = serde_json::from_str(text).unwrap();
                event["params"].as_object_mut().unwrap().remove(field);
                Fate::Replace(event)
            }
            _ => Fate::Pass,
        }
    }
}

impl Relay {
    /// Adds `delay` to each round trip, and cuts the line at command number `cut_at`.
    pub async fn start(chrome: &Chrome, delay: Duration, cut_at: Option<usize>) -> Self {
        let active =
            std::fs::read_to_string(chrome.profile.path().join("DevToolsActivePort")).unwrap();
        let port = chrome.port;
        let path = active.lines().nth(1).unwrap().to_owned();
        let fake = Fake::start().await;
        let log = Arc::<Mutex<Log>>::default();
        let mut serving = JoinSet::new();
        let endpoint = fake.endpoint();
        let shared = log.clone();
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
                shared.lock().unwrap().take_command(serde_json::from_str(text).unwrap(), cut_at)
            });
            let down = pass(from_browser, to_client, delay, |text| {
                shared.lock().unwrap().take_from_browser(text)
            });
            tokio::select! { () = up => {}, () = down => {} }
            shared.lock().unwrap().closed = true;
        });
        Self { endpoint, log, _serving: serving }
    }

    /// Has the `nth` command from now, counted from 1, meet a fault.
    pub fn plan_fault(&self, nth: usize, fault: Fault) {
        let mut log = self.log.lock().unwrap();
        log.planned = Some((log.commands.len() + nth, fault));
    }

    /// Calls off the plan, and returns the command that met the fault, if one did.
    pub fn end_fault(&self) -> Option<Value> {
        let mut log = self.log.lock().unwrap();
        log.planned = None;
        log.victim.take()
    }

    /// Removes a field from every event of this name.
    pub fn damage_events(&self, method: &str, field: &str) {
        self.log.lock().unwrap().damage = Some((method.to_owned(), field.to_owned()));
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
    mut fate_of: impl FnMut(&str) -> Fate,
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
            let message = match fate_of(message.to_text().unwrap()) {
                Fate::Pass => message,
                Fate::Replace(other) => Message::text(other.to_string()),
                Fate::Swallow => continue,
                Fate::Cut => return,
            };
            if to.send(message).await.is_err() {
                return;
            }
        }
    };
    tokio::select! { () = async { read.await; std::future::pending().await } => {}, () = write => {} }
}
