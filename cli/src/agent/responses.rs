//! The JSON of OpenAI's Responses API.

use serde_json::{Map, Value, json};

use super::chat::{ErrorBody, error_words, sound_arguments, text_of};
use super::{Completion, Message, Prompt, Speaker, ToolCall};

fn encode(message: &Message) -> Vec<Value> {
    if let Some(Value::Array(items)) = &message.original {
        return items.clone();
    }
    let mut said = json!({ "role": message.speaker, "content": message.text });
    if let Some(image) = &message.image {
        let url = format!("data:{};base64,{}", image.mime_type, image.base64);
        said["content"] = json!([{ "type": "input_text", "text": message.text }, { "type": "input_image", "image_url": url }]);
    }
    match &message.call {
        Some(call) if message.speaker == Speaker::Tool => {
            vec![
                json!({ "type": "function_call_output", "call_id": call.id, "output": message.text }),
            ]
        }
        Some(call) => {
            vec![
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": sound_arguments(call) }),
            ]
        }
        None => vec![said],
    }
}

/// Nothing is stored at the provider, so the model's reasoning travels with the turns.
pub(super) fn body(prompt: &Prompt) -> Value {
    let tools = prompt.tools.iter().map(|tool| {
        json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false })
    });
    let input = Value::from_iter(prompt.messages.iter().flat_map(encode));
    json!({ "input": input, "tools": Value::from_iter(tools), "store": false, "include": ["reasoning.encrypted_content"] })
}

/// Takes fields under the names that chat completions have for them.
pub(super) fn rename(body: &mut Map<String, Value>) {
    if let Some(effort) = body.remove("reasoning_effort") {
        body.entry("reasoning").or_insert(json!({ "effort": effort }));
    }
    if let Some(limit) = body.remove("max_completion_tokens").or(body.remove("max_tokens")) {
        body.entry("max_output_tokens").or_insert(limit);
    }
}

pub(super) fn decode(reply: &Value) -> Result<Completion, ErrorBody> {
    if let Some(words) = error_words(reply) {
        return Err(ErrorBody::reported(words));
    }
    let items = reply["output"].as_array().ok_or_else(|| ErrorBody::no_completion(reply))?;
    let of_type = |kind: &'static str| items.iter().filter(move |item| item["type"] == kind);
    let parts = || of_type("message").filter_map(|item| item["content"].as_array()).flatten();
    if let Some(part) = parts().find(|part| part["type"] == "refusal") {
        return Err(ErrorBody::refused(text_of(&part["refusal"])));
    }
    let ending = text_of(&reply["incomplete_details"]["reason"]);
    if !["", "max_output_tokens"].contains(&&*ending) {
        return Err(ErrorBody::stopped(ending));
    }
    let call = |item: &Value| {
        ToolCall::new(
            text_of(&item["call_id"]),
            text_of(&item["name"]),
            text_of(&item["arguments"]),
        )
    };
    Ok(Completion {
        text: parts().map(|part| text_of(&part["text"])).collect(),
        calls: of_type("function_call").map(call).collect(),
        cut_short: !ending.is_empty(),
        malformed: false,
        input_tokens: reply["usage"]["input_tokens"].as_u64().unwrap_or_default(),
        output_tokens: reply["usage"]["output_tokens"].as_u64().unwrap_or_default(),
        original: Some(items.clone().into()),
    })
}
