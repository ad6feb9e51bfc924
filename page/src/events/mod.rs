//! The state that the events of a tab, its frames and its workers build up.

pub(crate) mod capacity;
pub(crate) mod console;
mod event;
pub(crate) mod file_choosers;
pub(crate) mod monitor;
pub(crate) mod navigation;
pub(crate) mod network;
mod new_targets;
mod passwords;
pub(crate) mod prompts;
pub(crate) mod sessions;
pub(crate) mod tab_state;

/// A count of events, which orders them against an action's start.
pub(crate) type Tick = u64;
