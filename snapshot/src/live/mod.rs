//! Keeps a copy of a document's tree current by fetching only what has changed.

mod change_log;
mod dirty_set;
pub(crate) mod flush_trial;
mod shadow_hosts;
pub(crate) mod tracking;
