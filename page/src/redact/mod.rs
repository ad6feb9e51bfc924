//! Keeps passwords, tokens and keys out of what is shown. It is applied last, to a copy, so that no
//! logic ever reads a masked value. It replaces the bytes of a secret, and no other byte.

mod known;
mod named;
mod names;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use self::known::{Secret, Words};
use self::named::Pairs;
use self::names::Naming;
pub(crate) use self::names::is_secret_member;
use crate::lock;

/// What stands for a secret that has no name.
pub const MASK: &str = "[redacted]";
const PASSWORDS_KEPT: usize = 256;
/// Masking a password that is any shorter would garble ordinary text, and show it by its gaps.
const MIN_PASSWORD_CHARS: usize = 5;
/// What is any longer is a document in a password's field.
const MAX_PASSWORD_BYTES: usize = 16 << 10;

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
    known: Arc<Mutex<Known>>,
    /// The names of parameters whose values are masked in any text.
    parameters: Arc<Vec<String>>,
}

#[derive(Default)]
struct Known {
    named: Vec<Secret>,
    /// The newest first, however short.
    passwords: VecDeque<Secret>,
    /// How many secrets there have ever been.
    learnt: u64,
    secret_keys: u64,
    /// The newest password was only seen in a field, and may be the start of one that is being typed.
    may_be_unfinished: bool,
}

/// A part of a text, and what replaces it.
struct Span {
    range: Range<usize>,
    stand_in: String,
}

impl Span {
    fn masked(range: Range<usize>) -> Self {
        Self { range, stand_in: MASK.to_owned() }
    }
}

impl Redactor {
    /// One that masks the value of each `name=value` with one of these names, wherever it stands,
    /// and of each such header.
    pub fn with_parameters(names: Vec<String>) -> Self {
        Self { parameters: names.into(), ..Self::default() }
    }

    /// Whether a password field has lately held this very text.
    pub fn is_password(&self, text: &str) -> bool {
        lock(&self.known).passwords.iter().any(|password| password.value() == text)
    }

    /// The passwords that are known, the newest first.
    pub fn passwords(&self) -> Vec<String> {
        lock(&self.known).passwords.iter().map(|password| password.value().to_owned()).collect()
    }

    /// It grows with each new secret, when text that was masked before may need masking again.
    pub fn secrets_learnt(&self) -> u64 {
        lock(&self.known).learnt
    }

    /// How many keys that type a character have been pressed, one to a call, in a password field.
    pub fn secret_keys(&self) -> u64 {
        lock(&self.known).secret_keys
    }

    pub(crate) fn count_secret_key(&self) {
        lock(&self.known).secret_keys += 1;
    }

    /// Has `value` shown as `<secret>name</secret>` from now on.
    pub fn add_named(&self, name: &str, value: &str) {
        let known = &mut *lock(&self.known);
        known.named.push(Secret::named(name, value));
        known.learnt += 1;
    }

    /// Takes what a password field holds, or is about to.
    pub fn add_password(&self, password: &str) {
        if !(1..=MAX_PASSWORD_BYTES).contains(&password.len()) || self.is_password(password) {
            return;
        }
        let known = &mut *lock(&self.known);
        known.passwords.push_front(Secret::password(password));
        known.may_be_unfinished = false;
        known.passwords.truncate(PASSWORDS_KEPT);
        known.learnt += 1;
    }

    /// Takes the answer to a prompt, if that asks for a credential.
    pub fn add_answer(&self, question: &str, answer: &str) {
        if question.split_whitespace().any(|word| is_secret_member(word, answer)) {
            self.add_password(answer);
        }
    }

    /// Like `add_password`, for what a field was found to hold.
    pub(crate) fn add_held(&self, held: &str) {
        if self.is_password(held) {
            return;
        }
        let mut known = lock(&self.known);
        let is_its_start = known.passwords.front().is_some_and(|it| held.starts_with(it.value()));
        if known.may_be_unfinished && is_its_start {
            known.passwords.pop_front();
        }
        drop(known);
        self.add_password(held);
        lock(&self.known).may_be_unfinished = true;
    }

