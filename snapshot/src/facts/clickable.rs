//! Finds what can be acted on though its role does not say so.

use rustc_hash::FxHashSet;

use super::found::{Control, DomFacts};
use super::hints::hint_of;
use super::identity::{is_unlabelled, label_of};
use super::states::{integer, may_have_states};
use crate::Role;
use crate::dom::geometry::{Aspect, Geometry};
use crate::dom::listeners::Hears;
use crate::dom::style::Overflow;
use crate::dom::table::DomNode;
use crate::dom::text::has_words;

/// With more elements than this inside, a listener is taken to serve its descendants.
const MAX_CLICKABLE_SIZE: u32 = 150;
const MAX_ICON_PIXELS: f64 = 48.0;
const MIN_PICTURE_SIDE: f64 = 24.0;
const MIN_PICTURE_AREA: f64 = 60.0 * 60.0;
const CLOSES: [&str; 4] = ["close", "remove", "delete", "dismiss"];
const EXPANDS: [&str; 9] =
    ["expand", "collaps", "toggle", "switcher", "twist", "chevron", "caret", "arrow", "disclosure"];

/// What the walk noticed of an element on its way.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Signs {
    pub(super) hears: Hears,
    pub(super) looks_clickable: bool,
    pub(super) looks_draggable: bool,
    pub(super) scrollable: bool,
    /// It is an entry of a menu, an icon that acts on an entry, or one that an ancestor listens for.
    pub(super) is_item: bool,
}

pub(super) fn is_control(node: DomNode<'_>) -> bool {
    node.is_native_control()
        || node.tag() == "summary"
        || matches!(node.role(), "button" | "link" | "checkbox" | "radio" | "switch")
        || is_entry(node)
}

pub(super) fn starts_editor(node: DomNode<'_>) -> bool {
    node.style().is_editable && !node.parent().is_some_and(|it| it.style().is_editable)
}

fn is_entry(node: DomNode<'_>) -> bool {
    matches!(node.role(), "tab" | "option") || node.role().starts_with("menuitem")
}

fn has_item_tag(node: DomNode<'_>) -> bool {
    matches!(node.tag(), "li" | "tr" | "td" | "dd")
}

/// Whether it holds a native control, drawn or not, or an element that `also` accepts.
fn holds_control(node: DomNode<'_>, also: impl Fn(DomNode<'_>) -> bool) -> bool {
    node.descendants().any(|inner| {
        inner.is_native_control() || inner.element().hidden.holds_controls || also(inner)
    })
}

/// Whether the values of these attributes have one of the words in them.
fn is_called(node: DomNode<'_>, attributes: &[&str], words: &[&str]) -> bool {
    let mut values = attributes.iter().filter_map(|name| node.attribute(name));
    values.any(|value| {
        let value = value.to_ascii_lowercase();
        words.iter().any(|word| value.contains(word))
    })
}

fn shows_words(node: DomNode<'_>) -> bool {
    has_words(&node.visible_text(100))
}

/// The like children of an element whose one listener or cursor serves them all.
fn items_of(container: DomNode<'_>, looks_clickable: bool) -> Vec<DomNode<'_>> {
    let mut items = Vec::new();
    let is_itself_one = has_item_tag(container) || container.tag() == "a" || container.has("role");
    let mut queue = if is_itself_one { Vec::new() } else { vec![container] };
    while let Some(parent) = queue.pop() {
        let children = Vec::from_iter(parent.child_elements());
        let Some(&first) = children.first() else { continue };
        let class = |child: DomNode<'_>| child.first_class().unwrap_or_default().to_owned();
        let carries_data = |child: &DomNode<'_>| {
            let mut names = child.element().attribute_names();
            names.any(|name| name.starts_with("data-") && !name.starts_with("data-v-"))
        };
        let are_alike = children.len() > 1 && children.iter().all(|one| one.tag() == first.tag());
        let share_class = || {
            children.iter().all(|child| class(*child) == class(first))
                && (!looks_clickable || (children.len() > 2 && !class(first).is_empty()))
        };
        let is_list = are_alike
            && (has_item_tag(first) || children.iter().all(carries_data) || share_class());
        if is_list && first.tag() != "tr" {
            let is_bare =
                |one: &DomNode<'_>| !one.is_native_control() && !holds_control(*one, |_| false);
            items.extend(children.into_iter().filter(is_bare));
        } else if is_list && looks_clickable {
            items.extend(children);
        } else if children.len() == 1 || matches!(parent.tag(), "table" | "thead" | "tbody") {
            queue.extend(children);
        }
    }
    items
}

