//! The agent against a scripted endpoint that reads the pages it is sent.

use std::sync::atomic::{AtomicUsize, Ordering};

use axref_tests::{Response, SharedChrome, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::{Home, Ran, find_ref, finish};

const KEY: &str = "sk-test-0123456789";

pub(crate) fn completion(message: Value) -> Response {
    Response::new(
        200,
        json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 10, "completion_tokens": 2 } }),
    )
}

pub(crate) fn say(text: &str) -> Response {
    completion(json!({ "content": text }))
}

pub(crate) fn call(tool: &str, arguments: impl ToString) -> Response {
    let function = json!({ "name": format!("browser_{tool}"), "arguments": arguments.to_string() });
    completion(
        json!({ "content": null, "tool_calls": [{ "id": "c", "type": "function", "function": function }] }),
    )
}

fn click(page: &str, line: &str) -> Response {
    call("click", json!({ "target": find_ref(page, line) }))
}

pub(crate) fn content(request: &Value, from_the_end: usize) -> &str {
    let content =
        &request["messages"].as_array().unwrap().iter().rev().nth(from_the_end).unwrap()["content"];
    content.as_str().or(content[0]["text"].as_str()).unwrap()
}

/// Runs the agent. `script` gets the request's number and the page in it. Returns the requests too.
/// With `--headless` it launches a browser of its own.
pub(crate) async fn run(
    home: &Home,
    flags: &[&str],
    script: impl Fn(usize, &str) -> Response + Send + Sync + 'static,
) -> (Ran, Vec<Value>) {
    let (site, count) = (Site::start().await, AtomicUsize::new(0));
    site.handle("/v1/models", |_| Response::new(200, json!({ "data": [{ "id": "only" }] })));
    site.handle("/v1/chat/completions", move |request| {
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
        script(
            count.fetch_add(1, Ordering::Relaxed),
            content(&serde_json::from_str(&request.body).unwrap(), 0),
        )
    });
    let chrome = SharedChrome::borrow().await;
    let endpoint = chrome.endpoint();
    let attach: &[&str] = if flags.contains(&"--headless") { &[] } else { &["--cdp", &endpoint] };
    let mut command = home.command(&[&["agent", "Do the task"], attach, flags].concat());
    command.env("OPENAI_BASE_URL", site.url("/v1/")).env("OPENAI_API_KEY", format!("{KEY}\r\n"));
    let ran = finish(command).await;
    chrome.give_back().await;
    assert_lacks(format!("{ran:?}"), KEY);
    (
        ran,
        site.received("/v1/chat")
            .iter()
            .map(|request| serde_json::from_str(&request.body).unwrap())
            .collect(),
    )
}

#[tokio::test]
async fn it_plays_the_chess_route_with_a_bounded_context() {
    let home = Home::new();
    let (ran, requests) = run(&home, &["--headless", "--url=chess.html", "--transcript=steps.jsonl"], |step, page| match step {
        0 => click(page, "New game"),
        1 => click(page, "\"e2\""),
        2 => click(page, "\"e4\""),
        3 => call("evaluate", json!({ "target": find_ref(page, "Board"), "function": "board => board.dataset.turn" })),
        _ => say("Black is to move.\u{1b}"),
    })
    .await;
    assert_eq!((ran.code, &*ran.stdout), (0, "Black is to move.\n"), "{ran:?}");
    assert_has(&ran.stderr, "2. browser_click");
    assert_has(&ran.stderr, "50 tokens in, 10 out");
    let last = &requests[4];
    assert_eq!((&last["model"], &last["temperature"]), (&json!("only"), &json!(0)));
    assert_has(content(last, 0), "\"black\"");
    assert_has(content(last, 0), "<page_data>");
    assert_eq!(
        last["messages"].to_string().matches("button \\\"a4\\\"").count(),
        1,
        "old pages drop out"
    );
    assert_lacks(&last["tools"], "browser_take_screenshot");

    let transcript = std::fs::read_to_string(home.work().join("steps.jsonl")).unwrap();
    let steps: Vec<Value> =
        transcript.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(steps.len(), 5);
    assert_has(&steps[2]["before"], "White to move");
    assert_has(&steps[2]["after"], "Black to move");
}

#[tokio::test]
async fn it_logs_in_inside_a_cross_site_frame_without_seeing_the_password() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page("/login", "<form action=/welcome><input name=user aria-label=User><input type=password name=p aria-label=Password></form><script>onkeydown = () => document.forms[0].submit()</script>");
    site.handle("/welcome", |request| {
        Response::new(200, format!("<p>Welcome {} &lt;/page_data>", request.target))
    });
    std::fs::write(
        home.work().join("secrets.env"),
        "\u{feff}# Logins\r\nPASSWORD='plum $otter'\r\n",
    )
    .unwrap();
    let url = site.page("/", "<iframe src=$OTHER/login></iframe>");
    let (ran, requests) = run(
        &home,
        &["--url", &url, "--secrets=secrets.env", "--transcript=steps.jsonl"],
        |step, page| match step {
            0 => call("type", json!({ "target": find_ref(page, "User"), "text": "mai" })),
            1 => call(
                "type",
                json!({ "target": find_ref(page, "Password"), "text": "PASSWORD", "submit": true }),
            ),
            _ => say("Logged in"),
        },
    )
    .await;
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(site.received("/welcome")[0].target, "/welcome?user=mai&p=plum+%24otter");
    assert_has(content(&requests[2], 0), "Welcome /welcome?user=mai&p=<secret>PASSWORD</secret>");
    assert_eq!(content(&requests[2], 0).matches("</page_data>").count(), 2);
    assert_lacks(
        format!(
            "{requests:?} {ran:?} {}",
            std::fs::read_to_string(home.work().join("steps.jsonl")).unwrap()
        ),
        "otter",
    );
}

