//! Reads a field back after its input, to learn whether the page took the value.

use serde::Deserialize;

use super::input_mask::{essence, is_rendering_of, is_same_number, shows_inserted, spread_over};
use crate::redact::Redactor;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Reshaped, Result};

const MAX_QUOTED_CHARS: usize = 200;
const NOT_SHOWN: &str = "was given the text, but does not show it";

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Notes enough of a field to know it again, should the page draw it anew.
    pub(super) fn remember_field() -> () = rememberField;
    /// `None` once the page has removed the field.
    fn read_field() -> Option<FieldValue> = readField;
    fn read_cell() -> Option<String> = readCell;
    fn read_drop_down() -> Option<DropDown> = readDropDown;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FieldValue {
    value: String,
    before: String,
    /// The value when we took the focus away.
    entered: Option<String>,
    /// The value, and for an editor its drawn text too.
    shown: String,
    /// The value without a completion that the page offers.
    typed: Option<String>,
    /// The values of the field and of the like ones after it.
    boxes: Vec<String>,
    checked: Option<bool>,
    /// It has been left, and its list or calendar is still open.
    awaits_choice: bool,
    /// It has the focus, or has opened or closed.
    has_responded: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DropDown {
    shown: String,
    /// It shows the label of each option that was chosen.
    is_shown: bool,
    is_taken: bool,
    /// What it showed before, if all of that is still there beside the new choice.
    kept: Option<String>,
    /// It takes several, and its list was seen only in part.
    #[serde(default)]
    may_keep: bool,
}

pub(super) enum Wanted {
    Text(String),
    /// It is compared exactly, and never quoted.
    Password(String),
    /// A text among others, in a field that showed `before`.
    Inserted {
        text: String,
        before: String,
    },
    /// Keys that were typed after what it held. A page may do anything with those.
    Typed(String),
    /// All that a field must hold after an edit of a part.
    Edited(String),
    /// The whole text of an editor that gives none back, and whose field may hold nothing.
    Replaced(String),
    /// An editor's whole text, as it was wanted and as the editor gave it back.
    Copied {
        text: String,
        copied: String,
    },
    Cell(String),
    /// A day that was clicked in a calendar, which the field shows in its own way.
    Day(String),
    Number(f64),
    /// The labels of a `<select>`'s chosen options.
    Choice(String),
    /// The options that were clicked in a drop-down of the page's own.
    Options,
    Checked(bool),
    /// Any sign that a press on its widget got to it.
    Response,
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
    Reshaped(Reshaped),
    /// It took the input, with this to be said.
    Noted(String),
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

    pub(super) async fn check(&self, redactor: &Redactor) -> Result<Verification> {
        if let Wanted::Options = self.wanted {
            return Ok(match self.field.run(read_drop_down()).await? {
                None => Verification::Unknown,
                Some(DropDown { kept: Some(kept), is_taken: true, .. }) => Verification::Noted(
                    format!("{} still shows {} as well", self.target, quote(&brief(&kept))),
                ),
                Some(DropDown { is_shown: true, .. }) => Verification::Confirmed,
                Some(DropDown { may_keep: true, is_taken: true, shown, .. }) => {
                    Verification::Noted(format!(
                        "{} now shows {}; its list was filtered, so earlier choices may still be among those",
                        self.target,
                        quote(&brief(&shown))
                    ))
                }
                Some(DropDown { is_taken: true, shown, .. }) => self.reshaped(&shown),
                Some(DropDown { shown, .. }) => self.refuted(&format!(
                    "had its option clicked, but still shows {}",
                    quote(&brief(&shown))
                )),
            });
        }
        if let Wanted::Cell(text) = &self.wanted {
            return Ok(match self.field.run(read_cell()).await? {
                None => Verification::Unknown,
                Some(shown) if essence(&shown) == essence(text) => Verification::Confirmed,
                Some(shown) if is_rendering_of(text, &shown, "") => self.reshaped(&shown),
                Some(shown) => self
                    .refuted(&format!("was given the value, but shows {}", quote(&brief(&shown)))),
            });
        }
        let Some(held) = self.field.run(read_field()).await? else {
            return Ok(Verification::Unknown);
        };
        if let Wanted::Text(text)
        | Wanted::Password(text)
        | Wanted::Replaced(text)
        | Wanted::Typed(text)
        | Wanted::Inserted { text, .. } = &self.wanted
            && held.value != held.before
        {
            redactor.add_rendering(text, &held.value);
        }
        Ok(match self.judge(&held) {
            Verification::Confirmed if held.awaits_choice => Verification::Noted(format!(
                "{} is still open, and nothing was chosen in it; the page may drop the text unless you choose, or press Enter in the field",
                self.target
            )),
            judged => judged,
        })
    }

    pub(super) fn accept_unknown(self) -> Result<()> {
        self.doubt.map_or(Ok(()), Err)
    }

    fn judge(&self, held: &FieldValue) -> Verification {
        let made_it =
            |value: &str| format!("was given the value, but the page has made it {value}");
        let otherwise = |value: &str| made_it(&quote(&brief(value)));
        let (holds, failure) = match &self.wanted {
            Wanted::Text(text) => match self.judge_text(text, held) {
                Some(taken) => return taken,
                None if held.value == held.before
                    || !held.value.contains(char::is_alphanumeric) =>
                {
                    (
                        false,
                        otherwise(&held.value)
                            + "; it may want another form, keys one by one, or Enter before it is left",
                    )
                }
                None => (false, otherwise(&held.value)),
            },
            Wanted::Typed(text) if essence(&held.shown).contains(&essence(text)) => {
                return Verification::Confirmed;
            }
            Wanted::Typed(text) => {
                let count = spread_over(text, &held.boxes);
                return self
                    .reshaped(&count.map_or(held.value.clone(), |n| held.boxes[..n].join(" ")));
            }
            Wanted::Edited(whole) => {
                let what = "was given the edit, but its text is not what that should make; read it";
                (essence(whole) == essence(&held.value), what.to_owned())
            }
            Wanted::Password(text) => {
                let holds =
                    (1..=held.boxes.len()).any(|count| held.boxes[..count].concat() == *text);
                (holds, made_it("something else"))
            }
            Wanted::Inserted { text, before } => {
                (shows_inserted(text, &held.shown, before), NOT_SHOWN.to_owned())
            }
            Wanted::Replaced(text) => match self.judge_text(text, held) {
                _ if held.value.is_empty() && held.before.is_empty() => {
                    if text.is_empty() || shows_inserted(text, &held.shown, "") {
                        return Verification::Unknown;
                    }
                    (false, NOT_SHOWN.to_owned())
                }
                Some(taken) => return taken,
                None => (false, otherwise(&held.value)),
            },
            Wanted::Copied { text, copied } => {
                if text.trim_end() != copied.trim_end() && essence(text) == essence(copied) {
                    return self.reshaped(copied);
                }
                (essence(text) == essence(copied), otherwise(copied))
            }
            Wanted::Day(_) if held.value.is_empty() => {
                (false, "had its day clicked, but is empty".to_owned())
            }
            Wanted::Day(date) if held.value == *date => return Verification::Confirmed,
            Wanted::Day(_) => return self.reshaped(&held.value),
            Wanted::Number(number) => {
                let holds = held.value.parse().is_ok_and(|now| is_same_number(now, *number));
                let advice =
                    if held.value == held.before { "; if no key moves it, drag it" } else { "" };
                (holds, otherwise(&held.value) + advice)
            }
            Wanted::Choice(labels) => (*labels == held.value, otherwise(&held.value)),
            Wanted::Checked(on) => {
                (held.checked == Some(*on), "was clicked, but its state did not change".to_owned())
            }
            Wanted::Response | Wanted::Options | Wanted::Cell(_) => {
                let failure = "lies under something that took the click and did not hand it on";
                (held.has_responded, failure.to_owned())
            }
        };
        if holds { Verification::Confirmed } else { self.refuted(&failure) }
    }

    /// `None` if the page refused the text, or cut it.
    fn judge_text(&self, text: &str, held: &FieldValue) -> Option<Verification> {
        if text.split_whitespace().eq(held.value.split_whitespace()) {
            return Some(Verification::Confirmed);
        }
        let is_completed = held.typed.as_ref().is_some_and(|typed| essence(typed) == essence(text));
        if is_completed || is_rendering_of(text, &held.value, &held.before) {
            return Some(self.reshaped(&held.value));
        }
        // On leaving, a page may write the value its own way. To empty it or put the old one back is to refuse it.
        let was_taken = |entered: &String| is_rendering_of(text, entered, &held.before);
        if held.entered.as_ref().is_some_and(was_taken)
            && !["", &held.before].contains(&&*held.value)
        {
            return Some(self.reshaped(&held.value));
        }
        let count = spread_over(text, &held.boxes)?;
        Some(self.reshaped(&held.boxes[..count].join(" ")))
    }

    fn reshaped(&self, shows: &str) -> Verification {
        Verification::Reshaped(Reshaped { target: self.target.to_string(), shows: brief(shows) })
    }

    fn refuted(&self, what: &str) -> Verification {
        Verification::Refuted(Error::new(ErrorKind::NoEffect, format!("{} {what}", self.target)))
    }
}

fn brief(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).collect()
}
