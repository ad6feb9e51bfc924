//! Clicking, hovering and scrolling, by element and by coordinates.

use std::time::Duration;

use super::ready::Needs;
use super::{Action, Verdict, dispatch};
use crate::client::{Value, json};
use crate::keys::{Modifier, chord_events};
use crate::{Error, ErrorKind, Locator, Outcome, Page, Result, Session, kit, lock};

const MAX_CLICKS: u32 = 10;
const MAX_HOLD: Duration = Duration::from_secs(30);
const MAX_COORDINATE: f64 = 1e7;

/// A mouse button.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// The primary one.
    #[default]
    Left,
    /// The one for context menus.
    Right,
    /// The wheel.
    Middle,
}

/// How to click. The default is once, with the left button.
#[derive(Debug, Clone, Default)]
pub struct Click {
    button: Button,
    count: Option<u32>,
    modifiers: Vec<Modifier>,
    hold: Duration,
}

impl Click {
    /// Once, with the left button.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which button.
    pub fn button(mut self, button: Button) -> Self {
        self.button = button;
        self
    }

    /// How many times, up to 10. Two is a double click.
    pub fn count(mut self, count: u32) -> Self {
        self.count = Some(count);
        self
    }

    /// Holds this key too.
    pub fn modifier(mut self, modifier: Modifier) -> Self {
        self.modifiers.push(modifier);
        self
    }

    /// How long the button stays down, up to 30 s.
    pub fn hold(mut self, time: Duration) -> Self {
        self.hold = time;
        self
    }

    fn validate(&self) -> Result<()> {
        match self.count.unwrap_or(1) {
            1..=MAX_CLICKS if self.hold <= MAX_HOLD => Ok(()),
            _ => Err(Error::invalid(format!(
                "click from 1 to {MAX_CLICKS} times, and hold for at most {MAX_HOLD:?}"
            ))),
        }
    }
}

/// Where the mouse is in the tab's viewport, and what it holds down.
#[derive(Default)]
pub(crate) struct Pointer {
    pub(super) at: (f64, f64),
    held: Option<Button>,
    pub(crate) awake: bool,
}

pub(super) type Input = (&'static str, Value);

pub(super) fn mouse(kind: &str, (x, y): (f64, f64), button: Option<Button>) -> Input {
    let (name, bit) = match button {
        None => ("none", 0),
        Some(Button::Left) => ("left", 1),
        Some(Button::Right) => ("right", 2),
        Some(Button::Middle) => ("middle", 4),
    };
    let buttons = if kind == "mouseReleased" { 0 } else { bit };
    let (count, force) = (u8::from(kind != "mouseMoved"), if buttons == 0 { 0.0 } else { 0.5 });
    let params = json!({ "type": kind, "x": x, "y": y, "button": name, "buttons": buttons, "clickCount": count, "force": force });
    ("Input.dispatchMouseEvent", params)
}

pub(super) fn finite(x: f64, y: f64) -> Result<(f64, f64)> {
    match x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE {
        true => Ok((x, y)),
        false => Err(Error::invalid("coordinates and distances must be within ten million pixels")),
    }
}

async fn send_click(session: &Session, at: (f64, f64), click: &Click) -> Result<()> {
    let keys: Vec<_> = click.modifiers.iter().map(|modifier| modifier.key()).collect();
    let held = keys.iter().fold(0, |held, key| held | key.bit());
    let [downs, ups] = chord_events(&keys)
        .map(|events| events.into_iter().map(|event| ("Input.dispatchKeyEvent", event)));
    let event = |kind: &str, button: Option<Button>, count: u32| {
        let mut event = mouse(kind, at, button);
        (event.1["modifiers"], event.1["clickCount"]) = (held.into(), count.into());
        event
    };
    let mut events: Vec<Input> = downs.chain([event("mouseMoved", None, 0)]).collect();
    for count in 1..=click.count.unwrap_or(1) {
        events.push(event("mousePressed", Some(click.button), count));
        if !click.hold.is_zero() {
            dispatch(session, std::mem::take(&mut events)).await?;
            tokio::time::sleep(click.hold).await;
        }
        events.push(event("mouseReleased", Some(click.button), count));
    }
    dispatch(session, events.into_iter().chain(ups).collect::<Vec<_>>()).await
}

pub(super) fn judge(target: &Locator, verdict: Verdict) -> Result<()> {
    let (kind, why) = match verdict {
        Verdict::Hit => return Ok(()),
        Verdict::Missed => (
            ErrorKind::NotActionable,
            "was replaced, covered or lost the focus just as the input came, so the input was stopped",
        ),
        Verdict::Interrupted => (
            ErrorKind::NoEffect,
            "got the first click and then gave way to something else, so the next click was stopped",
        ),
        Verdict::Slipped => (
            ErrorKind::NoEffect,
            "moved away between the press and the release, so it got no click; look at the page and try again",
        ),
        Verdict::Unseen => (
            ErrorKind::NoEffect,
            "was sent the input but did not get it; look at the page before trying again",
        ),
    };
    Err(Error::new(kind, format!("{target} {why}")))
}

impl Action<'_> {
    pub(super) async fn click(&self, target: &Locator, click: &Click) -> Result<()> {
        self.retry(|attempt| async move {
            let aim = self.aim(target, Needs::CLICK, attempt).await?;
            let input = send_click(aim.element.session(), aim.local, click);
            lock(&self.page.0.pointer).at = aim.top;
            let releases = [json!(if click.hold.is_zero() { click.count.unwrap_or(1) } else { 0 })];
            match self.guarded(&aim.element, ("guardPointer", &releases), input).await? {
                // A frame's input goes to the document inside it.
                Verdict::Unseen if kit::call(&aim.element, "isFrame", &[]).await? => Ok(()),
                verdict => judge(target, verdict),
            }
        })
        .await
    }

    /// Checks a point against the viewport, where input beyond it would be lost in silence.
    pub(super) async fn begin_at(&self, points: &[(f64, f64)]) -> Result<()> {
        let document = self.page.0.snapshots.document().await?;
        let (width, height) = crate::picture::Geometry::of(&document).await?.viewport;
        if !points.iter().all(|(x, y)| (0.0..width).contains(x) && (0.0..height).contains(y)) {
            return Err(Error::invalid(format!(
                "that point is outside the viewport of {width} by {height}; scroll first"
            )));
        }
        points.last().inspect(|last| lock(&self.page.0.pointer).at = **last);
        self.mark_in(&document).await
    }
}

