//! Downloads: what a tab has begun, how each has ended, and where its file is.

mod file;
mod listener;
pub(crate) mod log;
pub(crate) mod tab_downloads;
pub(crate) mod watcher;
