//! The OpenAI chat completions format, which most endpoints speak.

use std::fmt;
use std::time::{Duration, SystemTime};

use axref_page::snapshot::quote;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::{Completion, Message, Model, Prompt, Speaker, ToolCall};
use crate::{Error, ErrorKind, Result, ToolSpec};

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 16 << 20;

/// A [`Model`] behind any OpenAI-compatible endpoint.
#[derive(Clone)]
pub struct OpenAi {
    http: reqwest::Client,
    base: Url,
    key: String,
    model: String,
    takes_temperature: bool,
}

fn failure(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Model, message)
}

impl OpenAi {
    /// An endpoint such as `https://api.openai.com/v1` or `localhost:8080/v1`.
    pub fn new(base_url: &str) -> Result<Self> {
        let invalid =
            || Error::invalid("the model's base URL is not an HTTP address; check OPENAI_BASE_URL");
        let base = axref_page::to_url(base_url).ok().and_then(|url| Url::parse(&url).ok());
        let base = base.filter(|url| url.scheme().starts_with("http")).ok_or_else(invalid)?;
        let mut http = reqwest::Client::builder()
            .timeout(REQUEST_TIMEOUT)
            .connect_timeout(Duration::from_secs(15));
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            http = http.no_proxy();
        }
        Ok(Self {
            http: http.build().map_err(failure)?,
            base,
            key: String::new(),
            model: String::new(),
            takes_temperature: true,
        })
    }

    /// The key. It appears in no error or log.
    pub fn api_key(mut self, key: impl AsRef<str>) -> Self {
        self.key = key.as_ref().trim().to_owned();
        self
    }

    /// The model's name. Without one, the endpoint must list exactly one.
    pub fn model(mut self, name: impl AsRef<str>) -> Self {
        self.model = name.as_ref().trim().to_owned();
        self
    }

    async fn attempt(
        &self,
        path: &str,
        body: Option<&Value>,
    ) -> reqwest::Result<(StatusCode, Option<Duration>, Vec<u8>)> {
        let mut url = self.base.clone();
        url.set_path(&format!(
            "{}/{path}",
            self.base.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let mut request =
            self.http.request(if body.is_some() { Method::POST } else { Method::GET }, url);
        if !self.key.is_empty() {
            request = request.bearer_auth(&self.key);
        }
        let mut response =
            body.into_iter().fold(request, |request, body| request.json(body)).send().await?;
        let wait = response
            .headers()
            .get("retry-after")
            .and_then(|value| retry_after(value.to_str().ok()?));
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await?.filter(|_| bytes.len() < MAX_REPLY_BYTES) {
            bytes.extend(chunk);
        }
        Ok((response.status(), wait, bytes))
    }

    async fn request(&self, path: &str, body: Option<&Value>) -> Result<Value> {
        let mut attempt = 0;
        let host = self.base.origin().ascii_serialization();
        loop {
            attempt += 1;
            let (problem, wait) = match self.attempt(path, body).await {
                Ok((status, _, bytes)) if status.is_success() => {
                    return serde_json::from_slice(&bytes).map_err(|_| {
                        failure(format!("{host} did not answer with JSON; check OPENAI_BASE_URL"))
                    });
                }
                Ok((status, wait, bytes))
                    if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() =>
                {
                    (self.explain(status, &bytes), wait)
                }
                Ok((status, _, bytes)) => return Err(failure(self.explain(status, &bytes))),
                Err(error) if error.is_builder() => {
                    return Err(failure(
                        "the key holds a character that HTTP does not allow; check OPENAI_API_KEY",
                    ));
                }
                Err(error) if error.is_connect() => {
                    return Err(failure(format!("cannot reach {host}; check OPENAI_BASE_URL")));
                }
                Err(error) => (format!("{host} did not answer: {}", error.without_url()), None),
            };
            match wait.unwrap_or(FIRST_BACKOFF * 2_u32.pow(attempt - 1)) {
                wait if wait > LONGEST_WAIT => {
                    return Err(failure(format!("{problem}; it asks us to wait {wait:.0?}")));
                }
                _ if attempt == ATTEMPTS => {
                    return Err(failure(format!("{problem}; gave up after {ATTEMPTS} attempts")));
                }
                wait => tokio::time::sleep(wait).await,
            }
        }
    }

    fn explain(&self, status: StatusCode, body: &[u8]) -> String {
        let text = String::from_utf8_lossy(body);
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let said = json["error"]["message"].as_str().unwrap_or(&text);
        let said =
            if self.key.is_empty() { said.to_owned() } else { said.replace(&self.key, "[key]") };
        let advice = match status {
            // What these say often quotes a part of the key.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                return format!("the model's endpoint answered {status}; check OPENAI_API_KEY");
            }
            StatusCode::NOT_FOUND => {
                "; check the model's name, and that OPENAI_BASE_URL ends as in /v1"
            }
            _ if said.contains("context") => "; lower --max-chars",
            _ if said.contains("tool") => "; for a model without tool calls, use --json-actions",
            _ => "",
        };
        format!(
            "the model's endpoint answered {status}: {}{advice}",
            quote(&said.chars().take(300).collect::<String>())
        )
    }

    async fn only_model(&self) -> Result<String> {
        let listed = self.request("models", None).await;
        match listed.as_ref().map(|listed| listed["data"].as_array().map(Vec::as_slice)) {
            Ok(Some([only])) => Ok(only["id"].as_str().unwrap_or_default().to_owned()),
            Err(error) if !error.to_string().contains(": \"") => Err(error.clone()),
            _ => Err(Error::invalid("name a model with --model or OPENAI_MODEL")),
        }
    }
}

