//! `axref run`: its flags, and its progress on stderr.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Output, replay, warned};
use crate::config::Settings;
use crate::journal::recording::file::Step;
use crate::reply::escape::{inline, json_text};
use crate::{Result, Toolbox, signal};

#[derive(Args)]
pub(super) struct Flags {
    /// From `save-recording` or --save-session
    file: PathBuf,
    /// Write a trace of the run to this HTML file, whether or not it fails
    #[arg(long, value_name = "FILE")]
    trace: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Flags {
    pub(super) async fn run(self, json: bool) -> Result<Output> {
        let steps = replay::read(&self.file)?;
        let mut toolbox = Toolbox::with_settings(warned(self.settings.with_file()?))?;
        let on_step = |number: usize, step: &Step| {
            let what =
                ["target", "url", "key"].iter().find_map(|name| step.arguments[name].as_str());
            eprintln!(
                "{number}. {}",
                inline(format!("{} {}", step.tool, what.unwrap_or_default()).trim())
            );
        };
        if self.trace.is_some() {
            toolbox.call_any("start_tracing", json!({})).await.into_result()?;
        }
        let mut played = signal::unless_ended(replay::play(&mut toolbox, &steps, on_step)).await;
        if let Some(name) = &self.trace {
            let saved = toolbox.call_any("stop_tracing", json!({ "filename": name })).await;
            eprint!("{}", saved.main_text());
            played = played.and(saved.into_result());
        }
        toolbox.close().await;
        played?;
        let count = steps.len();
        let summary = if json {
            json_text(&json!({ "ok": true, "steps": count }))
        } else {
            format!("All {count} steps passed")
        };
        Ok(Output::of(summary + "\n"))
    }
}
