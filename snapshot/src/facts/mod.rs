//! Decides what the DOM tells that Chrome's tree does not. All of it is pure.

mod aria;
mod aria_hidden;
mod clickable;
mod context;
mod format;
pub(crate) mod found;
mod hints;
pub(crate) mod identity;
mod labels;
pub(crate) mod lines;
mod order;
mod partial;
pub(crate) mod record;
pub(crate) mod scripts;
mod spacing;
mod stand_ins;
mod states;
mod unseen;
mod visibility;
pub(crate) mod walk;
