//! The few fields that say where a message goes.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Format, cbor_read, json};

#[derive(Deserialize, Default)]
pub(crate) struct Envelope<'a> {
    pub(crate) id: Option<i32>,
    #[serde(borrow, default)]
    pub(crate) method: Cow<'a, str>,
    #[serde(borrow, default, rename = "sessionId")]
    pub(crate) session: Cow<'a, str>,
    pub(crate) error: Option<Failure>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Failure {
    pub(crate) code: i64,
    pub(crate) message: String,
    pub(crate) data: serde_json::Value,
}

impl<'a> Envelope<'a> {
    pub(crate) fn parse(bytes: &'a [u8], format: Format) -> Option<Self> {
        if format == Format::Cbor {
            return Self::deserialize(&mut cbor_read::Reader::new(bytes, 8)).ok();
        }
        if let Some(id) = successful_reply_id(bytes) {
            return Some(Self { id: Some(id), ..Self::default() });
        }
        serde_json::from_slice(bytes).ok().or_else(|| {
            let mended = json::without_lone_surrogates(bytes);
            let Envelope { id, method, session, error } = serde_json::from_slice(&mended).ok()?;
            let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
            Some(Self { id, method: own(method), session: own(session), error })
        })
    }
}

/// Chrome starts every success with `{"id":N,"result":`, so a huge reply needs no scan.
fn successful_reply_id(bytes: &[u8]) -> Option<i32> {
    let rest = bytes.strip_prefix(br#"{"id":"#)?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    rest.starts_with(br#","result":"#).then(|| str::from_utf8(digits).ok()?.parse().ok())?
}
