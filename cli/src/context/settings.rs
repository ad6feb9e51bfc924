//! The flags that choose and set up a browser.

use std::path::PathBuf;
use std::time::Duration;

use axref_page::client::{ConnectOptions, LaunchOptions};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Flags of Playwright MCP that have no counterpart here.
const UNSUPPORTED: &str = "allowed-hosts background block-service-workers browser codegen config \
    console-level device endpoint extension file-paths grant-permissions host idle-timeout \
    ignore-roots image-responses init-page init-script mobile no-tab-group no-webmcp \
    output-max-size port profile-dir-name redact-url-params sandbox save-session session-color \
    session-name shared-browser-context snapshot-boxes snapshot-mode test-id-attribute";

/// A group of tools beyond the default ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub(crate) enum Capability {
    Vision,
    Pdf,
    Network,
    Storage,
    Testing,
    Extra,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Attaching to a running browser")]
#[serde(default)]
pub(crate) struct Attachment {
    /// A port, host:port, http(s) or ws(s) address, or profile folder
    #[arg(long, visible_alias = "cdp", value_name = "ENDPOINT")]
    pub(crate) cdp_endpoint: Option<String>,
    /// A header for the endpoint; may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    cdp_header: Vec<String>,
    /// A PEM file with the endpoint's private CA
    #[arg(long, value_name = "FILE")]
    cdp_ca: Option<PathBuf>,
    /// How long connecting may take [default: 30000]
    #[arg(long, value_name = "MS")]
    cdp_timeout: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Starting a browser")]
#[serde(default)]
pub(crate) struct Startup {
    /// Run without a window (the default, except for mcp where there is a display)
    #[arg(long, conflicts_with = "headed")]
    pub(crate) headless: bool,
    /// Show the window
    #[arg(long, conflicts_with = "cdp_endpoint")]
    pub(crate) headed: bool,
    /// The browser to run [default: $CHROME, PATH, the usual places]
    #[arg(long, value_name = "FILE")]
    executable_path: Option<PathBuf>,
    /// A profile folder to use and keep
    #[arg(long, value_name = "FOLDER", conflicts_with = "cdp_endpoint")]
    pub(crate) user_data_dir: Option<PathBuf>,
    /// A proxy, such as http://proxy:3128
    #[arg(long, value_name = "URL", conflicts_with = "cdp_endpoint")]
    proxy_server: Option<String>,
    /// Hosts that bypass the proxy, separated by commas
    #[arg(long, value_name = "HOSTS", requires = "proxy_server")]
    proxy_bypass: Option<String>,
    /// Accept any certificate
    #[arg(long, conflicts_with = "cdp_endpoint")]
    ignore_https_errors: bool,
    /// Turn Chrome's sandbox off, where a container does not allow it
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    #[command(flatten)]
    pub(crate) attachment: Attachment,
    #[command(flatten)]
    pub(crate) startup: Startup,
    /// Keep nothing: use a temporary profile, or a context of its own in an attached browser
    #[arg(long, conflicts_with = "user_data_dir", help_heading = "Pages")]
    pub(crate) isolated: bool,
    /// Cookies and local storage to start with, in Playwright's format
    #[arg(long, value_name = "FILE", help_heading = "Pages")]
    pub(crate) storage_state: Option<PathBuf>,
    /// Such as 1280x720
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "Pages")]
    pub(crate) viewport_size: Option<(u32, u32)>,
    /// The user agent that pages see
    #[arg(long, value_name = "TEXT", help_heading = "Pages")]
    pub(crate) user_agent: Option<String>,
    /// More tools, separated by commas
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = capability, help_heading = "Tools and limits")]
    pub(crate) caps: Vec<Capability>,
    /// Where screenshots, downloads and other files go [default: .axref]
    #[arg(long, value_name = "FOLDER", help_heading = "Tools and limits")]
    pub(crate) output_dir: Option<PathBuf>,
    /// The only origins that pages may request, separated by semicolons
    #[arg(long, value_name = "ORIGINS", help_heading = "Tools and limits")]
    pub(crate) allowed_origins: Vec<String>,
    /// Origins that pages may not request, separated by semicolons
    #[arg(long, value_name = "ORIGINS", help_heading = "Tools and limits")]
    pub(crate) blocked_origins: Vec<String>,
    /// Let tools read and write files outside the working folder
    #[arg(long, help_heading = "Tools and limits")]
    pub(crate) allow_unrestricted_file_access: bool,
    /// A dotenv file of values that can be typed by their names, and are never shown
    #[arg(long, value_name = "FILE", help_heading = "Tools and limits")]
    pub(crate) secrets: Option<PathBuf>,
    /// How long an action waits for its element [default: 5000]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    pub(crate) timeout_action: Option<u32>,
    /// How long a page may take to arrive [default: 60000]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    pub(crate) timeout_navigation: Option<u32>,
    /// How long an action waits for timers that it set off [default: 500]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    pub(crate) timeout_settle: Option<u32>,
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', ',', '×']);
    let parsed =
        sides.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    parsed
        .filter(|(width, height)| *width > 0 && *height > 0)
        .ok_or("give a width and a height, such as 1280x720".to_owned())
}

