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
mod model;
mod openai;
mod prompt;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use axref_page::View;
use serde::Serialize;

use self::actions::Decision;
pub use self::model::{Completion, Message, Model, Prompt, Speaker, ToolCall};
pub use self::openai::OpenAi;
use self::prompt::Conversation;
use crate::context::Capability;
use crate::{Error, ErrorKind, Reply, Result, Toolbox};

/// The same action with the same effect, this many times, is going in circles.
const MAX_REPEATS: usize = 3;
const MAX_CALLS_PER_REPLY: usize = 10;

/// Runs tasks with a [`Model`]. The module's page has an example.
#[derive(Debug)]
pub struct Agent<M> {
    model: M,
    max_steps: usize,
    deadline: Duration,
    max_chars: usize,
    vision: bool,
    json_actions: bool,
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
}

impl<M: Model> Agent<M> {
    /// An agent with the default limits: 30 steps, 10 minutes, and 16,000 characters of the page.
    pub fn new(model: M) -> Self {
        Self {
            model,
            max_steps: 30,
            deadline: Duration::from_secs(600),
            max_chars: 16_000,
            vision: false,
            json_actions: false,
        }
    }

    /// Gives up after this many replies of the model.
    pub fn max_steps(mut self, count: usize) -> Self {
        self.max_steps = count;
        self
    }

    /// Gives up after this long.
    pub fn deadline(mut self, time: Duration) -> Self {
        self.deadline = time;
        self
    }

    /// How much of the page, and of a tool's result, the model sees at once. At least 200.
    pub fn max_chars(mut self, budget: usize) -> Self {
        self.max_chars = budget;
        self
    }

    /// Lets the model take screenshots and use the mouse by coordinates.
    pub fn vision(mut self, on: bool) -> Self {
        self.vision = on;
        self
    }

    /// Asks for one JSON action in each reply, for a model without tool calls.
    pub fn json_actions(mut self, on: bool) -> Self {
        self.json_actions = on;
        self
    }

    /// Carries out a task from the current page on, and returns the model's answer.
    pub async fn run(
        &mut self,
        tools: &mut Toolbox,
        task: &str,
        on_step: impl FnMut(&Step) + Send,
    ) -> Result<String> {
        if task.trim().is_empty() || self.max_chars < 200 {
            return Err(Error::invalid("give a task, and a budget of at least 200 characters"));
        }

        let deadline = self.deadline;
        let late = |_| {
            Error::new(ErrorKind::Timeout, format!("the task was not done within {deadline:.0?}"))
        };
        tokio::time::timeout(deadline, self.work(tools, task, on_step)).await.map_err(late)?
    }

    async fn work(
        &mut self,
        tools: &mut Toolbox,
        task: &str,
        mut on_step: impl FnMut(&Step) + Send,
    ) -> Result<String> {
        let start = Instant::now();
        let secrets = tools.context().secrets().clone();
        let lent = [Some(Capability::Extra), self.vision.then_some(Capability::Vision)];
        let offered = crate::tools::ALL
            .iter()
            .filter(|tool| tools.offers(tool) || lent.contains(&tool.info.capability));
        let mut offered: Vec<_> = offered.map(crate::tools::Entry::spec).collect();
        offered.retain(|tool| {
            tool.name != "browser_close" && (self.vision || tool.name != "browser_take_screenshot")
        });
        let names: Vec<&str> = secrets.names().collect();
        let mut conversation = Conversation::new(
            &secrets.redactor().named(task),
            !self.json_actions,
            &names,
            self.max_chars,
        );
        let mut prompt = Prompt {
            messages: Vec::new(),
            tools: if self.json_actions { Vec::new() } else { offered.clone() },
        };
        let (mut page, mut snapshot) = self.look(tools).await?;
        let mut step = Step::default();
        let mut image = None;
        let mut seen = HashMap::new();

        for number in 1..=self.max_steps {
            prompt.messages = conversation.messages(&page, image.take());
            let completion = self.model.complete(&prompt).await?;
            step.input_tokens = step.input_tokens.saturating_add(completion.input_tokens);
            step.output_tokens = step.output_tokens.saturating_add(completion.output_tokens);
            step.number = number;
            step.text = completion.text.clone();
            let moves = match self.decide(completion, snapshot.as_ref()) {
                Decision::Answer(answer) => {
                    let before = page.clone();
                    let seconds = start.elapsed().as_secs_f64();
                    on_step(&Step {
                        call: None,
                        result: String::new(),
                        failed: false,
                        before,
                        after: page,
                        seconds,
                        ..step
                    });
                    return Ok(answer);
                }
                Decision::Unusable(why) => vec![Err(why)],
                Decision::Calls(calls) => {
                    calls.into_iter().take(MAX_CALLS_PER_REPLY).map(Ok).collect()
                }
            };
            // The calls after a failed one were planned for a page that has not come about.
            for (index, next) in moves.into_iter().enumerate() {
                let reply = match &next {
                    Ok(call)
                        if !offered.iter().any(|tool| {
                            tool.name == call.name.trim()
                                || tool.name == format!("browser_{}", call.name)
                        }) =>
                    {
                        Error::invalid("there is no such tool; use one from the list").into()
                    }
                    Ok(call) => perform(tools, call).await,
                    Err(why) => Error::invalid(why).into(),
                };
                step.call = next.ok().map(|call| {
                    if call.id.is_empty() {
                        ToolCall { id: format!("call_{number}_{index}"), ..call }
                    } else {
                        call
                    }
                });
                step.result = outcome_of(&reply, step.call.as_ref());
                step.failed = reply.error().is_some();
                image = reply.image().cloned().or(image);
                step.before = page;
                (page, snapshot) = self.look(tools).await?;
                step.after = page.clone();
                step.seconds = start.elapsed().as_secs_f64();
                conversation.add(
                    if index == 0 { &step.text } else { "" },
                    step.call.clone(),
                    &step.result,
                );
                on_step(&step);
                let repeats =
                    seen.entry(fingerprint(&step)).and_modify(|count| *count += 1).or_insert(1);
                if *repeats >= MAX_REPEATS {
                    let message = format!(
                        "the model is going in circles: it did the same thing {MAX_REPEATS} times, to the same effect"
                    );
                    return Err(Error::new(ErrorKind::GaveUp, message));
                }
                if step.failed {
                    break;
                }
            }
        }
        Err(Error::new(
            ErrorKind::GaveUp,
            format!("the task was not done in {} steps; raise --max-steps", self.max_steps),
        ))
    }

