//! Scrolling, which is done by script.

use super::actionability::{Actionability, next_frame, ready};
use super::pipeline::Action;
use super::pointer::distance;
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::{Error, ErrorKind, Locator, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Says whether anything moved.
    fn scroll_nearest(left: f64, top: f64) -> bool = scrollNearest;
}

pub(crate) async fn into_view(action: &Action<'_>, target: &Locator) -> Result<()> {
    action.mark_start_in_top_document().await?;
    ready(action, target, Actionability::SIGHT).await.map(drop)
}

pub(crate) async fn by(action: &Action<'_>, target: &Locator, right: f64, down: f64) -> Result<()> {
    let (right, down) = distance(right, down)?;
    let element = resolve::contents(action.tab(), action.find(target).await?).await?;
    action.mark_start_in(&element).await?;
    action.commit();
    if !element.run(scroll_nearest(right, down)).await? {
        return Err(Error::new(
            ErrorKind::NoEffect,
            format!("{target} scrolls no further that way"),
        ));
    }
    // Scroll handlers run when the page is next drawn.
    next_frame(&element).await
}
