use std::collections::{HashMap, HashSet};
use std::future::ready;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::{Sink, SinkExt, Stream, StreamExt, stream};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::{Fake, skip_time};

/// How long both sides must be silent for a round to be over.
const QUIET: Duration = Duration::from_millis(100);

const MESSAGES_HELD: usize = 10_000;
const IDLE_CHECK: Duration = Duration::from_millis(2);
const CLOCK_STEP: Duration = Duration::from_millis(400);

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
    /// Whether replies are held back, to be passed on a round at a time.
    in_rounds: bool,
    rounds: usize,
    /// How long each message from the browser is held.
    delay: Duration,
    /// For each command since the count began, the longest chain of answers that it came after.
    depths: HashMap<i64, usize>,
    deepest_reply: usize,
    /// What the browser answered, by command id, if that is being kept.
    results: Option<HashMap<i64, Value>>,
    replies: usize,
    /// The ids of the commands passed on since the latest plan, until their replies come.
    unanswered: HashSet<i64>,
    has_dropped: bool,
    closed: bool,
    /// How many more commands count until one meets a fault.
    planned: Option<(usize, Fault)>,
    /// Whether a plan passes over a command that repeats the one before it, or releases objects.
    skips_repeats: bool,
    victim: Option<Value>,
    /// The id of a command whose reply is to be an error.
    failing: Option<i64>,
    /// An event's name, and the field that it is to lose.
    damage: Option<(String, String)>,
}

impl Log {
    fn take_command(&mut self, mut command: Value, cut_at: Option<usize>) -> Fate {
        let id = command["id"].as_i64().unwrap();
        let counts = !self.skips_repeats || !self.is_repeat_or_release(&command);
        self.planned.iter_mut().for_each(|(left, _)| *left -= usize::from(counts));
        self.commands.push(command.clone());
        self.unanswered.insert(id);
        self.depths.insert(id, self.deepest_reply + 1);
        let number = self.commands.len();
        let Some((_, fault)) = self.planned.take_if(|(left, _)| *left == 0) else {
            return if Some(number) == cut_at { Fate::Cut } else { Fate::Pass };
        };
        self.victim = Some(command.clone());
        if fault == Fault::Drop {
            self.has_dropped = true;
            self.unanswered.remove(&id);
            return Fate::Swallow;
        }
        // The browser still answers, so that the error comes in its turn.
        self.failing = Some(id);
        command["method"] = "Nothing.atAll".into();
        Fate::Replace(command)
    }

    fn is_repeat_or_release(&self, command: &Value) -> bool {
        let kind = |one: &Value| {
            [&one["method"], &one["params"]["arguments"][0], &one["params"]["type"]]
                .map(Value::clone)
        };
        command["method"].as_str().unwrap().starts_with("Runtime.release")
            || self.commands.last().is_some_and(|last| kind(last) == kind(command))
    }

