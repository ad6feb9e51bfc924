//! One task, from the first look at the page to the answer.

use std::time::Instant;

use axref_page::{Snapshot, View};
use serde_json::{Value, json};

use super::actions::{self, Decision};
use super::loop_detection::LoopDetector;
use super::prompt::{Conversation, Turn};
use super::thinking::without_thoughts;
use super::{Completion, Model, Prompt, Step, ToolCall, text_calls};
use crate::config::Capability;
use crate::registry::Entry;
use crate::{Error, ErrorKind, Image, Reply, Result, ToolSpec, Toolbox, tools, webmcp};

const MAX_CALLS_PER_REPLY: usize = 10;
/// The loop has no use for these: the user owns the browser, and one reply can make several calls.
const WITHHELD: [&str; 4] = ["close", "batch", "save_recording", "webmcp_list"];
/// Prompts have three to four characters to a token. Far more means that a part was not read.
const MAX_CHARS_PER_TOKEN: u64 = 6;
/// A prompt of just this size has most likely been cut to it.
const USUAL_SMALL_CONTEXTS: [u64; 6] = [2047, 2048, 4095, 4096, 8191, 8192];
const CUT_SHORT: &str = "your reply was cut short; be brief";
const MALFORMED: &str =
    "your tool call was malformed, and was not run; give a tool from the list and valid JSON";
const NOT_RUN: &str = "Not run, because a call before it failed, or there were too many";

#[derive(Debug, Clone, Copy)]
pub(super) struct Options {
    pub(super) max_steps: usize,
    pub(super) max_chars: usize,
    pub(super) vision: bool,
    pub(super) json_actions: bool,
}

pub(super) struct Run<'a, F> {
    tools: &'a mut Toolbox,
    options: Options,
    on_step: F,
    start: Instant,
    offered: Vec<ToolSpec>,
    conversation: Conversation,
    /// The latest, whose `after` is the page as the model sees it.
    step: Step,
    snapshot: Option<Snapshot>,
    image: Option<Image>,
    repeats: LoopDetector,
    calls_named: usize,
    has_warned: bool,
}

fn offered(toolbox: &Toolbox, vision: bool) -> Vec<ToolSpec> {
    let lent = [Some(Capability::Extra), vision.then_some(Capability::Vision)];
    let is_wanted = |tool: &&Entry| {
        (tool.is_offered(toolbox.context().settings()) || lent.contains(&tool.info.capability))
            && !WITHHELD.contains(&tool.info.name)
            && (vision || tool.info.name != "take_screenshot")
    };
    tools::ALL.iter().filter(is_wanted).map(Entry::spec).collect()
}

impl<'a, F: FnMut(&Step) + Send> Run<'a, F> {
    pub(super) async fn new(
        tools: &'a mut Toolbox,
        task: &str,
        options: Options,
        on_step: F,
    ) -> Result<Self> {
        let secrets = tools.context().secrets();
        let names: Vec<&str> = secrets.names().collect();
        let task = secrets.redactor().named(task);
        let mut run = Self {
            conversation: Conversation::new(
                &task,
                !options.json_actions,
                &names,
                options.max_chars,
            ),
            offered: offered(tools, options.vision),
            start: Instant::now(),
            step: Step::default(),
            snapshot: None,
            image: None,
            repeats: LoopDetector::default(),
            calls_named: 0,
            has_warned: false,
            tools,
            options,
            on_step,
        };
        run.look().await?;
        Ok(run)
    }

    pub(super) async fn finish(mut self, model: &mut impl Model) -> Result<String> {
        let tools = if self.options.json_actions { Vec::new() } else { self.offered.clone() };
        let mut prompt = Prompt { messages: Vec::new(), tools };
        for number in 1..=self.options.max_steps {
            prompt.messages = self.conversation.messages(&self.step.after, self.image.take());
            let mut completion = model.complete(&prompt).await?;
            completion.text = without_thoughts(&completion.text);
            self.begin_step(number, &prompt, &completion);
            if let Some(answer) = self.take_turn(completion).await? {
                return Ok(answer);
            }
        }
        let message =
            format!("the task was not done in {} steps; raise --max-steps", self.options.max_steps);
        Err(Error::new(ErrorKind::GaveUp, message))
    }

    fn begin_step(&mut self, number: usize, prompt: &Prompt, completion: &Completion) {
        let step = &mut self.step;
        step.number = number;
        step.text = completion.text.clone();
        step.input_tokens = step.input_tokens.saturating_add(completion.input_tokens);
        step.output_tokens = step.output_tokens.saturating_add(completion.output_tokens);
        let (chars, tokens) = (prompt.chars() as u64, completion.input_tokens);
        let is_too_few = (1..chars / MAX_CHARS_PER_TOKEN).contains(&tokens);
        if !self.has_warned && (is_too_few || USUAL_SMALL_CONTEXTS.contains(&tokens)) {
            self.has_warned = true;
            step.warning = Some(format!(
                "the endpoint counted {tokens} tokens in a prompt of {chars} characters, so it may have dropped a part. Give the model a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower --max-chars"
            ));
        }
    }

