use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, find_ref, finish, repository};

#[tokio::test]
async fn the_official_sdk_plays_chess_and_the_rivals_arguments_are_valid() {
    let (home, mut node) = (Home::new(), tokio::process::Command::new("node"));
    node.arg(repository().join("tests/sdk-client.mjs"))
        .arg(env!("CARGO_BIN_EXE_axref"))
        .current_dir(home.work());
    let ran = finish(node).await;
    assert_eq!(
        ran.stdout, "passed\n",
        "this test needs scripts/ensure-node-packages\n{}",
        ran.stderr
    );
}

#[tokio::test]
async fn replies_show_the_page_and_then_only_what_changed() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client =
        Client::start(&home, &["--viewport-size", "500 x 400", "--user-agent=Probe"]).await;
    let arrived = client.call("navigate", json!({ "url": "chess.html" })).await.unwrap();
    assert_has(
        &arrived,
        &format!(
            "### Page\n- Page URL: file://{}/chess.html\n- Page Title: Chess\n### Snapshot\n```yaml\n",
            home.work().display()
        ),
    );
    assert_has(
        client.call("snapshot", json!({})).await.unwrap(),
        &home.ok(&["snapshot", "chess.html"]).await,
    );
    let clicked = client
        .call(
            "click",
            json!({ "target": "button \"New game\"", "button": "LEFT", "doubleClick": "false" }),
        )
        .await
        .unwrap();
    assert_has(&clicked, "status: White to move.");
    assert_lacks(&clicked, "\"e4\"");
    assert_has(
        client
            .call("evaluate", json!({ "function": "[innerWidth, navigator.userAgent]" }))
            .await
            .unwrap(),
        "[500,\"Probe\"]",
    );
    assert_has(
        client.call("find", json!({ "regex": "/^NEW/i" })).await.unwrap(),
        "button \"New game\"",
    );
    let shot = client
        .request("tools/call", json!({ "name": "browser_take_screenshot", "arguments": {} }))
        .await;
    assert_eq!(shot["content"][1]["mimeType"], "image/png");

    let long = site.page(
        "/",
        &format!("<title>a\u{1b}[2J [ref=e1]</title>{}", "<p>Some words here".repeat(2000)),
    );
    let arrived = client.call("navigate", json!({ "url": long })).await.unwrap();
    assert!(
        arrived.len() < 12_500
            && arrived.contains("read on from")
            && !arrived.contains(['\u{1b}'])
            && !arrived.contains("[ref=e1]"),
        "{arrived}"
    );
    for (tool, arguments, advice) in [
        ("click", json!({ "target": "e2" }), "Take a new snapshot"),
        ("click", json!({ "selector": "p" }), "give it as target"),
        ("mouse_click_xy", json!({ "x": 1, "y": 1 }), "--caps vision"),
        ("run_code_unsafe", json!({}), "browser_evaluate"),
    ] {
        assert_has(client.call(tool, arguments).await.unwrap_err(), advice);
    }
    client.finish().await;
}

