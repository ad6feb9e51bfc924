//! Reads an element's properties.

use serde::de::DeserializeOwned;

use crate::client::{json, serde_json};
use crate::locator::resolve;
use crate::script::{self, PAGE_SCRIPT};
use crate::snapshot::internal::Entry;
use crate::tab::Tab;
use crate::{Element, ErrorKind, Locator, Rect, Result, State, View};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    pub(crate) fn tag_name() -> String = tagName;
    pub(crate) fn inner_text() -> String = innerText;
    pub(crate) fn inner_html() -> String = innerHtml;
    pub(crate) fn outer_html() -> String = outerHtml;
    pub(crate) fn is_enabled() -> bool = isEnabled;
}

pub(crate) async fn read<T: DeserializeOwned>(
    tab: &Tab,
    target: &Locator,
    entry: Entry<T>,
) -> Result<T> {
    Ok(resolve::only(tab, target).await?.run(entry).await?)
}

/// Whether it is drawn, and a snapshot would not call it unseen.
pub(crate) async fn is_seen(tab: &Tab, element: &Element) -> Result<bool> {
    let (is_drawn, is_on_top) =
        (element.run(script::is_visible()), element.run(script::is_plainly_seen()));
    if !is_drawn.await? {
        return Ok(false);
    }
    if is_on_top.await? {
        return Ok(true);
    }
    let own = tab.snapshotter().capture_view(&View::new().within(element)).await;
    Ok(own.ok().is_none_or(|own| {
        own.roots().next().is_none() || !own.roots().all(|it| it.is(State::Unseen))
    }))
}

pub(crate) async fn is_visible(tab: &Tab, target: &Locator) -> Result<bool> {
    match async { is_seen(tab, &resolve::only(tab, target).await?).await }.await {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotActionable) => {
            Ok(false)
        }
        result => result,
    }
}

pub(crate) async fn bounding_box(tab: &Tab, target: &Locator) -> Result<Option<Rect>> {
    let element = match resolve::only(tab, target).await {
        // A ref's element is there, but hidden.
        Err(error) if error.kind() == ErrorKind::NotActionable => return Ok(None),
        found => found?,
    };
    if !element.run(script::is_visible()).await? {
        return Ok(None);
    }
    let [x, y, width, height] =
        crate::script::area_in_tab(&element).await?.map(|length| length.round() as i32);
    Ok(serde_json::from_value(json!({ "x": x, "y": y, "width": width, "height": height })).ok())
}
