//! What Markdown writes in one piece: links, fields and headings.

use super::escape::{push_address, push_inline_code, push_text};
use crate::model::line::{Line, Seam, subtree_end};
use crate::model::render::has_children;
use crate::model::state::States;
use crate::{Role, State};

/// Whether a node is written in one piece, with all that is inside it.
pub(crate) fn is_indivisible(line: &Line) -> bool {
    use Role::{Button, Heading, Img, Link, Math};
    line.role.is_field() || matches!(line.role, Button | Heading | Img | Link | Math)
}

/// Whether a table holds only what fits in Markdown's cells. Many merely lay a page out.
pub(super) fn is_data_table(lines: &[Line], at: usize) -> bool {
    let is_table = |line: &Line| matches!(line.role, Role::Table | Role::Grid | Role::Treegrid);
    let is_layout = |line: &Line| {
        is_table(line) || line.role == Role::Heading || line.states.has(States::CODE_BLOCK)
    };
    if !is_table(&lines[at]) {
        return false;
    }
    let mut inside = lines[at + 1..].iter().take_while(|line| line.depth > lines[at].depth);
    inside.clone().any(|line| line.role == Role::Row) && !inside.any(is_layout)
}

pub(super) fn flows(line: &Line) -> bool {
    use Role::{Canvas, Deletion, Generic, Meter, Progressbar, Text};
    line.role != Role::Heading
        && (is_indivisible(line)
            || matches!(line.role, Canvas | Deletion | Generic | Meter | Progressbar | Text))
}

/// Its text, or for a node without text or children, its name.
pub(super) fn own_text(lines: &[Line], at: usize) -> &str {
    let is_leaf = !has_children(lines, at);
    lines[at].text.as_deref().or(lines[at].name.as_deref().filter(|_| is_leaf)).unwrap_or_default()
}

/// Puts the marks for struck and unseen text around what `write` adds.
pub(super) fn push_look(out: &mut String, line: &Line, write: impl FnOnce(&mut String)) {
    let start = out.len();
    write(out);
    let marks = [(State::Struck, "~~", "~~"), (State::Unseen, "<span hidden>", "</span>")];
    for (state, open, close) in marks {
        if line.states.has(state) && out.len() > start {
            out.insert_str(start, open);
            out.push_str(close);
        }
    }
}

/// Writes a text of `line`, with its look and its inline code.
pub(super) fn push_marked(out: &mut String, line: &Line, text: &str) {
    push_look(out, line, |out| push_with_code(out, line, text));
}

fn push_with_code(out: &mut String, line: &Line, text: &str) {
    let mut written = 0;
    for span in line.markup.iter().flat_map(|markup| &markup.code) {
        let (Some(before), Some(code)) = (text.get(written..span.start), text.get(span.clone()))
        else {
            break;
        };
        push_text(out, before);
        push_inline_code(out, code);
        written = span.end;
    }
    push_text(out, &text[written..]);
}

pub(super) fn push_space(out: &mut String) {
    if !out.is_empty() && !out.ends_with(' ') {
        out.push(' ');
    }
}

/// What a node and its contents say, without markup.
fn plain_text(subtree: &[Line]) -> String {
    let texts: Vec<&str> = (0..subtree.len()).map(|at| own_text(subtree, at)).collect();
    texts.join(" ").trim().to_owned()
}

/// Writes a link, picture, button or field.
pub(super) fn push_atom(out: &mut String, subtree: &[Line]) {
    let line = &subtree[0];
    let name = line.name.as_deref().unwrap_or_default();
    let mut label = String::new();
    if subtree[1..].iter().any(|inner| inner.states.look() != States::default())
        && !line.role.is_field()
    {
        label = one_line(&subtree[1..]);
    } else if subtree.len() == 1 || (!name.is_empty() && line.role != Role::Link) {
        push_marked(
            &mut label,
            line,
            line.text.as_deref().filter(|_| !line.role.is_field()).unwrap_or(name),
        );
    } else if subtree[1..].iter().any(|inner| inner.role == Role::Text) || name.is_empty() {
        push_text(&mut label, &plain_text(subtree));
    } else {
        push_text(&mut label, name);
    }
    match line.role {
        Role::Checkbox | Role::Radio | Role::Switch => {
            let mark = if line.states.has(State::Checked) { "[x] " } else { "[ ] " };
            out.extend([mark, &label]);
        }
        role if role.is_field() => {
            push_text(out, name);
            let value = line.text.as_deref().unwrap_or_default();
            out.push_str(if name.is_empty() || value.is_empty() { "" } else { ": " });
            push_text(out, value);
            line.details().format.iter().for_each(|format| push_text(out, &format!(" ({format})")));
        }
        _ if label.is_empty() => {}
        Role::Img => out.extend(["![", &label, "]()"]),
        Role::Link if line.url.is_some() => {
            if out.ends_with('!') {
                out.insert(out.len() - 1, '\\');
            }
            out.extend(["[", &label, "]("]);
            push_address(out, line.url.as_deref().unwrap_or_default());
            out.push(')');
        }
        _ => out.push_str(&label),
    }
}

/// A node and all inside it on one line, as a heading or a cell needs.
pub(super) fn one_line(subtree: &[Line]) -> String {
    let mut out = String::new();
    let mut at = 0;
    let mut follows_block = false;
    while let Some(line) = subtree.get(at) {
        let is_atom = at > 0 && is_indivisible(line) && line.role != Role::Heading;
        let is_spaced = !flows(line) || (is_atom && line.role != Role::Link);
        if line.seam != Seam::None || is_spaced || follows_block {
            push_space(&mut out);
        }
        follows_block = is_spaced;
        if is_atom {
            let end = subtree_end(subtree, at);
            push_atom(&mut out, &subtree[at..end]);
            at = end;
        } else {
            push_marked(&mut out, line, own_text(subtree, at));
            at += 1;
        }
    }
    out.trim().to_owned()
}

/// A heading's text may be left only in its name, while its links are still nodes.
pub(super) fn heading_text(subtree: &[Line]) -> String {
    let heading = &subtree[0];
    let has_text = subtree[1..].iter().any(|line| line.role == Role::Text);
    let Some(mut rest) = heading.name.as_deref().filter(|_| subtree.len() > 1 && !has_text) else {
        return one_line(subtree);
    };
    let mut out = String::new();
    for at in (1..subtree.len()).filter(|at| subtree[*at].role == Role::Link) {
        let name = subtree[at].name.as_deref().unwrap_or_default();
        if let Some((before, after)) = rest.split_once(name).filter(|_| !name.is_empty()) {
            push_text(&mut out, before);
            push_atom(&mut out, &subtree[at..=at]);
            rest = after;
        }
    }
    push_text(&mut out, rest);
    out
}