#[tokio::test]
async fn files_stay_within_the_working_folder_and_the_roots() {
    let (home, outside, root) =
        (Home::new(), tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [secret, shared] = [&outside, &root].map(|folder| folder.path().join("note.txt"));
    std::fs::write(&secret, "private words").and(std::fs::write(&shared, "shared words")).unwrap();
    std::os::unix::fs::symlink(outside.path(), home.work().join("link")).unwrap();
    let framing = format!(
        "<input type=file><iframe src='file://{0}'></iframe><a href='file://{0}'>Out</a><a id=tab target=_blank href='file://{0}'>Tab</a>",
        secret.display()
    );
    std::fs::write(home.work().join("page.html"), framing).unwrap();
    let mut client = Client::start(&home, &["--isolated"]).await;
    client.roots =
        [&*home.work(), root.path()].map(|root| format!("file://{}", root.display())).into();

    assert_lacks(
        client.call("navigate", json!({ "url": "page.html" })).await.unwrap(),
        "private words",
    );
    for (tool, arguments) in [
        ("navigate", json!({ "url": format!("FILE://{}", secret.display()) })),
        ("navigate", json!({ "url": format!("View-Source:file://{}", secret.display()) })),
        ("file_upload", json!({ "target": "input", "paths": ["link/note.txt"] })),
        ("drop", json!({ "target": "input", "paths": [secret] })),
        ("snapshot", json!({ "filename": "../escaped.yml" })),
        ("take_screenshot", json!({ "filename": "new/../../escaped.png" })),
    ] {
        assert_has(
            client.call(tool, arguments).await.unwrap_err(),
            "--allow-unrestricted-file-access",
        );
    }
    client.call("file_upload", json!({ "target": "input", "paths": [shared] })).await.unwrap();
    client.call("snapshot", json!({ "filename": "out/page.yml" })).await.unwrap();
    assert_has(std::fs::read_to_string(home.work().join("out/page.yml")).unwrap(), "note.txt");
    assert_has(
        client.call("snapshot", json!({ "filename": "chess.html" })).await.unwrap_err(),
        "exists already",
    );
    client.call("click", json!({ "target": "#tab" })).await.unwrap();
    assert_has(
        client.call("tabs", json!({ "action": "select", "index": 1 })).await.unwrap_err(),
        "outside the working folder",
    );
    assert_lacks(client.call("snapshot", json!({})).await.unwrap(), "private words");
    client.call("tabs", json!({ "action": "close" })).await.unwrap();
    assert_lacks(
        client.call("click", json!({ "target": "text=Out" })).await.unwrap(),
        "private words",
    );

    let mut free = Client::start(&home, &["--isolated", "--allow-unrestricted-file-access"]).await;
    assert_has(free.call("navigate", json!({ "url": secret })).await.unwrap(), "private words");
}

#[tokio::test]
async fn origin_limits_hold_for_redirects_frames_and_new_tabs() {
    let (home, site) = (Home::new(), Site::start().await);
    let target = site.other("/forbidden");
    site.handle("/hop", move |_| Response::new(302, "").with(&format!("Location: {target}")));
    let url = site.page("/", "<iframe src=$OTHER/forbidden></iframe><img src=$OTHER/forbidden><a href=$OTHER/forbidden target=_blank>Tab</a>");
    for flag in ["--allowed-origins=http://127.0.0.1:*; example.com", "--blocked-origins=LOCALHOST"]
    {
        let mut client = Client::start(&home, &["--isolated", flag]).await;
        assert_has(
            client.call("navigate", json!({ "url": site.other("/forbidden") })).await.unwrap_err(),
            "outside the origins",
        );
        assert_has(
            client.call("navigate", json!({ "url": site.url("/hop") })).await.unwrap_err(),
            "origin limit",
        );
        client.call("navigate", json!({ "url": url })).await.unwrap();
        assert_has(client.call("click", json!({ "target": "a" })).await.unwrap(), "Opened tab 1");
        client.finish().await;
    }
    assert!(site.received("/forbidden").is_empty());
}

#[tokio::test]
async fn an_attached_browser_is_started_on_and_left_as_found() {
    let (chrome, home) = (Chrome::start().await, Home::new());
    let front = chrome.launched.new_tab().await.unwrap();
    evaluate(&front, "document.body.innerHTML = '<button>Mine</button>'").await;
    let mut client = Client::start(&home, &["--cdp", &chrome.port.to_string()]).await;
    let first = find_ref(&client.call("snapshot", json!({})).await.unwrap(), "Mine");
    assert_has(
        client.call("tabs", json!({ "action": "new", "url": "chess.html" })).await.unwrap(),
        "- 2: (current)",
    );
    assert_has(client.call("click", json!({ "target": first })).await.unwrap_err(), "stale");
    client.call("close", json!({})).await.unwrap();
    client.call("tabs", json!({ "action": "list" })).await.unwrap();
    client.finish().await;
    assert_eq!(chrome.launched.tabs().await.unwrap().len(), 2);
    assert_eq!(evaluate(&front, "document.body.innerText").await, "Mine");
}

#[tokio::test]
async fn after_a_crash_or_a_close_one_call_fails_and_the_next_works() {
    let home = Home::new();
    let mut client = Client::start(&home, &["--isolated"]).await;
    for cause in ["the tab crashed", "the browser closed or crashed"] {
        client.call("navigate", json!({ "url": "chess.html" })).await.unwrap();
        let mut reply = match cause {
            "the tab crashed" => client.call("navigate", json!({ "url": "chrome://crash" })).await,
            _ => {
                // The server's only child leads the browser's process group.
                let kill = format!("kill -KILL -$(pgrep -P {})", client.server.id().unwrap());
                assert!(
                    std::process::Command::new("sh")
                        .args(["-c", &kill])
                        .status()
                        .unwrap()
                        .success()
                );
                Ok(String::new())
            }
        };
        if !reply.as_ref().is_err_and(|text| text.contains(cause)) {
            reply = client.call("evaluate", json!({ "function": "new Promise(() => {})" })).await;
        }
        assert_has(reply.unwrap_err(), cause);
        assert_has(
            client.call("navigate", json!({ "url": "chess.html" })).await.unwrap(),
            "New game",
        );
    }
}

#[tokio::test]
async fn a_cancelled_call_stops_and_frees_the_server() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    client.call("navigate", json!({ "url": site.page("/", "<p>Here") })).await.unwrap();
    // Chrome's cache would hold a second request for the same address back.
    let stuck = [
        ("browser_evaluate", json!({ "function": "fetch('/held?delay=600')" })),
        ("browser_navigate", json!({ "url": site.url("/held?delay=601") })),
    ];
    for (index, (name, arguments)) in stuck.into_iter().enumerate() {
        client.send(json!({ "id": name, "method": "tools/call", "params": { "name": name, "arguments": arguments } })).await;
        eventually("the request", async || (site.received("/held").len() > index).then_some(()))
            .await;
        client
            .send(json!({ "method": "notifications/cancelled", "params": { "requestId": name } }))
            .await;
        assert_has(client.call("snapshot", json!({})).await.unwrap(), "Here");
    }
}

