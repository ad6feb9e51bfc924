//! Dragging, both the browser's own kind and the kind that pages build from pointer events.

use std::path::PathBuf;
use std::time::Duration;

use futures::future::{OptionFuture, join};

use super::actionability::{self, ActionPoint, Actionability, next_frame, ready};
use super::guard::{Verdict, guard_drag_start, guard_drop, guard_pointer, guarded};
use super::held_drag::NUDGE_PX;
use super::pipeline::Action;
use super::{files, pointer};
use crate::cdp::input::{DragData, DragDataItem};
use crate::input::mouse::{DragButton, Point, drop_at};
use crate::script::PAGE_SCRIPT;
use crate::{Error, ErrorKind, Locator, Result};

/// Libraries begin a drag only after some pixels, and follow it move by move.
const STEPS: u32 = 6;
const OVERSHOOT_PX: f64 = 2.0;
/// Copy, link and move.
const ALL_OPERATIONS: u8 = 1 | 2 | 16;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn is_shape() -> bool = isShape;
}

/// Files and text to [drop](crate::Page::drop_on) on an element, as if from outside the browser.
#[derive(Debug, Clone, Default)]
pub struct DropData {
    files: Vec<PathBuf>,
    /// Each has a MIME type and a text.
    items: Vec<(String, String)>,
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
        self.items.push((mime_type.trim().to_owned(), text.to_owned()));
        self
    }
}

/// Where to [drag](crate::Page::drag_with) from and to. The default is the middle of each element.
#[derive(Debug, Clone, Default)]
pub struct Drag {
    start: Option<Point>,
    end: Option<Point>,
}

impl Drag {
    /// From middle to middle.
    pub fn new() -> Self {
        Self::default()
    }

    /// Where to take hold of the source, counted as for [`Click::position`](crate::Click::position).
    pub fn start_position(mut self, x: f64, y: f64) -> Self {
        self.start = Some((x, y));
        self
    }

    /// Where in the destination to let go.
    pub fn end_position(mut self, x: f64, y: f64) -> Self {
        self.end = Some((x, y));
        self
    }
}

pub(crate) async fn drag(
    action: &Action<'_>,
    source: &Locator,
    destination: &Locator,
    &Drag { start, end: position }: &Drag,
) -> Result<()> {
    for (x, y) in start.into_iter().chain(position) {
        pointer::distance(x, y)?;
    }
    let aim = ready(action, destination, Actionability::DROP_BY_PLACE.at(position)).await?;
    action.tab().monitor().state().take_drag();
    let (from, mut grip) =
        action.retry(source, |attempt| pick_up(action, source, start, attempt)).await?;
    let nudge =
        action.with_frames(grip.glide((from.local.0 + NUDGE_PX, from.local.1 + NUDGE_PX), 2));
    let is_native =
        guarded(action, &from.element, guard_drag_start(), nudge).await? == Verdict::Hit;
    // What is being dragged may now cover the destination.
    let needs = if is_native { Actionability::DROP } else { Actionability::SIGHT };
    let to = match ready(action, destination, needs.at(position)).await {
        // A diagram's preview changes what is shown with a shape that has not moved. In a list, that may be another record.
        Err(error)
            if error.kind() == ErrorKind::StaleRef
                && aim.element.run(is_shape()).await.unwrap_or(false) =>
        {
            let now =
                actionability::check(action, &aim.element.into(), needs.at(position), 0).await;
            now.ok().filter(|now| !now.has_scrolled && now.top == aim.top).ok_or(error)
        }
        found => found,
    };
    let to = to.map_err(|error| {
        let message = format!("{source} was picked up and let go again, because {error}");
        error.with_kind(ErrorKind::NoEffect).reworded(message)
    })?;
    action.tab().mouse().place(to.top);
    action.begin_input(Duration::ZERO);
    if is_native {
        return drop_data(action, destination, &to, &intercepted_drag(action).await?).await;
    }
    let end = end_in_session_of(&from, &to);
    grip.glide(end, STEPS).await?;
    let beyond = (overshoot(from.local.0, end.0), overshoot(from.local.1, end.1));
    grip.glide(if position.is_some() { end } else { beyond }, 2).await?;
    action.commit();
    grip.release().await
}

