//! A tab, frame or worker that a plan applies to, and the events that the plan causes.

use std::collections::HashSet;
use std::future::ready;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use tokio::task::{AbortHandle, JoinSet};

use super::applied::{Applied, Kind};
use super::authentication::Attempts;
use super::layer::{Plan, TabPath};
use super::{Confirmation, bindings, confirmation};
use crate::cdp::{fetch, inspector, page, runtime, target};
use crate::client::cdp::Event as _;
use crate::client::internal::resume;
use crate::client::{self, ErrorKind, EventOptions, Events, RawEvent};
use crate::network::interceptor::Interceptor;
use crate::{Session, lock};

/// Past this many answers under way, a page's calls of bindings are refused.
const MAX_ANSWERS: usize = 10_000;
const EVENTS: [&str; 7] = [
    fetch::AuthRequired::METHOD,
    inspector::TargetReloadedAfterCrash::METHOD,
    page::FrameNavigated::METHOD,
    runtime::BindingCalled::METHOD,
    runtime::ConsoleApiCalled::METHOD,
    target::AttachedToTarget::METHOD,
    target::DetachedFromTarget::METHOD,
];

/// Takes a target that a session has announced, which may be waiting for us.
pub(super) type OnAttached = Box<dyn Fn(Session, target::AttachedToTarget) + Send + Sync>;

/// Dropping it ends its session, which undoes all that was set.
pub(super) struct ManagedTarget {
    session: Session,
    kind: Kind,
    path: TabPath,
    state: Arc<Mutex<TargetState>>,
    task: AbortHandle,
    _interceptor: Interceptor,
}

struct TargetState {
    plan: Arc<Plan>,
    applied: Applied,
    /// The confirmation of the latest commands.
    latest: Confirmation,
}

struct EventLoop {
    session: Session,
    state: Arc<Mutex<TargetState>>,
    on_attached: OnAttached,
    attempts: Attempts,
    answers: JoinSet<()>,
}

impl ManagedTarget {
    /// Nothing is set before [`update`](Self::update).
    pub(super) fn start(
        session: Session,
        kind: Kind,
        path: TabPath,
        on_attached: OnAttached,
    ) -> Self {
        #[expect(clippy::disallowed_methods, reason = "`take` gives each its generated type")]
        let events = session.raw_events(EventOptions::new().only(EVENTS).lossless(true));
        // A worker that restarts reports its pause only with this on. A discarded
        // tab fails at once, where it would never answer.
        if kind == Kind::Tab || kind.is_shared() {
            session.send(inspector::Enable::new()).forget();
        }
        let state = Arc::new(Mutex::new(TargetState {
            plan: Arc::default(),
            applied: Applied::new(session.clone(), kind),
            latest: confirmation(Vec::new()),
        }));
        let event_loop = EventLoop {
            session: session.clone(),
            state: state.clone(),
            on_attached,
            attempts: Attempts::default(),
            answers: JoinSet::new(),
        };
        let shared = state.clone();
        let _interceptor =
            Interceptor::listen(session.clone(), move || lock(&shared).plan.rules.clone());
        let task = tokio::spawn(event_loop.run(events)).abort_handle();
        Self { session, kind, path, state, task, _interceptor }
    }

    pub(super) fn session(&self) -> &Session {
        &self.session
    }

    pub(super) fn path(&self) -> &TabPath {
        &self.path
    }

    pub(super) fn is_root(&self) -> bool {
        self.kind.is_root()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.session.failure().is_some_and(|error| error.kind() != ErrorKind::Crashed)
    }

    pub(super) fn emulates_a_screen(&self) -> bool {
        lock(&self.state).applied.emulates_a_screen()
    }

    pub(super) fn latest(&self) -> Confirmation {
        lock(&self.state).latest.clone()
    }

    pub(super) fn update(&self, mut plan: Plan, is_waiting: bool) -> Confirmation {
        if self.kind.is_shared() {
            plan = plan.for_shared_worker();
        }
        let state = &mut *lock(&self.state);
        state.plan = Arc::new(plan);
        match self.session.failure() {
            // It gets the plan when it is reloaded.
            Some(crash) => confirmation(vec![ready(Err(crash)).boxed()]),
            None => state.send(is_waiting),
        }
    }
}

impl TargetState {
    fn send(&mut self, is_waiting: bool) -> Confirmation {
        let calls = self.applied.update(&self.plan, is_waiting);
        let has_sent = !calls.is_empty();
        let confirmed = confirmation(calls);
        if has_sent {
            self.latest = confirmed.clone();
        }
        confirmed
    }
}

impl Drop for ManagedTarget {
    fn drop(&mut self) {
        self.task.abort();
        // Now, and not when the task has let go of it. A frame's or worker's ends with its tab's.
        if self.is_root() && !self.has_ended() {
            self.session.detach_in_background();
        }
    }
}

impl EventLoop {
    async fn run(mut self, mut events: Events<RawEvent>) {
        while let Some(Ok(event)) = events.recv().await {
            while self.answers.try_join_next().is_some() {}
            if let Err(error) = self.take(event) {
                tracing::warn!(%error, "could not read an event");
            }
        }
    }

    fn change_service_workers(&self, change: impl FnOnce(&mut HashSet<String>) -> bool) {
        let state = &mut *lock(&self.state);
        if change(&mut state.applied.service_workers) {
            drop(state.send(false));
        }
    }

    fn take(&mut self, event: RawEvent) -> client::Result<()> {
        let session = self.session.clone();
        let plan = lock(&self.state).plan.clone();
        match event.method() {
            fetch::AuthRequired::METHOD => {
                self.attempts.answer(&session, &plan.settings, event.params()?)
            }
            page::FrameNavigated::METHOD => lock(&self.state).applied.restore_media(&plan.settings),
            runtime::BindingCalled::METHOD => {
                let is_overloaded = self.answers.len() >= MAX_ANSWERS;
                self.answers.spawn(bindings::answer(session, plan, event.params()?, is_overloaded));
            }
            // Chrome holds every logged object for us until told otherwise.
            runtime::ConsoleApiCalled::METHOD => {
                session.send(runtime::ReleaseObjectGroup::new("console")).forget();
            }
            inspector::TargetReloadedAfterCrash::METHOD => {
                let state = &mut *lock(&self.state);
                state.applied.recover();
                state.latest = state.send(false);
                tokio::spawn(resume(session));
            }
            target::DetachedFromTarget::METHOD => {
                let gone: target::DetachedFromTarget = event.params()?;
                self.change_service_workers(|attached| attached.remove(&gone.session_id));
            }
            _ => {
                let attached: target::AttachedToTarget = event.params()?;
                let Some(child) = session.child(&attached.session_id) else { return Ok(()) };
                let is_service_worker = attached.target_info.r#type == "service_worker";
                let id = attached.session_id.clone();
                (self.on_attached)(child, attached);
                self.change_service_workers(|attached| is_service_worker && attached.insert(id));
            }
        }
        Ok(())
    }
}
