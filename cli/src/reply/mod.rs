//! Turns what a tool reports into text and JSON. All masking of secrets happens here.

pub(crate) mod answer;
pub(crate) mod arguments;
mod contents;
pub(crate) mod escape;
mod events;
pub(crate) mod render;
pub(crate) mod report;
