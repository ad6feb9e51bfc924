//! Values that a model may type by name, and never sees.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use axref_page::snapshot::quote;
use serde_json::Value;

use crate::{Error, Result};

/// This much of a secret's start is hidden as if it were the whole.
const TELLING_BYTES: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<[(String, String)]>);

impl Secrets {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let text =
            std::fs::read_to_string(path).map_err(|error| Error::of_file("read", path, error))?;
        let entries: Result<Vec<_>, _> =
            dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes()).collect();
        // The parser's own message quotes the line.
        let advice =
            "a line is not NAME=value; put a value with spaces, quotes or $ in single quotes";
        let mut entries = entries.map_err(|_| Error::of_file("read", path, advice))?;
        entries.retain(|(_, value)| !value.is_empty());
        entries.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Ok(Self(entries.into()))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// The secret that `text` names, or else the text itself.
    pub(crate) fn reveal<'a>(&'a self, text: &'a str) -> &'a str {
        let bare = text
            .trim()
            .trim_start_matches("<secret>")
            .trim_end_matches("</secret>")
            .trim_matches(['$', '{', '}']);
        self.0.iter().find(|(name, _)| name == bare).map_or(text, |(_, value)| value)
    }

    pub(crate) fn hide(&self, mut text: String) -> String {
        for (name, value) in self.0.iter() {
            let quoted = quote(value);
            let written = [value, &quoted[1..quoted.len() - 1], &value.replace('\'', "''")];
            let (mut hidden, mut rest) = (String::new(), &*text);
            while let Some(first) = rest.chars().next() {
                let length =
                    written.iter().filter_map(|spelling| matched_length(rest, spelling)).max();
                hidden += &length
                    .map_or_else(|| first.to_string(), |_| format!("<secret>{name}</secret>"));
                rest = &rest[length.unwrap_or(first.len_utf8())..];
            }
            text = hidden;
        }
        text
    }

    pub(crate) fn hide_in_json(&self, json: Value) -> Value {
        match json {
            _ if self.0.is_empty() => json,
            Value::String(text) => self.hide(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.hide_in_json(item)).collect(),
            Value::Object(members) => members
                .into_iter()
                .map(|(name, value)| (self.hide(name), self.hide_in_json(value)))
                .collect(),
            Value::Number(number) if self.hide(number.to_string()) != number.to_string() => {
                self.hide(number.to_string()).into()
            }
            other => other,
        }
    }
}

/// How much of the start of `text` spells the secret, with any of it percent-encoded. A long start
/// of it counts too, because messages cut what they quote.
fn matched_length(text: &str, secret: &str) -> Option<usize> {
    let (mut length, mut matched) = (0, 0);
    for byte in secret.bytes() {
        let is_escape = |hex: &str| u8::from_str_radix(hex, 16) == Ok(byte);
        length += match text.as_bytes().get(length) {
            Some(b'%') if text.get(length + 1..length + 3).is_some_and(is_escape) => 3,
            Some(found) if *found == byte || (*found, byte) == (b'+', b' ') => 1,
            _ => break,
        };
        matched += 1;
    }
    (matched >= secret.len().min(TELLING_BYTES))
        .then(|| (0..=length).rfind(|end| text.is_char_boundary(*end)))?
        .filter(|end| *end > 0)
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
