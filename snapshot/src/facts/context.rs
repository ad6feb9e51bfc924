//! What lies around a node, which the walk hands down.

use super::unseen::Unseen;
use crate::dom::table::DomNode;

#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a> {
    pub(super) in_pointer: bool,
    pub(super) in_control: bool,
    /// A tab or tree item, whose icons may do something else than it does.
    pub(super) in_entry: bool,
    pub(super) in_pre: bool,
    /// An `aria-hidden` region that is shown, for which Chrome has no nodes.
    pub(super) stands_in: bool,
    /// One that is not shown.
    pub(super) is_left_out: bool,
    pub(super) is_inert: bool,
    pub(super) is_struck: bool,
    pub(super) unseen: Option<Unseen>,
    /// The nearest element whose text is marked as raised, lowered or stacked.
    pub(super) script: Option<DomNode<'a>>,
    pub(super) depth: usize,
    /// The nearest box that breaks lines.
    pub(super) block: Option<DomNode<'a>>,
    /// The nearest box of any kind but inline.
    pub(super) own_box: Option<DomNode<'a>>,
}

impl Context<'_> {
    pub(super) fn is_out_of_reach(&self) -> bool {
        self.is_left_out || self.is_inert
    }
}
