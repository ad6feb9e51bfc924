//! The JSON of the chat completions format.

use serde_json::{Value, json};

use super::{Completion, Message, Prompt, Speaker, ToolCall};
use crate::ToolSpec;

/// A `finish_reason` that holds one of these means that the reply is not to be used.
const BAD_ENDINGS: [&str; 11] = [
    "error",
    "filter",
    "safety",
    "sensitive",
    "refusal",
    "insufficient",
    "abort",
    "recitation",
    "prohibited",
    "block",
    "spii",
];
const ENDINGS_AT_A_LIMIT: [&str; 3] = ["length", "max_tokens", "context_window"];

/// A reply that is none, though its status said so.
pub(super) struct ErrorBody {
    /// Ours.
    pub(super) what: &'static str,
    /// The provider's.
    pub(super) words: String,
}

impl ErrorBody {
    pub(super) fn reported(words: String) -> Self {
        Self { what: "the model's endpoint reported an error", words }
    }

    pub(super) fn refused(words: String) -> Self {
        Self { what: "the model refused", words }
    }

    pub(super) fn stopped(words: String) -> Self {
        Self { what: "the provider stopped the reply", words }
    }

    pub(super) fn no_completion(reply: &Value) -> Self {
        let what = "the model's endpoint sent no completion; check OPENAI_BASE_URL. It sent";
        Self { what, words: reply.to_string() }
    }
}

pub(super) fn body(prompt: &Prompt) -> Value {
    let tools = Value::from_iter(prompt.tools.iter().map(encode_tool));
    json!({ "messages": Value::from_iter(prompt.messages.iter().map(encode)), "tools": tools })
}

fn encode_tool(tool: &ToolSpec) -> Value {
    let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    json!({ "type": "function", "function": function })
}

fn encode(message: &Message) -> Value {
    if let Some(original) = &message.original {
        return original.clone();
    }
    let mut json = json!({ "role": message.speaker, "content": message.text });
    if let Some(image) = &message.image {
        let url = format!("data:{};base64,{}", image.mime_type, image.base64);
        let picture = json!({ "type": "image_url", "image_url": { "url": url } });
        json["content"] = json!([{ "type": "text", "text": message.text }, picture]);
    }
    match &message.call {
        Some(call) if message.speaker == Speaker::Tool => json["tool_call_id"] = json!(call.id),
        Some(call) => {
            let mut encoded = json!({ "function": { "name": call.name } });
            make_acceptable(&mut encoded, call);
            json["tool_calls"] = json!([encoded]);
        }
        None => {}
    }
    json
}

/// Some servers parse past calls, and would reject the conversation over a malformed one.
pub(super) fn sound_arguments(call: &ToolCall) -> &str {
    let is_object =
        serde_json::from_str::<Value>(&call.arguments).is_ok_and(|parsed| parsed.is_object());
    if is_object { &call.arguments } else { "{}" }
}

fn make_acceptable(json: &mut Value, call: &ToolCall) {
    json["id"] = json!(call.id);
    json["type"] = json!("function");
    json["function"]["arguments"] = json!(sound_arguments(call));
}

/// What a provider says of an error, in any of the shapes that they use.
pub(super) fn error_words(body: &Value) -> Option<String> {
    let body = body.get(0).unwrap_or(body);
    let error = body.get("error").filter(|error| !error.is_null() && **error != "");
    let error = error.or(Some(body).filter(|body| body["object"] == "error"))?;
    Some(
        error["message"]
            .as_str()
            .or(error.as_str())
            .map_or_else(|| error.to_string(), str::to_owned),
    )
}

pub(super) fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn ends_with_one_of(choice: &Value, marks: &[&str]) -> bool {
    let reason = text_of(&choice["finish_reason"]).to_lowercase();
    marks.iter().any(|mark| reason.contains(mark))
}

fn fault_of(reply: &Value) -> Option<ErrorBody> {
    let choice = &reply["choices"][0];
    let message = &choice["message"];
    if let Some(words) = error_words(reply).or_else(|| error_words(choice)) {
        return Some(ErrorBody::reported(words));
    }
    let parts = message["content"].as_array().into_iter().flatten();
    let mut refusals = parts.chain([message]).map(|part| text_of(&part["refusal"]));
    if let Some(words) = refusals.find(|words| !words.is_empty()) {
        return Some(ErrorBody::refused(words));
    }
    let ending = text_of(&choice["finish_reason"]);
    if ends_with_one_of(choice, &BAD_ENDINGS) {
        return Some(ErrorBody::stopped(ending));
    }
    (!message.is_object()).then(|| ErrorBody::no_completion(reply))
}

/// `calls_named` counts the calls that have needed an id from us.
pub(super) fn decode(reply: &Value, calls_named: &mut usize) -> Result<Completion, ErrorBody> {
    if let Some(fault) = fault_of(reply) {
        return Err(fault);
    }
    let choice = &reply["choices"][0];
    let mut turn = choice["message"].as_object().cloned().unwrap_or_default();
    turn.insert("role".to_owned(), json!(Speaker::Assistant));
    let mut calls = Vec::new();
    if let Some(Value::Array(listed)) = turn.get_mut("tool_calls") {
        listed.retain(|call| call["function"].is_object());
        calls.extend(listed.iter_mut().map(|call| decode_call(call, calls_named)));
    }
    // Several endpoints refuse the empty fields that they have sent themselves.
    turn.retain(|name, value| name == "content" || !value.is_null());
    turn.retain(|name, _| name != "tool_calls" || !calls.is_empty());
    let content = &choice["message"]["content"];
    let said = |parts: &Vec<Value>| {
        let spoken = parts.iter().filter(|part| part.get("type").is_none_or(|kind| kind == "text"));
        spoken.map(|part| text_of(&part["text"])).collect()
    };
    Ok(Completion {
        text: content.as_array().map_or_else(|| text_of(content), said),
        calls,
        cut_short: ends_with_one_of(choice, &ENDINGS_AT_A_LIMIT),
        input_tokens: reply["usage"]["prompt_tokens"].as_u64().unwrap_or_default(),
        output_tokens: reply["usage"]["completion_tokens"].as_u64().unwrap_or_default(),
        malformed: false,
        original: Some(turn.into()),
    })
}

fn decode_call(json: &mut Value, calls_named: &mut usize) -> ToolCall {
    let arguments = &json["function"]["arguments"];
    let mut call = ToolCall::new(
        text_of(&json["id"]),
        text_of(&json["function"]["name"]),
        arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned),
    );
    if call.id.is_empty() {
        *calls_named += 1;
        call.id = ToolCall::fresh_id(*calls_named);
    }
    make_acceptable(json, &call);
    call
}
