//! Keeps a copy of a document's tree current by fetching only what may have changed.
//!
//! `signals` say what that is, `plan` turns it into calls, and `read` goes round until all is
//! quiet. `tracker` knows how far the copy can be trusted, and `audit` checks it against a full read.

pub(crate) mod audit;
mod fetch;
mod plan;
pub(crate) mod read;
mod signals;
pub(crate) mod tracker;
