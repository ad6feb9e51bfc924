//! Makes untrusted text safe to print.

use axref_page::snapshot::quote;

/// Untrusted text on one line of ours: as it is where that is safe, and else quoted.
pub(crate) fn inline(text: &str) -> String {
    let quoted = quote(text);
    let needs_quotes = quoted.replace("\\\"", "\"").replace("\\\\", "\\").len() > text.len() + 2;
    if needs_quotes || text.starts_with(['#', '-', '`']) { quoted } else { text.to_owned() }
}

/// A Markdown link, which no text in it can end early or follow with another.
pub(crate) fn link(label: &str, address: &str) -> String {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let label = inline(label);
    let label =
        if label.contains(['[', ']']) || label.ends_with('\\') { escape(&label) } else { label };
    format!("[{label}]({})", inline(address).replace("](", "]\\("))
}

/// JSON on one line. serde leaves a few characters bare that a terminal would act on.
pub(crate) fn json_text(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    let is_active = |c: char| c.is_control() || ('\u{2028}'..='\u{202e}').contains(&c);
    if !text.contains(is_active) {
        return text;
    }
    text.chars()
        .map(|c| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() })
        .collect()
}
