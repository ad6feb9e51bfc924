//! The keys of Playwright MCP's configuration file that have an effect here.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::channel::Channel;
use super::file_only::{Credentials, Position};
use super::values::{
    Capability, FilePaths, ImageResponses, Level, Reader, Size, SnapshotMode, Switch, capabilities,
    choice, comma_list, one_or_many,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ConfigFile {
    pub(super) browser: Browser,
    pub(super) server: Server,
    pub(super) console: Console,
    pub(super) network: Network,
    pub(super) timeouts: Timeouts,
    pub(super) snapshot: Snapshot,
    #[serde(deserialize_with = "capabilities")]
    pub(super) capabilities: Vec<Capability>,
    pub(super) save_session: Switch,
    pub(super) webmcp: Option<bool>,
    pub(super) shared_browser_context: Switch,
    pub(super) secrets: BTreeMap<String, String>,
    #[serde(deserialize_with = "comma_list")]
    pub(super) redact_url_params: Vec<String>,
    pub(super) output_dir: Option<String>,
    pub(super) output_max_size: Option<u64>,
    pub(super) test_id_attribute: Option<String>,
    #[serde(deserialize_with = "choice")]
    pub(super) image_responses: Option<ImageResponses>,
    #[serde(deserialize_with = "choice")]
    pub(super) file_paths: Option<FilePaths>,
    pub(super) allow_unrestricted_file_access: Switch,
    pub(super) ignore_roots: Switch,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Browser {
    pub(super) browser_name: Option<Channel>,
    pub(super) isolated: Switch,
    pub(super) user_data_dir: Option<String>,
    pub(super) cdp_endpoint: Option<String>,
    pub(super) cdp_headers: BTreeMap<String, String>,
    pub(super) cdp_timeout: Option<u32>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) init_script: Vec<String>,
    pub(super) launch_options: LaunchOptions,
    pub(super) context_options: ContextOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LaunchOptions {
    pub(super) channel: Option<Channel>,
    pub(super) executable_path: Option<String>,
    pub(super) headless: Option<bool>,
    pub(super) chromium_sandbox: Option<bool>,
    pub(super) proxy: Option<Proxy>,
    pub(super) args: Vec<String>,
    pub(super) ignore_default_args: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) downloads_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ContextOptions {
    pub(super) viewport: Option<Size>,
    pub(super) user_agent: Option<String>,
    pub(super) storage_state: Option<String>,
    #[serde(rename = "ignoreHTTPSErrors")]
    pub(super) ignore_https_errors: Switch,
    #[serde(deserialize_with = "comma_list")]
    pub(super) permissions: Vec<String>,
    #[serde(deserialize_with = "choice")]
    pub(super) service_workers: Option<ServiceWorkers>,
    pub(super) proxy: Option<Proxy>,
    pub(super) locale: Option<String>,
    pub(super) timezone_id: Option<String>,
    pub(super) geolocation: Option<Position>,
    pub(super) color_scheme: Option<String>,
    pub(super) reduced_motion: Option<String>,
    pub(super) forced_colors: Option<String>,
    pub(super) contrast: Option<String>,
    #[serde(rename = "extraHTTPHeaders")]
    pub(super) extra_http_headers: BTreeMap<String, String>,
    pub(super) http_credentials: Option<Credentials>,
    pub(super) device_scale_factor: Option<f64>,
    pub(super) is_mobile: Option<bool>,
    pub(super) has_touch: Option<bool>,
    pub(super) offline: Option<bool>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ServiceWorkers {
    Allow,
    Block,
}

#[derive(Deserialize)]
pub(super) struct Proxy {
    pub(super) server: String,
    pub(super) bypass: Option<String>,
    pub(super) username: Option<String>,
    pub(super) password: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Server {
    pub(super) port: Option<u16>,
    pub(super) host: Option<String>,
    #[serde(deserialize_with = "comma_list")]
    pub(super) allowed_hosts: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Console {
    #[serde(deserialize_with = "choice")]
    pub(super) level: Option<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Network {
    #[serde(deserialize_with = "one_or_many")]
    pub(super) allowed_origins: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) blocked_origins: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Timeouts {
    pub(super) action: Option<u32>,
    pub(super) navigation: Option<u32>,
    pub(super) settle: Option<u32>,
    pub(super) idle: Option<u64>,
    pub(super) expect: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Snapshot {
    #[serde(deserialize_with = "choice")]
    pub(super) mode: Option<SnapshotMode>,
    #[serde(deserialize_with = "choice")]
    pub(super) reader: Option<Reader>,
    pub(super) boxes: Switch,
}
