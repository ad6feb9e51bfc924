//! Every Chrome DevTools Protocol domain as Rust types, generated from the spec at build time.
//!
//! Each domain is a module behind a feature of the same name (`page`, `dom-snapshot`, ...), which
//! also brings the types that it reaches in other domains. `full` turns on all of them.
//!
//! A command's constructor takes its required parameters, and a setter adds each optional one:
//!
//! ```
//! # #[cfg(feature = "page")] {
//! use axref_cdp_types::{Command, page};
//!
//! let command = page::Navigate::new("https://example.com").referrer("https://example.org");
//! assert_eq!(page::Navigate::METHOD, "Page.navigate");
//! assert_eq!(serde_json::to_value(&command).unwrap()["referrer"], "https://example.org");
//! # }
//! ```
//!
//! The types accept other versions of Chrome: unknown fields are ignored, an unknown enum value is
//! kept as `Unrecognized`, and a missing required field reads as its type's default.

#[macro_use]
mod macros;
mod binary;
mod number;

pub use binary::Binary;
#[allow(unused_imports, unreachable_pub, reason = "it is empty when no domain is on")]
pub use domains::*;

#[allow(deprecated, clippy::all, rustdoc::bare_urls, reason = "it follows the protocol")]
mod domains {
    include!(concat!(env!("OUT_DIR"), "/domains.rs"));
}

/// The release of the npm package `devtools-protocol` that these types were generated from.
pub const PROTOCOL_VERSION: &str = env!("AXREF_PROTOCOL_VERSION");

/// The parameters of a command, tied to its result. Implement it for a method that the spec lacks.
pub trait Command: serde::Serialize {
    /// The name on the wire, such as `Page.navigate`.
    const METHOD: &'static str;
    /// What the browser answers.
    type Response: serde::de::DeserializeOwned + Send;
}

/// The parameters of an event.
pub trait Event: serde::de::DeserializeOwned + Send {
    /// The name on the wire, such as `Page.loadEventFired`.
    const METHOD: &'static str;
}
