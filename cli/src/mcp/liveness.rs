//! Ends the session of an HTTP client that has disconnected without closing it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio::time::Instant;

/// How long a client may take to open its event stream again.
const GRACE: Duration = Duration::from_secs(15);

/// Most clients hold an event stream open for as long as they run.
pub(super) struct Liveness {
    sessions: Arc<LocalSessionManager>,
    watched: Mutex<HashMap<String, Streams>>,
}

struct Streams {
    open: usize,
    last_ended: Instant,
}

/// Lives as long as one of a session's event streams.
pub(super) struct OpenStream {
    liveness: Arc<Liveness>,
    session: String,
}

impl Liveness {
    pub(super) fn new(sessions: Arc<LocalSessionManager>) -> Arc<Self> {
        Arc::new(Self { sessions, watched: Mutex::default() })
    }

    pub(super) fn stream_opened(self: &Arc<Self>, session: &str) -> OpenStream {
        let none = Streams { open: 0, last_ended: Instant::now() };
        self.watched().entry(session.to_owned()).or_insert(none).open += 1;
        OpenStream { liveness: self.clone(), session: session.to_owned() }
    }

    /// A client that goes on without a stream is there all the same.
    pub(super) fn heard_from(&self, session: &str) {
        self.forget_if(session, |_| true);
    }

    /// Only a session without a stream is forgotten. Says whether it was.
    fn forget_if(&self, session: &str, is_due: impl Fn(&Streams) -> bool) -> bool {
        let mut watched = self.watched();
        watched.get(session).is_some_and(|streams| streams.open == 0 && is_due(streams))
            && watched.remove(session).is_some()
    }

    fn watched(&self) -> MutexGuard<'_, HashMap<String, Streams>> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        let liveness = self.liveness.clone();
        let session = std::mem::take(&mut self.session);
        if let Some(streams) = liveness.watched().get_mut(&session) {
            streams.open -= 1;
            streams.last_ended = Instant::now();
        }
        tokio::spawn(async move {
            tokio::time::sleep(GRACE).await;
            if liveness.forget_if(&session, |streams| streams.last_ended.elapsed() >= GRACE) {
                let _ = liveness.sessions.close_session(&session.into()).await;
            }
        });
    }
}
