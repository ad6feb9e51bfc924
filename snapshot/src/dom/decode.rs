//! Decodes what `js/collect.js` sent.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Key;
use super::geometry::Answer;
use super::row::{Element, HiddenContents, Row};
use super::state::{DocumentState, ElementState};
use super::style::Style;
use super::update::{Update, UpdatedRow};
use crate::model::Id;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Collected {
    /// How many elements the document has, if that is over the limit. Nothing else is sent then.
    pub(crate) too_many: Option<usize>,
    /// The document has content that Chrome skips while it is off screen.
    pub(crate) is_lazy: bool,
    /// It has looked for generated content on every element.
    pub(crate) is_thorough: bool,
    /// How many texts the page has added since the last walk, unless it has added an element too.
    pub(crate) added_texts: Option<f64>,
    /// `None` where the script saw no reason to walk.
    pub(crate) rows: Option<WireRows>,
    pub(crate) answers: Vec<Answer>,
    pub(crate) passed_alerts: Vec<String>,
}

/// Each number that stands for a string is an index into `strings`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WireRows {
    strings: Vec<Arc<str>>,
    /// A key and a text, in turn.
    texts: Vec<u32>,
    elements: Vec<WireElement>,
    document: DocumentState,
    walk_count: u64,
}

/// The key, the tag, the style, the attributes' names and values in turn, and the children.
#[derive(Deserialize)]
struct WireElement(Key, u32, u32, Vec<u32>, Vec<Key>, Option<Rare>);

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Rare {
    hidden: Option<Hidden>,
    state: Option<Box<ElementState>>,
    touched: Vec<String>,
    is_svg: bool,
}

#[derive(Deserialize)]
struct Hidden {
    text: Arc<str>,
    #[serde(flatten)]
    contents: HiddenContents,
}

impl WireRows {
    /// `ids` are the backend ids of the rows that are new.
    pub(crate) fn decode(self, ids: &FxHashMap<Key, Id>) -> Update {
        let string = |at: u32| self.strings.get(at as usize).cloned().unwrap_or_default();
        let row = |key: Key, text: Arc<str>| Row {
            key,
            id: ids.get(&key).copied().unwrap_or_default(),
            text,
            ..Row::default()
        };
        let mut styles: FxHashMap<u32, Arc<Style>> = FxHashMap::default();
        let mut rows = FxHashMap::default();
        rows.reserve(self.texts.len() / 2 + self.elements.len());
        for &[key, text] in self.texts.as_chunks().0 {
            let row = row(key, string(text));
            rows.insert(key, UpdatedRow { row, children: Vec::new(), touched: Vec::new() });
        }
        for WireElement(key, tag, style, attributes, children, rare) in self.elements {
            let rare = rare.unwrap_or_default();
            let pairs = attributes.as_chunks().0.iter();
            let pairs = pairs.map(|&[name, value]| (string(name), string(value)));
            let (text, hidden) = rare.hidden.map(|it| (it.text, it.contents)).unwrap_or_default();
            let style = styles.entry(style).or_insert_with(|| Style::parse(&string(style)).into());
            let element = Element {
                style: style.clone(),
                state: rare.state,
                hidden,
                is_svg: rare.is_svg,
                ..Element::new(string(tag), pairs.collect())
            };
            let row = Row { element: Some(element.into()), ..row(key, text) };
            rows.insert(key, UpdatedRow { row, children, touched: rare.touched });
        }
        Update { rows, document: self.document, walk_count: self.walk_count }
    }
}
