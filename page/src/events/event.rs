//! The events that a page follows, and where each comes from.
#![expect(deprecated, reason = "`download/of_tab.rs` says why a tab's download events stay")]

use crate::Session;
use crate::cdp::{input, inspector, log, network, page, runtime, target};
use crate::client::cdp::Event as _;
use crate::client::{self, EventOptions, Events, RawEvent};

/// One of the sessions whose events are followed.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) session: Session,
    pub(super) kind: SourceKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SourceKind {
    Tab,
    CrossSiteFrame,
    Worker,
}

macro_rules! events {
    ($($domain:ident::$name:ident,)*) => {
        pub(super) enum Event {
            $($name($domain::$name),)*
        }

        /// The events keep their order among each other, and none is dropped.
        #[expect(clippy::disallowed_methods, reason = "`decode` gives each its generated type")]
        pub(super) fn subscribe(session: &Session) -> Events<RawEvent> {
            session.raw_events(EventOptions::new().only([$($domain::$name::METHOD),*]).lossless(true))
        }

        pub(super) fn decode(event: &RawEvent) -> client::Result<Option<Event>> {
            Ok(Some(match event.method() {
                $($domain::$name::METHOD => Event::$name(event.params()?),)*
                _ => return Ok(None),
            }))
        }
    };
}

events! {
    input::DragIntercepted,
    inspector::TargetCrashed,
    log::EntryAdded,
    network::LoadingFailed,
    network::LoadingFinished,
    network::RequestWillBeSent,
    network::ResponseReceived,
    network::WebSocketClosed,
    network::WebSocketCreated,
    network::WebSocketFrameError,
    network::WebSocketFrameReceived,
    network::WebSocketFrameSent,
    network::WebSocketHandshakeResponseReceived,
    page::DomContentEventFired,
    page::DownloadProgress,
    page::DownloadWillBegin,
    page::FileChooserOpened,
    page::FrameDetached,
    page::FrameNavigated,
    page::FrameRequestedNavigation,
    page::FrameStartedLoading,
    page::FrameStartedNavigating,
    page::FrameStoppedLoading,
    page::JavascriptDialogClosed,
    page::JavascriptDialogOpening,
    page::NavigatedWithinDocument,
    page::WindowOpen,
    runtime::BindingCalled,
    runtime::ConsoleApiCalled,
    runtime::ExceptionThrown,
    runtime::ExecutionContextCreated,
    runtime::ExecutionContextsCleared,
    target::AttachedToTarget,
}
