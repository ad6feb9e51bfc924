//! The emulation that every frame's session gets, now and when it appears.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join};

use crate::Session;
use crate::cdp::emulation::{MediaFeature, SetEmulatedMedia, SetUserAgentOverride};
use crate::cdp::{Ack, network};
use crate::client::{self, ErrorKind};

/// No limit on a speed.
const UNTHROTTLED: f64 = -1.0;

/// A setting on its way to one session.
pub(crate) type Applying = BoxFuture<'static, client::Result<()>>;

pub(crate) enum Setting {
    UserAgent(String),
    MediaType(String),
    /// A name, and a value or a reset.
    MediaFeature(String, Option<String>),
    Offline(bool),
}

#[derive(Default)]
pub(super) struct Settings {
    user_agent: Option<SetUserAgentOverride>,
    /// The type and the features go in one command.
    media: Option<SetEmulatedMedia>,
    is_offline: bool,
}

impl Settings {
    /// Keeps a setting, and sends it to these sessions.
    pub(super) fn change(&mut self, setting: Setting, sessions: &[Session]) -> Vec<Applying> {
        let sessions = sessions.iter();
        match setting {
            Setting::UserAgent(text) => {
                let command = self.user_agent.insert(SetUserAgentOverride::new(text));
                return sessions.map(|session| applying(session.send(command.clone()))).collect();
            }
            Setting::Offline(is_offline) => {
                self.is_offline = is_offline;
                return sessions.map(|session| send_offline(session, is_offline)).collect();
            }
            Setting::MediaType(media_type) => self.media().media = Some(media_type),
            Setting::MediaFeature(name, value) => {
                let features = self.media().features.get_or_insert_default();
                features.retain(|feature| feature.name != name);
                features.extend(value.map(|value| MediaFeature::new(name, value)));
            }
        }
        sessions.map(|session| applying(session.send(self.media().clone()))).collect()
    }

    pub(super) fn send_all(&self, session: &Session) -> Vec<Applying> {
        let user_agent = self.user_agent.clone().map(|command| applying(session.send(command)));
        let media = self.media.clone().map(|command| applying(session.send(command)));
        let offline = self.is_offline.then(|| send_offline(session, true));
        [user_agent, media, offline].into_iter().flatten().collect()
    }

    fn media(&mut self) -> &mut SetEmulatedMedia {
        self.media.get_or_insert_with(SetEmulatedMedia::new)
    }
}

pub(super) fn applying(call: Ack) -> Applying {
    call.map(|result| result.map(drop)).boxed()
}

fn send_offline(session: &Session, is_offline: bool) -> Applying {
    let everything =
        network::NetworkConditions::new("", 0.0, UNTHROTTLED, UNTHROTTLED).offline(true);
    let rules = Vec::from_iter(is_offline.then_some(everything));
    let requests = session.send(network::EmulateNetworkConditionsByRule::new(rules));
    let navigator =
        session.send(network::OverrideNetworkState::new(is_offline, 0.0, UNTHROTTLED, UNTHROTTLED));
    let session = session.clone();
    async move {
        match try_join(requests, navigator).await {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                #[expect(deprecated, reason = "an older Chrome has only this")]
                let both = network::EmulateNetworkConditions::new(
                    is_offline,
                    0.0,
                    UNTHROTTLED,
                    UNTHROTTLED,
                );
                session.send(both).await.map(drop)
            }
            result => result.map(drop),
        }
    }
    .boxed()
}
