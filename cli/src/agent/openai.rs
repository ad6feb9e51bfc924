//! A client for models behind HTTP. Most speak OpenAI's chat completions.

use std::fmt;
use std::time::Duration;

use axref_page::snapshot::quote;
use reqwest::redirect::Policy;
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value, json};
use url::Url;

use super::chat::{self, ErrorBody};
use super::{Completion, Model, Prompt, anthropic, refusal, responses};
use crate::{Error, ErrorKind, Result};

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_QUOTED_CHARS: usize = 300;
/// The loop needs these as it sets them.
const OUR_FIELDS: [&str; 4] = ["messages", "input", "tools", "stream"];

/// The format that an endpoint speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's chat completions
    Chat,
    /// OpenAI's Responses
    Responses,
    /// Anthropic's Messages
    Anthropic,
}

const PATHS: [(Api, &str); 3] =
    [(Api::Chat, "chat/completions"), (Api::Responses, "responses"), (Api::Anthropic, "messages")];

/// Why a request failed, with the whole of what the endpoint said.
struct Refusal {
    error: Error,
    body: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, body: String::new() }
    }
}

/// A [`Model`] behind any OpenAI-compatible endpoint, or behind Anthropic's.
#[derive(Clone)]
pub struct OpenAi {
    http: reqwest::Client,
    base: Url,
    /// Unless it is known, chat completions until the endpoint asks for another.
    api: Option<Api>,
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
        let mut base = base.filter(|url| url.scheme().starts_with("http")).ok_or_else(invalid)?;
        let path = base.path().trim_end_matches('/').to_owned();
        let named = PATHS.iter().find_map(|(api, end)| Some((*api, path.strip_suffix(end)?)));
        let is_anthropic = base.host_str() == Some("api.anthropic.com");
        let root = named.map_or(&*path, |(_, root)| root);
        base.set_path(if is_anthropic && root.is_empty() { "/v1" } else { root });
        let api = named.map(|(api, _)| api).filter(|api| *api != Api::Chat || is_anthropic);
        let mut http = reqwest::Client::builder()
            .timeout(REQUEST_TIMEOUT)
            .connect_timeout(Duration::from_secs(15));
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            http = http.no_proxy();
        }
        // A redirect to another host would take the key along, where that is in a header of its own.
        http = http.redirect(Policy::custom(|next| match next.previous() {
            [first, ..] if first.host() == next.url().host() && next.previous().len() < 5 => {
                next.follow()
            }
            _ => next.stop(),
        }));
        if base.scheme() == "http" {
            // A machine may have no certificates.
            http = http.tls_certs_only([]);
        }
        Ok(Self {
            http: http.build().map_err(failure)?,
            api: api.or(is_anthropic.then_some(Api::Anthropic)),
            base,
            key: String::new(),
            model: String::new(),
            fields: Map::new(),
            takes_temperature: true,
            calls_named: 0,
        })
    }

    /// The format. Without it, that follows the address, and a model that demands Responses gets that.
    pub fn api(mut self, api: Api) -> Self {
        self.api = Some(api);
        self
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
    /// Requests fail if it is `messages`, `input`, `tools` or `stream`.
    pub fn request_field(mut self, name: impl AsRef<str>, value: Value) -> Self {
        self.fields.insert(name.as_ref().trim().to_owned(), value);
        self
    }

    async fn attempt(
        &self,
        path: &str,
        body: Option<&Value>,
    ) -> reqwest::Result<(StatusCode, Option<Duration>, String)> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        let mut request =
            self.http.request(if body.is_some() { Method::POST } else { Method::GET }, url);
        if self.api == Some(Api::Anthropic) {
            request = request
                .header("anthropic-version", anthropic::VERSION)
                .header("x-api-key", &self.key);
        } else if !self.key.is_empty() {
            request = request.bearer_auth(&self.key);
        }
        let mut response =
            body.into_iter().fold(request, |request, body| request.json(body)).send().await?;
        let wait = response
            .headers()
            .get("retry-after")
            .and_then(|value| refusal::retry_after(value.to_str().ok()?));
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await?.filter(|_| bytes.len() < MAX_REPLY_BYTES) {
            bytes.extend(chunk);
        }
        Ok((response.status(), wait, String::from_utf8_lossy(&bytes).into_owned()))
    }

    async fn request(&self, path: &str, body: Option<&Value>) -> Result<Value, Refusal> {
        let mut attempt = 0;
        let host = self.base.origin().ascii_serialization();
        let fail = |message: &str| Refusal::from(failure(message));
        loop {
            attempt += 1;
            let (problem, wait) = match self.attempt(path, body).await {
                Ok((status, _, body)) if status.is_success() => {
                    let message = format!("{host} did not answer with JSON; check OPENAI_BASE_URL");
                    return serde_json::from_str(&body).map_err(|_| fail(&message));
                }
                Ok((status, wait, body)) if refusal::may_pass(status, &body) => {
                    (self.explain(status, &body), wait.or_else(|| refusal::wait_in(&body)))
                }
                Ok((status, _, body)) => {
                    return Err(Refusal { error: failure(self.explain(status, &body)), body });
                }
                Err(error) if error.is_builder() => {
                    return Err(fail(
                        "the key holds a character that HTTP does not allow; check OPENAI_API_KEY",
                    ));
                }
                Err(error) if error.is_connect() => {
                    return Err(fail(&format!("cannot reach {host}; check OPENAI_BASE_URL")));
                }
                Err(error) => (format!("{host} did not answer: {}", error.without_url()), None),
            };
            match wait.unwrap_or(FIRST_BACKOFF * 2_u32.pow(attempt - 1)) {
                wait if wait > LONGEST_WAIT => {
                    return Err(fail(&format!("{problem}; it asks us to wait {wait:.0?}")));
                }
                _ if attempt == ATTEMPTS => {
                    return Err(fail(&format!("{problem}; gave up after {ATTEMPTS} attempts")));
                }
                wait => tokio::time::sleep(wait).await,
            }
        }
    }

    fn explain(&self, status: StatusCode, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let said = chat::error_words(&json).unwrap_or_else(|| body.to_owned());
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

    fn body(&self, api: Api, prompt: &Prompt) -> Value {
        let body = match api {
            Api::Chat => chat::body(prompt),
            Api::Responses => responses::body(prompt),
            Api::Anthropic => anthropic::body(prompt),
        };
        let mut body = body.as_object().cloned().unwrap_or_default();
        body.insert("model".to_owned(), json!(self.model));
        body.retain(|name, _| name != "tools" || !prompt.tools.is_empty());
        if self.takes_temperature {
            body.insert("temperature".to_owned(), 0.into());
        }
        body.extend(self.fields.clone());
        body.retain(|_, value| !value.is_null());
        if api == Api::Responses {
            responses::rename(&mut body);
        }
        body.into()
    }

    async fn only_model(&self) -> Result<String> {
        let listed = self.request("models", None).await;
        match listed.as_ref().map(|listed| listed["data"].as_array().map(Vec::as_slice)) {
            Ok(Some([only])) => Ok(only["id"].as_str().unwrap_or_default().to_owned()),
            Err(Refusal { error, .. }) if !error.to_string().contains(": \"") => Err(error.clone()),
            _ => Err(Error::invalid("name a model with --model or OPENAI_MODEL")),
        }
    }
}

