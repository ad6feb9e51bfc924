//! What the page's DOM tells that its accessibility tree does not. `js/dom_facts.js` finds it.

use serde::Deserialize;

use crate::Role;
use crate::model::Id;

/// Facts about one element. The script sends keys, which become backend ids on arrival.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct DomFacts {
    pub(crate) node: Id,
    pub(crate) clickable: bool,
    pub(crate) draggable: bool,
    pub(crate) droppable: bool,
    pub(crate) scrollable: bool,
    pub(crate) canvas: bool,
    /// It is the top of a `contenteditable` region, which Chrome does not always include.
    pub(crate) editable: bool,
    /// It has an id or title, which makes it a node to Chrome, but it flows with its text.
    pub(crate) inline: bool,
    /// It is a label whose input is hidden.
    pub(crate) control: Option<Control>,
    /// Its text, which stands for a name where Chrome gives none.
    pub(crate) label: Option<String>,
    pub(crate) hint: String,
    /// Its descendants, for an element that Chrome's tree may lack.
    pub(crate) inner: Vec<Id>,
    /// What precedes it, nearest first, with whether each is an ancestor.
    pub(crate) before: Vec<(Id, bool)>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Control {
    r#type: String,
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
    }

    pub(crate) fn ids_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let before = self.before.iter_mut().map(|(id, _)| id);
        std::iter::once(&mut self.node).chain(&mut self.inner).chain(before)
    }
}

impl Control {
    pub(crate) fn role(&self) -> Role {
        match &*self.r#type {
            "checkbox" => Role::Checkbox,
            "radio" => Role::Radio,
            _ => Role::Button,
        }
    }
}
