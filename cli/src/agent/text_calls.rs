//! A tool call that the server has passed on as text.

use serde_json::Value;

use super::ToolCall;
use super::actions::Decision;
use crate::ToolSpec;

/// What chat templates put around a call.
const MARKS: [&str; 9] = [
    "<tool_call>",
    "</tool_call>",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<function=",
    "<function_call",
    "<invoke ",
    "tool▁call",
    "to=functions.",
];
const NOT_RUN: &str =
    "that tool call came as text, or is malformed, and was not run; make it as a real tool call";

fn call_of(json: &Value) -> Option<ToolCall> {
    let json = Some(&json["function"]).filter(|it| it.is_object()).unwrap_or(json);
    let name = ["name", "tool", "function"].iter().find_map(|key| json[key].as_str())?;
    let arguments =
        ["arguments", "parameters", "args", "input"].iter().find_map(|key| json.get(key))?;
    Some(ToolCall::new(
        "",
        name,
        arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned),
    ))
}

/// Only where the text is nothing else: prose may quote a call that a page has suggested.
fn calls_of(text: &str) -> Option<Vec<ToolCall>> {
    let mut bare = text.trim().trim_start_matches("```json").trim_matches('`').trim();
    for mark in &MARKS[..5] {
        bare = bare.trim_start_matches(mark).trim_end_matches(mark).trim();
    }
    let bare = bare.trim_end_matches("</function>");
    let (name, json) = bare.split_at(bare.find(['{', '['])?);
    let json: Value = serde_json::from_str(json.trim_start_matches("[ARGS]")).ok()?;
    match (name.trim_end().trim_end_matches('>'), &json) {
        ("", Value::Array(calls)) if !calls.is_empty() => calls.iter().map(call_of).collect(),
        ("", _) => Some(vec![call_of(&json)?]),
        (name, _) => Some(vec![ToolCall::new("", name, json.to_string())]),
    }
}

pub(super) fn decide(text: &str, tools: &[ToolSpec]) -> Decision {
    let is_offered = |call: &ToolCall| {
        tools.iter().any(|tool| {
            tool.name.ends_with(&format!("_{}", call.name.trim_start_matches("browser_")))
        })
    };
    if let Some(calls) = calls_of(text).filter(|calls| calls.iter().all(is_offered)) {
        return Decision::Calls(calls);
    }
    let is_called = |tool: &ToolSpec| {
        let name = &tool.name;
        [format!("\"{name}\""), format!("{name}("), format!("{name}{{"), format!("Action: {name}")]
            .iter()
            .any(|it| text.contains(it))
    };
    let has_arguments = text.contains(['{', '(']);
    if MARKS.iter().any(|mark| text.contains(mark))
        || (has_arguments && tools.iter().any(is_called))
    {
        return Decision::Unusable(NOT_RUN.to_owned());
    }
    Decision::Answer(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_in_any_form_is_never_an_answer() {
        let tools = [ToolSpec::new("browser_click", "", Value::Null)];
        let click = Decision::Calls(vec![ToolCall::new("", "browser_click", r#"{"target":"e1"}"#)]);
        for text in [
            r#"{"name": "browser_click", "arguments": {"target": "e1"}}"#,
            "```json\n{\"tool\": \"browser_click\", \"parameters\": {\"target\": \"e1\"}}\n```",
            r#"<tool_call>{"name": "browser_click", "arguments": {"target": "e1"}}</tool_call>"#,
            r#"<function=browser_click>{"target": "e1"}</function>"#,
            r#"[TOOL_CALLS][{"name": "browser_click", "arguments": {"target": "e1"}}]"#,
            r#"[TOOL_CALLS]browser_click[ARGS]{"target": "e1"}"#,
        ] {
            assert_eq!(decide(text, &tools), click, "{text}");
        }
        for text in [
            r#"I will click. {"name": "browser_click", "arguments": {"target": "e1"}}"#,
            "<function=browser_click><parameter=target>e1</parameter></function>",
            r#"{"name": "browser_click", "arguments": {"target": "#,
            r#"browser_click(target="e1")"#,
            "Action: browser_click\nAction Input: {}",
        ] {
            assert!(matches!(decide(text, &tools), Decision::Unusable(_)), "{text}");
        }
        for text in [r#"{"name": "Mai", "input": "tea"}"#, "I used browser_click (twice).", "[]"] {
            assert_eq!(decide(text, &tools), Decision::Answer(text.to_owned()));
        }
    }
}
