//! Whatever bytes arrive, the readers neither panic nor disagree with each other.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Envelope, Format, Payload, cbor_read, cbor_write, json};

fn messages() -> [Value; 3] {
    [
        json!({ "id": 7, "result": { "nodes": [{ "name": "é😀", "box": [1.5, -300, null, true] }] } }),
        json!({ "method": "Page.loadEventFired", "params": { "timestamp": 1e300 }, "sessionId": "AB" }),
        json!({ "id": 70000, "error": { "code": -32000, "message": "No node", "data": "x".repeat(30) } }),
    ]
}

fn cbor_messages() -> Vec<Vec<u8>> {
    let mut all = messages().map(|message| cbor_write::to_vec(&message).unwrap()).to_vec();
    // Chrome also sends what we never write: UTF-16 text, tagged bytes and NaN.
    all.push(
        b"\xbf\x66result\x9f\x44a\0\x00\xd8\xd6\x42\x01\x02\xfb\x7f\xf8\0\0\0\0\0\0\xff\xff".into(),
    );
    all
}

fn read_cbor(bytes: &[u8]) -> Option<Value> {
    Value::deserialize(&mut cbor_read::Reader::new(bytes, 64)).ok()
}

/// We write a large integer as a double, as Chrome does.
fn with_doubles(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(with_doubles).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.clone(), with_doubles(member))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn fuzz_cbor() {
    axref_fuzz::bytes(&cbor_messages(), |bytes| {
        let _ = Option::<IgnoredAny>::deserialize(&mut cbor_read::Reader::new(bytes, 64));
        if let Err(error) = Payload::new(bytes.to_vec().into(), Format::Cbor).decode::<Value>() {
            assert!(!error.to_string().contains("could not run"), "the decoder panicked");
        }
        let Some(value) = read_cbor(bytes) else { return false };
        let again = read_cbor(&cbor_write::to_vec(&value).unwrap()).unwrap();
        assert_eq!(with_doubles(&again), with_doubles(&value));
        true
    });
}

#[test]
fn fuzz_the_cbor_envelope() {
    axref_fuzz::bytes(&cbor_messages(), |bytes| Envelope::parse(bytes, Format::Cbor).is_some());
}

#[test]
fn fuzz_the_json_envelope() {
    let mut samples = messages().map(|message| message.to_string().into_bytes()).to_vec();
    samples.push(br#"{"method":"Log.\ud83d","params":["\ud83d\ude00\\udc00"]}"#.into());
    axref_fuzz::bytes(&samples, |bytes| {
        let quick = Envelope::parse(bytes, Format::Json);
        if let Ok(plain) = serde_json::from_slice::<Envelope<'_>>(bytes) {
            assert_eq!(quick.as_ref().unwrap().id, plain.id);
        }
        if serde_json::from_slice::<Value>(bytes).is_ok() {
            assert_eq!(json::without_lone_surrogates(bytes), bytes);
        }
        quick.is_some()
    });
}
