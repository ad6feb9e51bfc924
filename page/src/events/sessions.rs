//! The sessions of a tab and of its cross-site frames and workers, and how each is set up.

use std::task::{Context, Poll};

use futures::future::{OptionFuture, join_all};
use futures::{FutureExt, StreamExt};
use tokio::runtime::Handle;

use super::event::{self, Source, SourceKind};
use super::passwords;
use crate::Session;
use crate::cdp::{Ack, log, network, page, runtime, target};
use crate::client::internal::resume;
use crate::client::{self, Events, RawEvent};

pub(super) const MAX_POST_BYTES: u32 = 64 << 10;

pub(crate) struct Sessions {
    /// The tab's comes first.
    feeds: Vec<SessionEvents>,
    /// Events are also taken in by calls that are made outside of any runtime.
    runtime: Handle,
}

struct SessionEvents {
    source: Source,
    events: Events<RawEvent>,
}

/// An event of a session, or its end.
pub(super) enum SessionEvent {
    Event(Source, client::Result<RawEvent>),
    Ended(Source),
}

impl Sessions {
    pub(super) fn new() -> Self {
        Self { feeds: Vec::new(), runtime: Handle::current() }
    }

    /// Whether the tab has closed or crashed.
    pub(crate) fn has_failed(&self) -> bool {
        self.feeds.first().is_none_or(|tab| tab.source.session.failure().is_some())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.feeds.is_empty()
    }

    pub(crate) fn has_cross_site_frames(&self) -> bool {
        self.feeds.iter().any(|feed| feed.source.kind == SourceKind::CrossSiteFrame)
    }

    /// The tab's session, and then those of its cross-site frames.
    pub(crate) fn frames(&self) -> Vec<Session> {
        let frames = self.feeds.iter().filter(|feed| feed.is_frame());
        frames.map(|feed| feed.source.session.clone()).collect()
    }

    /// Our own session to the same target, whose events we hear.
    pub(crate) fn beside(&self, other: &Session) -> Session {
        let mut ours = self.feeds.iter().map(|feed| &feed.source.session);
        ours.find(|session| session.target_id() == other.target_id()).unwrap_or(other).clone()
    }

    /// The next event of any session. With `cx`, it is woken when there is more.
    pub(super) fn next(&mut self, mut cx: Option<&mut Context<'_>>) -> Option<SessionEvent> {
        for (index, feed) in self.feeds.iter_mut().enumerate() {
            let next = match &mut cx {
                Some(cx) => feed.events.poll_next_unpin(cx),
                None => feed.events.try_recv().map_or(Poll::Pending, |one| Poll::Ready(Some(one))),
            };
            match next {
                Poll::Ready(Some(event)) => {
                    return Some(SessionEvent::Event(feed.source.clone(), event));
                }
                Poll::Ready(None) => {
                    return Some(SessionEvent::Ended(self.feeds.remove(index).source));
                }
                Poll::Pending => {}
            }
        }
        None
    }

    /// Starts to follow a session, and returns the commands that set it up.
    pub(super) fn follow(
        &mut self,
        session: Session,
        kind: SourceKind,
        is_waiting: bool,
    ) -> Vec<Ack> {
        let events = event::subscribe(&session);
        let feed = SessionEvents { source: Source { session: session.clone(), kind }, events };
        let mut calls = vec![
            session.send(runtime::Enable::new()),
            session.send(network::Enable::new().max_post_data_size(MAX_POST_BYTES)),
        ];
        if feed.is_frame() {
            calls.push(session.send(page::Enable::new()));
            calls.push(session.send(log::Enable::new()));
            calls.push(passwords::watch(&session, is_waiting));
        }
        calls.push(session.send(auto_attach()));
        self.feeds.push(feed);
        calls
    }

    /// Sets up a frame or worker that waits for us, and lets it run. It stays attached, because
    /// one that is resumed and detached at once never starts.
    pub(super) fn adopt(&mut self, parent: &Session, attached: &target::AttachedToTarget) {
        let Some(child) = parent.child(&attached.session_id) else { return };
        let kind = match &*attached.target_info.r#type {
            "iframe" => Some(SourceKind::CrossSiteFrame),
            "worker" => Some(SourceKind::Worker),
            // A debugger keeps it from ever resting, so it is let go as soon as it runs.
            "service_worker" => {
                let resumed = OptionFuture::from(
                    attached.waiting_for_debugger.then(|| resume(child.clone())),
                );
                self.runtime.spawn(resumed.map(move |_| child.detach_in_background()));
                return;
            }
            _ => None,
        };
        let follow = |kind| self.follow(child.clone(), kind, attached.waiting_for_debugger);
        let calls = kind.map(follow).unwrap_or_default();
        self.runtime.spawn(resume(child));
        self.runtime.spawn(async {
            let mut errors = join_all(calls).await.into_iter().filter_map(Result::err);
            if let Some(error) = errors.find(|error| !error.is_gone()) {
                tracing::warn!(%error, "could not set up a frame or worker");
            }
        });
    }
}

/// New frames wait for us, or their first requests would pass unseen. In Chromium 140 and older
/// a new service worker waits too, even if the filter leaves it out.
fn auto_attach() -> target::SetAutoAttach {
    let left_alone = ["browser", "tab", "shared_worker"];
    let exclude = |kind: &str| target::FilterEntry::new().r#type(kind).exclude(true);
    let filter = left_alone.into_iter().map(exclude).chain([target::FilterEntry::new()]);
    target::SetAutoAttach::new(true, true).flatten(true).filter(Vec::from_iter(filter))
}

impl SessionEvents {
    fn is_frame(&self) -> bool {
        matches!(self.source.kind, SourceKind::Tab | SourceKind::CrossSiteFrame)
    }
}
