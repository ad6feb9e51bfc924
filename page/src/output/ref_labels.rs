//! Draws the boxes and refs of a page's controls on its screenshot.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::script::Area;
use crate::script::{self, PAGE_SCRIPT};
use crate::snapshot::internal::{Actionability, find_point};
use crate::tab::Tab;
use crate::{Element, Node, Ref, Result, Role, View};

const LABEL_HEIGHT: f64 = 12.0;
const LETTER_WIDTH: f64 = 7.0;
/// How many places away from its box a label may be put.
const MAX_STEPS: i32 = 40;
const HIT_TESTS_AT_ONCE: usize = 200;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn jump_to(left: f64, top: f64) -> () = jumpTo;
    /// Takes and gives an image in base64.
    fn draw_refs(image: &str, mime_type: &str, css_width: f64, labels: &[(Ref, Area, Area)]) -> String = drawRefs;
}

/// `shown` is the part of the page that the image has.
pub(super) async fn draw(
    tab: &Tab,
    view: View,
    shown: Area,
    image: &[u8],
    mime_type: &str,
) -> Result<Vec<u8>> {
    let snapshot = tab.snapshotter().capture_view(&view.interactive(true).boxes(true)).await?;
    let nodes = snapshot.nodes().filter(|node| node.is_actionable() && node.role() != Role::Option);
    let boxed = nodes.filter_map(|node| {
        let rect = node.rect().filter(|rect| rect.width > 0)?;
        Some((node, [rect.x, rect.y, rect.width, rect.height].map(f64::from)))
    });
    let document = tab.document().await?;
    let seen = uncovered(tab, &document, boxed.filter(|(_, area)| overlap(*area, shown)).collect());
    let mut labels: Vec<(Ref, Area, Area)> = Vec::new();
    for (reference, [x, y, width, height]) in seen.await? {
        let area = [x - shown[0], y - shown[1], width, height];
        let size = [reference.to_string().len() as f64 * LETTER_WIDTH + 4.0, LABEL_HEIGHT];
        let taken = labels.iter().rev().map(|(_, _, label)| *label);
        labels.push((reference, area, place(area, size, [shown[2], shown[3]], taken)));
    }
    let drawn = draw_refs(&BASE64_STANDARD.encode(image), mime_type, shown[2], &labels);
    Ok(BASE64_STANDARD.decode(document.run(drawn).await?).unwrap_or_default())
}

/// Only what is in the viewport can be hit, so the page is scrolled to the rest, and back.
async fn uncovered(
    tab: &Tab,
    document: &Element,
    controls: Vec<(Node<'_>, Area)>,
) -> Result<Vec<(Ref, Area)>> {
    let script::Geometry { viewport, scroll, .. } = document.run(script::page_geometry()).await?;
    // In halves of the viewport, so that each control is tested clear of bars at its edges.
    let steps = [viewport.0 / 2.0, viewport.1 / 2.0];
    let mut stops: BTreeMap<[i64; 2], Vec<_>> = BTreeMap::new();
    for (node, area) in controls {
        let stop = |axis: usize| {
            let is_in_view = area[axis] < steps[axis] * 2.0 && area[axis] + area[axis + 2] > 0.0;
            if is_in_view { 0 } else { (area[axis] / steps[axis] - 1.0).round() as i64 }
        };
        stops.entry([stop(0), stop(1)]).or_default().push((node, area));
    }
    let has_scrolled = stops.keys().any(|stop| *stop != [0, 0]);
    let mut seen = Vec::new();
    for ([across, down], controls) in stops {
        if has_scrolled {
            let (left, top) = (across as f64 * steps[0], down as f64 * steps[1]);
            drop(document.run(jump_to(scroll.0 + left, scroll.1 + top)));
        }
        for some in controls.chunks(HIT_TESTS_AT_ONCE) {
            let tests = futures::future::join_all(some.iter().map(|(node, _)| is_seen(tab, *node)));
            let passed = some.iter().zip(tests.await).filter(|(_, is_seen)| *is_seen);
            seen.extend(passed.map(|((node, area), _)| (node.reference(), *area)));
        }
    }
    if has_scrolled {
        document.run(jump_to(scroll.0, scroll.1)).await?;
    }
    Ok(seen)
}

async fn is_seen(tab: &Tab, node: Node<'_>) -> bool {
    let Ok(element) = tab.snapshotter().element_of(node).await else { return false };
    let found = find_point(&element, Actionability::UNCOVERED, 0).await;
    found.is_ok_and(|found| found.err().is_none_or(|obstacle| !obstacle.hides()))
}

fn overlap(a: Area, b: Area) -> bool {
    (0..2).all(|axis| a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2])
}

/// The free place in the image that is nearest to the corner of a box.
fn place(
    [x, y, ..]: Area,
    [width, height]: [f64; 2],
    image: [f64; 2],
    taken: impl Iterator<Item = Area> + Clone,
) -> Area {
    let at = |(across, down): (i32, i32)| {
        let left = (x + f64::from(across) * width / 2.0).min(image[0] - width);
        let top = (y - height / 2.0 + f64::from(down) * height).min(image[1] - height);
        [left.max(0.0), top.max(0.0), width, height]
    };
    let ring = |steps: i32| {
        (-steps..=steps).flat_map(move |across| {
            let down = steps - across.abs();
            [(across, down), (across, -down)]
        })
    };
    let is_free = |label: &Area| !taken.clone().any(|other| overlap(*label, other));
    (0..=MAX_STEPS).flat_map(ring).map(at).find(is_free).unwrap_or(at((0, 0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_of_small_controls_stay_apart_and_in_the_image() {
        let mut labels: Vec<Area> = Vec::new();
        for at in 0..60 {
            let area = [f64::from(at % 10 * 8), f64::from(at / 10 * 8), 8.0, 8.0];
            let label = place(area, [25.0, 12.0], [400.0, 300.0], labels.iter().copied());
            assert!(label[0] >= 0.0 && label[1] >= 0.0, "{label:?}");
            assert!(!labels.iter().any(|other| overlap(label, *other)), "{at}");
            labels.push(label);
        }
    }
}
