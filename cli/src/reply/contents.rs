//! The text of all that an editor or a list holds.

use serde_json::Value;

use super::escape::inline;

/// From the JSON of [`Contents`](axref_page::Contents), which has been masked.
pub(super) fn text_of(contents: &Value) -> String {
    if let Some(text) = contents.as_str() {
        // No line of it can end a fence that is longer than any of its own.
        let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let text = text.replace(|it: char| it.is_control() && !"\n\t".contains(it), "\u{fffd}");
        return format!("{fence}\n{text}\n{fence}");
    }
    let line = |cells: &Value| {
        let cells = cells.as_array().into_iter().flatten().filter_map(Value::as_str);
        String::from_iter(cells.map(|cell| format!("| {} ", inline(cell).replace('|', "\\|"))))
            + "|"
    };
    let rows = contents["rows"].as_array().map_or(&[][..], Vec::as_slice);
    let mut lines = vec![match contents["missing"].as_str() {
        Some(missing) => format!("{} rows, which is not all: {missing}\n", rows.len()),
        None => format!("All {} rows\n", rows.len()),
    }];
    if let Some(header) = contents["header"].as_array().filter(|cells| !cells.is_empty()) {
        lines.extend([line(&contents["header"]), "|---".repeat(header.len()) + "|"]);
    }
    lines.extend(rows.iter().map(line));
    lines.join("\n")
}
