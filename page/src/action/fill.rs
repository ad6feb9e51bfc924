//! Replacing what a field holds.

use serde::Deserialize;

use super::guard::{Verdict, guard_keys, guarded};
use super::keys::{self, editable};
use super::pipeline::Action;
use super::precondition::Checked;
use super::verify::{ReadBack, Wanted};
use super::{editor, nudge, slider};
use crate::input::keyboard;
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::tab::Tab;
use crate::{Locator, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn prepare_fill(value: &str) -> Checked<Plan> = prepareFill;
    fn move_caret_to_end() -> () = moveCaretToEnd;
    fn held_value() -> String = heldValue;
}

#[derive(Deserialize)]
struct Plan {
    means: FillMethod,
    /// As the field would hold it.
    value: String,
    secret: bool,
    /// For a [`nudge`].
    keys: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FillMethod {
    /// All at once, over the selection.
    Insert,
    /// Key by key, into boxes that each take a part.
    Type,
    Editor,
    /// A date, time or colour.
    Pick,
    Slide,
}

pub(crate) async fn fill(action: &Action<'_>, target: &Locator, value: &str) -> Result<()> {
    keys::refuse_if_too_long(value)?;
    let (field, Plan { means, value, secret, keys }) =
        editable(action, target, || prepare_fill(value)).await?;
    if secret {
        action.tab().redactor().add_password(&value);
    }
    let read_back = || {
        let wanted = if secret { Wanted::Password } else { Wanted::Text };
        ReadBack::new(target, &field, wanted(value.clone()))
    };
    action.expect(read_back());
    match means {
        FillMethod::Insert => {}
        FillMethod::Type => {
            return keys::send_keys(action, target, &field, &value, &0.into()).await;
        }
        FillMethod::Editor => return editor::replace(action, target, &field, &value).await,
        FillMethod::Pick => return nudge::set(action, &field, &keys).await,
        FillMethod::Slide => return slider::set(action, target, &field, &value, &keys).await,
    }
    let input = async {
        action.commit();
        if value.is_empty() {
            return keyboard::press(field.session(), "Delete").await;
        }
        keyboard::insert_text(field.session(), &value).await?;
        if value.contains('\n') {
            field.run(move_caret_to_end()).await?;
        }
        Ok(())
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

pub(crate) async fn value(tab: &Tab, target: &Locator) -> Result<String> {
    Ok(resolve::only(tab, target).await?.run(held_value()).await?)
}