    /// Gives the answer, if this is it.
    async fn take_turn(&mut self, completion: Completion) -> Result<Option<String>> {
        let Completion { text, calls, cut_short, malformed, original, .. } = completion;
        let are_its_own_calls = !calls.is_empty();
        let decision = match calls {
            _ if malformed => Decision::Unusable(MALFORMED.to_owned()),
            calls if are_its_own_calls => Decision::Calls(calls),
            _ => self.read(&text),
        };
        let mut results = Vec::new();
        match decision {
            Decision::Answer(answer) if !cut_short => {
                self.step.before = self.step.after.clone();
                self.report(None, String::new(), false);
                return Ok(Some(answer));
            }
            Decision::Answer(_) => results.push((None, self.refuse(CUT_SHORT).await?)),
            Decision::Unusable(why) => results.push((None, self.refuse(&why).await?)),
            Decision::Calls(calls) => {
                let mut goes_on = true;
                for (index, mut call) in calls.into_iter().enumerate() {
                    if call.id.is_empty() {
                        self.calls_named += 1;
                        call.id = ToolCall::fresh_id(self.calls_named);
                    }
                    let mut result = NOT_RUN.to_owned();
                    // The calls after a failed one were planned for a page that has not come about.
                    if goes_on && index < MAX_CALLS_PER_REPLY {
                        // Some servers close the brackets of a call that was cut off.
                        let is_whole = !(cut_short && are_its_own_calls);
                        let reply = if is_whole {
                            self.perform(&call).await
                        } else {
                            Error::invalid(CUT_SHORT).into()
                        };
                        goes_on = reply.error().is_none();
                        result = self.end_step(Some(call.clone()), reply).await?;
                    }
                    results.push((are_its_own_calls.then_some(call), result));
                }
            }
        }
        self.conversation.add(Turn { said: text, original, results });
        Ok(None)
    }

    fn read(&self, text: &str) -> Decision {
        match text {
            "" => Decision::Unusable(
                "your reply was empty; act, or give your final answer".to_owned(),
            ),
            _ if self.options.json_actions => actions::decide(text, self.snapshot.as_ref()),
            _ => text_calls::decide(text, &self.offered),
        }
    }

    async fn perform(&mut self, call: &ToolCall) -> Reply {
        let name = call.name.trim();
        let is_it = |tool: &ToolSpec| tool.name == name || tool.name == format!("browser_{name}");
        if !self.offered.iter().any(is_it) && !name.starts_with(webmcp::PREFIX) {
            return Error::invalid("there is no such tool; use one from the list").into();
        }
        let arguments = Some(call.arguments.trim()).filter(|text| !text.is_empty());
        match serde_json::from_str(arguments.unwrap_or("{}")) {
            Ok(arguments) => {
                let context = self.tools.context_mut();
                let limit = context.settings().server.reply_limit();
                let limit = limit.map(|limit| limit.min(self.options.max_chars.max(2000)));
                let before = std::mem::replace(&mut context.reply_limit, limit);
                let reply = self.tools.call_any(name, arguments).await;
                self.tools.context_mut().reply_limit = before;
                reply
            }
            Err(error) => {
                Error::invalid(format!("the arguments are not valid JSON: {error}")).into()
            }
        }
    }

    async fn refuse(&mut self, why: &str) -> Result<String> {
        self.end_step(None, Error::invalid(why).into()).await
    }

    /// Gives what the model is told.
    async fn end_step(&mut self, call: Option<ToolCall>, reply: Reply) -> Result<String> {
        // A whole page is left out of an action's result, because the model sees the page anyway.
        let was_asked_for = call.as_ref().is_some_and(|call| call.name.ends_with("snapshot"));
        let result = reply.sections(was_asked_for || reply.has_diff());
        self.image = reply.image().cloned().or(self.image.take());
        self.look().await?;
        self.report(call, result.clone(), reply.error().is_some());
        self.repeats.count(&self.step).map(|()| result)
    }

    fn report(&mut self, call: Option<ToolCall>, result: String, failed: bool) {
        self.step.call = call;
        self.step.result = result;
        self.step.failed = failed;
        self.step.seconds = self.start.elapsed().as_secs_f64();
        (self.on_step)(&self.step);
        self.step.warning = None;
    }

    /// Only the lack of a browser ends the run.
    async fn look(&mut self) -> Result<()> {
        let budget = self.options.max_chars;
        let mut reply = self.tools.call("browser_snapshot", Value::Null).await;
        if reply.error().is_some() && !reply.is_blocked_by_dialog() {
            reply = self.tools.call("browser_snapshot", json!({ "maxChars": budget })).await;
        }
        if let Some(error) = reply.error().filter(|error| error.kind() == ErrorKind::Browser) {
            return Err(error.clone());
        }
        self.snapshot = reply.snapshot().cloned();
        reply.narrow(&View::new().max_chars(budget))?;
        self.step.before = std::mem::replace(&mut self.step.after, reply.to_string());
        Ok(())
    }
}
