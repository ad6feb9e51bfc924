//! The means of asking one document: its session, its isolated world and the script in there.

pub(crate) mod ax_calls;
pub(crate) mod closed_roots;
pub(crate) mod counters;
pub(crate) mod element;
pub(crate) mod greeting;
pub(crate) mod hit_test;
pub(crate) mod isolated_world;
pub(crate) mod remote_value;
pub(crate) mod script;
