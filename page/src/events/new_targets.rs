//! Notes that a page has opened a popup or followed a download link.

use super::Tick;

#[derive(Default)]
pub(crate) struct NewTargets {
    popup_at: Tick,
    download_link_at: Option<Tick>,
}

impl NewTargets {
    pub(crate) fn has_popup_since(&self, since: Tick) -> bool {
        self.popup_at > since
    }

    pub(crate) fn has_download_link_since(&self, since: Tick) -> bool {
        self.download_link_at > Some(since)
    }

    pub(super) fn note_popup(&mut self, now: Tick) {
        self.popup_at = now;
    }

    pub(super) fn note_download_link(&mut self, now: Tick) {
        self.download_link_at = Some(now);
    }
}
