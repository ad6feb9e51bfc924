//! The small values that flags and tools take.

use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{BoolValueParser, TypedValueParser, ValueParser, ValueParserFactory};
use schemars::JsonSchema;
use serde::de::Error as _;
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

impl ValueParserFactory for Switch {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        BoolValueParser::new().map(|is_given| Self(is_given.then_some(true))).into()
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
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

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SnapshotMode {
    #[value(alias = "incremental")]
    Full,
    None,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum, Serialize)]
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

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FilePaths {
    Relative,
    Absolute,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageResponses {
    #[value(alias = "auto")]
    Allow,
    Omit,
    Only,
}

pub(super) fn capability(text: &str) -> Result<Capability, String> {
    Capability::from_str(text.trim(), true).map_err(|_| {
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

/// One of the values that a flag takes, in any letter case.
pub(super) fn choice<'de, D: Deserializer<'de>, T: ValueEnum>(
    source: D,
) -> Result<Option<T>, D::Error> {
    let refuse = |_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
        D::Error::custom(format!("choose one of {}", names.join(", ")))
    };
    let name = Option::<String>::deserialize(source)?;
    name.map(|name| T::from_str(name.trim(), true).map_err(refuse)).transpose()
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
