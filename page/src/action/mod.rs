//! An action takes its turn, waits until its element is ready, sends input, and settles.

mod drag;
mod files;
mod form;
mod keyboard;
mod mouse;
mod ready;
mod settle;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use futures::future::{try_join, try_join_all};
use serde::Deserialize;
use tokio::time::Instant;

pub use self::drag::DropData;
pub(crate) use self::mouse::Pointer;
pub use self::mouse::{Button, Click};
pub(crate) use self::ready::Needs;
use crate::client::{Call, Value, json};
use crate::drawing::Drawing;
use crate::monitor::Tick;
use crate::{Element, ErrorKind, Outcome, Page, Result, Session, kit, lock};

pub(crate) struct Action<'a> {
    page: &'a Page,
    _turn: tokio::sync::MutexGuard<'a, ()>,
    deadline: Instant,
    /// Set once input may have reached the page.
    start: Mutex<Option<Start>>,
    drawing: OnceLock<Drawing>,
    /// Set while the input so far has only prepared for what was asked.
    is_midway: AtomicBool,
}

struct Start {
    at: Tick,
    /// In the document whose timers are watched.
    element: Option<Element>,
    tabs: Call<Value>,
}

/// What a guard saw of our input. `js/guard.js` judges it.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Hit,
    /// It was about to reach something else, and was stopped.
    Missed,
    /// The first click arrived, and the next was stopped.
    Interrupted,
    /// The element moved away between press and release.
    Slipped,
    Unseen,
}

/// Takes the guard off when dropped, so that a cancelled action blocks nobody's input.
struct Guard(Element);

impl Drop for Guard {
    fn drop(&mut self) {
        drop(kit::call::<()>(&self.0, "endGuard", &[]));
    }
}

impl<'a> Action<'a> {
    pub(crate) async fn take_turn(page: &'a Page) -> Self {
        let _turn = page.0.turn.lock().await;
        // Outside an action, a chooser is the user's own.
        page.0
            .monitor
            .state()
            .broadcast("Page.setInterceptFileChooserDialog", &json!({ "enabled": true }));
        Self {
            page,
            _turn,
            deadline: Instant::now() + page.0.options.action_timeout,
            start: Mutex::default(),
            drawing: OnceLock::new(),
            is_midway: AtomicBool::new(false),
        }
    }

    /// A dialog that opens before the deciding input is sent fails the action. A later one is its
    /// outcome.
    async fn run(&self, work: impl Future<Output = Result<()>>) -> Result<Outcome> {
        self.perform(work).await?;
        self.finish().await
    }

    async fn perform(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let awake = async {
            self.page.wake().await?;
            work.await
        };
        let Err(error) = self.page.unless_dialog(awake).await else { return Ok(()) };
        let ends_page = matches!(
            error.kind(),
            ErrorKind::Dialog | ErrorKind::Client(crate::client::ErrorKind::Closed)
        );
        let interrupted =
            ends_page && (self.page.dialog().is_some() || self.page.session().failure().is_some());
        let is_done = lock(&self.start).is_some() && !self.is_midway.load(Ordering::Relaxed);
        if interrupted && is_done { Ok(()) } else { Err(error) }
    }

    fn set_midway(&self, is_midway: bool) {
        self.is_midway.store(is_midway, Ordering::Relaxed);
    }

    /// Notes that whatever happens from here on is the action's doing.
    pub(crate) fn mark(&self) -> Tick {
        let at = self.page.0.monitor.state().now;
        let tabs =
            || self.page.session().browser().session().send_raw("Target.getTargets", &json!({}));
        lock(&self.start).get_or_insert_with(|| Start { at, element: None, tabs: tabs() }).at
    }

    /// Like `mark`, and watches the timers of the element's document.
    async fn mark_in(&self, element: &Element) -> Result<()> {
        if lock(&self.start).as_ref().is_none_or(|start| start.element.is_none()) {
            kit::call::<()>(element, "markCalm", &[]).await?;
            self.mark();
            lock(&self.start).iter_mut().for_each(|start| start.element = Some(element.clone()));
        }
        Ok(())
    }

    async fn mark_top(&self) -> Result<()> {
        self.mark_in(&self.page.0.snapshots.document().await?).await
    }

    /// Runs `input` under one of the guards of `js/guard.js`.
    async fn guarded(
        &self,
        element: &Element,
        (guard, values): (&str, &[Value]),
        input: impl Future<Output = Result<()>>,
    ) -> Result<Verdict> {
        let guard_on = kit::call::<()>(element, guard, values);
        // Asked beforehand, because the input may end the document that holds the answer.
        let (verdict, guard) =
            (kit::call::<Verdict>(element, "verdict", &[]), Guard(element.clone()));
        try_join(guard_on, self.mark_in(element)).await?;
        let sent = input.await;
        drop(guard);
        match (verdict.await, sent) {
            (Ok(Verdict::Hit), Err(error)) if error.is_document_gone() => Ok(Verdict::Hit),
            (_, Err(error)) => Err(error),
            (Err(error), Ok(())) if error.is_document_gone() => Ok(Verdict::Hit),
            (verdict, Ok(())) => verdict,
        }
    }
}

impl Drop for Action<'_> {
    fn drop(&mut self) {
        self.page
            .0
            .monitor
            .state()
            .broadcast("Page.setInterceptFileChooserDialog", &json!({ "enabled": false }));
    }
}

/// Sends events without waiting between them. A mouse move awaited alone stalls in a hidden tab.
async fn dispatch(
    session: &Session,
    events: impl IntoIterator<Item = (&'static str, Value)>,
) -> Result<()> {
    let calls: Vec<_> =
        events.into_iter().map(|(method, params)| session.send_raw(method, &params)).collect();
    Ok(try_join_all(calls).await.map(drop)?)
}
