//! Finds the lists and editors that draw only what is in sight.

use rustc_hash::FxHashSet;

use super::states::integer;
use crate::dom::geometry::{Aspect, Geometry};
use crate::dom::table::DomNode;

/// What draws more than this is not saving on it.
const MAX_DRAWN_NODES: usize = 10_000;
const MIN_SPACER_HEIGHT: f64 = 60.0;
const MAX_CATCHER_HEIGHT: f64 = 32.0;

pub(super) fn is_partial(node: DomNode<'_>, scrolls: bool, geometry: &Geometry<'_>) -> bool {
    (scrolls && scrolls_to_nothing(node, geometry))
        || lacks_rows(node)
        || has_spacer(node)
        || catches_keys(node, geometry)
}

/// Whether a stretch of what it scrolls is blank, and taller than an editor's room past its last line.
fn scrolls_to_nothing(node: DomNode<'_>, geometry: &Geometry<'_>) -> bool {
    let is_long = || geometry.numbers(node, Aspect::Overflow).is_none_or(|[_, down]| down > 100.0);
    (1..MAX_DRAWN_NODES).contains(&node.descendants().len())
        && !node.is_native_control()
        && is_long()
        && geometry
            .numbers(node, Aspect::Blank)
            .is_some_and(|[blank, height]| blank > height + 50.0)
        && node.holds_words()
}

fn lacks_rows(grid: DomNode<'_>) -> bool {
    let drawn = || {
        let rows = grid.descendants().filter(|it| it.tag() == "tr" || it.role() == "row");
        // The pinned and the scrolling columns of one row may be two elements.
        let keys = rows.map(|row| row.attribute("aria-rowindex").ok_or(row.position()));
        FxHashSet::from_iter(keys).len()
    };
    integer(grid, "aria-rowcount")
        .is_some_and(|all| usize::try_from(all).is_ok_and(|all| drawn() + 1 < all))
}

/// In an editor, an empty box of a set height stands for lines.
fn has_spacer(editor: DomNode<'_>) -> bool {
    let is_spacer = |it: DomNode<'_>| {
        let style = it.attribute("style").unwrap_or_default();
        let height = style.split_once("height:").and_then(|(_, rest)| rest.split_once("px"));
        it.tag() == "div"
            && it.descendants().len() == 0
            && height.and_then(|(pixels, _)| pixels.trim().parse().ok()) > Some(MIN_SPACER_HEIGHT)
    };
    editor.style().is_editable
        && editor.has("contenteditable")
        && editor.child_elements().any(is_spacer)
}

/// A field for many lines that is one line high lies at the caret of a text that the page draws itself.
fn catches_keys(field: DomNode<'_>, geometry: &Geometry<'_>) -> bool {
    let takes_lines =
        field.tag() == "textarea" || field.attribute("aria-multiline") == Some("true");
    takes_lines
        && &*field.style().position == "absolute"
        && !field.style().is_editable
        && geometry.area(field).is_some_and(|it| it.height() < MAX_CATCHER_HEIGHT)
}
