//! Writes Chrome's CBOR: 32-bit integers, doubles, and containers inside length envelopes.

use std::convert::Infallible;

use minicbor::Encoder;
use minicbor::encode::Error;
use serde_json::Value;

use super::CBOR_ENVELOPE;

pub(super) fn to_vec(value: &Value) -> serde_json::Result<Vec<u8>> {
    let mut encoder = Encoder::new(Vec::new());
    write(&mut encoder, value).map_err(serde::ser::Error::custom)?;
    Ok(encoder.into_writer())
}

fn write(encoder: &mut Encoder<Vec<u8>>, value: &Value) -> Result<(), Error<Infallible>> {
    match value {
        Value::Null => encoder.null().map(drop),
        Value::Bool(flag) => encoder.bool(*flag).map(drop),
        Value::String(text) => encoder.str(text).map(drop),
        Value::Number(number) => match number.as_f64().unwrap_or_default() {
            number if f64::from(number as i32) == number => encoder.i32(number as i32).map(drop),
            number => encoder.f64(number).map(drop),
        },
        Value::Array(items) => enveloped(encoder, |encoder| {
            encoder.begin_array()?;
            items.iter().try_for_each(|item| write(encoder, item))
        }),
        Value::Object(members) => enveloped(encoder, |encoder| {
            encoder.begin_map()?;
            members.iter().try_for_each(|(key, member)| write(encoder.str(key)?, member))
        }),
    }
}

fn enveloped(
    encoder: &mut Encoder<Vec<u8>>,
    contents: impl FnOnce(&mut Encoder<Vec<u8>>) -> Result<(), Error<Infallible>>,
) -> Result<(), Error<Infallible>> {
    encoder.writer_mut().extend(CBOR_ENVELOPE.iter().chain(&[0; 4]));
    let start = encoder.writer().len();
    contents(encoder)?;
    let bytes = encoder.end()?.writer_mut();
    let length = u32::try_from(bytes.len() - start).map_err(Error::message)?;
    bytes[start - 4..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}
