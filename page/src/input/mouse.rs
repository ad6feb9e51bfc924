//! The mouse: where it is, what it holds down, and the events that it sends.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::event::{InputEvent, ReleaseOnDrop, dispatch};
use super::keyboard;
use crate::cdp::Ack;
use crate::cdp::input::DispatchMouseEventType::{
    self, MouseMoved, MousePressed, MouseReleased, MouseWheel,
};
use crate::cdp::input::{
    DispatchDragEvent, DispatchDragEventType, DispatchMouseEvent, DragData, MouseButton,
    SetInterceptDrags,
};
use crate::{Error, Modifier, Result, Session, lock};

const MAX_CLICKS: u32 = 10;
const MAX_HOLD: Duration = Duration::from_secs(30);

/// In CSS pixels from a viewport's corner.
pub(crate) type Point = (f64, f64);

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
    position: Option<Point>,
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

    /// Where in the element to click, in CSS pixels from the top left corner inside its border.
    /// Whatever part of the element lies there gets the click.
    pub fn position(mut self, x: f64, y: f64) -> Self {
        self.position = Some((x, y));
        self
    }

    pub(crate) fn offset(&self) -> Option<Point> {
        self.position
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.position.is_some_and(|(x, y)| !(x + y).is_finite()) {
            return Err(Error::invalid("a click's position must be two finite numbers"));
        }
        if (1..=MAX_CLICKS).contains(&self.clicks()) && self.hold <= MAX_HOLD {
            return Ok(());
        }
        let message =
            format!("click from 1 to {MAX_CLICKS} times, and hold for at most {MAX_HOLD:?}");
        Err(Error::invalid(message))
    }

    /// Whether it is all that a screen reader can do.
    pub(crate) fn is_plain(&self) -> bool {
        self.is_primary()
            && self.clicks() == 1
            && self.modifiers.is_empty()
            && self.position.is_none()
    }

    pub(crate) fn is_primary(&self) -> bool {
        self.button == Button::Left
    }

    pub(crate) fn clicks(&self) -> u32 {
        self.count.unwrap_or(1)
    }

    /// How long the button is down in all.
    pub(crate) fn duration(&self) -> Duration {
        self.hold * self.clicks()
    }
}

impl Button {
    /// Its name in an event, and its bit among the buttons that are down.
    fn on_the_wire(self) -> (MouseButton, u8) {
        match self {
            Self::Left => (MouseButton::Left, 1),
            Self::Right => (MouseButton::Right, 2),
            Self::Middle => (MouseButton::Middle, 4),
        }
    }
}

/// `held` are the buttons that are down after the event.
fn event(
    kind: DispatchMouseEventType,
    (x, y): Point,
    button: Option<Button>,
    held: &[Button],
) -> DispatchMouseEvent {
    let buttons = held.iter().fold(0, |bits, button| bits | button.on_the_wire().1);
    DispatchMouseEvent::new(kind, x, y)
        .button(button.map_or(MouseButton::None, |button| button.on_the_wire().0))
        .buttons(buttons)
        .click_count(matches!(kind, MousePressed | MouseReleased))
        .force(if buttons == 0 { 0.0 } else { 0.5 })
}

fn movement(to: Point, held: &[Button]) -> DispatchMouseEvent {
    event(MouseMoved, to, held.last().copied(), held)
}

fn press(at: Point, button: Button, others: &[Button]) -> DispatchMouseEvent {
    event(MousePressed, at, Some(button), &[others, &[button]].concat())
}

fn release(at: Point, button: Button, others: &[Button]) -> DispatchMouseEvent {
    event(MouseReleased, at, Some(button), others)
}

async fn send(session: &Session, event: DispatchMouseEvent) -> Result<()> {
    dispatch(session, vec![InputEvent::Mouse(event)]).await
}

pub(crate) struct Mouse {
    tab: Session,
    /// In the tab's viewport.
    position: Mutex<Point>,
    /// The buttons that stay down between calls.
    held: Mutex<Vec<Button>>,
    /// What a native drag carries, from the move that began it until the left button is let go.
    carried: Mutex<Option<DragData>>,
}

impl Mouse {
    pub(crate) fn new(tab: Session) -> Self {
        Self { tab, position: Mutex::default(), held: Mutex::default(), carried: Mutex::default() }
    }

    /// Notes where in the tab's viewport the input that follows leaves the mouse.
    pub(crate) fn place(&self, at: Point) {
        *lock(&self.position) = at;
    }

    pub(crate) fn position(&self) -> Point {
        *lock(&self.position)
    }

    /// Whether the left button has been left down.
    pub(crate) fn is_holding(&self) -> bool {
        lock(&self.held).contains(&Button::Left)
    }

