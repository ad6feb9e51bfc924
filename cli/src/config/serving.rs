//! The flags that shape replies, and those of the MCP server alone.

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::values::Level;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SnapshotMode {
    #[value(alias = "incremental")]
    Full,
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FilePaths {
    Relative,
    Absolute,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageResponses {
    #[value(alias = "auto")]
    Allow,
    Omit,
    Only,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Replies")]
#[serde(default)]
pub(crate) struct Replies {
    /// With none, an action's reply does not show the page
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub(crate) snapshot_mode: Option<SnapshotMode>,
    /// Show [box=x,y,width,height] in every snapshot
    #[arg(long)]
    pub(crate) snapshot_boxes: bool,
    /// The least grave console messages that replies tell of [default: error]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub(crate) console_level: Option<Level>,
    /// How saved files are named [default: relative]
    #[arg(long, value_name = "MODE", ignore_case = true)]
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
    pub(crate) allowed_hosts: Vec<String>,
    /// Give all HTTP clients the same tabs and cookies
    #[arg(long)]
    pub(crate) shared_browser_context: bool,
    /// Keep the current folder as the working folder, whatever roots the client has
    #[arg(long)]
    pub(crate) ignore_roots: bool,
    /// Close the browser after this long without a call; the next call starts it again
    #[arg(long, value_name = "MS")]
    pub(crate) idle_timeout: Option<u64>,
    /// Whether a screenshot's reply has the picture, the text or both [default: allow]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub(crate) image_responses: Option<ImageResponses>,
}

impl Server {
    pub(super) const HEADING: &str = "Serving";
}
