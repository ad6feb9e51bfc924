//! Reads the texts of a record.

use std::sync::Arc;

use super::wording::{hash, hashes};
use crate::dom::table::DomNode;
use crate::dom::text::start_of;
use crate::model::binding::{Anchor, Slot, SlotKind};

const MAX_SLOT_CHARS: usize = 300;
const MAX_DROP_DOWN_NODES: usize = 30;

pub(super) fn new(
    text: Arc<str>,
    node: DomNode<'_>,
    kind: SlotKind,
    owner: Option<DomNode<'_>>,
) -> Slot {
    let text =
        if text.len() > MAX_SLOT_CHARS { start_of(&text, MAX_SLOT_CHARS).into() } else { text };
    let (steady, shape) = hashes(&text);
    Slot {
        text,
        kind,
        owner: owner.map_or(0, DomNode::id),
        position: node.position(),
        steady,
        shape,
        anchor: Anchor::None,
        is_restless: node.lineage().take(2).any(|it| it.has(":restless")),
    }
}

pub(super) fn is_text_field(node: DomNode<'_>) -> bool {
    matches!(node.input_type(), "text" | "email" | "url" | "tel" | "search")
        || node.tag() == "textarea"
}

/// Messages, menus and choices come and go while a record stays.
fn is_passing(node: DomNode<'_>) -> bool {
    // A whole view of a record may be announced too.
    let is_one_text = || node.descendants().filter(|it| it.is_text()).nth(1).is_none();
    let is_live = node.attribute("aria-live").is_some_and(|it| it != "off" && is_one_text());
    is_live
        || matches!(node.tag(), "output" | "progress" | "meter" | "dialog")
        || matches!(
            node.role(),
            "alert"
                | "status"
                | "log"
                | "timer"
                | "marquee"
                | "progressbar"
                | "tooltip"
                | "menu"
                | "listbox"
                | "combobox"
                | "slider"
                | "spinbutton"
                | "dialog"
        )
}

fn holds_a_value(node: DomNode<'_>) -> bool {
    is_text_field(node)
        || node.tag() == "select"
        || matches!(node.input_type(), "date" | "time" | "datetime-local" | "month")
}

/// What a picture is known by.
fn picture_name(node: DomNode<'_>) -> Option<&str> {
    let label = node.attribute("aria-label").filter(|_| node.role() == "img");
    node.attribute("alt").or(label).or(node.attribute("src")).filter(|name| !name.is_empty())
}

/// Whether it shows the choice of a combobox that is a few levels inside it.
fn is_a_drop_down(node: DomNode<'_>) -> bool {
    let is_small = (2..=MAX_DROP_DOWN_NODES).contains(&node.descendants().len());
    let mut inside = node.child_elements().flat_map(|child| child.child_elements().chain([child]));
    is_small
        && inside.any(|it| it.role() == "combobox")
        && !node.descendants().any(|it| matches!(it.tag(), "label" | "button" | "a" | "td"))
}

fn kind_inside(node: DomNode<'_>) -> Option<SlotKind> {
    let has_a_face = matches!(node.tag(), "button" | "summary")
        || matches!(node.role(), "button" | "switch" | "tab" | "menuitem");
    let is_a_field = node.style().is_editable || is_a_drop_down(node);
    is_a_field.then_some(SlotKind::Value).or(has_a_face.then_some(SlotKind::Face))
}

/// Leaves out the elements that `is_apart` names.
pub(super) fn read<'a>(
    top: DomNode<'a>,
    limit: usize,
    is_apart: &mut dyn FnMut(DomNode<'a>) -> bool,
) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    let mut owner: Option<(DomNode<'a>, SlotKind)> = None;
    let end = top.position() + top.descendants().len();
    let mut next = top.position();
    while let Some(node) = top.table().at(next).filter(|_| next <= end && slots.len() < limit) {
        next += 1;
        owner = owner.filter(|(control, _)| control.contains(node));
        let (control, kind) = owner.map_or((None, SlotKind::Text), |(it, kind)| (Some(it), kind));
        if !node.is_element() {
            // A framework writes "Invoice {number}" as two texts, perhaps with a comment between.
            let texts = std::iter::successors(Some(node), |it| it.next_sibling());
            let count = texts.clone().take_while(|it| !it.is_element()).count();
            next += count - 1;
            let text = match count {
                1 => node.shared_text(),
                _ => String::from_iter(
                    texts.take(count).map(|it| start_of(it.text(), MAX_SLOT_CHARS)),
                )
                .into(),
            };
            if !text.trim_start().is_empty()
                && node.parent().is_some_and(|it| it.style().is_visible)
            {
                slots.push(new(text, node, kind, control));
            }
        } else if holds_a_value(node) {
            next += node.descendants().len();
            let field = node.field().filter(|it| !it.value.is_empty() && it.password.is_none());
            slots.extend(field.map(|it| {
                new(start_of(&it.value, MAX_SLOT_CHARS).into(), node, SlotKind::Value, Some(node))
            }));
        } else if node != top && (is_passing(node) || is_apart(node)) {
            next += node.descendants().len();
        } else if let Some(state) = node.state().filter(|_| node.tag() == "iframe") {
            let shown = format!("#{}", hash(&state.other));
            slots.push(new(shown.into(), node, SlotKind::Frame, Some(node)));
        } else if let Some(name) = picture_name(node) {
            let kind = if node.has("alt") || node.has("aria-label") || kind != SlotKind::Text {
                kind
            } else {
                SlotKind::Picture
            };
            slots.push(new(name.into(), node, kind, control));
        } else {
            owner = owner.or(kind_inside(node).map(|kind| (node, kind)));
        }
    }
    // A picture that loads late changes its address, so that counts only where nothing else does.
    if slots.iter().any(|slot| slot.kind != SlotKind::Face && slot.has_words()) {
        slots.retain(|slot| slot.kind != SlotKind::Picture);
    }
    slots
}
