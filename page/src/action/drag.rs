//! Dragging, both the browser's own kind and the kind that pages build from pointer events.

use std::path::PathBuf;

use super::mouse::{judge, mouse};
use super::ready::{Aim, Needs};
use super::{Action, Button, Verdict, dispatch, files};
use crate::client::{Value, json};
use crate::{Error, ErrorKind, Locator, Outcome, Page, Result, Session, lock};

/// Libraries begin a drag only after some pixels, and follow it move by move.
const STEPS: u32 = 6;
const NUDGE_PX: f64 = 8.0;
const OVERSHOOT_PX: f64 = 2.0;
const LEFT: Option<Button> = Some(Button::Left);
/// Copy, link and move.
const ALL_OPERATIONS: u8 = 1 | 2 | 16;

type Point = (f64, f64);

/// Files and text to [drop](Page::drop_on) on an element, as if from outside the browser.
#[derive(Debug, Clone, Default)]
pub struct DropData {
    files: Vec<PathBuf>,
    items: Vec<Value>,
}

impl DropData {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds text of a MIME type, such as `text/plain`.
    pub fn data(mut self, mime_type: &str, text: &str) -> Self {
        self.items.push(json!({ "mimeType": mime_type.trim(), "data": text }));
        self
    }
}

/// The held button. Dropping it lets go, however the drag ends.
struct Grip {
    session: Session,
    at: Point,
    is_held: bool,
}

impl Grip {
    fn new(session: &Session, at: Point) -> Self {
        session.send_raw("Input.setInterceptDrags", &json!({ "enabled": true })).forget();
        Self { session: session.clone(), at, is_held: true }
    }

    async fn press(&self) -> Result<()> {
        dispatch(
            &self.session,
            [mouse("mouseMoved", self.at, None), mouse("mousePressed", self.at, LEFT)],
        )
        .await
    }

    /// Each move is awaited, because Chrome merges those that arrive together.
    async fn glide(&mut self, to: Point, steps: u32) -> Result<()> {
        let from = self.at;
        for share in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
            self.at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            dispatch(&self.session, [mouse("mouseMoved", self.at, LEFT)]).await?;
        }
        Ok(())
    }

    async fn release(mut self) -> Result<()> {
        self.is_held = false;
        dispatch(&self.session, [mouse("mouseReleased", self.at, LEFT)]).await
    }
}

impl Drop for Grip {
    fn drop(&mut self) {
        if self.is_held {
            let (method, params) = mouse("mouseReleased", self.at, LEFT);
            self.session.send_raw(method, &params).forget();
        }
        self.session.send_raw("Input.setInterceptDrags", &json!({ "enabled": false })).forget();
    }
}

async fn send_drop(session: &Session, (x, y): Point, data: &Value) -> Result<()> {
    for kind in ["dragEnter", "dragOver", "dragOver", "drop"] {
        dispatch(
            session,
            [("Input.dispatchDragEvent", json!({ "type": kind, "x": x, "y": y, "data": data }))],
        )
        .await?;
    }
    Ok(())
}

