//! Roles, names and states from the table alone, by the W3C's HTML-AAM, ARIA and AccName.
//!
//! Where Chrome departs from those, so do these rules, because a line should read the same whether
//! it comes from here or from Chrome.

mod name;
mod properties;
mod role;

pub(super) use name::Namer;
pub(super) use properties::{properties_of, value_of};
pub(super) use role::role_of;

use crate::dom::table::DomNode;

/// The attribute, unless it is blank.
fn given<'a>(node: DomNode<'a>, name: &str) -> Option<&'a str> {
    node.attribute(name).map(str::trim_ascii).filter(|value| !value.is_empty())
}

/// The attribute as `true`, `false` or `mixed`. Any other word counts as `true`.
fn tristate(node: DomNode<'_>, name: &str) -> Option<&'static str> {
    match &*given(node, name)?.to_ascii_lowercase() {
        "undefined" => None,
        "false" => Some("false"),
        "mixed" => Some("mixed"),
        _ => Some("true"),
    }
}

fn boolean(node: DomNode<'_>, name: &str) -> Option<bool> {
    tristate(node, name).map(|state| state != "false")
}

fn is_true(node: DomNode<'_>, name: &str) -> bool {
    boolean(node, name) == Some(true)
}

fn is_editing_host(node: DomNode<'_>) -> bool {
    node.field().is_none() && super::clickable::starts_editor(node)
}

/// What `:disabled` matches.
fn is_disabled_natively(node: DomNode<'_>) -> bool {
    let disables = |(child, parent): (DomNode<'_>, DomNode<'_>)| {
        let legend = || parent.child_elements().find(|it| it.tag() == "legend");
        parent.has("disabled")
            && match parent.tag() {
                "fieldset" => legend() != Some(child),
                tag => matches!(tag, "optgroup" | "select"),
            }
    };
    matches!(node.tag(), "button" | "input" | "select" | "textarea" | "option" | "optgroup")
        && (node.has("disabled") || node.lineage().zip(node.ancestors()).any(disables))
}

fn is_focusable(node: DomNode<'_>) -> bool {
    let is_so_by_tag = node.is_native_control() || matches!(node.tag(), "summary" | "iframe");
    (is_so_by_tag || super::states::integer(node, "tabindex").is_some() || is_editing_host(node))
        && !is_disabled_natively(node)
}
