//! Turns what a tool reports into text and JSON. All masking of secrets happens here.

mod answer;
pub(crate) mod escape;
pub(crate) mod reply;
