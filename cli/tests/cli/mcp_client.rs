//! Just enough of an MCP client to drive the server, message by message.

use std::process::Stdio;

use axref_tests::{PATIENCE, SharedChrome};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::Home;

pub(crate) struct Client {
    pub(crate) server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    pub(crate) roots: Vec<String>,
    pub(crate) notifications: Vec<Value>,
}

pub(crate) fn greeting() -> Value {
    let client = json!({ "name": "test", "version": "1" });
    json!({ "protocolVersion": "2025-06-18", "capabilities": { "roots": {} }, "clientInfo": client })
}

/// What each request carries in the protocol version that has no greeting.
pub(crate) fn stateless_meta(capabilities: Value) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    })
}

pub(crate) fn full_name(tool: &str) -> String {
    let has_prefix = tool.starts_with("browser_") || tool.starts_with("webmcp_");
    if has_prefix { tool.to_owned() } else { format!("browser_{tool}") }
}

/// A result's text, as an error if the tool failed.
pub(crate) fn text_of(result: &Value) -> Result<String, String> {
    let text =
        result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

impl Client {
    pub(crate) async fn start(home: &Home, flags: &[&str]) -> Self {
        Self::spawn(home.command(&[&["mcp"], flags].concat())).await
    }

    /// Attached to a borrowed browser, for a test that does not depend on whose browser it is.
    pub(crate) async fn attach(home: &Home, flags: &[&str]) -> Self {
        let endpoint = SharedChrome::borrow().await.endpoint();
        Self::start(home, &[&["--cdp-endpoint", &endpoint], flags].concat()).await
    }

    pub(crate) async fn spawn(command: Command) -> Self {
        let mut client = Self::without_greeting(command);
        client.request("initialize", greeting()).await;
        client.send(json!({ "method": "notifications/initialized" })).await;
        client
    }

    pub(crate) fn without_greeting(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, lines, last_id: 0, roots: Vec::new(), notifications: Vec::new() }
    }

    pub(crate) async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // No string of Rust's can hold half of a character.
        let line = format!("{message}\n").replace("$HALF", r"\ud83d");
        self.server.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
    }

    pub(crate) async fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await;
        loop {
            let line = tokio::time::timeout(PATIENCE, self.lines.next_line())
                .await
                .expect("the server hung")
                .unwrap();
            let mut message: Value = serde_json::from_str(&line.expect("the server exited"))
                .expect("only the protocol on stdout");
            if message["method"] == "roots/list" {
                let roots: Vec<_> = self.roots.iter().map(|uri| json!({ "uri": uri })).collect();
                self.send(json!({ "id": message["id"], "result": { "roots": roots } })).await;
            } else if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            } else {
                self.notifications.push(message);
            }
        }
    }

    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        text_of(
            &self
                .request("tools/call", json!({ "name": full_name(tool), "arguments": arguments }))
                .await,
        )
    }

    /// The text of a call that must succeed.
    pub(crate) async fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).await.unwrap_or_else(|text| panic!("{tool}: {text}"))
    }

    pub(crate) async fn open(&mut self, url: &str) -> String {
        self.ok("navigate", json!({ "url": url })).await
    }

    pub(crate) async fn evaluate(&mut self, function: &str) -> Value {
        let reply = self.ok("evaluate", json!({ "function": function })).await;
        serde_json::from_str(reply.lines().nth(1).unwrap()).unwrap()
    }

    pub(crate) async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.server.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// Ends the input, waits for a clean exit, and gives stderr.
    pub(crate) async fn finish(mut self) -> String {
        let mut stderr = String::new();
        assert!(
            tokio::time::timeout(PATIENCE, self.server.wait()).await.unwrap().unwrap().success()
        );
        self.server.stderr.unwrap().read_to_string(&mut stderr).await.unwrap();
        stderr
    }
}
