//! What a page has started outside itself: new tabs and downloads.

use std::collections::VecDeque;

use super::{Tick, bounded};
use crate::Download;
use crate::cdp::page;

const DOWNLOADS_KEPT: usize = 32;

#[derive(Default)]
pub(crate) struct Spawned {
    popup_at: Tick,
    downloads: VecDeque<(Tick, Download)>,
}

impl Spawned {
    pub(crate) fn has_popup_since(&self, since: Tick) -> bool {
        self.popup_at > since
    }

    pub(crate) fn downloads_since(&self, since: Tick) -> impl Iterator<Item = &Download> {
        self.downloads.iter().filter(move |(at, _)| *at > since).map(|(_, download)| download)
    }

    pub(super) fn note_popup(&mut self, now: Tick) {
        self.popup_at = now;
    }

    #[expect(deprecated, reason = "`events.rs` says why this event stays")]
    pub(super) fn note_download(&mut self, event: &page::DownloadWillBegin, now: Tick) {
        if self.downloads.len() == DOWNLOADS_KEPT {
            self.downloads.pop_front();
        }
        let download =
            Download { url: bounded(&event.url), file_name: event.suggested_filename.clone() };
        self.downloads.push_back((now, download));
    }
}
