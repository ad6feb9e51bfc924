//! Reads what a script returned or threw.

use axref_client::{Payload, Value, json};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::script::{WithNodes, lone_function};
use crate::cdp::runtime::{
    ExceptionDetails, RemoteObject, SerializationOptions, SerializationOptionsSerialization,
};
use crate::model::Id;
use crate::{Error, ErrorKind, Result, quote};

const MAX_EXCEPTION_CHARS: usize = 2000;

/// A JavaScript function that turns a result into what JSON can hold.
pub fn to_json() -> String {
    let to_json = lone_function(include_str!("../js/to_json.js"));
    let refusal = "if (error?.axrefUnsendable) return error; throw error;";
    format!("(result) => {{ try {{ return ({to_json})(result); }} catch (error) {{ {refusal} }} }}")
}

/// The value of a result that has been through [`to_json`], or a message on why it has none.
/// `digits` is the protocol's `unserializableValue`, which can then only be -0 or a big integer.
pub fn json_value(value: Option<Value>, digits: Option<&str>) -> Result<Value, String> {
    if let Some(digits) = digits.map(|digits| digits.trim_end_matches('n')) {
        let signed = digits.parse::<i64>().map(Value::from);
        let number = signed.or_else(|_| digits.parse::<u64>().map(Value::from));
        return Ok(number.unwrap_or_else(|_| digits.into()));
    }
    let value = value.unwrap_or_default();
    let Some(what) = value["axrefUnsendable"].as_str() else { return Ok(value) };
    let what: String = what.chars().filter(|one| !one.is_control()).take(200).collect();
    Err(format!("the script ran, but its result holds {what}; return only the parts that you need"))
}

/// Has the nodes in an array sent with their backend ids, and nothing of their contents.
pub(super) fn with_node_ids() -> SerializationOptions {
    let shallow = [("maxNodeDepth", json!(0)), ("includeShadowTree", json!("none"))];
    let shallow: serde_json::Map<_, _> =
        shallow.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    SerializationOptions::new(SerializationOptionsSerialization::Deep)
        .max_depth(2)
        .additional_parameters(shallow)
}

pub(super) fn thrown(details: ExceptionDetails) -> Error {
    let text = match details.exception {
        Some(RemoteObject { description: Some(text), .. }) => text,
        Some(RemoteObject { value: Some(value), .. }) => value.to_string(),
        _ => details.text,
    };
    let text: String = text.chars().take(MAX_EXCEPTION_CHARS).collect();
    Error::new(ErrorKind::Script, format!("the script threw {}", quote(&text)))
}

pub(super) fn decode<T: DeserializeOwned>(result: RemoteObject) -> Result<T> {
    let value = json_value(result.value, result.unserializable_value.as_deref());
    serde_json::from_value(value.map_err(|why| Error::new(ErrorKind::Script, why))?).map_err(|_| {
        // serde's own message quotes the value, which may be a secret.
        let wanted = std::any::type_name::<T>();
        Error::new(ErrorKind::Script, format!("the script's result is not a {wanted}"))
    })
}

pub(super) fn holds_nodes(array: &RemoteObject) -> bool {
    let items = array.deep_serialized_value.as_ref().and_then(|deep| deep.value.as_ref());
    let items = items.and_then(Value::as_array);
    items.is_some_and(|items| items.iter().any(|item| item["type"] == "node"))
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct NodeInfo {
    pub(super) backend_node_id: Id,
    pub(super) loader_id: String,
    /// The frame that it holds.
    pub(super) frame_id: Option<String>,
}

pub(super) fn decode_with_node_infos<T: DeserializeOwned + Send>(
    array: RemoteObject,
) -> Result<(T, Vec<NodeInfo>)> {
    let mut items = items(array);
    let Some(Value::String(json)) = items.next() else { return Err(Error::navigated()) };
    let nodes = items.map(|node| serde_json::from_value(node).unwrap_or_default());
    Ok((Payload::from_json(json).decode()?, nodes.collect()))
}

pub(super) fn decode_with_nodes<T: DeserializeOwned + Send>(
    array: RemoteObject,
) -> Result<WithNodes<T>> {
    let (value, nodes) = decode_with_node_infos(array)?;
    Ok(WithNodes { value, nodes: nodes.iter().map(|node| node.backend_node_id).collect() })
}

/// The protocol gives deeply serialized values no type. They follow WebDriver BiDi's format.
fn items(array: RemoteObject) -> impl Iterator<Item = Value> {
    let items = match array.deep_serialized_value.and_then(|deep| deep.value) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    };
    items.into_iter().map(|mut item| item.get_mut("value").map(Value::take).unwrap_or_default())
}
