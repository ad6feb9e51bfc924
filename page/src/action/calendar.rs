//! A read-only date field, which is set by clicking the day in its calendar.

use serde::Deserialize;

use super::actionability::next_frame;
use super::click::{Purpose, click};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::script::{PAGE_SCRIPT, held_value};
use crate::snapshot::internal::WithNodes;
use crate::{Click, Element, Error, ErrorKind, Locator, Result};

const MAX_MONTHS: usize = 600;
/// How many frames a calendar gets to open, or to turn.
const LOOKS: usize = 40;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// `None` where no calendar is open.
    fn find_day(wanted: &str) -> WithNodes<Option<Month>> = findDay;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Month {
    /// Its first day.
    shown: String,
    /// The element is the day itself, and not what turns the month.
    is_day: bool,
}

pub(super) async fn pick(
    action: &Action<'_>,
    target: &Locator,
    field: &Element,
    date: &str,
) -> Result<()> {
    let failed =
        |why: &str| Error::new(ErrorKind::NoEffect, format!("{target} is read-only, and {why}"));
    // A click on a chosen day may take it back.
    if field.run(held_value()).await? == date {
        return Ok(());
    }
    let once = Click::new();
    // Some open as they take the focus, and close at a click.
    next_frame(field).await?;
    if field.find(find_day(date)).await?.0.is_none() {
        click(action, &field.into(), &once, Purpose::Preparing).await?;
    }
    let (mut last, mut looks) = (String::new(), 0);
    for _ in 0..MAX_MONTHS {
        let (month, control) = loop {
            match field.find(find_day(date)).await? {
                (Some(month), mut found) if month.shown != last => break (month, found.pop()),
                _ if looks > LOOKS && last.is_empty() => {
                    return Err(failed("a click on it opened no calendar that names its days"));
                }
                _ if looks > LOOKS => return Err(failed("its calendar turns no further")),
                _ => looks += 1,
            }
            next_frame(field).await?;
        };
        let control = control.ok_or_else(|| failed("its calendar does not offer that day"))?;
        action.progress().renew();
        if month.is_day {
            action.expect(ReadBack::new(target, field, Wanted::Day(date.to_owned())));
            return click(action, &control.into(), &once, Purpose::Deciding).await;
        }
        click(action, &control.into(), &once, Purpose::Preparing).await?;
        (last, looks) = (month.shown, 0);
    }
    Err(failed(&format!("that day is more than {MAX_MONTHS} months away")))
}
