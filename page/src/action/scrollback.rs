//! Reads all that a terminal can scroll to, and leaves it at its end.

use std::time::Duration;

use super::actionability::next_frame;
use super::pipeline::Action;
use crate::script::PAGE_SCRIPT;
use crate::{Element, Error, ErrorKind, Result};

const MAX_LINES: usize = 10_000;
const TIMEOUT: Duration = Duration::from_secs(120);
/// A turn of the wheel to begin with, which no terminal takes for a whole screen.
const FIRST_TURN: f64 = 120.0;
/// How many frames a terminal gets to answer a turn.
const LOOKS: usize = 6;
const MAX_IDLE_TURNS: usize = 40;
const NOT_ALL: &str = "[earlier lines were not read]";

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn drawn_lines() -> Vec<String> = drawnLines;
    fn turn_wheel(left: f64, top: f64) -> bool = turnWheel;
}

/// What it draws after a turn, if that differs.
async fn turn(field: &Element, down: f64, shown: &[String]) -> Result<Option<Vec<String>>> {
    field.run(turn_wheel(0.0, down)).await?;
    for _ in 0..LOOKS {
        next_frame(field).await?;
        let now = field.run(drawn_lines()).await?;
        if now != shown {
            return Ok(Some(now));
        }
    }
    Ok(None)
}

pub(super) async fn read(action: &Action<'_>, field: &Element) -> Result<String> {
    action.progress().begin_step("the scrollback to be read", TIMEOUT);
    let mut shown = field.run(drawn_lines()).await?;
    if shown.len() < 3 && shown.iter().all(String::is_empty) {
        let message = "that terminal draws its text as a picture; take a screenshot";
        return Err(Error::new(ErrorKind::Refused, message));
    }
    let (mut lines, mut step, mut turned) = (shown.clone(), FIRST_TURN, 0.0);
    let (mut note, mut lines_per_turn) = (None, 1.0);
    let mut idle_turns = 0;
    loop {
        let Some(now) = turn(field, -step, &shown).await? else {
            // A screen of equal lines looks the same after a turn.
            let is_even =
                shown[..shown.len().saturating_sub(2)].windows(2).all(|two| two[0] == two[1]);
            (turned, idle_turns) = (turned + step, idle_turns + 1);
            match is_even {
                true if idle_turns < MAX_IDLE_TURNS => continue,
                true => note = Some(NOT_ALL),
                false => {}
            }
            break;
        };
        turned += step;
        // The end of the new screen is the start of the last one.
        let fits = Vec::from_iter((1..now.len()).filter(|added| shown.starts_with(&now[*added..])));
        let off = |added: &&usize| (**added as f64 - lines_per_turn).abs() as usize;
        let Some(&added) = fits.iter().min_by_key(off).filter(|_| lines.len() < MAX_LINES) else {
            note = Some(NOT_ALL);
            break;
        };
        lines.splice(..0, now[..added].iter().cloned());
        if fits.len() > 1 || std::mem::take(&mut idle_turns) > 0 {
            note = Some("[lines that repeat may have done so more or less often]");
        } else {
            let growth = (now.len() as f64 * 0.7 / added as f64).min(4.0);
            (step, lines_per_turn) = (step * growth, added as f64 * growth);
        }
        shown = now;
    }
    if turned > 0.0 {
        turn(field, turned * 2.0, &shown).await?;
    }
    Ok(Vec::from_iter(note.map(str::to_owned).into_iter().chain(lines))
        .join("\n")
        .trim_end()
        .to_owned())
}
