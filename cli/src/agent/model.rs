//! What the loop needs of a model.

use serde::Serialize;
use serde_json::Value;

use crate::{Image, Result, ToolSpec};

/// A chat model. Implement it to use one that [`OpenAi`](super::OpenAi) cannot reach.
///
/// ```
/// use axref::agent::{Completion, Model, Prompt};
///
/// struct Modest;
///
/// impl Model for Modest {
///     async fn complete(&mut self, _: &Prompt) -> axref::Result<Completion> {
///         Ok(Completion::new("I could not find that on the page."))
///     }
/// }
/// ```
pub trait Model: Send {
    /// The model's next reply.
    fn complete(&mut self, prompt: &Prompt) -> impl Future<Output = Result<Completion>> + Send;
}

/// Everything that the model sees at one step.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prompt {
    /// The conversation, oldest first.
    pub messages: Vec<Message>,
    /// The tools that it may call. There are none when it is asked for JSON actions.
    pub tools: Vec<ToolSpec>,
}

/// One turn of the conversation.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub speaker: Speaker,
    /// What is said.
    pub text: String,
    /// A screenshot that goes with a user's turn.
    pub image: Option<Image>,
    /// The call that an assistant's turn makes, or that a tool's turn answers.
    pub call: Option<ToolCall>,
    /// An assistant's turn as its [`Completion`] kept it. It holds all of that turn's calls, and a
    /// tool's turn follows for each.
    pub original: Option<Value>,
}

/// Whose turn a [`Message`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Speaker {
    /// The instructions, with the task.
    System,
    /// The task. The last turn, a user's or a tool's, ends with the page.
    User,
    /// The model.
    Assistant,
    /// A tool's result.
    Tool,
}

/// A model's request to run a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// What the result refers back to.
    pub id: String,
    /// The tool.
    pub name: String,
    /// JSON, as the model wrote it. It may be malformed.
    pub arguments: String,
}

/// A model's reply. Without calls, its text is the final answer.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Completion {
    /// What it said.
    pub text: String,
    /// The tools that it wants run, in order.
    pub calls: Vec<ToolCall>,
    /// Whether the model was stopped before it had finished.
    pub cut_short: bool,
    /// Whether it tried a call that the provider could not parse.
    pub malformed: bool,
    /// The size of the prompt, if known.
    pub input_tokens: u64,
    /// The size of the reply, if known.
    pub output_tokens: u64,
    /// The turn in the model's own form, if the model needs it back whole. Without it, each call
    /// comes back as a turn of its own.
    pub original: Option<Value>,
}

impl Prompt {
    /// Without images.
    pub(super) fn chars(&self) -> usize {
        let tool = |tool: &ToolSpec| tool.description.len() + tool.parameters.to_string().len();
        let texts = self.messages.iter().map(|message| message.text.chars().count());
        texts.chain(self.tools.iter().map(tool)).sum()
    }
}

impl Message {
    pub(super) fn new(speaker: Speaker, text: impl Into<String>) -> Self {
        Self { speaker, text: text.into(), image: None, call: None, original: None }
    }
}

impl ToolCall {
    /// An id for a call that came without one. Mistral takes only nine letters and digits.
    pub(super) fn fresh_id(count: usize) -> String {
        format!("call{:05}", count % 100_000)
    }

    /// A call of `name`, with its arguments as JSON text.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

impl Completion {
    /// A reply with this text, and no calls yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
