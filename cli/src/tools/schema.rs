//! Tools' JSON Schemas, and fitting arguments to them.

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
        // Older names, such as `ref`, are accepted without being offered.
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

/// Forgives what people and models get slightly wrong: `"3"` for 3, `Right` for `right`.
pub(super) fn fit(value: &mut Value, schema: &Value) {
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    match (&mut *value, schema["type"].as_str().unwrap_or_default()) {
        (Value::Object(members), _) => {
            members.iter_mut().for_each(|(name, member)| fit(member, &schema["properties"][name]))
        }
        (Value::Array(items), _) => items.iter_mut().for_each(|item| fit(item, &schema["items"])),
        (Value::String(text), "string") => {
            let mut names =
                schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(name) = names.find(|name| name.eq_ignore_ascii_case(text.trim())) {
                *text = name.to_owned();
            }
        }
        (Value::String(text), kind @ ("number" | "boolean" | "object" | "array")) => {
            let text = if kind == "boolean" { text.to_lowercase() } else { text.clone() };
            *value = match serde_json::from_str(&text) {
                Ok(Value::Array(items)) => items.into(),
                _ if kind == "array" => [text].into(),
                Ok(parsed @ (Value::Number(_) | Value::Bool(_) | Value::Object(_))) => parsed,
                _ => return,
            };
            fit(value, schema);
        }
        (Value::Number(_) | Value::Bool(_), "string") => *value = value.to_string().into(),
        _ => {}
    }
}
