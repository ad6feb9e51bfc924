//! Messages as bytes, in JSON or in Chrome's CBOR.

mod cbor_read;
mod cbor_write;
mod envelope;
#[cfg(test)]
mod fuzz;
pub(crate) mod json;
mod payload;

pub(crate) use envelope::Envelope;
pub use payload::Payload;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Json,
    Cbor,
}

/// Every CBOR message starts with this, followed by its length in four bytes.
pub(crate) const CBOR_ENVELOPE: [u8; 3] = [0xd8, 0x18, 0x5a];

#[derive(Serialize)]
pub(crate) struct Request<'a, P: ?Sized> {
    pub(crate) id: i32,
    pub(crate) method: &'a str,
    pub(crate) params: &'a P,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<&'a str>,
}

impl<P: Serialize + ?Sized> Request<'_, P> {
    pub(crate) fn encode(&self, format: Format) -> serde_json::Result<Vec<u8>> {
        match format {
            Format::Json => serde_json::to_vec(self),
            Format::Cbor => cbor_write::to_vec(&serde_json::to_value(self)?),
        }
    }
}