    /// If `typed` is a secret, masks what a field has made of it too, as by a mask or a cut.
    pub(crate) fn add_rendering(&self, typed: &str, rendering: &str) {
        let name_of = |value: &str| {
            let named = &lock(&self.known).named;
            named.iter().find(|one| one.value() == value)?.name().map(str::to_owned)
        };
        let is_new =
            rendering.chars().count() >= MIN_PASSWORD_CHARS && name_of(rendering).is_none();
        match name_of(typed) {
            Some(name) if is_new => self.add_named(&name, rendering),
            None if self.is_password(typed) => self.add_password(rendering),
            _ => {}
        }
    }

    /// Whether no secret is known, so that only the rules by name can change a text.
    pub fn is_empty(&self) -> bool {
        self.secrets_learnt() == 0 && self.parameters.is_empty()
    }

    /// For a value that was asked for as it is: masks only the named secrets.
    pub fn named(&self, text: &str) -> String {
        let known = known::find(text, &Vec::from_iter(&lock(&self.known).named), Words::Anywhere);
        replace(text, known, self.listed(text, Pairs::Anywhere))
    }

    /// Masks every known secret. After the password `admin`, "administration" stays as it is.
    pub fn prose(&self, text: &str) -> String {
        self.mask(text, Pairs::Anywhere, Words::Anywhere, Vec::new())
    }

    /// For an address or a form. Also masks a password before the host, and parameters that are
    /// named like credentials.
    pub fn url(&self, url: &str) -> String {
        self.mask(url, Pairs::Query, Words::Anywhere, named::in_address(url))
    }

    /// For a document of any kind, which may be data or code. Also masks the parameters of its
    /// addresses, and the members, fields and elements that are named like credentials.
    pub fn body(&self, body: &str) -> String {
        self.mask(body, Pairs::Anywhere, Words::AsValues, named::in_document(body))
    }

    /// For a line of a log, where any `name=value` may be a credential.
    pub fn message(&self, text: &str) -> String {
        self.mask(text, Pairs::Anywhere, Words::Anywhere, named::in_message(text))
    }

    /// Masks the whole of a value whose name is that of a credential.
    pub fn header(&self, name: &str, value: &str) -> String {
        let is_secret = Naming::of_parameter(name).hides(value) || self.is_listed(name);
        if is_secret { MASK.to_owned() } else { self.message(value) }
    }

    /// Whether a value is a credential, to judge by its name and its looks.
    pub fn is_credential(&self, name: &str, value: &str) -> bool {
        is_secret_member(name, value) || self.is_listed(name)
    }

    fn mask(&self, text: &str, pairs: Pairs, words: Words, mut by_name: Vec<Span>) -> String {
        by_name.extend(self.listed(text, pairs));
        let known = {
            let Known { named, passwords, .. } = &*lock(&self.known);
            let is_long = |one: &&Secret| one.value().chars().count() >= MIN_PASSWORD_CHARS;
            known::find(
                text,
                &Vec::from_iter(named.iter().chain(passwords.iter().filter(is_long))),
                words,
            )
        };
        replace(text, known, by_name)
    }

    fn listed(&self, text: &str, pairs: Pairs) -> Vec<Span> {
        if self.parameters.is_empty() {
            return Vec::new();
        }
        let judge =
            |name: &str| if self.is_listed(name) { Naming::Password } else { Naming::Ordinary };
        named::pairs(text, pairs, &judge)
    }

    fn is_listed(&self, name: &str) -> bool {
        self.parameters.iter().any(|one| one.eq_ignore_ascii_case(name))
    }
}

/// Where spans overlap, the one that covers the others stands for all.
fn replace(text: &str, known: Vec<Span>, by_name: Vec<Span>) -> String {
    let mut spans = known;
    spans.extend(by_name);
    spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    let mut masked = String::with_capacity(text.len());
    let mut at = 0;
    for Span { range, stand_in } in spans {
        if range.start >= at {
            masked.extend([&text[at..range.start], &stand_in]);
        }
        at = at.max(range.end);
    }
    masked + &text[at..]
}

/// The masking of a value's `Debug` form. It is no part of the value.
impl PartialEq for Redactor {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Redactor {}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// Gives a type that holds true values, and a `redactor`, a `Debug` form that shows them masked.
macro_rules! masked_debug {
    ($type:ident: $($field:ident)*) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut masked = self.clone();
                masked.redact(&self.redactor);
                let Self { $($field,)* redactor: _ } = masked;
                f.debug_struct(stringify!($type))$(.field(stringify!($field), &$field))*.finish()
            }
        }
    };
}
pub(crate) use masked_debug;
