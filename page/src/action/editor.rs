//! Code editors, whose field holds little or nothing of their text.

use super::actionability::next_frame;
use super::guard::{guard_keys, guarded};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::input::keyboard;
use crate::script::PAGE_SCRIPT;
use crate::{Element, Locator, Result};

const SELECT_ALL: &str = "ControlOrMeta+a";
/// An editor may take a few frames over a paste.
const READS: usize = 10;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Says whether the editor took it.
    fn paste_text(text: &str) -> bool = pasteText;
    fn copy_selection() -> Option<String> = copySelection;
    fn select_edit_context() -> () = selectEditContext;
}

pub(super) async fn replace(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    text: &str,
) -> Result<()> {
    let session = field.session();
    let select_all = keyboard::press(session, SELECT_ALL);
    guarded(action, field, guard_keys(), select_all).await?.require_hit(target)?;
    next_frame(field).await?;
    field.run(select_edit_context()).await?;
    action.commit();
    if text.is_empty() {
        keyboard::press(session, "Delete").await?;
    } else {
        insert(field, text).await?;
    }
    let wanted = match read_all(field, text).await? {
        Some(copied) => Wanted::Copied { text: text.to_owned(), copied },
        None => Wanted::Replaced(text.to_owned()),
    };
    action.expect(ReadBack::new(target, field, wanted));
    Ok(())
}

pub(super) async fn insert(field: &Element, text: &str) -> Result<()> {
    if !field.run(paste_text(text)).await? {
        keyboard::insert_text(field.session(), text).await?;
    }
    Ok(())
}

/// Its whole text, if it answers a copy. The caret is left at the end.
async fn read_all(field: &Element, expected: &str) -> Result<Option<String>> {
    let mut copied = None;
    for _ in 0..READS {
        next_frame(field).await?;
        keyboard::press(field.session(), SELECT_ALL).await?;
        copied = field.run(copy_selection()).await?.map(|text| text.replace("\r\n", "\n"));
        keyboard::press(field.session(), "ArrowRight").await?;
        if copied.as_ref().is_none_or(|text| text.trim() == expected.trim()) {
            break;
        }
    }
    Ok(copied)
}
