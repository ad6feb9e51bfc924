//! The Chrome DevTools Protocol JSON, from the npm package `devtools-protocol`.
//!
//! This is a crate so that the files travel with the packages that are generated from them.

/// The release of `devtools-protocol` that the JSON comes from.
pub const VERSION: &str = include_str!("VERSION").trim_ascii();

/// The domains that the browser implements.
pub const BROWSER: &str = include_str!("browser_protocol.json");

/// The domains that the JavaScript engine implements.
pub const JS: &str = include_str!("js_protocol.json");

#[doc(hidden)]
pub const CORRECTIONS: &str = include_str!("corrections.json");

#[doc(hidden)]
pub const LEDGER: &str = include_str!("ledger.txt");
