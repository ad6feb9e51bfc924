//! Presses keys where the focus is.

use super::event::{InputEvent, ReleaseOnDrop, dispatch};
use super::layout::{Key, parse_chord};
use crate::cdp::input::{DispatchKeyEvent, DispatchKeyEventType, InsertText};
use crate::cdp::runtime::Evaluate;
use crate::snapshot::internal::named;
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

/// The keys on the system that the page takes itself to be on, by which its editors go.
pub(super) async fn as_the_page_expects(session: &Session, keys: &[Key]) -> Result<Vec<Key>> {
    if !keys.iter().any(Key::depends_on_the_system) {
        return Ok(keys.to_vec());
    }
    let agent =
        session.send(Evaluate::new(named("call", "navigator.userAgent"))).await?.result.value;
    let is_mac = agent.is_some_and(|agent| agent.to_string().contains("Mac OS X"));
    Ok(keys.iter().cloned().map(|key| if is_mac { key.on_mac() } else { key }).collect())
}

pub(crate) async fn press_chord(session: &Session, keys: &[Key]) -> Result<()> {
    let keys = &as_the_page_expects(session, keys).await?;
    let mut events = presses(keys);
    events.extend(releases(keys));
    dispatch(session, events).await
}

pub(crate) async fn press(session: &Session, chord: &str) -> Result<()> {
    press_chord(session, &parse_chord(chord)?).await
}

/// Enters text at once, as a paste or an input method does.
pub(crate) async fn insert_text(session: &Session, text: &str) -> Result<()> {
    session.send(InsertText::new(text)).await?;
    Ok(())
}

/// Lets go of no key in particular, as a keyboard on a screen does after its text.
pub(crate) async fn release_any(session: &Session) -> Result<()> {
    session.send(DispatchKeyEvent::new(DispatchKeyEventType::KeyUp).key("Unidentified")).await?;
    Ok(())
}

/// Presses a chord so many times, without waiting between them.
pub(crate) async fn press_times(session: &Session, chord: &str, times: usize) -> Result<()> {
    let keys = parse_chord(chord)?;
    let once = || presses(&keys).into_iter().chain(releases(&keys));
    dispatch(session, (0..times).flat_map(|_| once()).collect()).await
}

/// A key that is kept down, and repeats when told to. Dropping it lets go.
pub(crate) struct HeldKey {
    session: Session,
    key: [Key; 1],
    release: ReleaseOnDrop,
}

impl HeldKey {
    pub(crate) fn new(session: &Session, key: Key) -> Self {
        Self {
            session: session.clone(),
            key: [key],
            release: ReleaseOnDrop::new(session, Vec::new()),
        }
    }

    pub(crate) async fn repeat(&mut self, times: usize) -> Result<()> {
        self.release.take();
        self.release = ReleaseOnDrop::new(&self.session, releases(&self.key));
        dispatch(&self.session, (0..times).flat_map(|_| presses(&self.key)).collect()).await
    }

    pub(crate) async fn release(mut self) -> Result<()> {
        dispatch(&self.session, self.release.take()).await
    }
}
