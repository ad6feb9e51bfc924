//! Code editors and terminals, whose field holds little or nothing of their text.

use std::collections::HashSet;

use serde::Deserialize;

use super::actionability::next_frame;
use super::guard::{guard_keys, guarded};
use super::input_mask::essence;
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::cdp::dom_debugger::GetEventListeners;
use crate::input::keyboard;
use crate::script::{PAGE_SCRIPT, evaluate};
use crate::snapshot::internal::WithNodes;
use crate::{Element, Error, ErrorKind, Locator, Result};

const SELECT_ALL: &str = "ControlOrMeta+a";
/// An editor may take a few frames over a paste.
const READS: usize = 10;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn find_field() -> WithNodes<()> = findField;
    /// Says whether the editor took it.
    fn paste_text(text: &str) -> bool = pasteText;
    fn copy_selection() -> Option<String> = copySelection;
    fn select_edit_context() -> () = selectEditContext;
    fn shown_text() -> String = shownText;
}

/// How a field keeps its text.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FieldKind {
    /// An `<input>`.
    Line,
    /// A `<textarea>`.
    Area,
    /// A `contenteditable` element.
    Rich,
    /// It has a document of its own, which it selects, copies and pastes over.
    Editor,
    /// A hidden field that does not say whether it is an editor's or a terminal's.
    Catcher,
    /// It hands each key on as it comes, and has no text to select.
    Terminal,
    /// No field, such as a canvas.
    Keys,
}

impl FieldKind {
    /// Tells a catcher's kind without sending it anything: only what holds a document can cut from it.
    pub(super) async fn of(self, element: &Element) -> Result<Self> {
        if self != Self::Catcher {
            return Ok(self);
        }
        let field = element.find(find_field()).await?.1.pop().unwrap_or_else(|| element.clone());
        let handle = evaluate::receiver(field.session(), Some(&field)).await?;
        let listed = field.session().send(GetEventListeners::new(handle.id())).await?;
        let cuts = listed.listeners.iter().any(|listener| listener.r#type == "cut");
        Ok(if cuts { Self::Editor } else { Self::Terminal })
    }
}

pub(super) async fn send_to_terminal(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    text: &str,
) -> Result<()> {
    if text.contains('\n') {
        let message = format!("{target} runs each line as it comes; give it one line at a time");
        return Err(Error::new(ErrorKind::Refused, message));
    }
    action.note(format!(
        "{target} only takes keys, so the text went in at its cursor and replaced nothing"
    ));
    if text.is_empty() {
        return Ok(());
    }
    action.commit();
    let input = keyboard::insert_text(field.session(), text);
    guarded(action, field, guard_keys(), input).await?.require_hit(target)
}

/// Selects all, and gives that if the editor answers a copy.
pub(super) async fn select_all(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
) -> Result<Option<String>> {
    let select_all = keyboard::press(field.session(), SELECT_ALL);
    guarded(action, field, guard_keys(), select_all).await?.require_hit(target)?;
    next_frame(field).await?;
    field.run(select_edit_context()).await?;
    selection(field).await
}

pub(super) async fn selection(field: &Element) -> Result<Option<String>> {
    Ok(field.run(copy_selection()).await?.map(|text| text.replace("\r\n", "\n")))
}

/// Leaves the caret at the end.
pub(super) async fn deselect(field: &Element) -> Result<()> {
    keyboard::press(field.session(), "ArrowRight").await
}

pub(super) async fn replace(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    text: &str,
) -> Result<()> {
    let drawn = field.run(shown_text()).await?;
    let whole = select_all(action, target, field).await?.unwrap_or_default();
    if let Some(lost) = lines_lost(&whole, &drawn, text) {
        deselect(field).await?;
        let message = format!(
            "{target} draws only a part of its text, and this would delete {lost} lines beyond that; replace some words, or read all of it first. To delete them, empty it first"
        );
        return Err(Error::new(ErrorKind::Refused, message));
    }
    replace_selection(action, target, field, text).await
}

/// For an editor in which all is selected.
pub(super) async fn replace_selection(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    text: &str,
) -> Result<()> {
    action.commit();
    if text.is_empty() {
        keyboard::press(field.session(), "Delete").await?;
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

/// How many lines would go, if `new` is what is drawn of `whole`, written back as if that were all.
fn lines_lost(whole: &str, drawn: &str, new: &str) -> Option<usize> {
    let (drawn, new) = (essence(drawn), HashSet::<String>::from_iter(new.lines().map(essence)));
    let lines =
        HashSet::<String>::from_iter(whole.lines().map(essence).filter(|it| !it.is_empty()));
    let (seen, unseen): (Vec<_>, Vec<_>) = lines.iter().partition(|line| drawn.contains(*line));
    let kept = |some: &[&String]| some.iter().filter(|line| new.contains(**line)).count();
    let lost = unseen.len() - kept(&unseen);
    // The caller may have read a part that is no longer the drawn one.
    let is_taken_from_it =
        kept(&seen) * 2 > seen.len() || (kept(&unseen) > 4 && kept(&unseen) * 2 > new.len());
    (is_taken_from_it && lost > 2 && lost * 2 > unseen.len()).then_some(lost)
}

pub(super) async fn insert(field: &Element, text: &str) -> Result<()> {
    let before = field.run(shown_text());
    if field.run(paste_text(text)).await? {
        return Ok(());
    }
    // It may have taken the paste without saying so.
    next_frame(field).await?;
    if before.await? == field.run(shown_text()).await? {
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
        copied = selection(field).await?;
        deselect(field).await?;
        if copied.as_ref().is_none_or(|text| text.trim() == expected.trim()) {
            break;
        }
    }
    Ok(copied)
}

#[cfg(test)]
mod tests {
    use super::lines_lost;

    #[test]
    fn only_a_part_that_is_written_back_is_refused() {
        let lines = |range: std::ops::Range<u32>| {
            String::from_iter(range.map(|at| format!("key{at} = 1;\n")))
        };
        let (whole, drawn) = (lines(0..400), lines(0..36));
        assert_eq!(lines_lost(&whole, &drawn, &drawn.replace("key3 = 1", "key3 = 2")), Some(364));
        assert_eq!(lines_lost(&whole, &drawn, &lines(200..236)), Some(328));
        assert_eq!(lines_lost(&whole, &drawn, &whole.replace("key300 = 1", "key300 = 2")), None);
        assert_eq!(lines_lost(&whole, &drawn, "all = new"), None);
        assert_eq!(lines_lost(&drawn, &drawn, &lines(0..30)), None);
    }
}
