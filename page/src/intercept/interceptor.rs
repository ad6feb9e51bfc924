//! Holds one session to rules that do not change.

use std::sync::Arc;

use tokio::task::AbortHandle;

use super::answer::answer;
use super::rules::{RequestFilter, Rules};
use crate::cdp::fetch;
use crate::client::EventOptions;
use crate::client::cdp::Event;
use crate::{Browser, Result, Session};

/// Applies rules to every request of one session, until it is dropped.
pub struct Interceptor(AbortHandle);

impl Interceptor {
    /// Holds a whole browser to a filter, new tabs and workers of every kind included.
    pub async fn filter_browser(
        browser: &Browser,
        permits: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::start(browser.session(), Rules::new(Some(RequestFilter::new("", permits)))).await
    }

    pub(crate) async fn start(session: &Session, rules: Rules) -> Result<Self> {
        let options = EventOptions::new().only([fetch::RequestPaused::METHOD]).lossless(true);
        #[expect(
            clippy::disallowed_methods,
            reason = "one that fails to decode must be answered too"
        )]
        let mut paused = session.raw_events(options);
        let rules = vec![Arc::new(rules)];
        let answering = session.clone();
        let task = tokio::spawn(async move {
            while let Some(Ok(event)) = paused.recv().await {
                tokio::spawn(answer(answering.clone(), rules.clone(), event));
            }
        });
        let interceptor = Self(task.abort_handle());
        session.send(fetch::Enable::new()).await?;
        Ok(interceptor)
    }
}

impl Drop for Interceptor {
    fn drop(&mut self) {
        self.0.abort();
    }
}
