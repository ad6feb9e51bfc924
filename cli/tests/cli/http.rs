//! The server over streamable HTTP, on the loopback.

use std::process::Stdio;

use axref_tests::{PATIENCE, Response, SharedChrome, Site, assert_has, assert_lacks, eventually};
use futures::future::join_all;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::mcp_client::{full_name, greeting, stateless_meta, text_of};
use crate::{Home, saved_path};

struct Server {
    url: String,
    http: reqwest::Client,
    _process: Child,
}

struct Session<'a> {
    server: &'a Server,
    id: String,
}

async fn result_of(response: reqwest::Response) -> Value {
    let body = response.text().await.unwrap();
    let mut messages = body
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok());
    messages.find_map(|message| message.get("result").cloned()).unwrap_or_else(|| panic!("{body}"))
}

impl Server {
    async fn start(home: &Home, flags: &[&str]) -> Self {
        Self::spawn(home.command(&[&["mcp", "--port=0", "--timeout-action=30000"], flags].concat()))
            .await
    }

    async fn spawn(mut command: Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.as_mut().unwrap()).lines();
        let url = loop {
            let line =
                tokio::time::timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
            if let Some(url) = line.strip_prefix("Listening on ") {
                break url.to_owned();
            }
        };
        let http = reqwest::Client::builder().no_proxy().timeout(PATIENCE * 3).build().unwrap();
        Self { url, http, _process: process }
    }

    fn request(&self, method: Method) -> RequestBuilder {
        self.http.request(method, &self.url).header("Accept", "application/json, text/event-stream")
    }

    fn post(&self, method: &str, params: Value) -> RequestBuilder {
        self.request(Method::POST)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    }

    async fn join(&self) -> Session<'_> {
        let mut hello = greeting();
        hello["capabilities"] = json!({});
        let response = self.post("initialize", hello).send().await.unwrap();
        let id = response.headers()["mcp-session-id"].to_str().unwrap().to_owned();
        result_of(response).await;
        let session = Session { server: self, id };
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        session.send(self.request(Method::POST).json(&ready)).await;
        session
    }

    /// In the protocol version that has no sessions.
    async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let params = json!({ "name": full_name(tool), "arguments": arguments, "_meta": stateless_meta(json!({})) });
        let request = self.post("tools/call", params).header("MCP-Protocol-Version", "2026-07-28");
        let request =
            request.header("Mcp-Method", "tools/call").header("Mcp-Name", full_name(tool));
        text_of(&result_of(request.send().await.unwrap()).await)
    }
}

impl Session<'_> {
    async fn send(&self, request: RequestBuilder) -> reqwest::Response {
        request.header("Mcp-Session-Id", &self.id).send().await.unwrap().error_for_status().unwrap()
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let request = self
            .server
            .post("tools/call", json!({ "name": full_name(tool), "arguments": arguments }));
        text_of(&result_of(self.send(request).await).await)
    }

    async fn leave(&self) {
        self.send(self.server.request(Method::DELETE)).await;
    }
}

fn handle_in(reply: &str) -> &str {
    reply.split("give every call session: ").nth(1).unwrap().lines().next().unwrap()
}

#[tokio::test]
async fn twenty_clients_see_nothing_of_each_other_and_leave_nothing_behind() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<script>
        document.title = location.search; document.cookie = `c${location.search.slice(1)}=1`; localStorage[location.search] = 1;
    </script><a href=/file>File</a>";
    let url = site.page("/", page);
    site.handle("/file", |_| {
        Response::new(200, "rows").with("Content-Disposition: attachment; filename=a.csv")
    });
    let server = Server::start(&home, &["--caps=extra"]).await;
    let clients = join_all((0..20).map(|_| server.join())).await;
    let visits = clients
        .iter()
        .enumerate()
        .map(|(at, client)| client.call("navigate", json!({ "url": format!("{url}?{at}") })));
    join_all(visits).await.into_iter().for_each(|visit| drop(visit.unwrap()));
    let checks = clients.iter().enumerate().map(async |(at, client)| {
        let stored = json!({ "function": "document.cookie + Object.keys(localStorage)" });
        assert_has(client.call("evaluate", stored).await.unwrap(), &format!("\"c{at}=1?{at}\""));
        let tabs = client.call("tabs", json!({})).await.unwrap();
        assert_eq!(tabs, format!("### Result\n- 0: (current) [?{at}]({url}?{at})"));
    });
    join_all(checks).await;
    clients[0].call("click", json!({ "target": "a" })).await.unwrap();
    assert_has(clients[0].call("downloads", json!({})).await.unwrap(), "a.csv");
    assert_lacks(clients[1].call("downloads", json!({})).await.unwrap(), "a.csv");
    let picture =
        clients[0].call("take_screenshot", json!({ "filename": "own.png" })).await.unwrap();
    let peek = clients[1].call("navigate", json!({ "url": saved_path(&picture) })).await;
    assert_has(peek.unwrap_err(), "belongs to another client");
    clients[0].call("close", json!({})).await.unwrap();
    assert_has(clients[1].call("snapshot", json!({})).await.unwrap(), "File");

    assert!(home.has_temporary_profile());
    join_all(clients.iter().map(Session::leave)).await;
    eventually("the browser end", async || (!home.has_temporary_profile()).then_some(())).await;
}

