//! Waits until an element is visible, still, enabled and really hit.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::mouse::mouse;
use super::{Action, Guard, Verdict};
use crate::client::json;
use crate::drawing::Drawing;
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Result, kit};

const PAUSES_MS: [u64; 6] = [0, 10, 20, 50, 50, 100];
/// A frame that is off screen is not drawn, so its next picture may never come.
const FRAME_PATIENCE: Duration = Duration::from_millis(50);
/// Ways to scroll an element out from under a sticky bar.
const ALIGNMENTS: [&str; 4] = ["center", "end", "start", "center"];

/// `js/aim.js` reads these.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Needs {
    enabled: bool,
    still: bool,
    reach: &'static str,
    scroll: Option<&'static str>,
    /// Whether to move the pointer there first, where it might go astray.
    arrival: bool,
}

impl Needs {
    pub(super) const CLICK: Self =
        Self { enabled: true, still: true, reach: "pointer", scroll: None, arrival: true };
    pub(super) const HOVER: Self = Self { enabled: false, ..Self::CLICK };
    pub(super) const KEYS: Self =
        Self { still: false, reach: "keys", arrival: false, ..Self::CLICK };
    pub(crate) const SIGHT: Self = Self { enabled: false, reach: "sight", ..Self::KEYS };
    pub(super) const DROP: Self = Self { arrival: false, ..Self::HOVER };
}

/// A point in a viewport of the given size.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Point {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Aimed {
    At(Point),
    Blocked { problem: String, detail: Option<String> },
}

/// Where to send input for an element.
pub(crate) struct Aim {
    pub(crate) element: Element,
    /// In the coordinates of the element's session. Sent to the top one, input can go astray.
    pub(super) local: (f64, f64),
    pub(super) top: (f64, f64),
}

impl Action<'_> {
    /// Repeats `attempt` until the deadline, for as long as it fails in a way that may pass.
    pub(super) async fn retry<T, F>(&self, mut attempt: impl FnMut(usize) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut count = 0;
        loop {
            let error = match attempt(count).await {
                Err(error) => error,
                done => return done,
            };
            let may_pass = matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotActionable | ErrorKind::Covered
            );
            if !may_pass && (!error.is_document_gone() || self.page.session().failure().is_some()) {
                return Err(error);
            }
            if Instant::now() >= self.deadline {
                let waited = self.page.0.options.action_timeout;
                return Err(Error::new(error.kind(), format!("{error} (waited {waited:.1?})")));
            }
            let pause = Duration::from_millis(PAUSES_MS[count.min(PAUSES_MS.len() - 1)]);
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            count += 1;
        }
    }

    pub(crate) async fn ready(&self, target: &Locator, needs: Needs) -> Result<Aim> {
        self.retry(|attempt| self.aim(target, needs, attempt)).await
    }

    pub(super) async fn await_frame(&self, element: &Element) -> Result<()> {
        let drawn = kit::call::<()>(element, "awaitFrame", &[]);
        tokio::time::timeout(FRAME_PATIENCE, drawn).await.unwrap_or(Ok(()))
    }

    pub(super) async fn aim(&self, target: &Locator, needs: Needs, attempt: usize) -> Result<Aim> {
        let aim = self.find_point(target, needs, attempt).await?;
        let may_stray = needs.arrival && self.page.0.monitor.state().has_cross_site_frames();
        if may_stray && !self.pointer_arrives(&aim).await? {
            self.drawing.get_or_init(|| Drawing::start(self.page.session()));
            return Err(explain(target, "astray", None));
        }
        Ok(aim)
    }

    /// Chrome routes input by where cross-site frames were last drawn, so just after a scroll it
    /// can go to the wrong one. A move does no harm there, and a press would.
    async fn pointer_arrives(&self, Aim { element, local, .. }: &Aim) -> Result<bool> {
        let (is_frame, listening) = (
            kit::call::<bool>(element, "isFrame", &[]),
            kit::call::<()>(element, "guardArrival", &[]),
        );
        let (verdict, _guard) =
            (kit::call::<Verdict>(element, "verdict", &[]), Guard(element.clone()));
        if listening.await.and(is_frame.await)? {
            return Ok(true);
        }
        let (method, params) = mouse("mouseMoved", *local, None);
        element.session().send_raw(method, &params).forget();
        Ok(tokio::time::timeout(FRAME_PATIENCE * 3, verdict).await.ok().transpose()?
            == Some(Verdict::Hit))
    }

    async fn find_point(&self, target: &Locator, needs: Needs, attempt: usize) -> Result<Aim> {
        let element = self.page.only(target).await?;
        if needs.still {
            self.await_frame(&element).await?;
        }
        let first = follow(target, &element, needs).await;
        let scroll = match &first {
            Err((_, true)) if attempt < ALIGNMENTS.len() => ALIGNMENTS[attempt],
            Err((error, true)) if error.kind() != ErrorKind::Covered => "center",
            _ => return first.map_err(|(error, _)| error),
        };
        // Scrolling reaches the frames around a cross-site one a moment later, hence the retry.
        let scrolled =
            follow(target, &element, Needs { scroll: Some(scroll), still: false, ..needs }).await;
        scrolled.map_err(|(error, _)| error)
    }
}

/// Finds a point on the element, and follows it out through each frame around it. An error says
/// whether scrolling might help.
async fn follow(target: &Locator, element: &Element, needs: Needs) -> Result<Aim, (Error, bool)> {
    let point = |aimed: Result<Aimed>| match aimed.map_err(|error| (error, false))? {
        Aimed::At(point) => Ok(point),
        Aimed::Blocked { problem, detail } => {
            Err((explain(target, &problem, detail), matches!(&*problem, "covered" | "outside")))
        }
    };
    let mut at = point(kit::call(element, "aim", &[json!(needs)]).await)?;
    let (mut local, mut inner, mut is_local) = ((at.x, at.y), element.clone(), true);
    while let Some(owner) = inner.frame_owner().await.map_err(|error| (error.into(), false))? {
        at = point(
            kit::call(&owner, "throughFrame", &[json!(at), json!(needs.reach != "sight")]).await,
        )?;
        is_local &= owner.session().target_id() == element.session().target_id();
        if is_local {
            local = (at.x, at.y);
        }
        inner = owner;
    }
    Ok(Aim { element: element.clone(), local, top: (at.x, at.y) })
}

fn explain(target: &Locator, problem: &str, detail: Option<String>) -> Error {
    let (kind, why) = match problem {
        "covered" => (
            ErrorKind::Covered,
            &*format!("is covered by {}; deal with that first", quote(&detail.unwrap_or_default())),
        ),
        "option" => {
            (ErrorKind::Refused, "is an option of a drop-down; select it through the drop-down")
        }
        "crowded" => (ErrorKind::Refused, "is filled by other controls; act on one of those"),
        "disabled" => (ErrorKind::NotActionable, "is disabled"),
        "astray" => (
            ErrorKind::NotActionable,
            "gets no pointer input, which goes to another frame; bring the tab to the front",
        ),
        "moving" => (ErrorKind::NotActionable, "keeps moving"),
        "inert" => (ErrorKind::NotActionable, "takes no pointer input"),
        "outside" => (ErrorKind::NotActionable, "cannot be scrolled into view"),
        "gone" => (ErrorKind::NotActionable, "was removed from the page"),
        _ => (ErrorKind::NotActionable, "is not visible"),
    };
    Error::new(kind, format!("{target} {why}"))
}
