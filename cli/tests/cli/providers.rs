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
