//! Clicking and hovering an element.

use super::actionability::{self, Actionability};
use super::guard::{Verdict, guard_pointer, guarded, is_put_out_of_sight, press_unseen};
use super::held_drag;
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::locator::resolve;
use crate::{Click, Error, ErrorKind, Locator, Result};

/// Whether a click is what was asked for, or only leads up to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Deciding,
    Preparing,
}

pub(crate) async fn click(
    action: &Action<'_>,
    target: &Locator,
    click: &Click,
    purpose: Purpose,
) -> Result<()> {
    click.validate()?;
    let mouse = action.tab().mouse();
    if mouse.is_holding() && mouse.carried().is_some() {
        let message = "something is being dragged; let go of the button, or press Escape";
        return Err(Error::new(ErrorKind::Refused, message));
    }
    let releases = if click.duration().is_zero() { click.clicks() } else { 0 };
    let has_read_back = action.has_read_back();
    let attempt = |attempt| async move {
        let needs = Actionability::CLICK.at(click.offset());
        let point = match actionability::check(action, target, needs, attempt).await {
            Err(error)
                if error.kind() == ErrorKind::NotActionable && click.is_plain() && attempt > 0 =>
            {
                return press_out_of_sight(action, target).await?.then_some(()).ok_or(error);
            }
            found => found?,
        };
        if point.is_on_widget
            && purpose == Purpose::Deciding
            && click.is_primary()
            && !has_read_back
        {
            point.element.run(remember_field()).await?;
            action.expect(ReadBack::new(target, &point.element, Wanted::Response));
        }
        let input = async {
            if purpose == Purpose::Deciding {
                action.commit();
            }
            action.begin_input(click.duration());
            mouse.place(point.top);
            mouse.click(point.element.session(), point.local, click).await
        };
        match guarded(action, &point.element, guard_pointer(releases), input).await? {
            Verdict::Unseen if point.is_frame => Ok(()),
            Verdict::Unfolded if click.is_primary() => {
                action.note_opened_by_hover();
                Ok(())
            }
            verdict => verdict.require_hit(target),
        }
    };
    action.retry(target, attempt).await
}

async fn press_out_of_sight(action: &Action<'_>, target: &Locator) -> Result<bool> {
    let element = resolve::only(action.tab(), target).await?;
    if !element.run(is_put_out_of_sight()).await? {
        return Ok(false);
    }
    action.mark_start_in(&element).await?;
    action.commit();
    let is_pressed = element.run(press_unseen()).await?;
    if is_pressed {
        action.note(format!("{target} is out of sight, so it was activated without the pointer"));
    }
    Ok(is_pressed)
}

pub(crate) async fn hover(action: &Action<'_>, target: &Locator) -> Result<()> {
    let mouse = action.tab().mouse();
    if mouse.is_holding() {
        // The drag must begin before its source is scrolled away.
        let (x, y) = mouse.position();
        held_drag::move_to(action, (x + held_drag::NUDGE_PX, y)).await?;
    }
    // What is being dragged may cover the target.
    let needs = if mouse.is_holding() { Actionability::SIGHT } else { Actionability::HOVER };
    let point = actionability::ready(action, target, needs).await?;
    action.mark_start_in(&point.element).await?;
    action.commit();
    if mouse.is_holding() {
        return held_drag::move_to(action, point.top).await;
    }
    mouse.place(point.top);
    action.with_frames(mouse.move_to(point.element.session(), point.local)).await?;
    Ok(())
}
