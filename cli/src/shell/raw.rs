//! Raw protocol access: `axref send` and `axref events`.
#![expect(clippy::disallowed_methods, reason = "the user names the commands and events")]

use std::io::Write;

use axref_page::Session;
use axref_page::client::{self, EventOptions};
use axref_page::internal::Redactor;
use clap::Args;
use serde_json::{Value, json};

use super::Output;
use super::one_shot::choose_tab;
use crate::config::Attachment;
use crate::reply::escape::json_text;
use crate::reply::report::Report;
use crate::{Error, Reply, Result};

/// These belong to the browser, and need no tab.
const BROWSER_DOMAINS: [&str; 4] = ["Browser", "Target", "SystemInfo", "Extensions"];

#[derive(Args)]
struct Destination {
    /// Which tab: its index from 0, or part of its title or address [default: the current one]
    #[arg(long)]
    tab: Option<String>,
    /// Use the browser's own session instead of a tab's
    #[arg(long, conflicts_with = "tab")]
    browser: bool,
    #[command(flatten)]
    attachment: Attachment,
}

#[derive(Args)]
pub(super) struct Send {
    /// Such as Page.navigate
    method: String,
    /// The parameters, as a JSON object
    #[arg(default_value = "{}")]
    params: String,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Args)]
pub(super) struct Events {
    /// Domains or single events. Each domain is enabled while this runs
    #[arg(required = true)]
    names: Vec<String>,
    /// Stop after this many
    #[arg(long)]
    count: Option<usize>,
    #[command(flatten)]
    destination: Destination,
}

fn domain_of(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

impl Destination {
    async fn session(&self, name: &str) -> Result<Session> {
        let browser = self.attachment.connect().await?;
        if self.browser || (self.tab.is_none() && BROWSER_DOMAINS.contains(&domain_of(name))) {
            return Ok(browser.session().clone());
        }
        let (tab, guess) = choose_tab(&browser, self.tab.as_deref()).await?;
        let report = Report { notes: guess.into_iter().collect(), ..Report::default() };
        for line in Reply::new(report, &Redactor::default()).event_lines() {
            eprintln!("axref: {line}");
        }
        Ok(browser.attach(tab.id()).await?)
    }
}

fn explain(error: client::Error) -> Error {
    match error.kind() {
        client::ErrorKind::Unsupported => {
            Error::invalid(format!("{error}. Names are case-sensitive, as in Page.navigate"))
        }
        _ => error.into(),
    }
}

impl Send {
    pub(super) async fn run(self) -> Result<Output> {
        let invalid = |error: serde_json::Error| {
            Error::invalid(format!(
                "the parameters are not a JSON object (column {})",
                error.column()
            ))
        };
        let params: serde_json::Map<String, Value> =
            serde_json::from_str(&self.params).map_err(invalid)?;
        let method = self.method.trim();
        let result = self
            .destination
            .session(method)
            .await?
            .send_raw(method, &params.into())
            .await
            .map_err(explain)?;
        Ok(Output::of(json_text(&result) + "\n"))
    }
}

impl Events {
    pub(super) async fn run(self) -> Result<Output> {
        let names: Vec<&str> = self.names.iter().map(|name| name.trim()).collect();
        let session = self.destination.session(names[0]).await?;
        let mut events = session.raw_events(EventOptions::new().only(names.iter().copied()));
        for domain in names.iter().map(|name| domain_of(name)) {
            match domain {
                "Target" => {
                    session
                        .send_raw("Target.setDiscoverTargets", &json!({ "discover": true }))
                        .await?
                }
                "Fetch" => {
                    return Err(Error::invalid(
                        "enabling Fetch would hold up every request; watch Network instead",
                    ));
                }
                "Browser" | "Input" => continue,
                _ => session
                    .send_raw(&format!("{domain}.enable"), &json!({}))
                    .await
                    .map_err(explain)?,
            };
        }
        eprintln!("axref: listening");
        let mut left = self.count.unwrap_or(usize::MAX);
        while left > 0 {
            let Some(event) = events.recv().await else { return Err(session.ended().await.into()) };
            match event.and_then(|event| {
                Ok(json!({ "method": event.method(), "params": event.params::<Value>()? }))
            }) {
                Ok(line) if writeln!(std::io::stdout(), "{}", json_text(&line)).is_err() => break,
                Ok(_) => left -= 1,
                Err(error) => eprintln!("axref: {error}"),
            }
        }
        Ok(Output::default())
    }
}
