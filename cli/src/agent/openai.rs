//! A client for OpenAI's chat completions, which most endpoints speak.

use std::fmt;
use std::time::{Duration, SystemTime};

use axref_page::snapshot::quote;
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value, json};
use url::Url;

use super::chat::{self, ErrorBody};
use super::{Completion, Model, Prompt};
use crate::{Error, ErrorKind, Result};

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_QUOTED_CHARS: usize = 300;
/// How a 429 says that waiting will not help: at OpenAI, and in the name of a quota at Google.
const EXHAUSTED: [&str; 3] = ["insufficient_quota", "billing_hard_limit", "PerDay"];
/// The loop needs these as it sets them.
const OUR_FIELDS: [&str; 3] = ["messages", "tools", "stream"];

/// A [`Model`] behind any OpenAI-compatible endpoint.
#[derive(Clone)]
pub struct OpenAi {
    http: reqwest::Client,
    base: Url,
    key: String,
    model: String,
    fields: Map<String, Value>,
    takes_temperature: bool,
    calls_named: usize,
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
            fields: Map::new(),
            takes_temperature: true,
            calls_named: 0,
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

    /// The default is 0, or else the endpoint's own where it refuses that.
    pub fn temperature(self, temperature: f64) -> Self {
        self.request_field("temperature", temperature.into())
    }

    /// Adds a field to every request, such as `reasoning_effort`. A null leaves the field out.
    /// Requests fail if it is `messages`, `tools` or `stream`.
    pub fn request_field(mut self, name: impl AsRef<str>, value: Value) -> Self {
        self.fields.insert(name.as_ref().trim().to_owned(), value);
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
                Ok((status, wait, bytes)) if may_pass(status, &bytes) => {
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
        let said = chat::error_words(&json).unwrap_or_else(|| text.into_owned());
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
        format!("the model's endpoint answered {status}: {}{advice}", self.quoted(&said))
    }

    fn quoted(&self, words: &str) -> String {
        let words =
            if self.key.is_empty() { words.to_owned() } else { words.replace(&self.key, "[key]") };
        quote(&words.chars().take(MAX_QUOTED_CHARS).collect::<String>())
    }

    fn body(&self, prompt: &Prompt) -> Value {
        let mut body = Map::from_iter([("model".to_owned(), json!(self.model))]);
        body.insert("messages".to_owned(), prompt.messages.iter().map(chat::encode).collect());
        if !prompt.tools.is_empty() {
            body.insert("tools".to_owned(), prompt.tools.iter().map(chat::encode_tool).collect());
        }
        if self.takes_temperature {
            body.insert("temperature".to_owned(), 0.into());
        }
        body.extend(self.fields.clone());
        body.into_iter().filter(|(_, value)| !value.is_null()).collect()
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

/// Whether the same request may succeed later.
fn may_pass(status: StatusCode, body: &[u8]) -> bool {
    let body = String::from_utf8_lossy(body);
    match status {
        StatusCode::TOO_MANY_REQUESTS => !EXHAUSTED.iter().any(|mark| body.contains(mark)),
        _ => status == StatusCode::REQUEST_TIMEOUT || status.is_server_error(),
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

impl Model for OpenAi {
    async fn complete(&mut self, prompt: &Prompt) -> Result<Completion> {
        if let Some(name) = OUR_FIELDS.iter().find(|name| self.fields.contains_key(**name)) {
            return Err(Error::invalid(format!("the request field {name} is the agent's own")));
        }
        if self.model.is_empty() {
            self.model = self.only_model().await?;
        }
        let mut reply = self.request("chat/completions", Some(&self.body(prompt))).await;
        let is_our_choice = self.takes_temperature && !self.fields.contains_key("temperature");
        if is_our_choice
            && reply.as_ref().is_err_and(|error| error.to_string().contains("temperature"))
        {
            self.takes_temperature = false;
            reply = self.request("chat/completions", Some(&self.body(prompt))).await;
        }
        chat::decode(&reply?, &mut self.calls_named).map_err(|ErrorBody { what, words }| {
            failure(format!("{what}: {}", self.quoted(&words)))
        })
    }
}

impl fmt::Debug for OpenAi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenAi").field("model", &self.model).finish_non_exhaustive()
    }
}
