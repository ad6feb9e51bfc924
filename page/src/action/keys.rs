//! Focus, keys and typing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;

use super::actionability::{Actionability, ready};
use super::fill::Checked;
use super::guard::{guard_keys, guarded};
use super::pipeline::Action;
use crate::input::keyboard::press_chord;
use crate::input::layout::{Key, parse_chord};
use crate::script::PAGE_SCRIPT;
use crate::{Error, ErrorKind, Locator, Outcome, Result};

const MAX_TYPED_CHARS: usize = 10_000;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Says whether it took the focus.
    fn focus_field() -> bool = focusField;
    fn prepare_typing() -> Checked<Typing> = prepareTyping;
}

#[derive(Deserialize)]
struct Typing {
    secret: bool,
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

pub(crate) async fn press(action: &Action<'_>, chord: &str) -> Result<()> {
    let keys = parse_chord(chord)?;
    action.mark_start_in_top_document().await?;
    action.commit();
    press_chord(action.tab().session(), &keys).await
}

pub(crate) async fn type_text(
    action: &Action<'_>,
    target: &Locator,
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
    let result = action.run(send_keys(action, target, &text, &sent)).await;
    let sent = sent.into_inner();
    result.map_err(|error| {
        if sent == 0 {
            return error;
        }
        let message = format!("after {sent} of {total} characters, {error}");
        error.reworded(message)
    })
}

async fn send_keys(
    action: &Action<'_>,
    target: &Locator,
    text: &str,
    sent: &AtomicUsize,
) -> Result<()> {
    let keys: Vec<Key> = text.chars().filter_map(|one| Key::parse(&one.to_string())).collect();
    let element = ready(action, target, Actionability::KEYS).await?.element;
    if element.run(prepare_typing()).await?.of(target)?.secret {
        action.tab().redactor().add_password(text);
    }
    for (at, key) in keys.chunks(1).enumerate() {
        let press = async {
            if at + 1 == keys.len() {
                action.commit();
            }
            action.begin_input(Duration::ZERO);
            sent.store(at + 1, Ordering::Relaxed);
            press_chord(element.session(), key).await
        };
        // Only the first key is guarded: a page may move the focus on, as between the boxes of a code.
        if at == 0 {
            let verdict = guarded(action, &element, guard_keys(), press).await?;
            verdict.require_hit(target).inspect_err(|_| sent.store(0, Ordering::Relaxed))?;
        } else {
            press.await?;
        }
    }
    Ok(())
}
