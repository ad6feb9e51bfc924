//! Says where in a tree a line stands, in words that fit no other place.

use rustc_hash::FxHashMap;

use super::escape::shorten;
use super::line::{Line, parents};
use super::render;
use super::state::States;
use crate::Role;

/// How far back a line is looked for that tells one container from another.
const MAX_DISTANCE: usize = 300;

pub(super) struct Places<'a> {
    lines: &'a [Line],
    parents: Vec<Option<usize>>,
    /// How many lines have each role and words.
    counts: FxHashMap<(Role, &'a str), u32>,
}

fn look_of(line: &Line) -> (Role, &str) {
    (line.role, line.name.as_deref().or(line.text.as_deref()).unwrap_or_default())
}

impl<'a> Places<'a> {
    pub(super) fn new(lines: &'a [Line]) -> Self {
        let mut counts = FxHashMap::default();
        lines.iter().for_each(|line| *counts.entry(look_of(line)).or_default() += 1);
        Self { lines, parents: parents(lines), counts }
    }

    fn is_unique(&self, at: usize) -> bool {
        self.counts[&look_of(&self.lines[at])] == 1
    }

    pub(super) fn of(&self, at: usize) -> String {
        let Some(previous) = at.checked_sub(1) else { return "at the top".to_owned() };
        let word = if self.parents[at] == Some(previous) { "first in" } else { "after" };
        let place = format!("{word} {}", brief(&self.lines[previous]));
        let around =
            Vec::from_iter(std::iter::successors(self.parents[at], |at| self.parents[*at]));
        let has_words = |at: &usize| !look_of(&self.lines[*at]).1.is_empty();
        let is_told = self.is_unique(previous);
        // Of several lists, it matters which one has grown.
        let is_one_of_many = |at: &usize| has_words(at) || !self.is_unique(*at);
        let Some(&start) = (if is_told {
            around.first().filter(|at| is_one_of_many(at) && **at != previous)
        } else {
            Some(&previous)
        }) else {
            return place;
        };
        let is_a_title = |at: &usize| around.contains(at) || self.lines[*at].role == Role::Heading;
        let mut marks =
            (0..=start).rev().take(MAX_DISTANCE).filter(|at| has_words(at) && self.is_unique(*at));
        // In a row that has grown, its own text says more than a heading does.
        let first = marks.clone().next().filter(|_| !is_told);
        let is_in_its_row = |mark: &usize| {
            around
                .first()
                .is_some_and(|parent| self.parents[*mark] == Some(*parent) || mark < parent)
        };
        match first.filter(is_in_its_row).or_else(|| marks.find(is_a_title)).or(first) {
            Some(mark) if around.contains(&mark) => {
                format!("{place}, in {}", brief(&self.lines[mark]))
            }
            Some(mark) => format!("{place}, below {}", brief(&self.lines[mark])),
            None => place,
        }
    }
}

pub(super) fn brief(line: &Line) -> String {
    let mut line = Line { states: line.states.without(States::HIDE_VALUE), ..line.clone() };
    for text in [&mut line.name, &mut line.text].into_iter().flatten() {
        *text = shorten(text).into();
    }
    render::summary(&line, false)
}