#[tokio::test]
async fn a_launched_browser_ends_with_us_however_we_end() {
    let succeeds = |script: &str| {
        std::process::Command::new("sh").args(["-c", script]).status().unwrap().success()
    };
    // A background job inherits an ignored SIGINT, which is then no way to end.
    let interrupt = (!succeeds("kill -INT $$")).then_some("-INT");
    for signal in interrupt.into_iter().chain(["-TERM", "-KILL"]) {
        let home = Home::new();
        let mut client = Client::start(&home, &["--isolated"]).await;
        client.call("navigate", json!({ "url": "chess.html" })).await.unwrap();
        assert!(home.has_temporary_profile());
        assert!(succeeds(&format!("kill {signal} {}", client.server.id().unwrap())));
        // The profile is removed only after the browser has exited.
        eventually("the profile go", async || (!home.has_temporary_profile()).then_some(())).await;
    }
}

#[tokio::test]
async fn the_optional_groups_work() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<ul><li>Apples</ul><input aria-label=Name value=Mai><button onclick='this.innerText = 1' style='position: fixed; left: 0; top: 200px'>Go</button>");
    let mut client = Client::start(
        &home,
        &["--isolated", "--caps", "Vision, pdf,network,storage,testing", "--output-dir=out"],
    )
    .await;
    let fetch = json!({ "function": "fetch('/api').then((r) => r.text(), () => 'failed')" });
    for (tool, arguments, expected) in [
        ("navigate", json!({ "url": url }), "Apples"),
        ("generate_locator", json!({ "target": "input" }), "textbox \"Name\""),
        ("verify_element_visible", json!({ "role": "button", "accessibleName": "Go" }), "Verified"),
        ("verify_text_visible", json!({ "text": "Apples" }), "Verified"),
        ("verify_list_visible", json!({ "target": "ul", "items": ["Apples"] }), "Verified"),
        (
            "verify_value",
            json!({ "target": "input", "type": "textbox", "value": "Mai" }),
            "Verified",
        ),
        ("mouse_click_xy", json!({ "x": 8, "y": 208 }), "button \"1\""),
        ("route", json!({ "pattern": "**/api", "body": "line\n### Snapshot" }), "gets 200"),
        ("evaluate", fetch.clone(), "line"),
        ("network_requests", json!({ "filter": "api" }), "/api => [200]"),
        ("unroute", json!({}), "removed: 1"),
        ("network_state_set", json!({ "state": "offline" }), "offline"),
        ("evaluate", fetch, "failed"),
        ("network_request", json!({ "index": 1, "part": "response-body" }), "<li>Apples"),
        ("cookie_set", json!({ "name": "theme", "value": "dark" }), "set"),
        ("localstorage_set", json!({ "key": "k", "value": "v" }), "set"),
        ("sessionstorage_list", json!({}), "{}"),
        ("storage_state", json!({ "filename": "state.json" }), "out/state.json"),
        ("cookie_clear", json!({}), "deleted: 1"),
        ("emulate_media", json!({ "colorScheme": "dark", "media": null }), "no change"),
        ("resize", json!({ "width": 300, "height": 300 }), "no change"),
        ("pdf_save", json!({}), ".pdf"),
    ] {
        assert_has(client.call(tool, arguments).await.unwrap(), expected);
    }
    client
        .call("verify_value", json!({ "target": "input", "type": "textbox", "value": "Bo" }))
        .await
        .unwrap_err();

    let mut next = Client::start(&home, &["--isolated", "--storage-state", "out/state.json"]).await;
    next.call("navigate", json!({ "url": url })).await.unwrap();
    assert_has(
        next.call("evaluate", json!({ "function": "document.cookie + localStorage.k" }))
            .await
            .unwrap(),
        "theme=darkv",
    );
}

