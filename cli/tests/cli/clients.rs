//! What MCP clients, and the models behind them, send and can take.

use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, saved_path};

const LEDGER: &str = "<button onclick='this.after(` booked`)'>Book</button><script>
    for (let at = 0; at < 400; at++) document.write(`<p>Entry ${at} of the ledger <a href=#${at}>open ${at}</a>`)</script>";

#[tokio::test]
async fn a_long_reply_is_cut_and_says_how_to_read_on() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &["--max-reply-chars=5000"]).await;
    assert!(client.open(&site.page("/", LEDGER)).await.len() < 5000);
    let read_on = regex::Regex::new(r"from (e\d+)").unwrap();
    for markdown in [false, true] {
        let (mut read, mut from) = (String::new(), String::new());
        loop {
            let part = client.ok("snapshot", json!({ "from": from, "markdown": markdown })).await;
            assert!(part.len() < 5000, "{part}");
            read += &part;
            let Some(next) = read_on.captures(&part) else { break };
            from = next[1].to_owned();
        }
        assert_eq!(read.matches("of the ledger").count(), 400);
    }
    for (tool, arguments) in [
        ("find", json!({ "text": "ledger" })),
        ("evaluate", json!({ "function": "document.body.innerText" })),
    ] {
        let reply = client.ok(tool, arguments).await;
        assert!(reply.len() < 5000 && reply.contains("Entry 0"), "{reply}");
        assert_has(home.read(saved_path(&reply)), "Entry 399");
    }
    let mut unbounded = Client::attach(&home, &["--max-reply-chars=0"]).await;
    assert!(
        unbounded.ok("evaluate", json!({ "function": "'x'.repeat(99999)" })).await.len() > 99_999
    );
}

#[tokio::test]
async fn a_brief_reply_leaves_its_changes_to_the_next() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    let reply =
        client.ok("navigate", json!({ "url": site.page("/", LEDGER), "brief": true })).await;
    assert_has(&reply, "Page URL");
    assert_lacks(&reply, "Entry");
    client.ok("snapshot", json!({})).await;
    assert_lacks(client.ok("click", json!({ "target": "button", "brief": true })).await, "booked");
    assert_has(client.ok("hover", json!({ "target": "button" })).await, "booked");
}

#[tokio::test]
async fn odd_arguments_get_an_answer() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &["--vision"]).await;
    assert_has(client.request("tools/list", json!({})).await, "browser_mouse_click_xy");
    client.open(&site.page("/", "<input aria-label=Note>")).await;
    assert_has(
        client.ok("type", json!({ "target": "input", "text": "a$HALF" })).await,
        "a\u{fffd}",
    );
    assert_has(client.ok("snapshot", json!({ "depth": 0, "maxChars": 0 })).await, "Note");
    assert_has(client.ok("find", json!({ "text": "Note", "maxResults": 0 })).await, "textbox");
}

#[tokio::test]
async fn a_large_picture_is_reduced_in_the_reply_alone() {
    let (home, site) = (Home::new(), Site::start().await);
    let noise = "<canvas width=1200 height=2400></canvas><script>
        const pixels = new ImageData(1200, 2400);
        for (let at = 0; at < pixels.data.length; at++) pixels.data[at] = at % 4 === 3 ? 255 : Math.random() * 256;
        document.querySelector('canvas').getContext('2d').putImageData(pixels, 0, 0)</script>";
    let mut client = Client::attach(&home, &[]).await;
    client.open(&site.page("/", noise)).await;
    let call = json!({ "name": "browser_take_screenshot", "arguments": { "fullPage": true } });
    let content = client.request("tools/call", call).await["content"].take();
    assert!((100_000..5_000_000).contains(&content[1]["data"].as_str().unwrap().len()));
    let file = home.work().join(saved_path(content[0]["text"].as_str().unwrap()));
    assert!(file.metadata().unwrap().len() > 5_000_000);
}

#[tokio::test]
async fn a_second_server_in_a_project_has_a_browser_of_its_own() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<h1>Shop</h1>");
    let (mut first, mut second) =
        (Client::start(&home, &[]).await, Client::start(&home, &[]).await);
    assert_lacks(first.open(&url).await, "logins");
    first.evaluate("document.cookie = 'user=mai'").await;
    assert_has(second.open(&url).await, "has none of its logins");
    assert_eq!(second.evaluate("document.cookie").await, "");
    assert_eq!(first.evaluate("document.cookie").await, "user=mai");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_read_only_working_folder_has_its_output_elsewhere() {
    let home = Home::new();
    let endpoint = axref_tests::SharedChrome::borrow().await.endpoint();
    let mut command = home.command(&["mcp", "--cdp", &endpoint]);
    // Not even root can write there.
    command.current_dir("/proc/sys");
    let mut client = Client::spawn(command).await;
    for arguments in [json!({}), json!({ "filename": "own.png" })] {
        let reply = client.ok("take_screenshot", arguments).await;
        assert!(std::path::Path::new(saved_path(&reply)).is_file(), "{reply}");
    }
}