fn retry_after(text: &str) -> Option<Duration> {
    let date = || {
        Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    text.trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .or_else(date)
}

fn encode(message: &Message) -> Value {
    let mut json = json!({ "role": message.speaker, "content": message.text });
    if let Some(image) = &message.image {
        let url = format!("data:{};base64,{}", image.mime_type, image.base64);
        json["content"] = json!([{ "type": "text", "text": message.text }, { "type": "image_url", "image_url": { "url": url } }]);
    }
    match &message.call {
        Some(call) if message.speaker == Speaker::Tool => json["tool_call_id"] = json!(call.id),
        Some(ToolCall { id, name, arguments }) => {
            // Some servers parse past calls, and would reject the conversation over a malformed one.
            let is_object =
                serde_json::from_str::<Value>(arguments).is_ok_and(|parsed| parsed.is_object());
            let function =
                json!({ "name": name, "arguments": if is_object { arguments } else { "{}" } });
            json["tool_calls"] = json!([{ "id": id, "type": "function", "function": function }]);
        }
        None => {}
    }
    json
}

fn decode(reply: &Value) -> Result<Completion> {
    let choice = reply["choices"]
        .get(0)
        .ok_or_else(|| failure("the model's endpoint sent no completion; check OPENAI_BASE_URL"))?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let call = |call: &Value| {
        let arguments = &call["function"]["arguments"];
        ToolCall::new(
            text(&call["id"]),
            text(&call["function"]["name"]),
            arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned),
        )
    };
    let content = &choice["message"]["content"];
    Ok(Completion {
        text: content.as_array().map_or_else(
            || text(content),
            |parts| parts.iter().map(|part| text(&part["text"])).collect(),
        ),
        calls: choice["message"]["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        cut_short: choice["finish_reason"] == "length",
        input_tokens: reply["usage"]["prompt_tokens"].as_u64().unwrap_or_default(),
        output_tokens: reply["usage"]["completion_tokens"].as_u64().unwrap_or_default(),
    })
}

impl Model for OpenAi {
    async fn complete(&mut self, prompt: &Prompt) -> Result<Completion> {
        if self.model.is_empty() {
            self.model = self.only_model().await?;
        }
        let mut body = json!({ "model": self.model, "messages": prompt.messages.iter().map(encode).collect::<Vec<_>>() });
        if !prompt.tools.is_empty() {
            let function = |tool: &ToolSpec| json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
            body["tools"] = prompt
                .tools
                .iter()
                .map(|tool| json!({ "type": "function", "function": function(tool) }))
                .collect();
        }
        if self.takes_temperature {
            let mut cold = body.clone();
            cold["temperature"] = 0.into();
            match self.request("chat/completions", Some(&cold)).await {
                Err(error) if error.to_string().contains("temperature") => {
                    self.takes_temperature = false
                }
                reply => return decode(&reply?),
            }
        }
        decode(&self.request("chat/completions", Some(&body)).await?)
    }
}

impl fmt::Debug for OpenAi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenAi").field("model", &self.model).finish_non_exhaustive()
    }
}
