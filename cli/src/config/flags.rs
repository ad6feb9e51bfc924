//! Defines each setting once. A field is a flag with its help, and the variable of the same name.

use std::path::PathBuf;

use clap::ArgAction::SetTrue;
use clap::Args;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::file_only::FileOnly;
use super::values::{
    Capability, FilePaths, ImageResponses, Level, Reader, Size, SnapshotMode, Switch, capabilities,
    capability, choice, comma_list, one_or_many,
};

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// A configuration file in Playwright MCP's format, JSON or INI. Flags override it
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) attachment: Attachment,
    #[command(flatten)]
    pub(crate) startup: Startup,
    #[command(flatten)]
    pub(crate) pages: Pages,
    #[command(flatten)]
    pub(crate) tools: Tools,
    #[command(flatten)]
    pub(crate) replies: Replies,
    #[command(flatten)]
    pub(crate) server: Server,
    #[command(flatten)]
    pub(super) cosmetic: Cosmetic,
    #[arg(skip)]
    pub(crate) file_only: FileOnly,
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
    #[serde(deserialize_with = "one_or_many")]
    pub(super) cdp_header: Vec<String>,
    /// A PEM file with the endpoint's private CA
    #[arg(long, value_name = "FILE")]
    pub(super) cdp_ca: Option<PathBuf>,
    /// How long connecting may take [default: 30000]
    #[arg(long, value_name = "MS")]
    pub(super) cdp_timeout: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Starting a browser")]
#[serde(default)]
pub(crate) struct Startup {
    /// Run without a window (the default, except for mcp where there is a display)
    #[arg(long, conflicts_with = "headed", action = SetTrue)]
    pub(crate) headless: Switch,
    /// Show the window
    #[arg(long, conflicts_with = "cdp_endpoint", action = SetTrue)]
    pub(crate) headed: Switch,
    /// chrome, chromium or msedge, or a channel such as chrome-beta
    #[arg(long, value_name = "NAME", value_parser = |name: &str| Channel::try_from(name.to_owned()))]
    pub(crate) browser: Option<Channel>,
    /// The browser to run [default: $CHROME, PATH, the usual places]
    #[arg(long, value_name = "FILE")]
    pub(super) executable_path: Option<PathBuf>,
    /// A profile folder to use and keep
    #[arg(long, value_name = "FOLDER", conflicts_with = "cdp_endpoint")]
    pub(crate) user_data_dir: Option<PathBuf>,
    /// A proxy, such as http://proxy:3128 or http://user:password@proxy:3128
    #[arg(long, value_name = "URL", conflicts_with = "cdp_endpoint")]
    pub(super) proxy_server: Option<String>,
    /// Hosts that bypass the proxy, separated by commas
    #[arg(long, value_name = "HOSTS")]
    pub(super) proxy_bypass: Option<String>,
    /// Accept any certificate
    #[arg(long, action = SetTrue)]
    pub(super) ignore_https_errors: Switch,
    /// Turn Chrome's sandbox off, where a container does not allow it
    #[arg(long, action = SetTrue)]
    pub(super) no_sandbox: Switch,
    /// Keep the sandbox on, also for root
    #[arg(long, conflicts_with = "no_sandbox", action = SetTrue)]
    pub(super) sandbox: Switch,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Pages")]
#[serde(default)]
pub(crate) struct Pages {
    /// Keep nothing: use a temporary profile, or a context of its own in an attached browser
    #[arg(long, conflicts_with = "user_data_dir", action = SetTrue)]
    pub(crate) isolated: Switch,
    /// Cookies and local storage to start with, in Playwright's format
    #[arg(long, value_name = "FILE")]
    pub(crate) storage_state: Option<PathBuf>,
    /// Such as 1280x720
    #[arg(long, value_name = "WxH")]
    pub(crate) viewport_size: Option<Size>,
    /// The user agent that pages see
    #[arg(long, value_name = "TEXT")]
    pub(crate) user_agent: Option<String>,
    /// A phone or tablet to emulate, such as "iPhone 15" or "Pixel 7 landscape"
    #[arg(long, value_name = "NAME")]
    pub(super) device: Option<String>,
    /// Emulate a common phone
    #[arg(long, conflicts_with = "device", action = SetTrue)]
    pub(super) mobile: Switch,
    /// A script that runs in every page before the page's own; may be repeated
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_many")]
    pub(super) init_script: Vec<PathBuf>,
    /// Such as geolocation or clipboard-read, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub(super) grant_permissions: Vec<String>,
    /// Let no page register a service worker
    #[arg(long, action = SetTrue)]
    pub(super) block_service_workers: Switch,
    /// The attribute that test ids are in [default: data-testid]
    #[arg(long, value_name = "NAME")]
    pub(super) test_id_attribute: Option<String>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Tools and limits")]
#[serde(default)]
pub(crate) struct Tools {
    /// More tools, separated by commas
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = capability)]
    #[serde(deserialize_with = "capabilities")]
    pub(crate) caps: Vec<Capability>,
    /// Where screenshots, downloads and other files go [default: .axref]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) output_dir: Option<PathBuf>,
    /// Delete the oldest files that tools wrote there, beyond this size
    #[arg(long, value_name = "BYTES")]
    pub(crate) output_max_size: Option<u64>,
    /// Keep a log and a recording of the session in the output folder
    #[arg(long, action = SetTrue)]
    pub(crate) save_session: Switch,
    /// Do not offer the tools that pages register
    #[arg(long, action = SetTrue)]
    pub(crate) no_webmcp: Switch,
    /// The only origins that pages may request, separated by semicolons
    #[arg(long, value_name = "ORIGINS")]
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) allowed_origins: Vec<String>,
    /// Origins that pages may not request, separated by semicolons
    #[arg(long, value_name = "ORIGINS")]
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) blocked_origins: Vec<String>,
    /// Let tools read and write files outside the working folder
    #[arg(long, action = SetTrue)]
    pub(crate) allow_unrestricted_file_access: Switch,
    /// A dotenv file of values that can be typed by their names, and are never shown
    #[arg(long, value_name = "FILE")]
    pub(crate) secrets: Option<PathBuf>,
    /// Parameters of addresses whose values are never shown, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub(super) redact_url_params: Vec<String>,
    /// How long an action waits for its element [default: 5000]
    #[arg(long, value_name = "MS")]
    pub(super) timeout_action: Option<u32>,
    /// How long a page may take to arrive [default: 60000]
    #[arg(long, value_name = "MS")]
    pub(super) timeout_navigation: Option<u32>,
    /// How long an action waits for timers that it set off [default: 500]
    #[arg(long, value_name = "MS")]
    pub(crate) timeout_settle: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Replies")]
