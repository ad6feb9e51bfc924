//! Decides what the DOM tells that Chrome's tree does not. All of it is pure.

mod aria_hidden;
mod clickable;
mod context;
pub(crate) mod found;
mod hints;
pub(crate) mod identity;
mod labels;
mod order;
mod row_list;
mod row_marks;
pub(crate) mod row_reuse;
mod spacing;
mod stand_ins;
mod states;
mod visibility;
pub(crate) mod walk;
