//! Reads Playwright MCP's variables.

use std::ffi::OsString;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::flags::Settings;
use super::foreign::{REFUSED, no_effect, refusal};
use super::lenient::{self, parse_bool};
use super::values::Switch;
use crate::{Error, Result};

const PREFIX: &str = "PLAYWRIGHT_MCP_";
/// Every other variable is named as its flag is.
const RENAMED: [(&str, &str); 3] = [
    ("cdp_headers", "cdp_header"),
    ("remote_headers", "remote_header"),
    ("secrets_file", "secrets"),
];

/// The variables whose flags say the opposite.
#[derive(Deserialize)]
struct Opposites {
    webmcp: Option<bool>,
    tab_group: Option<bool>,
}

/// Each variable that is set: the name of its field, its own name, and its value.
struct Variables(Vec<(String, String, String)>);

impl Variables {
    fn group<T: DeserializeOwned>(&self) -> Result<T> {
        let values = self.0.iter().map(|(field, _, value)| (field.clone(), value.as_str().into()));
        lenient::read(&Value::from(Map::from_iter(values)), drop).map_err(|(path, cause)| {
            let source = self.0.iter().find(|(field, ..)| *field == path);
            Error::invalid(format!("{}: {cause}", source.map_or(&path, |(_, name, _)| name)))
        })
    }
}

/// The settings, and a warning for each variable that is not known.
pub(super) fn read(
    environment: impl Iterator<Item = (OsString, OsString)>,
) -> Result<(Settings, Vec<String>)> {
    let flags = Settings::command();
    let (mut variables, mut warnings) = (Variables(Vec::new()), Vec::new());
    for (name, value) in environment {
        let name = name.to_string_lossy().into_owned();
        let Some(field) = name.strip_prefix(PREFIX).map(str::to_ascii_lowercase) else { continue };
        let field = RENAMED.iter().find(|pair| pair.0 == field).map_or(&*field, |pair| pair.1);
        let value =
            value.to_str().ok_or_else(|| Error::invalid(format!("{name} is not UTF-8")))?.trim();
        let is_known = ["webmcp", "tab_group"].contains(&field)
            || flags.get_arguments().any(|flag| flag.get_id() == field);
        if value.is_empty() {
            continue;
        } else if is_known {
            variables.0.push((field.to_owned(), name, value.to_owned()));
        } else if !REFUSED.contains(&&*field.replace('_', "-")) {
            warnings.push(no_effect(&name));
        } else if parse_bool(value) != Some(false) {
            return Err(refusal(&name));
        }
    }
    let config = variables.0.iter().find(|(field, ..)| field == "config");
    let mut settings = Settings {
        config: config.map(|(_, _, path)| path.into()),
        attachment: variables.group()?,
        startup: variables.group()?,
        pages: variables.group()?,
        tools: variables.group()?,
        replies: variables.group()?,
        server: variables.group()?,
        cosmetic: variables.group()?,
        file_only: Default::default(),
    };
    let Opposites { webmcp, tab_group } = variables.group()?;
    let Settings { startup, tools, cosmetic, .. } = &mut settings;
    for (given, opposite) in [
        (webmcp, &mut tools.no_webmcp),
        (tab_group, &mut cosmetic.no_tab_group),
        (startup.headless.0, &mut startup.headed),
        (startup.sandbox.0, &mut startup.no_sandbox),
    ] {
        if given.is_some() && !opposite.is_on() {
            *opposite = Switch::opposite_of(given);
        }
    }
    Ok((settings, warnings))
}
