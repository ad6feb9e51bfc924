//! Finds a point at which an element really is hit, through the frames around it.

// All but `Point` is shared with `axref-page` alone.
#![allow(missing_docs)]

use std::fmt;
use std::pin::pin;
use std::time::Duration;

use axref_client::Session;
use serde::{Deserialize, Serialize};

use super::element::Element;
use super::script::HIT_TEST_SCRIPT;
use crate::cdp::input::DispatchMouseEvent;
use crate::cdp::input::DispatchMouseEventType::MouseMoved;
use crate::{Result, quote};

/// A frame that is off screen is not drawn, so its next picture may never come.
const FRAME_TIMEOUT: Duration = Duration::from_millis(50);
/// Ways to scroll an element out from under a sticky bar.
const ALIGNMENTS: [Alignment; 4] =
    [Alignment::Center, Alignment::End, Alignment::Start, Alignment::Center];

crate::entries! {
    HIT_TEST_SCRIPT:
    /// Where the element must be `still`, this waits for the next frame, or for `skip_frame`.
    fn hit_test(needs: Actionability) -> HitTest = hitTest;
    fn skip_frame() -> () = skipFrame;
    fn through_frame(inside: ViewportPoint, must_hit: bool) -> HitTest = throughFrame;
    fn await_frame() -> () = awaitFrame;
    fn await_pointer() -> bool = awaitPointer;
}

/// What an element must be for an action.
#[derive(Clone, Copy, Serialize)]
pub struct Actionability {
    enabled: bool,
    still: bool,
    reach: Reach,
    scroll: Option<Alignment>,
    /// Whether nothing may be scrolled.
    stays: bool,
    /// The one point to try, from the element's corner.
    position: Option<(f64, f64)>,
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
    /// The pointer, or else through a cover that shows it.
    Drop,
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
    pub const CLICK: Self = Self {
        enabled: true,
        still: true,
        reach: Reach::Pointer,
        scroll: None,
        stays: false,
        position: None,
        arrival: true,
    };
    pub const HOVER: Self = Self { enabled: false, ..Self::CLICK };
    pub const KEYS: Self = Self { still: false, reach: Reach::Keys, arrival: false, ..Self::CLICK };
    pub const SIGHT: Self = Self { enabled: false, reach: Reach::Sight, ..Self::KEYS };
    pub const THUMB: Self = Self { reach: Reach::Thumb, ..Self::CLICK };
    pub const DROP: Self = Self { arrival: false, ..Self::HOVER };
    /// For a drag that the page follows by the pointer's place.
    pub const DROP_BY_PLACE: Self = Self { reach: Reach::Drop, ..Self::DROP };
    pub const UNCOVERED: Self = Self { still: false, stays: true, ..Self::DROP };

    pub fn takes_input(self) -> bool {
        self.reach != Reach::Sight
    }

    pub fn needs_arrival(self) -> bool {
        self.arrival
    }

    pub fn at(self, position: Option<(f64, f64)>) -> Self {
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
pub struct Obstacle {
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
    Moving,
    Inert,
    Outside,
    Gone,
    Hidden,
}

/// Where to send input for an element.
pub struct Hit {
    pub element: Element,
    /// In the coordinates of the element's session. Sent to the top one, input can go astray.
    pub local: (f64, f64),
    pub top: (f64, f64),
    /// It lies on what the page draws in a field's place, which should hand the press on.
    pub is_on_widget: bool,
    /// Its input goes to the document inside it.
    pub is_frame: bool,
    pub has_scrolled: bool,
}

/// Where to send pointer input for an element, as [`Snapshotter::point`](crate::Snapshotter::point) finds it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Point {
    /// The session for `Input.dispatchMouseEvent`. In a cross-site frame, it is that frame's.
    pub session: Session,
    /// In CSS pixels from the left of that session's viewport.
    pub x: f64,
    /// In CSS pixels from its top.
    pub y: f64,
}

/// Waits until the element's document has been drawn once more.
pub async fn next_frame(element: &Element) -> Result<()> {
    tokio::time::timeout(FRAME_TIMEOUT, element.run(await_frame())).await.unwrap_or(Ok(()))
}

/// Chrome routes input by where cross-site frames were last drawn, so just after a scroll it can go to
/// the wrong one. A move finds that out, and does no harm there.
pub(crate) async fn pointer_reaches(element: &Element, (x, y): (f64, f64)) -> Result<bool> {
    let heard = element.run(await_pointer());
    element.session().send(DispatchMouseEvent::new(MouseMoved, x, y)).forget();
    heard.await
}

/// `attempt` counts the calls before this, each of which scrolls a covered element another way.
pub async fn find_point(
    element: &Element,
    needs: Actionability,
    attempt: usize,
) -> Result<Result<Hit, Obstacle>> {
    let found = follow_through_frames(element, needs).await?;
    let alignment = match (&found, ALIGNMENTS.get(attempt)) {
        _ if needs.stays => return Ok(found),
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
) -> Result<Result<Hit, Obstacle>> {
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
    let mut local = (0.0, 0.0);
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
            return Ok(Ok(Hit { element, local, top, is_on_widget, is_frame, has_scrolled }));
        };
        tested = owner.run(through_frame(at, needs.takes_input())).await?;
        is_local &= owner.session().target_id() == element.session().target_id();
        inner = owner;
    }
}

impl Obstacle {
    pub fn is_a_cover(&self) -> bool {
        self.problem == Problem::Covered
    }

    /// Whether the element cannot be seen where it is.
    pub fn hides(&self) -> bool {
        matches!(
            self.problem,
            Problem::Covered | Problem::Outside | Problem::Gone | Problem::Hidden
        )
    }

    /// Whether waiting will not help.
    pub fn is_final(&self) -> bool {
        matches!(self.problem, Problem::Option | Problem::Crowded | Problem::Beside)
    }
}

/// What follows the element's name in a message.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.problem {
            Problem::Covered => {
                let cover = quote(self.detail.as_deref().unwrap_or_default());
                return write!(f, "is covered by {cover}; deal with that first");
            }
            Problem::Option => "is an option of a drop-down; select it through the drop-down",
            Problem::Crowded => "is filled by other controls; act on one of those",
            Problem::Beside => "does not reach as far as that position",
            Problem::Disabled => "is disabled",
            Problem::Moving => "keeps moving",
            Problem::Inert => "takes no pointer input",
            Problem::Outside => "cannot be scrolled into view",
            Problem::Gone => "was removed from the page",
            Problem::Hidden => "is not visible",
        })
    }
}
