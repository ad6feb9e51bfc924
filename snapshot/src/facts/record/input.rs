//! What the caller has acted on since the page was last read.

use super::{MAX_DEPTH, Records};
use crate::dom::table::DomNode;
use crate::model::binding::Slot;

const MAX_TARGET_NODES: usize = 50;

pub(super) fn takes_text(node: DomNode<'_>) -> bool {
    let is_ticked =
        matches!(node.input_type(), "checkbox" | "radio" | "button" | "submit" | "image" | "reset");
    (node.field().is_some() && !is_ticked)
        || node.style().is_editable
        || matches!(node.role(), "textbox" | "combobox" | "spinbutton" | "slider")
}

pub(super) struct Input<'a>(pub(super) Vec<DomNode<'a>>);

impl Input<'_> {
    pub(super) fn is_in(&self, holder: DomNode<'_>) -> bool {
        self.0.iter().any(|target| holder.contains(*target))
    }

    pub(super) fn edits(&self, holder: DomNode<'_>) -> impl Iterator<Item = DomNode<'_>> {
        self.0.iter().copied().filter(move |target| holder.contains(*target) && takes_text(*target))
    }

    /// Whether a text is the face or the value of what got the input.
    pub(super) fn owns(&self, slot: &Slot) -> bool {
        let is_around = |target: &DomNode<'_>| target.lineage().any(|it| it.id() == slot.owner);
        slot.owner != 0 && self.0.iter().any(is_around)
    }
}

impl<'a> Records<'a> {
    /// Keys go where the focus is, and a press on a label to its field.
    pub(super) fn input(&self) -> Input<'a> {
        let mut targets = Vec::new();
        let focus = self.table.get(self.table.document.focus).filter(|it| it.tag() != "body");
        for id in self.acted {
            let Some(target) = self.find(*id).or(focus.filter(|_| self.acted.contains(&0))) else {
                continue;
            };
            let is_small = target.descendants().len() < MAX_TARGET_NODES;
            let labelled = target.state().and_then(|it| self.table.get(it.control.as_ref()?.key));
            targets.extend([target].into_iter().chain(labelled));
            targets.extend(target.descendants().filter(|it| is_small && it.field().is_some()));
        }
        // An option may lie anywhere, and the focus says which drop-down it was chosen for.
        let is_in_a_popup =
            |it: DomNode<'_>| it.role() == "option" || &*it.style().position == "absolute";
        let is_chosen = targets
            .iter()
            .any(|it| !it.is_native_control() && it.lineage().take(MAX_DEPTH).any(is_in_a_popup));
        targets.extend(focus.filter(|it| is_chosen && it.role() == "combobox"));
        Input(targets)
    }
}
