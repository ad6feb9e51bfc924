//! The rows of one list, and which of them have come to stand for another item.

use rustc_hash::{FxHashMap, FxHashSet};

use super::row_marks::{marks_of, split_measures};
use crate::dom::table::DomNode;
use crate::dom::text::start_of;
use crate::model::Id;

const MAX_TEXTS: usize = 12;
const MAX_TEXT_CHARS: usize = 200;
const MAX_NODES: usize = 200;
/// A larger child is a part of the page, and no row.
const MAX_ROW_ELEMENTS: usize = 500;
const ID_ATTRIBUTES: [&str; 5] = ["id", "data-id", "data-key", "data-row-key", "row-id"];

/// A row as it was seen at one time.
#[derive(Clone)]
pub(super) struct Row {
    node: Id,
    texts: Vec<String>,
    /// What the page calls it.
    name: String,
    /// Its index, and where its style puts it.
    place: (usize, String),
    tag: Box<str>,
    classes: Box<str>,
    /// Its role, and its first child's tag.
    shape: String,
}

/// The first texts in a row, with those that touch joined.
fn texts_of(row: DomNode<'_>) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    let mut skipped = None;
    let mut last_text: Option<DomNode<'_>> = None;
    for node in row.subtree().take(MAX_NODES) {
        if skipped.is_some_and(|top: DomNode<'_>| top.contains(node)) {
            continue;
        }
        if node.has("hidden") || node.tag() == "select" {
            skipped = Some(node);
            continue;
        }
        let is_typed = matches!(node.input_type(), "text" | "email" | "url" | "tel");
        let text = node.field().filter(|_| is_typed).map_or(node.text(), |field| &field.value);
        let text = start_of(text, MAX_TEXT_CHARS);
        let touches =
            !node.is_element() && last_text.is_some_and(|it| it.next_sibling() == Some(node));
        let is_said = !text.trim().is_empty();
        let is_full = texts.len() == MAX_TEXTS;
        match texts.last_mut() {
            Some(last) if touches => last.push_str(text),
            _ if is_said && is_full => break,
            _ => texts.extend(is_said.then(|| text.to_owned())),
        }
        last_text = Some(node).filter(|_| !node.is_element() && (touches || is_said));
    }
    texts
}

/// A row that is hidden stays as it was `before`.
pub(super) fn read_rows(list: DomNode<'_>, tags: &[Box<str>], before: &[Row]) -> Vec<Row> {
    let is_row = |child: &DomNode<'_>| {
        let mut elements = child.descendants().filter(|inner| inner.is_element());
        tags.iter().any(|tag| &**tag == child.tag()) && elements.nth(MAX_ROW_ELEMENTS).is_none()
    };
    let hidden = std::cell::OnceCell::new();
    let read = |(index, row): (usize, DomNode<'_>)| {
        if !row.style().is_drawn {
            return hidden
                .get_or_init(|| FxHashMap::from_iter(before.iter().map(|it| (it.node, it))))
                .get(&row.id())
                .copied()
                .cloned();
        }
        let declarations = row.attribute("style").unwrap_or_default().split(';');
        let places =
            |it: &&str| ["top:", "left:", "transform:"].iter().any(|name| it.contains(name));
        Some(Row {
            node: row.id(),
            texts: texts_of(row),
            name: ID_ATTRIBUTES.map(|name| row.attribute(name).unwrap_or_default()).join(","),
            place: (index, declarations.filter(places).collect()),
            tag: row.tag().into(),
            classes: row.attribute("class").unwrap_or_default().into(),
            shape: [row.role(), row.child_elements().next().map_or("", DomNode::tag)].join(" "),
        })
    };
    list.children().filter(is_row).enumerate().filter_map(read).collect()
}

impl Row {
    fn is_list_item(&self) -> bool {
        matches!(&*self.tag, "li" | "tr")
    }

    /// Whether two siblings are made alike, as rows are and a header and a body are not.
    fn is_like(&self, other: &Self) -> bool {
        let is_shared = |class: &str| other.classes.split_whitespace().any(|it| it == class);
        let is_classless = self.classes.trim().is_empty() && other.classes.trim().is_empty();
        self.node == other.node
            || (self.tag == other.tag
                && (self.is_list_item()
                    || self.classes.split_whitespace().any(is_shared)
                    || (is_classless && self.shape == other.shape)))
    }
}

/// The mark of each row that has one.
fn own_marks(rows: &[&Row]) -> FxHashMap<Id, String> {
    let marked = Vec::from_iter(rows.iter().map(|row| (row.node, marks_of(&row.texts))));
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for mark in marked.iter().flat_map(|(_, marks)| marks) {
        *counts.entry(mark).or_default() += 1;
    }
    let own = |marks: &[String]| marks.iter().find(|mark| counts[mark.as_str()] == 1).cloned();
    marked.iter().filter_map(|(node, marks)| Some((*node, own(marks)?))).collect()
}

pub(super) fn mark_of(rows: &[Row], node: Id) -> Option<String> {
    let row = rows.iter().find(|row| row.node == node)?;
    let alike = Vec::from_iter(rows.iter().filter(|other| other.is_like(row)));
    own_marks(&alike).remove(&node).filter(|_| alike.len() > 1 || row.is_list_item())
}

fn reused_among(before: &[&Row], now: &FxHashMap<Id, &Row>) -> Vec<Id> {
    let own = own_marks(before);
    let changed = before.iter().filter_map(|then| {
        let row = *now.get(&then.node).filter(|row| row.texts != then.texts)?;
        let marks = marks_of(&row.texts);
        let lost = own.get(&then.node).filter(|mark| !marks.contains(mark));
        Some((then, row, marks, lost))
    });
    let changed = Vec::from_iter(changed);
    let all_lost: FxHashSet<&String> = changed.iter().filter_map(|(.., lost)| *lost).collect();
    let has_shrunk = before.iter().any(|then| !now.contains_key(&then.node));
    let reused = changed.iter().filter(|(then, row, marks, lost)| {
        row.name != then.name
            || all_lost.len() > 1
            || (lost.is_some() && (has_shrunk || row.place != then.place))
            || marks.iter().any(|mark| all_lost.contains(mark))
    });
    reused.map(|(then, ..)| then.node).collect()
}

/// A list's only row has no others to be told from. It is another when none of its name is left.
fn is_replaced(then: &Row, now: &Row) -> bool {
    let words_of = |text: &str| -> Vec<String> {
        let (rest, _) = split_measures(text);
        let words = rest.split(|character: char| !character.is_alphabetic());
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let name = words_of(then.texts.first().map_or("", |text| text));
    let words = words_of(&now.texts.join(" "));
    then.is_list_item() && !name.is_empty() && !name.iter().any(|word| words.contains(word))
}

pub(super) fn find_reused(before: &[Row], now: &[Row]) -> Vec<Id> {
    let now: FxHashMap<Id, &Row> = now.iter().map(|row| (row.node, row)).collect();
    let changed = before.iter().filter_map(|then| Some((then, *now.get(&then.node)?)));
    let mut changed = Vec::from_iter(changed.filter(|(then, row)| then.texts != row.texts));
    let mut reused = Vec::new();
    while let Some(&(model, row)) = changed.first() {
        match &Vec::from_iter(before.iter().filter(|other| other.is_like(model)))[..] {
            [_] => reused.extend(is_replaced(model, row).then_some(row.node)),
            alike => reused.extend(reused_among(alike, &now)),
        }
        changed.retain(|(other, _)| !other.is_like(model));
    }
    reused
}
