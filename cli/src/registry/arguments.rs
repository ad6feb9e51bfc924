//! Coerces arguments, as people and models send them, to a tool's schema.

use axref_page::snapshot::quote;
use serde_json::{Map, Value, json};

use crate::{Error, Result};

/// Older names, and those that models use in a batch.
const OTHER_NAMES: [(&str, &str); 10] = [
    ("old", "replace"),
    ("oldtext", "replace"),
    ("oldstring", "replace"),
    ("insertafter", "after"),
    ("ref", "target"),
    ("startref", "startTarget"),
    ("endref", "endTarget"),
    ("name", "tool"),
    ("args", "arguments"),
    ("params", "arguments"),
];
/// For these, an empty text is a value: an empty body, and an empty answer to a prompt.
const MAY_BE_EMPTY: [&str; 2] = ["body", "promptText"];
/// Some clients fill in every argument, with 0 for a number that they do not want.
const NEVER_ZERO: [&str; 6] = ["clickCount", "depth", "fps", "maxChars", "maxResults", "status"];
/// What other tools call a target.
const LIKE_A_TARGET: [&str; 5] = ["selector", "locator", "uid", "xpath", "css"];
const LIKE_A_TAB: [&str; 6] = ["tab", "tabid", "tabindex", "tabname", "pageid", "targetid"];
/// The tools that close or delete much, or the current one, unless an argument says what.
const SWEEPING: [&str; 5] =
    ["cookie_clear", "localstorage_clear", "sessionstorage_clear", "unroute", "tabs"];
const LIKE_A_FILTER: [&str; 8] =
    ["domain", "name", "key", "url", "path", "id", "tabid", "tabindex"];
/// Playwright MCP's arguments that we lack, each with its tool and the values that ask for nothing.
const UNIMPLEMENTED: [(&str, &str, &[&str]); 3] = [
    ("evaluate", "format", &["default", "json"]),
    ("start_video", "cursor", &["false"]),
    ("take_screenshot", "omitBackground", &["false"]),
];
const MAX_NAMED: usize = 10;
const MAX_NAME_CHARS: usize = 60;

pub(crate) struct Coerced {
    pub(crate) arguments: Value,
    ignored: Vec<String>,
}

impl Coerced {
    pub(super) fn new(arguments: Value, schema: &Value) -> Self {
        let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
        let mut ignored = Vec::new();
        coerce(&mut arguments, schema, &mut ignored);
        Self { arguments, ignored }
    }

    /// Tells of the arguments that were ignored, if any were.
    pub(super) fn note(&self) -> Option<String> {
        let brief = |name: &String| quote(&String::from_iter(name.chars().take(MAX_NAME_CHARS)));
        let names: Vec<String> = self.ignored.iter().take(MAX_NAMED).map(brief).collect();
        (!names.is_empty()).then(|| format!("Ignored these arguments: {}", names.join(", ")))
    }

    /// Without its target an action goes wherever the focus is, which is the wrong element.
    pub(super) fn refuse_a_lost_target(&self, schema: &Value) -> Result<()> {
        let lacks_one =
            schema["properties"]["target"].is_object() && self.arguments["target"].is_null();
        match self.ignored.iter().find(|name| LIKE_A_TARGET.contains(&&*plain(name))) {
            Some(name) if lacks_one => Err(Error::invalid(format!(
                "there is no argument {}; give it as target",
                quote(name)
            ))),
            _ => Ok(()),
        }
    }

    /// It would act in another tab than the one that was meant.
    pub(super) fn refuse_a_lost_tab(&self) -> Result<()> {
        match self.ignored.iter().find(|name| LIKE_A_TAB.contains(&&*plain(name))) {
            Some(name) => Err(Error::invalid(format!(
                "there is no argument {} here; select that tab, or give tab where a tool has it",
                quote(name)
            ))),
            None => Ok(()),
        }
    }

    /// Ignoring a filter would destroy more than was meant.
    pub(super) fn refuse_a_lost_filter(&self, tool: &str) -> Result<()> {
        let is_narrowed = ["index", "pattern"].iter().any(|name| !self.arguments[name].is_null());
        let destroys =
            SWEEPING.contains(&tool) && (tool != "tabs" || self.arguments["action"] == "close");
        match self.ignored.iter().find(|name| LIKE_A_FILTER.contains(&&*plain(name))) {
            Some(name) if destroys && !is_narrowed => Err(Error::invalid(format!(
                "there is no argument {}, and without it more would go than you meant",
                quote(name)
            ))),
            _ => Ok(()),
        }
    }
}

