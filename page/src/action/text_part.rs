//! Selects, replaces or adds to some words of a text, and reads all of it.

use std::ops::Range;

use regex_lite::Regex;
use serde::Deserialize;

use super::actionability::{Actionability, next_frame, ready};
use super::editor::{self, FieldKind};
use super::guard::{guard_keys, guarded};
use super::keys::refuse_if_too_long;
use super::pipeline::Action;
use super::precondition::Checked;
use super::scrollback;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::input::keyboard;
use crate::script::{self, PAGE_SCRIPT};
use crate::snapshot::internal::WithNodes;
use crate::{Element, Error, ErrorKind, Locator, Node, Result, Role, View};

const SELECTED: &str = "The words are selected";
const MAX_WORDS_BYTES: usize = 20_000;
/// An editor's selection is made with keys.
const MAX_SELECTING_KEYS: usize = 5000;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn find_text() -> WithNodes<Found> = findText;
    fn prepare_edit(writes: bool) -> Checked<()> = prepareEdit;
    fn is_text_area() -> bool = isTextArea;
    fn edited_text() -> String = editedText;
    /// In UTF-16 units. Says whether the field can select a part.
    fn select_range(start: usize, end: usize) -> bool = selectRange;
    fn fault_of_selection(words: &str, deletes: bool) -> Option<String> = faultOfSelection;
}

#[derive(Deserialize)]
struct Found {
    kind: FieldKind,
    secret: bool,
}

/// What to do with the words.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    Select,
    Replace(&'a str),
    InsertAfter(&'a str),
}

fn refused(target: &Locator, why: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("{target} {why}"))
}

async fn field_of(target: &Locator, element: Element) -> Result<(Element, FieldKind)> {
    let (Found { kind, secret }, mut fields) = element.find(find_text()).await?;
    if secret {
        return Err(refused(target, "holds a password, which can only be replaced whole"));
    }
    let field = fields.pop().unwrap_or(element);
    Ok((field.clone(), kind.of(&field).await?))
}

async fn copy_all(action: &Action<'_>, target: &Locator, field: &Element) -> Result<String> {
    if let Some(whole) = editor::select_all(action, target, field).await? {
        return Ok(whole);
    }
    // An editor that leaves the copy to the browser has put its text in the field.
    match field.run(edited_text()).await? {
        held if !held.is_empty() && field.run(is_text_area()).await? => Ok(held),
        _ => {
            editor::deselect(field).await?;
            Err(refused(target, "is empty, or does not give its text out"))
        }
    }
}

/// `None` for what is no field, editor or terminal.
pub(crate) async fn whole_text(action: &Action<'_>, target: &Locator) -> Result<Option<String>> {
    action.wake().await?;
    let (field, kind) = field_of(target, action.find(target).await?).await?;
    Ok(Some(match kind {
        FieldKind::Keys => return Ok(None),
        FieldKind::Terminal => scrollback::read(action, &field).await?,
        FieldKind::Editor => {
            field.run(prepare_edit(false)).await?.of(target)?;
            let whole = copy_all(action, target, &field).await?;
            editor::deselect(&field).await?;
            whole
        }
        FieldKind::Rich => {
            // `innerText` has more line breaks than are drawn.
            let drawn =
                action.tab().snapshotter().capture_view(&View::new().within(&field)).await?;
            match drawn.nodes().next().filter(|it| it.role() == Role::Textbox).and_then(Node::text)
            {
                Some(text) => text.to_owned(),
                None => field.run(script::held_value()).await?,
            }
        }
        _ => field.run(script::held_value()).await?,
    }))
}

/// Where the words are. Any white space matches any other, or none between two blocks.
fn only_match(target: &Locator, whole: &str, words: &str) -> Result<Range<usize>> {
    if words.trim().is_empty() || words.len() > MAX_WORDS_BYTES {
        return Err(Error::invalid(format!(
            "give the words to look for, in up to {MAX_WORDS_BYTES} bytes"
        )));
    }
    let mut found = Vec::from_iter(whole.match_indices(words).map(|(at, it)| at..at + it.len()));
    let loose =
        Vec::from_iter(words.split_whitespace().map(regex_lite::escape)).join("[\\s\u{a0}]*");
    if let (true, Ok(loose)) = (found.is_empty(), Regex::new(&loose)) {
        found.extend(loose.find_iter(whole).map(|it| it.range()));
    }
    let overlaps = |it: &Range<usize>| {
        let next = it.start + whole[it.start..].chars().next().map_or(0, char::len_utf8);
        whole[next..].contains(&whole[it.clone()])
    };
    match &found[..] {
        [] => Err(Error::new(ErrorKind::NotFound, format!("{target} does not hold those words"))),
        [only] if !overlaps(only) => Ok(only.clone()),
        _ => {
            let times = found.len().max(2);
            let message = format!(
                "{target} holds those words {times} times; give more of what is around them"
            );
            Err(Error::new(ErrorKind::Ambiguous, message))
        }
    }
}