#[tokio::test]
async fn a_pdf_in_the_tab_is_read_as_text_and_a_broken_one_is_an_error() {
    let (home, site) = (Home::new(), Site::start().await);
    let program = Chrome::write_launcher(home.0.path());
    let flags = ["--isolated", "--caps=pdf", "--executable-path", program.to_str().unwrap()];
    let mut client = Client::start(&home, &flags).await;
    client
        .open(&site.page("/", "<p style='break-after: page'>Tea and <b>jam</b></p><p>Sum 41.20"))
        .await;
    client.ok("pdf_save", json!({ "filename": "bill.pdf" })).await;
    let bytes = std::fs::read(home.work().join("bill.pdf")).unwrap();
    let as_pdf =
        |bytes: Vec<u8>| Response(200, vec!["Content-Type: application/pdf".to_owned()], bytes);
    for url in [site.handle("/bill", move |_| as_pdf(bytes.clone())), "bill.pdf".to_owned()] {
        client.open(&url).await;
        let text = client.ok("snapshot", json!({})).await;
        assert_has(text, "[page 1 of 2]\nTea and jam\n\n[page 2 of 2]\nSum 41.20");
    }
    let second = "```\n[page 2 of 2]\nSum 41.20\n```";
    assert_has(client.ok("snapshot", json!({ "from": "2", "markdown": true })).await, second);
    assert_has(client.ok("find", json!({ "text": "sum" })).await, second);
    client.open(&site.handle("/broken", move |_| as_pdf(b"%PDF-1.4 nothing".to_vec()))).await;
    assert_has(client.call("snapshot", json!({})).await.unwrap_err(), "cannot be read");
}

#[tokio::test]
async fn a_launched_browser_can_hover_and_a_device_agrees_in_every_signal() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<meta name=viewport content='width=device-width'>");
    let signals = "[matchMedia('(hover: hover)').matches, navigator.userAgentData.mobile, screen.orientation.type]";
    let mut client = Client::start(&home, &["--isolated"]).await;
    client.open(&site.page("/late", "<script>var popup = open('/')</script>")).await;
    assert_eq!(client.evaluate("popup !== null").await, true);
    assert_eq!(client.evaluate(signals).await, json!([true, false, "landscape-primary"]));
    let mut client = Client::start(&home, &["--isolated", "--device=Moto G4"]).await;
    client.open(&url).await;
    assert_eq!(client.evaluate(signals).await, json!([false, true, "portrait-primary"]));
    let headers = site.received("/").into_iter().rfind(|it| it.target == "/").unwrap().headers;
    assert_eq!(
        [&headers["sec-ch-ua-mobile"], &headers["sec-ch-ua-platform"]],
        ["?1", "\"Android\""]
    );
}

#[tokio::test]
async fn a_sockets_messages_are_in_the_log_without_credentials() {
    let (home, site, server) = (Home::new(), Site::start().await, axref_tests::Fake::start().await);
    let page = format!("<script>const socket = new WebSocket('{}');
        socket.onmessage = ({{ data }}) => {{ document.title = data; socket.send('{{\"token\":\"t0ps3cret\"}}') }}</script>", server.endpoint());
    let mut client = Client::attach(&home, &["--caps=extra"]).await;
    let url = site.page("/", &page);
    let (_, mut peer) = tokio::join!(client.open(&url), server.accept());
    peer.send("goal\npasscode:t0ps3cret").await;
    peer.command().await.unwrap();
    client.ok("wait", json!({ "networkIdle": true })).await;
    let listed = client.ok("network_requests", json!({ "filter": "^ws:" })).await;
    assert_has(&listed, "[101]");
    let index = listed.lines().nth(1).unwrap().split('.').next().unwrap();
    let messages = client.ok("network_request", json!({ "index": index })).await;
    assert_has(&messages, "1. received: \"goal");
    assert_has(&messages, "\n2. sent: {");
    assert_lacks(&messages, "t0ps3cret");
}

#[tokio::test]
async fn the_skill_is_printed() {
    assert_has(Home::new().ok(&["skill"]).await, "---\nname: axref\n");
}
