//! A document's tree, and how it was come by.

use std::sync::Arc;

use crate::model::snapshot::Tree;
use crate::{Source, Timing};

pub(crate) struct Reading {
    pub(crate) tree: Arc<Tree>,
    pub(crate) source: Source,
    pub(crate) timing: Timing,
    /// How much text follows what a budget needed.
    pub(crate) unread_chars: usize,
}

impl Reading {
    pub(super) fn empty() -> Self {
        Self {
            tree: Arc::default(),
            source: Source::Live,
            timing: Timing::default(),
            unread_chars: 0,
        }
    }

    /// Counts a frame's work as part of this reading's.
    pub(super) fn include(&mut self, frame: &Self) {
        self.timing.decode += frame.timing.decode;
        self.timing.build += frame.timing.build;
        if frame.source == Source::Full && self.source == Source::Live {
            self.source = Source::Full;
        }
    }
}
