//! A hidden tab draws no frames and fires no focus events, so it is told that it is shown while we
//! work on it. Afterwards it is its user's again, and counts as hidden whenever it is.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use crate::cdp::emulation::SetFocusEmulationEnabled;
use crate::{Result, Session, client, lock};

/// Actions that follow each other closely do not hide and show the tab between them.
const LINGER: Duration = Duration::from_secs(1);

type Confirmation = Shared<BoxFuture<'static, client::Result<()>>>;

pub(crate) struct Wakefulness(Arc<Mutex<Emulation>>);

struct Emulation {
    tab: Session,
    stays_awake: bool,
    was_ever_woken: bool,
    /// Set while it is on.
    waking: Option<Confirmation>,
    holders: usize,
    ending: Option<AbortHandle>,
    /// An action may be dropped outside of any runtime.
    runtime: Handle,
}

/// Keeps the tab awake while it lives.
pub(crate) struct Awake {
    emulation: Arc<Mutex<Emulation>>,
    waking: Confirmation,
}

impl Wakefulness {
    pub(super) fn new(tab: Session, stays_awake: bool) -> Self {
        Self(Arc::new(Mutex::new(Emulation {
            tab,
            stays_awake,
            was_ever_woken: false,
            waking: None,
            holders: 0,
            ending: None,
            runtime: Handle::current(),
        })))
    }

    pub(crate) fn hold(&self) -> Awake {
        let state = &mut *lock(&self.0);
        state.holders += 1;
        state.was_ever_woken = true;
        state.ending.take().inspect(AbortHandle::abort);
        state.waking.take_if(|waking| waking.peek().is_some_and(client::Result::is_err));
        let wake = || {
            let call = state.tab.send(SetFocusEmulationEnabled::new(true));
            call.map(|reply| reply.map(drop)).boxed().shared()
        };
        Awake { waking: state.waking.get_or_insert_with(wake).clone(), emulation: self.0.clone() }
    }

    pub(crate) fn hold_if_ever_woken(&self) -> Option<Awake> {
        let was_ever_woken = lock(&self.0).was_ever_woken;
        was_ever_woken.then(|| self.hold())
    }
}

impl Awake {
    pub(crate) fn confirmed(&self) -> impl Future<Output = Result<()>> + use<> {
        self.waking.clone().map(|confirmed| Ok(confirmed?))
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        let state = &mut *lock(&self.emulation);
        state.holders -= 1;
        if state.holders > 0 || state.stays_awake {
            return;
        }
        let emulation = Arc::downgrade(&self.emulation);
        let end = async move {
            tokio::time::sleep(LINGER).await;
            let Some(emulation) = emulation.upgrade() else { return };
            let state = &mut *lock(&emulation);
            if state.waking.take_if(|_| state.holders == 0).is_some() {
                state.tab.send(SetFocusEmulationEnabled::new(false)).forget();
            }
        };
        state.ending = Some(state.runtime.spawn(end).abort_handle());
    }
}
