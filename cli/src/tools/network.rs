//! Tools that mock the network of all tabs.

use axref_page::{Route, Settings};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::config::{Capability, header};
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report};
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

/// Answer or block matching requests in all tabs, or change their headers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct AddRoute {
    /// Such as **/api/users or **/*.{png,jpg}
    pattern: String,
    /// Answer with this status; 200 if only a body is given
    status: Option<Count>,
    /// Answer with this body
    body: Option<String>,
    content_type: Option<String>,
    /// "Name: value" lines, for the answer or else for the request
    #[serde(default)]
    headers: Vec<String>,
    /// Request headers to remove, separated by commas
    remove_headers: Option<String>,
    /// Fail the requests
    #[serde(default)]
    block: bool,
}

impl Tool for AddRoute {
    const INFO: Info = Info::new("route", "route '**/api/user' --body '{}'", &["pattern"])
        .needs(Capability::Network);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let mut route = Route::new(self.pattern);
        if self.block {
            route = route.block();
        } else if self.status.is_some() || self.body.is_some() {
            route = route.fulfill(
                self.status.map_or(Ok(200), Count::narrow)?,
                self.body.unwrap_or_default(),
            );
            route = route.header(
                "Content-Type",
                self.content_type.as_deref().unwrap_or("text/plain; charset=utf-8"),
            );
        }
        for line in &self.headers {
            let (name, value) = header(line)?;
            route = route.header(name, value);
        }
        let removed = self
            .remove_headers
            .iter()
            .flat_map(|names| names.split(','))
            .filter(|name| !name.trim().is_empty());
        let route = removed.fold(route, Route::without_header);
        let page = context.page().await?;
        context.tabs().await?.overrides.route(&page, route.clone()).await?;
        Ok(Report::message(route.to_string()))
    }
}

/// List the routes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ListRoutes {}

impl Tool for ListRoutes {
    const INFO: Info =
        Info::new("route_list", "route-list", &[]).needs(Capability::Network).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(Answer::Routes(context.tabs().await?.overrides.routes()).into())
    }
}

/// Remove routes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Unroute {
    /// Only those with this pattern
    pattern: Option<String>,
}

impl Tool for Unroute {
    const INFO: Info = Info::new("unroute", "unroute", &["pattern"]).needs(Capability::Network);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let removed = context.tabs().await?.overrides.unroute(self.pattern.as_deref()).await?;
        Ok(Report::message(format!("Routes removed: {removed}")))
    }
}
