//! Checkboxes, radio buttons and switches.

use serde::Deserialize;

use super::click::{Purpose, click};
use super::pipeline::Action;
use super::precondition::Checked;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::tab::Tab;
use crate::{Click, Error, ErrorKind, Locator, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn checked_state() -> Checked<Toggle> = checkedState;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Toggle {
    checked: Option<bool>,
    is_radio: bool,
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

pub(crate) async fn is_checked(tab: &Tab, target: &Locator) -> Result<bool> {
    let toggle = resolve::only(tab, target).await?.run(checked_state()).await?;
    Ok(toggle.of(target)?.checked == Some(true))
}
