//! Reading a tab's documents: whole, live or in part.

pub(crate) mod document;
mod dom_copy;
mod facts_copy;
mod fetch;
pub(crate) mod lens;
mod listener_copy;
pub(crate) mod options;
mod plain;
mod reading;
mod resolve;
mod standard;
pub(crate) mod target;
mod tree_copy;
