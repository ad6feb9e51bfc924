//! Reads the settings from flags, and from the variables that are named after them.

use std::ffi::OsString;

use clap::builder::{BoolValueParser, TypedValueParser, ValueParser, ValueParserFactory};
use clap::{Args, FromArgMatches};

use super::env;
use super::flags::{Server, Settings};
use super::resolve::Resolved;
use super::values::Switch;
use crate::Result;

impl ValueParserFactory for Switch {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        BoolValueParser::new().map(|is_given| Self(is_given.then_some(true))).into()
    }
}

impl Settings {
    pub(super) fn command() -> clap::Command {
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

    /// Adds the variables and the configuration file to these flags.
    pub(crate) fn with_environment_and_file(self) -> Result<Resolved> {
        self.resolve(env::read(std::env::vars_os())?)
    }
}
