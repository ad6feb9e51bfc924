//! The small values that flags and tools take.

use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::lenient::text_of;
use crate::{Error, Result};

/// A flag without a value. A variable or a key can also turn it off, or leave it to the next source.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Switch(pub(crate) Option<bool>);

impl Switch {
    pub(crate) const ON: Self = Self(Some(true));

    pub(super) fn opposite_of(given: Option<bool>) -> Self {
        Self(given.map(|is_on| !is_on))
    }

    pub(crate) fn is_on(self) -> bool {
        self == Self::ON
    }
}

/// A width and a height.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Size(pub(super) u32, pub(super) u32);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|pixels| *pixels > 0);
        let sides = text.split_once(['x', 'X', ',', '×']);
        let size = sides.and_then(|(width, height)| Some(Self(side(width)?, side(height)?)));
        size.ok_or("give a width and a height, such as 1280x720")
    }
}

impl TryFrom<Value> for Size {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let parts = match &value {
            Value::Object(_) => vec![&value["width"], &value["height"]],
            Value::Array(sides) => sides.iter().collect(),
            text => vec![text],
        };
        Vec::from_iter(parts.into_iter().filter_map(text_of)).join("x").parse()
    }
}

/// A group of tools beyond the default ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[serde(rename_all(deserialize = "lowercase"))]
#[non_exhaustive]
pub enum Capability {
    /// The mouse, by coordinates.
    Vision,
    /// Saving a page as a PDF.
    Pdf,
    /// Routes and offline mode.
    Network,
    /// Cookies, web storage and storage states.
    Storage,
    /// Checks and locators.
    Testing,
    /// What Playwright MCP lacks, such as batches and recordings.
    Extra,
    /// Traces and video.
    #[serde(alias = "tracing")]
    Devtools,
    /// Reading the settings.
    Config,
    /// The default tools, which are on in any case.
    #[serde(alias = "core-navigation", alias = "core-tabs", alias = "core-input")]
    #[serde(alias = "core-install", alias = "install", alias = "")]
    Core,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum SnapshotMode {
    #[serde(alias = "incremental")]
    #[cfg_attr(feature = "shell", value(alias = "incremental"))]
    Full,
    None,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reader {
    #[default]
    Standard,
    Plain,
}

impl From<Reader> for axref_page::snapshot::Reader {
    fn from(reader: Reader) -> Self {
        match reader {
            Reader::Standard => Self::Standard,
            Reader::Plain => Self::Plain,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum FilePaths {
    Relative,
    Absolute,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "shell", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageResponses {
    #[serde(alias = "auto")]
    #[cfg_attr(feature = "shell", value(alias = "auto"))]
    Allow,
    Omit,
    Only,
}

pub(super) fn capability(text: &str) -> Result<Capability, String> {
    variant(text).map_err(|_| {
        "the groups are vision, pdf, network, storage, testing, devtools, config and extra"
            .to_owned()
    })
}

/// A list, or one text in place of a list of one.
pub(super) fn one_or_many<'de, D: Deserializer<'de>, T: From<String>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    let items = match Value::deserialize(source)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let texts: Option<Vec<T>> = items.iter().map(|item| text_of(item).map(T::from)).collect();
    texts.ok_or_else(|| D::Error::custom("expected a list of texts"))
}

/// Like `one_or_many`, and commas separate too.
pub(super) fn comma_list<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    let texts: Vec<String> = one_or_many(source)?;
    Ok(texts.iter().flat_map(|text| text.split(',')).map(str::to_owned).collect())
}

pub(super) fn capabilities<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<Vec<Capability>, D::Error> {
    comma_list(source)?.iter().map(|name| capability(name).map_err(D::Error::custom)).collect()
}

/// In any letter case.
fn variant<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    T::deserialize(Value::from(name.trim().to_lowercase()))
}

/// One of the values that a flag takes.
pub(super) fn choice<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    source: D,
) -> Result<Option<T>, D::Error> {
    // serde's own message quotes the value, which may be a secret.
    let refuse = |error: serde_json::Error| {
        let message = error.to_string().replace('`', "");
        D::Error::custom(format!(
            "choose {}",
            message.rsplit("expected ").next().unwrap_or_default()
        ))
    };
    Option::<String>::deserialize(source)?.map(|name| variant(&name).map_err(refuse)).transpose()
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
