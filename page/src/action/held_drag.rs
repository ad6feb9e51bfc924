//! A drag that is made of several calls: a press, moves, and a release or Escape.

use futures::future::try_join_all;

use super::actionability::next_frame;
use super::pipeline::Action;
use crate::cdp::input::DispatchDragEventType::{self, DragCancel, DragEnter, DragOver, Drop};
use crate::cdp::input::{DispatchDragEvent, DragData, SetInterceptDrags};
use crate::input::mouse::Point;
use crate::{Button, Element, Result};

/// Chrome begins a drag only after some pixels, and libraries follow one move by move.
const STEPS: u32 = 4;
pub(super) const NUDGE_PX: f64 = 8.0;

/// While this is on, Chrome hands a native drag over to us, where it would go to the window system.
async fn intercept(action: &Action<'_>, on: bool) -> Result<()> {
    let sessions = action.tab().monitor().state().sessions().frames();
    match try_join_all(sessions.iter().map(|it| it.send(SetInterceptDrags::new(on)))).await {
        Err(error) if !error.is_gone() => Err(error.into()),
        _ => Ok(()),
    }
}

fn carried(action: &Action<'_>) -> Option<DragData> {
    let begun = action.tab().monitor().state().take_drag();
    let mut carried = action.tab().mouse().carried();
    *carried = carried.take().or(begun);
    carried.clone()
}

async fn send(action: &Action<'_>, kinds: &[DispatchDragEventType], data: &DragData) -> Result<()> {
    let (x, y) = action.tab().mouse().position();
    for kind in kinds {
        action.tab().session().send(DispatchDragEvent::new(*kind, x, y, data.clone())).await?;
    }
    Ok(())
}

pub(super) async fn press(action: &Action<'_>) -> Result<()> {
    action.tab().monitor().state().take_drag();
    action.tab().mouse().carried().take();
    intercept(action, true).await?;
    action.tab().mouse().down(Button::Left).await
}

/// To a point of the tab's viewport.
pub(super) async fn move_to(action: &Action<'_>, to: Point) -> Result<()> {
    let (tab, mouse) = (action.tab(), action.tab().mouse());
    let from = mouse.position();
    for share in (1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)) {
        if carried(action).is_none() {
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            mouse.move_to(tab.session(), at).await?;
        }
    }
    mouse.place(to);
    // Chrome tells of a drag a moment after the move that began it.
    if carried(action).is_none() {
        let _ = next_frame(&tab.document().await?).await;
    }
    match carried(action) {
        // Each process must be entered, and one that has been hears nothing of it.
        Some(data) => send(action, &[DragEnter, DragOver, DragOver], &data).await,
        None => Ok(()),
    }
}

pub(super) async fn release(action: &Action<'_>) -> Result<()> {
    let mouse = action.tab().mouse();
    let released = match carried(action) {
        Some(data) => send(action, &[DragEnter, DragOver, Drop], &data).await,
        None => mouse.up(Button::Left).await,
    };
    mouse.carried().take();
    mouse.let_go_of(Button::Left);
    intercept(action, false).await.and(released)
}

/// Says whether there was a native drag.
pub(super) async fn cancel(action: &Action<'_>, document: &Element) -> Result<bool> {
    let mouse = action.tab().mouse();
    let Some(data) = mouse.is_holding().then(|| carried(action)).flatten() else {
        return Ok(false);
    };
    action.mark_start_in(document).await?;
    action.commit();
    // The page hears that the drag has left, and has ended, only from a drop that allows nothing.
    let nothing = DragData::new(data.items, 0);
    send(action, &[DragEnter, DragOver, Drop, DragCancel], &nothing).await?;
    mouse.carried().take();
    mouse.let_go_of(Button::Left);
    intercept(action, false).await.map(|()| true)
}
