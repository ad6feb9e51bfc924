//! The sessions of a tab and of its cross-site frames and workers, and how each is set up.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures::StreamExt;
use futures::future::join_all;
use tokio::runtime::Handle;

use super::events::{self, Source, SourceKind};
use super::settings::{Applying, Setting, Settings, applying};
use crate::Session;
use crate::cdp::{inspector, log, network, page, runtime, target};
use crate::client::{self, Events, RawEvent};
use crate::intercept::interceptor::Interceptor;
use crate::intercept::rules::Rules;

pub(super) const MAX_POST_BYTES: u32 = 64 << 10;

pub(crate) struct Sessions {
    /// The tab's comes first.
    feeds: Vec<Feed>,
    settings: Settings,
    rules: Arc<Rules>,
    /// Events are also taken in by calls that are made outside of any runtime.
    runtime: Handle,
}

struct Feed {
    source: Source,
    events: Events<RawEvent>,
    interceptor: Option<Interceptor>,
}

/// What a session has to tell.
pub(super) enum Next {
    Event(Source, client::Result<RawEvent>),
    Ended(Source),
}

impl Sessions {
    pub(super) fn new(rules: Arc<Rules>) -> Self {
        Self { feeds: Vec::new(), settings: Settings::default(), rules, runtime: Handle::current() }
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

    /// Sends a setting to every frame, and to those that appear later. The tab's call comes first.
    pub(crate) fn change(&mut self, setting: Setting) -> Vec<Applying> {
        self.settings.change(setting, &self.frames())
    }

    /// Has every frame pause the requests that the rules now concern. The tab's call comes first.
    pub(crate) fn sync_interception(&mut self) -> Vec<Applying> {
        let frames = self.feeds.iter_mut().filter(|feed| feed.is_frame());
        frames.filter_map(|feed| feed.intercept(&self.rules, &self.runtime)).collect()
    }

    /// The next thing that any session has to tell. With `cx`, it is woken when there is more.
    pub(super) fn next(&mut self, mut cx: Option<&mut Context<'_>>) -> Option<Next> {
        for (index, feed) in self.feeds.iter_mut().enumerate() {
            let next = match &mut cx {
                Some(cx) => feed.events.poll_next_unpin(cx),
                None => feed.events.try_recv().map_or(Poll::Pending, |one| Poll::Ready(Some(one))),
            };
            match next {
                Poll::Ready(Some(event)) => return Some(Next::Event(feed.source.clone(), event)),
                Poll::Ready(None) => return Some(Next::Ended(self.feeds.remove(index).source)),
                Poll::Pending => {}
            }
        }
        None
    }

    /// Starts to follow a session, and returns the commands that set it up.
    pub(super) fn follow(&mut self, session: Session, kind: SourceKind) -> Vec<Applying> {
        let events = events::subscribe(&session);
        let mut feed =
            Feed { source: Source { session: session.clone(), kind }, events, interceptor: None };
        let mut calls = Vec::new();
        if kind == SourceKind::ServiceWorker {
            // Other tabs share it, so this tab's routes and logs leave it alone.
            calls.extend(feed.intercept(&Arc::new(self.rules.without_routes()), &self.runtime));
            calls.push(applying(session.send(inspector::Enable::new())));
        } else {
            calls.push(applying(session.send(runtime::Enable::new())));
            calls.push(applying(
                session.send(network::Enable::new().max_post_data_size(MAX_POST_BYTES)),
            ));
            if feed.is_frame() {
                calls.push(applying(session.send(page::Enable::new())));
                calls.push(applying(session.send(log::Enable::new())));
                calls.extend(self.settings.send_all(&session));
                calls.extend(feed.intercept(&self.rules, &self.runtime));
            }
            calls.push(applying(session.send(self.auto_attach())));
        }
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
            "service_worker" => Some(SourceKind::ServiceWorker),
            _ => None,
        };
        let calls = kind.map(|kind| self.follow(child.clone(), kind)).unwrap_or_default();
        self.resume(&child);
        self.runtime.spawn(async {
            let mut errors = join_all(calls).await.into_iter().filter_map(Result::err);
            if let Some(error) = errors.find(|error| !error.is_gone()) {
                tracing::warn!(%error, "could not set up a frame or worker");
            }
        });
    }

    pub(super) fn resume(&self, waiting: &Session) {
        let first = waiting.send(runtime::RunIfWaitingForDebugger::new());
        let waiting = waiting.clone();
        // It would wait for ever, so it gets a second chance.
        self.runtime.spawn(async move {
            if first.await.is_err() {
                waiting.send(runtime::RunIfWaitingForDebugger::new()).forget();
            }
        });
    }

    /// New frames wait for us, or their first requests would pass unseen and unrouted. A debugger
    /// keeps a service worker from ever resting, so those are attached only to hold them to a filter.
    fn auto_attach(&self) -> target::SetAutoAttach {
        let mut left_alone = vec!["browser", "tab", "shared_worker"];
        if !self.rules.filters_the_web() {
            left_alone.push("service_worker");
        }
        let exclude = |kind: &str| target::FilterEntry::new().r#type(kind).exclude(true);
        let filter = left_alone.into_iter().map(exclude).chain([target::FilterEntry::new()]);
        target::SetAutoAttach::new(true, true).flatten(true).filter(Vec::from_iter(filter))
    }
}

impl Feed {
    fn is_frame(&self) -> bool {
        matches!(self.source.kind, SourceKind::Tab | SourceKind::CrossSiteFrame)
    }

    /// Until there is a rule, the session's `Fetch` domain is left as it is.
    fn intercept(&mut self, rules: &Arc<Rules>, runtime: &Handle) -> Option<Applying> {
        if self.interceptor.is_none() && rules.prefix().is_some() {
            self.interceptor =
                Some(Interceptor::start(&self.source.session, rules.clone(), runtime));
        }
        Some(applying(self.interceptor.as_ref()?.sync()))
    }
}
