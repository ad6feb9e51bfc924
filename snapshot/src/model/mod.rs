//! What a snapshot is, and its text, Markdown and JSON forms. Nothing here needs a browser.

pub(crate) mod details;
pub(crate) mod diff;
mod diff_text;
pub(crate) mod escape;
mod json;
pub(crate) mod line;
pub(crate) mod markdown;
pub(crate) mod node;
pub(crate) mod ref_table;
pub(crate) mod refs;
pub(crate) mod render;
pub(crate) mod role;
pub(crate) mod search;
pub(crate) mod snapshot;
pub(crate) mod state;
pub(crate) mod successor;

/// Chrome uses a DOM node's backend id as its accessibility id, and negative ids for the rest.
pub(crate) type Id = i32;
