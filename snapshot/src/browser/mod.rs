//! The means of asking one document: its session, its isolated world and the script in there.

pub(crate) mod ax_calls;
pub(crate) mod closed_roots;
pub(crate) mod dom_scan;
pub(crate) mod element;
pub(crate) mod isolated_world;
pub(crate) mod lazy_content;
pub(crate) mod listeners;
mod remote_value;
pub(crate) mod script;
pub(crate) mod size;
