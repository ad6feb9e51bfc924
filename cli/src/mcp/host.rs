//! What the clients of one server share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use uuid::Uuid;

use super::client::Client;
use crate::config::Settings;
use crate::session::{Hosting, Pool, Secrets};
use crate::{Error, ErrorKind, Result, ToolSpec, Toolbox, signal};

const MAX_CLIENTS: usize = 64;
/// How long an HTTP client that holds no connection may say nothing.
pub(super) const SILENCE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub(super) struct Host {
    pub(super) settings: Settings,
    pub(super) tools: Vec<ToolSpec>,
    pool: Pool,
    secrets: Secrets,
    seats: Arc<Semaphore>,
    clients: Mutex<Vec<Weak<Client>>>,
    /// The clients of a protocol version without sessions, by the handle that each was given.
    by_handle: Mutex<HashMap<String, Held>>,
}

struct Held {
    client: Arc<Client>,
    /// When its handle was given out, until a call names that.
    unclaimed_since: Option<Instant>,
}

impl Host {
    /// A mistake in the settings is reported here, before any client comes.
    pub(super) fn new(settings: Settings) -> Result<Arc<Self>> {
        Ok(Self::of(&Toolbox::with_settings(settings)?))
    }

    pub(super) fn of(toolbox: &Toolbox) -> Arc<Self> {
        let mut tools = toolbox.tools();
        // Each client lists its page's tools itself.
        tools.truncate(tools.len() - toolbox.page_tools().len());
        Arc::new(Self {
            tools,
            secrets: toolbox.context().secrets().clone(),
            settings: toolbox.context().settings().clone(),
            pool: Pool::default(),
            seats: Arc::new(Semaphore::new(MAX_CLIENTS)),
            clients: Mutex::default(),
            by_handle: Mutex::default(),
        })
    }

    pub(super) fn keeps_clients_apart(&self) -> bool {
        self.settings.server.port.is_some() && !self.settings.server.shared_browser_context.is_on()
    }

    pub(super) fn new_client(&self) -> Result<Arc<Client>> {
        let Settings { pages, startup, .. } = &self.settings;
        let is_private = self.keeps_clients_apart();
        let hosting = Hosting {
            pool: self.pool.clone(),
            keeps_profile: !is_private
                && !pages.isolated.is_on()
                && startup.user_data_dir.is_none(),
            secrets: self
                .settings
                .server
                .shared_browser_context
                .is_on()
                .then(|| self.secrets.clone()),
            private_as: is_private.then(|| Uuid::new_v4().simple().to_string()),
        };
        self.seat(Toolbox::hosted(self.settings.clone(), hosting)?)
    }

    pub(super) fn seat(&self, toolbox: Toolbox) -> Result<Arc<Client>> {
        let full = |_| {
            let message = format!("the server has {MAX_CLIENTS} clients already; try again later");
            Error::new(ErrorKind::Browser, message)
        };
        let take = || self.seats.clone().try_acquire_owned();
        let seat = take().or_else(|_| {
            self.forget_oldest_unclaimed();
            take()
        });
        let seat = seat.map_err(full)?;
        let client = Client::new(toolbox, seat);
        let clients = &mut self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        clients.retain(|client| client.strong_count() > 0);
        clients.push(Arc::downgrade(&client));
        Ok(client)
    }

    /// Serves until that ends or a signal comes, and then has each client save what it holds.
    pub(super) async fn close_after(&self, serving: impl Future) {
        let mut serving = std::pin::pin!(serving);
        tokio::select! {
            _ = &mut serving => {}
            () = signal::end_asked() => {}
        }
        let clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let clients = Vec::from_iter(clients.iter().filter_map(Weak::upgrade));
        futures::future::join_all(clients.iter().map(|client| client.close())).await;
    }

    pub(super) fn find(&self, handle: &str) -> Option<Arc<Client>> {
        self.handles().get(handle).map(|held| held.client.clone())
    }

    /// Notes that a call has named the handle. Returns whether it is one of ours.
    pub(super) fn claim(&self, handle: &str) -> bool {
        self.handles().get_mut(handle).map(|held| held.unclaimed_since = None).is_some()
    }

    /// A client that ignores its handles gets one with each call, and must not take every seat.
    fn forget_oldest_unclaimed(&self) {
        let handles = &mut self.handles();
        let idle = handles.iter().filter(|(_, held)| Arc::strong_count(&held.client) == 1);
        let oldest = idle.filter_map(|(handle, held)| Some((held.unclaimed_since?, handle))).min();
        if let Some(handle) = oldest.map(|(_, handle)| handle.clone()) {
            handles.remove(&handle);
        }
    }

    /// Keeps a new client under this handle, until it is forgotten or falls silent.
    pub(super) fn admit(self: &Arc<Self>, handle: String) -> Result<Arc<Client>> {
        let client = self.new_client()?;
        let unclaimed_since = self.keeps_clients_apart().then(Instant::now);
        self.handles().insert(handle.clone(), Held { client: client.clone(), unclaimed_since });
        let mut calls = client.calls.subscribe();
        let host = self.clone();
        tokio::spawn(async move {
            while let Ok(call) = tokio::time::timeout(SILENCE_TIMEOUT, calls.changed()).await {
                if call.is_err() {
                    return;
                }
            }
            host.forget(&handle);
        });
        Ok(client)
    }

    pub(super) fn forget(&self, handle: &str) {
        self.handles().remove(handle);
    }

    fn handles(&self) -> MutexGuard<'_, HashMap<String, Held>> {
        self.by_handle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
