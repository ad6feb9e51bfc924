//! The text form: Playwright's line syntax, always valid YAML.

use std::fmt::Write;

use super::escape::{has_syntax, push_quoted, push_value};
use super::line::Line;
use super::state::States;
use crate::{Role, State};

/// YAML allows a key 1,024 characters, which must also hold the role, states and ref.
const MAX_NAME_BYTES: usize = 700;

fn push_key(out: &mut String, line: &Line, with_ref: bool) {
    out.push_str(line.role.as_str());
    if let Some(name) = line.name.as_ref().filter(|_| !line.states.has(States::HIDE_NAME)) {
        out.push(' ');
        push_quoted(out, name, MAX_NAME_BYTES);
    }
    for state in line.states.public() {
        let shown = match state {
            State::Collapsed if line.states.has(States::SELECT) => continue,
            State::Current => {
                let kind = line.details().current.filter(|kind| *kind != "true");
                out.extend([" [current", kind.map_or("", |_| "="), kind.unwrap_or_default(), "]"]);
                continue;
            }
            State::Mixed if line.role == Role::Button => "pressed=mixed",
            State::Mixed => "checked=mixed",
            _ => state.as_str(),
        };
        out.extend([" [", shown, "]"]);
    }
    if line.level > 0 {
        let _ = write!(out, " [level={}]", line.level);
    }
    if let Some(details) = &line.details {
        details.push_brackets(out);
    }
    if let Some(hint) = &line.hint {
        out.extend([" [hint=", hint, "]"]);
    }
    if with_ref {
        let _ = write!(out, " [ref={}]", line.reference);
    }
    if let Some(rect) = line.rect {
        let _ = write!(out, " [box={},{},{},{}]", rect.x, rect.y, rect.width, rect.height);
    }
}

fn shown_text(line: &Line) -> Option<&str> {
    line.text.as_deref().filter(|_| !line.states.has(States::HIDE_VALUE))
}

/// The texts that stand below a node, before its children.
pub(crate) fn properties(line: &Line) -> [(&'static str, Option<&str>); 5] {
    let details = line.details();
    // As on the page, a placeholder gives way to a value.
    let is_empty = line.text.is_none() && !line.states.has(State::Filled);
    // Many pages give the reason for an error as a description.
    let lacks_reason = line.states.has(State::Invalid) && details.error_message.is_none();
    [
        ("/url: ", line.url.as_deref().filter(|_| line.states.has(States::SHOW_URL))),
        ("/placeholder: ", details.placeholder.as_deref().filter(|_| is_empty)),
        ("/error: ", details.error_message.as_deref()),
        ("/description: ", details.description.as_deref().filter(|_| lacks_reason)),
        ("/format: ", details.format.as_deref()),
    ]
}

/// A node on one line, for messages and comments.
pub(crate) fn summary(line: &Line, with_ref: bool) -> String {
    let mut out = String::new();
    push_key(&mut out, line, with_ref && line.states.has(States::SHOW_REF));
    if let Some(text) = shown_text(line) {
        out.push_str(": ");
        push_value(&mut out, text);
    }
    out
}

/// A summary for where no children follow to say what the name does.
pub(crate) fn describe(line: &Line, with_ref: bool) -> String {
    summary(&Line { states: line.states.without(States::HIDE_NAME), ..line.clone() }, with_ref)
}

fn push_indent(out: &mut String, depth: u32) {
    out.extend(std::iter::repeat_n("  ", depth as usize));
    out.push_str("- ");
}

/// Writes a node with its properties. Its children are the caller's to write.
pub(crate) fn push_line(out: &mut String, line: &Line, depth: u32, has_children: bool) {
    push_indent(out, depth);
    let key_start = out.len();
    push_key(out, line, line.states.has(States::SHOW_REF));
    if line.name.is_some() && has_syntax(&out[key_start..]) {
        let key = out.split_off(key_start).replace('\'', "''");
        out.extend(["'", &key, "'"]);
    }
    let properties = properties(line);
    if has_children || properties.iter().any(|(_, value)| value.is_some()) {
        out.push_str(":\n");
        let text_key = if line.role.is_field() { "/value: " } else { "text: " };
        let text = if has_children { shown_text(line) } else { line.text.as_deref() };
        for (key, value) in properties.into_iter().chain([(text_key, text)]) {
            let Some(value) = value else { continue };
            push_indent(out, depth + 1);
            out.push_str(key);
            push_value(out, value);
            out.push('\n');
        }
        return;
    }
    // With its children left out, a hidden value is all that is left to show.
    if let Some(text) = &line.text {
        out.push_str(": ");
        push_value(out, text);
    }
    out.push('\n');
}

pub(crate) fn has_children(lines: &[Line], index: usize) -> bool {
    lines.get(index + 1).is_some_and(|next| next.depth > lines[index].depth)
}

/// Writes whole subtrees, with the first line at `depth`.
pub(crate) fn push_lines(out: &mut String, lines: &[Line], depth: u32) {
    let base = lines.first().map_or(0, |line| line.depth);
    for (index, line) in lines.iter().enumerate() {
        push_line(out, line, depth + line.depth.saturating_sub(base), has_children(lines, index));
    }
}