#[tokio::test]
async fn a_client_that_only_hangs_up_loses_its_context_and_no_other_does() {
    let (home, chrome) = (Home::new(), SharedChrome::borrow().await);
    let server = Server::start(&home, &["--cdp", &chrome.endpoint()]).await;
    let clients = [server.join().await, server.join().await];
    let mut streams = Vec::new();
    for client in &clients {
        streams.push(client.send(server.request(Method::GET)).await);
        assert_has(
            client.call("navigate", json!({ "url": "chess.html" })).await.unwrap(),
            "New game",
        );
    }
    let tabs = async || chrome.launched.tabs().await.unwrap().len();
    assert_eq!(tabs().await, 3);
    streams.pop();
    eventually("a context close", async || (tabs().await == 2).then_some(())).await;
    assert_has(clients[0].call("snapshot", json!({})).await.unwrap(), "New game");
}

#[tokio::test]
async fn clients_can_share_one_context() {
    let (home, site) = (Home::new(), Site::start().await);
    let server = Server::start(&home, &["--shared-browser-context", "--isolated"]).await;
    let (first, second) = (server.join().await, server.join().await);
    let url = site.page("/", "<script>document.cookie = 'theme=dark'</script>");
    first.call("navigate", json!({ "url": url })).await.unwrap();
    let cookies = json!({ "function": "document.cookie" });
    assert_has(second.call("evaluate", cookies.clone()).await.unwrap(), "theme=dark");
    let form =
        site.page("/form", "<input type=password oninput='out.innerText = value'><p id=out>");
    first.call("navigate", json!({ "url": form })).await.unwrap();
    first.call("type", json!({ "target": "input", "text": "plum-otter" })).await.unwrap();
    assert_has(second.call("snapshot", json!({})).await.unwrap(), "[redacted]");
    first.leave().await;
    assert_has(server.call("evaluate", cookies).await.unwrap(), "theme=dark");
}

#[tokio::test]
async fn a_client_of_2026_07_28_names_its_context_by_a_handle() {
    let home = Home::new();
    let server = Server::start(&home, &[]).await;
    let first = server.call("navigate", json!({ "url": "chess.html" })).await.unwrap();
    let handle = handle_in(&first);
    assert_has(server.call("snapshot", json!({ "session": handle })).await.unwrap(), "New game");
    assert_lacks(server.call("snapshot", json!({})).await.unwrap(), "New game");
    server.call("close", json!({ "session": handle })).await.unwrap();
    assert_has(
        server.call("snapshot", json!({ "session": handle })).await.unwrap_err(),
        "has ended",
    );
}

#[tokio::test]
async fn calls_that_name_no_handle_lock_nobody_out() {
    let home = Home::new();
    let server = Server::start(&home, &[]).await;
    let first = server.call("navigate", json!({ "url": "chess.html", "session": "new" })).await;
    let first = first.unwrap();
    let own = json!({ "session": handle_in(&first) });
    server.call("snapshot", own.clone()).await.unwrap();
    let mut replies = Vec::new();
    for _ in 0..70 {
        // It fails before it needs a tab.
        replies.push(server.call("navigate", json!({})).await.unwrap_err());
    }
    assert_lacks(replies.concat(), "clients already");
    let oldest = json!({ "session": handle_in(&replies[0]) });
    assert_has(server.call("snapshot", oldest).await.unwrap_err(), "has ended");
    assert_has(server.call("snapshot", own).await.unwrap(), "New game");
    server.join().await.call("snapshot", json!({})).await.unwrap();

    let request = server.post("tools/list", json!({ "_meta": stateless_meta(json!({})) }));
    let request = request.header("MCP-Protocol-Version", "2026-07-28");
    let listed = result_of(request.header("Mcp-Method", "tools/list").send().await.unwrap()).await;
    for tool in listed["tools"].as_array().unwrap() {
        assert_has(&tool["inputSchema"]["required"], "session");
    }
}

#[tokio::test]
async fn the_host_the_origin_and_the_token_are_checked() {
    let home = Home::new();
    let mut command = home.command(&["mcp", "--port=0", "--allowed-hosts=tools.test"]);
    command.env("AXREF_MCP_TOKEN", "sesame\r\n");
    let server = Server::spawn(command).await;
    let own_origin = server.url.trim_end_matches("/mcp");
    for (token, header, status) in [
        ("sesame", ("Origin", own_origin), 200),
        ("sesame", ("Host", "tools.test"), 200),
        ("sesame", ("Host", "rebound.test"), 403),
        ("sesame", ("Origin", "http://localhost:1"), 403),
        ("sesame", ("Origin", "null"), 403),
        ("sesam", ("Origin", own_origin), 401),
    ] {
        let request =
            server.post("initialize", greeting()).bearer_auth(token).header(header.0, header.1);
        assert_eq!(request.send().await.unwrap().status(), status, "{token} {header:?}");
    }
    assert_eq!(server.post("initialize", greeting()).send().await.unwrap().status(), 401);

    // It is refused before anything is bound.
    let ran = home.run(&["mcp", "--port=0", "--host=0.0.0.0"]).await;
    assert_eq!(ran.code, 2);
    assert_has(ran.stderr, "set AXREF_MCP_TOKEN");
}

#[tokio::test]
async fn the_official_client_stays_in_its_context_without_a_handle() {
    let home = Home::new();
    let server = Server::start(&home, &[]).await;
    let script = crate::repository().join("tests/http-client.mjs");
    let ran = crate::finish(home.program("node", &[script.to_str().unwrap(), &server.url])).await;
    assert!(ran.code == 0 && ran.stdout == "passed\n", "{ran:?}");
}
