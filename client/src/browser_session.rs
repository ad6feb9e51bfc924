//! A second session to the browser itself, and the targets that wait for it.

use crate::{Browser, Error, ErrorKind, Result, Session, json};

/// What is set through it is apart from the user's own settings, and ends when it is dropped.
#[derive(Debug)]
pub struct BrowserSession(Session);

impl BrowserSession {
    /// Attaches to the browser once more.
    pub async fn open(browser: &Browser) -> Result<Self> {
        let reply = browser.session().send_raw("Target.attachToBrowserTarget", &json!({})).await?;
        let session = reply["sessionId"].as_str().and_then(|id| browser.session().child(id));
        session.map(Self).ok_or_else(|| Error::new(ErrorKind::Detached, "the session ended"))
    }

    /// Clones of it end with this.
    pub fn session(&self) -> &Session {
        &self.0
    }
}

impl Drop for BrowserSession {
    fn drop(&mut self) {
        self.0.detach_in_background();
    }
}

/// Lets a target run that waits for a debugger. The command is sent at once. The target would wait
/// for ever, so awaiting gives it a second chance.
pub fn resume(waiting: Session) -> impl Future<Output = ()> {
    let send = move || waiting.send_raw("Runtime.runIfWaitingForDebugger", &json!({}));
    let first = send();
    async move {
        if first.await.is_err() {
            send().forget();
        }
    }
}
