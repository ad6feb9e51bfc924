//! Places the trees of a document's frames inside its own.

use std::sync::Arc;

use crate::model::line::Line;
use crate::model::snapshot::Tree;
use crate::{Role, State};

pub(crate) const PDF_NOTE: &str = "a PDF is shown here, and its text is not in this tree";

/// The tree of each frame, or `None` where it was unreadable.
pub(crate) type Parts = Vec<Option<Arc<Tree>>>;

impl Tree {
    /// The lines that hold a frame.
    pub(crate) fn frame_owners(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|at| self.lines[*at].role == Role::Iframe).collect()
    }
}

/// Remembers its last result, so that an unchanged page gives the very same tree again.
#[derive(Default)]
pub(crate) struct FrameJoiner(Option<(Parts, Arc<Tree>)>);

impl FrameJoiner {
    /// `owners` are the lines of `own` that hold `parts`.
    pub(crate) fn join(
        &mut self,
        own: &Arc<Tree>,
        owners: &[usize],
        mut parts: Parts,
    ) -> Arc<Tree> {
        parts.push(Some(own.clone()));
        let address = |part: &Option<Arc<Tree>>| part.as_ref().map(Arc::as_ptr);
        if let Some((earlier, joined)) = &self.0
            && earlier.iter().map(address).eq(parts.iter().map(address))
        {
            return joined.clone();
        }
        let mut lines = Vec::new();
        let mut copied = 0;
        for (at, part) in owners.iter().zip(&parts) {
            let mut owner = own.lines[*at].clone();
            owner.states.add_if(part.is_none(), State::Unreadable);
            let depth = owner.depth + 1;
            lines.extend_from_slice(&own.lines[copied..*at]);
            lines.push(owner);
            let inside = part.iter().flat_map(|tree| &tree.lines);
            lines.extend(inside.map(|line| Line { depth: line.depth + depth, ..line.clone() }));
            copied = at + 1;
        }
        lines.extend_from_slice(&own.lines[copied..]);
        let mut joined = own.with_lines(lines);
        let has_pdf = |tree: &Arc<Tree>| tree.notes.iter().any(|note| note == PDF_NOTE);
        if !has_pdf(own) && parts.iter().flatten().any(has_pdf) {
            joined.notes.push(PDF_NOTE.to_owned());
        }
        let joined = Arc::new(joined);
        self.0 = Some((parts, joined.clone()));
        joined
    }
}