fn capability(text: &str) -> Result<Capability, String> {
    Capability::from_str(text.trim(), true)
        .map_err(|_| "the groups are vision, pdf, network, storage, testing and extra".to_owned())
}

pub(crate) fn millis(given: Option<u32>, default: u32) -> Duration {
    Duration::from_millis(given.unwrap_or(default).into())
}

/// The first of Playwright MCP's flags among `arguments` that we lack.
pub(crate) fn refuse_unsupported(arguments: impl IntoIterator<Item = String>) -> Result<()> {
    let is_unsupported =
        |flag: &str| UNSUPPORTED.split(' ').any(|name| flag.strip_prefix("--") == Some(name));
    let flags = arguments
        .into_iter()
        .map(|argument| argument.split('=').next().unwrap_or_default().to_owned());
    match flags.into_iter().find(|flag| is_unsupported(flag)) {
        Some(flag) => Err(Error::invalid(format!(
            "Playwright MCP's {flag} is not supported; remove it. `axref mcp --help` lists the flags that are"
        ))),
        None => Ok(()),
    }
}

pub(crate) fn header(line: &str) -> Result<(&str, &str)> {
    line.split_once(':').ok_or_else(|| Error::invalid("a header is written \"Name: value\""))
}

impl Attachment {
    /// Attaches to the endpoint, or to port 9222.
    pub(crate) async fn connect(&self) -> Result<axref_page::Browser> {
        let waiting = || {
            eprintln!("axref: waiting for you to choose Allow at Chrome's remote debugging prompt")
        };
        let mut options = ConnectOptions::new()
            .connect_timeout(millis(self.cdp_timeout, 30_000))
            .on_approval_wait(waiting);
        for line in &self.cdp_header {
            let (name, value) = header(line)?;
            options = options.header(name, value);
        }
        if let Some(path) = &self.cdp_ca {
            options = options.root_certificate(
                std::fs::read(path).map_err(|error| Error::of_file("read", path, error))?,
            );
        }
        Ok(options.connect(self.cdp_endpoint.as_deref().unwrap_or("9222")).await?)
    }
}

impl Startup {
    pub(crate) fn options(&self) -> LaunchOptions {
        let mut options = LaunchOptions::new().headless(!self.headed);
        if let Some(path) = &self.executable_path {
            options = options.executable(path);
        }
        if let Some(folder) = &self.user_data_dir {
            options = options.user_data_dir(folder);
        }
        let flags = [
            self.proxy_server.as_ref().map(|proxy| format!("--proxy-server={}", proxy.trim())),
            self.proxy_bypass
                .as_ref()
                .map(|hosts| format!("--proxy-bypass-list={}", hosts.replace(' ', ""))),
            self.ignore_https_errors.then(|| "--ignore-certificate-errors".to_owned()),
            self.no_sandbox.then(|| "--no-sandbox".to_owned()),
        ];
        flags.into_iter().flatten().fold(options, LaunchOptions::arg)
    }
}
