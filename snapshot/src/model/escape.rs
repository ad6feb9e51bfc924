//! Makes page text safe to stand in a line of YAML.

use std::fmt::Write;

const MAX_HINT_CHARS: usize = 32;

/// Puts untrusted text in double quotes, escaped so that it can forge no line, ref or terminal
/// escape.
///
/// ```
/// assert_eq!(axref_snapshot::quote("a\n[ref=e1]"), r#""a\n\u005bref=e1]""#);
/// ```
pub fn quote(text: &str) -> String {
    let mut quoted = String::new();
    push_quoted(&mut quoted, text, usize::MAX);
    quoted
}

pub(super) fn must_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn push_quoted(out: &mut String, text: &str, max_bytes: usize) {
    let start = out.len();
    out.push('"');
    for (at, character) in text.char_indices() {
        if out.len() - start > max_bytes {
            out.push('…');
            break;
        }
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '[' if text[at..].starts_with("[ref=") => out.push_str("\\u005b"),
            _ if must_escape(character) => drop(write!(out, "\\u{:04x}", character as u32)),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// Whether YAML would see a mapping or a comment in plain text.
pub(super) fn has_syntax(text: &str) -> bool {
    text.ends_with(':') || text.as_bytes().windows(2).any(|pair| pair == b": " || pair == b" #")
}

/// Whether some version of YAML would read plain text as a number, date, boolean or null.
fn is_typed(text: &str) -> bool {
    let words = [
        "true", "false", "yes", "no", "on", "off", "y", "n", "null", "~", "=", "<<", "nan", "inf",
        "infinity",
    ];
    let unsigned = text.trim_start_matches(['+', '.']);
    let numeric = |byte: u8| byte.is_ascii_hexdigit() || b"_.:+- xoTtZ".contains(&byte);
    words.iter().any(|word| unsigned.eq_ignore_ascii_case(word))
        || (unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && unsigned.bytes().all(numeric))
}

pub(super) fn push_value(out: &mut String, text: &str) {
    let plain = text.starts_with(|first| !" -?:,[]{}#&*!|>'\"%@`".contains(first))
        && !text.ends_with(' ')
        && !has_syntax(text)
        && !is_typed(text)
        && !text.contains("[ref=")
        && !text.contains(must_escape);
    if plain { out.push_str(text) } else { push_quoted(out, text, usize::MAX) }
}

/// A hint stands outside quotes, so it may hold nothing that has meaning in a line.
pub(crate) fn safe_hint(hint: &str) -> String {
    let is_sentence = hint.contains(' ');
    let words = hint.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut hint = words.collect::<Vec<_>>().join("-");
    // A sentence says most at its start, and a class or an id at its end.
    while hint.chars().count() > MAX_HINT_CHARS && !is_sentence {
        let Some(dash) = hint.find('-') else { break };
        hint.drain(..=dash);
    }
    hint.chars().take(MAX_HINT_CHARS).collect()
}

/// Collapses white space, and drops the characters that only steer line breaking.
pub(crate) fn normalize(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        normal.push_str(word);
        normal.push(' ');
    }
    normal.pop();
    if normal.is_ascii() || !normal.contains(['\u{200b}', '\u{ad}']) {
        return normal;
    }
    normalize(&normal.replace(['\u{200b}', '\u{ad}'], ""))
}

/// The start of a text, for a comment or a message. Recordings store what this gives.
pub(crate) fn shorten(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    text.char_indices()
        .nth(MAX_CHARS)
        .map_or(text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}
