//! What changes with no mutation and no style, as `js/state.js` reads it.

use serde::Deserialize;

use super::Key;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ElementState {
    pub(crate) field: Option<Field>,
    /// What a `<label>` is for.
    pub(crate) control: Option<Labelled>,
    /// The elements that its attributes point to, each with the attribute's name.
    pub(crate) links: Vec<(String, Link)>,
    /// One of those is not drawn, and may change in ways that its text does not show.
    pub(crate) is_opaque: bool,
    /// It is a custom element with a class, and so may have `ElementInternals`.
    pub(crate) is_custom: bool,
    pub(crate) is_modal: bool,
    pub(crate) is_open_popover: bool,
    /// This is only compared.
    pub(crate) other: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Field {
    pub(crate) r#type: String,
    /// A `<select>`'s is the label of its first choice, and a password's one bullet.
    pub(crate) value: String,
    /// What a password field holds. It goes only to whoever masks it.
    pub(crate) password: Option<String>,
    pub(crate) checked: bool,
    pub(crate) mixed: bool,
    pub(crate) disabled: bool,
    /// It breaks a constraint, whether or not the user has been at it.
    pub(crate) invalid: bool,
    /// What Chrome would say in its bubble, once the user or the page has made the field invalid.
    pub(crate) rejection: Option<String>,
    pub(crate) chosen: Vec<Key>,
    other: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Labelled {
    pub(crate) key: Key,
    pub(crate) field: Option<Field>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(crate) enum Link {
    Row(Key),
    /// The text of an element that is not drawn.
    Hidden(String),
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentState {
    pub(crate) root: Key,
    pub(crate) focus: Key,
    pub(crate) is_pdf: bool,
    /// What the root of Chrome's tree depends on.
    pub(crate) caption: String,
    /// What all of it does.
    pub(crate) premises: String,
}
