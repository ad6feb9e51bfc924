use std::fmt;

use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Format, cbor_read, json};
use crate::{Error, ErrorKind, Result};

/// serde_json's own limit, which is safe on any thread's stack.
const USUAL_DEPTH: usize = 128;
/// Chrome itself stops at 300.
const MAX_DEPTH: usize = 512;
const DEEP_STACK_BYTES: usize = 64 << 20;

/// A result or an event's parameters, still as the bytes that the browser sent.
#[derive(Clone)]
pub struct Payload {
    bytes: Bytes,
    format: Format,
}

#[derive(Deserialize)]
struct Message<T> {
    #[serde(alias = "params")]
    result: T,
}

impl Payload {
    pub(crate) fn new(bytes: Bytes, format: Format) -> Self {
        Self { bytes, format }
    }

    /// Wraps a saved message: JSON with a `result` or a `params` member.
    pub fn from_json(message: impl Into<Vec<u8>>) -> Self {
        Self::new(message.into().into(), Format::Json)
    }

    /// The size of the whole message on the wire, in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Decodes straight from the bytes. Half of a surrogate pair becomes U+FFFD.
    pub fn decode<T: DeserializeOwned + Send>(&self) -> Result<T> {
        if let Ok(value) = read(&self.bytes, self.format, USUAL_DEPTH) {
            return Ok(value);
        }
        // The message may only be deep, so the second attempt gets a stack to match.
        let mut attempt = None;
        on_deep_stack(&mut || attempt = Some(self.decode_carefully()));
        let outcome = attempt.unwrap_or_else(|| Err("the decoder could not run".to_owned()));
        outcome.map_err(|cause| Error::new(ErrorKind::Decode, format!("cannot decode {cause}")))
    }

    fn decode_carefully<T: DeserializeOwned>(&self) -> Result<T, String> {
        let bytes = match self.format {
            Format::Cbor => self.bytes.clone(),
            Format::Json if json::depth(&self.bytes) > MAX_DEPTH => {
                return Err(format!("a message nested over {MAX_DEPTH} levels"));
            }
            Format::Json => json::without_lone_surrogates(&self.bytes).into(),
        };
        if let Ok(value) = read(&bytes, self.format, MAX_DEPTH) {
            return Ok(value);
        }
        let message: Value = parse(&bytes, self.format, MAX_DEPTH)
            .map_err(|cause| format!("a malformed message: {cause}"))?;
        let empty = Value::Object(serde_json::Map::new());
        let body = message.get("result").or(message.get("params")).unwrap_or(&empty);
        serde_path_to_error::deserialize(body).map_err(|error| {
            // serde quotes the offending value, which may be a secret.
            let cause = error.inner().to_string();
            let cause = cause.rfind("expected ").map_or(&*cause, |at| &cause[at..]);
            format!("the field `{}`: {cause}", error.path())
        })
    }
}

/// Takes `dyn`, so that the thread's code is not compiled anew for each decoded type.
fn on_deep_stack(work: &mut (dyn FnMut() + Send)) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES);
        // The caller learns of a failure from the work not being done.
        let _ = thread.spawn_scoped(scope, work).map(|thread| thread.join());
    });
}

fn read<T: DeserializeOwned>(bytes: &[u8], format: Format, depth: usize) -> Result<T, String> {
    parse::<Message<T>>(bytes, format, depth).map(|message| message.result)
}

fn parse<T: DeserializeOwned>(bytes: &[u8], format: Format, depth: usize) -> Result<T, String> {
    if format == Format::Cbor {
        return T::deserialize(&mut cbor_read::Reader::new(bytes, depth))
            .map_err(|e| e.to_string());
    }
    // One pass over everything is cheaper than checking each string.
    let text = str::from_utf8(bytes).map_err(|error| error.to_string())?;
    let mut reader = serde_json::Deserializer::from_str(text);
    if depth > USUAL_DEPTH {
        reader.disable_recursion_limit();
    }
    T::deserialize(&mut reader).map_err(|error| error.to_string())
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Payload({} bytes)", self.size())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::wire::cbor_write;

    pub(crate) fn seeded() -> ProptestConfig {
        let rng_seed = RngSeed::Fixed(1);
        ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            (-(1_i64 << 50)..1 << 50).prop_map(Value::from),
            any::<i32>().prop_map(|whole| Value::from(f64::from(whole) + 0.5)),
            any::<String>().prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 32, 5, |inner| {
            let members = prop::collection::vec(("[a-zé]{0,4}", inner.clone()), 0..5);
            prop_oneof![
                prop::collection::vec(inner, 0..5).prop_map(Value::from),
                members.prop_map(|members| Value::Object(members.into_iter().collect())),
            ]
        })
    }

    fn cbor(result: &Value) -> Vec<u8> {
        cbor_write::to_vec(&json!({ "id": 1, "result": result })).unwrap()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn cbor_round_trips(value in any_json()) {
            let payload = Payload::new(cbor(&value).into(), Format::Cbor);
            prop_assert_eq!(payload.decode::<Value>().unwrap(), value);
        }

        #[test]
        fn a_message_that_is_cut_short_is_an_error(
            value in any_json(),
            cut in any::<prop::sample::Index>(),
        ) {
            let json = json!({ "id": 1, "result": value }).to_string().into_bytes();
            for (format, bytes) in [(Format::Cbor, cbor(&value)), (Format::Json, json)] {
                let truncated = Payload::new(bytes[..cut.index(bytes.len())].to_vec().into(), format);
                prop_assert!(truncated.decode::<Value>().is_err());
            }
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_are_replaced_or_skipped() {
        #[derive(Deserialize)]
        struct Kept {
            kept: String,
        }
        let mut bytes = cbor(&json!({ "kept": "M~laga", "skipped": "~".repeat(300) }));
        bytes.iter_mut().filter(|byte| **byte == b'~').for_each(|byte| *byte = 0xe1);
        let read: Kept = Payload::new(bytes.into(), Format::Cbor).decode().unwrap();
        assert_eq!(read.kept, "M\u{fffd}laga");
    }

    #[test]
    fn deep_messages_decode_up_to_the_limit() {
        let nested = |depth| format!("{{\"result\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
        assert!(Payload::from_json(nested(300)).decode::<Value>().is_ok());
        let error = Payload::from_json(nested(100_000)).decode::<Value>().unwrap_err();
        assert_eq!(error.to_string(), "cannot decode a message nested over 512 levels");
        let endless = [&[0xbf, 0x66][..], b"result", &[0x9f; 100_000]].concat();
        assert!(Payload::new(endless.into(), Format::Cbor).decode::<Value>().is_err());
    }
}
