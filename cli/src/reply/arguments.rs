//! A call's arguments as they may be kept in a file.

use axref_page::internal::Redactor;
use serde_json::{Map, Value};

pub(crate) const MASK: &str = "[redacted]";
/// The arguments that may be typed into a page.
pub(crate) const TYPED: [&str; 3] = ["text", "value", "promptText"];
/// The arguments that hold others.
const NESTED: [&str; 5] = ["fields", "steps", "arguments", "args", "input"];
/// Parts of the names under which sites keep a login.
const LOGINS: [&str; 5] = ["sess", "sid", "auth", "jwt", "login"];

fn is_typed(name: &str) -> bool {
    TYPED.iter().any(|typed| typed.eq_ignore_ascii_case(&name.replace('_', "")))
}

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
    Masker { redactor, replace_typed }.value("", arguments, &Map::new())
}

struct Masker<'a> {
    redactor: &'a Redactor,
    replace_typed: &'a dyn Fn(&str) -> Option<String>,
}

impl Masker<'_> {
    fn value(&self, name: &str, value: &Value, beside: &Map<String, Value>) -> Value {
        match value {
            // A log has arguments as they were sent, which may be JSON in a text, or a number for one.
            Value::String(text)
                if NESTED.contains(&name) && text.trim_start().starts_with(['[', '{']) =>
            {
                self.value(name, &serde_json::from_str(text).unwrap_or(MASK.into()), beside)
            }
            Value::Number(number) if is_typed(name) => {
                let masked = self.text(name, &number.to_string(), beside);
                if masked == number.to_string() { value.clone() } else { masked.into() }
            }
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
        if let Some(stand_in) = (self.replace_typed)(text).filter(|_| is_typed(name)) {
            return stand_in;
        }
        // A cookie's, a stored value's or a form field's.
        let own_name = beside.get("name").or(beside.get("key")).and_then(Value::as_str);
        let is_credential = |name: &str| redactor.header(name, "") == MASK;
        let is_stored = !beside.contains_key("type");
        let names_a_login =
            |name: &str| LOGINS.iter().any(|part| name.to_lowercase().contains(part));
        let is_a_login = is_stored && own_name.is_some_and(names_a_login);
        let known = redactor.text(text);
        match (name, text.split_once(':')) {
            ("url", _) => redactor.url(text),
            ("body", _) => redactor.body(text),
            _ if known != text => known,
            ("headers", Some((header, _))) if is_credential(header.trim()) => {
                format!("{header}: {MASK}")
            }
            ("value", _) if own_name.is_some_and(is_credential) || is_a_login => MASK.to_owned(),
            // As in the input of a page's tool. Our own `key` is a keyboard's or a store's.
            _ if name != "key" && is_credential(name) => MASK.to_owned(),
            _ => known,
        }
    }
}
