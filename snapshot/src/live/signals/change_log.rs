//! What the script has seen: mutations, form state, the focus, and the styles that its scan compared.

use serde::Deserialize;

use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::live::plan::{DirtySet, Extent};
use crate::model::Id;
use crate::tree::ax::Mirror;

crate::entries! {
    SNAPSHOT_SCRIPT:
    pub(in crate::live) fn restart_watching() -> () = restartWatching;
    pub(in crate::live) fn take_baseline() -> () = takeBaseline;
    /// The result is whether none are left.
    pub(in crate::live) fn read_deferred_styles() -> bool = readDeferredStyles;
    pub(in crate::live) fn stop_watching() -> () = stopWatching;
    pub(in crate::live) fn measure_activity() -> Activity = measureActivity;
    /// The nodes are those of the notes.
    pub(in crate::live) fn take_changes() -> WithNodes<Changes> = takeChanges;
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(in crate::live) enum Activity {
    Quiet,
    Stirred,
    /// Too much has changed to list.
    Sweeping,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::live) struct Changes {
    pub(in crate::live) is_sweeping: bool,
    /// An element has come, gone or been restyled.
    pub(in crate::live) is_reshaped: bool,
    /// How many new nodes have been put into the document.
    pub(in crate::live) added_nodes: u32,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    /// `None` for an element that is listed only as another's ancestor.
    extent: Option<Extent>,
    is_drawn: bool,
    /// The index of its parent's note.
    parent: Option<usize>,
}

/// Returns whether there was any change.
pub(in crate::live) fn add_to(
    dirty: &mut DirtySet,
    mirror: &Mirror,
    changes: &WithNodes<Changes>,
) -> bool {
    let notes = &changes.value.notes;
    let is_attached = |id: &Id| mirror.is_attached(*id);
    for (&id, note) in changes.nodes.iter().zip(notes) {
        let Some(extent) = note.extent else { continue };
        if is_attached(&id) {
            dirty.add(id, extent);
            continue;
        }
        let above = std::iter::successors(note.parent, |at| notes.get(*at)?.parent);
        let mut above = above.take(notes.len()).filter_map(|at| changes.nodes.get(at).copied());
        let holder = above.find(is_attached).unwrap_or(mirror.root());
        dirty.add(holder, extent.min(Extent::Children));
        if extent == Extent::Subtree && note.is_drawn {
            dirty.add_absent(id, holder);
        }
    }
    !notes.is_empty()
}