#[serde(default)]
pub(crate) struct Replies {
    /// With none, an action's reply does not show the page
    #[arg(long, value_name = "MODE", ignore_case = true)]
    #[serde(deserialize_with = "choice")]
    pub(crate) snapshot_mode: Option<SnapshotMode>,
    /// With plain, snapshots are Chrome's tree as it is, and run no script [default: standard]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    #[serde(deserialize_with = "choice")]
    pub(crate) reader: Option<Reader>,
    /// Show [box=x,y,width,height] in every snapshot
    #[arg(long, action = SetTrue)]
    pub(crate) snapshot_boxes: Switch,
    /// The least grave console messages that replies tell of [default: error]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    #[serde(deserialize_with = "choice")]
    pub(crate) console_level: Option<Level>,
    /// How saved files are named [default: relative]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    #[serde(deserialize_with = "choice")]
    pub(crate) file_paths: Option<FilePaths>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = Server::HEADING)]
#[serde(default)]
pub(crate) struct Server {
    /// Serve streamable HTTP at /mcp on this port; 0 takes a free one
    #[arg(long)]
    pub(crate) port: Option<u16>,
    /// The address to listen on. Any but the loopback needs AXREF_MCP_TOKEN [default: localhost]
    #[arg(long)]
    pub(crate) host: Option<String>,
    /// Other names that clients may reach the server by, separated by commas, or *
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub(crate) allowed_hosts: Vec<String>,
    /// Give all HTTP clients the same tabs and cookies
    #[arg(long, action = SetTrue)]
    pub(crate) shared_browser_context: Switch,
    /// Keep the current folder as the working folder, whatever roots the client has
    #[arg(long, action = SetTrue)]
    pub(crate) ignore_roots: Switch,
    /// Close the browser after this long without a call; the next call starts it again
    #[arg(long, value_name = "MS")]
    pub(crate) idle_timeout: Option<u64>,
    /// Whether a screenshot's reply has the picture, the text or both [default: allow]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    #[serde(deserialize_with = "choice")]
    pub(crate) image_responses: Option<ImageResponses>,
}

impl Server {
    pub(super) const HEADING: &str = "Serving";
}

/// Accepted with a warning, since nothing that the tools do depends on them.
#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cosmetic {
    #[arg(long, hide = true, action = SetTrue)]
    pub(super) background: Switch,
    #[arg(long, hide = true, action = SetTrue)]
    pub(super) close_tabs_on_disconnect: Switch,
    #[arg(long, hide = true)]
    pub(super) codegen: Option<String>,
    #[arg(long, hide = true, action = SetTrue)]
    pub(super) no_tab_group: Switch,
    #[arg(long, hide = true)]
    pub(super) profile_dir_name: Option<String>,
    #[arg(long, hide = true)]
    pub(super) session_color: Option<String>,
    #[arg(long, hide = true)]
    pub(super) session_name: Option<String>,
}
