//! Tools that mock the requests of all tabs.

use axref_page::internal::abort_codes;
use axref_page::snapshot::quote;
use axref_page::{Route, RouteAction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::config::{Capability, header};
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report};
use crate::session::Context;
use crate::{Error, Result};

/// Its base64 must fit one command of the protocol.
const MAX_BODY_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum ResourceType {
    Document,
    Stylesheet,
    Image,
    Media,
    Font,
    Script,
    TextTrack,
    Xhr,
    Fetch,
    EventSource,
    Manifest,
    #[serde(rename(serialize = "ping"))]
    Beacon,
    Ping,
    #[serde(rename(serialize = "cspviolationreport"))]
    CspReport,
    Other,
}

/// Answer or fail matching requests in all tabs, or change their headers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct AddRoute {
    /// Such as **/api/users or **/*.{png,jpg}
    pattern: String,
    /// Only requests of this type
    resource_type: Option<ResourceType>,
    /// Fail the requests with this error; failed is the general one
    #[schemars(extend("enum" = abort_codes()))]
    abort: Option<String>,
    /// The same as abort blockedbyclient
    #[serde(default)]
    block: bool,
    /// Answer with this status; 200 if only a body is given
    status: Option<Count>,
    /// Answer with this body
    body: Option<String>,
    /// Answer with this file, as it is at each request
    body_file: Option<String>,
    /// Answer with what this address gives
    upstream: Option<String>,
    content_type: Option<String>,
    /// "Name: value" lines, for a made-up answer or else for the request
    #[serde(default)]
    headers: Vec<String>,
    /// Request headers to remove, separated by commas
    remove_headers: Option<String>,
    /// The response's Access-Control-Allow-Origin, such as *
    allow_origin: Option<String>,
}

impl Tool for AddRoute {
    const INFO: Info = Info::new("route", "route '**/api/user' --body '{}'", &["pattern"])
        .needs(Capability::Network);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let mut route = Route::new(&self.pattern).answer(self.with_headers(self.action(context)?)?);
        if let Some(kind) = json!(self.resource_type).as_str() {
            route = route.kind(kind);
        }
        if let Some(name) = self.body_file.clone().filter(|_| !self.block) {
            route = self.serving_file(route, name, context)?;
        }
        let page = context.page().await?;
        context.tabs().await?.overrides.route(&page, route.clone()).await?;
        Ok(Report::message(route.to_string()))
    }
}

impl AddRoute {
    fn status(&self) -> Result<Option<u16>> {
        self.status.map(Count::narrow).transpose()
    }

    fn action(&self, context: &Context) -> Result<RouteAction> {
        // Some models give every optional text, empty.
        let body = self.body.as_ref().filter(|body| !body.is_empty());
        let sources = [self.abort.as_ref(), body, self.body_file.as_ref(), self.upstream.as_ref()];
        if sources.iter().flatten().count() > 1 {
            return Err(Error::invalid("give only one of abort, body, bodyFile and upstream"));
        }
        Ok(match (&self.abort, &self.upstream) {
            (Some(code), _) => RouteAction::abort(code),
            _ if self.block => RouteAction::block(),
            (_, Some(address)) => {
                let is_http = |url: url::Url| matches!(url.scheme(), "http" | "https");
                if !url::Url::parse(address.trim()).is_ok_and(is_http) {
                    return Err(Error::invalid("upstream is a whole http or https address"));
                }
                let action = RouteAction::pass().url(&context.policy().address(address)?);
                let action = self.status()?.into_iter().fold(action, RouteAction::response_status);
                let types = self.content_type.iter();
                types.fold(action, |action, kind| action.response_header("Content-Type", kind))
            }
            _ if self.status.is_some() || self.body.is_some() || self.body_file.is_some() => {
                self.made_up(self.body.clone().unwrap_or_default().into_bytes())?
            }
            _ => RouteAction::pass(),
        })
    }

    fn made_up(&self, body: Vec<u8>) -> Result<RouteAction> {
        let guess = |name: &str| {
            mime_guess::from_path(name.trim()).first_raw().unwrap_or("application/octet-stream")
        };
        let kind = self.content_type.as_deref().or(self.body_file.as_deref().map(guess));
        let action = RouteAction::fulfill(self.status()?.unwrap_or(200), body);
        Ok(action.header("Content-Type", kind.unwrap_or("text/plain; charset=utf-8")))
    }

    fn with_headers(&self, mut action: RouteAction) -> Result<RouteAction> {
        for line in &self.headers {
            let (name, value) = header(line)?;
            action = action.header(name, value);
        }
        if let Some(origin) = &self.allow_origin {
            action = action.response_header("Access-Control-Allow-Origin", origin);
        }
        let removed = self.remove_headers.iter().flat_map(|names| names.split(','));
        Ok(removed.filter(|name| !name.trim().is_empty()).fold(action, RouteAction::without_header))
    }

    /// The limits are checked for each request too, because a link may come to lead elsewhere.
    fn serving_file(self, route: Route, name: String, context: &Context) -> Result<Route> {
        let (files, path) = (context.files(), context.files().to_read(&name)?);
        let read = move || {
            let path = files.permitted(&path)?;
            let unreadable = |error| Error::of_file("read", &path, error);
            let file = path.metadata().map_err(unreadable)?;
            if !file.is_file() || file.len() > MAX_BODY_FILE_BYTES {
                return Err(Error::of_file("read", &path, "a body is a file of at most 64 MiB"));
            }
            self.with_headers(self.made_up(std::fs::read(&path).map_err(unreadable)?)?)
        };
        read()?;
        let answer =
            move |_| std::future::ready(read().unwrap_or_else(|_| RouteAction::abort("failed")));
        Ok(route.handle(answer).described_as(format!("gets the file {}", quote(&name))))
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
