//! Waits until an element is visible, still, enabled and really hit.

use std::time::Duration;

use super::guard;
use super::pipeline::Action;
use crate::locator::resolve;
pub(super) use crate::snapshot::internal::next_frame;
pub(crate) use crate::snapshot::internal::{Actionability, Hit as ActionPoint};
use crate::snapshot::internal::{Obstacle, find_point};
use crate::{Element, Error, ErrorKind, Locator, Result};

/// Three frames of a slow page.
const ARRIVAL_TIMEOUT: Duration = Duration::from_millis(150);

/// Waits until the deadline for the target to be actionable.
pub(crate) async fn ready(
    action: &Action<'_>,
    target: &Locator,
    needs: Actionability,
) -> Result<ActionPoint> {
    action.retry(target, |attempt| check(action, target, needs, attempt)).await
}

/// One attempt of [`ready`].
pub(super) async fn check(
    action: &Action<'_>,
    target: &Locator,
    needs: Actionability,
    attempt: usize,
) -> Result<ActionPoint> {
    let find = async || {
        let element = resolve::only(action.tab(), target).await?;
        find_point(&element, needs, attempt).await?.map_err(|obstacle| explain(&obstacle, target))
    };
    let mut point = find().await?;
    // A list may answer a scroll by giving the element to another row.
    if point.has_scrolled && needs.takes_input() {
        action.mark_start();
        next_frame(&point.element).await?;
        point = find().await?;
    }
    let may_stray = needs.needs_arrival()
        && !point.is_frame
        && action.tab().monitor().state().sessions().has_cross_site_frames();
    if may_stray && !pointer_arrives(action, &point).await? {
        action.keep_drawing();
        let why = "gets no pointer input, which goes to another frame; bring the tab to the front";
        return Err(Error::new(ErrorKind::NotActionable, format!("{target} {why}")));
    }
    Ok(point)
}

/// Scroll handlers run when the page is next drawn, and intersection observers after that.
pub(super) async fn await_scroll_handlers(element: &Element) -> Result<()> {
    next_frame(element).await?;
    Ok(next_frame(element).await?)
}

/// Chrome routes input by where cross-site frames were last drawn, so just after a scroll it can
/// go to the wrong one. A move does no harm there, and a press would.
async fn pointer_arrives(
    action: &Action<'_>,
    ActionPoint { element, local, .. }: &ActionPoint,
) -> Result<bool> {
    let send = || action.tab().mouse().move_to(element.session(), *local).forget();
    guard::arrives(element, send, ARRIVAL_TIMEOUT).await
}

fn explain(obstacle: &Obstacle, target: &Locator) -> Error {
    let kind = match obstacle {
        _ if obstacle.is_a_cover() => ErrorKind::Covered,
        _ if obstacle.is_final() => ErrorKind::Refused,
        _ => ErrorKind::NotActionable,
    };
    Error::new(kind, format!("{target} {obstacle}"))
}
