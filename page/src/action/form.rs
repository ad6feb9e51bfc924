//! Filling, checking and selecting. Each reads the field back before it reports success.

use serde::Deserialize;

use super::keyboard::send_chord;
use super::mouse::judge;
use super::ready::Needs;
use super::{Action, Click, Verdict, dispatch};
use crate::client::json;
use crate::keys::parse_chord;
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Outcome, Page, Result, kit};

const MAX_FILL_BYTES: usize = 1 << 20;
const MAX_QUOTED_CHARS: usize = 200;

/// The result of a check in `js/fields.js`.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Checked<T> {
    #[serde(rename_all = "camelCase")]
    Refused {
        refusal: String,
        detail: Option<String>,
        may_change: Option<bool>,
    },
    Passed(T),
}

#[derive(Deserialize)]
struct Prepared {
    typed: bool,
    value: String,
    secret: bool,
}

#[derive(Deserialize)]
struct Selected {
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Toggle {
    checked: Option<bool>,
    is_radio: bool,
}

impl<T> Checked<T> {
    pub(super) fn of(self, target: &Locator) -> Result<T> {
        match self {
            Self::Passed(value) => Ok(value),
            Self::Refused { refusal, detail, may_change } => {
                let kind =
                    if may_change == Some(true) { ErrorKind::NotFound } else { ErrorKind::Refused };
                let detail = detail
                    .filter(|detail| !detail.is_empty())
                    .map(|detail| format!(" {}", quote(&detail)));
                Err(Error::new(kind, format!("{target} {refusal}{}", detail.unwrap_or_default())))
            }
        }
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
    let (wanted, held) = (essence(wanted), essence(held));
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

impl Action<'_> {
    /// Settles, and then has `check` judge what the field holds, unless the page has moved on.
    async fn confirm<T: serde::de::DeserializeOwned>(
        &self,
        field: Option<Element>,
        read: &str,
        check: impl FnOnce(T) -> Result<()>,
    ) -> Result<Outcome> {
        let outcome = self.finish().await?;
        let is_leaving = self.page.0.monitor.state().loading.awaits_document(0);
        if let Some(field) = field.filter(|_| !outcome.new_document && !is_leaving)
            && let Ok(held) = self.page.unless_dialog(kit::call::<T>(&field, read, &[])).await
        {
            check(held)?;
        }
        Ok(outcome)
    }
}

fn altered(target: &Locator, held: Option<&String>) -> Error {
    let held = held.map_or("something else".to_owned(), |held| {
        quote(&held.chars().take(MAX_QUOTED_CHARS).collect::<String>())
    });
    Error::new(
        ErrorKind::NoEffect,
        format!("{target} was given the value, but the page has made it {held}"),
    )
}

impl Page {
    /// Replaces what a field or editor holds. Dates are `2031-03-09` and times `14:30`.
    ///
    /// A field that is read-only, or that the value does not fit, is left as it was.
    pub async fn fill(&self, target: impl Into<Locator>, value: &str) -> Result<Outcome> {
        if value.len() > MAX_FILL_BYTES {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "a field can be filled with at most 1 MiB",
            ));
        }
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let (mut filled, mut wanted, mut is_secret, mut verdict) =
            (None, String::new(), false, Verdict::Hit);
        let work = async {
            let field = action.ready(&target, Needs::KEYS).await?.element;
            action.mark_in(&field).await?;
            let prepared = kit::call::<Checked<Prepared>>(&field, "prepareFill", &[value.into()])
                .await?
                .of(&target)?;
            if prepared.secret {
                self.0.monitor.state().secrets.remember(&prepared.value);
            }
            (filled, wanted, is_secret) = (Some(field.clone()), prepared.value, prepared.secret);
            let input = async {
                match &*wanted {
                    "" => send_chord(field.session(), &parse_chord("Delete")?).await,
                    text => {
                        dispatch(field.session(), [("Input.insertText", json!({ "text": text }))])
                            .await
                    }
                }
            };
            if prepared.typed {
                verdict = action.guarded(&field, ("guardKeys", &[]), input).await?;
            }
            if verdict == Verdict::Missed { judge(&target, verdict) } else { Ok(()) }
        };
        action.perform(work).await?;
        if filled.is_none() {
            // A dialog opened as the field took the focus.
            self.unless_dialog(async { judge(&target, Verdict::Unseen) }).await?;
        }
        let check = |held: Option<String>| match held {
            None => judge(&target, verdict),
            Some(held) if held == wanted || (!is_secret && is_rendering_of(&wanted, &held)) => {
                Ok(())
            }
            Some(held) => Err(altered(&target, Some(&held).filter(|_| !is_secret))),
        };
        action.confirm(filled, "heldValue", check).await
    }

