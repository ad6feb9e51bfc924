//! Answers a server's or a proxy's demand for a password.

use std::collections::VecDeque;

use crate::cdp::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse as Reply, AuthChallengeSource,
    AuthRequired, ContinueWithAuth,
};
use crate::{Session, Settings};

const ATTEMPTS_KEPT: usize = 256;

/// The requests that have been given a password, each with whether that was the proxy's.
#[derive(Default)]
pub(super) struct Attempts(VecDeque<(String, bool)>);

impl Attempts {
    /// A wrong password is tried once, and then the refusal is shown.
    pub(super) fn answer(&mut self, session: &Session, settings: &Settings, demand: AuthRequired) {
        let is_proxy = demand.auth_challenge.source == Some(AuthChallengeSource::Proxy);
        let credentials = if is_proxy {
            settings.proxy_credentials.as_ref()
        } else {
            settings.credentials_for(&demand.auth_challenge.origin)
        };
        let attempt = (demand.request_id.clone(), is_proxy);
        let response = match credentials {
            None => AuthChallengeResponse::new(Reply::Default),
            Some(_) if self.0.contains(&attempt) => AuthChallengeResponse::new(Reply::CancelAuth),
            Some(credentials) => {
                self.0.truncate(ATTEMPTS_KEPT);
                self.0.push_front(attempt);
                let response = AuthChallengeResponse::new(Reply::ProvideCredentials);
                response.username(&credentials.user).password(&credentials.password)
            }
        };
        session.send(ContinueWithAuth::new(demand.request_id, response)).forget();
    }
}
