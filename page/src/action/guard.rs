//! Watches input arrive, and stops it if the page has put something else in its way.

use std::fmt::Display;
use std::time::{Duration, Instant};

use futures::future::try_join;
use serde::Deserialize;

use super::pipeline::Action;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::Entry;
use crate::{Element, Error, ErrorKind, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// `releases` complete the input. With 0, the press does.
    pub(super) fn guard_pointer(releases: u32) -> () = guardPointer;
    pub(super) fn guard_keys() -> () = guardKeys;
    pub(super) fn guard_any_key() -> () = guardAnyKey;
    pub(super) fn is_put_out_of_sight() -> bool = isPutOutOfSight;
    /// Says whether it took the focus, and so was pressed.
    pub(super) fn press_unseen() -> bool = pressUnseen;
    fn guard_arrival() -> () = guardArrival;
    pub(super) fn guard_drag_start() -> () = guardDragStart;
    pub(super) fn guard_drop() -> () = guardDrop;
    fn guard_landed() -> bool = guardLanded;
    fn guard_verdict() -> Verdict = guardVerdict;
    fn end_guard() -> () = endGuard;
}

/// What a guard saw of our input.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Hit,
    /// It was about to reach something else, and was stopped.
    Missed,
    /// The first click arrived, and the next was stopped.
    Interrupted,
    /// The pointer's arrival opened it, and the press was kept from what it then showed.
    Unfolded,
    /// The element moved away between press and release.
    Slipped,
    Unseen,
}

impl Verdict {
    /// Anything but a hit is an error.
    pub(super) fn require_hit(self, target: &impl Display) -> Result<()> {
        let why = match self {
            Self::Hit => return Ok(()),
            Self::Missed => {
                "was replaced, covered or lost the focus just as the input came, so the input was stopped"
            }
            Self::Interrupted => {
                "got the first click and then gave way to something else, so the next click was stopped"
            }
            Self::Unfolded => {
                "opened as the pointer came, so it was not pressed; look at what it shows"
            }
            Self::Slipped => {
                "moved away between the press and the release, so it got no click; look at the page and try again"
            }
            Self::Unseen => {
                "was sent the input but did not get it; look at the page before trying again. A prompt of the browser's own, as for a passkey or a link to another program, takes all input until it is answered or the page is reloaded"
            }
        };
        let kind =
            if self == Self::Missed { ErrorKind::NotActionable } else { ErrorKind::NoEffect };
        Err(Error::new(kind, format!("{target} {why}")))
    }
}

/// Takes a guard off when dropped, so that a cancelled action blocks nobody's input. One that sees
/// its input arrive takes itself off.
struct ArmedGuard<'a>(Option<&'a Element>);

impl ArmedGuard<'_> {
    fn end(&mut self) -> Option<impl Future<Output = crate::snapshot::Result<()>> + use<>> {
        Some(self.0.take()?.run(end_guard()))
    }
}

impl Drop for ArmedGuard<'_> {
    fn drop(&mut self) {
        drop(self.end());
    }
}

/// Sends `input` under a guard, which is off again on return.
pub(super) async fn guarded(
    action: &Action<'_>,
    element: &Element,
    guard: Entry<()>,
    input: impl Future<Output = Result<()>>,
) -> Result<Verdict> {
    let arming = element.run(guard);
    let mut armed = ArmedGuard(Some(element));
    // Asked beforehand, because the input may end the document that holds the answers.
    let landed = element.run(guard_landed());
    let verdict = element.run(guard_verdict());
    action.tab().snapshotter().note_input(Some(element));
    try_join(async { Ok(arming.await?) }, action.mark_start_in(element)).await?;
    let sent = input.await;
    let ending = armed.end();
    if let Err(error) = &sent
        && !error.is_gone()
    {
        return Err(error.clone());
    }
    let verdict = match verdict.await {
        Err(error) if error.is_gone() && landed.await.unwrap_or(false) => Verdict::Hit,
        Err(error) if error.is_gone() => Verdict::Unseen,
        verdict => verdict?,
    };
    if verdict != Verdict::Hit {
        sent?;
        if let Some(ending) = ending {
            let _ = ending.await;
        }
    }
    Ok(verdict)
}

/// Whether the pointer move that `send` makes comes to the element's document within `patience`,
/// beyond the time that an answer takes to reach us.
pub(super) async fn arrives(
    element: &Element,
    send: impl FnOnce(),
    patience: Duration,
) -> Result<bool> {
    let start = Instant::now();
    let arming = element.run(guard_arrival());
    let _armed = ArmedGuard(Some(element));
    let verdict = element.run(guard_verdict());
    arming.await?;
    let patience = patience + start.elapsed() * 2;
    send();
    Ok(tokio::time::timeout(patience, verdict).await.ok().transpose()? == Some(Verdict::Hit))
}
