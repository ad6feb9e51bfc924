//! Works out roles, names and states where Chrome gives none: under `aria-hidden`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::labels::Labels;
use super::states::integer;
use crate::ax::StandIn;
use crate::dom::geometry::{Aspect, Geometry};
use crate::dom::row::MAX_TEXT_CHARS;
use crate::dom::state::Link;
use crate::dom::table::DomNode;
use crate::dom::text::{collapse_space, start_of};
use crate::model::Id;

const MAX_NAME_LENGTH: usize = 1000;
const ARIA_PROPERTIES: [&str; 8] = [
    "aria-checked",
    "aria-disabled",
    "aria-expanded",
    "aria-level",
    "aria-pressed",
    "aria-selected",
    "aria-valuemin",
    "aria-valuemax",
];

/// As Chrome spells it.
fn role_of(node: DomNode<'_>) -> &str {
    if !matches!(node.role(), "" | "presentation" | "none") {
        return node.role();
    }
    match node.tag() {
        "input" => match node.input_type() {
            "button" | "file" | "image" | "reset" | "submit" => "button",
            same @ ("checkbox" | "radio") => same,
            "color" => "ColorWell",
            "date" => "Date",
            "datetime-local" | "month" | "week" => "DateTime",
            "time" => "InputTime",
            "number" => "spinbutton",
            "range" => "slider",
            "search" => "searchbox",
            _ => "textbox",
        },
        "select" if node.has("multiple") || integer(node, "size") > Some(1) => "listbox",
        "select" => "combobox",
        "a" if node.has("href") => "link",
        "section" if node.has("aria-label") || node.has("aria-labelledby") => "region",
        _ if !node.role().is_empty() => "generic",
        same @ ("article" | "blockquote" | "button" | "code" | "dialog" | "figure" | "form"
        | "main" | "meter" | "option" | "table") => same,
        "aside" => "complementary",
        "br" => "LineBreak",
        "canvas" => "Canvas",
        "dd" => "definition",
        "dt" => "term",
        "fieldset" => "group",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "hr" => "separator",
        "iframe" => "Iframe",
        "img" => "image",
        "li" => "listitem",
        "nav" => "navigation",
        "ol" | "ul" => "list",
        "p" => "paragraph",
        "progress" => "progressbar",
        "summary" => "button",
        "td" => "cell",
        "textarea" => "textbox",
        "th" => "columnheader",
        "tr" => "row",
        _ => "generic",
    }
}

fn is_named_by_content(role: &str) -> bool {
    role.starts_with("menuitem")
        || matches!(
            role,
            "button"
                | "cell"
                | "checkbox"
                | "columnheader"
                | "gridcell"
                | "heading"
                | "link"
                | "option"
                | "radio"
                | "rowheader"
                | "switch"
                | "tab"
                | "term"
                | "tooltip"
                | "treeitem"
        )
}

fn content_of<'a>(node: DomNode<'a>) -> String {
    let text_for = |part: DomNode<'a>| {
        let hidden = part.is_aria_hidden().then_some("");
        hidden.or(part.attribute("aria-label")).or(part.attribute("alt")).map(Cow::Borrowed)
    };
    node.visible_text_with(MAX_NAME_LENGTH, text_for, |_| None)
}

fn name_of(node: DomNode<'_>, role: &str, labels: &Labels<'_>) -> String {
    let is_generic = role == "generic";
    if is_generic && !["aria-labelledby", "aria-label", "placeholder"].iter().any(|it| node.has(it))
    {
        return String::new();
    }
    let attribute = |name: &str, counts: bool| {
        node.attribute(name).filter(|_| counts).unwrap_or_default().to_owned()
    };
    let text_of = |link: &Link| match link {
        Link::Hidden(text) => text.clone(),
        Link::Row(key) => node.table().get(*key).map_or_else(String::new, |label| {
            Some(content_of(label))
                .filter(|shown| !shown.is_empty())
                .unwrap_or_else(|| label.whole_text(MAX_NAME_LENGTH))
        }),
    };
    let is_option = node.tag() == "option";
    let face = node.field().filter(|_| matches!(node.input_type(), "button" | "submit" | "reset"));
    let sources: [&dyn Fn() -> String; 10] = [
        &|| Vec::from_iter(node.links("aria-labelledby").map(text_of)).join(" "),
        &|| attribute("aria-label", true),
        &|| Vec::from_iter(labels.for_field(node).iter().map(|it| content_of(*it))).join(" "),
        &|| attribute("alt", node.tag() == "img" || node.input_type() == "image"),
        &|| face.map(|field| field.value.clone()).unwrap_or_default(),
        &|| attribute("label", is_option),
        &|| if is_option { node.whole_text(MAX_NAME_LENGTH) } else { String::new() },
        &|| if is_named_by_content(role) { content_of(node) } else { String::new() },
        &|| attribute("title", !is_generic),
        &|| attribute("placeholder", true),
    ];
    let mut names = sources.iter().map(|source| collapse_space(&source()));
    names.find(|name| !name.is_empty()).unwrap_or_default()
}

