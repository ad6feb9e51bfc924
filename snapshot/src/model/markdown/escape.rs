//! Makes page text safe to stand in Markdown.

use std::fmt::Write;

use crate::model::escape::must_escape;

/// Writes one character, spelling out those that would steer a terminal.
fn push_visible(out: &mut String, character: char) {
    if must_escape(character) {
        let _ = write!(out, "\\u{:04x}", character as u32);
    } else {
        out.push(character);
    }
}

/// Writes text so that it makes no markup within a line. White space becomes single spaces.
pub(super) fn push_text(out: &mut String, text: &str) {
    let mut previous = out.chars().next_back().unwrap_or(' ');
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let needs_backslash = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
            '_' => !(previous.is_alphanumeric() && rest.starts_with(char::is_alphanumeric)),
            '&' => {
                rest.trim_start_matches(|c: char| c == '#' || c.is_alphanumeric()).starts_with(';')
            }
            _ => false,
        };
        if needs_backslash {
            out.push('\\');
        }
        if !character.is_whitespace() {
            push_visible(out, character);
        } else if !previous.is_whitespace() {
            out.push(' ');
        }
        previous = character;
    }
}

/// Keeps the start of a line from making it a heading, list, quote, rule or table.
pub(super) fn guard_start(line: &str) -> String {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = line.split_at(digits);
    let is_markup = if digits == 0 {
        rest.starts_with(['#', '-', '+', '>', '=', '|'])
    } else {
        rest.starts_with(['.', ')']) && (rest.len() == 1 || rest[1..].starts_with(' '))
    };
    [number, if is_markup { "\\" } else { "" }, rest].concat()
}

/// More backticks than `code` has in a row, and at least `least`.
pub(super) fn fence_for(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(super) fn push_inline_code(out: &mut String, code: &str) {
    let fence = fence_for(code, 1);
    let padding = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    // Two spans that touch would read as one with a longer fence.
    if out.ends_with('`') {
        out.push(' ');
    }
    out.extend([&fence, padding]);
    code.chars().for_each(|c| push_visible(out, if c.is_whitespace() { ' ' } else { c }));
    out.extend([padding, &fence]);
}

pub(super) fn push_block_code(out: &mut String, code: &str) {
    for character in code.chars() {
        match character {
            '\n' | '\t' => out.push(character),
            _ => push_visible(out, character),
        }
    }
}

pub(super) fn push_address(out: &mut String, url: &str) {
    for character in url.chars() {
        if " ()<>\\`".contains(character) || must_escape(character) {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(out, "%{byte:02X}");
            }
        } else {
            out.push(character);
        }
    }
}
