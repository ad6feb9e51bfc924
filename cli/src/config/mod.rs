//! The settings, which come from flags, from variables and from a configuration file.

mod browser;
mod channel;
#[cfg(feature = "shell")]
mod command_line;
mod devices;
#[cfg(feature = "shell")]
mod env;
mod file;
mod file_keys;
mod file_only;
mod flags;
mod foreign;
mod ini;
mod lenient;
mod options;
mod pages;
mod resolve;
#[cfg(all(test, feature = "shell"))]
mod tests;
mod values;

use std::time::Duration;

use serde_json::{Map, Value, json};

pub(crate) use self::flags::{Attachment, Settings, Startup};
pub(crate) use self::foreign::refuse_unsupported;
pub use self::options::ToolboxOptions;
pub(crate) use self::resolve::Resolved;
pub use self::values::Capability;
use self::values::deadline;
pub(crate) use self::values::{
    FilePaths, ImageResponses, Level, Reader, SnapshotMode, Switch, header, millis,
};

impl Settings {
    /// The settings that are given, by name, with credentials masked.
    pub(crate) fn describe(&self) -> Value {
        const MASK: &str = "[redacted]";
        let mut shown = self.clone();
        shown.attachment.cdp_header.fill(MASK.to_owned());
        // A hosted browser's key may be anywhere in its address.
        if let Some(endpoint) = &mut shown.attachment.cdp_endpoint
            && let Some(url) = url::Url::parse(endpoint).ok().filter(url::Url::has_host)
        {
            *endpoint = url.origin().ascii_serialization();
        }
        shown.startup.proxy_server = self.startup.proxy().map(|(server, _)| server);
        shown.file_only.mask(MASK);
        let mut given = Map::new();
        let all = serde_json::to_value(shown).unwrap_or_default();
        for (name, group) in all.as_object().into_iter().flatten() {
            let members = group.as_object().cloned();
            let members =
                members.unwrap_or_else(|| Map::from_iter([(name.clone(), group.clone())]));
            let unset = [json!(null), json!(false), json!([]), json!({})];
            given.extend(members.into_iter().filter(|(_, value)| !unset.contains(value)));
        }
        given.into()
    }

    /// A header that the user adds to every request is a key as often as not.
    pub(crate) fn masked_parameters(&self) -> Vec<String> {
        let names =
            self.tools.redact_url_params.iter().chain(self.file_only.extra_http_headers.keys());
        let names = names.map(|name| name.trim().to_owned());
        names.filter(|name| !name.is_empty()).collect()
    }

    pub(crate) fn test_id_attribute(&self) -> &str {
        self.pages.test_id_attribute.as_deref().map_or("data-testid", str::trim)
    }

    pub(crate) fn action_timeout(&self) -> Duration {
        deadline(self.tools.timeout_action, 5000)
    }

    pub(crate) fn navigation_timeout(&self) -> Duration {
        deadline(self.tools.timeout_navigation, 60_000)
    }

    /// How long the tools that verify wait.
    pub(crate) fn expect_timeout(&self) -> Duration {
        deadline(self.file_only.expect.or(self.tools.timeout_action), 5000)
    }
}