pub(crate) async fn edit(
    action: &Action<'_>,
    target: &Locator,
    words: &str,
    edit: Edit<'_>,
) -> Result<()> {
    let text = match edit {
        Edit::Select => None,
        Edit::Replace(text) | Edit::InsertAfter(text) => Some(text.replace("\r\n", "\n")),
    };
    refuse_if_too_long(text.as_deref().unwrap_or_default())?;
    let element = ready(action, target, Actionability::KEYS).await?.element;
    let (field, kind) = field_of(target, element).await?;
    if kind == FieldKind::Terminal {
        return Err(refused(target, "only takes keys, and has no text to edit"));
    }
    if kind == FieldKind::Line && text.as_ref().is_some_and(|text| text.contains('\n')) {
        return Err(refused(target, "holds one line, and the text has several"));
    }
    field.run(remember_field()).await?;
    action.tab().snapshotter().note_input(Some(&field));
    action.mark_start_in(&field).await?;
    field.run(prepare_edit(text.is_some())).await?.of(target)?;
    let whole = match kind {
        FieldKind::Editor => copy_all(action, target, &field).await?,
        _ => field.run(edited_text()).await?,
    };
    let found = only_match(target, &whole, &words.replace("\r\n", "\n"));
    if found.is_err() && kind == FieldKind::Editor {
        editor::deselect(&field).await?;
    }
    let mut range = found?;
    if let Edit::InsertAfter(_) = edit {
        range.start = range.end;
    }
    let edited = |text: &str| [&whole[..range.start], text, &whole[range.end..]].concat();
    if kind == FieldKind::Editor {
        return match text {
            Some(text) => editor::replace_selection(action, target, &field, &edited(&text)).await,
            None => select_by_keys(action, target, &field, &whole, range).await,
        };
    }
    // An editor may put its own selection back as it takes the focus, and hears of ours a moment late.
    next_frame(&field).await?;
    let [start, end] = [range.start, range.end].map(|at| whole[..at].encode_utf16().count());
    let is_part = field.run(select_range(start, end)).await?;
    next_frame(&field).await?;
    let selected = if range.is_empty() { "" } else { words };
    if let Some(fault) = field.run(fault_of_selection(selected, text.is_some())).await? {
        return Err(refused(target, &fault));
    }
    let Some(text) = text else {
        let note = || action.note(SELECTED.to_owned());
        return is_part.then(note).ok_or_else(|| refused(target, "can only be selected whole"));
    };
    if field.run(edited_text()).await? != whole {
        return Err(refused(target, "changed just as it was to be edited; read it again"));
    }
    let text = if is_part { text.clone() } else { edited(&text) };
    if text.is_empty() && range.is_empty() {
        return Ok(());
    }
    action.note_typing();
    action.expect(ReadBack::new(
        target,
        &field,
        Wanted::Edited(if is_part { edited(&text) } else { text.clone() }),
    ));
    let input = async {
        action.commit();
        match &*text {
            "" => keyboard::press(field.session(), "Delete").await,
            text => keyboard::insert_text(field.session(), text).await,
        }
    };
    guarded(action, &field, guard_keys(), input).await?.require_hit(target)
}

/// For an editor in which all is selected.
async fn select_by_keys(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    whole: &str,
    range: Range<usize>,
) -> Result<()> {
    let (before, words) = (&whole[..range.start], &whole[range]);
    let line = before.rsplit('\n').next().unwrap_or_default();
    let moves = [
        ("ArrowLeft", 1),
        ("ArrowDown", before.matches('\n').count()),
        ("ArrowRight", line.chars().count()),
        ("Shift+ArrowRight", words.chars().count()),
    ];
    let keys: usize = moves.iter().map(|(_, times)| times).sum();
    if keys > MAX_SELECTING_KEYS {
        editor::deselect(field).await?;
        return Err(refused(
            target,
            "holds those words too far in to select them; replace them instead",
        ));
    }
    action.commit();
    for (chord, times) in moves {
        action.begin_input(std::time::Duration::from_millis(10) * times as u32);
        keyboard::press_times(field.session(), chord, times).await?;
    }
    next_frame(field).await?;
    if editor::selection(field).await?.is_some_and(|selected| selected == words) {
        action.note(SELECTED.to_owned());
        return Ok(());
    }
    editor::deselect(field).await?;
    let message = format!(
        "{target} wraps or folds its lines, so those words could not be selected; replace them instead"
    );
    Err(Error::new(ErrorKind::NoEffect, message))
}