    fn take_from_browser(&mut self, text: &str) -> Fate {
        let id = reply_id(text);
        let depth = id.and_then(|id| self.depths.remove(&id));
        self.deepest_reply = self.deepest_reply.max(depth.unwrap_or(0));
        if let Some((results, id)) = self.results.as_mut().zip(id) {
            results.insert(id, serde_json::from_str::<Value>(text).unwrap()["result"].take());
        }
        self.unanswered.retain(|other| Some(*other) != id);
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

async fn socket_address(port: u16) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    let request = format!("GET /json/version HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut lines = BufReader::new(stream).lines();
    loop {
        let line = lines.next_line().await.unwrap().unwrap();
        if let Some(address) = line.split('"').find(|part| part.starts_with("ws://")) {
            return address.to_owned();
        }
    }
}

fn reply_id(text: &str) -> Option<i64> {
    text.strip_prefix("{\"id\":")?.split(',').next()?.parse().ok()
}

impl Relay {
    /// Relays to the browser on a port, and cuts the line at command number `cut_at`.
    pub async fn start(port: u16, cut_at: Option<usize>) -> Self {
        let address = socket_address(port).await;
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
            let browser = tokio_tungstenite::client_async_with_config(address, stream, Some(roomy))
                .await
                .unwrap()
                .0;
            let ((to_client, from_client), (to_browser, from_browser)) =
                (client.split(), browser.split());
            let shared = &shared;
            let from_browser = stream::unfold(texts(from_browser), move |mut from| async move {
                Some((stream::iter(next_round(&mut from, shared).await?), from))
            })
            .flatten()
            .map(move |message| async move {
                let delay = shared.lock().unwrap().delay;
                if !delay.is_zero() {
                    tokio::time::sleep(delay).await;
                }
                message
            })
            .buffered(MESSAGES_HELD)
            .boxed();
            let up = pass(texts(from_client), to_browser, |text| {
                shared.lock().unwrap().take_command(serde_json::from_str(text).unwrap(), cut_at)
            });
            let down = pass(from_browser, to_client, |text| {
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
        log.unanswered.clear();
        log.has_dropped = false;
        log.planned = Some((nth, fault));
    }

    /// Has plans count a run of like commands as one, and no command that only releases objects.
    pub fn skip_repeats(&self) {
        self.log.lock().unwrap().skips_repeats = true;
    }

    /// Calls off the plan, and returns the command that met the fault, if one did.
    pub fn end_fault(&self) -> Option<Value> {
        let mut log = self.log.lock().unwrap();
        log.planned = None;
        log.victim.take()
    }

    /// Makes the runtime's clock race whenever the line is silent after a fault, so that
    /// the deadline costs no real time. It never returns.
    pub async fn skip_waits_after_a_fault(&self) {
        let (mut seen, mut silent_since) = ((0, 0), Instant::now());
        loop {
            tokio::time::sleep(IDLE_CHECK).await;
            let log = self.log.lock().unwrap();
            let traffic = (log.commands.len(), log.replies);
            // Any two of these show that the client can only be waiting for its deadline.
            let signs =
                [log.has_dropped, log.unanswered.is_empty(), silent_since.elapsed() > QUIET];
            if traffic != seen {
                (seen, silent_since) = (traffic, Instant::now());
            } else if log.victim.is_some() && signs.into_iter().filter(|sign| *sign).count() >= 2 {
                skip_time(CLOCK_STEP);
            }
        }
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

    /// From now on, holds all replies back until the client can send nothing more without them.
    /// The count of round trips then does not depend on how fast the browser answers.
    pub fn count_round_trips(&self) {
        self.log.lock().unwrap().in_rounds = true;
    }

    /// How many round trips have been counted.
    pub fn round_trips(&self) -> usize {
        self.log.lock().unwrap().rounds
    }

    /// From now on, holds each message from the browser for this long, as a far network does.
    pub fn delay(&self, delay: Duration) {
        self.log.lock().unwrap().delay = delay;
    }

    /// The longest chain of commands that each waited for an answer, since this was last asked.
    pub fn take_serial_round_trips(&self) -> usize {
        let mut log = self.log.lock().unwrap();
        log.depths.clear();
        std::mem::take(&mut log.deepest_reply)
    }

    /// From now on, keeps what the browser answers.
    pub fn keep_results(&self) {
        self.log.lock().unwrap().results = Some(HashMap::new());
    }

    /// The result of one of [`commands`](Self::commands).
    pub fn result_of(&self, command: &Value) -> Option<Value> {
        self.log.lock().unwrap().results.as_ref()?.get(&command["id"].as_i64()?).cloned()
    }

    /// Whether the connection has ended.
    pub fn is_closed(&self) -> bool {
        self.log.lock().unwrap().closed
    }
}

/// The text messages, up to the first error.
fn texts(
    socket: impl Stream<Item = Result<Message, Error>> + Unpin,
) -> impl Stream<Item = Message> + Unpin {
    socket
        .take_while(|message| ready(message.is_ok()))
        .filter_map(|message| ready(message.ok().filter(Message::is_text)))
}

/// The browser's next message, and with it the rest of its round if rounds are counted.
async fn next_round(
    browser: &mut (impl Stream<Item = Message> + Unpin),
    log: &Mutex<Log>,
) -> Option<Vec<Message>> {
    let mut round = Vec::new();
    let mut has_reply = false;
    loop {
        let next = tokio::time::timeout(QUIET, browser.next()).await;
        let mut log = log.lock().unwrap();
        if let Ok(message) = next {
            let message = message?;
            let is_reply = reply_id(message.to_text().unwrap()).is_some();
            log.replies += usize::from(is_reply);
            has_reply |= is_reply;
            round.push(message);
            if !log.in_rounds {
                return Some(round);
            }
        } else if log.replies == log.commands.len() {
            log.rounds += usize::from(has_reply);
            return Some(round);
        }
    }
}

async fn pass(
    mut from: impl Stream<Item = Message> + Unpin,
    mut to: impl Sink<Message> + Unpin,
    mut fate_of: impl FnMut(&str) -> Fate,
) {
    while let Some(message) = from.next().await {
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
}