    /// Turns a checkbox, radio button or switch on or off, with a click if it needs one. If that
    /// opens a [dialog](Outcome::dialog), the answer decides, and nothing is read back.
    pub async fn check(&self, target: impl Into<Locator>, on: bool) -> Result<Outcome> {
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let mut clicked = None;
        let work = async {
            let element = action.retry(|_| self.only(&target)).await?;
            let toggle =
                kit::call::<Checked<Toggle>>(&element, "checkedState", &[]).await?.of(&target)?;
            if toggle.checked == Some(on) {
                return Ok(());
            }
            if toggle.is_radio && !on {
                return Err(Error::new(
                    ErrorKind::Refused,
                    format!("{target} is a radio button; choose another to turn it off"),
                ));
            }
            action.click(&target, &Click::new()).await?;
            // A box that was partly on may have gone the other way.
            if toggle.checked.is_none()
                && kit::call::<Toggle>(&element, "checkedState", &[]).await?.checked == Some(!on)
            {
                action.click(&target, &Click::new()).await?;
            }
            clicked = Some(element);
            Ok(())
        };
        action.perform(work).await?;
        let check = |toggle: Toggle| match toggle.checked == Some(on) {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::NoEffect,
                format!("{target} was clicked, but its state did not change"),
            )),
        };
        action.confirm(clicked, "connectedCheckedState", check).await
    }

    /// Chooses options of a `<select>`, by label or by value.
    pub async fn select(
        &self,
        target: impl Into<Locator>,
        options: &[impl AsRef<str> + Sync],
    ) -> Result<Outcome> {
        let options = [options.iter().map(AsRef::as_ref).collect()];
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let (mut field, mut wanted) = (None, String::new());
        let attempt = |attempt| {
            let (action, target, options) = (&action, &target, &options);
            async move {
                let element = action.aim(target, Needs::KEYS, attempt).await?.element;
                action.mark_in(&element).await?;
                action.set_midway(false);
                let selected =
                    kit::call::<Checked<Selected>>(&element, "selectOptions", options).await?;
                action.set_midway(true);
                Ok((Some(element), selected.of(target)?.value))
            }
        };
        let work = async {
            (field, wanted) = action.retry(attempt).await?;
            Ok(())
        };
        action.perform(work).await?;
        let check = |held: Option<String>| {
            held.filter(|held| *held != wanted)
                .map_or(Ok(()), |held| Err(altered(&target, Some(&held))))
        };
        action.confirm(field, "heldValue", check).await
    }

    /// What a field holds: its text, or the labels of a `<select>`'s chosen options, joined by
    /// commas. A password is returned as it is.
    pub async fn value(&self, target: impl Into<Locator>) -> Result<String> {
        let field = self.locate(target).await?;
        Ok(self
            .unless_dialog(kit::call::<Option<String>>(&field, "heldValue", &[]))
            .await?
            .unwrap_or_default())
    }

    /// Whether a checkbox, radio button or switch is on.
    pub async fn is_checked(&self, target: impl Into<Locator>) -> Result<bool> {
        let target = target.into();
        let field = self.locate(&target).await?;
        let toggle =
            self.unless_dialog(kit::call::<Checked<Toggle>>(&field, "checkedState", &[])).await?;
        Ok(toggle.of(&target)?.checked == Some(true))
    }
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
