//! Filling, checking and selecting. Each has its field read back.

use serde::Deserialize;

use super::actionability::{self, Actionability};
use super::click::{Purpose, click};
use super::guard::{Verdict, guard_keys, guarded};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::input::keyboard;
use crate::input::layout::parse_chord;
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::{Click, Error, ErrorKind, Locator, Result};

const MAX_FILL_BYTES: usize = 1 << 20;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn prepare_fill(value: &str) -> Checked<Prepared> = prepareFill;
    fn select_options(wanted: &[&str]) -> Checked<Selected> = selectOptions;
    fn checked_state() -> Checked<Toggle> = checkedState;
    fn held_value() -> String = heldValue;
}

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

pub(crate) async fn fill(action: &Action<'_>, target: &Locator, value: &str) -> Result<()> {
    if value.len() > MAX_FILL_BYTES {
        return Err(Error::new(ErrorKind::TooLarge, "a field can be filled with at most 1 MiB"));
    }
    let field = actionability::ready(action, target, Actionability::KEYS).await?.element;
    let remembered = field.run(remember_field());
    action.mark_start_in(&field).await?;
    remembered.await?;
    let Prepared { typed, value, secret } = field.run(prepare_fill(value)).await?.of(target)?;
    if secret {
        action.tab().redactor().add_password(&value);
    }
    let read_back = || {
        let wanted = if secret { Wanted::Password } else { Wanted::Text };
        ReadBack::new(target, &field, wanted(value.clone()))
    };
    action.expect(read_back());
    if !typed {
        return Ok(());
    }
    let input = async {
        action.commit();
        if value.is_empty() {
            return keyboard::press_chord(field.session(), &parse_chord("Delete")?).await;
        }
        keyboard::insert_text(field.session(), &value).await
    };
    match guarded(action, &field, guard_keys(), input).await? {
        Verdict::Missed => Verdict::Missed.require_hit(target),
        // What the field holds has the last word.
        verdict => {
            action.expect(read_back().with_doubt(verdict.require_hit(target).err()));
            Ok(())
        }
    }
}

pub(crate) async fn check(action: &Action<'_>, target: &Locator, on: bool) -> Result<()> {
    let element = action.find(target).await?;
    let remembered = element.run(remember_field());
    let toggle = element.run(checked_state()).await?.of(target)?;
    remembered.await?;
    if toggle.checked == Some(on) {
        return Ok(());
    }
    if toggle.is_radio && !on {
        let message = format!("{target} is a radio button; choose another to turn it off");
        return Err(Error::new(ErrorKind::Refused, message));
    }
    action.expect(ReadBack::new(target, &element, Wanted::Checked(on)));
    click(action, target, &Click::new(), Purpose::Deciding).await?;
    // A box that was partly on may have gone the other way.
    if toggle.checked.is_none()
        && element.run(checked_state()).await?.of(target)?.checked == Some(!on)
    {
        click(action, target, &Click::new(), Purpose::Deciding).await?;
    }
    Ok(())
}

pub(crate) async fn select(action: &Action<'_>, target: &Locator, options: &[&str]) -> Result<()> {
    let attempt = |attempt| async move {
        let field =
            actionability::check(action, target, Actionability::KEYS, attempt).await?.element;
        let remembered = field.run(remember_field());
        action.mark_start_in(&field).await?;
        remembered.await?;
        action.commit();
        let selected = field.run(select_options(options)).await?.of(target)?;
        action.expect(ReadBack::new(target, &field, Wanted::Choice(selected.value)));
        Ok(())
    };
    action.retry(target, attempt).await
}

pub(crate) async fn value(tab: &Tab, target: &Locator) -> Result<String> {
    Ok(resolve::only(tab, target).await?.run(held_value()).await?)
}

pub(crate) async fn is_checked(tab: &Tab, target: &Locator) -> Result<bool> {
    let toggle = resolve::only(tab, target).await?.run(checked_state()).await?;
    Ok(toggle.of(target)?.checked == Some(true))
}
