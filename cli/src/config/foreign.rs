//! Playwright MCP's settings that have no counterpart here.

use super::flags::Cosmetic;
use crate::{Error, Result};

/// These need Playwright itself.
pub(super) const REFUSED: [&str; 6] =
    ["bind", "endpoint", "extension", "init-page", "remote-header", "resume-session"];

impl Cosmetic {
    pub(super) fn warnings(&self) -> Vec<String> {
        let all = serde_json::json!(self);
        let given = all
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null() && **value != false);
        given.map(|(name, _)| no_effect(&format!("--{}", name.replace('_', "-")))).collect()
    }
}

pub(super) fn no_effect(setting: &str) -> String {
    format!("{setting} has no effect in axref")
}

pub(super) fn refusal(setting: &str) -> Error {
    Error::invalid(format!(
        "Playwright MCP's {setting} is not supported; remove it. `axref mcp --help` lists the settings that are"
    ))
}

/// Refuses the first of Playwright MCP's flags among `arguments` that we lack.
pub(crate) fn refuse_unsupported(arguments: impl IntoIterator<Item = String>) -> Result<()> {
    for argument in arguments {
        let flag = argument.split('=').next().unwrap_or_default();
        if flag.strip_prefix("--").is_some_and(|name| REFUSED.contains(&name)) {
            return Err(refusal(flag));
        }
    }
    Ok(())
}
