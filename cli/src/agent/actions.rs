//! For models without tool calls: one JSON action in each reply.

use axref_page::snapshot::{Node, quote};
use axref_page::{Role, Snapshot};
use serde_json::{Map, Value, json};

use super::ToolCall;

pub(super) const INSTRUCTIONS: &str = r#"Reply with exactly one JSON action:
{"action": "click", "ref": "e12"}
{"action": "type", "ref": "e3", "text": "hello", "submit": false}
{"action": "select", "ref": "e5", "text": "an option"}
{"action": "navigate", "url": "https://example.com"}
{"action": "find", "text": "words to look for"}
{"action": "dialog", "accept": true}
{"action": "done", "answer": "your final answer"}
In place of "ref" you may give an element's "name"."#;

#[derive(Debug, PartialEq)]
pub(super) enum Decision {
    Calls(Vec<ToolCall>),
    Answer(String),
    /// What to tell the model.
    Unusable(String),
}

/// The first object with an `action`, wherever it stands in prose or a code fence.
fn find_action(text: &str) -> Option<Map<String, Value>> {
    let parse = |at: usize| {
        serde_json::Deserializer::from_str(&text[at..])
            .into_iter::<Map<String, Value>>()
            .next()?
            .ok()
    };
    let lower = |object: Map<String, Value>| {
        object.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect()
    };
    let mut objects = text.match_indices('{').take(100).filter_map(|(at, _)| parse(at)).map(lower);
    objects.find(|object: &Map<String, Value>| object.get("action").is_some_and(Value::is_string))
}

fn ref_by_name(page: Option<&Snapshot>, name: &str, role: Option<Role>) -> Result<String, String> {
    let wanted = name.trim().to_lowercase();
    let name_of = |node: &Node<'_>| {
        Some(node.name())
            .filter(|name| !name.is_empty())
            .or(node.text())
            .unwrap_or_default()
            .to_lowercase()
    };
    let candidates = || {
        page.into_iter()
            .flat_map(Snapshot::nodes)
            .filter(|node| role.map_or(node.is_actionable(), |role| node.role() == role))
    };
    let mut found: Vec<_> = candidates().filter(|node| name_of(node) == wanted).collect();
    if found.is_empty() && !wanted.is_empty() {
        found.extend(candidates().filter(|node| name_of(node).contains(&wanted)));
    }
    match &found[..] {
        [only] => Ok(only.reference().to_string()),
        [] => Err(format!("nothing to act on is named {}", quote(name))),
        _ => Err(format!(
            "several are named {}; give a ref: {}",
            quote(name),
            found.iter().take(8).map(Node::to_string).collect::<Vec<_>>().join(", ")
        )),
    }
}

pub(super) fn decide(text: &str, page: Option<&Snapshot>) -> Decision {
    let Some(action) = find_action(text) else {
        return if text.contains('{') {
            Decision::Unusable("that is not a valid JSON object with an \"action\"".to_owned())
        } else {
            Decision::Answer(text.trim().to_owned())
        };
    };
    let field = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| action.get(*name).filter(|value| !value.is_null()))
            .cloned()
            .unwrap_or_default()
    };
    let target = || match (field(&["ref", "target", "selector"]), field(&["name"])) {
        (Value::String(target), _) => Ok(target),
        (_, Value::String(name)) => {
            ref_by_name(page, &name, field(&["role"]).as_str().and_then(|role| role.parse().ok()))
        }
        _ => Err("that action needs a \"ref\" or a \"name\"".to_owned()),
    };
    let text = field(&["text", "value"]);
    let call = match field(&["action"])
        .as_str()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .trim_start_matches("browser_")
    {
        "click" => target().map(|target| ("click", json!({ "target": target }))),
        "type" | "fill" => target().map(|target| {
            (
                "type",
                json!({ "target": target, "text": text, "submit": field(&["submit"]) == true }),
            )
        }),
        "select" => {
            target().map(|target| ("select_option", json!({ "target": target, "values": [text] })))
        }
        "navigate" => Ok(("navigate", json!({ "url": field(&["url"]) }))),
        "find" => Ok(("find", json!({ "text": text }))),
        "dialog" => {
            Ok(("handle_dialog", json!({ "accept": field(&["accept"]), "promptText": text })))
        }
        "done" => {
            return Decision::Answer(match field(&["answer", "text", "result"]) {
                Value::String(answer) => answer,
                Value::Null => "Done".to_owned(),
                other => other.to_string(),
            });
        }
        other => Err(format!("there is no action {}", quote(other))),
    };
    call.map_or_else(Decision::Unusable, |(tool, arguments)| {
        Decision::Calls(vec![ToolCall::new("", format!("browser_{tool}"), arguments.to_string())])
    })
}