    pub(crate) fn carried(&self) -> MutexGuard<'_, Option<DragData>> {
        lock(&self.carried)
    }

    /// Moves to a point of a session's viewport, with whatever is held.
    pub(crate) fn move_to(&self, session: &Session, to: Point) -> Ack {
        session.send(movement(to, &lock(&self.held)))
    }

    pub(crate) async fn click(&self, session: &Session, at: Point, click: &Click) -> Result<()> {
        let keys: Vec<_> = click.modifiers.iter().map(|modifier| modifier.key()).collect();
        let keys = keyboard::as_the_page_expects(session, &keys).await?;
        let with_keys = |event: DispatchMouseEvent| {
            InputEvent::Mouse(event.modifiers(keyboard::modifiers_of(&keys)))
        };
        let mut events = keyboard::presses(&keys);
        events.push(with_keys(movement(at, &lock(&self.held))));
        let others = self.let_go_of(click.button);
        for count in 1..=click.clicks() {
            let up = || with_keys(release(at, click.button, &others).click_count(count));
            events.push(with_keys(press(at, click.button, &others).click_count(count)));
            if !click.hold.is_zero() {
                let all_up = std::iter::once(up()).chain(keyboard::releases(&keys));
                let mut if_cancelled = ReleaseOnDrop::new(session, all_up.collect());
                dispatch(session, std::mem::take(&mut events)).await?;
                tokio::time::sleep(click.hold).await;
                if_cancelled.take();
            }
            events.push(up());
        }
        events.extend(keyboard::releases(&keys));
        dispatch(session, events).await
    }

    /// Presses a button where the mouse is. It stays down, unless this fails or is cancelled.
    pub(crate) async fn down(&self, button: Button) -> Result<()> {
        let at = *lock(&self.position);
        let others = self.let_go_of(button);
        let mut if_cancelled =
            ReleaseOnDrop::new(&self.tab, vec![InputEvent::Mouse(release(at, button, &others))]);
        send(&self.tab, press(at, button, &others)).await?;
        if_cancelled.take();
        lock(&self.held).push(button);
        Ok(())
    }

    pub(crate) async fn up(&self, button: Button) -> Result<()> {
        let at = *lock(&self.position);
        send(&self.tab, release(at, button, &self.let_go_of(button))).await
    }

    pub(crate) async fn wheel(&self, (right, down): (f64, f64)) -> Result<()> {
        let turn = event(MouseWheel, *lock(&self.position), None, &lock(&self.held));
        send(&self.tab, turn.delta_x(right).delta_y(down)).await
    }

    /// Forgets that a button is held, and returns those that still are.
    pub(crate) fn let_go_of(&self, button: Button) -> Vec<Button> {
        let mut held = lock(&self.held);
        held.retain(|other| *other != button);
        held.clone()
    }
}

impl Drop for Mouse {
    fn drop(&mut self) {
        let at = *lock(&self.position);
        if let Some(data) = lock(&self.carried).take() {
            self.tab
                .send(DispatchDragEvent::new(DispatchDragEventType::DragCancel, at.0, at.1, data))
                .forget();
        }
        for button in lock(&self.held).drain(..) {
            self.tab.send(release(at, button, &[])).forget();
        }
    }
}

/// The left button during a drag. Dropping it lets go, however the drag ends.
pub(crate) struct DragButton {
    session: Session,
    at: Point,
    is_held: bool,
}

impl DragButton {
    /// Has Chrome hand a native drag over to us, where it would go to the window system.
    pub(crate) async fn prepare(session: &Session, at: Point) -> Result<Self> {
        let grip = Self { session: session.clone(), at, is_held: false };
        session.send(SetInterceptDrags::new(true)).await?;
        Ok(grip)
    }

    pub(crate) async fn press(&mut self) -> Result<()> {
        self.is_held = true;
        let events = [movement(self.at, &[]), press(self.at, Button::Left, &[])];
        dispatch(&self.session, events.map(InputEvent::Mouse).into()).await
    }

    /// Each move is awaited, because Chrome merges those that arrive together.
    pub(crate) async fn glide(&mut self, to: Point, steps: u32) -> Result<()> {
        let from = self.at;
        for share in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
            self.at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            send(&self.session, movement(self.at, &[Button::Left])).await?;
        }
        Ok(())
    }

    pub(crate) async fn release(mut self) -> Result<()> {
        self.is_held = false;
        send(&self.session, release(self.at, Button::Left, &[])).await
    }
}

impl Drop for DragButton {
    fn drop(&mut self) {
        if self.is_held {
            // A native drag that is neither dropped nor cancelled swallows all later mouse input.
            let (x, y) = self.at;
            let nothing = DragData::new(Vec::new(), 0);
            let cancel = DispatchDragEvent::new(DispatchDragEventType::DragCancel, x, y, nothing);
            self.session.send(cancel).forget();
            self.session.send(release(self.at, Button::Left, &[])).forget();
        }
        self.session.send(SetInterceptDrags::new(false)).forget();
    }
}

/// Brings what a native drag carries to a point, and drops it there.
pub(crate) async fn drop_at(session: &Session, (x, y): Point, data: &DragData) -> Result<()> {
    use DispatchDragEventType::{DragEnter, DragOver, Drop};
    for kind in [DragEnter, DragOver, DragOver, Drop] {
        session.send(DispatchDragEvent::new(kind, x, y, data.clone())).await?;
    }
    Ok(())
}
