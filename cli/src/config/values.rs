//! The small values that flags and tools take.

use std::time::Duration;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A group of tools beyond the default ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub(crate) enum Capability {
    Vision,
    Pdf,
    Network,
    Storage,
    Testing,
    Extra,
    #[value(alias = "tracing")]
    Devtools,
    Config,
    /// The default tools, which are on in any case.
    #[value(aliases = ["core-navigation", "core-tabs", "core-input", "core-install", "install", ""])]
    Core,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Error,
    Warning,
    #[default]
    Info,
    Debug,
}

impl From<Level> for axref_page::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Error => Self::Error,
            Level::Warning => Self::Warning,
            Level::Info => Self::Info,
            Level::Debug => Self::Debug,
        }
    }
}

pub(super) fn size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', ',', '×']);
    let parsed =
        sides.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    parsed
        .filter(|(width, height)| *width > 0 && *height > 0)
        .ok_or("give a width and a height, such as 1280x720".to_owned())
}

pub(super) fn capability(text: &str) -> Result<Capability, String> {
    Capability::from_str(text.trim(), true).map_err(|_| {
        "the groups are vision, pdf, network, storage, testing, devtools, config and extra"
            .to_owned()
    })
}

pub(crate) fn millis(given: Option<u32>, default: u32) -> Duration {
    Duration::from_millis(given.unwrap_or(default).into())
}

/// To Playwright 0 means none, but here every wait has one.
pub(super) fn deadline(given: Option<u32>, default: u32) -> Duration {
    const LONGEST: Duration = Duration::from_secs(600);
    if given == Some(0) { LONGEST } else { millis(given, default) }
}

pub(crate) fn header(line: &str) -> Result<(&str, &str)> {
    line.split_once(':').ok_or_else(|| Error::invalid("a header is written \"Name: value\""))
}
