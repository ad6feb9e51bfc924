//! The stored form of a recording.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::expectation::Expectation;
use crate::reply::escape::json_text;

const FORMAT: &str = "axref-recording";
const VERSION: u64 = 1;
pub(super) const MAX_STEPS: usize = 5000;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    /// Without the `browser_` prefix.
    pub(crate) tool: String,
    #[serde(default)]
    pub(crate) arguments: Value,
    /// How many elements each selector must match first, where a target goes by its place among them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) counts: BTreeMap<String, usize>,
    /// The texts that each selector's element must be shown with, to belong to the same record.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) beside: BTreeMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "Expectation::is_empty")]
    pub(crate) expect: Expectation,
    /// It types into a password field, a key to a call.
    #[serde(skip)]
    pub(crate) is_secret_key: bool,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    format: String,
    #[serde(default)]
    version: u64,
    #[serde(default)]
    steps: Vec<Value>,
}

pub(crate) fn placeholder(secret: &str) -> String {
    format!("<secret>{secret}</secret>")
}

/// One step to a line, to be read, edited and compared.
pub(super) fn to_text(steps: &[Step]) -> String {
    let lines: Vec<String> = steps.iter().map(|step| format!("    {}", json_text(step))).collect();
    let head = format!("  \"format\": \"{FORMAT}\",\n  \"version\": {VERSION},");
    format!("{{\n{head}\n  \"steps\": [\n{}\n  ]\n}}\n", lines.join(",\n"))
}

pub(crate) fn parse(text: &str) -> Result<Vec<Step>, String> {
    let file: File =
        serde_json::from_str(text).map_err(|error| format!("it is not a recording: {error}"))?;
    if file.format != FORMAT {
        return Err(format!("it is not a recording: its \"format\" is not \"{FORMAT}\""));
    }
    if file.version != VERSION {
        return Err(format!("it has version {}, and this axref reads {VERSION}", file.version));
    }
    if !(1..=MAX_STEPS).contains(&file.steps.len()) {
        return Err(format!("a recording has from 1 to {MAX_STEPS} steps"));
    }
    let read = |(number, step)| {
        serde_json::from_value(step).map_err(|error| format!("in step {number}, {error}"))
    };
    (1_usize..).zip(file.steps).map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"{"format": "axref-recording", "version": 1, "steps": [
        {"tool": "navigate", "arguments": {"url": "a.html"}, "expect": {"path": "/a", "texts": ["Hi"]}},
        {"tool": "type", "arguments": {"target": "input", "text": "<secret>A</secret>", "slowly": true}},
        {"tool": "resize", "arguments": {"width": 1.5e2, "height": 9}, "counts": {"li": 2}, "beside": {"a": ["Ann"]}}
    ]}"#;

    #[test]
    fn fuzz_recordings() {
        axref_fuzz::text(&[SAMPLE], |text| {
            let Ok(steps) = parse(text) else { return false };
            assert_eq!(parse(&to_text(&steps)).unwrap(), steps);
            true
        });
    }
}
