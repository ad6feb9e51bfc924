//! What a ref is checked against, beyond the role and name that Chrome gives.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use super::record::address_of;
use crate::dom::table::DomNode;
use crate::model::ref_table::Label;

const MAX_LABEL_CHARS: usize = 200;
/// Less than the script sends of a hidden element, so that hiding a part changes no digest.
const MAX_DIGESTED_BYTES: usize = 1000;

/// An element's text, for one that has no name. Text that is too long to be a label is empty.
pub(crate) fn label_of(node: DomNode<'_>) -> Label {
    let shown = node.visible_text((MAX_LABEL_CHARS + 1) * 4);
    let mut digest = DefaultHasher::new();
    for word in node.whole_text(MAX_DIGESTED_BYTES).split_whitespace() {
        digest.write(word.as_bytes());
    }
    let is_short = shown.chars().count() <= MAX_LABEL_CHARS;
    Label { shown: if is_short { shown } else { String::new() }, digest: digest.finish() }
}

/// Whether a name that Chrome gives it without a role can only be its contents. Chrome does so while
/// it has the focus, and older versions whenever it can take that.
pub(crate) fn is_unlabelled(node: DomNode<'_>) -> bool {
    let may_name_itself = node.element().is_svg || node.state().is_some_and(|it| it.is_custom);
    !may_name_itself && !["aria-label", "aria-labelledby", "title"].iter().any(|it| node.has(it))
}

/// A link's address, or else the first text in a node.
pub(crate) fn content_of(node: DomNode<'_>) -> Option<Arc<str>> {
    if node.tag() == "a" || node.role() == "link" {
        return address_of(node).map(Arc::from);
    }
    let is_said = |text: &DomNode<'_>| text.is_text();
    node.subtree().find(is_said).filter(|text| !text.is_long_text()).map(DomNode::shared_text)
}
