//! Actions. Each resolves its target, waits until that is actionable and performs its input. The
//! pipeline then lets the page settle, verifies the result and reports what happened.

pub(crate) mod actionability;
mod calendar;
mod cell;
pub(crate) mod click;
pub(crate) mod dialog;
pub(crate) mod drag;
mod drawn_rows;
mod drop_down;
mod editor;
pub(crate) mod files;
pub(crate) mod fill;
mod guard;
mod held_drag;
mod input_mask;
pub(crate) mod keys;
mod nudge;
mod outcome;
pub(crate) mod pipeline;
pub(crate) mod pointer;
mod precondition;
pub(crate) mod rows;
pub(crate) mod scroll;
mod scrollback;
pub(crate) mod select;
mod slider;
pub(crate) mod text_part;
pub(crate) mod toggle;
pub(crate) mod upload;
mod verify;