impl Model for OpenAi {
    async fn complete(&mut self, prompt: &Prompt) -> Result<Completion> {
        if let Some(name) = OUR_FIELDS.iter().find(|name| self.fields.contains_key(**name)) {
            return Err(Error::invalid(format!("the request field {name} is the agent's own")));
        }
        if self.model.is_empty() {
            self.model = self.only_model().await?;
        }
        let malformed = Completion { malformed: true, ..Completion::default() };
        let is_first = prompt.messages.iter().all(|message| message.original.is_none());
        let (api, reply) = loop {
            let api = self.api.unwrap_or(Api::Chat);
            let path = PATHS.iter().find(|(of, _)| *of == api).map_or("", |(_, path)| path);
            let Refusal { error, body } =
                match self.request(path, Some(&self.body(api, prompt))).await {
                    Ok(reply) => break (api, reply),
                    Err(refusal) => refusal,
                };
            let is_our_choice = self.takes_temperature && !self.fields.contains_key("temperature");
            let names_responses = body.contains("v1/responses") || body.contains("Responses API");
            if refusal::is_malformed_call(&body) {
                return Ok(malformed);
            } else if self.api.is_none() && is_first && names_responses {
                self.api = Some(Api::Responses);
            } else if is_our_choice && body.contains("temperature") {
                self.takes_temperature = false;
            } else {
                return Err(error);
            }
        };
        let signs = [
            &reply["error"],
            &reply["choices"][0]["finish_reason"],
            &reply["choices"][0]["native_finish_reason"],
            &reply["choices"][0]["error"],
        ];
        if signs.iter().any(|sign| refusal::is_malformed_call(&sign.to_string())) {
            return Ok(malformed);
        }
        let decoded = match api {
            Api::Chat => chat::decode(&reply, &mut self.calls_named),
            Api::Responses => responses::decode(&reply),
            Api::Anthropic => anthropic::decode(&reply),
        };
        decoded.map_err(|ErrorBody { what, words }| {
            failure(format!("{what}: {}", self.quoted(&words)))
        })
    }
}

impl fmt::Debug for OpenAi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenAi").field("model", &self.model).finish_non_exhaustive()
    }
}
