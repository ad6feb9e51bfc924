//! Dispatches each event to the part of the state that it updates.

use std::sync::Arc;
use std::task::Context;

use super::Tick;
use super::console::ConsoleLog;
use super::event::{self, Event, Source, SourceKind};
use super::navigation::Navigation;
use super::network::RequestLog;
use super::new_targets::NewTargets;
use super::passwords;
use super::prompts::Prompts;
use super::sessions::{SessionEvent, Sessions};
use crate::cdp::input::DragData;
use crate::cdp::page::{self, ClientNavigationDisposition as Disposition};
use crate::download::tab_downloads::Downloads;
use crate::redact::Redactor;
use crate::{ConsoleMessage, DialogPolicy, Request, Session, Updates};

pub(crate) struct TabState {
    now: Tick,
    sessions: Sessions,
    navigation: Navigation,
    prompts: Prompts,
    new_targets: NewTargets,
    downloads: Arc<Downloads>,
    console: ConsoleLog,
    network: RequestLog,
    redactor: Redactor,
    /// The data of a native drag that we have intercepted.
    drag: Option<DragData>,
    last_socket_message: Tick,
}

impl TabState {
    pub(crate) fn new(downloads: Arc<Downloads>, redactor: Redactor) -> Self {
        Self {
            now: 0,
            sessions: Sessions::new(),
            navigation: Navigation::default(),
            prompts: Prompts::default(),
            new_targets: NewTargets::default(),
            downloads,
            console: ConsoleLog::default(),
            network: RequestLog::new(redactor.clone()),
            redactor,
            drag: None,
            last_socket_message: 0,
        }
    }

    pub(crate) fn now(&self) -> Tick {
        self.now
    }

    pub(crate) fn sessions(&self) -> &Sessions {
        &self.sessions
    }

    pub(crate) fn sessions_mut(&mut self) -> &mut Sessions {
        &mut self.sessions
    }

    pub(crate) fn navigation(&self) -> &Navigation {
        &self.navigation
    }

    pub(crate) fn prompts(&self) -> &Prompts {
        &self.prompts
    }

    pub(crate) fn new_targets(&self) -> &NewTargets {
        &self.new_targets
    }

    pub(crate) fn console(&self) -> &ConsoleLog {
        &self.console
    }

    pub(crate) fn network(&self) -> &RequestLog {
        &self.network
    }

    pub(crate) fn subscribe_to_console(&mut self) -> Updates<ConsoleMessage> {
        self.console.subscribe()
    }

    pub(crate) fn subscribe_to_requests(&mut self) -> Updates<Request> {
        self.network.subscribe()
    }

    pub(crate) fn set_dialog_policy(&mut self, tab: &Session, policy: DialogPolicy) {
        self.prompts.set_policy(tab, policy, self.now);
    }

    /// When the page last sent on a WebSocket.
    pub(crate) fn last_socket_message(&self) -> Tick {
        self.last_socket_message
    }

    pub(crate) fn take_drag(&mut self) -> Option<DragData> {
        self.drag.take()
    }

    pub(crate) fn close_file_chooser(&mut self) {
        self.prompts.close_chooser();
    }

    /// Notes that a link with `download` has been followed, which no event tells at once.
    pub(crate) fn note_download_link(&mut self) {
        self.now += 1;
        self.new_targets.note_download_link(self.now);
    }

    pub(crate) fn note_origin(&self, origin: &str) {
        self.navigation.note_origin(origin);
    }

    /// Takes the tab's browser context, and the frame that it showed when we came.
    pub(super) fn begin_at(&mut self, context: Option<String>, top: &page::Frame) {
        self.navigation.set_context(context);
        self.navigation.begin_at(top);
    }

    pub(super) fn take_events(&mut self, mut cx: Option<&mut Context<'_>>) {
        while let Some(next) = self.sessions.next(cx.as_deref_mut()) {
            self.now += 1;
            match next {
                SessionEvent::Event(source, event) => {
                    match event.and_then(|one| event::decode(&one)) {
                        Ok(Some(event)) => self.take(&source, event),
                        Ok(None) => {}
                        Err(error) => self.console.report_unreadable_event(&error, self.now),
                    }
                }
                SessionEvent::Ended(source) => {
                    self.network.abandon_session(&source.session);
                    if source.kind == SourceKind::Tab {
                        self.prompts.close_dialog(self.now);
                        self.console.end();
                        self.network.end_log();
                        self.downloads.note_tab_closed();
                    }
                }
            }
        }
    }

