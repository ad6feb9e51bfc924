//! Clicking and hovering an element.

use super::actionability::{self, Actionability};
use super::guard::{Verdict, guard_pointer, guarded};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted, remember_field};
use crate::{Click, Locator, Result};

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
    let releases = if click.duration().is_zero() { click.clicks() } else { 0 };
    let has_read_back = action.has_read_back();
    let attempt = |attempt| async move {
        let point =
            actionability::check(action, target, Actionability::CLICK.at(click.offset()), attempt)
                .await?;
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

pub(crate) async fn hover(action: &Action<'_>, target: &Locator) -> Result<()> {
    let mouse = action.tab().mouse();
    let point = actionability::ready(action, target, Actionability::HOVER).await?;
    action.mark_start_in(&point.element).await?;
    action.commit();
    mouse.place(point.top);
    mouse.move_to(point.element.session(), point.local).await?;
    Ok(())
}
