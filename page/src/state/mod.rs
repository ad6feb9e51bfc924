//! What the events of a tab, its frames and its workers have told so far.

pub(crate) mod console;
mod events;
pub(crate) mod monitor;
pub(crate) mod navigation;
pub(crate) mod network;
pub(crate) mod prompts;
pub(crate) mod sessions;
mod spawned;
pub(crate) mod tab_state;

/// A count of events, which orders them against an action's start.
pub(crate) type Tick = u64;
