//! Reads the JSON form back. A file is trusted no more than a page is.

use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::details::{CURRENT_KINDS, Details, POPUPS, SORT_ORDERS, one_of};
use super::escape::{must_escape, quote};
use super::json::{FLAGS, VERSION};
use super::legacy_json;
use super::line::{Key, Line, Markup, Seam};
use super::snapshot::Tree;
use super::state::States;
use crate::{Rect, Ref, Role, Snapshot, Source, State, Timing};

#[derive(Deserialize)]
struct Page {
    version: Option<u32>,
    url: String,
    title: String,
    source: String,
    #[serde(default)]
    notes: Vec<String>,
    next: Option<Ref>,
    markdown: Option<String>,
    nodes: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    role: Role,
    name: Option<Arc<str>>,
    text: Option<Arc<str>>,
    #[serde(rename = "ref")]
    reference: Option<Ref>,
    #[serde(default)]
    states: Vec<State>,
    #[serde(default)]
    level: u8,
    url: Option<Arc<str>>,
    hint: Option<Arc<str>>,
    description: Option<Arc<str>>,
    placeholder: Option<Arc<str>>,
    error_message: Option<Arc<str>>,
    current: Option<String>,
    sort: Option<String>,
    popup: Option<String>,
    min: Option<f64>,
    max: Option<f64>,
    value_now: Option<f64>,
    row_count: Option<u32>,
    row_index: Option<u32>,
    row_span: Option<u32>,
    column_span: Option<u32>,
    format: Option<Arc<str>>,
    #[serde(rename = "box")]
    rect: Option<Rect>,
    depth: u32,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    seam: Seam,
    markup: Option<Arc<Markup>>,
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Page::deserialize(source)?.into_snapshot().map_err(D::Error::custom)
    }
}

impl Page {
    fn into_snapshot(self) -> Result<Snapshot, String> {
        if let Some(version) = self.version.filter(|version| *version > VERSION) {
            return Err(format!("the snapshot has format {version}; a later release reads that"));
        }
        if self.notes.iter().any(|note| note.contains(must_escape)) {
            return Err("a note holds a control character".to_owned());
        }
        let mut lines: Vec<Line> = Vec::with_capacity(self.nodes.len());
        for (index, entry) in self.nodes.into_iter().enumerate() {
            let deepest = lines.last().map_or(0, |line| line.depth + 1);
            let line = entry.into_line(index, deepest);
            lines.push(line.map_err(|cause| format!("nodes[{index}]: {cause}"))?);
        }
        if self.version.is_none() {
            legacy_json::add_missing_facts(&mut lines);
        }
        let sources = [Source::Full, Source::Live, Source::Partial];
        let source = sources.into_iter().find(|source| source.as_str() == self.source);
        let tree = Tree {
            url: self.url,
            title: self.title,
            lines,
            notes: self.notes,
            next: self.next,
            is_markdown: self.markdown.is_some(),
            ..Tree::default()
        };
        Ok(Snapshot {
            tree: Arc::new(tree),
            source: source.ok_or_else(|| format!("{} is not a source", quote(&self.source)))?,
            timing: Timing::default(),
        })
    }
}

impl Entry {
    fn into_line(self, index: usize, deepest: u32) -> Result<Line, String> {
        if self.depth > deepest {
            return Err(format!("its depth is {}, where at most {deepest} can follow", self.depth));
        }
        let is_unsafe = |character: char| !character.is_alphanumeric() && character != '-';
        if self.hint.as_deref().is_some_and(|hint| hint.contains(is_unsafe)) {
            return Err("its hint holds more than letters, digits and hyphens".to_owned());
        }
        if self.markup.as_ref().is_some_and(|markup| !markup.white_space.trim().is_empty()) {
            return Err("its white space holds text".to_owned());
        }
        let mut states = States::default();
        self.states.into_iter().for_each(|state| states.add(state));
        states.add_if(self.reference.is_some(), States::SHOW_REF);
        for (name, flag) in FLAGS {
            states.add_if(self.flags.iter().any(|given| given == name), flag);
        }
        let details = Details {
            description: self.description,
            placeholder: self.placeholder,
            error_message: self.error_message,
            current: known_word(&CURRENT_KINDS, self.current)?,
            sort: known_word(&SORT_ORDERS, self.sort)?,
            popup: known_word(&POPUPS, self.popup)?,
            min: self.min,
            max: self.max,
            value_now: self.value_now,
            row_count: self.row_count,
            row_index: self.row_index,
            row_span: self.row_span,
            column_span: self.column_span,
            format: self.format,
        };
        Ok(Line {
            dom: 0,
            depth: self.depth,
            key: Key::default(),
            reference: Ref::stored(self.reference, index),
            role: self.role,
            states,
            level: self.level,
            name: self.name,
            text: self.text,
            url: self.url,
            hint: self.hint,
            rect: self.rect,
            details: (details != *Details::NONE).then(|| details.into()),
            seam: self.seam,
            markup: self.markup,
            binding: None,
        })
    }
}

fn known_word(
    known: &[&'static str],
    word: Option<String>,
) -> Result<Option<&'static str>, String> {
    let find = |word: String| {
        one_of(known, &word)
            .ok_or_else(|| format!("{} is none of {}", quote(&word), known.join(", ")))
    };
    word.map(find).transpose()
}
