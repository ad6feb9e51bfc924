//! What `js/change_log.js` reports: the changes that Chrome's accessibility events leave out.

use serde::Deserialize;

use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};

crate::entries! {
    SNAPSHOT_SCRIPT:
    pub(super) fn restart_watching() -> () = restartWatching;
    pub(super) fn stop_watching() -> () = stopWatching;
    /// The nodes are those of the notes.
    pub(super) fn take_changes() -> WithNodes<Observed> = takeChanges;
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Observed {
    /// Too much has changed to list.
    pub(super) everything: bool,
    /// Our own scan found all of it, so it may be old.
    pub(super) only_from_scan: bool,
    pub(super) added: usize,
    pub(super) notes: Vec<Note>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Note {
    pub(super) extent: Extent,
    pub(super) may_appear: bool,
    /// The index of its parent's note.
    pub(super) parent: Option<usize>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Extent {
    Ancestor,
    Node,
    Subtree,
}

impl Observed {
    pub(super) fn is_empty(&self) -> bool {
        !self.everything && self.notes.is_empty()
    }
}
