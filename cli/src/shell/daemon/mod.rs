//! A background process that holds a browser between commands.

#[cfg_attr(unix, path = "unix_socket.rs")]
#[cfg_attr(windows, path = "named_pipe.rs")]
mod transport;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use self::transport::{Address, Incoming};
use super::Output;
use crate::config::{Capability, Settings, Switch};
use crate::{Error, ErrorKind, Reply, Result, Toolbox, signal};

const MAX_NAME_CHARS: usize = 32;
const MAX_REQUEST_BYTES: u64 = 16 << 20;
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(10);
/// Every tool has its own deadline, so this only guards against a process that has been stopped.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct Session {
    name: String,
    address: Address,
}

#[derive(Serialize, Deserialize)]
struct Request {
    tool: String,
    arguments: Value,
    folder: PathBuf,
    json: bool,
    /// Those of an `open`, which a running session cannot take on.
    #[serde(default)]
    settings: Option<Settings>,
}

fn broken(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Browser, format!("the session's process could not be reached: {error}"))
}

impl Session {
    pub(super) fn named(name: &str) -> Result<Self> {
        let name = name.trim().to_ascii_lowercase();
        if !(1..=MAX_NAME_CHARS).contains(&name.len())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            return Err(Error::invalid(format!(
                "a session's name is up to {MAX_NAME_CHARS} letters, digits, - and _"
            )));
        }
        Ok(Self { address: Address::of(&name)?, name })
    }

    /// `None` when the session is not open.
    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: &Value,
        json: bool,
    ) -> Result<Option<Output>> {
        self.ask(tool, arguments, json, None).await
    }

    async fn ask(
        &self,
        tool: &str,
        arguments: &Value,
        json: bool,
        settings: Option<Settings>,
    ) -> Result<Option<Output>> {
        let connected = timeout(ANSWER_TIMEOUT, self.address.connect()).await.map_err(broken)?;
        let Some(mut stream) = connected.map_err(broken)? else { return Ok(None) };
        let folder = std::env::current_dir().map_err(broken)?;
        let request =
            Request { tool: tool.to_owned(), arguments: arguments.clone(), folder, json, settings };
        let line = serde_json::to_string(&request).map_err(broken)? + "\n";
        let mut answer = Vec::new();
        let exchange = async {
            stream.write_all(line.as_bytes()).await?;
            stream.read_to_end(&mut answer).await
        };
        timeout(ANSWER_TIMEOUT, exchange).await.map_err(broken)?.map_err(broken)?;
        serde_json::from_slice(&answer).map(Some).map_err(|_| broken("it ended before it answered"))
    }

    pub(super) async fn open(
        &self,
        settings: Settings,
        idle_exit: u32,
        tool: &str,
        arguments: &Value,
        json: bool,
    ) -> Result<Output> {
        if let Some(output) = self.ask(tool, arguments, json, Some(settings.clone())).await? {
            return Ok(output);
        }
        // A mistake in the flags is reported from here, where there is a terminal.
        Toolbox::with_settings(settings.clone())?;
        self.spawn(&settings, idle_exit).map_err(broken)?;
        let answer = self.call(tool, arguments, json);
        let slow = async {
            tokio::time::sleep(Duration::from_secs(2)).await;
            if settings.attachment.cdp_endpoint.is_some() {
                eprintln!(
                    "axref: waiting for the browser; if Chrome asks whether to allow remote debugging, choose Allow"
                );
            }
            std::future::pending().await
        };
        tokio::select! { answer = answer => answer, never = slow => never }?
            .ok_or_else(|| broken("it did not start"))
    }

    fn spawn(&self, settings: &Settings, idle_exit: u32) -> io::Result<()> {
        self.address.create_folder()?;
        let mut command = Command::new(std::env::current_exe()?);
        transport::detach(&mut command);
        let mut child = command
            .args(["hold-session", "--session", &self.name])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        // Through a pipe, because a command line shows its tokens to every user for as long as it runs.
        child
            .stdin
            .take()
            .map(|input| serde_json::to_writer(input, &(settings, idle_exit)))
            .transpose()?;
        child
            .stdout
            .take()
            .map(|output| io::BufReader::new(output).read_line(&mut String::new()))
            .transpose()
            .map(drop)
    }

    /// The background process itself.
    pub(super) async fn hold(&self) -> Result<Output> {
        let (given, idle_exit): (Settings, u32) =
            serde_json::from_reader(io::stdin()).map_err(broken)?;
        let mut everything = given.clone();
        everything.tools.caps = Capability::value_variants().into();
        everything.tools.allow_unrestricted_file_access = Switch::ON;
        let mut toolbox = Toolbox::with_settings(everything)?;
        let listening = timeout(TRANSFER_TIMEOUT, self.address.listen()).await.map_err(broken)?;
        // Of two that start together, one listens and the other leaves the session to it.
        let Some(mut listener) = listening.map_err(broken)? else { return Ok(Output::default()) };
        writeln!(io::stdout()).map_err(broken)?;

        let idle = Duration::from_secs(idle_exit.max(1).into());
        let serve = async {
            while let Ok(Ok(stream)) = timeout(idle, listener.accept()).await {
                let mut stream = BufReader::new(stream);
                match answer(&mut toolbox, &given, &mut stream).await {
                    Some((output, true)) => return Ok(Some((output, stream))),
                    Some((output, false)) => send(&output, stream).await,
                    None => {}
                }
            }
            Ok(None)
        };
        let last = signal::unless_ended(serve).await.ok().flatten();
        // The caller's next command must not find this session.
        drop(listener);
        match last {
            Some((output, stream)) => send(&output, stream).await,
            None => toolbox.close().await,
        }
        Ok(Output::default())
    }
}

/// A caller that has left, or does not read, is no reason to end the session.
async fn send(output: &Output, mut stream: BufReader<Incoming>) {
    let bytes = serde_json::to_vec(output).unwrap_or_default();
    let _ = timeout(TRANSFER_TIMEOUT, stream.write_all(&bytes)).await;
}

/// Runs one request, and says whether the session ends with it. A caller that leaves cancels it.
async fn answer(
    toolbox: &mut Toolbox,
    given: &Settings,
    stream: &mut BufReader<Incoming>,
) -> Option<(Output, bool)> {
    let mut line = String::new();
    timeout(TRANSFER_TIMEOUT, (&mut *stream).take(MAX_REQUEST_BYTES).read_line(&mut line))
        .await
        .ok()?
        .ok()?;
    let Request { tool, arguments, folder, json, settings } = serde_json::from_str(&line).ok()?;
    if settings.is_some_and(|settings| settings != *given && settings != Settings::default()) {
        let error = Error::invalid(
            "the session is already open with other flags; `axref close` it, or choose another --session",
        );
        return Some((Output::failure(&error, json), false));
    }
    toolbox.context().policy().change_files(|files| files.working = folder);
    let reply: Reply = tokio::select! {
        reply = toolbox.call(&tool, arguments) => reply,
        _ = stream.read_u8() => return None,
    };
    // A session whose browser never came is of no use, and would keep its flags.
    let is_last = tool == "close" || !toolbox.context().has_started();
    Some((Output::of_reply(&reply, json, tool == "snapshot"), is_last))
}
