//! Makes nodes from the table where Chrome gives none: under `aria-hidden`, and for a long text.

use super::aria::{self, Namer};
use crate::ax::StandIn;
use crate::dom::geometry::Aspect;
use crate::dom::row::MAX_TEXT_CHARS;
use crate::dom::table::DomNode;
use crate::dom::text::{start_of, transformed};
use crate::model::Id;

/// Stands for an element that only holds others.
pub(super) fn wrapper(node: DomNode<'_>, parent: usize) -> StandIn {
    StandIn {
        node: node.id(),
        dom: node.id(),
        parent,
        role: "generic".to_owned(),
        ..StandIn::default()
    }
}

pub(super) fn for_element<'a>(
    node: DomNode<'a>,
    parent: usize,
    namer: Namer<'a>,
    hears_clicks: bool,
) -> StandIn {
    let role = match aria::role_of(node) {
        "none" => return wrapper(node, parent),
        "generic" if hears_clicks && node.tag() == "a" => "link",
        role => role,
    };
    let name = namer.name(node, role);
    let [url] = if node.has("href") { namer.geometry.words(node, Aspect::Address) } else { [""] };
    StandIn {
        role: role.to_owned(),
        description: namer.description(node, &name),
        name,
        value: aria::value_of(node, role),
        url: url.to_owned(),
        properties: aria::properties_of(node, role),
        ..wrapper(node, parent)
    }
}

/// `transform` is its `text-transform`.
pub(super) fn for_text(node: DomNode<'_>, parent: usize, transform: &str) -> Option<StandIn> {
    let holder = node.parent()?;
    let text = start_of(node.text(), MAX_TEXT_CHARS);
    let mut name = if holder.style().keeps_white_space {
        text.to_owned()
    } else {
        let space_if = |is_there: bool| if is_there { " " } else { "" };
        let inner = Vec::from_iter(text.split_ascii_whitespace()).join(" ");
        let start = space_if(text.trim_ascii_start().len() < text.len() && !inner.is_empty());
        let end = space_if(text.trim_ascii_end().len() < text.len() && !inner.is_empty());
        [start, &inner, end].concat()
    };
    name = transformed(&name, transform).into_owned();
    if text.len() < node.text().len() {
        name += &format!("\n… (the text is cut here, after {MAX_TEXT_CHARS} characters)");
    }
    // Chrome's own negative ids lie far below any key.
    let (id, dom) =
        if node.is_blank() { (-(node.key() as Id), holder.id()) } else { (node.id(), node.id()) };
    let role = "StaticText".to_owned();
    (!name.is_empty()).then(|| StandIn { node: id, dom, parent, role, name, ..StandIn::default() })
}
