//! A virtual list reuses its rows and moves them, so their order in the DOM means nothing.

use crate::dom::geometry::{Area, Geometry};
use crate::dom::table::DomNode;

/// Rounding, or a shared border, lets neighbours overlap by this many pixels.
const SLACK: f64 = 2.0;

fn is_placed_freely(node: &DomNode<'_>) -> bool {
    &*node.style().position == "absolute"
}

/// A grid's headings may be a layer over its rows, which comes after them in the DOM.
fn lift_headings(grid: DomNode<'_>) -> Option<Vec<DomNode<'_>>> {
    let starts_with_headings = |part: &DomNode<'_>| {
        let row = part.descendants().find(|it| it.role() == "row" && it.style().is_visible)?;
        Some(row.child_elements().any(|it| it.role() == "columnheader"))
    };
    if grid.child_elements().find_map(|part| starts_with_headings(&part))? {
        return None;
    }
    let (first, rest): (Vec<_>, Vec<_>) =
        grid.children().partition(|part| starts_with_headings(part) == Some(true));
    first.first()?;
    Some([first, rest].concat())
}

/// The children as they are drawn, where they are the rows of one column or the cells of one row,
/// and out of order. Whatever else stands between them stays where it is.
pub(super) fn sort_rows<'a>(
    parent: DomNode<'a>,
    geometry: &Geometry<'_>,
) -> Option<Vec<DomNode<'a>>> {
    if matches!(parent.role(), "grid" | "treegrid")
        && let Some(lifted) = lift_headings(parent)
    {
        return Some(lifted);
    }
    let count = parent.child_elements().count();
    parent.child_elements().nth(count / 2).filter(is_placed_freely)?;
    let free = Vec::from_iter(parent.child_elements().filter(is_placed_freely));
    if free.len() < 2 {
        return None;
    }
    let direction = if geometry.is_right_to_left(parent) { -1.0 } else { 1.0 };
    let measured = free.into_iter().filter_map(|row| Some((row, geometry.area(row)?)));
    let rows =
        Vec::from_iter(measured.filter(|(_, area)| area.width() > 0.0 && area.height() > 0.0));
    let &(first, corner) = rows.first()?;
    let share = |side: fn(&Area) -> f64| {
        rows.iter().all(|(row, area)| {
            row.tag() == first.tag() && (side(area) - side(&corner)).abs() <= SLACK
        })
    };
    let is_column = share(|area| area.left);
    if !is_column && !share(|area| area.top) {
        return None;
    }
    let place = |area: &Area| if is_column { area.top } else { area.left * direction };
    let mut sorted = rows.clone();
    sorted.sort_by(|a, b| place(&a.1).total_cmp(&place(&b.1)));
    // Layers that lie on each other stay as they are.
    for layers in sorted.chunk_by_mut(|a, b| place(&b.1) - place(&a.1) <= SLACK) {
        layers.sort_by_key(|(row, _)| row.position());
    }
    if sorted.is_sorted_by_key(|(row, _)| row.position()) {
        return None;
    }
    let mut moves = rows.iter().zip(sorted).map(|(was, now)| (was.0, now.0)).peekable();
    let in_place_of = |child| moves.next_if(|(was, _)| *was == child).map_or(child, |(_, now)| now);
    Some(parent.children().map(in_place_of).collect())
}
