//! One browser for the several clients of a server.

use std::sync::{Arc, Weak};

use axref_page::Browser;
use axref_page::internal::Interceptor;
use tokio::sync::Mutex;

use crate::Result;

pub(super) struct Lease {
    pub(super) browser: Browser,
    /// Enforces the origin limits in a browser of our own.
    pub(super) _origin_filter: Option<Interceptor>,
    pub(super) _profile_lock: Option<std::fs::File>,
}

/// Clones share a browser, which starts with the first lease and ends with the last.
#[derive(Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<Weak<Lease>>>);

impl Pool {
    pub(super) async fn lease(
        &self,
        start: impl Future<Output = Result<Lease>>,
    ) -> Result<Arc<Lease>> {
        let mut shared = self.0.lock().await;
        let running = shared.upgrade().filter(|lease| lease.browser.session().failure().is_none());
        if let Some(lease) = running {
            return Ok(lease);
        }
        let lease = Arc::new(start.await?);
        *shared = Arc::downgrade(&lease);
        Ok(lease)
    }

    pub(super) async fn give_back(&self, lease: Arc<Lease>) {
        // The next browser may need this one's profile, so it waits.
        let _closing = self.0.lock().await;
        if let Some(last) = Arc::into_inner(lease) {
            last.browser.close().await;
        }
    }
}
