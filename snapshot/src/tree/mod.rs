//! From Chrome's accessibility nodes and the DOM's facts to a snapshot's lines. All of it is pure.

pub(crate) mod ax_tree;
pub(crate) mod build;
mod corrected;
mod dotted;
pub(crate) mod join_frames;
pub(crate) mod pending_node;
mod prune;
pub(crate) mod region;
mod states;
#[cfg(test)]
mod tests;
mod text_run;
pub(crate) mod tree_builder;