/// Whoever gives one of these relies on it, unlike on an argument that a model has made up.
pub(super) fn refuse_unimplemented(tool: &str, arguments: &Value) -> Result<()> {
    for (given, value) in arguments.as_object().into_iter().flatten() {
        let value = value.to_string().trim_matches('"').to_ascii_lowercase();
        let is_it = |(of, name, _): &&(&str, &str, _)| *of == tool && plain(name) == plain(given);
        if let Some((_, name, idle)) = UNIMPLEMENTED.iter().find(is_it)
            && !idle.iter().chain(&["", "null"]).any(|idle| *idle == value)
        {
            return Err(Error::invalid(format!(
                "Playwright MCP's argument {name} is not supported; leave it out"
            )));
        }
    }
    Ok(())
}

/// Without its words, an edit of a part would replace the whole. A client that fills in every
/// argument leaves both empty.
pub(super) fn refuse_empty_words(arguments: &Value) -> Result<()> {
    match [&arguments["replace"], &arguments["after"]] {
        [Value::Null, words] | [words, Value::Null] if words == "" => {
            Err(Error::invalid("replace and after need some words that the field holds"))
        }
        _ => Ok(()),
    }
}

/// `max_chars` and `MaxChars` are both `maxChars`.
fn plain(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_ascii_lowercase()
}

/// Forgives what is slightly wrong: `"3"` for 3, `Right` for `right`.
fn coerce(value: &mut Value, schema: &Value, ignored: &mut Vec<String>) {
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    match (&mut *value, schema["type"].as_str().unwrap_or_default()) {
        (Value::Object(members), _) if schema["properties"].is_object() => {
            *members = fit_members(std::mem::take(members), schema, ignored)
        }
        (Value::Array(items), _) => {
            items.iter_mut().for_each(|item| coerce(item, &schema["items"], ignored))
        }
        (Value::String(text), "string") => {
            let mut names =
                schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(name) = names.find(|name| name.eq_ignore_ascii_case(text.trim())) {
                *text = name.to_owned();
            }
        }
        (Value::String(text), kind @ ("number" | "boolean" | "object" | "array")) => {
            let text = if kind == "boolean" { text.to_lowercase() } else { text.clone() };
            *value = match serde_json::from_str(&text) {
                Ok(Value::Array(items)) => items.into(),
                _ if kind == "array" => [text].into(),
                Ok(parsed @ (Value::Number(_) | Value::Bool(_) | Value::Object(_))) => parsed,
                _ => return,
            };
            coerce(value, schema, ignored);
        }
        (Value::Number(_) | Value::Bool(_), "string") => *value = value.to_string().into(),
        _ => {}
    }
}

fn fit_members(
    given: Map<String, Value>,
    schema: &Value,
    ignored: &mut Vec<String>,
) -> Map<String, Value> {
    let properties = &schema["properties"];
    // An argument under its own name wins over the same under another.
    let (exact, others): (Vec<_>, Vec<_>) =
        given.into_iter().partition(|(name, _)| properties.get(name).is_some());
    let mut coerced = Map::new();
    for (given_name, mut value) in exact.into_iter().chain(others) {
        let Some(name) = known_name(&given_name, properties) else {
            ignored.push(given_name);
            continue;
        };
        if is_no_value(name, &value, schema) {
            continue;
        }
        coerce(&mut value, &properties[name], ignored);
        if *coerced.entry(name).or_insert_with(|| value.clone()) != value {
            ignored.push(given_name);
        }
    }
    coerced
}

fn known_name<'a>(given: &str, properties: &'a Value) -> Option<&'a str> {
    let given = plain(given);
    let meant = OTHER_NAMES.iter().find(|(other, _)| *other == given).map(|(_, name)| *name);
    let mut names = properties.as_object()?.keys().map(String::as_str);
    names.find(|name| plain(name) == given || Some(*name) == meant)
}

fn is_no_value(name: &str, value: &Value, schema: &Value) -> bool {
    let is_required =
        schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    let null_resets = schema["properties"][name]["anyOf"].is_array();
    match value {
        Value::Null => !null_resets,
        _ if value.as_f64() == Some(0.0) || value == "0" => {
            !is_required && NEVER_ZERO.contains(&name)
        }
        Value::String(text) if text.is_empty() => {
            let is_a_target = plain(name).ends_with("target");
            is_a_target || !(is_required || MAY_BE_EMPTY.contains(&name))
        }
        _ => false,
    }
}
