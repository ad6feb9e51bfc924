//! Just enough of an MCP client to drive the server, message by message.

use std::process::Stdio;

use axref_tests::PATIENCE;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use crate::Home;

pub(crate) struct Client {
    pub(crate) server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    pub(crate) roots: Vec<String>,
}

impl Client {
    pub(crate) async fn start(home: &Home, flags: &[&str]) -> Self {
        let mut command = home.command(&[&["mcp"], flags].concat());
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, lines, last_id: 0, roots: Vec::new() };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": { "roots": {} }, "clientInfo": { "name": "test", "version": "1" } });
        client.request("initialize", hello).await;
        client.send(json!({ "method": "notifications/initialized" })).await;
        client
    }

    pub(crate) async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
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
            }
        }
    }

    /// A tool's text, as an error if the tool failed.
    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let name = format!("browser_{}", tool.trim_start_matches("browser_"));
        let result =
            self.request("tools/call", json!({ "name": name, "arguments": arguments })).await;
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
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
