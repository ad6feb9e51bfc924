//! Finds the text that is in Chrome's tree though nobody can see it. What is hidden in the ways that
//! are meant for screen readers, in a box of one pixel or far to the side, is not that.

use super::visibility::Sight;
use crate::dom::geometry::{Area, Aspect, Geometry};
use crate::dom::style::{Look, Overflow};
use crate::dom::table::DomNode;

/// Why a node cannot be seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unseen {
    Faded,
    /// By a box that is positioned, and so holds what is `absolute` in it, or by one that is not.
    Cut {
        is_positioned: bool,
    },
}

/// `outer` is what holds for the element's parent.
pub(super) fn of(
    node: DomNode<'_>,
    outer: Option<Unseen>,
    geometry: &Geometry<'_>,
) -> Option<Unseen> {
    let style = node.style();
    let is_positioned = !matches!(&*style.position, "" | "static");
    match outer {
        _ if node.state().is_some_and(|it| it.is_modal || it.is_open_popover) => {}
        Some(Unseen::Cut { .. }) if &*style.position == "fixed" => {}
        Some(Unseen::Cut { is_positioned: false }) if &*style.position == "absolute" => {}
        Some(Unseen::Cut { .. }) if is_positioned => return Some(Unseen::Cut { is_positioned }),
        Some(_) => return outer,
        None => {}
    }
    let is_a_slide = || style.is_block() && node.parent().is_some_and(is_a_track);
    let is_suspect = [Look::Faded, Look::Collapsed, Look::Moved].iter().any(|it| style.looks(*it));
    // The overflow of these is the viewport's.
    if !(is_suspect || is_a_slide()) || matches!(node.tag(), "html" | "body") || !node.holds_words()
    {
        return None;
    }
    let is_tiny = |area: Area| area.width().max(area.height()) <= 2.0;
    if style.looks(Look::Faded) {
        let is_for_readers = style.overflow[0] != Overflow::Visible && style.is_out_of_flow();
        let is_for_readers = is_for_readers && geometry.area(node).is_some_and(is_tiny);
        return (!is_for_readers && !node.is_native_control()).then_some(Unseen::Faded);
    }
    if style.looks(Look::Collapsed) {
        let is_for_readers = is_positioned && geometry.area(node).is_some_and(is_tiny);
        return (!is_for_readers).then_some(Unseen::Cut { is_positioned });
    }
    if is_a_track(node) && node.child_elements().any(|it| it.style().is_block()) {
        return None;
    }
    is_slid_away(node, geometry)?.then_some(Unseen::Cut { is_positioned: true })
}

/// Whether it moves its children past a window, as in a carousel.
fn is_a_track(node: DomNode<'_>) -> bool {
    let is_a_window =
        |it: DomNode<'_>| it.style().overflow[0] == Overflow::Clips && it.tag() != "body";
    node.style().looks(Look::Moved) && node.parent().is_some_and(is_a_window)
}

fn is_slid_away(node: DomNode<'_>, geometry: &Geometry<'_>) -> Option<bool> {
    let is_fixed = &*node.style().position == "fixed";
    let clips = |it: &DomNode<'_>| {
        it.style().overflow != [Overflow::Visible; 2] && !matches!(it.tag(), "html" | "body")
    };
    let window = node.ancestors().find(clips).filter(|_| !is_fixed);
    let (area, frame) = match window {
        Some(window) if window.style().overflow.contains(&Overflow::Scrolls) => return None,
        Some(window) => {
            (geometry.area(node), geometry.numbers(window, Aspect::Clip).map(Area::new))
        }
        None if is_fixed => {
            let [_, _, width, height] = Sight(geometry).viewport(node);
            (geometry.area(node), Some(Area::new([0.0, 0.0, width, height])))
        }
        // Nothing scrolls a page to the left of its start, or above it.
        None if node.table().root().is_some_and(|root| !geometry.is_right_to_left(root)) => {
            let [left, top, ..] = Sight(geometry).viewport(node).map(|scrolled| -scrolled);
            (geometry.area(node), Some(Area { left, top, ..Area::EVERYWHERE }))
        }
        None => return None,
    };
    let beyond = geometry.numbers::<2>(node, Aspect::Overflow);
    let (mut area, frame) = (area?, frame?);
    // Its contents may reach past its own box.
    if node.style().overflow[0] == Overflow::Visible && beyond?[0] > 0.0 {
        area = Area { left: area.left - beyond?[0], right: area.right + beyond?[0], ..area };
    }
    let across = (frame.left - area.right).max(area.left - frame.right);
    let down = (frame.top - area.bottom).max(area.top - frame.bottom);
    // A script may scroll a box that has no scroll bar, so what lies above or below in it counts as seen.
    let gap = if is_fixed || (window.is_none() && !scrolls_in_its_body(node)) {
        across.max(down)
    } else {
        across
    };
    let is_for_readers = gap > 2000.0 && node.style().is_out_of_flow();
    Some(
        gap >= -1.0
            && area.width().min(area.height()) > 2.0
            && frame.width() > 2.0
            && !is_for_readers,
    )
}

/// The body's overflow is the viewport's only while the root has none of its own.
fn scrolls_in_its_body(node: DomNode<'_>) -> bool {
    let overflowing = node.ancestors().filter(|it| it.style().overflow != [Overflow::Visible; 2]);
    overflowing.filter(|it| matches!(it.tag(), "html" | "body")).count() == 2
}
