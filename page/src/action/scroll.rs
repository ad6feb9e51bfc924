//! Scrolling, which is done by script.

use super::actionability::{Actionability, await_scroll_handlers, ready};
use super::pipeline::Action;
use super::pointer::distance;
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
use crate::{Element, Error, ErrorKind, Locator, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Says whether anything moved.
    fn scroll_nearest(left: f64, top: f64) -> bool = scrollNearest;
    fn turn_own_wheel(left: f64, top: f64) -> bool = turnOwnWheel;
    fn main_scroller(left: f64, top: f64) -> WithNodes<()> = mainScroller;
    fn show_whole() -> () = showWhole;
}

pub(crate) async fn into_view(action: &Action<'_>, target: &Locator) -> Result<()> {
    action.mark_start_in_top_document().await?;
    let element = ready(action, target, Actionability::SIGHT).await?.element;
    element.run(show_whole()).await?;
    await_scroll_handlers(&element).await
}

/// Without a target, it scrolls the page, or the box or frame that holds the page's main content.
pub(crate) async fn by(
    action: &Action<'_>,
    target: Option<Locator>,
    right: f64,
    down: f64,
) -> Result<()> {
    let (right, down) = distance(right, down)?;
    let element = match &target {
        Some(target) => resolve::contents(action.tab(), action.find(target).await?).await?,
        None => find_main(action, right, down).await?,
    };
    action.mark_start_in(&element).await?;
    action.commit();
    // An editor or a terminal may scroll by itself.
    let has_own_wheel = target.is_some() && element.run(turn_own_wheel(right, down)).await?;
    if !has_own_wheel && !element.run(scroll_nearest(right, down)).await? {
        let what = target.map_or("the page".to_owned(), |target| target.to_string());
        return Err(Error::new(ErrorKind::NoEffect, format!("{what} scrolls no further that way")));
    }
    await_scroll_handlers(&element).await
}

async fn find_main(action: &Action<'_>, right: f64, down: f64) -> Result<Element> {
    let mut document = action.tab().document().await?;
    while let Some(main) = document.find(main_scroller(right, down)).await?.1.pop() {
        document = resolve::contents(action.tab(), main.clone()).await?;
        if document == main {
            break;
        }
    }
    Ok(document)
}
