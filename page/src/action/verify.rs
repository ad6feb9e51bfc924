//! Reads a field back after its input, to learn whether the page took the value.

use serde::Deserialize;

use crate::script::PAGE_SCRIPT;
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Result};

const MAX_QUOTED_CHARS: usize = 200;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Notes enough of a field to know it again, should the page draw it anew.
    pub(super) fn remember_field() -> () = rememberField;
    /// `None` once the page has removed the field.
    fn read_field() -> Option<Held> = readField;
}

#[derive(Deserialize)]
struct Held {
    value: String,
    checked: Option<bool>,
}

pub(super) enum Wanted {
    Text(String),
    /// It is compared exactly, and never quoted.
    Password(String),
    /// The labels of the chosen options.
    Choice(String),
    Checked(bool),
}

pub(super) struct ReadBack {
    target: Locator,
    field: Element,
    wanted: Wanted,
    /// The error if nothing can be read back, for input that was not seen to arrive either.
    doubt: Option<Error>,
}

pub(super) enum Verification {
    Confirmed,
    Refuted(Error),
    Unknown,
}

impl ReadBack {
    pub(super) fn new(target: &Locator, field: &Element, wanted: Wanted) -> Self {
        Self { target: target.clone(), field: field.clone(), wanted, doubt: None }
    }

    pub(super) fn with_doubt(self, doubt: Option<Error>) -> Self {
        Self { doubt, ..self }
    }

    pub(super) async fn check(&self) -> Result<Verification> {
        let Some(held) = self.field.run(read_field()).await? else {
            return Ok(Verification::Unknown);
        };
        let holds = match &self.wanted {
            Wanted::Text(text) => *text == held.value || is_rendering_of(text, &held.value),
            Wanted::Password(text) | Wanted::Choice(text) => *text == held.value,
            Wanted::Checked(on) => held.checked == Some(*on),
        };
        Ok(if holds {
            Verification::Confirmed
        } else {
            Verification::Refuted(self.refutation(&held))
        })
    }

    pub(super) fn accept_unknown(self) -> Result<()> {
        self.doubt.map_or(Ok(()), Err)
    }

    fn refutation(&self, held: &Held) -> Error {
        let changed_to =
            |value: &str| format!("was given the value, but the page has made it {value}");
        let what = match self.wanted {
            Wanted::Checked(_) => "was clicked, but its state did not change".to_owned(),
            Wanted::Password(_) => changed_to("something else"),
            Wanted::Text(_) | Wanted::Choice(_) => {
                changed_to(&quote(&held.value.chars().take(MAX_QUOTED_CHARS).collect::<String>()))
            }
        };
        Error::new(ErrorKind::NoEffect, format!("{} {what}", self.target))
    }
}

/// A last comma before three digits groups thousands. Any other is a decimal point.
fn number_in(text: &str) -> Option<f64> {
    let text =
        text.replace('−', "-").replace(|c: char| !c.is_ascii_digit() && !".,-".contains(c), "");
    match text.rsplit_once(',') {
        Some((whole, part)) if part.len() != 3 && !part.contains('.') => {
            format!("{}.{part}", whole.replace(['.', ','], "")).parse().ok()
        }
        _ => text.replace(',', "").parse().ok(),
    }
}

/// A mask may add punctuation and change the letter case, and an editor the white space.
fn is_rendering_of(wanted: &str, held: &str) -> bool {
    let essence = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}', "")
    };
    let wanted = essence(wanted);
    let held = essence(held);
    // Punctuation is no decoration where it makes another number, as a sign or a cents mask does.
    if let (Ok(wanted), Some(held)) = (wanted.parse::<f64>(), number_in(&held))
        && wanted.is_finite()
        && wanted != held
    {
        return false;
    }
    let mut rest = wanted.chars().peekable();
    let only_decorated =
        held.chars().all(|c| rest.next_if_eq(&c).is_some() || !c.is_alphanumeric());
    only_decorated && rest.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::is_rendering_of;

    #[test]
    fn a_mask_may_add_but_not_lose() {
        assert!(is_rendering_of("5551234567", "(555) 123-4567"));
        assert!(is_rendering_of("ab 12", "AB12"));
        assert!(!is_rendering_of("1.5", "15"));
        assert!(!is_rendering_of("-5", "5"));
        assert!(!is_rendering_of("12", "120"));
        assert!(!is_rendering_of("", "0"));
        assert!(!is_rendering_of("1000", "$10.00") && !is_rendering_of("5", "-5"));
        assert!(!is_rendering_of("1000", "10,00 €") && !is_rendering_of("5", "−5"));
        assert!(is_rendering_of("1000", "$1,000") && is_rendering_of("1000.5", "1,000.5"));
    }
}
