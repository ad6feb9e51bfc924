//! The settings, which come from flags, from variables and from a configuration file.

mod browser;
mod channel;
mod config_file;
mod devices;
mod environment;
mod file_only;
mod foreign;
mod given;
mod layers;
mod pages;
mod serving;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use axref_page::client::LaunchOptions;
use clap::Args;
use serde::{Deserialize, Serialize};

pub(crate) use self::browser::{Attachment, Startup};
use self::file_only::FileOnly;
use self::foreign::Cosmetic;
pub(crate) use self::foreign::refuse_unsupported;
use self::pages::Pages;
pub(crate) use self::serving::{FilePaths, ImageResponses, SnapshotMode};
use self::serving::{Replies, Server};
pub(crate) use self::values::{Capability, Level, header, millis};
use self::values::{capability, deadline};
use crate::Result;

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// A configuration file in Playwright MCP's format, JSON or INI. Flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) attachment: Attachment,
    #[command(flatten)]
    pub(crate) startup: Startup,
    #[command(flatten)]
    pub(crate) pages: Pages,
    /// More tools, separated by commas
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = capability, help_heading = "Tools and limits")]
    pub(crate) caps: Vec<Capability>,
    /// Where screenshots, downloads and other files go [default: .axref]
    #[arg(long, value_name = "FOLDER", help_heading = "Tools and limits")]
    pub(crate) output_dir: Option<PathBuf>,
    /// Delete the oldest files that tools wrote there, beyond this size
    #[arg(long, value_name = "BYTES", help_heading = "Tools and limits")]
    pub(crate) output_max_size: Option<u64>,
    /// Keep a log and a recording of the session in the output folder
    #[arg(long, help_heading = "Tools and limits")]
    pub(crate) save_session: bool,
    /// Do not offer the tools that pages register
    #[arg(long, help_heading = "Tools and limits")]
    pub(crate) no_webmcp: bool,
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
    /// Parameters of addresses whose values are never shown, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Tools and limits")]
    redact_url_params: Vec<String>,
    /// How long an action waits for its element [default: 5000]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    timeout_action: Option<u32>,
    /// How long a page may take to arrive [default: 60000]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    timeout_navigation: Option<u32>,
    /// How long an action waits for timers that it set off [default: 500]
    #[arg(long, value_name = "MS", help_heading = "Tools and limits")]
    pub(crate) timeout_settle: Option<u32>,
    #[command(flatten)]
    pub(crate) replies: Replies,
    #[command(flatten)]
    pub(crate) server: Server,
    #[command(flatten)]
    cosmetic: Cosmetic,
    #[arg(skip)]
    pub(crate) file_only: FileOnly,
}

impl Settings {
    pub(crate) fn launch_options(&self) -> Result<LaunchOptions> {
        let mut options = self.startup.options()?;
        if !self.no_webmcp {
            options = options.arg("--enable-features=WebMCP");
        }
        Ok(self.file_only.change_launch(options))
    }

    /// Whether `of_pages` has use for the browser's version.
    pub(crate) fn emulates_a_device(&self) -> bool {
        self.pages.mobile || self.pages.device.is_some()
    }

    /// What holds in every tab, if anything does.
    pub(crate) fn of_pages(&self, chrome_version: &str) -> Result<Option<axref_page::Settings>> {
        let mut changes = self.file_only.page_changes();
        changes.extend(self.pages.changes(chrome_version)?);
        if let Some((_, Some((user, password)))) = self.startup.proxy() {
            changes.push(Box::new(move |all| all.proxy_credentials(&user, &password)));
        }
        if self.startup.ignore_https_errors && self.attachment.cdp_endpoint.is_some() {
            changes.push(Box::new(|all| all.ignore_https_errors(true)));
        }
        Ok(changes.into_iter().fold(None, |all, change| Some(change(all.unwrap_or_default()))))
    }

    /// A header that the user adds to every request is a key as often as not.
    pub(crate) fn masked_parameters(&self) -> Vec<String> {
        let names = self.redact_url_params.iter().chain(self.file_only.extra_http_headers.keys());
        let names = names.map(|name| name.trim().to_owned());
        names.filter(|name| !name.is_empty()).collect()
    }

    pub(crate) fn test_id_attribute(&self) -> &str {
        self.pages.test_id_attribute.as_deref().map_or("data-testid", str::trim)
    }

    pub(crate) fn action_timeout(&self) -> Duration {
        deadline(self.timeout_action, 5000)
    }

    pub(crate) fn navigation_timeout(&self) -> Duration {
        deadline(self.timeout_navigation, 60_000)
    }

    /// How long the tools that verify wait.
    pub(crate) fn expect_timeout(&self) -> Duration {
        deadline(self.file_only.expect.or(self.timeout_action), 5000)
    }
}
