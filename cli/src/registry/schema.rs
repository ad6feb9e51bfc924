//! Tools' JSON Schemas.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A whole number. Its schema says `number`, as Playwright MCP's do.
#[derive(Debug, Clone, Copy, JsonSchema)]
#[schemars(with = "f64", description = "")]
pub(crate) struct Count(pub(crate) usize);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(source)?;
        if number < 0.0 || number.fract() != 0.0 {
            return Err(serde::de::Error::custom(format!(
                "{number} is not a whole number from 0 up"
            )));
        }
        Ok(Self(number as usize))
    }
}

impl Count {
    pub(crate) fn narrow<T: TryFrom<usize>>(self) -> crate::Result<T> {
        T::try_from(self.0).map_err(|_| crate::Error::invalid(format!("{} is too large", self.0)))
    }
}

/// A model pays for every token of a schema, so this leaves out what tells it nothing.
pub(super) fn of<T: JsonSchema>() -> Value {
    let slim = RecursiveTransform(|schema: &mut Schema| {
        for noise in ["title", "format", "$schema", "default"] {
            schema.remove(noise);
        }
        if let Some(Value::Array(types)) = schema.get("type").cloned() {
            schema.insert("type".into(), types.into_iter().next().unwrap_or_default());
            schema
                .get_mut("enum")
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|names| names.retain(Value::is_string));
        }
        if let Some(Value::String(text)) = schema.get_mut("description") {
            *text = text.replace('\n', " ");
        }
        // Other arguments are accepted: older names such as `ref`, and unknown ones, to be ignored.
        schema.ensure_object().retain(|name, value| {
            !(name == "additionalProperties" && *value == false || *value == "")
        });
    });
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(slim);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.ensure_object().entry("properties").or_insert_with(|| serde_json::json!({}));
    schema.to_value()
}
