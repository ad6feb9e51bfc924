//! Applies a tab's events to its state, and lets callers wait for a condition on that.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::try_join_all;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::event::SourceKind;
use super::tab_state::TabState;
use crate::cdp::{inspector, page, target};
use crate::{DialogPolicy, Result, Session, lock};

/// A tab that does not answer in this time is blocked, and the error should say so soon.
const START_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Monitor {
    state: Mutex<TabState>,
    changed: watch::Sender<()>,
    pump: OnceLock<AbortHandle>,
}

impl Monitor {
    pub(crate) async fn start(
        tab: &Session,
        mut state: TabState,
        dialogs: DialogPolicy,
    ) -> Result<Arc<Self>> {
        // This has a discarded tab fail at once, where it would never answer.
        tab.send(inspector::Enable::new()).forget();
        state.set_dialog_policy(tab, dialogs);
        let setup = state.sessions_mut().follow(tab.clone(), SourceKind::Tab, false);
        let frames = tab.send(page::GetFrameTree::new()).timeout(START_TIMEOUT.min(tab.timeout()));
        let info = tab.send(target::GetTargetInfo::new());
        let monitor = Arc::new(Self {
            state: state.into(),
            changed: Default::default(),
            pump: OnceLock::new(),
        });
        let weak = Arc::downgrade(&monitor);
        let pump = std::future::poll_fn(move |cx| match weak.upgrade() {
            Some(monitor) if !monitor.take_events(Some(cx)).sessions().is_empty() => Poll::Pending,
            _ => Poll::Ready(()),
        });
        monitor.pump.get_or_init(|| tokio::spawn(pump).abort_handle());
        let top = frames.await?.frame_tree.frame;
        let context = info.await?.target_info.browser_context_id;
        monitor.state().begin_at(context, &top);
        try_join_all(setup).await?;
        Ok(monitor)
    }

    /// The state after every event that has arrived, which is all that came before the last reply.
    pub(crate) fn state(&self) -> MutexGuard<'_, TabState> {
        self.take_events(None)
    }

    /// Waits until `check` finds something. The caller sets the deadline.
    pub(crate) async fn until<T>(&self, mut check: impl FnMut(&mut TabState) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = check(&mut self.state()) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    /// Like `until`, for a condition.
    pub(crate) async fn until_true(&self, check: impl Fn(&TabState) -> bool) {
        self.until(|state| check(state).then_some(())).await;
    }

    fn take_events(&self, cx: Option<&mut Context<'_>>) -> MutexGuard<'_, TabState> {
        let mut state = lock(&self.state);
        let before = state.now();
        state.take_events(cx);
        if state.now() != before {
            self.changed.send_replace(());
        }
        state
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.pump.get().inspect(|pump| pump.abort());
    }
}