    fn take(&mut self, source: &Source, event: Event) {
        let now = self.now;
        let session = &source.session;
        let is_tab = source.kind == SourceKind::Tab;
        match event {
            Event::AttachedToTarget(attached) => self.sessions.adopt(session, &attached),
            Event::TargetCrashed(_) if is_tab => self.prompts.close_dialog(now),
            Event::DragIntercepted(drag) => self.drag = Some(drag.data),

            Event::JavascriptDialogOpening(dialog) => {
                self.prompts.open_dialog(session, dialog, now)
            }
            Event::JavascriptDialogClosed(_) => self.prompts.close_dialog(now),
            Event::FileChooserOpened(chooser) => self.prompts.open_chooser(session, &chooser, now),
            Event::WindowOpen(_) => self.new_targets.note_popup(now),
            Event::DownloadWillBegin(download) => self.downloads.note_beginning(download),
            Event::DownloadProgress(progress) => self.downloads.note_progress(&progress),

            Event::FrameRequestedNavigation(request) => match request.disposition {
                Disposition::CurrentTab => self.navigation.request(request.frame_id, now),
                Disposition::NewTab | Disposition::NewWindow => self.new_targets.note_popup(now),
                _ => {}
            },
            Event::FrameStartedNavigating(start) => self.navigation.start(start.frame_id, now),
            Event::FrameStartedLoading(start) => self.navigation.start(start.frame_id, now),
            Event::FrameStoppedLoading(stop) => self.navigation.stop(&stop.frame_id),
            Event::FrameDetached(gone) => self.navigation.stop(&gone.frame_id),
            Event::NavigatedWithinDocument(moved) => {
                self.navigation.move_within(&moved.frame_id, now)
            }
            // It names no frame, and a cross-site frame's session sends its own.
            Event::DomContentEventFired(_) if is_tab => self.navigation.finish_parsing(),
            Event::FrameNavigated(navigated) if is_tab && navigated.frame.parent_id.is_none() => {
                self.navigation.commit(&navigated, now);
                self.begin_document();
            }
            Event::ExecutionContextsCleared(_) if is_tab => self.navigation.clear_contexts(),
            Event::ExecutionContextCreated(created) if is_tab => {
                if self.navigation.is_taken_over(&created.context, now) {
                    self.begin_document();
                }
            }
            Event::FrameNavigated(navigated) => self.note_origin(&navigated.frame.security_origin),

            Event::RequestWillBeSent(request) => self.network.begin(source, request, now),
            Event::WebSocketCreated(socket) => self.network.open_socket(session, socket, now),
            Event::WebSocketHandshakeResponseReceived(answer) => {
                self.network.accept_socket(&answer, now)
            }
            Event::WebSocketFrameSent(sent) => {
                self.last_socket_message = now;
                self.network.add_message(&sent.request_id, true, &sent.response);
            }
            Event::WebSocketFrameReceived(got) => {
                self.network.add_message(&got.request_id, false, &got.response)
            }
            Event::WebSocketFrameError(error) => {
                self.network.end(session, &error.request_id, Some(error.error_message), now)
            }
            Event::WebSocketClosed(socket) => {
                self.network.end(session, &socket.request_id, None, now)
            }
            Event::ResponseReceived(event) => self.network.respond(&event, now),
            Event::LoadingFinished(end) => self.network.end(session, &end.request_id, None, now),
            Event::LoadingFailed(end) => {
                self.network.end(session, &end.request_id, Some(end.error_text), now)
            }

            Event::BindingCalled(called) => {
                passwords::told(&called).inspect(|password| self.redactor.add_held(password));
            }
            Event::ConsoleApiCalled(call) => self.console.add_call(session, &call, now),
            Event::ExceptionThrown(thrown) => self.console.add_exception(session, &thrown, now),
            Event::EntryAdded(added) => self.console.add_browser_entry(&added.entry, now),

            Event::DomContentEventFired(_)
            | Event::TargetCrashed(_)
            | Event::ExecutionContextsCleared(_)
            | Event::ExecutionContextCreated(_) => {}
        }
    }

    fn begin_document(&mut self) {
        self.prompts.close_chooser();
        self.console.begin_document();
        self.network.begin_document(self.navigation.loader());
    }
}
