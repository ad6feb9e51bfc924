//! Tools for navigation, tabs and downloads.

use schemars::JsonSchema;
use serde::Deserialize;

use super::journal;
use crate::config::Capability;
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report, TabEntry};
use crate::session::{Context, page_report};
use crate::{Error, ErrorKind, Result};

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
        context.tabs().await?.open_if_lost().await?;
        let page = match context.page().await {
            Err(error) if error.kind() == ErrorKind::Timeout && context.tracked().is_none() => {
                context.tabs().await?.abandon_page().await?;
                context.page().await?
            }
            page => page?,
        };
        page_report::arrival(context, &page, page.goto(&url)).await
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
        page_report::arrival(context, &page, page.back()).await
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
        page_report::arrival(context, &page, page.forward()).await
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
        page_report::arrival(context, &page, page.reload()).await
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
                Some(url) => page_report::arrival(context, &page, page.goto(&url)).await?,
                None => page_report::page(context).await,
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
        current: tabs.is_current(target.id()),
        name: tabs.name_of(target.id()).cloned(),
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
        journal::save_unfinished(context).await;
        context.close_with_our_tabs().await;
        Ok(Report::message(if context.is_attached() {
            "Let go of the browser, and left the user's own tabs open"
        } else {
            "Closed the browser"
        }))
    }
}
