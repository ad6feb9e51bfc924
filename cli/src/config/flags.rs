//! Defines each setting once. A field is a flag with its help, and the variable of the same name.

use std::path::PathBuf;

#[cfg(feature = "shell")]
use clap::ArgAction::SetTrue;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::file_only::FileOnly;
use super::values::{
    Capability, FilePaths, ImageResponses, Level, Reader, Size, SnapshotMode, Switch, capabilities,
    capability, choice, comma_list, one_or_many,
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[serde(default)]
pub(crate) struct Settings {
    /// A configuration file in Playwright MCP's format, JSON or INI. Flags override it
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    pub(super) config: Option<PathBuf>,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) attachment: Attachment,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) startup: Startup,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) pages: Pages,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) tools: Tools,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) replies: Replies,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(crate) server: Server,
    #[cfg_attr(feature = "shell", command(flatten))]
    pub(super) cosmetic: Cosmetic,
    #[cfg_attr(feature = "shell", arg(skip))]
    pub(crate) file_only: FileOnly,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = "Attaching to a running browser"))]
#[serde(default)]
pub(crate) struct Attachment {
    /// A port, host:port, http(s) or ws(s) address, or profile folder
    #[cfg_attr(feature = "shell", arg(long, visible_alias = "cdp", value_name = "ENDPOINT"))]
    pub(crate) cdp_endpoint: Option<String>,
    /// A header for the endpoint; may be repeated
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAME: VALUE"))]
    #[serde(deserialize_with = "one_or_many")]
    pub(super) cdp_header: Vec<String>,
    /// A PEM file with the endpoint's private CA
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    pub(super) cdp_ca: Option<PathBuf>,
    /// How long connecting may take [default: 30000]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MS"))]
    pub(super) cdp_timeout: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = "Starting a browser"))]
#[serde(default)]
pub(crate) struct Startup {
    /// Run without a window (the default, except for mcp where there is a display)
    #[cfg_attr(feature = "shell", arg(long, conflicts_with = "headed", action = SetTrue))]
    pub(crate) headless: Switch,
    /// Show the window
    #[cfg_attr(feature = "shell", arg(long, conflicts_with = "cdp_endpoint", action = SetTrue))]
    pub(crate) headed: Switch,
    /// chrome, chromium or msedge, or a channel such as chrome-beta
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAME", value_parser = |name: &str| Channel::try_from(name.to_owned())))]
    pub(crate) browser: Option<Channel>,
    /// The browser to run [default: $CHROME, PATH, the usual places]
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    pub(super) executable_path: Option<PathBuf>,
    /// A profile folder to use and keep
    #[cfg_attr(
        feature = "shell",
        arg(long, value_name = "FOLDER", conflicts_with = "cdp_endpoint")
    )]
    pub(crate) user_data_dir: Option<PathBuf>,
    /// A proxy, such as http://proxy:3128 or http://user:password@proxy:3128
    #[cfg_attr(feature = "shell", arg(long, value_name = "URL", conflicts_with = "cdp_endpoint"))]
    pub(super) proxy_server: Option<String>,
    /// Hosts that bypass the proxy, separated by commas
    #[cfg_attr(feature = "shell", arg(long, value_name = "HOSTS"))]
    pub(super) proxy_bypass: Option<String>,
    /// Accept any certificate
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(super) ignore_https_errors: Switch,
    /// Turn Chrome's sandbox off, where a container does not allow it
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(super) no_sandbox: Switch,
    /// Keep the sandbox on, also for root
    #[cfg_attr(feature = "shell", arg(long, conflicts_with = "no_sandbox", action = SetTrue))]
    pub(super) sandbox: Switch,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = "Pages"))]
