//! An element's role, as Chrome spells it.

use super::{given, is_focusable};
use crate::Role;
use crate::dom::table::DomNode;
use crate::facts::states::integer;

/// Chrome takes a table with this many rows for data, whatever else it has.
const MANY_ROWS: usize = 20;
/// With any of these, an element cannot be made presentational.
const GLOBAL_ATTRIBUTES: [&str; 16] = [
    "aria-atomic",
    "aria-braillelabel",
    "aria-brailleroledescription",
    "aria-busy",
    "aria-controls",
    "aria-current",
    "aria-describedby",
    "aria-description",
    "aria-details",
    "aria-flowto",
    "aria-keyshortcuts",
    "aria-label",
    "aria-labelledby",
    "aria-live",
    "aria-owns",
    "aria-roledescription",
];
/// The roles of ARIA that no line of a snapshot has.
const UNSHOWN_ROLES: [&str; 15] = [
    "code",
    "comment",
    "emphasis",
    "insertion",
    "mark",
    "none",
    "presentation",
    "rowgroup",
    "sectionfooter",
    "sectionheader",
    "strong",
    "subscript",
    "suggestion",
    "superscript",
    "time",
];

pub(in crate::facts) fn role_of(node: DomNode<'_>) -> &str {
    let keeps_its_own =
        || is_focusable(node) || GLOBAL_ATTRIBUTES.iter().any(|name| node.has(name));
    match declared(node) {
        Some("none") if keeps_its_own() => implicit(node),
        Some(role) if has_its_context(node, role) => role,
        None if is_part_of_presentation(node) && !is_focusable(node) => "none",
        _ => implicit(node),
    }
}

/// The first word of `role` that is one.
fn declared(node: DomNode<'_>) -> Option<&str> {
    fn known(word: &str) -> Option<&str> {
        let lower = word.to_ascii_lowercase();
        match &*lower {
            "text" | "iframe" | "canvas" => None,
            "presentation" => Some("none"),
            "directory" => Some("list"),
            _ if word.starts_with("doc-") || word.starts_with("graphics-") => Some(word),
            lower => Role::named(lower)
                .map(Role::as_str)
                .or(UNSHOWN_ROLES.into_iter().find(|role| *role == lower)),
        }
    }
    let mut roles = node.attribute("role")?.split_ascii_whitespace().filter_map(known);
    roles.find(|role| !matches!(*role, "form" | "region") || has_label(node))
}

fn has_label(node: DomNode<'_>) -> bool {
    given(node, "aria-label").or(given(node, "title")).is_some()
        || node.links("aria-labelledby").next().is_some()
}

/// Chrome drops these roles outside the containers that they need.
fn has_its_context(node: DomNode<'_>, role: &str) -> bool {
    let containers: &[&str] = match role {
        "listitem" => &["list", "group"],
        "option" => &["listbox", "group", "select"],
        "treeitem" => &["tree", "group", "treeitem"],
        _ => return true,
    };
    let mut roles = node.ancestors().map(|it| {
        declared(it).unwrap_or(match it.tag() {
            "ul" | "ol" | "menu" => "list",
            "div" | "span" | "slot" => "none",
            tag if tag.contains('-') => "none",
            tag => tag,
        })
    });
    let parent = roles.find(|role| !matches!(*role, "none" | "generic"));
    parent.is_some_and(|parent| containers.contains(&parent))
}

fn is_part_of_presentation(node: DomNode<'_>) -> bool {
    let owner = match node.tag() {
        "li" => node.parent().filter(|it| matches!(it.tag(), "ul" | "ol" | "menu")),
        "tr" | "td" | "th" | "thead" | "tbody" | "tfoot" => table_of(node),
        _ => None,
    };
    owner.is_some_and(|owner| role_of(owner) == "none")
}

