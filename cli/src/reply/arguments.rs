//! A call's arguments as they may be kept in a file.

use axref_page::internal::{MASK, Redactor, typed_character};
use serde_json::{Map, Value};

/// The arguments that may be typed into a page.
pub(crate) const TYPED: [&str; 3] = ["text", "value", "promptText"];
/// The arguments that hold others.
const NESTED: [&str; 5] = ["fields", "steps", "arguments", "args", "input"];
/// Parts of the names under which sites keep a login.
const LOGINS: [&str; 5] = ["sess", "sid", "auth", "jwt", "login"];

fn is_typed(name: &str) -> bool {
    TYPED.iter().any(|typed| typed.eq_ignore_ascii_case(&name.replace('_', "")))
}

/// What a log leaves out of a call's input, beyond the secrets that are known.
#[derive(Clone, Copy)]
pub(crate) struct Hidden {
    /// What a failed call was to type, because no field has shown whether it is a password.
    texts: bool,
    /// Each key that types a character.
    keys: bool,
}

impl Hidden {
    /// `secret_keys` is the redactor's count from before the call.
    pub(crate) fn after(has_failed: bool, secret_keys: u64, redactor: &Redactor) -> Self {
        Self { texts: has_failed, keys: has_failed || redactor.secret_keys() > secret_keys }
    }
}

pub(crate) fn for_log(arguments: &Value, hidden: Hidden, redactor: &Redactor) -> Value {
    let hide = |text: &str| (hidden.texts || redactor.is_password(text)).then(|| MASK.to_owned());
    Masker { redactor, replace_typed: &hide, hides_keys: hidden.keys }.value(
        "",
        arguments,
        &Map::new(),
    )
}

/// `replace_typed` may give what stands for the whole of a typed text.
pub(crate) fn mask(
    arguments: &Value,
    redactor: &Redactor,
    replace_typed: &dyn Fn(&str) -> Option<String>,
) -> Value {
    Masker { redactor, replace_typed, hides_keys: false }.value("", arguments, &Map::new())
}

struct Masker<'a> {
    redactor: &'a Redactor,
    replace_typed: &'a dyn Fn(&str) -> Option<String>,
    hides_keys: bool,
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
            Value::Number(number) if is_typed(name) || name == "key" => {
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
        let is_credential = |name: &str| redactor.is_credential(name, text);
        let is_stored = !beside.contains_key("type");
        let names_a_login =
            |name: &str| LOGINS.iter().any(|part| name.to_lowercase().contains(part));
        let is_a_login = is_stored && own_name.is_some_and(names_a_login);
        let known = redactor.prose(text);
        match (name, text.split_once(':')) {
            ("key", _) if self.hides_keys && typed_character(text).is_some() => MASK.to_owned(),
            ("url" | "upstream", _) => redactor.url(text),
            ("body" | "target" | "startTarget" | "endTarget", _) => redactor.body(text),
            _ if known != text => known,
            ("headers", Some((header, value)))
                if redactor.header(header.trim(), value.trim()) == MASK =>
            {
                format!("{header}: {MASK}")
            }
            ("value", _) if own_name.is_some_and(is_credential) || is_a_login => MASK.to_owned(),
            // As in the input of a page's tool.
            _ if is_credential(name) => MASK.to_owned(),
            _ => known,
        }
    }
}
