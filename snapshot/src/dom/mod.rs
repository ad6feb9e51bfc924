//! The table of the DOM that `js/collect.js` sends, and what is asked beside it. All of it is pure.

pub(crate) mod decode;
pub(crate) mod geometry;
pub(crate) mod listeners;
pub(crate) mod row;
pub(crate) mod state;
pub(crate) mod style;
pub(crate) mod table;
pub(crate) mod text;
mod update;

/// The script's number for a row. A node that is moved gets a new one, and keeps its backend id.
pub(crate) type Key = u32;
