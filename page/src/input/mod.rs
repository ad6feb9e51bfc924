//! Trusted mouse and keyboard input.

mod event;
pub(crate) mod keyboard;
pub(crate) mod layout;
pub(crate) mod mouse;

use std::sync::atomic::{AtomicBool, Ordering};

use self::mouse::Mouse;
use crate::cdp::emulation;
use crate::{Result, Session};

/// A tab's input devices. What they hold down is let go when they are dropped.
pub(crate) struct Input {
    tab: Session,
    mouse: Mouse,
    is_awake: AtomicBool,
}

impl Input {
    pub(crate) fn new(tab: Session) -> Self {
        Self { mouse: Mouse::new(tab.clone()), tab, is_awake: false.into() }
    }

    pub(crate) fn mouse(&self) -> &Mouse {
        &self.mouse
    }

    /// A tab that believes it is hidden draws no frames and fires no focus events.
    pub(crate) async fn wake(&self) -> Result<()> {
        if !self.is_awake.load(Ordering::Relaxed) {
            self.tab.send(emulation::SetFocusEmulationEnabled::new(true)).await?;
            self.is_awake.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
