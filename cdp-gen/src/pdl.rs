//! Finds the binary fields in PDL, the indented source format of the protocol.

/// The `Domain.item.field` path of each field that holds bytes.
pub(crate) fn binary_fields(text: &str) -> Vec<String> {
    let mut domain = "";
    let mut item = "";
    let mut found = Vec::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let words: Vec<&str> = line.split_whitespace().collect();
        match (line.len() - line.trim_start().len(), words.as_slice()) {
            (0, [.., "domain", name]) => domain = name,
            (2, [.., "command" | "event", name] | [.., "type", name, "extends", _]) => item = name,
            (6, [.., "binary", field]) => found.push(format!("{domain}.{item}.{field}")),
            _ => {}
        }
    }
    found
}
