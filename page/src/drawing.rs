use crate::Session;
use crate::client::json;

/// Keeps a tab drawing while it lives. A hidden one seldom draws unless it is being cast, and both
/// screenshots and the routing of input to cross-site frames wait for that.
pub(crate) struct Drawing(Session);

impl Drawing {
    pub(crate) fn start(session: &Session) -> Self {
        session
            .send_raw("Page.startScreencast", &json!({ "maxWidth": 1, "maxHeight": 1 }))
            .forget();
        Self(session.clone())
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.0.send_raw("Page.stopScreencast", &json!({})).forget();
    }
}
