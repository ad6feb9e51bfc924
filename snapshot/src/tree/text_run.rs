//! Gathers the texts that flow together, and makes lines of them.

use std::ops::Range;

use super::pending_node::PendingNode;
use crate::Role;
use crate::ax::AxNode;
use crate::model::escape::normalize;
use crate::model::line::{Markup, Seam};
use crate::model::state::States;

/// A longer text is cut into parts, so that a search, a budget or a diff can show just one.
const MAX_WHOLE_BYTES: usize = 8000;
const PART_BYTES: usize = 1000;

#[derive(Default)]
pub(super) struct TextRun {
    start: Option<AxNode>,
    text: String,
    code: Vec<Range<usize>>,
    is_glued: bool,
    has_marks: bool,
    /// Whether it is struck out or unseen.
    pub(super) look: States,
    /// What lies between the last line and the run.
    seam: Seam,
    /// In a code block, the white space that the next line starts with.
    white_space: String,
    /// Whether the next line follows another of the same code block.
    continues_code: bool,
}

impl TextRun {
    pub(super) fn ends_with_space(&self) -> bool {
        self.text.ends_with(' ')
    }

    /// Notes that the page draws the next text with no space before it.
    pub(super) fn glue(&mut self) {
        self.is_glued = true;
    }

    /// Adds signs that are in no name of Chrome's.
    pub(super) fn push_marks(&mut self, node: &AxNode, marks: &str) {
        self.has_marks = true;
        self.push(node, marks, false);
    }

    pub(super) fn push(&mut self, node: &AxNode, text: &str, is_code: bool) {
        self.start.get_or_insert(*node);
        let start = self.text.len();
        self.text.push_str(text);
        match self.code.last_mut() {
            _ if !is_code => {}
            Some(last) if last.end == start => last.end = self.text.len(),
            _ => self.code.push(start..self.text.len()),
        }
    }

    /// For an empty run: has the next line start a block, or in a code block a new line of it.
    pub(super) fn break_line(&mut self) {
        if !self.continues_code {
            self.seam = Seam::Break;
        } else if !self.white_space.contains('\n') {
            self.white_space.push('\n');
        }
    }

    /// For an empty run, at either end of a code block.
    pub(super) fn break_block(&mut self) {
        *self = Self { seam: Seam::Break, ..Self::default() };
    }

    /// Gives a line what lies before it.
    pub(super) fn lead(&mut self, line: &mut PendingNode, in_code_block: bool) {
        line.seam = line.seam.max(std::mem::take(&mut self.seam));
        line.states.add_if(in_code_block, States::CODE_BLOCK);
        line.is_glued = std::mem::take(&mut self.is_glued);
        line.has_marks = std::mem::take(&mut self.has_marks);
        let is_text = line.role == Role::Text;
        line.states.add_if(is_text, self.look);
        self.continues_code = in_code_block;
        if !self.white_space.is_empty() {
            let white_space = std::mem::take(&mut self.white_space);
            line.markup = Some(Markup { white_space, code: Vec::new() }.into());
        }
    }

    /// What an element's contents ended with, which lies before whatever follows the element.
    pub(super) fn resume_after(&mut self, inner: Self) {
        self.seam = inner.seam;
        self.white_space = inner.white_space;
    }

    /// A run for the contents of an element.
    pub(super) fn inside(in_code_block: bool) -> Self {
        Self { continues_code: in_code_block, ..Self::default() }
    }

    /// Ends the run. Chrome sends a line break or a row of spaces only where the page draws it.
    pub(super) fn finish(&mut self, in_code_block: bool, mut add: impl FnMut(PendingNode)) {
        let Some(start) = self.start.take() else { return };
        let text = std::mem::take(&mut self.text);
        let code = std::mem::take(&mut self.code);
        let content = text.trim();
        let before = &text[..text.len() - text.trim_start().len()];
        let after = &text[before.len() + content.len()..];
        let indentation = before.rsplit('\n').next().unwrap_or_default();
        let starts_line =
            before.contains('\n') || self.seam == Seam::Break || self.white_space.ends_with('\n');
        let is_indented = starts_line && !content.is_empty() && indentation.chars().count() > 1;
        let indentation =
            if is_indented || (starts_line && indentation == "\t") { indentation } else { "" };
        self.note_space(&before[..before.len() - indentation.len()], in_code_block);

        if in_code_block || content.contains('\n') || content.len() > MAX_WHOLE_BYTES {
            let kept = [indentation, content].concat().replace('\u{a0}', " ");
            for (part, text) in (0..).zip(parts_of(&kept)) {
                let content = text.trim_end();
                if !content.trim_start().is_empty() {
                    let mut line = PendingNode::text(&start, part, content);
                    self.lead(&mut line, in_code_block);
                    add(line);
                }
                self.note_space(&text[content.len()..], in_code_block);
            }
        } else {
            let (collapsed, code) = collapse(&text, &code, &indentation.replace('\u{a0}', " "));
            if !collapsed.trim_start().is_empty() {
                let mut line = PendingNode::text(&start, 0, &collapsed);
                self.lead(&mut line, false);
                line.markup =
                    (!code.is_empty()).then(|| Markup { code, ..Markup::default() }.into());
                add(line);
            }
        }
        self.note_space(after, in_code_block);
    }

    fn note_space(&mut self, white_space: &str, in_code_block: bool) {
        if !white_space.is_empty() {
            self.seam = self.seam.max(Seam::Space);
        }
        if in_code_block {
            self.white_space.push_str(white_space);
        }
    }
}

/// Cuts a long text after line breaks, or failing that after spaces.
fn parts_of(text: &str) -> impl Iterator<Item = &str> {
    let is_long = text.len() > MAX_WHOLE_BYTES;
    let mut rest = text;
    std::iter::from_fn(move || {
        let window = &rest.as_bytes()[..rest.len().min(PART_BYTES)];
        let after_last = |byte: u8| window.iter().rposition(|b| *b == byte).map(|at| at + 1);
        let end = if is_long && rest.len() > PART_BYTES {
            let boundary = || (0..=PART_BYTES).rfind(|at| rest.is_char_boundary(*at));
            after_last(b'\n').or_else(|| after_last(b' ')).or_else(boundary)?
        } else {
            rest.len()
        };
        let (part, after) = rest.split_at(end);
        rest = after;
        (!part.is_empty()).then_some(part)
    })
}

/// Collapses white space, and says where the spans of `code` have come to lie.
fn collapse(text: &str, code: &[Range<usize>], indentation: &str) -> (String, Vec<Range<usize>>) {
    let mut out = indentation.to_owned();
    let mut owes_space = false;
    let mut push = |piece: &str| {
        let words = normalize(piece);
        owes_space |= piece.starts_with(char::is_whitespace);
        if !words.is_empty() && std::mem::take(&mut owes_space) && out.len() > indentation.len() {
            out.push(' ');
        }
        owes_space |= piece.ends_with(char::is_whitespace);
        out.push_str(&words);
        out.len() - words.len()..out.len()
    };
    let mut spans = Vec::new();
    let mut done = 0;
    for span in code {
        push(&text[done..span.start]);
        spans.push(push(&text[span.clone()]));
        done = span.end;
    }
    push(&text[done..]);
    spans.retain(|span| !span.is_empty());
    (out, spans)
}
