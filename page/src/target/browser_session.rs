//! A second session to the browser itself.

use crate::cdp::target::AttachToBrowserTarget;
use crate::{Browser, Error, ErrorKind, Result, Session, client};

/// What is set through it is apart from the user's own settings, and ends when it is dropped.
pub(crate) struct BrowserSession(Session);

impl BrowserSession {
    pub(crate) async fn open(browser: &Browser) -> Result<Self> {
        let attached = browser.session().send(AttachToBrowserTarget::new()).await?;
        let ended =
            || Error::new(ErrorKind::Client(client::ErrorKind::Detached), "the session ended");
        browser.session().child(&attached.session_id).map(Self).ok_or_else(ended)
    }

    pub(crate) fn session(&self) -> &Session {
        &self.0
    }
}

impl Drop for BrowserSession {
    fn drop(&mut self) {
        self.0.detach_in_background();
    }
}
