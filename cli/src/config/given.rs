//! A setting from a variable or a file, as the flag that it stands for.

use std::collections::BTreeMap;

use super::foreign::{REFUSED, refusal};
use crate::{Error, Result};

/// Settings whose two values each have a flag, or whose flag is their opposite.
const SWITCHES: [(&str, Option<&str>, Option<&str>); 4] = [
    ("headless", Some("headless"), Some("headed")),
    ("sandbox", Some("sandbox"), Some("no-sandbox")),
    ("webmcp", None, Some("no-webmcp")),
    ("tab-group", None, Some("no-tab-group")),
];

pub(super) struct Given {
    /// The variable or key, for messages.
    pub(super) source: String,
    /// None for a switch that is turned off.
    pub(super) words: Vec<String>,
}

/// The settings so far, each under its flag's name. A later one replaces an earlier one.
pub(super) struct Layers {
    flags: clap::Command,
    pub(super) given: BTreeMap<String, Given>,
    pub(super) warnings: Vec<String>,
}

fn is_on(text: &str) -> Option<bool> {
    match &*text.trim().to_ascii_lowercase() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

impl Layers {
    pub(super) fn new(flags: clap::Command) -> Self {
        Self { flags, given: BTreeMap::new(), warnings: Vec::new() }
    }

    fn flag(&self, name: &str) -> Option<&clap::Arg> {
        self.flags.get_arguments().find(|flag| flag.get_long() == Some(name))
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.flag(name).is_some()
            || REFUSED.contains(&name)
            || SWITCHES.iter().any(|one| one.0 == name)
    }

    pub(super) fn set(&mut self, name: &str, values: &[String], source: String) -> Result<()> {
        let switch = values.first().and_then(|value| is_on(value));
        if REFUSED.contains(&name) {
            return if values.is_empty() || switch == Some(false) {
                Ok(())
            } else {
                Err(refusal(&source))
            };
        }
        let words = if self.flag(name).is_some_and(|flag| flag.get_action().takes_values()) {
            values.iter().map(|value| format!("--{name}={value}")).collect()
        } else {
            let pair = SWITCHES.into_iter().find(|one| one.0 == name);
            let (_, on, off) = pair.unwrap_or((name, Some(name), None));
            let switch =
                switch.ok_or_else(|| Error::invalid(format!("{source} is true or false")))?;
            Vec::from_iter(if switch { on } else { off }.map(|flag| format!("--{flag}")))
        };
        self.given.insert(name.to_owned(), Given { source, words });
        Ok(())
    }
}
