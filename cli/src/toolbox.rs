//! Runs a tool, and has its report rendered.

use std::ffi::OsString;
use std::fmt;

use axref_page::Browser;
use clap::{Args, FromArgMatches};
use serde_json::Value;

use crate::context::{Context, Settings};
use crate::report::{Destination, Note, Report};
use crate::tools::reporting;
use crate::{Error, ErrorKind, Reply, Result, ToolSpec, tools};

/// The tools, with the browser that they work on. It starts or attaches on the first call.
///
/// The crate's front page has an example.
pub struct Toolbox {
    context: Context,
}

impl Toolbox {
    /// Takes the flags of `axref mcp`, such as `--cdp-endpoint=9222` or `--caps=vision`. Unless
    /// they say otherwise, the browser is headless and has a temporary profile.
    pub fn new(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let command = Settings::augment_args(clap::Command::new("axref").no_binary_name(true));
        let matches = command
            .try_get_matches_from(flags.into_iter().map(Into::into))
            .map_err(Error::invalid)?;
        Self::with_settings(Settings::from_arg_matches(&matches).map_err(Error::invalid)?)
    }

    pub(crate) fn with_settings(settings: Settings) -> Result<Self> {
        Ok(Self { context: Context::new(settings)? })
    }

    /// Works on this browser, starting on its current tab, and leaves it open.
    pub fn with_browser(mut self, browser: Browser) -> Self {
        self.context.use_browser(browser);
        self
    }

    /// The tools on offer.
    pub fn tools(&self) -> Vec<ToolSpec> {
        tools::ALL.iter().filter(|tool| self.offers(tool)).map(tools::Entry::spec).collect()
    }

    /// Runs a tool. A failure is a reply too, which tells a model what to do next.
    pub async fn call(&mut self, name: &str, arguments: Value) -> Reply {
        if let Ok(tool) = tools::named(name)
            && let Some(capability) = tool.info.capability.filter(|_| !self.offers(tool))
        {
            let group = format!("{capability:?}").to_lowercase();
            return Error::invalid(format!("{} is off; it needs --caps {group}", tool.name()))
                .into();
        }
        self.call_any(name, arguments).await
    }

    /// Ends a browser that it started, or lets go of one that it attached to.
    pub async fn close(&mut self) {
        self.context.close().await;
    }

    /// Like `call`, whichever groups are on.
    pub(crate) async fn call_any(&mut self, name: &str, arguments: Value) -> Reply {
        let mut report = match self.run(name, arguments).await {
            Ok(report) => report,
            Err(error) => reporting::failure(&mut self.context, error).await,
        };
        report.notes.extend(self.context.take_news());
        if let Some(loss) = self.context.recover().await {
            match report.error {
                Some(_) => report.error = Some(Error::new(ErrorKind::Browser, loss)),
                None => report.notes.push(Note::Text(loss.to_owned())),
            }
        }
        if let Some(page) = self.context.followed() {
            report.dialog = page.dialog();
            report.awaits_files = page.file_chooser().is_some();
        }
        self.render(report)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn offers(&self, tool: &tools::Entry) -> bool {
        tool.info.capability.is_none_or(|needed| self.context.settings().caps.contains(&needed))
    }

    async fn run(&mut self, name: &str, arguments: Value) -> Result<Report> {
        let tool = tools::named(name)?;
        match self.context.recover().await {
            Some(loss) if tool.info.name != "close" => Err(Error::new(ErrorKind::Browser, loss)),
            _ => tool.run(&mut self.context, arguments).await,
        }
    }

    fn render(&self, mut report: Report) -> Reply {
        let redactor = self.context.secrets().redactor();
        let Some(destination) = report.destination.take() else {
            return Reply::new(report, redactor);
        };
        let contents =
            Report { answer: report.answer.take(), tree: report.tree.take(), ..Report::default() };
        let text = Reply::new(contents, redactor).into_file_contents();
        let name = match &destination {
            Destination::Named(name) => Some(&**name),
            Destination::Fresh => None,
        };
        match self.context.files().save(name, "txt", text.as_bytes()) {
            Ok(saved) => report.answer = Some(saved),
            Err(error) => report.error = Some(error),
        }
        Reply::new(report, redactor)
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("started", &self.context.has_started())
            .finish_non_exhaustive()
    }
}
