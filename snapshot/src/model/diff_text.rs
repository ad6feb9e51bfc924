//! The text form of a diff.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::diff::{ChangeKind, Diff};
use super::diff_place::{Places, brief};
use super::line::{Line, subtree_end};
use super::render;
use super::state::States;
use crate::Ref;

/// In a longer list, refs that follow each other are given as a range.
const MAX_SINGLE_REFS: usize = 40;
const WORDS_AROUND: usize = 6;
/// For a text without spaces.
const CHARS_AROUND: usize = 40;
/// A text is shown whole unless more than this can be left out.
const MIN_CUT_BYTES: usize = 200;

impl Diff {
    fn of_kind(&self, wanted: ChangeKind) -> Vec<(Option<usize>, Option<usize>)> {
        let of_kind = self.changes.iter().filter(|(kind, ..)| *kind == wanted);
        of_kind.map(|(_, before, after)| (*before, *after)).collect()
    }

    /// Lists nodes of the later snapshot. Neighbours keep their nesting, under a note of where.
    fn push_placed(&self, out: &mut String, nodes: &[usize]) {
        let lines = self.later().lines();
        let mut rest = nodes;
        let places = Places::new(lines);
        while let Some(&first) = rest.first() {
            let follows = |(at, offset): &(&usize, usize)| {
                **at == first + offset && lines[**at].depth >= lines[first].depth
            };
            let count = rest.iter().zip(0..).take_while(follows).count();
            out.extend(["  # ", &places.of(first), "\n"]);
            render::push_lines(out, &lines[first..first + count], 1);
            rest = &rest[count..];
        }
    }

    /// The earlier snapshot's lines, with their refs where those mean something.
    fn earlier_lines(&self) -> Cow<'_, [Line]> {
        let mut lines = Cow::Borrowed(self.earlier().lines());
        if self.is_by_content {
            for line in lines.to_mut() {
                line.states = line.states.without(States::SHOW_REF);
            }
        }
        lines
    }

    fn push_removed(out: &mut String, lines: &[Line], nodes: &[usize]) {
        let mut rest = nodes;
        while let Some(&first) = rest.first() {
            let end = subtree_end(lines, first);
            let count = rest.partition_point(|at| *at < end);
            render::push_line(out, &lines[first], 1, false);
            if count > 1 {
                let refs = list_refs(rest[1..count].iter().map(|at| &lines[*at]));
                let with = if refs.is_empty() { "" } else { ", with " };
                out.push_str(&format!("  # and {} inside it{with}{refs}\n", count - 1));
            }
            rest = &rest[count..];
        }
    }
}

/// The refs that these lines show.
fn list_refs<'a>(lines: impl Iterator<Item = &'a Line>) -> String {
    let shown = lines.filter(|line| line.states.has(States::SHOW_REF));
    let refs: Vec<Ref> = shown.map(|line| line.reference).collect();
    let runs = refs.chunk_by(|a, b| refs.len() > MAX_SINGLE_REFS && a.is_followed_by(*b));
    let name = |run: &[Ref]| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    };
    runs.map(name).collect::<Vec<_>>().join(", ")
}

/// Says so if a node that is still there has been given a new ref.
fn push_retired(out: &mut String, before: &Line, after: &Line) {
    if before.reference != after.reference && before.states.has(States::SHOW_REF) {
        let looks_the_same = (before.role, &before.name) == (after.role, &after.name);
        let beside =
            after.beside().filter(|now| looks_the_same && before.beside().as_ref() != Some(now));
        let beside = beside.map(|text| format!(", and {} is beside {text}", after.reference));
        out.push_str(&format!(
            "  # {} is retired{}\n",
            before.reference,
            beside.unwrap_or_default()
        ));
    }
}

/// Of two long texts that differ in one place, the words around that place.
fn around_change(before: &str, after: &str) -> Option<[Arc<str>; 2]> {
    let same = |a: &mut dyn Iterator<Item = (char, char)>| {
        a.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let head = same(&mut before.chars().zip(after.chars()));
    let tail = same(&mut before[head..].chars().rev().zip(after[head..].chars().rev()));
    let start =
        after[..head].rmatch_indices(char::is_whitespace).nth(WORDS_AROUND).map(|(at, _)| at);
    let start = start.filter(|at| head - at < MIN_CUT_BYTES).unwrap_or_else(|| {
        after[..head].char_indices().nth_back(CHARS_AROUND).map_or(0, |(at, _)| at)
    });
    let rest = &after[after.len() - tail..];
    let end = rest.match_indices(char::is_whitespace).nth(WORDS_AROUND).map(|(at, _)| at);
    let cut = tail
        - end
            .filter(|at| *at < MIN_CUT_BYTES)
            .unwrap_or_else(|| rest.char_indices().nth(CHARS_AROUND).map_or(tail, |(at, _)| at));
    let dots = |count: usize| if count > 0 { "…" } else { "" };
    (start + cut > MIN_CUT_BYTES).then(|| {
        [before, after].map(|text| {
            [dots(start), text[start..text.len() - cut].trim(), dots(cut)].concat().into()
        })
    })
}

fn push_changed(out: &mut String, before: &Line, mut after: Line) {
    let texts = before.text.as_deref().zip(after.text.as_deref()).filter(|(then, now)| then != now);
    let was = match texts.and_then(|(then, now)| around_change(then, now)) {
        Some([then, now]) => {
            after.text = Some(now);
            let line = Line { text: Some(then), ..before.clone() };
            let is_short = line.text.as_ref().is_some_and(|text| text.len() < MIN_CUT_BYTES * 2);
            Some(if is_short { render::summary(&line, false) } else { brief(&line) })
        }
        // Where only states differ, the ref already tells which node it is.
        None => ((&before.name, &before.text) != (&after.name, &after.text)).then(|| brief(before)),
    };
    render::push_line(out, &after, 1, false);
    out.extend(was.iter().flat_map(|was| ["  # was ", was, "\n"]));
    push_retired(out, before, &after);
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ChangeKind::{Added, Changed, Moved, Removed};
        let mut out = String::new();
        let earlier = self.earlier_lines();
        if self.earlier().tree.is_uncovered && !self.is_empty() {
            out.push_str("# the page behind is back, as you last saw it but for this\n");
        }
        for (kind, title) in
            [(Changed, "changed"), (Added, "added"), (Moved, "moved"), (Removed, "removed")]
        {
            let (before, after): (Vec<_>, Vec<_>) = self.of_kind(kind).into_iter().unzip();
            if before.is_empty() {
                continue;
            }
            let [before, after] =
                [before, after].map(|list| list.into_iter().flatten().collect::<Vec<_>>());
            out.extend(["- ", title, ":\n"]);
            match kind {
                Added => self.push_placed(&mut out, &after),
                Moved => {
                    self.push_placed(&mut out, &after);
                    for (before, after) in before.into_iter().zip(after) {
                        let before = &earlier[before];
                        push_retired(&mut out, before, &self.later().lines()[after]);
                    }
                }
                Removed => Self::push_removed(&mut out, &earlier, &before),
                Changed => {
                    for (before, after) in before.into_iter().zip(after) {
                        let before = &earlier[before];
                        let after = &self.later().lines()[after];
                        let mut states = after.states;
                        states.add_if(
                            self.is_by_content && before.url != after.url,
                            States::SHOW_URL,
                        );
                        push_changed(&mut out, before, Line { states, ..after.clone() });
                    }
                }
            }
        }
        f.write_str(&out)
    }
}
