//! Reads Playwright MCP's variables.

use std::path::PathBuf;

use super::foreign::no_effect;
use super::given::Layers;
use crate::{Error, Result};

const PREFIX: &str = "PLAYWRIGHT_MCP_";
/// Every other variable is named as its flag is.
const RENAMED: [(&str, &str); 3] = [
    ("cdp-headers", "cdp-header"),
    ("remote-headers", "remote-header"),
    ("secrets-file", "secrets"),
];

pub(super) fn config_file() -> Option<PathBuf> {
    let path = std::env::var(format!("{PREFIX}CONFIG")).ok()?;
    Some(path.trim()).filter(|path| !path.is_empty()).map(PathBuf::from)
}

pub(super) fn read(layers: &mut Layers) -> Result<()> {
    for (variable, value) in std::env::vars_os() {
        let variable = variable.to_string_lossy().into_owned();
        let Some(name) = variable.strip_prefix(PREFIX) else { continue };
        let name = name.to_ascii_lowercase().replace('_', "-");
        let name = RENAMED.iter().find(|(theirs, _)| *theirs == name).map_or(&*name, |pair| pair.1);
        let value =
            value.to_str().ok_or_else(|| Error::invalid(format!("{variable} is not UTF-8")))?;
        if value.trim().is_empty() {
            continue;
        }
        if layers.knows(name) {
            layers.set(name, &[value.trim().to_owned()], variable)?;
        } else {
            layers.warnings.push(no_effect(&variable));
        }
    }
    Ok(())
}
