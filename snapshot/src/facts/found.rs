//! The facts that are found for a node.

use super::scripts::Marks;
use crate::Role;
use crate::ax::StandIn;
use crate::model::Id;
use crate::model::line::Seam;
use crate::model::ref_table::Label;

#[derive(Debug, Default)]
pub(crate) struct DomFacts {
    pub(crate) node: Id,
    /// Its place in the table.
    pub(crate) position: usize,
    pub(crate) clickable: bool,
    pub(crate) draggable: bool,
    pub(crate) droppable: bool,
    pub(crate) scrollable: bool,
    /// It draws only some of its rows or lines.
    pub(crate) partial: bool,
    pub(crate) canvas: bool,
    /// It is a sizeable picture that nothing describes.
    pub(crate) picture: bool,
    /// It is a `<pre>`.
    pub(crate) code_block: bool,
    /// It is the top of a `contenteditable` region, which Chrome does not always include.
    pub(crate) editable: bool,
    /// It has an id or title, which makes it a node to Chrome, but it flows with its text.
    pub(crate) inline: bool,
    /// It is a label whose input is hidden.
    pub(crate) control: Option<Control>,
    /// Its text, which stands for a name where Chrome gives none.
    pub(crate) label: Option<Label>,
    /// No attribute names it.
    pub(crate) is_unlabelled: bool,
    pub(crate) hint: String,
    /// The text of its labels, with spaces that Chrome may have left out of its name.
    pub(crate) spaced_name: Option<String>,
    /// For a text, what is drawn before it, where Chrome's tree may not tell.
    pub(crate) seam: Option<Seam>,
    /// For a text, the signs that say that it is raised, lowered or stacked.
    pub(crate) marks: Option<Box<Marks>>,
    /// For a text, or a box with a label, that it is drawn struck out.
    pub(crate) struck: bool,
    pub(crate) unseen: bool,
    pub(crate) states: Option<Box<DomStates>>,
    /// For an editor, the line breaks between its lines.
    pub(crate) breaks: Vec<usize>,
    /// Its children as they are drawn, where that is not their order.
    pub(crate) rows: Vec<Id>,
    /// For an `aria-hidden` region that is to be shown: itself, and what is drawn in it.
    pub(crate) stand_ins: Vec<StandIn>,
    /// A text that is too long to ask Chrome about.
    pub(crate) long_text: Option<StandIn>,
}

/// The states that Chrome's tree leaves out or gets wrong.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct DomStates {
    pub(crate) readonly: bool,
    pub(crate) required: bool,
    pub(crate) invalid: bool,
    pub(crate) active_descendant: bool,
    pub(crate) current: Option<String>,
    pub(crate) sort: Option<String>,
    pub(crate) popup: Option<String>,
    pub(crate) placeholder: Option<String>,
    pub(crate) error: Option<String>,
    /// In place of Chrome's.
    pub(crate) value: Option<String>,
    pub(crate) value_text: Option<String>,
    pub(crate) row_count: Option<u32>,
    pub(crate) row_index: Option<u32>,
    pub(crate) row_span: Option<u32>,
    pub(crate) column_span: Option<u32>,
    /// For a cell.
    pub(crate) checked: bool,
    pub(crate) format: Option<String>,
    /// For a `<select>`, the options that are disabled themselves.
    pub(crate) disabled_options: Option<Vec<Id>>,
}

#[derive(Debug)]
pub(crate) struct Control {
    pub(crate) role: Role,
    pub(crate) checked: bool,
    pub(crate) mixed: bool,
    pub(crate) disabled: bool,
}

impl DomFacts {
    /// Whether the element must be shown, whatever Chrome makes of it.
    pub(crate) fn needs_node(&self) -> bool {
        self.clickable
            || self.draggable
            || self.droppable
            || self.scrollable
            || self.canvas
            || self.editable
            || self.control.is_some()
            || self.picture
            || self.states.as_ref().is_some_and(|it| it.active_descendant || it.current.is_some())
    }
}
