//! Matches text as a reader would. Every search, wait and name in a locator goes through this.

use std::ops::Range;

use super::escape::normalize;
use super::line::{Line, Seam};
use super::state::States;
use crate::{Role, State};

/// Stands where a snapshot does not tell whether there is a space, as between text and a link.
const JOINT: char = '\0';

/// Text to look for. Runs of white space count as one space.
#[derive(Debug)]
pub struct TextMatcher {
    wanted: String,
    is_exact: bool,
}

impl TextMatcher {
    /// Matches a part of a text, in any letter case.
    pub fn part(wanted: &str) -> Self {
        Self { wanted: normalize(wanted).to_lowercase(), is_exact: false }
    }

    /// Matches a whole text, in its letter case.
    pub fn exact(wanted: &str) -> Self {
        Self { wanted: normalize(wanted), is_exact: true }
    }

    /// Whether one text matches.
    pub fn matches(&self, text: &str) -> bool {
        if self.is_exact {
            return text == self.wanted
                || (text.len() >= self.wanted.len()
                    && text.split_whitespace().eq(self.wanted.split_whitespace()));
        }
        let text = text.to_lowercase();
        text.contains(&self.wanted) || self.spans_in(&text).next().is_some()
    }

    /// Each place in lowercase `prose` where the text stands.
    fn spans_in<'a>(&'a self, prose: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let first = self.wanted.chars().next().unwrap_or(JOINT);
        prose.match_indices(first).filter_map(|(start, _)| {
            let step = |(rest, last): (&'a str, char), wanted: char| {
                // "H2O" finds "H_2O", and "103" does not find "10^3".
                let unmarked = rest
                    .strip_prefix(['^', '_'])
                    .filter(|_| last.is_alphabetic() && wanted.is_numeric());
                Some((consume(unmarked.unwrap_or(rest), wanted)?, wanted))
            };
            let (rest, _) = self.wanted.chars().try_fold((&prose[start..], ' '), step)?;
            Some(start..prose.len() - rest.len())
        })
    }
}

/// What follows `wanted` at the start of `prose`, if it stands there.
fn consume(prose: &str, wanted: char) -> Option<&str> {
    if wanted != ' ' {
        return prose.trim_start_matches(JOINT).strip_prefix(wanted);
    }
    let rest = prose.trim_start_matches(|c: char| c == JOINT || c.is_whitespace());
    (rest.len() < prose.len()).then_some(rest)
}

/// The lines of each match, in reading order.
pub(crate) fn find_text(lines: &[Line], matcher: &TextMatcher) -> Vec<Range<usize>> {
    let (prose, starts) = prose_of(lines);
    let line_at = |offset: usize| starts.partition_point(|start| *start <= offset) - 1;
    let spans = matcher.spans_in(&prose).filter(|span| !span.is_empty());
    let mut found: Vec<_> =
        spans.map(|span| line_at(span.start)..line_at(span.end - 1) + 1).collect();
    found.dedup();
    // A name that the prose leaves out counts where nothing inside it does.
    let mut names = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if line.name.as_deref().is_some_and(|name| matcher.matches(name)) {
            let next = found.get(found.partition_point(|span| span.end <= at));
            if next.is_none_or(|span| span.start >= super::line::subtree_end(lines, at)) {
                names.push(at..at + 1);
            }
        }
    }
    found.append(&mut names);
    found.sort_by_key(|span| span.start);
    found
}

/// Whether the text is on the page, and not only where nobody sees it.
pub(crate) fn shows_text(lines: &[Line], matcher: &TextMatcher) -> bool {
    if !lines.iter().any(|line| line.states.has(State::Unseen)) {
        return !find_text(lines, matcher).is_empty();
    }
    let mut seen: Vec<Line> = Vec::new();
    let (mut at, mut path) = (0, Vec::<usize>::new());
    while let Some(line) = lines.get(at) {
        path.truncate(line.depth as usize);
        if !line.states.has(State::Unseen) {
            path.push(seen.len());
            seen.push(line.clone());
            at += 1;
            continue;
        }
        let words = line.text.as_deref().or(line.name.as_deref()).unwrap_or_default();
        for outer in &path {
            seen[*outer].name =
                seen[*outer].name.as_deref().map(|name| name.replacen(words, "", 1).into());
        }
        at = super::line::subtree_end(lines, at);
    }
    !find_text(&seen, matcher).is_empty()
}

/// The page as running text in lower case, and where in it each line starts.
fn prose_of(lines: &[Line]) -> (String, Vec<usize>) {
    let mut prose = String::new();
    let mut starts = Vec::with_capacity(lines.len());
    let mut block_depth = 0;
    let mut last_text = None;
    for (at, line) in lines.iter().enumerate() {
        let look = (line.role == Role::Text).then(|| line.states.look());
        // Two runs of text would be one, were they in one block.
        let breaks = !flows(line)
            || line.seam == Seam::Space
            || line.depth < block_depth
            || (look.is_some() && look == last_text);
        block_depth = if flows(line) { block_depth.min(line.depth) } else { line.depth + 1 };
        last_text = look;
        starts.push(prose.len());
        prose.push(if breaks { ' ' } else { JOINT });
        if let Some(name) = line.name.as_deref().filter(|name| !children_repeat(lines, at, name)) {
            prose.push_str(&name.to_lowercase());
        }
        prose.push(JOINT);
        prose.push_str(&line.text.as_deref().unwrap_or_default().to_lowercase());
    }
    (prose, starts)
}

/// A name that is made of its children's text would break the flow by saying it twice.
fn children_repeat(lines: &[Line], at: usize, name: &str) -> bool {
    let first = lines.get(at + 1).filter(|next| next.depth > lines[at].depth);
    let start = first.and_then(|first| first.text.as_deref().or(first.name.as_deref()));
    lines[at].states.has(States::HIDE_NAME) || start.is_some_and(|start| name.starts_with(start))
}

fn flows(line: &Line) -> bool {
    use Role::{Button, Deletion, Generic, Img, Link, Text};
    matches!(line.role, Button | Deletion | Generic | Img | Link | Text)
}
