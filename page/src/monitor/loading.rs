//! Which frames are on their way to another document, and how far the top one has come.

use std::collections::{BTreeSet, HashMap};

use super::Tick;
use crate::client::Value;
use crate::text_of;

const ORIGINS_KEPT: usize = 256;

#[derive(Default)]
pub(crate) struct Loading {
    top_frame: String,
    pub(crate) loader: String,
    /// When the top document was last replaced, and when its address last changed.
    pub(crate) replaced_at: Tick,
    pub(crate) moved_at: Tick,
    pub(crate) failed: bool,
    /// The origins whose storage this tab may have written.
    pub(crate) origins: BTreeSet<String>,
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

impl Loading {
    pub(super) fn begin_at(&mut self, frame: &Value) {
        (self.top_frame, self.loader) = (text_of(&frame["id"]), text_of(&frame["loaderId"]));
        self.note_origin(frame);
    }

    /// Whether the top frame has yet to get a usable document for a navigation begun after `since`.
    pub(crate) fn awaits_document(&self, since: Tick) -> bool {
        matches!(self.under_way.get(&self.top_frame), Some((at, Stage::Fetching | Stage::Parsing)) if *at > since)
    }

    pub(crate) fn is_loading(&self, since: Tick) -> bool {
        self.under_way.values().any(|(at, stage)| *at > since && *stage > Stage::Requested)
    }

    pub(crate) fn is_requested(&self, since: Tick) -> bool {
        self.under_way.values().any(|(at, stage)| *at > since && *stage == Stage::Requested)
    }

    /// Returns whether the top document was replaced.
    pub(super) fn take(&mut self, method: &str, event: &Value, now: Tick) -> bool {
        let frame = text_of(&event["frameId"]);
        match method {
            "Page.frameRequestedNavigation" if event["disposition"] == "currentTab" => {
                self.under_way.insert(frame, (now, Stage::Requested));
            }
            "Page.frameStartedNavigating" | "Page.frameStartedLoading" => {
                self.under_way.insert(frame, (now, Stage::Fetching));
            }
            "Page.frameStoppedLoading" | "Page.frameDetached" => {
                self.under_way.remove(&frame);
            }
            "Page.navigatedWithinDocument" => {
                if frame == self.top_frame {
                    self.moved_at = now;
                }
                if self.under_way.get(&frame).is_some_and(|(_, stage)| *stage < Stage::Parsing) {
                    self.under_way.remove(&frame);
                }
            }
            "Page.domContentEventFired" => self.advance(Stage::Parsing, Stage::Finishing),
            "Page.frameNavigated" => return self.commit(event, now),
            _ => {}
        }
        false
    }

    fn advance(&mut self, from: Stage, to: Stage) {
        if let Some((_, stage)) =
            self.under_way.get_mut(&self.top_frame).filter(|(_, stage)| *stage == from)
        {
            *stage = to;
        }
    }

    fn commit(&mut self, event: &Value, now: Tick) -> bool {
        let frame = &event["frame"];
        self.note_origin(frame);
        if frame["parentId"].is_string() {
            return false;
        }
        self.begin_at(frame);
        (self.replaced_at, self.moved_at, self.failed) =
            (now, now, frame["unreachableUrl"].is_string());
        self.under_way.clear();
        // A page from the back/forward cache is whole at once, and fires no load event.
        if event["type"] != "BackForwardCacheRestore" {
            self.under_way.insert(self.top_frame.clone(), (now, Stage::Parsing));
        }
        true
    }

    fn note_origin(&mut self, frame: &Value) {
        let origin = text_of(&frame["securityOrigin"]);
        if origin.starts_with("http") && self.origins.len() < ORIGINS_KEPT {
            self.origins.insert(origin);
        }
    }
}