#[serde(default)]
pub(crate) struct Pages {
    /// Keep nothing: use a temporary profile, or a context of its own in an attached browser
    #[cfg_attr(feature = "shell", arg(long, conflicts_with = "user_data_dir", action = SetTrue))]
    pub(crate) isolated: Switch,
    /// Cookies and local storage to start with, in Playwright's format
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    pub(crate) storage_state: Option<PathBuf>,
    /// Such as 1280x720
    #[cfg_attr(feature = "shell", arg(long, value_name = "WxH"))]
    pub(crate) viewport_size: Option<Size>,
    /// The user agent that pages see
    #[cfg_attr(feature = "shell", arg(long, value_name = "TEXT"))]
    pub(crate) user_agent: Option<String>,
    /// A phone or tablet to emulate, such as "iPhone 15" or "Pixel 7 landscape"
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAME"))]
    pub(super) device: Option<String>,
    /// Emulate a common phone
    #[cfg_attr(feature = "shell", arg(long, conflicts_with = "device", action = SetTrue))]
    pub(super) mobile: Switch,
    /// A script that runs in every page before the page's own; may be repeated
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "one_or_many")]
    pub(super) init_script: Vec<PathBuf>,
    /// Such as geolocation or clipboard-read, separated by commas
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAMES", value_delimiter = ','))]
    #[serde(deserialize_with = "comma_list")]
    pub(super) grant_permissions: Vec<String>,
    /// Let no page register a service worker
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(super) block_service_workers: Switch,
    /// The attribute that test ids are in [default: data-testid]
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAME"))]
    pub(super) test_id_attribute: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = "Tools and limits"))]
#[serde(default)]
pub(crate) struct Tools {
    /// More tools, separated by commas
    #[cfg_attr(feature = "shell", arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = capability))]
    #[serde(deserialize_with = "capabilities")]
    pub(crate) caps: Vec<Capability>,
    /// Where screenshots, downloads and other files go [default: .axref]
    #[cfg_attr(feature = "shell", arg(long, value_name = "FOLDER"))]
    pub(crate) output_dir: Option<PathBuf>,
    /// Delete the oldest files that tools wrote there, beyond this size
    #[cfg_attr(feature = "shell", arg(long, value_name = "BYTES"))]
    pub(crate) output_max_size: Option<u64>,
    /// Keep a log and a recording of the session in the output folder
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) save_session: Switch,
    /// Do not offer the tools that pages register
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) no_webmcp: Switch,
    /// The only origins that pages may request, separated by semicolons
    #[cfg_attr(feature = "shell", arg(long, value_name = "ORIGINS"))]
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) allowed_origins: Vec<String>,
    /// Origins that pages may not request, separated by semicolons
    #[cfg_attr(feature = "shell", arg(long, value_name = "ORIGINS"))]
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) blocked_origins: Vec<String>,
    /// Let tools read and write files outside the working folder
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) allow_unrestricted_file_access: Switch,
    /// A dotenv file of values that can be typed by their names, and are never shown
    #[cfg_attr(feature = "shell", arg(long, value_name = "FILE"))]
    pub(crate) secrets: Option<PathBuf>,
    /// Parameters of addresses whose values are never shown, separated by commas
    #[cfg_attr(feature = "shell", arg(long, value_name = "NAMES", value_delimiter = ','))]
    #[serde(deserialize_with = "comma_list")]
    pub(super) redact_url_params: Vec<String>,
    /// How long an action waits for its element [default: 5000]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MS"))]
    pub(super) timeout_action: Option<u32>,
    /// How long a page may take to arrive [default: 60000]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MS"))]
    pub(super) timeout_navigation: Option<u32>,
    /// How long an action waits for timers that it set off [default: 500]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MS"))]
    pub(crate) timeout_settle: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = "Replies"))]
