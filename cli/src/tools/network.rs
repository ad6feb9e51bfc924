//! The tool that takes all tabs offline.

use axref_page::Settings;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::Report;
use crate::session::Context;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Connection {
    Online,
    Offline,
}

/// Take all tabs offline, or online again.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SetNetworkState {
    state: Connection,
}

impl Tool for SetNetworkState {
    const INFO: Info = Info::new("network_state_set", "network-state-set offline", &["state"])
        .needs(Capability::Network);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let offline = self.state == Connection::Offline;
        let page = context.page().await?;
        context.tabs().await?.overrides.configure(&page, &Settings::new().offline(offline)).await?;
        Ok(Report::message(if offline { "The tabs are offline" } else { "The tabs are online" }))
    }
}
