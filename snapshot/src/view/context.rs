//! What a match is shown with, so that a label comes with its value and its buttons.

use std::ops::Range;

use crate::Role;
use crate::model::line::Line;

/// A row or item with more lines than this only lays the page out.
const MAX_LINES: usize = 40;

/// The lines of a node and its descendants, or the first of them that are still few.
fn extent(lines: &[Line], at: usize) -> Range<usize> {
    let inside = lines[at + 1..].iter().take_while(|line| line.depth > lines[at].depth);
    at..at + 1 + inside.take(MAX_LINES).count()
}

fn next_sibling(lines: &[Line], at: usize) -> Option<usize> {
    let next = extent(lines, at).end;
    (lines.get(next)?.depth == lines[at].depth).then_some(next)
}

fn previous_siblings(lines: &[Line], at: usize) -> impl Iterator<Item = usize> {
    let depth = lines[at].depth;
    let before = (0..at).rev().take_while(move |before| lines[*before].depth >= depth);
    before.filter(move |before| lines[*before].depth == depth)
}

/// A table's first row, if that names its columns.
fn header_row(lines: &[Line], table: usize) -> Option<Range<usize>> {
    let row = extent(lines, table).find(|at| lines[*at].role == Role::Row)?;
    let row = extent(lines, row);
    lines[row.clone()].iter().any(|cell| cell.role == Role::Columnheader).then_some(row)
}

/// An item without the lists inside it, which have items of their own.
fn item_itself(lines: &[Line], item: usize) -> Range<usize> {
    let all = extent(lines, item);
    item..all.clone().find(|at| lines[*at].role == Role::List).unwrap_or(all.end)
}

pub(super) fn of(lines: &[Line], parents: &[Option<usize>], at: usize) -> Vec<Range<usize>> {
    let is_few = |part: &Range<usize>| part.len() <= MAX_LINES;
    let mut lineage = std::iter::successors(Some(at), |at| parents[*at]);
    let is_unit = |at: &usize| {
        matches!(lines[*at].role, Role::Row | Role::Listitem | Role::Term | Role::Definition)
    };
    let mut around = Vec::new();
    match lineage.find(is_unit).map(|unit| (unit, lines[unit].role)) {
        Some((row, Role::Row)) => {
            around.push(extent(lines, row));
            around.extend(parents[row].and_then(|table| header_row(lines, table)));
        }
        Some((item, Role::Listitem)) => around.push(item_itself(lines, item)),
        Some((term, Role::Term)) => {
            let siblings = std::iter::successors(Some(term), |at| next_sibling(lines, *at));
            let definitions = siblings
                .skip_while(|at| lines[*at].role == Role::Term)
                .take_while(|at| lines[*at].role == Role::Definition);
            let opening = |at| {
                if is_few(&extent(lines, at)) {
                    extent(lines, at)
                } else {
                    at..extent(lines, at + 1).end
                }
            };
            around.push(extent(lines, term));
            around.extend(definitions.take(MAX_LINES).map(opening));
        }
        Some((definition, _)) => {
            let term =
                previous_siblings(lines, definition).find(|at| lines[*at].role == Role::Term);
            around.extend(term.map(|term| extent(lines, term)));
            around.push(extent(lines, definition));
        }
        None => {}
    }
    around.retain(is_few);
    if !around.iter().any(|part| part.contains(&at)) && lines[at].role == Role::Text {
        around.extend(beside_label(lines, at));
    }
    around
}

/// For a page that makes its rows of plain boxes: the value after a label, and the controls that
/// follow those.
fn beside_label(lines: &[Line], label: usize) -> Vec<Range<usize>> {
    let is_part = |at: usize| lines[at].key.part > 0;
    let is_value = |at: usize| lines[at].role == Role::Text && !is_part(at);
    let siblings = std::iter::successors(next_sibling(lines, label), |at| next_sibling(lines, *at));
    let belongs = |(index, at): &(usize, usize)| {
        (*index == 0 && is_value(*at)) || (lines[*at].role.is_control() && *index < 4)
    };
    siblings.enumerate().take_while(belongs).map(|(_, at)| at..at + 1).collect()
}
