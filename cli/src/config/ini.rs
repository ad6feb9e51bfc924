//! Reads the INI form of the configuration file.

use axref_page::snapshot::quote;
use serde_json::{Map, Value};

/// Keys are paths, such as `browser.isolated`, and `key[]` adds to a list. Every value is text.
pub(super) fn parse(text: &str) -> Result<Value, String> {
    let ini = ini::Ini::load_from_str_noescape(text)
        .map_err(|error| format!("line {} is neither JSON nor INI", error.line))?;
    let mut config = Value::from(Map::new());
    for (section, entries) in &ini {
        for (key, text) in entries {
            let list = key.strip_suffix("[]");
            let key = list.unwrap_or(key);
            let mut place = &mut config;
            for part in section.into_iter().chain([key]).flat_map(|path| path.split('.')) {
                if !place.is_null() && !place.is_object() {
                    return Err(format!("{} lies inside another key's value", quote(key)));
                }
                place = &mut place[part];
            }
            match place {
                Value::Array(items) if list.is_some() => items.push(text.into()),
                _ if list.is_some() => *place = [text].into(),
                _ => *place = text.into(),
            }
        }
    }
    Ok(config)
}
