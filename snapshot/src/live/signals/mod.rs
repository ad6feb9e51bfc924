//! The ways in which a change shows. Each adds what it has seen to a `DirtySet`.

pub(super) mod change_log;
pub(super) mod counters;
pub(super) mod mouse_listeners;
pub(super) mod volatile;
