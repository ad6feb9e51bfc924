//! Presses the keys that give a drop-down, date or slider its value. `script/js/nudge.js` says how.

use super::pipeline::Action;
use crate::input::keyboard;
use crate::script::PAGE_SCRIPT;
use crate::{Element, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn finish_change(or_by_script: bool) -> bool = finishChange;
}

/// What the keys cannot do is done by script.
pub(super) async fn set(action: &Action<'_>, field: &Element, keys: &[String]) -> Result<()> {
    press(action, field, keys, true).await.map(drop)
}

/// Returns whether the keys gave the page the value.
pub(super) async fn attempt(action: &Action<'_>, field: &Element, keys: &[String]) -> Result<bool> {
    press(action, field, keys, false).await
}

async fn press(
    action: &Action<'_>,
    field: &Element,
    keys: &[String],
    or_by_script: bool,
) -> Result<bool> {
    action.commit();
    for key in keys {
        if let Err(error) = keyboard::press(field.session(), key).await {
            let _ = field.run(finish_change(false)).await;
            return Err(error);
        }
    }
    match field.run(finish_change(or_by_script)).await {
        // The change has led to another page.
        Err(error) if error.is_gone() && !keys.is_empty() => Ok(true),
        finished => Ok(finished?),
    }
}
