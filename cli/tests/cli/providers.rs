//! The agent against mocks of the rules and replies that providers document.

use axref_tests::{Response, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::Home;
use crate::agent::{call, completion, content, run, say};

fn messages(request: &Value) -> &[Value] {
    request["messages"].as_array().unwrap()
}

fn tool_call(id: &str, tool: &str, arguments: &str) -> Value {
    json!({ "id": id, "type": "function", "function": { "name": tool, "arguments": arguments } })
}

fn ending(reason: &str, message: Value) -> Response {
    Response::new(200, json!({ "choices": [{ "message": message, "finish_reason": reason }] }))
}

/// Mistral's rules, which are the strictest.
fn assert_well_ordered(request: &Value) {
    let mut unanswered: Vec<&Value> = Vec::new();
    for pair in messages(request).windows(2) {
        let [before, turn] = [&pair[0], &pair[1]];
        if turn["role"] == "tool" {
            assert_eq!(&turn["tool_call_id"], unanswered.remove(0));
            continue;
        }
        assert!(unanswered.is_empty() && turn["role"] != before["role"], "{request}");
        assert!(turn["role"] != "user" || before["role"] != "tool", "{request}");
        unanswered
            .extend(turn["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]));
        assert!(unanswered.iter().all(|id| id.as_str().unwrap().len() == 9), "{request}");
        assert!(
            !unanswered.is_empty() || !(turn["content"].is_null() || turn["content"] == ""),
            "{request}"
        );
    }
    assert!(unanswered.is_empty());
    assert_ne!(messages(request).last().unwrap()["role"], "assistant");
}

/// DeepSeek wants its reasoning back, and Gemini the signature that is on the first of its calls.
fn thoughtful_turn() -> Value {
    let mut signed = tool_call("aaaaaaaa1", "browser_click", r#"{"target":"e999"}"#);
    signed["extra_content"] = json!({ "google": { "thought_signature": "c2ln" } });
    let calls = [signed, tool_call("aaaaaaaa2", "browser_snapshot", "{}")];
    json!({ "role": "assistant", "content": null, "reasoning_content": "First, click.", "tool_calls": calls })
}

#[tokio::test]
async fn turns_go_back_whole_and_in_an_order_that_every_provider_takes() {
    let (ran, requests) = run(&Home::new(), &["--vision"], |step, _| match step {
        0 => completion(thoughtful_turn()),
        1 => completion(json!({ "content": "", "tool_calls": [] })),
        2 => completion(json!({ "tool_calls": [tool_call("", "browser_take_screenshot", "")] })),
        3 => ending("length", json!({ "content": "The total is", "tool_calls": null })),
        _ => say("Done"),
    })
    .await;
    assert_eq!(ran.stdout, "Done\n", "{ran:?}");
    requests.iter().for_each(assert_well_ordered);
    assert_eq!(messages(&requests[4])[2], thoughtful_turn());
    assert_has(&messages(&requests[4])[4], "Not run");
    assert_has(content(&requests[2], 0), "your reply was empty");
    assert_has(messages(&requests[3]).last().unwrap(), "image_url");
    assert_has(content(&requests[4], 0), "cut short");
}

#[tokio::test]
async fn the_prefix_seldom_changes_and_the_task_is_in_the_instructions() {
    let script = |step: usize, _: &str| {
        call("evaluate", json!({ "function": format!("'{step}'.repeat(500)") }))
    };
    let (ran, requests) = run(&Home::new(), &["--max-steps=30"], script).await;
    let breaks = requests.windows(2).filter(|pair| {
        let (_, settled) = messages(&pair[0]).split_last().unwrap();
        !messages(&pair[1]).starts_with(settled) || pair[0]["tools"] != pair[1]["tools"]
    });
    assert_eq!(breaks.count(), 1);
    assert_has(&messages(&requests[29])[0], "Task: Do the task");
    // The mock counts 10 tokens in each prompt, as if it had dropped the rest.
    assert_eq!(ran.stderr.matches("may have dropped a part").count(), 1);
}

#[tokio::test]
async fn the_user_sets_the_temperature_and_other_fields() {
    let home = Home::new();
    let flags = [
        "--temperature=0.6",
        "--request-field=reasoning_effort=low",
        r#"--request-field=thinking={"type":"enabled"}"#,
    ];
    let (_, requests) = run(&home, &flags, |_, _| say("Done")).await;
    let sent =
        ["temperature", "reasoning_effort", "thinking"].map(|name| requests[0][name].clone());
    assert_eq!(json!(sent), json!([0.6, "low", { "type": "enabled" }]));
    let (_, requests) = run(&home, &["--request-field=temperature=null"], |_, _| say("Done")).await;
    assert!(requests[0].get("temperature").is_none());
    let (ran, requests) = run(&home, &["--request-field=stream=true"], |_, _| say("Done")).await;
    assert_eq!((ran.code, requests.len()), (2, 0));
}

#[tokio::test]
async fn a_cut_or_refused_reply_is_a_failure_in_the_providers_words() {
    let home = Home::new();
    let partial = json!({ "content": "The total is 4" });
    let cut = |reason| json!({ "choices": [{ "message": partial, "finish_reason": reason }] });
    let broken = json!({ "message": partial, "finish_reason": "error", "error": { "message": "Upstream hung up" } });
    let refusal = json!({ "message": { "content": null, "refusal": "I cannot help" } });
    for (status, body, words) in [
        (200, cut("content_filter"), "content_filter"),
        (200, cut("RECITATION"), "RECITATION"),
        (200, cut("insufficient_system_resource"), "insufficient_system_resource"),
        (200, json!({ "choices": [broken] }), "Upstream hung up"),
        (200, json!({ "choices": [refusal] }), "refused: \"I cannot help\""),
        (
            200,
            json!({ "error": { "message": "No credit for sk-test-0123456789" } }),
            "No credit for [key]",
        ),
        (
            400,
            json!([{ "error": { "message": "Signature is missing" } }]),
            ": \"Signature is missing\"",
        ),
        (
            429,
            json!({ "error": { "message": "Check your plan", "code": "insufficient_quota" } }),
            "Check your plan",
        ),
    ] {
        let (ran, requests) = run(&home, &[], move |_, _| Response::new(status, &body)).await;
        assert_eq!((ran.code, &*ran.stdout, requests.len()), (6, "", 1), "{words}: {ran:?}");
        assert_has(ran.stderr, words);
    }
    let (ran, _) =
        run(&home, &[], |step, _| if step == 0 { Response::new(408, "") } else { say("Fine") })
            .await;
    assert_eq!(ran.stdout, "Fine\n");
}

#[tokio::test]
async fn a_thought_is_neither_an_action_nor_an_answer() {
    let (ran, _) = run(&Home::new(), &["--json-actions"], |step, _| match step {
        0 => say(r#"<think>Perhaps {"action": "done", "answer": "5"}"#),
        1 => say(r#"<think>{"action": "navigate", "url": "chess.html"}</think>{"action": "find", "text": "x"}"#),
        _ => say("<think>It may be 5.</think>\nIt is 4."),
    })
    .await;
    assert_eq!(ran.stdout, "It is 4.\n", "{ran:?}");
    assert_has(&ran.stderr, "2. browser_find");
    assert_lacks(&ran.stderr, "browser_navigate");
}

#[tokio::test]
async fn a_call_as_text_or_a_malformed_one_is_no_answer_and_a_wait_in_the_body_is_kept() {
    let error = |status, error: Value| Response::new(status, json!({ "error": error }));
    let (ran, requests) = run(&Home::new(), &[], move |step, _| match step {
        0 => say(r#"{"name": "browser_navigate", "arguments": {"url": "chess.html"}}"#),
        1 => say("<function=browser_click><parameter=target>e1</parameter></function>"),
        2 => {
            error(400, json!({ "code": "tool_use_failed", "message": "Failed to call a function" }))
        }
        3 => completion(json!({ "tool_calls": [tool_call("", "browser_snapshot", "")] })),
        4 => ending("function_call_filter: MALFORMED_FUNCTION_CALL", json!({})),
        _ => error(429, json!({ "message": "Please try again in 3m20s." })),
    })
    .await;
    assert_has(content(&requests[1], 0), "New game");
    assert_has(content(&requests[2], 0), "came as text");
    for at in [3, 5] {
        assert_has(content(&requests[at], 0), "your tool call was malformed");
    }
    requests.iter().for_each(assert_well_ordered);
    assert_eq!((ran.code, &*ran.stdout), (6, ""));
    assert_has(ran.stderr, "it asks us to wait 200s");
}

/// Plays two replies at `path`, on a machine without certificates, and gives the second request.
async fn converse(
    path: &str,
    flags: &[&str],
    replies: [Value; 2],
) -> (axref_tests::Received, Value) {
    let (home, site) = (Home::new(), axref_tests::Site::start().await);
    let refusal = json!({ "error": { "message": "To use function tools, use /v1/responses" } });
    site.handle("/v1/chat/completions", move |_| Response::new(400, &refusal));
    site.handle(path, move |request| {
        Response::new(200, &replies[usize::from(request.body.contains("c-1"))])
    });
    let (base, endpoint) = (site.url("/v1"), axref_tests::SharedChrome::borrow().await.endpoint());
    let words = [
        "agent",
        "Do it",
        "--model=m",
        "--api-key=sesame",
        "--base-url",
        &base,
        "--cdp",
        &endpoint,
    ];
    let mut command = home.command(&[&words, flags].concat());
    command.env("SSL_CERT_FILE", "/dev/null").env("SSL_CERT_DIR", home.work().join("none"));
    let ran = crate::finish(command).await;
    assert_eq!(ran.stdout, "Done\n", "{ran:?}");
    let second = site.received(path).remove(1);
    let body = serde_json::from_str(&second.body).unwrap();
    (second, body)
}

#[tokio::test]
async fn a_model_that_demands_responses_gets_them_with_its_reasoning() {
    let output = json!([
        { "type": "reasoning", "id": "r", "summary": [], "encrypted_content": "c2ln" },
        { "type": "function_call", "call_id": "c-1", "name": "browser_navigate", "arguments": r#"{"url":"chess.html"}"# },
    ]);
    let done =
        json!([{ "type": "message", "content": [{ "type": "output_text", "text": "Done" }] }]);
    let replies = [json!({ "output": output, "error": null }), json!({ "output": done })];
    let (_, body) =
        converse("/v1/responses", &["--request-field=reasoning_effort=low"], replies).await;
    assert_eq!(json!(body["input"].as_array().unwrap()[2..4]), output);
    assert_eq!(body["input"][4]["call_id"], "c-1");
    assert_has(&body["input"][4]["output"], "New game");
    assert_eq!(
        [&body["reasoning"]["effort"], &body["tools"][0]["name"]],
        ["low", "browser_navigate"]
    );
}

#[tokio::test]
async fn anthropics_api_gets_all_results_in_one_turn() {
    let content = json!([
        { "type": "thinking", "thinking": "Go", "signature": "c2ln" },
        { "type": "tool_use", "id": "c-1", "name": "browser_navigate", "input": { "url": "chess.html" } },
        { "type": "tool_use", "id": "c-2", "name": "browser_find", "input": { "text": "New game" } },
    ]);
    let replies =
        [json!({ "content": content }), json!({ "content": [{ "type": "text", "text": "Done" }] })];
    let (request, body) = converse("/v1/messages", &["--api=anthropic"], replies).await;
    assert_eq!(request.headers["x-api-key"], "sesame");
    assert_has(&body["system"], "Task: Do it");
    assert_eq!(body["messages"][1], json!({ "role": "assistant", "content": content }));
    let results = &body["messages"][2]["content"];
    assert_eq!([&results[0]["tool_use_id"], &results[1]["tool_use_id"]], ["c-1", "c-2"]);
    assert!(body["tools"][0]["input_schema"].is_object() && body["max_tokens"].is_u64());
}