fn value_of<'a>(node: DomNode<'a>, role: &str) -> Option<&'a str> {
    let Some(field) = node.field() else { return node.attribute("aria-valuenow") };
    let has_none = matches!(role, "button" | "checkbox" | "radio" | "switch")
        || (node.tag() == "select" && role != "combobox");
    (!has_none).then_some(&field.value)
}

fn properties_of(
    node: DomNode<'_>,
    role: &str,
    is_disabled: bool,
) -> BTreeMap<&'static str, String> {
    let mut properties = BTreeMap::new();
    for name in ARIA_PROPERTIES {
        let value = node.attribute(name).filter(|value| !value.is_empty());
        properties.extend(value.map(|value| (&name["aria-".len()..], value)));
    }
    let field = node.field().filter(|_| matches!(node.input_type(), "checkbox" | "radio"));
    let select = node.ancestors().take(2).find_map(DomNode::field);
    let is_open = node.parent().is_some_and(|details| details.has("open"));
    let natives = [
        ("checked", field.is_some_and(|it| it.checked).then_some("true")),
        ("checked", field.is_some_and(|it| it.mixed && it.r#type == "checkbox").then_some("mixed")),
        ("selected", select.is_some_and(|it| it.chosen.contains(&node.key())).then_some("true")),
        ("disabled", is_disabled.then_some("true")),
        ("expanded", (node.tag() == "summary").then_some(if is_open { "true" } else { "false" })),
    ];
    properties.extend(natives.into_iter().filter_map(|(name, value)| Some((name, value?))));
    if role == "heading" {
        let level = node.tag().strip_prefix('h').filter(|level| level.parse::<u8>().is_ok());
        properties.entry("level").or_insert(level.unwrap_or("2"));
    }
    if role == "slider" {
        properties.entry("valuemin").or_insert(node.attribute("min").unwrap_or("0"));
        properties.entry("valuemax").or_insert(node.attribute("max").unwrap_or("100"));
    }
    properties.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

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

pub(super) fn for_element(
    node: DomNode<'_>,
    parent: usize,
    labels: &Labels<'_>,
    geometry: &Geometry<'_>,
) -> StandIn {
    let role = role_of(node);
    let name = name_of(node, role, labels);
    if role == "generic" && name.is_empty() {
        return wrapper(node, parent);
    }
    let has_more = node.is_native_control() || matches!(node.tag(), "option" | "fieldset");
    let [url, disabled] = if has_more { geometry.words(node, Aspect::Control) } else { [""; 2] };
    StandIn {
        role: role.to_owned(),
        name,
        value: value_of(node, role).unwrap_or_default().to_owned(),
        url: url.to_owned(),
        properties: properties_of(node, role, disabled == "true"),
        ..wrapper(node, parent)
    }
}

pub(super) fn for_text(node: DomNode<'_>, parent: usize) -> Option<StandIn> {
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
    if text.len() < node.text().len() {
        name += &format!("\n… (the text is cut here, after {MAX_TEXT_CHARS} characters)");
    }
    // Chrome's own negative ids lie far below any key.
    let (id, dom) =
        if node.is_blank() { (-(node.key() as Id), holder.id()) } else { (node.id(), node.id()) };
    let role = "StaticText".to_owned();
    (!name.is_empty()).then(|| StandIn { node: id, dom, parent, role, name, ..StandIn::default() })
}