fn hidden_control_of(label: DomNode<'_>) -> Option<Control> {
    let control = label.state()?.control.as_ref()?;
    let field = control.field.as_ref()?;
    let role = match &*field.r#type {
        "checkbox" => Role::Checkbox,
        "radio" => Role::Radio,
        "file" => Role::Button,
        _ => return None,
    };
    let input = label.table().get(control.key);
    let is_shown = input.is_some_and(|input| input.style().is_visible && !input.is_aria_hidden());
    let mixed = field.mixed && role == Role::Checkbox;
    (!is_shown).then_some(Control { role, checked: field.checked, mixed, disabled: field.disabled })
}

pub(super) fn scrolls(node: DomNode<'_>, geometry: &Geometry<'_>) -> bool {
    let viewport = || geometry.numbers::<5>(node.table().root()?, Aspect::Viewport);
    if node.tag() == "body" && viewport().is_some_and(|it| it[4] == f64::from(node.key())) {
        return false;
    }
    geometry.numbers::<2>(node, Aspect::Overflow).is_none_or(|excess| {
        (0..2).any(|axis| node.style().overflow[axis] == Overflow::Scrolls && excess[axis] > 1.0)
    })
}

fn is_separator(node: DomNode<'_>) -> bool {
    if node.role() == "separator" {
        return node.attribute("tabindex") != Some("0") && !node.has("aria-valuenow");
    }
    let mut children = node.child_elements();
    let holds_only_rule =
        children.next().is_some_and(|only| only.tag() == "hr") && children.next().is_none();
    node.tag() == "hr"
        || holds_only_rule
        || (is_called(node, &["class", "data-type"], &["separator", "divider"])
            && !node.holds_words())
}

/// Whether a child of a menu is one of its entries, though it lacks their role.
pub(super) fn is_menu_entry(node: DomNode<'_>) -> bool {
    let is_menu =
        |it: &DomNode<'_>| matches!(it.role(), "menu" | "menubar" | "tablist" | "listbox");
    let Some(menu) = node.parent().filter(|it| node.role().is_empty() && is_menu(it)) else {
        return false;
    };
    let is_alike = |other: DomNode<'_>| {
        is_entry(other) && other.has("class") && other.first_class() == node.first_class()
    };
    !holds_control(node, |inner| inner.has("role"))
        && node.holds_words()
        && (node.has("aria-haspopup") || menu.child_elements().any(is_alike))
}

/// Whether an element is the icon that closes a tab, or opens or ticks a branch of a tree.
pub(super) fn is_entry_icon(node: DomNode<'_>, hears: Hears, geometry: &Geometry<'_>) -> bool {
    let Some(owner) = node.ancestors().find(|it| matches!(it.role(), "tab" | "treeitem")) else {
        return false;
    };
    let naming = ["class", "part", "title", "aria-label", "data-icon"];
    let is_branch = owner.role() == "treeitem" && owner.has("aria-expanded");
    (hears.clicks
        || is_called(node, &naming, &CLOSES)
        || is_called(node, &naming, &["checkbox"])
        || (is_branch && is_called(node, &naming, &EXPANDS)))
        && !shows_words(node)
        && !holds_control(node, |_| false)
        && geometry.area(node).is_none_or(|it| it.width().max(it.height()) <= MAX_ICON_PIXELS)
        && shows_words(owner)
}

/// Whether an element is a sizeable picture that nothing describes. An empty `alt` says that it is
/// only decoration.
pub(super) fn is_unnamed_picture(node: DomNode<'_>, geometry: &Geometry<'_>) -> bool {
    let is_described = ["alt", "aria-label", "aria-labelledby"].iter().any(|name| node.has(name));
    !is_described
        && !matches!(node.role(), "presentation" | "none")
        && node.style().is_visible
        && !node.holds_words()
        && geometry.area(node).is_none_or(|it| {
            it.width().min(it.height()) >= MIN_PICTURE_SIDE
                && it.width() * it.height() >= MIN_PICTURE_AREA
        })
}

/// Whether an element only listens on behalf of the controls in it. One of several alike may be a
/// row that is reused, and so must be known by its text.
fn only_holds_controls(node: DomNode<'_>) -> bool {
    let is_alike =
        |it: DomNode<'_>| it.tag() == node.tag() && it.first_class() == node.first_class();
    let is_row = has_item_tag(node)
        || node.previous_element().is_some_and(is_alike)
        || node.next_element().is_some_and(is_alike);
    !is_row && holds_control(node, |it| is_entry(it) || matches!(it.role(), "button" | "treeitem"))
}

