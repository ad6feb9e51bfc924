//! Sends input events so that no key or button is left down.

use crate::cdp::Ack;
use crate::cdp::input::{
    DispatchKeyEvent, DispatchKeyEventType, DispatchMouseEvent, DispatchMouseEventType,
};
use crate::{Result, Session};

pub(super) enum InputEvent {
    Mouse(DispatchMouseEvent),
    Key(DispatchKeyEvent),
}

impl InputEvent {
    pub(super) fn send(&self, session: &Session) -> Ack {
        match self {
            Self::Mouse(event) => session.send(event.clone()),
            Self::Key(event) => session.send(event.clone()),
        }
    }

    fn lets_go(&self) -> bool {
        match self {
            Self::Mouse(event) => event.r#type == DispatchMouseEventType::MouseReleased,
            Self::Key(event) => event.r#type == DispatchKeyEventType::KeyUp,
        }
    }
}

/// Sends events without waiting between them. A mouse move awaited alone stalls in a hidden tab.
pub(super) async fn dispatch(session: &Session, events: Vec<InputEvent>) -> Result<()> {
    let calls: Vec<_> = events.iter().map(|event| event.send(session)).collect();
    let mut result = Ok(());
    for (event, call) in events.iter().zip(calls) {
        if let Err(error) = call.await {
            if event.lets_go() && !error.is_gone() {
                // Awaited, or its click would reach the page after the caller has the error.
                let _ = event.send(session).await;
            }
            result = result.and(Err(error));
        }
    }
    Ok(result?)
}

/// The events that let go of what is down. They are sent when this is dropped, unless taken first.
pub(super) struct ReleaseOnDrop {
    session: Session,
    events: Vec<InputEvent>,
}

impl ReleaseOnDrop {
    pub(super) fn new(session: &Session, events: Vec<InputEvent>) -> Self {
        Self { session: session.clone(), events }
    }

    pub(super) fn take(&mut self) -> Vec<InputEvent> {
        std::mem::take(&mut self.events)
    }
}

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        for event in &self.events {
            event.send(&self.session).forget();
        }
    }
}
