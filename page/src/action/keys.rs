//! Focus, keys and typing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::actionability::{self, Actionability, ready};
use super::editor::{self, FieldKind};
use super::guard::{guard_any_key, guard_keys, guarded};
use super::held_drag;
use super::pipeline::Action;
use super::precondition::Checked;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::input::keyboard::{self, press_chord};
use crate::input::layout::{Key, parse_chord, typed_character};
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::{Entry, WithNodes};
use crate::{Element, Error, ErrorKind, Locator, Outcome, Result};

const MAX_TYPED_CHARS: usize = 10_000;
const MAX_TEXT_BYTES: usize = 1 << 20;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Says whether it took the focus.
    fn focus_field() -> bool = focusField;
    fn focused_element() -> WithNodes<()> = focusedElement;
    /// `None` where the focus is in a frame.
    fn is_focus_secret() -> Option<bool> = isFocusSecret;
    fn prepare_typing(text: &str, needs_text: bool) -> Checked<Typing> = prepareTyping;
}

#[derive(Deserialize)]
struct Typing {
    secret: bool,
    kind: FieldKind,
    shown: String,
}

pub(super) fn refuse_if_too_long(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(ErrorKind::TooLarge, "a field can be filled with at most 1 MiB"));
    }
    Ok(())
}

/// Waits until a field is in reach of keys and no longer read-only, and has it prepared.
pub(super) async fn editable<T: DeserializeOwned>(
    action: &Action<'_>,
    target: &Locator,
    prepare: impl Fn() -> Entry<Checked<T>>,
) -> Result<(Element, T)> {
    let is_read_only = &AtomicBool::new(false);
    let prepare = &prepare;
    let attempt = |attempt| async move {
        is_read_only.store(false, Ordering::Relaxed);
        let field =
            actionability::check(action, target, Actionability::KEYS, attempt).await?.element;
        let remembered = field.run(remember_field());
        action.tab().snapshotter().note_input(Some(&field));
        let marked = action.mark_start_in(&field);
        let prepared = field.run(prepare());
        marked.await?;
        remembered.await?;
        let prepared = prepared.await?.of(target);
        is_read_only.store(prepared.is_err(), Ordering::Relaxed);
        action.note_typing();
        Ok((field, prepared?))
    };
    action.retry(target, attempt).await.map_err(|error| {
        if is_read_only.load(Ordering::Relaxed) {
            error.with_kind(ErrorKind::Refused)
        } else {
            error
        }
    })
}

/// What has the focus, in whatever frame.
async fn focused(action: &Action<'_>) -> Result<Locator> {
    let mut document = action.tab().document().await?;
    loop {
        let Some(element) = document.find(focused_element()).await?.1.pop() else {
            let message = "nothing has the focus; click a field first, or give a target";
            return Err(Error::new(ErrorKind::Refused, message));
        };
        document = resolve::contents(action.tab(), element.clone()).await?;
        if document == element {
            return Ok(element.into());
        }
    }
}

pub(crate) async fn focus(action: &Action<'_>, target: &Locator) -> Result<()> {
    let element = ready(action, target, Actionability::KEYS).await?.element;
    action.mark_start_in(&element).await?;
    action.commit();
    if !element.run(focus_field()).await? {
        return Err(Error::new(ErrorKind::Refused, format!("{target} does not take the focus")));
    }
    Ok(())
}

/// The document that has the focus, and whether that is in a password field.
async fn focused_document(action: &Action<'_>) -> Result<(Element, bool)> {
    let mut document = action.tab().document().await?;
    loop {
        if let Some(is_secret) = document.run(is_focus_secret()).await? {
            return Ok((document, is_secret));
        }
        let Some(frame) = document.find(focused_element()).await?.1.pop() else {
            return Ok((document, false));
        };
        let inner = resolve::contents(action.tab(), frame.clone()).await?;
        if inner == frame {
            return Ok((document, false));
        }
        document = inner;
    }
}

pub(crate) async fn press(action: &Action<'_>, chord: &str) -> Result<()> {
    let keys = parse_chord(chord)?;
    let (document, is_secret) = focused_document(action).await?;
    if is_secret && typed_character(chord).is_some() {
        action.tab().redactor().count_secret_key();
    }
    if matches!(&*chord.trim().to_lowercase(), "escape" | "esc")
        && held_drag::cancel(action, &document).await?
    {
        return Ok(());
    }
    action.tab().snapshotter().note_input(None);
    let input = async {
        action.commit();
        press_chord(action.tab().session(), &keys).await
    };
    guarded(action, &document, guard_any_key(), input).await?.require_hit(&"the page")
}