impl Action<'_> {
    async fn drag(&self, source: &Locator, destination: &Locator) -> Result<()> {
        self.set_midway(true);
        self.ready(destination, Needs::DROP).await?;
        self.page.0.monitor.state().dragged = None;
        let (from, mut grip) = self
            .retry(|attempt| async move {
                let from = self.aim(source, Needs::CLICK, attempt).await?;
                let grip = Grip::new(
                    &self.page.0.monitor.state().session_beside(from.element.session()),
                    from.local,
                );
                judge(
                    source,
                    self.guarded(&from.element, ("guardPointer", &[0.into()]), grip.press())
                        .await?,
                )?;
                Ok((from, grip))
            })
            .await?;
        let nudge = grip.glide((from.local.0 + NUDGE_PX, from.local.1 + NUDGE_PX), 2);
        let is_native =
            self.guarded(&from.element, ("guardDragStart", &[]), nudge).await? == Verdict::Hit;
        // What is being dragged may now cover the destination.
        let given_up = |error| {
            Error::new(
                ErrorKind::NoEffect,
                format!("{source} was picked up and let go again, because {error}"),
            )
        };
        let to = self
            .ready(destination, if is_native { Needs::DROP } else { Needs::SIGHT })
            .await
            .map_err(given_up)?;
        lock(&self.page.0.pointer).at = to.top;
        if is_native {
            return self.drop_on(destination, &to, &self.dragged().await?).await;
        }
        let offset = (from.local.0 - from.top.0, from.local.1 - from.top.1);
        let same_session = from.element.session().target_id() == to.element.session().target_id();
        let end = if same_session { to.local } else { (to.top.0 + offset.0, to.top.1 + offset.1) };
        // Sortable lists give way only once the pointer is past the middle of an item.
        let past = |end: f64, start: f64| {
            end + OVERSHOOT_PX
                * f64::from(i8::from(end > start + NUDGE_PX) - i8::from(end < start - NUDGE_PX))
        };
        let beyond = (past(end.0, from.local.0), past(end.1, from.local.1));
        grip.glide(end, STEPS).await?;
        grip.glide(beyond, 2).await?;
        self.set_midway(false);
        grip.release().await
    }

    async fn dragged(&self) -> Result<Value> {
        let intercepted = self.page.0.monitor.until(|state| state.dragged.take());
        let lost = |_| {
            Error::new(
                ErrorKind::NoEffect,
                "the page began a drag that the browser did not take up",
            )
        };
        tokio::time::timeout(self.page.0.options.action_timeout, intercepted).await.map_err(lost)
    }

    async fn drop_on(&self, target: &Locator, aim: &Aim, data: &Value) -> Result<()> {
        self.set_midway(false);
        let input = async {
            send_drop(aim.element.session(), aim.local, data).await?;
            self.await_frame(&aim.element).await
        };
        match self.guarded(&aim.element, ("guardDrop", &[]), input).await? {
            Verdict::Unseen => {
                Err(Error::new(ErrorKind::NoEffect, format!("{target} did not accept the drop")))
            }
            verdict => judge(target, verdict),
        }
    }
}

impl Page {
    /// Drags one element onto the middle of another. A native drop that the page refuses is an
    /// error. A drag that the page builds from pointer events has no such answer, so check the diff.
    pub async fn drag(
        &self,
        source: impl Into<Locator>,
        destination: impl Into<Locator>,
    ) -> Result<Outcome> {
        let (source, destination) = (source.into(), destination.into());
        let action = Action::take_turn(self).await;
        action.run(action.drag(&source, &destination)).await
    }

    /// Drops files or text on an element.
    pub async fn drop_on(&self, target: impl Into<Locator>, dropped: &DropData) -> Result<Outcome> {
        if dropped.files.is_empty() && dropped.items.is_empty() {
            return Err(Error::invalid("there is nothing to drop; give files or data"));
        }
        let files = files::existing(&dropped.files)?;
        let data =
            json!({ "items": dropped.items, "files": files, "dragOperationsMask": ALL_OPERATIONS });
        let (target, action) = (target.into(), Action::take_turn(self).await);
        action
            .run(async {
                action.drop_on(&target, &action.ready(&target, Needs::HOVER).await?, &data).await
            })
            .await
    }

    /// Drags from one point of the viewport to another, with the left button.
    pub async fn mouse_drag(&self, from: (f64, f64), to: (f64, f64)) -> Result<Outcome> {
        let action = Action::take_turn(self).await;
        let work = async {
            action.set_midway(true);
            action.begin_at(&[from, to]).await?;
            self.0.monitor.state().dragged = None;
            let mut grip = Grip::new(self.session(), from);
            grip.press().await?;
            grip.glide(to, STEPS).await?;
            action.set_midway(false);
            let dragged = self.0.monitor.state().dragged.take();
            match dragged {
                Some(data) => send_drop(self.session(), to, &data).await,
                None => grip.release().await,
            }
        };
        action.run(work).await
    }
}
