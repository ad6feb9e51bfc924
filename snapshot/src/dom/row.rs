//! One node of the table.

use std::sync::Arc;

use serde::Deserialize;

use super::Key;
use super::state::ElementState;
use super::style::Style;
use crate::model::Id;

/// About a thousand lines. Chrome's time to describe a text grows with the square of its lines.
pub(crate) const LONG_TEXT: usize = 50_000;
/// `js/encode.js` sends one character more of a longer text.
pub(crate) const MAX_TEXT_CHARS: usize = 10_000_000;

#[derive(Debug, Default)]
pub(crate) struct Row {
    pub(crate) key: Key,
    /// The backend id. White space may have none, which is 0.
    pub(crate) id: Id,
    /// The positions of its parent, and of the first row after its descendants.
    pub(super) parent: u32,
    pub(super) end: u32,
    /// A comment has none. An element that is not drawn has the start of all that is in it.
    pub(crate) text: Arc<str>,
    pub(crate) element: Option<Box<Element>>,
}

#[derive(Debug, Default)]
pub(crate) struct Element {
    pub(crate) tag: Arc<str>,
    pub(crate) style: Arc<Style>,
    pub(super) attributes: Box<[(Arc<str>, Arc<str>)]>,
    pub(crate) state: Option<Box<ElementState>>,
    /// The first word of its `role` attribute.
    pub(crate) role: Box<str>,
    pub(crate) hidden: HiddenContents,
    pub(crate) is_svg: bool,
    pub(crate) is_aria_hidden: bool,
    /// Its tag nearly always flows with text.
    pub(crate) flows: bool,
}

/// What is in an element that is not drawn.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HiddenContents {
    pub(crate) elements: u32,
    pub(crate) holds_controls: bool,
}

impl Element {
    pub(super) fn new(tag: Arc<str>, attributes: Box<[(Arc<str>, Arc<str>)]>) -> Self {
        let mut element = Self { tag, attributes, ..Self::default() };
        let role = element.attribute("role").and_then(|roles| roles.split_whitespace().next());
        element.role = role.unwrap_or_default().to_lowercase().into();
        // Chrome pays no heed to it on the whole page.
        element.is_aria_hidden = !matches!(&*element.tag, "html" | "body")
            && element.attribute("aria-hidden").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        element.flows = matches!(
            &*element.tag,
            "a" | "abbr"
                | "b"
                | "bdi"
                | "br"
                | "cite"
                | "code"
                | "dfn"
                | "em"
                | "font"
                | "i"
                | "kbd"
                | "mark"
                | "q"
                | "s"
                | "samp"
                | "small"
                | "span"
                | "strong"
                | "sub"
                | "sup"
                | "time"
                | "tt"
                | "u"
                | "var"
                | "wbr"
        );
        element
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| &**own == name).map(|(_, value)| &**value)
    }

    pub(crate) fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|(name, _)| &**name)
    }
}
