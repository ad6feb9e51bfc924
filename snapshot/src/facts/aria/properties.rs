//! An element's value and states, as the properties of Chrome's node.

use std::collections::BTreeMap;

use super::{
    boolean, given, is_disabled_natively, is_editing_host, is_focusable, is_true, tristate,
};
use crate::Role;
use crate::ax::Kind;
use crate::dom::table::DomNode;
use crate::facts::states::integer;

const MAX_VALUE_LENGTH: usize = 100_000;

fn number(node: DomNode<'_>, name: &str) -> Option<f32> {
    given(node, name)?.parse().ok()
}

fn range_of(node: DomNode<'_>) -> [f32; 2] {
    [
        number(node, "aria-valuemin").or(number(node, "min")).unwrap_or(0.0),
        number(node, "aria-valuemax").or(number(node, "max")).unwrap_or(100.0),
    ]
}

pub(in crate::facts) fn value_of(node: DomNode<'_>, role: &str) -> String {
    use Role::*;
    let role = Kind::of(role).unwrap_or_default().role();
    let has_range = matches!(role, Meter | Progressbar | Scrollbar | Slider | Spinbutton)
        || (role == Separator && is_focusable(node));
    let now = number(node, "aria-valuenow").or(number(node, "value")).filter(|_| has_range);
    match (node.field(), now) {
        (_, Some(now)) => now.to_string(),
        (Some(_), _) if !role.is_field() || matches!(role, Checkbox | Radio | Switch | Listbox) => {
            String::new()
        }
        (Some(field), _) => field.value.clone(),
        _ if matches!(role, Scrollbar | Slider) => {
            (range_of(node).iter().sum::<f32>() / 2.0).to_string()
        }
        _ if matches!(role, Combobox | Searchbox | Textbox) => node.visible_text(MAX_VALUE_LENGTH),
        _ => String::new(),
    }
}

fn flag(is_set: bool) -> &'static str {
    if is_set { "true" } else { "false" }
}

fn is_disabled(node: DomNode<'_>) -> bool {
    let mut asked = node.lineage().take(if is_focusable(node) { usize::MAX } else { 1 });
    is_disabled_natively(node) || asked.find_map(|it| boolean(it, "aria-disabled")) == Some(true)
}

fn checked(node: DomNode<'_>, role: Role) -> Option<&'static str> {
    use Role::*;
    let may_be_mixed = match role {
        Checkbox | Menuitemcheckbox | Option | Treeitem => true,
        Menuitemradio | Radio | Switch => false,
        _ => return None,
    };
    let field = node.field().filter(|it| matches!(&*it.r#type, "checkbox" | "radio"));
    let native = field
        .map(|it| if it.mixed && it.r#type == "checkbox" { "mixed" } else { flag(it.checked) });
    native.or(tristate(node, "aria-checked")).filter(|state| may_be_mixed || *state != "mixed")
}

fn expanded(node: DomNode<'_>, role: Role) -> Option<&'static str> {
    use Role::*;
    let popover = node.linked("popovertarget").next();
    match node.tag() {
        "summary" => Some(flag(node.parent()?.has("open"))),
        "select" if role == Combobox => Some("false"),
        _ if node.links("popovertarget").next().is_some() => {
            Some(flag(popover.and_then(DomNode::state).is_some_and(|it| it.is_open_popover)))
        }
        _ => boolean(node, "aria-expanded").map(flag).filter(|_| {
            matches!(
                role,
                Application
                    | Button
                    | Checkbox
                    | Columnheader
                    | Combobox
                    | Gridcell
                    | Link
                    | Listitem
                    | Menuitem
                    | Menuitemcheckbox
                    | Menuitemradio
                    | Row
                    | Rowheader
                    | Switch
                    | Tab
                    | Treeitem
            )
        }),
    }
}

fn selected(node: DomNode<'_>, role: Role) -> Option<&'static str> {
    use Role::*;
    let in_grid = || node.ancestors().any(|it| matches!(it.role(), "grid" | "treegrid"));
    match node.ancestors().take(2).find_map(|it| Some((it, it.field()?))) {
        Some((select, field)) => {
            Some(flag(field.chosen.contains(&node.key()) && !is_disabled(select)))
        }
        None if matches!(role, Gridcell | Option | Tab | Treeitem) => {
            boolean(node, "aria-selected").map(flag)
        }
        None if matches!(role, Columnheader | Row | Rowheader) && in_grid() => {
            boolean(node, "aria-selected").map(flag)
        }
        None => None,
    }
}

/// Such a field is not called invalid merely for being empty.
fn is_typed(node: DomNode<'_>) -> bool {
    node.tag() == "textarea"
        || matches!(
            node.input_type(),
            "email" | "number" | "password" | "search" | "tel" | "text" | "url"
        )
}

fn level(node: DomNode<'_>, role: Role) -> Option<usize> {
    let declared = integer(node, "aria-level").and_then(|it| usize::try_from(it).ok());
    let usual = match role {
        Role::Heading => node.tag().strip_prefix('h').and_then(|it| it.parse().ok()).unwrap_or(2),
        Role::Treeitem => {
            let in_tree = node.ancestors().take_while(|it| it.role() != "tree");
            1 + in_tree.filter(|it| it.role() == "group").count()
        }
        _ => return None,
    };
    Some(declared.filter(|level| *level > 0).unwrap_or(usual))
}

pub(in crate::facts) fn properties_of(
    node: DomNode<'_>,
    role: &str,
) -> BTreeMap<&'static str, String> {
    let role = Kind::of(role).unwrap_or_default().role();
    let is_disabled = is_disabled(node);
    let takes_text = node.field().is_some() && matches!(role, Role::Textbox | Role::Searchbox);
    let editable =
        is_editing_host(node).then_some("richtext").or(takes_text.then_some("plaintext"));
    let is_rejected =
        node.field().is_some_and(|it| it.invalid && !(is_typed(node) && it.value.is_empty()));
    let words = [
        ("checked", checked(node, role)),
        ("disabled", is_disabled.then_some("true")),
        ("editable", editable),
        ("expanded", expanded(node, role)),
        ("focusable", is_focusable(node).then_some("true")),
        ("invalid", Some(flag(boolean(node, "aria-invalid").unwrap_or(is_rejected)))),
        ("pressed", tristate(node, "aria-pressed").filter(|_| role == Role::Button)),
        (
            "readonly",
            Some(flag(role == Role::Textbox && !is_disabled && is_true(node, "aria-readonly"))),
        ),
        ("required", Some(flag(role == Role::Textbox && is_true(node, "aria-required")))),
        ("selected", selected(node, role)),
    ];
    let words = words.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned())));
    let mut properties = BTreeMap::from_iter(words);
    properties.extend(level(node, role).map(|level| ("level", level.to_string())));
    if role == Role::Slider {
        properties.extend(
            ["valuemin", "valuemax"].into_iter().zip(range_of(node).map(|it| it.to_string())),
        );
    }
    properties
}
