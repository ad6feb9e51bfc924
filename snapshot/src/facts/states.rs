//! Reads the states that Chrome's tree leaves out or gets wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use super::found::DomStates;
use crate::dom::table::DomNode;

const MAX_ERROR_LENGTH: usize = 500;
const MAX_SPAN: usize = 1000;
const MAX_WORD_BYTES: usize = 40;

pub(super) fn may_have_states(node: DomNode<'_>) -> bool {
    let is_state = |name: &str| {
        matches!(
            name.strip_prefix("aria-"),
            Some(
                "current"
                    | "sort"
                    | "haspopup"
                    | "valuetext"
                    | "readonly"
                    | "required"
                    | "placeholder"
                    | "invalid"
                    | "rowcount"
                    | "rowindex"
                    | "labelledby"
                    | "rowspan"
                    | "colspan"
            )
        ) || matches!(name, "rowspan" | "colspan")
    };
    node.field().is_some()
        || node.role() == "spinbutton"
        || (node.has("aria-checked") && is_cell(node))
        || node.element().attribute_names().any(is_state)
}

pub(super) fn is_cell(node: DomNode<'_>) -> bool {
    matches!(node.role(), "cell" | "gridcell") || (node.tag() == "td" && node.role().is_empty())
}

/// A `rowspan` ends with its section, which is where 0 takes it.
fn row_span_of(cell: DomNode<'_>) -> Option<u32> {
    let Some(given) = integer(cell, "rowspan") else { return count(cell, "aria-rowspan") };
    let rows = std::iter::successors(cell.parent(), |row| row.next_element());
    let wanted =
        usize::try_from(given).ok().map(|given| if given == 0 { MAX_SPAN } else { given })?;
    rows.filter(|row| row.style().is_drawn).take(wanted.min(MAX_SPAN)).count().try_into().ok()
}

/// Some show a word, such as "PM", for their number.
fn spin_word(node: DomNode<'_>) -> Option<String> {
    let is_custom =
        node.role() == "spinbutton" && node.has("aria-valuenow") && node.field().is_none();
    let is_a_word =
        |text: &String| text.contains(char::is_alphabetic) && text.len() < MAX_WORD_BYTES;
    is_custom.then(|| node.visible_text(MAX_WORD_BYTES)).filter(is_a_word)
}

fn token(node: DomNode<'_>, name: &str) -> Option<String> {
    let value = node.attribute(name)?.trim().to_lowercase();
    (!matches!(&*value, "" | "false" | "undefined")).then_some(value)
}

/// The number that an attribute starts with.
pub(super) fn integer(node: DomNode<'_>, name: &str) -> Option<i32> {
    let value = node.attribute(name)?.trim_start();
    let digits = value.strip_prefix(['-', '+']).unwrap_or(value);
    let rest = digits.trim_start_matches(|character: char| character.is_ascii_digit());
    value[..value.len() - rest.len()].parse().ok()
}

fn count(node: DomNode<'_>, name: &str) -> Option<u32> {
    integer(node, name)?.try_into().ok().filter(|count| *count > 0)
}

fn looks_like_an_error(node: DomNode<'_>) -> bool {
    let is_named_so = |name: &str| {
        let value = node.attribute(name).unwrap_or_default().to_ascii_lowercase();
        ["error", "invalid", "danger"].iter().any(|word| value.contains(word))
    };
    node.role() == "alert" || node.has("aria-live") || is_named_so("id") || is_named_so("class")
}

/// What the page says is wrong with a field, or else what Chrome would say in its bubble.
fn error_of(node: DomNode<'_>) -> Option<String> {
    let rejection = node.field().and_then(|field| field.rejection.clone());
    if rejection.is_none() && token(node, "aria-invalid").is_none() {
        return None;
    }
    let mut messages = Vec::from_iter(node.linked("aria-errormessage"));
    if node.links("aria-errormessage").next().is_none() {
        messages.extend(node.linked("aria-describedby").filter(|one| looks_like_an_error(*one)));
    }
    let texts = Vec::from_iter(messages.iter().map(|one| one.visible_text(MAX_ERROR_LENGTH)));
    let shown = texts.join(" ").trim().to_owned();
    Some(if shown.is_empty() { rejection.unwrap_or_default() } else { shown })
}

