//! Keeps passwords, tokens and keys out of what is shown. It is applied last, to a copy, so that no
//! logic ever reads a masked value.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use crate::client::{Value, serde_json};
use crate::lock;
use crate::snapshot::quote;

const MASK: &str = "[redacted]";
const PASSWORDS_KEPT: usize = 32;
/// Masking a password that is any shorter would garble ordinary text, and show it by its gaps.
const MIN_PASSWORD_CHARS: usize = 5;
/// This much of a secret's start is hidden as if it were the whole, because messages cut quotes.
const TELLING_BYTES: usize = 16;

/// Something with text in it that may hold a secret.
pub trait Redact {
    /// Masks every such text.
    fn redact(&mut self, redactor: &Redactor);
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|item| item.redact(redactor));
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|item| item.redact(redactor));
    }
}

/// The secrets that are known, and the rules for those that are not. Clones share them.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Arc<Mutex<Vec<Secret>>>,
    /// The names of parameters whose values are masked in any text.
    parameters: Arc<Vec<String>>,
    /// The latest, however short.
    typed_passwords: Arc<Mutex<VecDeque<String>>>,
}

struct Secret {
    /// A password that was typed into a page has no name.
    name: Option<String>,
    /// As it is, and as it is written in quotes.
    spellings: [String; 4],
}

/// Which of the known secrets to mask.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Named,
    All,
    /// All, but for a password that is only a part of some longer word.
    Prose,
}

impl Secret {
    fn new(name: Option<&str>, value: &str) -> Self {
        let inside = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let json = inside(Value::from(value).to_string());
        let spellings = [value.to_owned(), json, inside(quote(value)), value.replace('\'', "''")];
        Self { name: name.map(str::to_owned), spellings }
    }

    /// How long it is, if it stands at `at`.
    fn length_at(&self, text: &str, at: usize, scope: Scope) -> Option<usize> {
        if scope == Scope::Named && self.name.is_none() {
            return None;
        }
        let length =
            self.spellings.iter().filter_map(|one| matched_length(&text[at..], one)).max()?;
        let is_inside_a_word = self.name.is_none()
            && self.spellings[0].chars().all(char::is_alphabetic)
            && (ends_in_a_word(&text[..at]) || text[at + length..].starts_with(joins_words))
            && length < TELLING_BYTES;
        (scope != Scope::Prose || !is_inside_a_word).then_some(length)
    }
}

