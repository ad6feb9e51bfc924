//! What a snapshot is, and its text and JSON forms. Nothing here needs a browser.

pub(crate) mod diff;
pub(crate) mod escape;
mod json;
pub(crate) mod line;
pub(crate) mod node;
pub(crate) mod ref_table;
pub(crate) mod refs;
pub(crate) mod render;
pub(crate) mod role;
pub(crate) mod search;
pub(crate) mod snapshot;
pub(crate) mod state;

/// Chrome uses a DOM node's backend id as its accessibility id, and negative ids for the rest.
pub(crate) type Id = i32;
