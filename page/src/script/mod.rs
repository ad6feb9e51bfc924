//! The script of `js/`, and those of its functions that several modules call.

pub(crate) mod evaluate;

use serde::Deserialize;

use crate::snapshot::internal::{HIT_TEST_SCRIPT, Script};
use crate::{Element, Result};

/// A module stands after those that it imports.
pub(crate) static PAGE_SCRIPT: Script = Script::new(
    "actions",
    Some(&HIT_TEST_SCRIPT),
    &[
        include_str!("js/scroll.js"),
        include_str!("js/fields.js"),
        include_str!("js/guard.js"),
        include_str!("js/nudge.js"),
        include_str!("js/slider.js"),
        include_str!("js/editor.js"),
        include_str!("js/fill.js"),
        include_str!("js/select.js"),
        include_str!("js/options.js"),
        include_str!("js/drop_down.js"),
        include_str!("js/floating.js"),
        include_str!("js/read_back.js"),
        include_str!("js/text_part.js"),
        include_str!("js/scrollback.js"),
        include_str!("js/calendar.js"),
        include_str!("js/cell.js"),
        include_str!("js/file_probe.js"),
        include_str!("js/locate.js"),
        include_str!("js/inspect.js"),
        include_str!("js/activity.js"),
        include_str!("js/screenshot.js"),
    ],
);

axref_snapshot::entries! {
    PAGE_SCRIPT:
    pub(crate) fn attribute(name: &str) -> Option<String> = attributeOf;
    pub(crate) fn held_value() -> String = heldValue;
    pub(crate) fn is_frame() -> bool = isFrame;
    pub(crate) fn is_visible() -> bool = hasBox;
    pub(crate) fn is_plainly_seen() -> bool = isPlainlySeen;
    pub(crate) fn page_geometry() -> Geometry = pageGeometry;
    pub(crate) fn document_info() -> DocumentInfo = documentInfo;
    fn area_of() -> Area = areaOf;
    fn area_through_frame(area: Area, viewport: (f64, f64)) -> Area = areaThroughFrame;
}

/// Left, top, width and height.
pub(crate) type Area = [f64; 4];

pub(crate) async fn area_in_tab(element: &Element) -> Result<Area> {
    let mut area = element.run(area_of()).await?;
    let mut inner = element.clone();
    while let Some(owner) = inner.frame_owner().await? {
        let viewport = inner.run(page_geometry()).await?.viewport;
        area = owner.run(area_through_frame(area, viewport)).await?;
        inner = owner;
    }
    Ok(area)
}

#[test]
fn each_name_has_one_meaning() {
    assert_eq!(PAGE_SCRIPT.link_errors(), [""; 0]);
}

/// A document's sizes and scroll position, in CSS pixels.
#[derive(Deserialize)]
pub(crate) struct Geometry {
    pub(crate) viewport: (f64, f64),
    pub(crate) scroll: (f64, f64),
    pub(crate) page: (f64, f64),
    /// Device pixels for each CSS pixel.
    pub(crate) ratio: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentInfo {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) ready_state: String,
}
