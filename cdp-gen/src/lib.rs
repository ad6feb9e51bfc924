//! Turns the Chrome DevTools Protocol JSON into Rust. `axref-cdp-types` runs it from `build.rs`.
//!
//! The JSON is read into an [`Api`], merged into the ledger of everything published so far, and
//! emitted. Merging only ever adds, which is why a newer protocol cannot break a user's build.

mod docs;
mod emit;
mod emit_subset;
mod ledger;
mod merge;
mod model;
mod names;
mod pdl;
mod spec;
mod subset;

pub use model::Api;

/// Why the protocol could not be read, merged or emitted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T> = std::result::Result<T, Error>;
