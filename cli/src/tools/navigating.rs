//! Tools that move between pages and tabs, and wait.

use std::time::Duration;

use axref_page::snapshot::quote;
use axref_page::{Condition, DownloadState};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Capability, Count, Info, Tool, reporting};
use crate::context::Context;
use crate::context::settings::millis;
use crate::report::{Answer, Report, TabEntry};
use crate::{Error, Result};

const MAX_WAIT_SECONDS: f64 = 30.0;

/// Open an address in the current tab. The reply shows the start of the page.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Navigate {
    /// The address
    url: String,
}

impl Tool for Navigate {
    const INFO: Info = Info::new("navigate", "navigate example.com", &["url"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let url = context.policy().address(&self.url)?;
        let page = context.page().await?;
        reporting::arrival(context, &page, page.goto(&url)).await
    }
}

/// Go back to the previous page.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Back {}

impl Tool for Back {
    const INFO: Info = Info::new("navigate_back", "back", &[]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        reporting::arrival(context, &page, page.back()).await
    }
}

/// Go forward to the next page.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Forward {}

impl Tool for Forward {
    const INFO: Info = Info::new("navigate_forward", "forward", &[]).needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        reporting::arrival(context, &page, page.forward()).await
    }
}

/// Load the page again.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Reload {}

impl Tool for Reload {
    const INFO: Info = Info::new("reload", "reload", &[]).needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        reporting::arrival(context, &page, page.reload()).await
    }
}

/// Wait for text to appear or to go, for a download, or for some seconds.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct WaitFor {
    /// Text to wait for
    text: Option<String>,
    /// Text to wait for the end of
    text_gone: Option<String>,
    /// Wait for a download to end
    #[serde(default)]
    download: bool,
    /// Seconds, at most 30: how long to wait, or else the deadline
    time: Option<f64>,
}

impl Tool for WaitFor {
    const INFO: Info = Info::new("wait_for", "wait --text 'Order placed'", &[]).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let seconds = |time: f64| {
            if (0.0..=MAX_WAIT_SECONDS).contains(&time) {
                Ok(Duration::from_secs_f64(time))
            } else {
                Err(Error::invalid(format!("time is in seconds, from 0 to {MAX_WAIT_SECONDS}")))
            }
        };
        let time = self.time.map(seconds).transpose()?;
        let conditions: Vec<_> = self
            .text_gone
            .map(Condition::TextGone)
            .into_iter()
            .chain(self.text.map(Condition::Text))
            .collect();
        let page = context.page().await?;
        if conditions.is_empty() && !self.download {
            tokio::time::sleep(
                time.ok_or_else(|| Error::invalid("give text, textGone, download or time"))?,
            )
            .await;
        }
        let patience = time
            .filter(|time| !time.is_zero())
            .unwrap_or(millis(context.settings().timeout_action, 5000));
        for condition in conditions {
            page.wait_for(condition, patience).await?;
        }
        let mut answer = None;
        if self.download {
            let longest = Duration::from_secs_f64(MAX_WAIT_SECONDS);
            let download = page.wait_for_download(time.map_or(longest, |_| patience)).await?;
            if download.state == DownloadState::Failed {
                return Err(Error::failed(format!(
                    "the download of {} failed",
                    quote(&download.file_name)
                )));
            }
            answer = Some(Answer::Downloads(vec![download]));
        }
        Ok(Report { answer, ..reporting::outcome(context, page.changes().await?).await })
    }
}

/// List the downloads, with the path of each that has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Downloads {}

impl Tool for Downloads {
    const INFO: Info =
        Info::new("downloads", "downloads", &[]).needs(Capability::Extra).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(Answer::Downloads(context.tabs().await?.downloads()).into())
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, Default)]
#[serde(rename_all = "lowercase")]
pub(super) enum TabAction {
    #[default]
    List,
    New,
    Close,
    Select,
}

/// List, open, close or select tabs. Other tools work on the current one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ManageTabs {
    #[serde(default)]
    action: TabAction,
    /// Which tab to select or close, from the list
    index: Option<Count>,
    /// An address for the new tab
    url: Option<String>,
    /// New tabs with the same name here share cookies with each other and with no others
    isolated_context: Option<String>,
}

impl Tool for ManageTabs {
    const INFO: Info = Info::new("tabs", "tabs select 1", &["action", "index"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let url = self.url.map(|url| context.policy().address(&url)).transpose()?;
        let tabs = context.tabs().await?;
        let index = self.index.map(|index| index.0);
        match self.action {
            TabAction::List => tabs.choose_current().await?,
            TabAction::New => tabs.open(self.isolated_context.as_deref()).await?,
            TabAction::Close => tabs.close(index).await?,
            TabAction::Select => {
                tabs.select(
                    index.ok_or_else(|| Error::invalid("give the index of the tab to select"))?,
                )
                .await?
            }
        }
        let mut report = Report::default();
        if matches!(self.action, TabAction::New | TabAction::Select) {
            let page = context.page().await?;
            report = match url.filter(|_| self.action == TabAction::New) {
                Some(url) => reporting::arrival(context, &page, page.goto(&url)).await?,
                None => reporting::page(context).await,
            };
        }
        Ok(Report { answer: Some(Answer::Tabs(list_tabs(context).await?)), ..report })
    }
}

async fn list_tabs(context: &mut Context) -> Result<Vec<TabEntry>> {
    let tabs = context.tabs().await?;
    let targets: Vec<_> = tabs.list().await?.iter().map(|tab| tab.target.clone()).collect();
    let entries = targets.iter().enumerate().map(|(index, target)| TabEntry {
        index,
        title: target.title().to_owned(),
        url: target.url().to_owned(),
        current: tabs.current_index() == Some(index),
    });
    Ok(entries.collect())
}

/// Close the browser. In one that was attached to, close only the tabs opened here.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Close {}

impl Tool for Close {
    const INFO: Info = Info::new("close", "close", &[]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        context.close_with_our_tabs().await;
        Ok(Report::message(if context.is_attached() {
            "Let go of the browser, and left the user's own tabs open"
        } else {
            "Closed the browser"
        }))
    }
}
