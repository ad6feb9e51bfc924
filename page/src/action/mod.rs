//! Actions. Each resolves its target, waits until that is actionable and performs its input. The
//! pipeline then lets the page settle, verifies the result and reports what happened.

pub(crate) mod actionability;
pub(crate) mod answer;
pub(crate) mod click;
pub(crate) mod drag;
pub(crate) mod fill;
mod guard;
pub(crate) mod keys;
pub(crate) mod pipeline;
pub(crate) mod pointer;
mod report;
pub(crate) mod scroll;
pub(crate) mod upload;
mod verify;
