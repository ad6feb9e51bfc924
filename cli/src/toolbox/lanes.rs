//! Runs a call that names its tab. Each such tab has a lane, so that calls on others need not wait.

use std::sync::Arc;

use axref_page::Page;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::sync::Mutex;

use super::Toolbox;
use crate::registry::Entry;
use crate::{Error, Reply, Result, tools};

pub(super) struct Lane {
    pub(super) page: Page,
    toolbox: Arc<Mutex<Toolbox>>,
}

pub(super) fn take_tab(arguments: &mut Value) -> Option<String> {
    let name = match arguments.as_object_mut()?.remove("tab")? {
        Value::Null => return None,
        Value::String(name) => name.trim().to_owned(),
        other => other.to_string(),
    };
    Some(name).filter(|name| !name.is_empty())
}

fn needs_only_its_tab(tool: &Entry, arguments: &Value) -> bool {
    let is_apart = |step: &Value| {
        tools::named(step["tool"].as_str().unwrap_or_default()).is_ok_and(Entry::needs_only_its_tab)
    };
    let steps = arguments["steps"].as_array().filter(|_| tool.info.name == "batch");
    steps.map_or(tool.needs_only_its_tab(), |steps| steps.iter().all(is_apart))
}

impl Toolbox {
    pub(super) async fn begin_in(
        &mut self,
        tab: &str,
        tool: &'static Entry,
        arguments: Value,
    ) -> BoxFuture<'static, Reply> {
        let begun = self.try_in(tab, tool, arguments).await;
        self.context.end_visit();
        begun.unwrap_or_else(|error| {
            let reply = Reply::new(error.into(), self.context.secrets().redactor());
            std::future::ready(reply).boxed()
        })
    }

    async fn try_in(
        &mut self,
        tab: &str,
        tool: &'static Entry,
        arguments: Value,
    ) -> Result<BoxFuture<'static, Reply>> {
        if tool.info.name == "close" || (tool.info.name == "tabs" && !arguments["index"].is_null())
        {
            return Err(Error::invalid("to close one tab, give browser_tabs either tab or index"));
        }
        let opens = tool.info.name == "navigate" && arguments["url"].is_string();
        if let Some(url) = arguments["url"].as_str().filter(|_| opens) {
            self.context.policy().address(url)?;
        }
        let page = self.context.visit(tab, opens).await?;
        self.context.recorder.left_out += usize::from(tool.info.is_recorded);
        // A log, a trace and a video have one call after another.
        let is_followed =
            self.log.is_some() || self.context.trace.is_some() || self.context.video.is_some();
        if is_followed || !needs_only_its_tab(tool, &arguments) {
            return Ok(std::future::ready(self.run(tool, arguments).await).boxed());
        }
        self.lanes.retain(|lane| self.context.tracks(&lane.page));
        let lane =
            match self.lanes.iter().find(|lane| lane.page.session().id() == page.session().id()) {
                Some(lane) => lane.toolbox.clone(),
                None => {
                    let toolbox = Arc::new(Mutex::new(Self::of(self.context.lane()?)));
                    self.lanes.push(Lane { page, toolbox: toolbox.clone() });
                    toolbox
                }
            };
        let notes = std::mem::take(&mut self.context.notes);
        Ok(Box::pin(async move {
            let mut lane = lane.lock().await;
            lane.context.notes.extend(notes);
            lane.run(tool, arguments).await
        }))
    }

    /// Whether a call is still running in a lane.
    #[cfg(feature = "mcp")]
    pub(crate) fn is_busy(&self) -> bool {
        self.lanes.iter().any(|lane| Arc::strong_count(&lane.toolbox) > 1)
    }
}