fn is_small(node: DomNode<'_>) -> bool {
    let mut size = 0;
    node.descendants().filter(|inner| inner.is_element()).all(|inner| {
        size = inner.element().hidden.elements.saturating_add(size + 1);
        size <= MAX_CLICKABLE_SIZE
    })
}

fn drag_facts(node: DomNode<'_>, hears: Hears) -> DomFacts {
    DomFacts {
        draggable: node.attribute("draggable") == Some("true"),
        droppable: hears.drops && node.tag() != "body",
        ..DomFacts::default()
    }
}

pub(super) fn examine_control(
    node: DomNode<'_>,
    hears: Hears,
    geometry: &Geometry<'_>,
) -> Option<DomFacts> {
    let hint = match node.input_type() {
        format @ ("date" | "time" | "datetime-local" | "month" | "week" | "color" | "password") => {
            format.to_owned()
        }
        _ if matches!(node.tag(), "input" | "select" | "textarea") || node.holds_text() => {
            String::new()
        }
        _ => hint_of(node, geometry),
    };
    let facts = DomFacts { hint, ..drag_facts(node, hears) };
    (facts.draggable || facts.droppable || !facts.hint.is_empty()).then_some(facts)
}

/// Whether its attributes alone may give it facts to report.
fn is_special(node: DomNode<'_>) -> bool {
    let flows = node.element().flows;
    let mut names = node.element().attribute_names();
    // Chrome gives an inline element with one of the latter a node of its own.
    names.any(|name| match name {
        "tabindex" | "draggable" | "contenteditable" => true,
        "role" | "inert" | "aria-hidden" | "id" | "title" => flows,
        _ => false,
    }) || (flows && may_have_states(node))
}

/// `items` are the positions that an ancestor listens for, to which this adds.
pub(super) fn examine(
    node: DomNode<'_>,
    signs: Signs,
    items: &mut FxHashSet<usize>,
    geometry: &Geometry<'_>,
) -> Option<DomFacts> {
    let (tag, style) = (node.tag(), node.style());
    if signs == Signs::default() && !matches!(tag, "label" | "canvas") && !is_special(node) {
        return None;
    }
    let Signs { hears, looks_clickable, looks_draggable, scrollable, is_item } = signs;
    let labels_control = node.state().is_some_and(|state| state.control.is_some());
    let reacts = (looks_clickable || hears.clicks) && !labels_control && tag != "body";
    let mut own_items = if reacts { items_of(node, looks_clickable) } else { Vec::new() };
    // The strokes of an icon are no items, as the bars of a chart are.
    let is_icon =
        || geometry.area(node).is_some_and(|it| it.width().max(it.height()) <= MAX_ICON_PIXELS);
    if own_items.first().is_some_and(|it| it.element().is_svg && it.tag() != "svg") && is_icon() {
        own_items.clear();
    }
    items.extend(own_items.iter().map(|item| item.position()));
    let is_focusable = integer(node, "tabindex").is_some_and(|index| index >= 0) && !scrollable;
    let mut facts = DomFacts {
        clickable: (reacts || is_focusable || is_item) && is_small(node) && !is_separator(node),
        scrollable,
        is_unlabelled: is_unlabelled(node),
        canvas: tag == "canvas",
        editable: starts_editor(node),
        control: hidden_control_of(node),
        ..drag_facts(node, hears)
    };
    facts.draggable |= looks_draggable;
    if !facts.needs_node() {
        let has_contents = node.descendants().len() > 0;
        facts.inline = node.element().flows && has_contents && &*style.display == "inline";
        return facts.inline.then_some(facts);
    }

    // The box of a flat SVG line leaves its stroke out.
    let has_area = || {
        geometry.area(node).is_none_or(|it| {
            it.width() * it.height() > 0.0
                || (node.element().is_svg && it.width() + it.height() > 0.0)
        })
    };
    // A slot only stands for what its host was given.
    if !style.is_visible || tag == "slot" || !(node.holds_text() || has_area()) {
        return None;
    }
    let is_operated = facts.draggable || facts.control.is_some();
    let is_container = !(looks_clickable || is_item || is_operated)
        && (!own_items.is_empty() || only_holds_controls(node));
    if (facts.clickable || is_operated) && !facts.editable && !is_container {
        facts.label = Some(label_of(node));
    }
    if !shows_words(node) {
        facts.hint = hint_of(node, geometry);
    }
    Some(facts)
}
