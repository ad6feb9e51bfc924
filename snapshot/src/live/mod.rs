//! Keeps a copy of Chrome's tree current by fetching only what may have changed.
//!
//! `changes` and `unsignalled` say what that is, and `plan` turns it into calls. All of it is pure.

pub(crate) mod changes;
pub(crate) mod limits;
pub(crate) mod plan;
pub(crate) mod unsignalled;
