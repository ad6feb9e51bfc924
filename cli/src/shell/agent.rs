//! `axref agent`: its flags, its progress on stderr and its transcript.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};

use super::{Output, warned};
use crate::agent::{Agent, Api, OpenAi, Step};
use crate::config::Settings;
use crate::disk::{self, Readers};
use crate::reply::escape::{inline, json_text};
use crate::signal;
use crate::{Result, Toolbox};

const MAX_SHOWN_CHARS: usize = 160;

#[derive(Args)]
pub(super) struct Flags {
    /// What to do, in words
    task: String,
    /// An address or file to start on
    #[arg(long)]
    url: Option<String>,
    /// The model's name at the endpoint [default: the only one that it lists]
    #[arg(long, env = "OPENAI_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// An OpenAI-compatible endpoint, or Anthropic's
    #[arg(
        long,
        env = "OPENAI_BASE_URL",
        hide_env_values = true,
        default_value = "https://api.openai.com/v1",
        value_name = "URL"
    )]
    base_url: String,
    /// The format that it speaks [default: what its address or its first answer says]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    api: Option<Api>,
    /// Its key. The variable is safer, because other users can see flags
    #[arg(long, env = "OPENAI_API_KEY", hide_env_values = true, value_name = "KEY")]
    api_key: Option<String>,
    /// The model's temperature [default: 0, where the endpoint allows that]
    #[arg(long, value_name = "NUMBER", value_parser = temperature)]
    temperature: Option<f64>,
    /// A field for every request, such as reasoning_effort=low. The value may be JSON, and null leaves the field out; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = request_field)]
    request_field: Vec<(String, Value)>,
    /// Let the model take screenshots and use the mouse by coordinates
    #[arg(long, conflicts_with = "json_actions")]
    vision: bool,
    /// For a model without tool calls: take one JSON action from each reply
    #[arg(long)]
    json_actions: bool,
    /// Give up after this many replies of the model
    #[arg(long, default_value_t = 30, value_name = "COUNT")]
    max_steps: usize,
    /// Give up after this long
    #[arg(long, default_value_t = 600, value_name = "SECONDS")]
    deadline: u32,
    /// How much of the page the model sees at once
    #[arg(long, default_value_t = 16_000, value_name = "COUNT")]
    max_chars: usize,
    /// Write each step to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number =
        text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("give a number from 0 up")
}

fn request_field(text: &str) -> Result<(String, Value), &'static str> {
    let field = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, value) = field.ok_or("write NAME=VALUE")?;
    match serde_json::from_str(value) {
        Ok(json) => Ok((name.to_owned(), json)),
        Err(_) if value.trim().starts_with(['{', '[']) => Err("the value is not valid JSON"),
        Err(_) => Ok((name.to_owned(), value.trim().into())),
    }
}

fn progress(step: &Step) -> String {
    let brief = |text: &str| inline(&text.chars().take(MAX_SHOWN_CHARS).collect::<String>());
    let what = match (&step.call, step.failed) {
        (Some(call), false) => format!("{} {}", brief(&call.name), brief(&call.arguments)),
        (Some(call), true) => format!(
            "{} {} failed: {}",
            brief(&call.name),
            brief(&call.arguments),
            brief(step.result.lines().nth(1).unwrap_or_default())
        ),
        (None, true) => format!("unusable reply: {}", brief(&step.text)),
        (None, false) => "answered".to_owned(),
    };
    format!(
        "{}. {what} [{:.1} s, {} tokens in, {} out]",
        step.number, step.seconds, step.input_tokens, step.output_tokens
    )
}

impl Flags {
    pub(super) async fn run(self, json: bool) -> Result<Output> {
        let model = OpenAi::new(&self.base_url)?
            .api_key(self.api_key.unwrap_or_default())
            .model(self.model.unwrap_or_default());
        let model = self.api.into_iter().fold(model, OpenAi::api);
        let model = self.temperature.into_iter().fold(model, OpenAi::temperature);
        let model = self
            .request_field
            .into_iter()
            .fold(model, |model, (name, value)| model.request_field(name, value));
        let create = |path: &PathBuf| {
            disk::write(path, b"", Readers::Owner).and_then(|()| disk::open_to_append(path))
        };
        let mut transcript = self.transcript.as_ref().map(create).transpose()?;
        let mut toolbox = Toolbox::with_settings(warned(self.settings.with_file()?))?;
        let mut agent = Agent::new(model)
            .vision(self.vision)
            .json_actions(self.json_actions)
            .max_steps(self.max_steps)
            .deadline(Duration::from_secs(self.deadline.into()))
            .max_chars(self.max_chars);
        let start = std::time::Instant::now();
        let mut last = (0, 0, 0);
        let on_step = |step: &Step| {
            eprintln!("{}", progress(step));
            step.warning.iter().for_each(|warning| eprintln!("axref: warning: {warning}"));
            last = (step.number, step.input_tokens, step.output_tokens);
            if let Some(Err(error)) =
                transcript.as_mut().map(|file| writeln!(file, "{}", json_text(step)))
            {
                eprintln!("axref: the transcript is incomplete: {error}");
            }
        };
        let work = async {
            if let Some(url) = &self.url {
                toolbox.call("browser_navigate", json!({ "url": url })).await.into_result()?;
            }
            agent.run(&mut toolbox, &self.task, on_step).await
        };
        let answer = signal::unless_ended(work).await;
        toolbox.close().await;
        let ((steps, input, output), seconds) = (last, start.elapsed().as_secs_f64());
        eprintln!("Total: {steps} steps, {seconds:.1} s, {input} tokens in, {output} out");
        let answer = answer?.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
        let totals = json!({ "ok": true, "answer": answer, "steps": steps, "seconds": seconds, "input_tokens": input, "output_tokens": output });
        Ok(Output::of(if json { json_text(&totals) } else { answer } + "\n"))
    }
}
