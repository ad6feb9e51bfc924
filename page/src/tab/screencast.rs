use crate::Session;
use crate::cdp::page;

/// Keeps a tab drawing while it lives. A hidden one seldom draws unless it is being cast, and both
/// screenshots and the routing of input to cross-site frames wait for that.
pub(crate) struct Screencast(Session);

impl Screencast {
    pub(crate) fn start(session: &Session) -> Self {
        session.send(page::StartScreencast::new().max_width(1).max_height(1)).forget();
        Self(session.clone())
    }
}

impl Drop for Screencast {
    fn drop(&mut self) {
        self.0.send(page::StopScreencast::new()).forget();
    }
}
