//! What a snapshot is, and its text, Markdown and JSON forms. Nothing here needs a browser.

mod alignment;
pub(crate) mod binding;
mod covered;
pub(crate) mod details;
pub(crate) mod diff;
mod diff_part;
mod diff_place;
mod diff_text;
pub(crate) mod escape;
mod json;
mod json_read;
mod legacy_json;
pub(crate) mod line;
pub(crate) mod markdown;
pub(crate) mod node;
pub(crate) mod ref_table;
pub(crate) mod refs;
pub(crate) mod render;
mod rising;
pub(crate) mod role;
pub(crate) mod search;
pub(crate) mod snapshot;
pub(crate) mod state;
pub(crate) mod successor;

/// Implements both serde traits through `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, sink: S) -> Result<S::Ok, S::Error> {
                sink.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                String::deserialize(source)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
use serde_as_text;

/// Chrome uses a DOM node's backend id as its accessibility id, and negative ids for the rest.
pub(crate) type Id = i32;