/// Scripts without letter case mostly have no spaces between words either.
fn joins_words(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// The letters of an escape, such as `\n`, `%3D` or `\u001b`, are no word.
fn ends_in_a_word(text: &str) -> bool {
    let has_at = |back: usize, sign: u8| text.bytes().nth_back(back) == Some(sign);
    text.ends_with(joins_words) && !(has_at(1, b'\\') || has_at(2, b'%') || has_at(5, b'\\'))
}

impl Redactor {
    /// One that masks the value of each `name=value` with one of these names, wherever it stands,
    /// and of each such header.
    pub fn with_parameters(names: Vec<String>) -> Self {
        Self { parameters: names.into(), ..Self::default() }
    }

    /// Whether this very text was lately typed into a password field.
    pub fn is_typed_password(&self, text: &str) -> bool {
        lock(&self.typed_passwords).iter().any(|password| password == text)
    }

    /// Has `value` shown as `<secret>name</secret>` from now on.
    pub fn add_named(&self, name: &str, value: &str) {
        lock(&self.secrets).push(Secret::new(Some(name), value));
    }

    /// Takes what was typed into a password field.
    pub(crate) fn add_password(&self, password: &str) {
        if !password.is_empty() {
            let mut typed = lock(&self.typed_passwords);
            typed.push_front(password.to_owned());
            typed.truncate(PASSWORDS_KEPT);
        }
        let mut secrets = lock(&self.secrets);
        let is_known = secrets.iter().any(|secret| secret.spellings[0] == password);
        if is_known || password.chars().count() < MIN_PASSWORD_CHARS {
            return;
        }
        secrets.push(Secret::new(None, password));
        let mut passwords = (0..secrets.len()).filter(|at| secrets[*at].name.is_none());
        if let Some(oldest) = passwords.nth_back(PASSWORDS_KEPT) {
            secrets.remove(oldest);
        }
    }

    /// If `typed` is a secret, masks what a field has made of it too, as by a mask or a cut.
    pub(crate) fn add_rendering(&self, typed: &str, rendering: &str) {
        let name = lock(&self.secrets)
            .iter()
            .find(|one| one.spellings[0] == typed)
            .map(|one| one.name.clone());
        match name {
            Some(Some(name)) if rendering.chars().count() >= MIN_PASSWORD_CHARS => {
                let mut secrets = lock(&self.secrets);
                if secrets.iter().all(|secret| secret.spellings[0] != rendering) {
                    secrets.push(Secret::new(Some(&name), rendering));
                }
            }
            Some(None) => self.add_password(rendering),
            _ => {}
        }
    }

    /// Whether no secret is known, so that only the rules by name can change a text.
    pub fn is_empty(&self) -> bool {
        lock(&self.secrets).is_empty() && self.parameters.is_empty()
    }

    /// For a value that was asked for as it is: masks only the named secrets.
    pub fn named(&self, text: &str) -> String {
        self.mask(text, Scope::Named)
    }

    /// Masks every known secret.
    pub fn text(&self, text: &str) -> String {
        self.mask(text, Scope::All)
    }

    /// For what a page says: after the password `admin`, "administration" stays as it is.
    pub fn prose(&self, text: &str) -> String {
        self.mask(text, Scope::Prose)
    }

    /// Also masks a password before the host, and parameters that are named like credentials.
    pub fn url(&self, url: &str) -> String {
        match url::Url::parse(url) {
            Ok(mut parsed) if parsed.password().is_some() => {
                let _ = parsed.set_password(None);
                mask_pairs(&self.text(parsed.as_str()))
            }
            _ => mask_pairs(&self.text(url)),
        }
    }

    /// Also masks the members and parameters that are named like credentials.
    pub fn body(&self, body: &str) -> String {
        // A masked number would leave the JSON unreadable, so its members come first.
        match mask_json(body) {
            Some(masked) => self.text(&masked),
            None => mask_pairs(&self.text(body)),
        }
    }

    /// Masks the whole of a value whose name is that of a credential.
    pub fn header(&self, name: &str, value: &str) -> String {
        if names_a_secret(name) || self.is_listed(name) { MASK.to_owned() } else { self.url(value) }
    }

    fn mask(&self, text: &str, scope: Scope) -> String {
        let masked = self.mask_secrets(text, scope);
        if self.parameters.is_empty() {
            return masked;
        }
        mask_pairs_named(&masked, &|name| self.is_listed(name))
    }

    fn is_listed(&self, name: &str) -> bool {
        self.parameters.iter().any(|one| one.eq_ignore_ascii_case(name))
    }

    fn mask_secrets(&self, text: &str, scope: Scope) -> String {
        let secrets = lock(&self.secrets);
        if secrets.is_empty() {
            return text.to_owned();
        }
        let mut masked = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(next) = text[at..].chars().next() {
            let found =
                secrets.iter().filter_map(|one| Some((one.length_at(text, at, scope)?, one)));
            let longest = found.max_by_key(|(length, _)| *length);
            match longest.map(|(_, secret)| &secret.name) {
                Some(Some(name)) => masked.extend(["<secret>", name, "</secret>"]),
                Some(None) => masked.push_str(MASK),
                None => masked.push(next),
            }
            at += longest.map_or(next.len_utf8(), |(length, _)| length);
        }
        masked
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// How much of the start of `text` spells the secret, with any of it percent-encoded.
fn matched_length(text: &str, secret: &str) -> Option<usize> {
    let mut length = 0;
    let mut matched = 0;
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

/// Masks the JSON members, or else the `name=value` pairs, that are named like credentials.
pub(crate) fn mask_named(text: &str) -> String {
    mask_json(text).unwrap_or_else(|| mask_pairs(text))
}

/// `None` for a text that is not JSON.
fn mask_json(text: &str) -> Option<String> {
    let mut json: Value = serde_json::from_str(text).ok()?;
    Some(if mask_members(&mut json) { json.to_string() } else { text.to_owned() })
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

fn mask_pairs(text: &str) -> String {
    mask_pairs_named(text, &names_a_secret)
}

/// Masks the value of each `name=value`, in a query, a form or a sentence that quotes one.
fn mask_pairs_named(text: &str, is_secret: &dyn Fn(&str) -> bool) -> String {
    let ends_a_pair = |c: char| c.is_whitespace() || "?&#'\"".contains(c);
    let mask = |piece: &str| match piece.split_once('=') {
        Some((name, value))
            if is_secret(name)
                && !value.starts_with(ends_a_pair)
                && !is_one_named_secret(value.trim_end_matches(ends_a_pair)) =>
        {
            format!("{name}={MASK}{}", &value[value.trim_end_matches(ends_a_pair).len()..])
        }
        _ => piece.to_owned(),
    };
    text.split_inclusive(ends_a_pair).map(mask).collect()
}

fn is_one_named_secret(value: &str) -> bool {
    let name = value.strip_prefix("<secret>").and_then(|rest| rest.strip_suffix("</secret>"));
    name.is_some_and(|name| !name.contains('<'))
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
        let secrets = Redactor::default();
        secrets.add_password("a \"b\" & c");
        assert_eq!(secrets.url("http://x/?p=a+%22b%22+%26+c&q=1"), "http://x/?p=[redacted]&q=1");
        assert_eq!(secrets.body(r#"{"p":"a \"b\" & c"}"#), r#"{"p":"[redacted]"}"#);
    }

    #[test]
    fn a_password_that_is_a_word_leaves_longer_words_of_a_page_alone() {
        let secrets = Redactor::default();
        secrets.add_password("admin");
        secrets.add_named("PIN", "4471");
        assert_eq!(secrets.prose("admin: administration"), "[redacted]: administration");
        assert_eq!(secrets.text("xadmin"), "x[redacted]");
        assert_eq!(secrets.named("admin 44712"), "admin <secret>PIN</secret>2");
    }

    #[test]
    fn an_escape_or_a_script_without_spaces_makes_no_longer_word() {
        let secrets = Redactor::default();
        secrets.add_password("sunshine");
        for text in [r"bad:\nsunshine", "pw%3Dsunshine", r"\u001bsunshine", "密码是sunshine"] {
            assert_eq!(secrets.prose(text), text.replace("sunshine", MASK));
        }
    }

    #[test]
    fn a_named_secret_does_not_turn_masking_by_name_off() {
        let secrets = Redactor::default();
        secrets.add_named("PIN", "4471");
        assert_eq!(
            secrets.body(r#"{"pin":4471,"token":"abc"}"#),
            r#"{"pin":<secret>PIN</secret>,"token":"[redacted]"}"#
        );
        assert_eq!(secrets.url("/?token=4471:abc"), "/?token=[redacted]");
        assert_eq!(secrets.url("/?token=4471&a=1"), "/?token=<secret>PIN</secret>&a=1");
    }

    #[test]
    fn masks_by_name() {
        let secrets = Redactor::default();
        assert_eq!(
            secrets.url("http://u:p@x/?api_key=1&a=2"),
            "http://u@x/?api_key=[redacted]&a=2"
        );
        assert_eq!(
            secrets.body("at '/?u%5Bpassword%5D=1#token=2' ok"),
            "at '/?u%5Bpassword%5D=[redacted]#token=[redacted]' ok"
        );
        assert_eq!(secrets.header("Authorization", "Bearer x"), MASK);
        assert_eq!(secrets.body(r#"[{"access_token":"x"}]"#), r#"[{"access_token":"[redacted]"}]"#);
        assert_eq!(secrets.body("user=a&password=b"), "user=a&password=[redacted]");
    }
}
