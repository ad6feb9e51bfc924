//! The settings, which come from flags, from variables and from a configuration file.

mod browser;
mod channel;
mod devices;
mod env;
mod file;
mod file_keys;
mod file_only;
mod flags;
mod foreign;
mod ini;
mod lenient;
mod pages;
mod resolve;
#[cfg(test)]
mod tests;
mod values;

use std::ffi::OsString;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use serde_json::{Map, Value, json};

use self::flags::Server;
pub(crate) use self::flags::{Attachment, Settings, Startup};
pub(crate) use self::foreign::refuse_unsupported;
pub(crate) use self::resolve::Resolved;
use self::values::deadline;
pub(crate) use self::values::{
    Capability, FilePaths, ImageResponses, Level, Reader, SnapshotMode, Switch, header, millis,
};

impl Settings {
    fn command() -> clap::Command {
        Self::augment_args(clap::Command::new("axref").no_binary_name(true))
    }

    /// From flags alone.
    pub(crate) fn parse(
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, clap::Error> {
        Self::from_arg_matches(
            &Self::command().try_get_matches_from(words.into_iter().map(Into::into))?,
        )
    }

    /// As in Playwright MCP, a flag may come twice, and some take several words. That suits only a
    /// command that takes no other words.
    pub(crate) fn parse_as_playwright_does(command: clap::Command) -> clap::Command {
        let lists = ["allowed_hosts", "cdp_header", "grant_permissions", "init_script"];
        command.args_override_self(true).version(env!("CARGO_PKG_VERSION")).mut_args(|flag| {
            if lists.contains(&flag.get_id().as_str()) { flag.num_args(1..) } else { flag }
        })
    }

    /// Leaves the server's flags out of another command's help.
    pub(crate) fn hide_server_flags(command: clap::Command) -> clap::Command {
        command.mut_args(|flag| {
            if flag.get_help_heading() == Some(Server::HEADING) { flag.hide(true) } else { flag }
        })
    }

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