/// Chrome says 0 for a spin button that has no value.
fn spin_value(node: DomNode<'_>) -> Option<String> {
    match node.input_type() {
        "" => node
            .attribute("aria-valuenow")
            .is_none_or(|now| now.trim().is_empty())
            .then(String::new),
        "password" => None,
        _ => Some(node.field()?.value.clone()),
    }
}

/// A row's index is shown only where its grid draws some of its rows.
fn row_index_of(row: DomNode<'_>, partly_drawn: &mut FxHashMap<usize, bool>) -> Option<u32> {
    let index = count(row, "aria-rowindex").filter(|_| row.tag() == "tr" || row.role() == "row")?;
    let grid = row.lineage().find(|grid| grid.has("aria-rowcount"))?;
    let is_partly_drawn = *partly_drawn.entry(grid.position()).or_insert_with(|| {
        let drawn: FxHashSet<&str> =
            grid.descendants().filter_map(|inner| inner.attribute("aria-rowindex")).collect();
        count(grid, "aria-rowcount").is_none_or(|all| drawn.len() < all as usize)
    });
    is_partly_drawn.then_some(index)
}

fn is_disabled_option(node: DomNode<'_>) -> bool {
    let is_in_disabled_group =
        || node.ancestors().any(|it| it.tag() == "optgroup" && it.has("disabled"));
    node.tag() == "option"
        && (node.has("disabled")
            || node.attribute("aria-disabled") == Some("true")
            || is_in_disabled_group())
}

/// `partly_drawn` is what this pass knows of each grid.
pub(super) fn of(
    node: DomNode<'_>,
    partly_drawn: &mut FxHashMap<usize, bool>,
) -> Option<DomStates> {
    let is_field = node.field().is_some();
    let takes_text = (is_field && node.tag() == "textarea")
        || !matches!(
            node.input_type(),
            "" | "checkbox"
                | "radio"
                | "range"
                | "color"
                | "file"
                | "button"
                | "submit"
                | "reset"
                | "image"
        );
    let is_true = |name: &str| token(node, name).as_deref() == Some("true");
    let text = |name: &str| node.attribute(name).filter(|text| !text.is_empty()).map(str::to_owned);
    let error = error_of(node);
    let states = DomStates {
        readonly: (takes_text && node.has("readonly")) || is_true("aria-readonly"),
        required: (is_field && node.has("required")) || is_true("aria-required"),
        invalid: error.is_some(),
        active_descendant: false,
        error: error.filter(|error| !error.is_empty()),
        current: token(node, "aria-current"),
        sort: token(node, "aria-sort"),
        popup: token(node, "aria-haspopup"),
        placeholder: text("placeholder")
            .filter(|_| takes_text)
            .or_else(|| text("aria-placeholder")),
        value: (node.role() == "spinbutton").then(|| spin_value(node)).flatten(),
        value_text: text("aria-valuetext")
            .filter(|_| node.input_type() != "password")
            .or_else(|| spin_word(node)),
        row_count: count(node, "aria-rowcount"),
        row_index: row_index_of(node, partly_drawn),
        row_span: row_span_of(node).filter(|span| *span > 1),
        column_span: count(node, "colspan")
            .or(count(node, "aria-colspan"))
            .filter(|span| *span > 1),
        checked: is_cell(node) && is_true("aria-checked"),
        format: None,
        disabled_options: (is_field && node.tag() == "select").then(|| {
            node.descendants().filter(|inner| is_disabled_option(*inner)).map(DomNode::id).collect()
        }),
    };
    (states != DomStates::default()).then_some(states)
}
