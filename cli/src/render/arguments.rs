//! A call's arguments as they may be kept in a file.

use axref_page::internal::Redactor;
use serde_json::{Map, Value};

pub(crate) const MASK: &str = "[redacted]";
/// The arguments that may be typed into a page.
pub(crate) const TYPED: [&str; 3] = ["text", "value", "promptText"];

/// For a log. What a failed call was to type is left out, because no field has shown whether it is
/// a password.
pub(crate) fn for_log(arguments: &Value, failed: bool, redactor: &Redactor) -> Value {
    let hide = |text: &str| (failed || redactor.is_typed_password(text)).then(|| MASK.to_owned());
    mask(arguments, redactor, &hide)
}

/// `replace_typed` may give what stands for the whole of a typed text.
pub(crate) fn mask(
    arguments: &Value,
    redactor: &Redactor,
    replace_typed: &dyn Fn(&str) -> Option<String>,
) -> Value {
    Masking { redactor, replace_typed }.value("", arguments, &Map::new())
}

struct Masking<'a> {
    redactor: &'a Redactor,
    replace_typed: &'a dyn Fn(&str) -> Option<String>,
}

impl Masking<'_> {
    fn value(&self, name: &str, value: &Value, beside: &Map<String, Value>) -> Value {
        match value {
            Value::String(text) => self.text(name, text, beside).into(),
            Value::Array(items) => {
                items.iter().map(|item| self.value(name, item, beside)).collect()
            }
            Value::Object(members) => {
                let member =
                    |(name, value): (&String, _)| (name.clone(), self.value(name, value, members));
                members.iter().map(member).collect()
            }
            other => other.clone(),
        }
    }

    fn text(&self, name: &str, text: &str, beside: &Map<String, Value>) -> String {
        let redactor = self.redactor;
        if let Some(stand_in) = (self.replace_typed)(text).filter(|_| TYPED.contains(&name)) {
            return stand_in;
        }
        // A cookie's, a stored value's or a form field's.
        let own_name = beside.get("name").or(beside.get("key")).and_then(Value::as_str);
        let is_credential = |name: &str| redactor.header(name, "") == MASK;
        let known = redactor.text(text);
        match (name, text.split_once(':')) {
            ("url", _) => redactor.url(text),
            ("body", _) => redactor.body(text),
            _ if known != text => known,
            ("headers", Some((header, _))) if is_credential(header.trim()) => {
                format!("{header}: {MASK}")
            }
            ("value", _) if own_name.is_some_and(is_credential) => MASK.to_owned(),
            // As in the input of a page's tool. Our own `key` is a keyboard's or a store's.
            _ if name != "key" && is_credential(name) => MASK.to_owned(),
            _ => known,
        }
    }
}
