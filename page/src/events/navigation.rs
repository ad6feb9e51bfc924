//! Pending navigations, and the loading stage of the top document.

use std::collections::HashMap;

use super::Tick;
use crate::cdp::page::{self, NavigationType};
use crate::cdp::runtime::ExecutionContextDescription;
use crate::target::used_origins;

#[derive(Default)]
pub(crate) struct Navigation {
    top_frame: String,
    loader: String,
    replaced_at: Tick,
    moved_at: Tick,
    has_failed: bool,
    /// The next context to be made is the top frame's.
    are_contexts_cleared: bool,
    /// The tab's browser context.
    context: String,
    under_way: HashMap<String, (Tick, Stage)>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    /// A page asked for it, which often comes to nothing.
    Requested,
    Fetching,
    Parsing,
    /// The document is usable, and images and the like are still arriving.
    Finishing,
}

impl Navigation {
    /// The loader of the top document.
    pub(crate) fn loader(&self) -> &str {
        &self.loader
    }

    /// When the top document was last replaced.
    pub(crate) fn replaced_at(&self) -> Tick {
        self.replaced_at
    }

    /// When the tab's address or document last changed.
    pub(crate) fn moved_at(&self) -> Tick {
        self.moved_at
    }

    /// Whether the tab shows the browser's error page.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn context(&self) -> &str {
        &self.context
    }

    /// Whether the top frame has yet to get a usable document for a navigation begun after `since`.
    pub(crate) fn awaits_document(&self, since: Tick) -> bool {
        let top = self.under_way.get(&self.top_frame);
        matches!(top, Some((at, Stage::Fetching | Stage::Parsing)) if *at > since)
    }

    pub(crate) fn is_loading(&self, since: Tick) -> bool {
        self.under_way.values().any(|(at, stage)| *at > since && *stage > Stage::Requested)
    }

    pub(crate) fn is_requested(&self, since: Tick) -> bool {
        self.under_way.values().any(|(at, stage)| *at > since && *stage == Stage::Requested)
    }

    pub(super) fn set_context(&mut self, context: Option<String>) {
        self.context = context.unwrap_or_default();
    }

    pub(super) fn begin_at(&mut self, top: &page::Frame) {
        self.top_frame.clone_from(&top.id);
        self.loader.clone_from(&top.loader_id);
        self.note_origin(&top.security_origin);
    }

    pub(super) fn request(&mut self, frame: String, now: Tick) {
        self.under_way.insert(frame, (now, Stage::Requested));
    }

    pub(super) fn start(&mut self, frame: String, now: Tick) {
        self.under_way.insert(frame, (now, Stage::Fetching));
    }

    pub(super) fn stop(&mut self, frame: &str) {
        self.under_way.remove(frame);
    }

    pub(super) fn move_within(&mut self, frame: &str, now: Tick) {
        if frame == self.top_frame {
            self.moved_at = now;
        }
        if self.under_way.get(frame).is_some_and(|(_, stage)| *stage < Stage::Parsing) {
            self.stop(frame);
        }
    }

    pub(super) fn finish_parsing(&mut self) {
        if let Some((_, stage @ Stage::Parsing)) = self.under_way.get_mut(&self.top_frame) {
            *stage = Stage::Finishing;
        }
    }

    /// Takes the top frame's new document.
    pub(super) fn commit(&mut self, event: &page::FrameNavigated, now: Tick) {
        self.begin_at(&event.frame);
        self.replaced_at = now;
        self.moved_at = now;
        self.are_contexts_cleared = false;
        self.has_failed = event.frame.unreachable_url.is_some();
        self.under_way.clear();
        // A page from the back/forward cache is whole at once, and fires no load event.
        if event.r#type != NavigationType::BackForwardCacheRestore {
            self.under_way.insert(self.top_frame.clone(), (now, Stage::Parsing));
        }
    }

    pub(super) fn clear_contexts(&mut self) {
        self.are_contexts_cleared = true;
    }

    /// A page that Chrome has prerendered takes the tab over with no event but those of its contexts,
    /// and with a top frame of its own. Returns whether this context shows that.
    pub(super) fn is_taken_over(
        &mut self,
        context: &ExecutionContextDescription,
        now: Tick,
    ) -> bool {
        let frame = context.aux_data.as_ref().and_then(|data| data.get("frameId")?.as_str());
        let is_first = std::mem::take(&mut self.are_contexts_cleared);
        let is_due = is_first && self.awaits_document(0);
        let Some(frame) = frame.filter(|frame| is_due && *frame != self.top_frame) else {
            return false;
        };
        (self.top_frame, self.loader) = (frame.to_owned(), String::new());
        (self.replaced_at, self.moved_at, self.has_failed) = (now, now, false);
        self.under_way.clear();
        self.note_origin(&context.origin);
        true
    }

    pub(super) fn note_origin(&self, origin: &str) {
        used_origins::note(&self.context, origin);
    }
}