pub(crate) async fn insert_text(action: &Action<'_>, text: &str) -> Result<()> {
    refuse_if_too_long(text)?;
    let text = text.replace("\r\n", "\n");
    let target = &focused(action).await?;
    let (field, typing) = editable(action, target, || prepare_typing(&text, true)).await?;
    if typing.secret {
        action.tab().redactor().add_password(&text);
    }
    let kind = typing.kind.of(&field).await?;
    if kind == FieldKind::Terminal {
        return editor::send_to_terminal(action, target, &field, &text).await;
    }
    let wanted = Wanted::Inserted { text: text.clone(), before: typing.shown };
    action.expect(ReadBack::new(target, &field, wanted));
    action.commit();
    if kind == FieldKind::Editor {
        return editor::insert(&field, &text).await;
    }
    let input = keyboard::insert_text(field.session(), &text);
    guarded(action, &field, guard_keys(), input).await?.require_hit(target)
}

/// Without a target, the keys go where the focus is.
pub(crate) async fn type_text(
    action: &Action<'_>,
    target: Option<Locator>,
    text: &str,
) -> Result<Outcome> {
    if text.chars().count() > MAX_TYPED_CHARS {
        let message = format!(
            "at most {MAX_TYPED_CHARS} characters can be typed key by key; fill the field instead"
        );
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let text = text.replace("\r\n", "\n");
    let total = text.chars().count();
    let sent = AtomicUsize::new(0);
    let work = async {
        let target = match target {
            Some(target) => target,
            None => focused(action).await?,
        };
        let (element, typing) = editable(action, &target, || prepare_typing(&text, false)).await?;
        if typing.secret {
            action.tab().redactor().add_password(&text);
        }
        let kind = typing.kind.of(&element).await?;
        let body = text.trim_end_matches('\n');
        if body.contains('\n') && matches!(kind, FieldKind::Line | FieldKind::Terminal) {
            let message = format!("{target} takes one line, and a line break would send it");
            return Err(Error::new(ErrorKind::Refused, message));
        }
        let is_plain = matches!(kind, FieldKind::Line | FieldKind::Area) && !typing.secret;
        if is_plain && !text.is_empty() && !text.contains(char::is_control) {
            action.expect(ReadBack::new(&target, &element, Wanted::Typed(text.clone())));
        }
        send_keys(action, &target, (&element, kind), &text, &sent).await
    };
    let result = action.run(work).await;
    let sent = sent.into_inner();
    result.map_err(|error| {
        if sent == 0 {
            return error;
        }
        let message = format!("after {sent} of {total} characters, {error}");
        error.reworded(message)
    })
}

/// A line break is Enter only at the end, where it cannot send half a message.
pub(super) async fn send_keys(
    action: &Action<'_>,
    target: &Locator,
    (element, kind): (&Element, FieldKind),
    text: &str,
    sent: &AtomicUsize,
) -> Result<()> {
    let keys =
        text.char_indices().filter_map(|(at, one)| Some((at, one, Key::parse(&one.to_string())?)));
    let keys = Vec::from_iter(keys);
    let end = text.trim_end_matches('\n').len();
    for (at, (offset, character, key)) in keys.iter().enumerate() {
        let press = async {
            if at + 1 == keys.len() {
                action.commit();
            }
            action.begin_input(Duration::ZERO);
            sent.store(at + 1, Ordering::Relaxed);
            match Some(kind).filter(|_| *character == '\n' && *offset < end) {
                Some(FieldKind::Area) => keyboard::insert_text(element.session(), "\n").await,
                Some(FieldKind::Rich) => keyboard::press(element.session(), "Shift+Enter").await,
                Some(FieldKind::Editor) => editor::insert(element, "\n").await,
                _ => press_chord(element.session(), std::slice::from_ref(key)).await,
            }
        };
        // Only the first key is guarded: a page may move the focus on, as between the boxes of a code.
        if at == 0 {
            let verdict = guarded(action, element, guard_keys(), press).await?;
            verdict.require_hit(target).inspect_err(|_| sent.store(0, Ordering::Relaxed))?;
        } else {
            press.await?;
        }
    }
    Ok(())
}
