//! Waits until an element is visible, still, enabled and really hit.

use std::pin::pin;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::guard;
use super::pipeline::Action;
use crate::input::mouse::Point;
use crate::locator::resolve;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Result};

/// A frame that is off screen is not drawn, so its next picture may never come.
const FRAME_TIMEOUT: Duration = Duration::from_millis(50);
/// Ways to scroll an element out from under a sticky bar.
const ALIGNMENTS: [Alignment; 4] =
    [Alignment::Center, Alignment::End, Alignment::Start, Alignment::Center];

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Where the element must be `still`, this waits for the next frame, or for `skip_frame`.
    fn hit_test(needs: Actionability) -> HitTest = hitTest;
    fn skip_frame() -> () = skipFrame;
    fn through_frame(inside: ViewportPoint, must_hit: bool) -> HitTest = throughFrame;
    fn await_frame() -> () = awaitFrame;
}

/// What an element must be for an action.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Actionability {
    enabled: bool,
    still: bool,
    reach: Reach,
    scroll: Option<Alignment>,
    /// The one point to try, from the element's corner.
    position: Option<Point>,
    /// Whether to move the pointer there first, where it might go astray.
    #[serde(skip)]
    arrival: bool,
}

/// What must be able to get to it.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    Pointer,
    /// The pointer, at a slider's thumb.
    Thumb,
    Keys,
    Sight,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Alignment {
    Start,
    Center,
    End,
}

impl Actionability {
    pub(super) const CLICK: Self = Self {
        enabled: true,
        still: true,
        reach: Reach::Pointer,
        scroll: None,
        position: None,
        arrival: true,
    };
    pub(super) const HOVER: Self = Self { enabled: false, ..Self::CLICK };
    pub(super) const KEYS: Self =
        Self { still: false, reach: Reach::Keys, arrival: false, ..Self::CLICK };
    pub(crate) const SIGHT: Self = Self { enabled: false, reach: Reach::Sight, ..Self::KEYS };
    pub(super) const THUMB: Self = Self { reach: Reach::Thumb, ..Self::CLICK };
    pub(super) const DROP: Self = Self { arrival: false, ..Self::HOVER };

    pub(super) fn at(self, position: Option<Point>) -> Self {
        Self { position, ..self }
    }
}

/// A point in a viewport of the given size.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ViewportPoint {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    #[serde(default)]
    is_on_widget: bool,
    #[serde(default)]
    has_scrolled: bool,
    #[serde(default)]
    is_frame: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum HitTest {
    At(ViewportPoint),
    Blocked(Obstacle),
}

