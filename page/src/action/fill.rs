//! Replacing what a field holds.

use std::time::Duration;

use futures::future::try_join;
use serde::Deserialize;

use super::editor::{self, FieldKind};
use super::guard::{Verdict, guard_keys, guarded};
use super::keys::{self, editable};
use super::pipeline::Action;
use super::precondition::Checked;
use super::verify::{ReadBack, Wanted};
use super::{calendar, cell, drop_down, nudge, slider};
use crate::input::keyboard;
use crate::locator::resolve;
use crate::script::{PAGE_SCRIPT, held_value};
use crate::tab::Tab;
use crate::{Element, Locator, Result};

/// A field may wait for a pause in the typing before it suggests anything.
const SUGGESTION_DELAY: Duration = Duration::from_millis(600);

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn prepare_fill(value: &str) -> Checked<Plan> = prepareFill;
    fn move_caret_to_end() -> () = moveCaretToEnd;
    fn break_line() -> () = breakLine;
    /// Notes what it holds, and says whether it may come to show suggestions.
    fn prepare_leaving() -> bool = prepareLeaving;
    /// Says whether Tab would do no harm.
    fn prepare_tab() -> bool = prepareTab;
    fn leave_field() -> () = leaveField;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Plan {
    means: FillMethod,
    /// As the field would hold it.
    value: String,
    secret: bool,
    /// For a [`nudge`].
    keys: Vec<String>,
    kind: FieldKind,
    /// It is a date picker, which shows whether it takes this form of a date only when it is left.
    #[serde(default)]
    is_judged_late: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FillMethod {
    /// All at once, over the selection.
    Insert,
    /// Line by line, into rich text that has no blocks, and may keep none.
    Lines,
    /// Key by key, into boxes that each take a part.
    Type,
    Editor,
    /// A date, time or colour.
    Pick,
    Slide,
    /// A read-only field, whose day is clicked in the calendar that it opens.
    Calendar,
    /// A cell of a sheet, which opens a field.
    Cell,
}

/// With `leaves`, the field then loses the focus, as in a form.
pub(crate) async fn fill(
    action: &Action<'_>,
    target: &Locator,
    value: &str,
    leaves: bool,
) -> Result<()> {
    keys::refuse_if_too_long(value)?;
    let (field, plan) = editable(action, target, || prepare_fill(value)).await?;
    if matches!(plan.means, FillMethod::Cell) {
        let opened = Locator::from(cell::open(action, target, &field).await?);
        let (inner, plan) = editable(action, &opened, || prepare_fill(value)).await?;
        enter(action, target, &inner, plan).await?;
        return cell::close(action, target, &field, &inner, value).await;
    }
    let leaves = leaves || plan.is_judged_late;
    enter(action, target, &field, plan).await?;
    if !leaves {
        return Ok(());
    }
    match leave(action, target, &field, value).await {
        // The value has led to another page.
        Err(error) if error.is_gone() => Ok(()),
        left => left,
    }
}

async fn leave(action: &Action<'_>, target: &Locator, field: &Element, value: &str) -> Result<()> {
    // It may keep only what is chosen from its suggestions, and then show that beside itself.
    if field.run(prepare_leaving()).await?
        && let Some(list) =
            drop_down::choose_suggested(action, field, value, SUGGESTION_DELAY).await?
    {
        action.expect(ReadBack::new(target, &list, Wanted::Options));
    } else if field.run(prepare_tab()).await? {
        // Some fields take their value, or close their calendar, only at this key.
        guarded(action, field, guard_keys(), keyboard::press(field.session(), "Tab")).await?;
    }
    Ok(field.run(leave_field()).await?)
}

async fn enter(action: &Action<'_>, target: &Locator, field: &Element, plan: Plan) -> Result<()> {
    let Plan { means, value, secret, keys, kind, .. } = plan;
    let kind = kind.of(field).await?;
    if secret {
        action.tab().redactor().add_password(&value);
    }
    let read_back = || {
        let wanted = if secret { Wanted::Password } else { Wanted::Text };
        ReadBack::new(target, field, wanted(value.clone()))
    };
    if kind == FieldKind::Terminal {
        return editor::send_to_terminal(action, target, field, &value).await;
    }
    action.expect(read_back());
    match means {
        FillMethod::Insert | FillMethod::Lines => {}
        FillMethod::Calendar => return calendar::pick(action, target, field, value.trim()).await,
        FillMethod::Cell => return Err(cell::opens_no_field(target)),
        FillMethod::Type => {
            return keys::send_keys(action, target, (field, kind), &value, &0.into()).await;
        }
        FillMethod::Editor => return editor::replace(action, target, field, &value).await,
        FillMethod::Pick => return nudge::set(action, field, &keys).await,
        FillMethod::Slide => return slider::set(action, target, field, &value, &keys).await,
    }
    let input = async {
        action.commit();
        if value.is_empty() {
            return keyboard::press(field.session(), "Delete").await;
        }
        if matches!(means, FillMethod::Lines) {
            for (at, line) in value.split('\n').enumerate() {
                action.begin_input(Duration::ZERO);
                if at > 0 {
                    field.run(break_line()).await?;
                }
                keyboard::insert_text(field.session(), line).await?;
            }
            return Ok(());
        }
        let inserted = keyboard::insert_text(field.session(), &value);
        if kind == FieldKind::Rich {
            inserted.await?;
        } else {
            // Some fields act when a key comes up.
            try_join(inserted, keyboard::release_any(field.session())).await?;
        }
        if value.contains('\n') {
            field.run(move_caret_to_end()).await?;
        }
        Ok(())
    };
    match guarded(action, field, guard_keys(), input).await? {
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
