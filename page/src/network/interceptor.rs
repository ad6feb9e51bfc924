//! The loop that answers a session's paused requests.

use std::sync::Arc;

use tokio::task::{AbortHandle, JoinSet};

use super::answer::answer;
use super::later_events::LaterEvents;
use super::rules::{RequestFilter, Rules};
use crate::cdp::fetch;
use crate::cdp::network::RequestWillBeSent;
use crate::client::EventOptions;
use crate::client::cdp::Event;
use crate::{Browser, Result, Session};

/// Applies rules to each request that one session pauses, until it is dropped.
pub struct Interceptor(AbortHandle);

impl Interceptor {
    /// Filters every request of a browser, new tabs and workers of every kind included.
    pub async fn filter_browser(
        browser: &Browser,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::enable(browser.session(), Rules::new(Some(RequestFilter::new("", permits)))).await
    }

    /// Pauses every request of the session, for one set of rules.
    pub(crate) async fn enable(session: &Session, rules: Rules) -> Result<Self> {
        let rules = Arc::new(rules);
        let interceptor = Self::listen(session.clone(), move || vec![rules.clone()]);
        session.send(fetch::Enable::new()).await?;
        Ok(interceptor)
    }

    /// The caller sends `Fetch.enable`. `rules` is asked anew for each request.
    pub(crate) fn listen(
        session: Session,
        rules: impl Fn() -> Vec<Arc<Rules>> + Send + 'static,
    ) -> Self {
        let options = EventOptions::new()
            .only([fetch::RequestPaused::METHOD, RequestWillBeSent::METHOD])
            .lossless(true);
        #[expect(
            clippy::disallowed_methods,
            reason = "one that fails to decode must be answered too"
        )]
        let mut paused = session.raw_events(options);
        let task = tokio::spawn(async move {
            let mut answers = JoinSet::new();
            let later = Arc::<LaterEvents>::default();
            while let Some(Ok(event)) = paused.recv().await {
                while answers.try_join_next().is_some() {}
                if event.method() == fetch::RequestPaused::METHOD {
                    answers.spawn(answer(session.clone(), rules(), later.clone(), event));
                } else if rules().iter().any(|rules| rules.has_kinds()) {
                    event.params().into_iter().for_each(|request| later.note_request(request));
                }
            }
        });
        Self(task.abort_handle())
    }
}

impl Drop for Interceptor {
    fn drop(&mut self) {
        self.0.abort();
    }
}
