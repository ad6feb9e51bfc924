//! The text form of a diff.

use std::borrow::Cow;
use std::fmt;

use super::diff::{ChangeKind, Diff};
use super::line::{Line, parents, subtree_end};
use super::render;
use super::state::States;
use crate::Ref;

/// In a longer list, refs that follow each other are given as a range.
const MAX_SINGLE_REFS: usize = 40;

impl Diff {
    fn of_kind(&self, wanted: ChangeKind) -> Vec<(Option<usize>, Option<usize>)> {
        let of_kind = self.changes.iter().filter(|(kind, ..)| *kind == wanted);
        of_kind.map(|(_, before, after)| (*before, *after)).collect()
    }

    /// Lists nodes of the later snapshot. Neighbours keep their nesting, under a note of where.
    fn push_placed(&self, out: &mut String, nodes: &[usize]) {
        let lines = self.later().lines();
        let mut rest = nodes;
        let parents = parents(lines);
        while let Some(&first) = rest.first() {
            let follows = |(at, offset): &(&usize, usize)| {
                **at == first + offset && lines[**at].depth >= lines[first].depth
            };
            let count = rest.iter().zip(0..).take_while(follows).count();
            let place = match first.checked_sub(1) {
                None => "at the top".to_owned(),
                previous if previous == parents[first] => {
                    format!("first in {}", brief(&lines[first - 1]))
                }
                Some(previous) => format!("after {}", brief(&lines[previous])),
            };
            out.extend(["  # ", &place, "\n"]);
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
        out.push_str(&format!("  # {} is retired\n", before.reference));
    }
}

fn brief(line: &Line) -> String {
    let mut line = Line { states: line.states.without(States::HIDE_VALUE), ..line.clone() };
    for text in [&mut line.name, &mut line.text].into_iter().flatten() {
        if let Some((cut, _)) = text.char_indices().nth(60) {
            *text = format!("{}…", &text[..cut]).into();
        }
    }
    render::summary(&line, false)
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ChangeKind::{Added, Changed, Moved, Removed};
        let mut out = String::new();
        let earlier = self.earlier_lines();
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
                        render::push_line(&mut out, &Line { states, ..after.clone() }, 1, false);
                        // Where only states differ, the ref already tells which node it is.
                        if (&before.name, &before.text) != (&after.name, &after.text) {
                            out.extend(["  # was ", &brief(before), "\n"]);
                        }
                        push_retired(&mut out, before, after);
                    }
                }
            }
        }
        f.write_str(&out)
    }
}
