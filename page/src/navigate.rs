//! Going to an address, back, forward and round again.

use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use crate::client::{self, Value, json};
use crate::monitor::Tick;
use crate::{Error, ErrorKind, Location, Page, Result, kit, lock, text_of, to_url};

/// A busy page does not answer, but the browser knows where it is.
const TITLE_PATIENCE: Duration = Duration::from_secs(1);

impl Page {
    /// Opens an address, which [`to_url`] completes. It waits for the document, and then briefly
    /// for what that loads. An HTTP error status is no failure; look at the result's `status`.
    pub async fn goto(&self, address: &str) -> Result<Location> {
        self.navigate("Page.navigate", json!({ "url": to_url(address)? })).await
    }

    /// Loads the page again.
    pub async fn reload(&self) -> Result<Location> {
        self.navigate("Page.reload", json!({})).await
    }

    /// Goes one step back in the tab's history.
    pub async fn back(&self) -> Result<Location> {
        self.traverse(-1, "there is no earlier page in this tab").await
    }

    /// Goes one step forward in the tab's history.
    pub async fn forward(&self) -> Result<Location> {
        self.traverse(1, "there is no later page in this tab").await
    }

    /// Where the tab is now. It answers behind a dialog too.
    pub async fn location(&self) -> Result<Location> {
        let is_arriving = self.0.monitor.state().loading.awaits_document(0);
        let asked = async {
            kit::call::<[String; 3]>(&self.0.snapshots.document().await?, "whereabouts", &[]).await
        };
        let answer = timeout(
            if is_arriving { Duration::ZERO } else { TITLE_PATIENCE },
            self.unless_dialog(asked),
        )
        .await;
        let (url, title) = match answer {
            Ok(Ok([url, title, _])) if !url.starts_with("chrome-error:") => (url, title),
            _ => {
                let entry = self.history_entry(0).await?;
                (text_of(&entry["url"]), text_of(&entry["title"]))
            }
        };
        let state = self.0.monitor.state();
        let request = state.network.document(&state.loading.loader);
        let failure = request.and_then(|request| request.failure.clone());
        Ok(Location {
            url: state.secrets.mask(&url),
            title,
            status: request.and_then(|request| request.status),
            failure: state
                .loading
                .failed
                .then(|| failure.unwrap_or("the page could not be loaded".to_owned())),
        })
    }

    async fn history_entry(&self, offset: i64) -> Result<Value> {
        let mut history = self.0.session.send_raw("Page.getNavigationHistory", &json!({})).await?;
        let index =
            history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + offset).ok());
        Ok(index
            .and_then(|index| history["entries"].get_mut(index))
            .map(Value::take)
            .unwrap_or_default())
    }

    async fn traverse(&self, offset: i64, missing: &str) -> Result<Location> {
        match self.history_entry(offset).await? {
            Value::Null => Err(Error::new(ErrorKind::NotFound, missing)),
            entry => {
                self.navigate("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }))
                    .await
            }
        }
    }

    async fn navigate(&self, method: &str, params: Value) -> Result<Location> {
        let _turn = self.0.turn.lock().await;
        self.unless_dialog(async {
            let since = self.0.monitor.state().now;
            self.arrive(method, &params, since).await?;
            self.settle(since, None).await;
            Ok(())
        })
        .await?;
        let location = self.location().await?;
        match &location.failure {
            Some(failure) if location.status.is_none() => Err(failed(failure)),
            _ => Ok(location),
        }
    }

    async fn arrive(&self, method: &str, params: &Value, since: Tick) -> Result<()> {
        let patience = self.0.options.navigation_timeout;
        let deadline = Instant::now() + patience;
        let late = || {
            Error::new(
                ErrorKind::Timeout,
                format!("the page did not arrive within {patience:.1?}, and loading was stopped"),
            )
        };
        let _stopper = Stopper(self, since);
        let call = self.0.session.send_raw(method, params).timeout(patience.saturating_mul(2));
        let reply = timeout_at(deadline, call).await.map_err(|_| late())??;
        *lock(&self.0.seen) = None;
        if reply["isDownload"] == true {
            return Err(Error::new(
                ErrorKind::Navigation,
                "that address is a download, not a page; the tab stays where it was",
            ));
        }
        if reply["errorText"] == "net::ERR_ABORTED" {
            return Err(failed("net::ERR_ABORTED"));
        }
        let arrived = self.0.monitor.until(|state| {
            let ended =
                self.0.session.failure().filter(|error| error.kind() != client::ErrorKind::Crashed);
            let is_there = state.loading.moved_at > since && !state.loading.awaits_document(since);
            ended.map(Err).or(is_there.then_some(Ok(())))
        });
        timeout_at(deadline, arrived).await.map_err(|_| late())??;
        match reply["errorText"].as_str() {
            None | Some("" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(()),
            Some(cause) => Err(failed(cause)),
        }
    }
}

/// Stops a navigation that was given up on. Until then, Chrome answers no question about the page.
struct Stopper<'a>(&'a Page, Tick);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        let state = self.0.0.monitor.state();
        if state.dialog.is_none() && state.loading.awaits_document(self.1) {
            self.0.session().send_raw("Page.stopLoading", &json!({})).forget();
        }
    }
}

fn failed(cause: &str) -> Error {
    let hint = match cause {
        "net::ERR_BLOCKED_BY_CLIENT" => "; a route or an origin limit blocks it",
        "net::ERR_ABORTED" => "; it was cancelled, or the server sent no content",
        _ => "; check the address",
    };
    Error::new(ErrorKind::Navigation, format!("the page did not load: {cause}{hint}"))
}
