//! The JSON of Anthropic's Messages API.

use serde_json::{Value, json};

use super::chat::{ErrorBody, error_words, sound_arguments, text_of};
use super::{Completion, Message, Prompt, Speaker, ToolCall};

pub(super) const VERSION: &str = "2023-06-01";
/// The API demands a limit.
const MAX_TOKENS: u32 = 8192;

fn blocks_of(message: &Message) -> Vec<Value> {
    let text = Some(&message.text).filter(|text| !text.is_empty());
    let text = text.map(|text| json!({ "type": "text", "text": text }));
    let image = message.image.as_ref().map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.mime_type, "data": image.base64 } })
    });
    match (&message.original, &message.call) {
        (Some(Value::Array(blocks)), _) => blocks.clone(),
        (_, Some(call)) if message.speaker == Speaker::Tool => {
            vec![json!({ "type": "tool_result", "tool_use_id": call.id, "content": message.text })]
        }
        (_, Some(call)) => {
            let input: Value = serde_json::from_str(sound_arguments(call)).unwrap_or_default();
            text.into_iter()
                .chain([
                    json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input }),
                ])
                .collect()
        }
        _ => text.into_iter().chain(image).collect(),
    }
}

pub(super) fn body(prompt: &Prompt) -> Value {
    let (system, turns): (Vec<_>, Vec<_>) =
        prompt.messages.iter().partition(|it| it.speaker == Speaker::System);
    let is_its_own = |message: &Message| message.speaker == Speaker::Assistant;
    // The results of one turn's calls are one turn of the user's.
    let turns = turns.chunk_by(|a, b| is_its_own(a) == is_its_own(b)).map(|run| {
        let role = if is_its_own(run[0]) { "assistant" } else { "user" };
        json!({ "role": role, "content": Value::from_iter(run.iter().flat_map(|it| blocks_of(it))) })
    });
    let tools = prompt.tools.iter().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
    });
    let system = String::from_iter(system.iter().map(|message| &*message.text));
    json!({ "system": system, "messages": Value::from_iter(turns), "tools": Value::from_iter(tools), "max_tokens": MAX_TOKENS })
}

pub(super) fn decode(reply: &Value) -> Result<Completion, ErrorBody> {
    if let Some(words) = error_words(reply) {
        return Err(ErrorBody::reported(words));
    }
    let blocks = reply["content"].as_array().ok_or_else(|| ErrorBody::no_completion(reply))?;
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let text = String::from_iter(of_type("text").map(|block| text_of(&block["text"])));
    let ending = text_of(&reply["stop_reason"]);
    if ending == "refusal" {
        return Err(ErrorBody::refused(text));
    }
    let call = |block: &Value| {
        ToolCall::new(text_of(&block["id"]), text_of(&block["name"]), block["input"].to_string())
    };
    let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or_default();
    let inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    Ok(Completion {
        text,
        calls: of_type("tool_use").map(call).collect(),
        cut_short: ["max_tokens", "pause_turn", "model_context_window_exceeded"]
            .contains(&&*ending),
        malformed: false,
        input_tokens: inputs.map(tokens).into_iter().fold(0, u64::saturating_add),
        output_tokens: tokens("output_tokens"),
        original: Some(blocks.clone().into()),
    })
}