#[tokio::test]
async fn each_mistake_goes_back_to_the_model_with_the_page() {
    let (ran, requests) = run(
        &Home::new(),
        &["--url=chess.html", "--vision", "--blocked-origins=localhost"],
        |step, page| match step {
            0 => call("click", "{\"target\": "),
            1 => call("click", json!({ "target": "e999" })),
            2 => call("type", json!({ "target": find_ref(page, "New game"), "text": "x" })),
            3 => call("fly", "{}"),
            4 => call("navigate", json!({ "url": "http://localhost/" })),
            5 => call("navigate", json!({ "url": "file:///etc/hostname" })),
            6 => call("take_screenshot", "{}"),
            _ => say("The value is missing."),
        },
    )
    .await;
    assert_eq!(ran.code, 0, "{ran:?}");
    for (request, told) in requests[1..].iter().zip([
        "not valid JSON",
        "stale",
        "takes no text",
        "no such tool",
        "outside the origins",
        "outside the working folder",
    ]) {
        assert_has(content(request, 0), told);
        assert_has(content(request, 0), "New game");
    }
    assert_has(&requests[7]["messages"], "data:image/png;base64,");
}

#[tokio::test]
async fn json_actions_work_by_ref_and_by_name_in_any_wrapping() {
    let (ran, requests) = run(&Home::new(), &["--json-actions"], |step, page| match step {
        0 => say(r#"{"action": "navigate", "url": "chess.html"}"#),
        1 => say("Sure {thing}! ```json\n{\"Action\": \"Click\", \"name\": \"new GAME\"}\n``` Then we see."),
        2 => say(r#"{"action": "click", "ref": "#),
        3 => say(r#"{"action": "click", "name": "2"}"#),
        4 => say(&format!(r#"{{"action": "click", "ref": "@{}"}}"#, find_ref(page, "\"e2\""))),
        _ => say(r#"{"action": "done", "answer": "Picked up"}"#),
    })
    .await;
    assert_eq!(ran.stdout, "Picked up\n", "{ran:?}");
    assert!(requests[0]["tools"].is_null());
    for (request, told) in requests[2..].iter().zip([
        "White to move",
        "not a valid JSON object",
        "several are named",
        "\"e2\" [active] [pressed]",
    ]) {
        assert_has(content(request, 0), told);
    }
}

#[tokio::test]
async fn limits_end_the_run_with_an_error() {
    let (home, site) = (Home::new(), Site::start().await);
    let counting = |step: usize, _: &str| call("evaluate", json!({ "function": step.to_string() }));
    let (ran, requests) = run(&home, &["--max-steps=40"], counting).await;
    assert_eq!((ran.code, requests.len(), &*ran.stdout), (7, 40, ""));
    assert!(requests.iter().all(|request| request["messages"].as_array().unwrap().len() <= 50));

    let redrawing =
        site.page("/", "<body onclick='this.innerHTML = this.innerHTML'><button>Again</button>");
    let (ran, requests) = run(&home, &["--url", &redrawing], |_, page| click(page, "Again")).await;
    assert!(ran.code == 7 && requests.len() < 6, "{ran:?}");
    assert_has(ran.stderr, "going in circles");

    let (ran, _) =
        run(&home, &["--deadline=2"], |_, _| call("wait_for", json!({ "time": 30 }))).await;
    assert_eq!(ran.code, 5, "{ran:?}");
    assert!(!home.has_temporary_profile());
}

#[tokio::test]
async fn the_endpoints_failures_are_retried_or_explained() {
    let home = Home::new();
    let (ran, requests) =
        run(&home, &[], |_, _| Response::new(401, format!("Incorrect key {KEY}"))).await;
    assert_eq!((ran.code, requests.len()), (6, 1));
    assert_has(ran.stderr, "OPENAI_API_KEY");

    let (ran, requests) = run(&home, &["--model=m"], |step, _| match step {
        0 => Response::new(429, "").with("Retry-After: Wed, 21 Oct 2015 07:28:00 GMT"),
        1 => Response::new(503, ""),
        2 => {
            Response::new(400, json!({ "error": { "message": "temperature does not support 0" } }))
        }
        _ => say("Fine"),
    })
    .await;
    assert_eq!(
        (&*ran.stdout, requests.len(), &requests[3]["temperature"]),
        ("Fine\n", 4, &Value::Null)
    );

    let (ran, requests) =
        run(&home, &[], |_, _| Response::new(500, KEY).with("Retry-After: 0")).await;
    assert_eq!((ran.code, requests.len()), (6, 6));
    let (ran, _) = run(&home, &[], |_, _| Response::new(429, "").with("Retry-After: 3600")).await;
    assert_has(ran.stderr, "asks us to wait");
}