#[tokio::test]
async fn a_response_body_is_masked_inline_and_in_a_file() {
    let (home, site) = (Home::new(), Site::start().await);
    let url =
        site.handle("/", |_| Response::new(200, r#"{"user":"mai","access_token":"t0ps3cret"}"#));
    let mut client = Client::attach(&home, &[]).await;
    client.call("navigate", json!({ "url": url })).await.unwrap();
    let mut arguments = json!({ "index": 1, "part": "response-body" });
    let inline = client.call("network_request", arguments.clone()).await.unwrap();
    arguments["filename"] = json!(home.work().join("body.txt"));
    client.call("network_request", arguments).await.unwrap();
    for body in [inline, std::fs::read_to_string(home.work().join("body.txt")).unwrap()] {
        assert_has(&body, "mai");
        assert_lacks(&body, "t0ps3cret");
    }
}

#[tokio::test]
async fn a_typed_password_is_masked_in_all_that_is_shown_and_in_nothing_that_is_decided() {
    let (home, site) = (Home::new(), Site::start().await);
    let form = "<input type=password id=word><button onclick='out.textContent = `Hello ${word.value}, of the administration`;
        document.title = word.value; fetch(`/${word.value}/data`); console.log(word.value); alert(word.value); window.open(`/${word.value}/`)'>Go</button><p id=out>";
    let mut client = Client::start(&home, &[]).await;
    client.call("navigate", json!({ "url": site.page("/", form) })).await.unwrap();
    client.call("type", json!({ "target": "#word", "text": "admin" })).await.unwrap();
    let mut shown = String::new();
    for (tool, arguments) in [
        ("click", json!({ "target": "button" })),
        ("handle_dialog", json!({ "accept": true })),
        ("wait_for", json!({ "text": "Hello admin" })),
        ("snapshot", json!({})),
        ("find", json!({ "text": "hello" })),
        ("tabs", json!({})),
        ("console_messages", json!({})),
        ("network_requests", json!({ "filter": "/admin/" })),
    ] {
        shown += &client.call(tool, arguments).await.unwrap();
    }
    assert_has(&shown, "Hello [redacted], of the administration");
    assert_has(&shown, &format!("[GET] {}", site.url("/[redacted]/data")));
    assert_lacks(shown.replace("administration", ""), "admin");
}

#[tokio::test]
async fn a_change_is_shown_once_whatever_comes_between() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<p id=note>Open</p><button>Nothing</button><input oninput='value = ``; why.textContent = `Refused`'><p id=why>";
    let mut client = Client::start(&home, &[]).await;
    client.call("navigate", json!({ "url": site.page("/", page) })).await.unwrap();
    client.call("evaluate", json!({ "function": "note.textContent = 'Closed'" })).await.unwrap();
    for view in
        [json!({ "interactive": true }), json!({ "depth": 1 }), json!({ "find": "Nothing" })]
    {
        client.call("snapshot", view).await.unwrap();
    }
    client.call("click", json!({ "target": "p" })).await.unwrap_err();
    let click = json!({ "target": "button" });
    assert_has(client.call("click", click.clone()).await.unwrap(), "Closed");
    assert_has(
        client.call("type", json!({ "target": "input", "text": "x" })).await.unwrap_err(),
        "Refused",
    );
    assert_lacks(client.call("click", click).await.unwrap(), "Refused");
}

#[tokio::test]
async fn a_secret_stays_masked_in_the_form_that_a_field_gives_it() {
    let (home, site) = (Home::new(), Site::start().await);
    let key = "k3y".repeat(90);
    std::fs::write(home.work().join("secrets.env"), format!("CARD=4111222233334444\nKEY={key}\n"))
        .unwrap();
    let fields = "<input id=card oninput='value = value.match(/..../g).join(` `)'><input id=key oninput='value = value.toUpperCase()'>
        <input id=cut oninput='value = value.slice(0, 15)'>";
    let mut client = Client::attach(&home, &["--secrets=secrets.env"]).await;
    client.call("navigate", json!({ "url": site.page("/", fields) })).await.unwrap();
    for (target, text) in [("#card", "CARD"), ("#key", "KEY"), ("#cut", "CARD")] {
        let (Ok(reply) | Err(reply)) =
            client.call("type", json!({ "target": target, "text": text })).await;
        assert_has(&reply, &format!("<secret>{text}</secret>"));
        for part in ["4111 2222", "411122", "K3Y"] {
            assert_lacks(&reply, part);
        }
    }
}
