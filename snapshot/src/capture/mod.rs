//! Reading a tab's documents: whole, live or in part.

mod caretaker;
pub(crate) mod document;
mod frame_cache;
mod full;
pub(crate) mod lens;
mod long_text;
pub(crate) mod options;
mod partial;
mod reader;
mod resolve;
