//! Presses keys where the focus is.

use super::event::{InputEvent, dispatch};
use super::layout::Key;
use crate::cdp::input::InsertText;
use crate::{Result, Session};

/// The modifier bits of these keys together.
pub(super) fn modifiers_of(keys: &[Key]) -> u8 {
    keys.iter().fold(0, |held, key| held | key.bit())
}

/// Presses the keys in order.
pub(super) fn presses(keys: &[Key]) -> Vec<InputEvent> {
    let press = |(at, key): (usize, &Key)| key.event(true, modifiers_of(&keys[..=at]));
    keys.iter().enumerate().map(press).map(InputEvent::Key).collect()
}

/// Releases them in reverse.
pub(super) fn releases(keys: &[Key]) -> Vec<InputEvent> {
    let release = |(at, key): (usize, &Key)| key.event(false, modifiers_of(&keys[..at]));
    keys.iter().enumerate().rev().map(release).map(InputEvent::Key).collect()
}

pub(crate) async fn press_chord(session: &Session, keys: &[Key]) -> Result<()> {
    let mut events = presses(keys);
    events.extend(releases(keys));
    dispatch(session, events).await
}

/// Enters text at once, as a paste or an input method does.
pub(crate) async fn insert_text(session: &Session, text: &str) -> Result<()> {
    session.send(InsertText::new(text)).await?;
    Ok(())
}