impl Page {
    /// Clicks an element, once it is visible, still, enabled and not covered.
    pub async fn click(&self, target: impl Into<Locator>) -> Result<Outcome> {
        self.click_with(target, &Click::new()).await
    }

    /// Clicks with another button, several times, or with keys held.
    pub async fn click_with(&self, target: impl Into<Locator>, click: &Click) -> Result<Outcome> {
        click.validate()?;
        let (target, action) = (target.into(), Action::take_turn(self).await);
        action.run(action.click(&target, click)).await
    }

    /// Moves the mouse onto an element, and leaves it there.
    pub async fn hover(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let hover = async {
            let aim = action.ready(&target, Needs::HOVER).await?;
            action.mark_in(&aim.element).await?;
            lock(&self.0.pointer).at = aim.top;
            dispatch(aim.element.session(), [mouse("mouseMoved", aim.local, None)]).await
        };
        action.run(hover).await
    }

    /// Scrolls until an element is on screen.
    pub async fn scroll_into_view(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let scroll = async {
            action.set_midway(true);
            action.mark_top().await?;
            action.ready(&target, Needs::SIGHT).await.map(drop)
        };
        action.run(scroll).await
    }

    /// Scrolls the nearest box at or around an element by so many pixels; `"html"` is the page.
    /// It is an error when nothing moves.
    pub async fn scroll(
        &self,
        target: impl Into<Locator>,
        right: f64,
        down: f64,
    ) -> Result<Outcome> {
        let (right, down) = finite(right, down)?;
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let scroll = async {
            let mut element = action.retry(|_| self.only(&target)).await?;
            if kit::call(&element, "isFrame", &[]).await? {
                element = self.0.snapshots.frame_document(&element).await?;
            }
            action.mark_in(&element).await?;
            if !kit::call::<bool>(&element, "scrollNear", &[right.into(), down.into()]).await? {
                return Err(Error::new(
                    ErrorKind::NoEffect,
                    format!("{target} scrolls no further that way"),
                ));
            }
            // Scroll handlers run when the page is next drawn.
            action.await_frame(&element).await
        };
        action.run(scroll).await
    }

    /// Clicks at a point of the viewport, in CSS pixels, whatever is there.
    pub async fn mouse_click(&self, x: f64, y: f64, click: &Click) -> Result<Outcome> {
        click.validate()?;
        let action = Action::take_turn(self).await;
        let work = async {
            action.begin_at(&[(x, y)]).await?;
            send_click(self.session(), (x, y), click).await
        };
        action.run(work).await
    }

    /// Moves the mouse to a point of the viewport.
    pub async fn mouse_move(&self, x: f64, y: f64) -> Result<Outcome> {
        self.mouse_input(Some((x, y)), |pointer| mouse("mouseMoved", pointer.at, pointer.held))
            .await
    }

    /// Presses a button where the mouse is.
    pub async fn mouse_down(&self, button: Button) -> Result<Outcome> {
        self.mouse_input(None, |pointer| {
            mouse("mousePressed", pointer.at, Some(*pointer.held.insert(button)))
        })
        .await
    }

    /// Releases a button where the mouse is.
    pub async fn mouse_up(&self, button: Button) -> Result<Outcome> {
        self.mouse_input(None, |pointer| {
            pointer.held = None;
            mouse("mouseReleased", pointer.at, Some(button))
        })
        .await
    }

    /// Turns the wheel where the mouse is, by so many pixels.
    pub async fn mouse_wheel(&self, right: f64, down: f64) -> Result<Outcome> {
        let (right, down) = finite(right, down)?;
        self.mouse_input(None, |pointer| {
            let mut event = mouse("mouseWheel", pointer.at, None);
            (event.1["deltaX"], event.1["deltaY"]) = (right.into(), down.into());
            event
        })
        .await
    }

    async fn mouse_input(
        &self,
        to: Option<(f64, f64)>,
        event: impl FnOnce(&mut Pointer) -> Input,
    ) -> Result<Outcome> {
        let action = Action::take_turn(self).await;
        let work = async {
            action.begin_at(to.as_slice()).await?;
            let event = event(&mut lock(&self.0.pointer));
            dispatch(&self.session().with_timeout(self.0.options.action_timeout), [event]).await?;
            action.await_frame(&self.0.snapshots.document().await?).await.or(Ok(()))
        };
        action.run(work).await
    }
}
