//! Lays flags over variables, and those over the configuration file.

use std::ffi::OsString;

use clap::{Args, FromArgMatches};
use serde_json::{Value, json};

use super::Settings;
use super::given::Layers;
use super::serving::Server;
use super::{config_file, environment};
use crate::{Error, Result};

fn flags() -> clap::Command {
    Settings::augment_args(clap::Command::new("axref").no_binary_name(true))
}

/// Takes from `above` each value that was given.
fn overlay(below: &mut Value, above: Value) {
    match above {
        Value::Object(members) => {
            members.into_iter().for_each(|(name, value)| overlay(&mut below[&*name], value))
        }
        Value::Null | Value::Bool(false) => {}
        Value::Array(items) if items.is_empty() => {}
        given => *below = given,
    }
}

impl Settings {
    /// From flags alone.
    pub(crate) fn parse(
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, clap::Error> {
        Self::from_arg_matches(&flags().try_get_matches_from(words.into_iter().map(Into::into))?)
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

    /// Adds the configuration file, for any command but the server. It gives warnings too.
    pub(crate) fn with_file(self) -> Result<(Self, Vec<String>)> {
        if self.server != Server::default() {
            return Err(Error::invalid(
                "--port and the other flags under Serving are for `axref mcp` alone",
            ));
        }
        self.layered(false)
    }

    /// Adds the variables and the configuration file. It gives warnings too.
    pub(crate) fn with_environment_and_file(mut self) -> Result<(Self, Vec<String>)> {
        self.config = self.config.or_else(environment::config_file);
        self.layered(true)
    }

    fn layered(self, reads_environment: bool) -> Result<(Self, Vec<String>)> {
        let mut layers = Layers::new(flags());
        let file_only =
            self.config.as_deref().map(|path| config_file::read(path, &mut layers)).transpose()?;
        let mut settings = Self::default();
        if reads_environment {
            // A device stands for its size and user agent, so it replaces those of a lower layer.
            let mut own = Layers::new(flags());
            environment::read(&mut own)?;
            let is_given =
                |name: &&str| own.given.get(*name).is_some_and(|given| !given.words.is_empty());
            if ["device", "mobile"].iter().any(is_given) {
                layers.given.retain(|name, _| name != "viewport-size" && name != "user-agent");
            }
            layers.given.extend(own.given);
            layers.warnings.extend(own.warnings);
        }
        for given in layers.given.values() {
            let one = Self::parse(&given.words).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.lines().next().unwrap_or_default().trim_start_matches("error: ");
                Error::invalid(format!("{}: {cause}", given.source))
            })?;
            settings = settings.under(one)?;
        }
        settings.yield_to(&self);
        settings = settings.under(self)?;
        settings.file_only = file_only.unwrap_or_default();
        layers.warnings.extend(settings.cosmetic.warnings());
        settings.validate().map(|()| (settings, layers.warnings))
    }

    fn under(self, above: Self) -> Result<Self> {
        let not_utf8 = |_| Error::invalid("a path in the settings is not UTF-8");
        if self == Self::default() {
            return Ok(above);
        }
        let mut merged = serde_json::to_value(self).map_err(not_utf8)?;
        overlay(&mut merged, serde_json::to_value(above).map_err(not_utf8)?);
        serde_json::from_value(merged).map_err(Error::invalid)
    }

    /// Drops what a flag overrides under another name.
    fn yield_to(&mut self, flags: &Self) {
        self.startup.headed &= !flags.startup.headless;
        self.startup.headless &= !flags.startup.headed;
        self.startup.sandbox &= !flags.startup.no_sandbox;
        self.startup.no_sandbox &= !flags.startup.sandbox;
        if flags.pages.mobile || flags.pages.device.is_some() {
            self.pages.device = None;
            self.pages.mobile = false;
            self.pages.viewport_size = None;
            self.pages.user_agent = None;
        }
    }

    /// The rules that hold between settings, wherever each was given.
    fn validate(&self) -> Result<()> {
        let is_attached = self.attachment.cdp_endpoint.is_some();
        let has_profile = self.startup.user_data_dir.is_some();
        let conflicts = [
            (self.pages.isolated && has_profile, "--isolated and --user-data-dir"),
            (is_attached && has_profile, "--cdp-endpoint and --user-data-dir"),
            (
                is_attached && self.startup.proxy_server.is_some(),
                "--cdp-endpoint and --proxy-server",
            ),
            (self.pages.mobile && self.pages.device.is_some(), "--mobile and --device"),
        ];
        if let Some((_, pair)) = conflicts.iter().find(|(holds, _)| *holds) {
            return Err(Error::invalid(format!(
                "{pair} cannot be used together, whether as flags, variables or keys"
            )));
        }
        if self
            .startup
            .proxy()
            .is_some_and(|(server, login)| login.is_some() && server.starts_with("socks"))
        {
            return Err(Error::invalid(
                "Chrome cannot give a password to a SOCKS proxy; use an HTTP proxy",
            ));
        }
        self.of_pages("").map(drop)
    }

    /// What holds, with credentials masked.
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
        let mut given = json!({});
        let all = serde_json::to_value(shown).unwrap_or_default();
        for (name, value) in all.as_object().into_iter().flatten() {
            let group = if value.is_object() { value.clone() } else { json!({ name: value }) };
            overlay(&mut given, group);
        }
        given
            .as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(|_, value| !value.is_null()));
        given
    }
}
