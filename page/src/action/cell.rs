//! A sheet's cell, which is opened with a double click and closed with Enter.

use std::time::Duration;

use super::actionability::next_frame;
use super::click::{Purpose, click};
use super::drop_down;
use super::guard::{guard_keys, guarded};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::input::keyboard;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
use crate::{Click, Element, Error, ErrorKind, Locator, Result};

/// How many frames a cell gets to open its field.
const LOOKS: usize = 30;
const SUGGESTION_DELAY: Duration = Duration::from_millis(200);

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn field_on_cell() -> WithNodes<()> = fieldOnCell;
    fn refuse_line_break() -> () = refuseLineBreak;
    fn has_refused_line_break() -> bool = hasRefusedLineBreak;
}

pub(super) fn opens_no_field(target: &Locator) -> Error {
    let message = format!("{target} was double-clicked, but opened no field for text");
    Error::new(ErrorKind::NoEffect, message)
}

/// Gives its field.
pub(super) async fn open(action: &Action<'_>, target: &Locator, cell: &Element) -> Result<Element> {
    click(action, &cell.into(), &Click::new().count(2), Purpose::Preparing).await?;
    for _ in 0..LOOKS {
        next_frame(cell).await?;
        if let Some(field) = cell.find(field_on_cell()).await?.1.pop() {
            return Ok(field);
        }
    }
    Err(opens_no_field(target))
}

pub(super) async fn close(
    action: &Action<'_>,
    target: &Locator,
    cell: &Element,
    field: &Element,
    value: &str,
) -> Result<()> {
    next_frame(field).await?;
    action.expect(ReadBack::new(target, cell, Wanted::Cell(value.to_owned())));
    action.note_entered();
    // Enter would take whichever option is highlighted.
    if drop_down::choose_suggested(action, field, value, SUGGESTION_DELAY).await?.is_some() {
        return Ok(());
    }
    field.run(refuse_line_break()).await?;
    let press = |key| guarded(action, field, guard_keys(), keyboard::press(field.session(), key));
    press("Enter").await?.require_hit(target)?;
    // In a field for long texts, Enter only asks for another line.
    if field.run(has_refused_line_break()).await.unwrap_or(false) {
        press("Tab").await?;
    }
    Ok(())
}