#[serde(default)]
pub(crate) struct Replies {
    /// With none, an action's reply does not show the page
    #[cfg_attr(feature = "shell", arg(long, value_name = "MODE", ignore_case = true))]
    #[serde(deserialize_with = "choice")]
    pub(crate) snapshot_mode: Option<SnapshotMode>,
    /// With plain, snapshots are Chrome's tree as it is, and run no script [default: standard]
    #[cfg_attr(feature = "shell", arg(long, value_name = "KIND", ignore_case = true))]
    #[serde(deserialize_with = "choice")]
    pub(crate) reader: Option<Reader>,
    /// Show [box=x,y,width,height] in every snapshot
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) snapshot_boxes: Switch,
    /// The least grave console messages that replies tell of [default: error]
    #[cfg_attr(feature = "shell", arg(long, value_name = "LEVEL", ignore_case = true))]
    #[serde(deserialize_with = "choice")]
    pub(crate) console_level: Option<Level>,
    /// How saved files are named [default: relative]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MODE", ignore_case = true))]
    #[serde(deserialize_with = "choice")]
    pub(crate) file_paths: Option<FilePaths>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[cfg_attr(feature = "shell", command(next_help_heading = Server::HEADING))]
#[serde(default)]
pub(crate) struct Server {
    /// Serve streamable HTTP at /mcp on this port; 0 takes a free one
    #[cfg_attr(feature = "shell", arg(long))]
    pub(crate) port: Option<u16>,
    /// The address to listen on. Any but the loopback needs AXREF_MCP_TOKEN [default: localhost]
    #[cfg_attr(feature = "shell", arg(long))]
    pub(crate) host: Option<String>,
    /// Other names that clients may reach the server by, separated by commas, or *
    #[cfg_attr(feature = "shell", arg(long, value_name = "HOSTS", value_delimiter = ','))]
    #[serde(deserialize_with = "comma_list")]
    pub(crate) allowed_hosts: Vec<String>,
    /// Give all HTTP clients the same tabs and cookies
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) shared_browser_context: Switch,
    /// Keep the current folder as the working folder, whatever roots the client has
    #[cfg_attr(feature = "shell", arg(long, action = SetTrue))]
    pub(crate) ignore_roots: Switch,
    /// Close the browser after this long without a call; the next call starts it again
    #[cfg_attr(feature = "shell", arg(long, value_name = "MS"))]
    pub(crate) idle_timeout: Option<u64>,
    /// Whether a screenshot's reply has the picture, the text or both [default: allow]
    #[cfg_attr(feature = "shell", arg(long, value_name = "MODE", ignore_case = true))]
    #[serde(deserialize_with = "choice")]
    pub(crate) image_responses: Option<ImageResponses>,
    /// Cut a longer reply, and say how to read on; 0 for no limit [default: 80000]
    #[cfg_attr(feature = "shell", arg(long, value_name = "COUNT"))]
    pub(crate) max_reply_chars: Option<usize>,
}

impl Server {
    pub(super) const HEADING: &str = "Serving";

    /// For replies that a model reads.
    #[cfg(any(feature = "agent", feature = "mcp"))]
    pub(crate) fn reply_limit(&self) -> Option<usize> {
        // A shorter reply could not say how to read on.
        Some(self.max_reply_chars.unwrap_or(80_000))
            .filter(|chars| *chars > 0)
            .map(|it| it.max(2000))
    }
}

/// Accepted with a warning, since nothing that the tools do depends on them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::Args))]
#[serde(default)]
pub(super) struct Cosmetic {
    #[cfg_attr(feature = "shell", arg(long, hide = true, action = SetTrue))]
    pub(super) background: Switch,
    #[cfg_attr(feature = "shell", arg(long, hide = true, action = SetTrue))]
    pub(super) close_tabs_on_disconnect: Switch,
    #[cfg_attr(feature = "shell", arg(long, hide = true))]
    pub(super) codegen: Option<String>,
    #[cfg_attr(feature = "shell", arg(long, hide = true, action = SetTrue))]
    pub(super) no_tab_group: Switch,
    #[cfg_attr(feature = "shell", arg(long, hide = true))]
    pub(super) profile_dir_name: Option<String>,
    #[cfg_attr(feature = "shell", arg(long, hide = true))]
    pub(super) session_color: Option<String>,
    #[cfg_attr(feature = "shell", arg(long, hide = true))]
    pub(super) session_name: Option<String>,
}
