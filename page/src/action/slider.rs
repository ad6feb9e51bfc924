//! Sets a slider as a person does, so that an app that commits on release gets the value.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::actionability::{self, Actionability, next_frame};
use super::guard::{guard_pointer, guarded};
use super::input_mask::is_same_number;
use super::nudge;
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::input::keyboard::HeldKey;
use crate::input::layout::parse_chord;
use crate::script::PAGE_SCRIPT;
use crate::{Click, Element, Locator, Result};

/// Past this many steps, the page keys are tried.
const FEW_STEPS: f64 = 20.0;
const MAX_REPEATS_AT_ONCE: f64 = 50.0;
const MAX_ROUNDS: usize = 200;
/// A slider whose value lives on a server shows a key's effect this late.
const MAX_LAG: Duration = Duration::from_millis(300);
const ROUNDING: f64 = 1e-6;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn read_slider() -> Position = readSlider;
    fn hold_still() -> () = holdStill;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    now: f64,
    min: f64,
    max: f64,
    has_focus: bool,
}

struct Slider<'a> {
    action: &'a Action<'a>,
    element: &'a Element,
    wanted: f64,
}

/// `keys` are those of a [`nudge`], which only a native slider has.
pub(super) async fn set(
    action: &Action<'_>,
    target: &Locator,
    element: &Element,
    value: &str,
    keys: &[String],
) -> Result<()> {
    let slider = Slider { action, element, wanted: value.parse().unwrap_or_default() };
    action.expect(ReadBack::new(target, element, Wanted::Number(slider.wanted)));
    if !nudge::attempt(action, element, keys).await? {
        slider.step().await?;
    }
    // What a page that has had the value makes of it is for the read-back to tell.
    if slider.is_set().await.unwrap_or(false) && slider.tap_thumb().await? {
        slider.step().await?;
    }
    Ok(())
}

impl Slider<'_> {
    async fn read(&self) -> Result<Position> {
        next_frame(self.element).await?;
        Ok(self.element.run(read_slider()).await?)
    }

    /// Waits until it has left `before` and come to `expected`, if that is known, or stands still.
    async fn read_moved(&self, before: f64, expected: Option<f64>) -> Result<Position> {
        let (mut last, mut since) = (before, Instant::now());
        loop {
            let at = self.read().await?;
            if std::mem::replace(&mut last, at.now) != at.now {
                since = Instant::now();
            }
            let has_come = expected.map_or(at.now != before, |it| is_same_number(at.now, it));
            if has_come || since.elapsed() > MAX_LAG {
                return Ok(at);
            }
        }
    }

    async fn is_set(&self) -> Result<bool> {
        Ok(is_same_number(self.read().await?.now, self.wanted))
    }

    /// For an app that commits only when the pointer lets go. Returns whether the thumb is in reach.
    async fn tap_thumb(&self) -> Result<bool> {
        let own = Locator::from(self.element);
        let Ok(thumb) = actionability::check(self.action, &own, Actionability::THUMB, 0).await
        else {
            return Ok(false);
        };
        let mouse = self.action.tab().mouse();
        mouse.place(thumb.top);
        self.element.run(hold_still()).await?;
        let click = Click::new();
        let input = mouse.click(self.element.session(), thumb.local, &click);
        guarded(self.action, self.element, guard_pointer(1), input).await?;
        Ok(true)
    }

    /// Moves it by keys, each as far as it goes without passing the value.
    async fn step(&self) -> Result<()> {
        let Position { min, max, .. } = self.read().await?;
        if is_same_number(self.wanted, min) || is_same_number(self.wanted, max) {
            self.hold(["Home", "End"], 1.0).await?;
        }
        for arrows in [["ArrowLeft", "ArrowRight"], ["ArrowDown", "ArrowUp"]] {
            if self.hold(arrows, FEW_STEPS).await? {
                self.hold(["PageDown", "PageUp"], f64::INFINITY).await?;
                self.hold(arrows, f64::INFINITY).await?;
            }
        }
        Ok(())
    }

    /// Holds the key that lowers it or the one that raises it. Returns whether it stopped because
    /// more than `max_steps` remain.
    async fn hold(&self, [lower, raise]: [&str; 2], max_steps: f64) -> Result<bool> {
        let mut at = self.read().await?;
        let name = if at.now < self.wanted { raise } else { lower };
        let mut key = HeldKey::new(self.element.session(), parse_chord(name)?.remove(0));
        let mut presses = 1.0;
        let mut expected = None;
        let mut is_far = false;
        self.action.commit();
        for _ in 0..MAX_ROUNDS {
            if is_same_number(at.now, self.wanted) || !at.has_focus {
                break;
            }
            key.repeat(presses as usize).await?;
            let before = at.now;
            at = self.read_moved(before, expected).await?;
            let step = (at.now - before) / presses;
            let steps_left = ((self.wanted - at.now) / step + ROUNDING).floor();
            is_far = steps_left.is_finite() && steps_left > max_steps;
            if is_far || !(1.0..f64::INFINITY).contains(&steps_left) {
                break;
            }
            presses = steps_left.min(MAX_REPEATS_AT_ONCE);
            expected = Some(at.now + step * presses);
        }
        key.release().await?;
        Ok(is_far)
    }
}
