//! Trusted mouse and keyboard input.

mod event;
pub(crate) mod keyboard;
pub(crate) mod layout;
pub(crate) mod mouse;
