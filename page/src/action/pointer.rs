//! The mouse by coordinates, whatever is there.

use super::actionability::{await_scroll_handlers, next_frame};
use super::held_drag;
use super::pipeline::Action;
use crate::input::mouse::Point;
use crate::{Button, Click, Element, Error, Result, script};

const MAX_DISTANCE: f64 = 1e7;

pub(crate) enum Gesture {
    Move(Point),
    Down(Button),
    Up(Button),
    /// Pixels to the right and down.
    Wheel(f64, f64),
}

pub(crate) async fn click_at(action: &Action<'_>, at: Point, click: &Click) -> Result<()> {
    click.validate()?;
    begin_at(action, &[at]).await?;
    action.commit();
    action.begin_input(click.duration());
    action.tab().mouse().click(action.tab().session(), at, click).await
}

pub(crate) async fn perform(action: &Action<'_>, gesture: Gesture) -> Result<()> {
    let mouse = action.tab().mouse();
    let destination = if let Gesture::Move(to) = gesture { Some(to) } else { None };
    let from = mouse.position();
    let document = begin_at(action, destination.as_slice()).await?;
    let is_dragging = mouse.is_holding();
    action.commit();
    match gesture {
        Gesture::Move(to) if is_dragging => {
            mouse.place(from);
            held_drag::move_to(action, to).await?;
        }
        Gesture::Down(Button::Left) => held_drag::press(action).await?,
        Gesture::Up(Button::Left) if is_dragging => held_drag::release(action).await?,
        Gesture::Move(to) => {
            action.with_frames(mouse.move_to(action.tab().session(), to)).await?;
        }
        Gesture::Down(button) => mouse.down(button).await?,
        Gesture::Up(button) => mouse.up(button).await?,
        Gesture::Wheel(right, down) => {
            mouse.wheel(distance(right, down)?).await?;
            // The input is in, whatever has become of the document.
            let _ = await_scroll_handlers(&document).await;
        }
    }
    // Chrome confirms a drag's events before the page has them.
    if is_dragging {
        let _ = next_frame(&document).await;
    }
    Ok(())
}

pub(super) fn distance(right: f64, down: f64) -> Result<(f64, f64)> {
    if right.abs() <= MAX_DISTANCE && down.abs() <= MAX_DISTANCE {
        return Ok((right, down));
    }
    Err(Error::invalid("coordinates and distances must be within ten million pixels"))
}

/// Checks points against the viewport, beyond which input would be lost in silence. The mouse ends
/// at the last. Returns the top document.
pub(super) async fn begin_at(action: &Action<'_>, points: &[Point]) -> Result<Element> {
    let document = action.tab().document().await?;
    let (width, height) = document.run(script::page_geometry()).await?.viewport;
    if !points.iter().all(|(x, y)| (0.0..width).contains(x) && (0.0..height).contains(y)) {
        let message =
            format!("that point is outside the viewport of {width} by {height}; scroll first");
        return Err(Error::invalid(message));
    }
    if let Some(last) = points.last() {
        action.tab().mouse().place(*last);
    }
    action.mark_start_in(&document).await?;
    Ok(document)
}