fn table_of(node: DomNode<'_>) -> Option<DomNode<'_>> {
    node.ancestors().take(3).find(|it| it.tag() == "table")
}

/// Chrome also goes by borders and stripes, which the table of the DOM does not hold.
fn holds_data(table: DomNode<'_>) -> bool {
    let parts = || table.child_elements();
    let rows = || parts().flat_map(DomNode::child_elements).filter(|it| it.tag() == "tr");
    let is_header = |cell: DomNode<'_>| cell.tag() == "th" || cell.has("scope");
    table.has("role")
        || table.style().is_editable
        || parts().any(|it| matches!(it.tag(), "caption" | "thead" | "tfoot" | "colgroup"))
        || rows().nth(MANY_ROWS - 1).is_some()
        || rows().flat_map(DomNode::child_elements).take(100).any(is_header)
}

fn in_table(node: DomNode<'_>) -> &'static str {
    let Some(table) = table_of(node) else { return "generic" };
    let owner = role_of(table);
    match (node.tag(), owner) {
        ("tr", "LayoutTable") => "LayoutTableRow",
        (_, "LayoutTable") => "LayoutTableCell",
        _ if !matches!(owner, "table" | "grid" | "treegrid") => "generic",
        ("tr", _) => "row",
        ("th", _) => header_role(node),
        (_, "table") => "cell",
        _ => "gridcell",
    }
}

fn header_role(cell: DomNode<'_>) -> &'static str {
    let heads_a_row = match given(cell, "scope").map(str::to_ascii_lowercase).as_deref() {
        Some("row" | "rowgroup") => true,
        Some("col" | "colgroup") => false,
        _ => {
            let mut row = cell.parent().into_iter().flat_map(DomNode::child_elements);
            row.any(|it| it.tag() == "td" && it.children().next().is_some())
        }
    };
    if heads_a_row { "rowheader" } else { "columnheader" }
}

/// Whether it lies in a section of the page, of which `main` may count as one.
fn is_in_section(node: DomNode<'_>, main_counts: bool) -> bool {
    node.ancestors().any(|it| match declared(it).unwrap_or(it.tag()) {
        "main" => main_counts,
        "article" | "aside" | "complementary" | "nav" | "navigation" | "section" => true,
        _ => false,
    })
}

fn of_input(node: DomNode<'_>) -> &'static str {
    match node.input_type() {
        "button" | "file" | "image" | "reset" | "submit" => "button",
        "checkbox" => "checkbox",
        "radio" => "radio",
        "color" => "ColorWell",
        "date" => "Date",
        "datetime-local" | "month" | "week" => "DateTime",
        "time" => "InputTime",
        "range" => "slider",
        kind if kind != "password" && node.has("list") => "combobox",
        "number" => "spinbutton",
        "search" => "searchbox",
        _ => "textbox",
    }
}

fn implicit(node: DomNode<'_>) -> &str {
    let is_decoration = || node.attribute("alt") == Some("") && !has_label(node);
    let opens_details = || {
        let details = node.parent().filter(|it| it.tag() == "details");
        details.and_then(|it| it.child_elements().find(|it| it.tag() == "summary")) == Some(node)
    };
    match node.tag() {
        same @ ("article" | "blockquote" | "button" | "caption" | "code" | "dialog" | "figure"
        | "form" | "main" | "mark" | "math" | "meter" | "option" | "search" | "strong"
        | "time") => same,
        "a" | "area" if node.has("href") => "link",
        "address" | "details" | "fieldset" | "hgroup" | "optgroup" => "group",
        "aside" if has_label(node) || !is_in_section(node, false) => "complementary",
        "audio" => "Audio",
        "br" => "LineBreak",
        "canvas" => "Canvas",
        "dd" => "definition",
        "del" | "s" => "deletion",
        "dfn" | "dt" => "term",
        "em" => "emphasis",
        "footer" if !is_in_section(node, true) => "contentinfo",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "header" if !is_in_section(node, true) => "banner",
        "hr" => "separator",
        "iframe" => "Iframe",
        "img" if is_decoration() && !is_focusable(node) => "none",
        "img" => "image",
        "input" => of_input(node),
        "ins" => "insertion",
        "li" => "listitem",
        "menu" | "ol" | "ul" => "list",
        "nav" => "navigation",
        "output" => "status",
        "p" => "paragraph",
        "progress" => "progressbar",
        "section" if has_label(node) => "region",
        "select" if node.has("multiple") || integer(node, "size") > Some(1) => "listbox",
        "select" => "combobox",
        "sub" => "subscript",
        "summary" if opens_details() => "DisclosureTriangle",
        "sup" => "superscript",
        "svg" => "SvgRoot",
        "table" if holds_data(node) => "table",
        "table" => "LayoutTable",
        "td" | "th" | "tr" => in_table(node),
        "textarea" => "textbox",
        "video" => "Video",
        _ => "generic",
    }
}
