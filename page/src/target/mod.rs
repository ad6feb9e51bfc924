//! Helpers for the `Target` domain: contexts, sessions, and targets that are paused at their start.

pub(crate) mod context;
pub(crate) mod used_origins;
