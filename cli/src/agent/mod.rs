//! A loop in which a model reads the page, decides, acts and checks.
//!
//! ```no_run
//! use axref::Toolbox;
//! use axref::agent::{Agent, OpenAi};
//!
//! # async fn run() -> axref::Result<()> {
//! let mut tools = Toolbox::new(["--allowed-origins=example.com"])?;
//! let mut agent = Agent::new(OpenAi::new("localhost:8080/v1")?).max_steps(10);
//! let answer = agent.run(&mut tools, "What is the heading of example.com?", |_| {}).await?;
//! # Ok(()) }
//! ```

mod actions;
mod anthropic;
mod chat;
mod loop_detection;
mod model;
mod openai;
mod prompt;
mod refusal;
mod responses;
mod run;
mod text_calls;
mod thinking;

use std::time::Duration;

use serde::Serialize;

pub use self::model::{Completion, Message, Model, Prompt, Speaker, ToolCall};
pub use self::openai::{Api, OpenAi};
use self::run::{Options, Run};
use crate::{Error, ErrorKind, Result, Toolbox};

/// Runs tasks with a [`Model`]. The module's page has an example.
#[derive(Debug)]
pub struct Agent<M> {
    model: M,
    deadline: Duration,
    options: Options,
}

/// One thing that the model did. As JSON it is a line of a transcript.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Which reply of the model it comes from, from 1.
    pub number: usize,
    /// What the model said. In the last step, that is its answer.
    pub text: String,
    /// The tool that it called.
    pub call: Option<ToolCall>,
    /// What it was told in return.
    pub result: String,
    /// Whether the call failed, or the reply was unusable.
    pub failed: bool,
    /// The page before, as the model sees it.
    pub before: String,
    /// The page after.
    pub after: String,
    /// The time since the run began.
    pub seconds: f64,
    /// The tokens sent so far.
    pub input_tokens: u64,
    /// The tokens received so far.
    pub output_tokens: u64,
    /// Something that the user should know, such as that the model seems not to have seen all of
    /// its prompt. Each is given once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl<M: Model> Agent<M> {
    /// An agent with the default limits: 30 steps, 10 minutes, and 16,000 characters of the page.
    pub fn new(model: M) -> Self {
        let options =
            Options { max_steps: 30, max_chars: 16_000, vision: false, json_actions: false };
        Self { model, deadline: Duration::from_secs(600), options }
    }

    /// Gives up after this many replies of the model.
    pub fn max_steps(mut self, count: usize) -> Self {
        self.options.max_steps = count;
        self
    }

    /// Gives up after this long.
    pub fn deadline(mut self, time: Duration) -> Self {
        self.deadline = time;
        self
    }

    /// How much of the page, and of a tool's result, the model sees at once. At least 200.
    pub fn max_chars(mut self, budget: usize) -> Self {
        self.options.max_chars = budget;
        self
    }

    /// Lets the model take screenshots and use the mouse by coordinates.
    pub fn vision(mut self, on: bool) -> Self {
        self.options.vision = on;
        self
    }

    /// Asks for one JSON action in each reply, for a model without tool calls.
    pub fn json_actions(mut self, on: bool) -> Self {
        self.options.json_actions = on;
        self
    }

    /// Carries out a task from the current page on, and returns the model's answer.
    pub async fn run(
        &mut self,
        tools: &mut Toolbox,
        task: &str,
        on_step: impl FnMut(&Step) + Send,
    ) -> Result<String> {
        if task.trim().is_empty() || self.options.max_chars < 200 {
            return Err(Error::invalid("give a task, and a budget of at least 200 characters"));
        }

        let deadline = self.deadline;
        let late = |_| {
            Error::new(ErrorKind::Timeout, format!("the task was not done within {deadline:.0?}"))
        };
        let work = async {
            Run::new(tools, task, self.options, on_step).await?.finish(&mut self.model).await
        };
        tokio::time::timeout(deadline, work).await.map_err(late)?
    }
}
