//! The settings as an embedder gives them.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::flags::Settings;
use super::values::{Capability, Size, Switch};

/// Settings for a [`Toolbox`](crate::Toolbox). Each does what the flag of its name does. For a
/// browser that is launched or reached in a special way, make it yourself and
/// [give it](crate::Toolbox::with_browser).
///
/// ```
/// use axref::{Capability, Toolbox, ToolboxOptions};
///
/// let options = ToolboxOptions::new().capability(Capability::Pdf).viewport_size(800, 600);
/// let tools = Toolbox::with_options(options)?.tools();
/// assert!(tools.iter().any(|tool| tool.name == "browser_pdf_save"));
/// # Ok::<(), axref::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ToolboxOptions(pub(crate) Settings);

/// To a flag, 0 means the longest wait.
fn millis(duration: Duration) -> Option<u32> {
    Some(duration.as_millis().clamp(1, u32::MAX.into()) as u32)
}

impl ToolboxOptions {
    /// A headless browser with a temporary profile, and the default tools.
    pub fn new() -> Self {
        Self::default()
    }

    /// A configuration file in Playwright MCP's format, for any setting that has no method here.
    pub fn config(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.config = Some(file.into());
        self
    }

    /// Attaches to a running browser, and again if the connection is lost.
    pub fn cdp_endpoint(mut self, endpoint: impl Into<String>) -> Self {
        self.0.attachment.cdp_endpoint = Some(endpoint.into());
        self
    }

    /// Works in a context of its own, and not among the tabs of a browser that it attaches to.
    pub fn isolated(mut self, on: bool) -> Self {
        self.0.pages.isolated = Switch(Some(on));
        self
    }

    /// A file of cookies and storage to start with.
    pub fn storage_state(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.pages.storage_state = Some(file.into());
        self
    }

    /// In CSS pixels.
    pub fn viewport_size(mut self, width: u32, height: u32) -> Self {
        self.0.pages.viewport_size = Some(Size(width.max(1), height.max(1)));
        self
    }

    /// Offers one more group of tools.
    pub fn capability(mut self, group: Capability) -> Self {
        self.0.tools.caps.push(group);
        self
    }

    /// Where screenshots, downloads and other files go.
    pub fn output_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.tools.output_dir = Some(folder.into());
        self
    }

    /// Adds to the only origins that pages may request.
    pub fn allowed_origin(mut self, origin: impl Into<String>) -> Self {
        self.0.tools.allowed_origins.push(origin.into());
        self
    }

    /// Adds to the origins that pages may not request.
    pub fn blocked_origin(mut self, origin: impl Into<String>) -> Self {
        self.0.tools.blocked_origins.push(origin.into());
        self
    }

    /// A dotenv file of values that can be typed by their names, and are never shown.
    pub fn secrets(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.tools.secrets = Some(file.into());
        self
    }

    /// How long an action waits for its element. The default is 5 s.
    pub fn timeout_action(mut self, timeout: Duration) -> Self {
        self.0.tools.timeout_action = millis(timeout);
        self
    }

    /// How long a page may take to arrive. The default is 60 s.
    pub fn timeout_navigation(mut self, timeout: Duration) -> Self {
        self.0.tools.timeout_navigation = millis(timeout);
        self
    }
}

impl fmt::Debug for ToolboxOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ToolboxOptions({})", self.0.describe())
    }
}
