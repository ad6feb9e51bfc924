//! Focus, keys and typing.

use serde::Deserialize;

use super::form::Checked;
use super::mouse::judge;
use super::ready::Needs;
use super::{Action, dispatch};
use crate::keys::{Key, chord_events, parse_chord};
use crate::{Error, ErrorKind, Locator, Outcome, Page, Result, Session, kit};

const MAX_TYPED_CHARS: usize = 10_000;

#[derive(Deserialize)]
struct Typing {
    secret: bool,
}

pub(super) async fn send_chord(session: &Session, keys: &[Key]) -> Result<()> {
    let events = chord_events(keys).concat();
    dispatch(session, events.into_iter().map(|event| ("Input.dispatchKeyEvent", event))).await
}

impl Page {
    /// Gives an element the keyboard focus.
    pub async fn focus(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let focus = async {
            let element = action.ready(&target, Needs::KEYS).await?.element;
            action.mark_in(&element).await?;
            let refused =
                || Error::new(ErrorKind::Refused, format!("{target} does not take the focus"));
            kit::call::<bool>(&element, "focus", &[]).await?.then_some(()).ok_or_else(refused)
        };
        action.run(focus).await
    }

    /// Presses a key or a chord where the focus is: `a`, `Enter`, `Control+Shift+Y`.
    pub async fn press(&self, chord: &str) -> Result<Outcome> {
        let keys = parse_chord(chord)?;
        let action = Action::take_turn(self).await;
        let press = async {
            action.mark_top().await?;
            send_chord(self.session(), &keys).await
        };
        action.run(press).await
    }

    /// Types into an element key by key, after what it holds. A new line is Enter. To replace a
    /// field's contents at once, use [`fill`](Self::fill).
    pub async fn type_text(&self, target: impl Into<Locator>, text: &str) -> Result<Outcome> {
        if text.chars().count() > MAX_TYPED_CHARS {
            let message = format!(
                "at most {MAX_TYPED_CHARS} characters can be typed key by key; fill the field instead"
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let text = text.replace("\r\n", "\n");
        let keys: Vec<Key> =
            text.chars().filter_map(|character| Key::parse(&character.to_string())).collect();
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let mut typed = 0;
        let work = async {
            let element = action.ready(&target, Needs::KEYS).await?.element;
            let typing =
                kit::call::<Checked<Typing>>(&element, "prepareTyping", &[]).await?.of(&target)?;
            if typing.secret {
                self.0.monitor.state().secrets.remember(&text);
            }
            // Only the first key is guarded: a page may move the focus on, as between the boxes of a code.
            for key in keys.chunks(1) {
                typed += 1;
                match typed {
                    1 => judge(
                        &target,
                        action
                            .guarded(
                                &element,
                                ("guardKeys", &[]),
                                send_chord(element.session(), key),
                            )
                            .await?,
                    )?,
                    _ => send_chord(element.session(), key).await?,
                }
            }
            Ok(())
        };
        let outcome = action.run(work).await?;
        match &outcome.dialog {
            Some(dialog) if typed < keys.len() => {
                let message = format!(
                    "a {dialog} opened after {typed} of {} characters; answer it first",
                    keys.len()
                );
                Err(Error::new(ErrorKind::Dialog, message))
            }
            _ => Ok(outcome),
        }
    }
}
