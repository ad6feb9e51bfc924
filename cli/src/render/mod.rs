//! Turns what a tool reports into text and JSON. All masking of secrets happens here.

mod answer;
pub(crate) mod escape;
mod events;
pub(crate) mod reply;
