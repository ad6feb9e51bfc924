//! Keeps passwords, tokens and keys out of the logs.

use std::collections::VecDeque;

use url::form_urlencoded;

use crate::client::{Value, serde_json};

const MASK: &str = "[redacted]";
const REMEMBERED: usize = 32;
/// Masking anything shorter would garble ordinary text, and show the secret by its gaps.
const MIN_CHARS: usize = 5;

/// What has been typed into password fields, in the spellings that a request may give it.
#[derive(Default)]
pub(crate) struct Secrets(VecDeque<String>);

impl Secrets {
    pub(crate) fn remember(&mut self, secret: &str) {
        let form: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let json = Value::from(secret).to_string();
        for spelling in [
            secret,
            &form,
            &form.replace('+', "%20"),
            &as_uri_component(&form),
            &json[1..json.len() - 1],
        ] {
            if secret.chars().count() >= MIN_CHARS && !self.0.iter().any(|known| known == spelling)
            {
                self.0.push_front(spelling.to_owned());
            }
        }
        self.0.truncate(REMEMBERED);
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub(crate) fn mask_url(&self, url: &str) -> String {
        let mut url = self.mask(url);
        if let Ok(mut parsed) = url::Url::parse(&url)
            && parsed.password().is_some()
            && parsed.set_password(None).is_ok()
        {
            url = parsed.into();
        }
        mask_pairs(&url)
    }

    pub(crate) fn mask_header(&self, name: &str, value: &str) -> String {
        if names_a_secret(name) { MASK.to_owned() } else { self.mask_url(value) }
    }

    pub(crate) fn mask_body(&self, body: &str) -> String {
        mask_named(&self.mask(body))
    }
}

/// Masks the JSON members, or else the `name=value` pairs, that are named like credentials.
pub(crate) fn mask_named(text: &str) -> String {
    let Ok(mut json) = serde_json::from_str::<Value>(text) else { return mask_pairs(text) };
    if mask_members(&mut json) { json.to_string() } else { text.to_owned() }
}

/// What to show for the text of an object's member.
pub(crate) fn mask_member<'a>(name: &str, text: &'a str) -> &'a str {
    if is_secret_member(name) { MASK } else { text }
}

/// A member called `key` is far more often a map's than a credential.
fn is_secret_member(name: &str) -> bool {
    name != "key" && names_a_secret(name)
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("%5d", "").replace(['-', '_', ']'], "");
    let endings = ["password", "passwd", "secret", "token", "apikey", "authorization", "cookie"];
    endings.iter().any(|ending| name.ends_with(ending)) || ["key", "pwd", "pass"].contains(&&*name)
}

/// `encodeURIComponent` spares a few characters that a form does not.
fn as_uri_component(form: &str) -> String {
    let spared =
        [("+", "%20"), ("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    spared.iter().fold(form.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// Masks the value of each `name=value`, in a query, a form or a sentence that quotes one.
fn mask_pairs(text: &str) -> String {
    let ends_a_pair = |c: char| c.is_whitespace() || "?&#'\"".contains(c);
    let mask = |piece: &str| match piece.split_once('=') {
        Some((name, value)) if names_a_secret(name) && !value.starts_with(ends_a_pair) => {
            format!("{name}={MASK}{}", &value[value.trim_end_matches(ends_a_pair).len()..])
        }
        _ => piece.to_owned(),
    };
    text.split_inclusive(ends_a_pair).map(mask).collect()
}

/// Returns whether anything was masked. The parser has bounded the depth.
fn mask_members(json: &mut Value) -> bool {
    match json {
        Value::Object(members) => members.iter_mut().fold(false, |masked, (name, value)| {
            let secret = value.is_string() && is_secret_member(name);
            if secret {
                *value = MASK.into();
            }
            mask_members(value) | secret | masked
        }),
        Value::Array(items) => {
            items.iter_mut().fold(false, |masked, item| mask_members(item) | masked)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_typed_passwords_in_every_spelling() {
        let mut secrets = Secrets::default();
        secrets.remember("a \"b\" & c");
        assert_eq!(
            secrets.mask_url("http://x/?p=a+%22b%22+%26+c&q=1"),
            "http://x/?p=[redacted]&q=1"
        );
        assert_eq!(secrets.mask_body(r#"{"p":"a \"b\" & c"}"#), r#"{"p":"[redacted]"}"#);
    }

    #[test]
    fn masks_by_name() {
        let secrets = Secrets::default();
        assert_eq!(
            secrets.mask_url("http://u:p@x/?api_key=1&a=2"),
            "http://u@x/?api_key=[redacted]&a=2"
        );
        assert_eq!(
            secrets.mask_body("at '/?u%5Bpassword%5D=1#token=2' ok"),
            "at '/?u%5Bpassword%5D=[redacted]#token=[redacted]' ok"
        );
        assert_eq!(secrets.mask_header("Authorization", "Bearer x"), MASK);
        assert_eq!(
            secrets.mask_body(r#"[{"access_token":"x"}]"#),
            r#"[{"access_token":"[redacted]"}]"#
        );
        assert_eq!(secrets.mask_body("user=a&password=b"), "user=a&password=[redacted]");
    }
}
