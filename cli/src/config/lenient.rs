//! Deserializes settings as people write them. Variables and INI files have only text, so text
//! may stand for a number or a boolean, and either of those for text.

use std::fmt::{self, Display};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;

/// `on_unknown` gets the path of each key that `T` lacks. An error is a path and a cause.
pub(super) fn read<T: DeserializeOwned>(
    value: &Value,
    mut on_unknown: impl FnMut(String),
) -> Result<T, (String, String)> {
    // An `Option` on the way shows as a question mark.
    let mut report = |path: serde_ignored::Path<'_>| on_unknown(path.to_string().replace(".?", ""));
    serde_path_to_error::deserialize(serde_ignored::Deserializer::new(Lenient(value), &mut report))
        .map_err(|error| (error.path().to_string(), error.into_inner().0))
}

pub(super) fn parse_bool(text: &str) -> Option<bool> {
    match &*text.trim().to_ascii_lowercase() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// A scalar as text.
pub(super) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Unlike serde's own errors, it never quotes the value, which may be a secret.
#[derive(Debug)]
struct Mismatch(String);

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self(format!("expected {expected}"))
    }

    fn invalid_value(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self("the value is out of range".to_owned())
    }
}

struct Lenient<'a>(&'a Value);

impl Lenient<'_> {
    fn parse<T>(&self, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, Mismatch> {
        let parsed = text_of(self.0).and_then(|text| parse(&text));
        parsed.ok_or_else(|| Mismatch(format!("expected {expected}")))
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for Lenient<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! scalars {
    ($($method:ident: $visit:ident, $expected:literal, $parse:expr;)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            visitor.$visit(self.parse($expected, $parse)?)
        })*
    };
}

impl<'de> de::Deserializer<'de> for Lenient<'de> {
    type Error = Mismatch;

    scalars! {
        deserialize_bool: visit_bool, "true or false", parse_bool;
        deserialize_u16: visit_u64, "a whole number", |text| text.trim().parse().ok();
        deserialize_u32: visit_u64, "a whole number", |text| text.trim().parse().ok();
        deserialize_u64: visit_u64, "a whole number", |text| text.trim().parse().ok();
        deserialize_f64: visit_f64, "a number", |text| text.trim().parse().ok();
        deserialize_string: visit_string, "text", |text| Some(text.to_owned());
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(Lenient)))
            }
            Value::Object(members) => {
                let given = members.iter().filter(|(_, value)| !value.is_null());
                let entries = given.map(|(name, value)| (name.as_str(), Lenient(value)));
                visitor.visit_map(MapDeserializer::new(entries))
            }
            Value::Null => visitor.visit_unit(),
            _ => self.deserialize_string(visitor),
        }
    }

    /// Null members are left out, so whatever gets here is given.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_some(self)
    }

    /// serde would also fill the fields from a list, by position.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if !self.0.is_object() {
            return Err(Mismatch("expected an object".to_owned()));
        }
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u128 f32 char str bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map enum identifier ignored_any
    }
}
