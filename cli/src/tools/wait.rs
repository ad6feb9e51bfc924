//! Tools that wait.

use std::time::Duration;

use axref_page::snapshot::quote;
use axref_page::{Condition, DownloadState, Locator, Page};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Note, Report};
use crate::session::{Context, page_report};
use crate::{Error, Result};

const MAX_SECONDS: f64 = 300.0;
/// As in Playwright MCP.
const MAX_SECONDS_OF_WAIT_FOR: f64 = 30.0;
const STILL_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(30);

/// Wait for text to appear or to go, whichever is first, for a download, or for some seconds.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct WaitFor {
    /// Text to wait for
    text: Option<String>,
    /// Text to wait for the end of
    text_gone: Option<String>,
    /// Wait until the page stops changing
    #[serde(default)]
    still: bool,
    /// Wait for a download to end
    #[serde(default)]
    download: bool,
    /// Seconds, at most 30: how long to wait, or else the deadline
    time: Option<f64>,
}

impl Tool for WaitFor {
    const INFO: Info = Info::new("wait_for", "wait-for --text 'Order placed'", &[]).check();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let Self { text, text_gone, still, download, time } = self;
        if time > Some(MAX_SECONDS_OF_WAIT_FOR) {
            context
                .notes
                .push(Note::Text(format!("The time was cut to {MAX_SECONDS_OF_WAIT_FOR} s")));
        }
        let time = time.map(|time| time.min(MAX_SECONDS_OF_WAIT_FOR));
        Wait { text, text_gone, still, download, time, ..Wait::default() }.run(context).await
    }
}

/// Wait for an element, an address, a predicate, text, an idle network or a download. Of several, the first ends it; a download is then awaited too.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Wait {
    /// A ref or selector: wait until it is visible
    target: Option<String>,
    /// Wait until the target is not visible instead
    #[serde(default)]
    gone: bool,
    /// A part of the address, or a pattern for the whole such as **/orders/*
    url: Option<String>,
    /// JavaScript: wait until this gives something truthy
    function: Option<String>,
    /// Text to wait for
    text: Option<String>,
    /// Text to wait for the end of
    text_gone: Option<String>,
    /// Wait for 500 ms without a request
    #[serde(default)]
    network_idle: bool,
    /// Wait until the page stops changing
    #[serde(default)]
    still: bool,
    /// Wait for a download to end
    #[serde(default)]
    download: bool,
    /// Seconds, at most 300: how long to wait, or else the deadline
    time: Option<f64>,
}

fn pattern(url: &str) -> String {
    if url.contains('*') {
        return url.to_owned();
    }
    format!("**{}**", url.replace('\\', r"\\").replace('{', r"\{").replace('}', r"\}"))
}

impl Wait {
    /// Each with what is said when it holds.
    fn conditions(&self) -> Result<Vec<(Condition, &'static str)>> {
        let element = match self.target.as_ref().map(Locator::from) {
            None if self.gone => return Err(Error::invalid("gone needs a target")),
            None => None,
            Some(target) if self.gone => {
                Some((Condition::ElementGone(target), "The element has gone"))
            }
            Some(target) => Some((Condition::Element(target), "The element is visible")),
        };
        let all = [
            element,
            self.url
                .as_ref()
                .map(|url| (Condition::Url(pattern(url.trim())), "The address matches")),
            self.function
                .clone()
                .map(|function| (Condition::Predicate(function), "The predicate holds")),
            self.text.clone().map(|text| (Condition::Text(text), "The text has appeared")),
            self.text_gone.clone().map(|text| (Condition::TextGone(text), "The text has gone")),
            self.still.then_some((Condition::Still, "The page is still")),
            self.network_idle.then_some((Condition::NetworkIdle, "The network is idle")),
        ];
        Ok(all.into_iter().flatten().collect())
    }
}

impl Tool for Wait {
    // It is not read-only, because a predicate can do anything.
    const INFO: Info =
        Info::new("wait", "wait 'button \"Pay\"' --time 20", &["target"]).needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        if self.time.is_some_and(|time| !(0.0..=MAX_SECONDS).contains(&time)) {
            return Err(Error::invalid(format!("time is in seconds, from 0 to {MAX_SECONDS}")));
        }
        let time = self.time.map(Duration::from_secs_f64);
        let deadline = time.filter(|time| !time.is_zero());
        let conditions = self.conditions()?;
        let page = context.page().await?;
        let mut answer = None;
        if !conditions.is_empty() {
            let has_choice = conditions.len() > 1;
            let usual =
                if self.still { STILL_TIMEOUT } else { context.settings().action_timeout() };
            let patience = deadline.unwrap_or(usual);
            let verdict = first_to_hold(&page, conditions, patience).await?;
            answer = has_choice.then(|| Answer::Message(verdict.to_owned()));
        } else if !self.download {
            let nothing = || Error::invalid("give text or something else to wait for, or a time");
            tokio::time::sleep(time.ok_or_else(nothing)?).await;
        }
        if self.download {
            let download = page.wait_for_download(deadline.unwrap_or(DOWNLOAD_TIMEOUT)).await?;
            if download.state == DownloadState::Failed {
                let name = quote(&download.file_name);
                return Err(Error::failed(format!("the download of {name} failed")));
            }
            answer = Some(Answer::Downloads(vec![download]));
        }
        Ok(Report { answer, ..page_report::outcome(context, page.changes().await?).await })
    }
}

async fn first_to_hold(
    page: &Page,
    conditions: Vec<(Condition, &'static str)>,
    patience: Duration,
) -> Result<&'static str> {
    let mut waits = FuturesUnordered::new();
    for (condition, verdict) in conditions {
        waits.push(async move { page.wait_for(condition, patience).await.map(|()| verdict) });
    }
    let mut timeouts = Vec::new();
    while let Some(ended) = waits.next().await {
        match ended {
            Err(error) if error.kind() == axref_page::ErrorKind::Timeout => {
                timeouts.push(error.to_string())
            }
            ended => return Ok(ended?),
        }
    }
    Err(Error::new(crate::ErrorKind::Timeout, timeouts.join(". Also, ")))
}