#[derive(Deserialize)]
struct Obstacle {
    problem: Problem,
    detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Problem {
    Covered,
    Option,
    Crowded,
    Beside,
    Disabled,
    Astray,
    Moving,
    Inert,
    Outside,
    Gone,
    Hidden,
}

/// Where to send input for an element.
pub(crate) struct ActionPoint {
    pub(crate) element: Element,
    /// In the coordinates of the element's session. Sent to the top one, input can go astray.
    pub(super) local: Point,
    pub(super) top: Point,
    /// It lies on what the page draws in a field's place, which should hand the press on.
    pub(super) is_on_widget: bool,
    /// Its input goes to the document inside it.
    pub(super) is_frame: bool,
    has_scrolled: bool,
}

/// Waits until the deadline for the target to be actionable.
pub(crate) async fn ready(
    action: &Action<'_>,
    target: &Locator,
    needs: Actionability,
) -> Result<ActionPoint> {
    action.retry(target, |attempt| check(action, target, needs, attempt)).await
}

/// One attempt of [`ready`].
pub(super) async fn check(
    action: &Action<'_>,
    target: &Locator,
    needs: Actionability,
    attempt: usize,
) -> Result<ActionPoint> {
    let find = async || {
        let element = resolve::only(action.tab(), target).await?;
        find_point(&element, needs, attempt).await?.map_err(|obstacle| obstacle.explain(target))
    };
    let mut point = find().await?;
    // A list may answer a scroll by giving the element to another row.
    if point.has_scrolled && needs.reach != Reach::Sight {
        action.mark_start();
        next_frame(&point.element).await?;
        point = find().await?;
    }
    let may_stray = needs.arrival
        && !point.is_frame
        && action.tab().monitor().state().sessions().has_cross_site_frames();
    if may_stray && !pointer_arrives(action, &point).await? {
        action.keep_drawing();
        return Err(Obstacle { problem: Problem::Astray, detail: None }.explain(target));
    }
    Ok(point)
}

/// Waits until the element's document has been drawn once more.
pub(super) async fn next_frame(element: &Element) -> Result<()> {
    Ok(tokio::time::timeout(FRAME_TIMEOUT, element.run(await_frame())).await.unwrap_or(Ok(()))?)
}

/// Chrome routes input by where cross-site frames were last drawn, so just after a scroll it can
/// go to the wrong one. A move does no harm there, and a press would.
async fn pointer_arrives(
    action: &Action<'_>,
    ActionPoint { element, local, .. }: &ActionPoint,
) -> Result<bool> {
    let send = || action.tab().mouse().move_to(element.session(), *local).forget();
    guard::arrives(element, send, FRAME_TIMEOUT * 3).await
}

async fn find_point(
    element: &Element,
    needs: Actionability,
    attempt: usize,
) -> Result<Result<ActionPoint, Obstacle>> {
    let found = follow_through_frames(element, needs).await?;
    let alignment = match (&found, ALIGNMENTS.get(attempt)) {
        (Err(Obstacle { problem: Problem::Covered | Problem::Outside, .. }), Some(next)) => *next,
        (Err(Obstacle { problem: Problem::Outside, .. }), None) => Alignment::Center,
        _ => return Ok(found),
    };
    // Scrolling reaches the frames around a cross-site one a moment later, hence the retries.
    follow_through_frames(element, Actionability { scroll: Some(alignment), still: false, ..needs })
        .await
}

/// Finds a point on the element, and follows it out through each frame around it.
async fn follow_through_frames(
    element: &Element,
    needs: Actionability,
) -> Result<Result<ActionPoint, Obstacle>> {
    let mut testing = pin!(element.run(hit_test(needs)));
    let mut tested = match tokio::time::timeout(FRAME_TIMEOUT, &mut testing).await {
        Ok(tested) => tested?,
        Err(_) => {
            drop(element.run(skip_frame()));
            testing.await?
        }
    };
    let is_frame = matches!(tested, HitTest::At(ViewportPoint { is_frame: true, .. }));
    let mut inner = element.clone();
    let mut local = Point::default();
    let mut is_local = true;
    let mut is_on_widget = false;
    let mut has_scrolled = false;
    loop {
        let at = match tested {
            HitTest::At(at) => at,
            HitTest::Blocked(obstacle) => return Ok(Err(obstacle)),
        };
        is_on_widget |= at.is_on_widget;
        has_scrolled |= at.has_scrolled;
        if is_local {
            local = (at.x, at.y);
        }
        let Some(owner) = inner.frame_owner().await? else {
            let element = element.clone();
            let top = (at.x, at.y);
            return Ok(Ok(ActionPoint {
                element,
                local,
                top,
                is_on_widget,
                is_frame,
                has_scrolled,
            }));
        };
        tested = owner.run(through_frame(at, needs.reach != Reach::Sight)).await?;
        is_local &= owner.session().target_id() == element.session().target_id();
        inner = owner;
    }
}

impl Obstacle {
    fn explain(self, target: &Locator) -> Error {
        let why = match self.problem {
            Problem::Covered => {
                let cover = quote(&self.detail.unwrap_or_default());
                let message = format!("{target} is covered by {cover}; deal with that first");
                return Error::new(ErrorKind::Covered, message);
            }
            Problem::Option => "is an option of a drop-down; select it through the drop-down",
            Problem::Crowded => "is filled by other controls; act on one of those",
            Problem::Beside => "does not reach as far as that position",
            Problem::Disabled => "is disabled",
            Problem::Astray => {
                "gets no pointer input, which goes to another frame; bring the tab to the front"
            }
            Problem::Moving => "keeps moving",
            Problem::Inert => "takes no pointer input",
            Problem::Outside => "cannot be scrolled into view",
            Problem::Gone => "was removed from the page",
            Problem::Hidden => "is not visible",
        };
        let is_final = matches!(self.problem, Problem::Option | Problem::Crowded | Problem::Beside);
        let kind = if is_final { ErrorKind::Refused } else { ErrorKind::NotActionable };
        Error::new(kind, format!("{target} {why}"))
    }
}
