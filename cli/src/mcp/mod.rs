//! Serves the tools over the Model Context Protocol, on stdin and stdout or over HTTP.

mod client;
mod handler;
mod host;
mod http;
mod liveness;
mod roots;

use std::sync::Arc;

use rmcp::ServiceExt;

use self::handler::Handler;
use self::host::Host;
use crate::config::{Settings, Switch};
use crate::{Error, Result};

/// Like Playwright MCP, the server shows its window where it can.
fn with_window(mut settings: Settings) -> Settings {
    let has_display = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if has_display && !settings.startup.headless.is_on() {
        settings.startup.headed = Switch::ON;
    }
    settings
}

pub(crate) async fn serve(settings: Settings) -> Result<()> {
    let settings = with_window(settings);
    if let Some(port) = settings.server.port {
        return http::serve(settings, port).await;
    }
    if settings.server.host.is_some() {
        eprintln!("axref: warning: --host has no effect without --port");
    }
    let host = Host::new(settings)?;
    let handler = Arc::new(Handler::new(host.clone()));
    let running = handler.clone().serve(rmcp::transport::stdio()).await.map_err(|error| {
        Error::failed(format!("the MCP client did not start a session: {error}"))
    })?;
    host.close_after(running.waiting()).await;
    Ok(())
}