pub(crate) async fn drop_from_outside(
    action: &Action<'_>,
    target: &Locator,
    dropped: &DropData,
) -> Result<()> {
    if dropped.files.is_empty() && dropped.items.is_empty() {
        return Err(Error::invalid("there is nothing to drop; give files or data"));
    }
    let paths = files::existing(&dropped.files)?;
    let sent = files::unless_shared(action, &paths).await?;
    let point = ready(action, target, Actionability::HOVER).await?;
    if let Some(sent) = sent {
        let element = &point.element;
        action.mark_start_in(element).await?;
        action.commit();
        let taken = files::send(element.session(), element.object_id(), sent, Some(&dropped.items));
        return taken.await?.then_some(()).ok_or_else(|| not_accepted(target));
    }
    let items = dropped.items.iter().map(|(mime_type, text)| DragDataItem::new(mime_type, text));
    let data = DragData::new(Vec::from_iter(items), ALL_OPERATIONS).files(paths);
    drop_data(action, target, &point, &data).await
}

fn not_accepted(target: &Locator) -> Error {
    Error::new(ErrorKind::NoEffect, format!("{target} did not accept the drop"))
}

pub(crate) async fn drag_between(action: &Action<'_>, from: Point, to: Point) -> Result<()> {
    let tab = action.tab();
    pointer::begin_at(action, &[from, to]).await?;
    tab.monitor().state().take_drag();
    let mut grip = DragButton::prepare(tab.session(), from).await?;
    action.begin_input(Duration::ZERO);
    grip.press().await?;
    action.with_frames(grip.glide(to, STEPS)).await?;
    action.commit();
    let native = tab.monitor().state().take_drag();
    match native {
        Some(data) => drop_at(tab.session(), to, &data).await,
        None => grip.release().await,
    }
}

async fn pick_up(
    action: &Action<'_>,
    source: &Locator,
    position: Option<Point>,
    attempt: usize,
) -> Result<(ActionPoint, DragButton)> {
    let from =
        actionability::check(action, source, Actionability::CLICK.at(position), attempt).await?;
    let session = action.tab().monitor().state().sessions().beside(from.element.session());
    let mut grip = DragButton::prepare(&session, from.local).await?;
    action.begin_input(Duration::ZERO);
    guarded(action, &from.element, guard_pointer(0), grip.press()).await?.require_hit(source)?;
    Ok((from, grip))
}

/// The pointer's events keep going to the session in which the drag began.
fn end_in_session_of(from: &ActionPoint, to: &ActionPoint) -> Point {
    if from.element.session().target_id() == to.element.session().target_id() {
        return to.local;
    }
    (to.top.0 + from.local.0 - from.top.0, to.top.1 + from.local.1 - from.top.1)
}

/// Sortable lists give way only once the pointer is past the middle of an item.
fn overshoot(start: f64, end: f64) -> f64 {
    if (end - start).abs() > NUDGE_PX { end + OVERSHOOT_PX.copysign(end - start) } else { end }
}

async fn intercepted_drag(action: &Action<'_>) -> Result<DragData> {
    let intercepted = action.tab().monitor().until(|state| state.take_drag());
    let lost = |_| {
        Error::new(ErrorKind::NoEffect, "the page began a drag that the browser did not take up")
    };
    tokio::time::timeout(action.tab().options().action_timeout, intercepted).await.map_err(lost)
}

async fn drop_data(
    action: &Action<'_>,
    target: &Locator,
    point: &ActionPoint,
    data: &DragData,
) -> Result<()> {
    let input = async {
        action.commit();
        drop_at(point.element.session(), point.local, data).await?;
        let has_files = data.files.as_ref().is_some_and(|files| !files.is_empty());
        let reading = OptionFuture::from(has_files.then(files::await_reading));
        Ok(join(next_frame(&point.element), reading).await.0?)
    };
    match guarded(action, &point.element, guard_drop(), input).await? {
        Verdict::Unseen => Err(not_accepted(target)),
        verdict => verdict.require_hit(target),
    }
}
