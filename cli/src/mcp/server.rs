//! Starts the server that `axref mcp` is.

use super::handler::Handler;
use super::host::Host;
use super::http;
use crate::Result;
use crate::config::{Settings, Switch};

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
    Handler::of_host(Host::new(settings)?).serve_stdio().await
}