    fn decide(&self, completion: Completion, page: Option<&axref_page::Snapshot>) -> Decision {
        let decision = match completion.text.trim() {
            _ if !completion.calls.is_empty() => Decision::Calls(completion.calls),
            "" => Decision::Unusable(
                "your reply was empty; act, or give your final answer".to_owned(),
            ),
            text if self.json_actions => actions::decide(text, page),
            text => Decision::Answer(text.to_owned()),
        };
        match decision {
            Decision::Answer(_) if completion.cut_short => {
                Decision::Unusable("your reply was cut short; be brief".to_owned())
            }
            decision => decision,
        }
    }

    /// The page as the model sees it, and the whole of it. Only the lack of a browser ends the run.
    async fn look(&self, tools: &mut Toolbox) -> Result<(String, Option<axref_page::Snapshot>)> {
        let mut reply = tools.call("browser_snapshot", serde_json::Value::Null).await;
        if reply.error().is_some() && !reply.is_blocked_by_dialog() {
            reply = tools
                .call("browser_snapshot", serde_json::json!({ "maxChars": self.max_chars }))
                .await;
        }
        if let Some(error) = reply.error().filter(|error| error.kind() == ErrorKind::Browser) {
            return Err(error.clone());
        }
        let whole = reply.snapshot().cloned();
        reply.narrow(&View::new().max_chars(self.max_chars))?;
        Ok((reply.to_string(), whole))
    }
}

async fn perform(tools: &mut Toolbox, call: &ToolCall) -> Reply {
    match serde_json::from_str(if call.arguments.trim().is_empty() {
        "{}"
    } else {
        &call.arguments
    }) {
        Ok(arguments) => tools.call_any(&call.name, arguments).await,
        Err(error) => Error::invalid(format!("the arguments are not valid JSON: {error}")).into(),
    }
}

/// A whole page is left out of an action's result, because the model sees the page anyway.
fn outcome_of(reply: &Reply, call: Option<&ToolCall>) -> String {
    let was_asked_for = call.is_some_and(|call| call.name.ends_with("snapshot"));
    reply.sections(was_asked_for || reply.has_diff())
}

/// Refs are replaced by places, because a page that redraws itself gets new refs each time round.
fn fingerprint(step: &Step) -> u64 {
    let without_refs = |text: &str| {
        text.split("[ref=")
            .map(|part| part.trim_start_matches(char::is_alphanumeric))
            .collect::<String>()
    };
    let place = |word: &str| {
        step.before
            .lines()
            .position(|line| line.contains(&format!("[ref={word}]")))
            .map_or(word.to_owned(), |at| at.to_string())
    };
    let call = step
        .call
        .as_ref()
        .map(|call| (&call.name, call.arguments.split('"').map(place).collect::<Vec<_>>()));
    let mut hasher = DefaultHasher::new();
    (call, without_refs(&step.result), without_refs(&step.after)).hash(&mut hasher);
    hasher.finish()
}
