//! Decides which `aria-hidden` regions a person sees and needs, and lists what is drawn in them.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aria::Namer;
use super::labels::Labels;
use super::stand_ins;
use super::visibility::Sight;
use crate::ax::StandIn;
use crate::dom::geometry::{Area, Aspect, Geometry};
use crate::dom::listeners::Hears;
use crate::dom::table::DomNode;
use crate::dom::text::{has_words, start_of, words};
use crate::model::Id;

const MAX_STAND_INS: usize = 50_000;
/// How far up, and through how much text, a twin is looked for.
const TWIN_LEVELS: usize = 4;
const MAX_TWIN_LENGTH: usize = 5000;
/// In an element with more text than this, only the nearest neighbours can hold a twin.
const MAX_SEARCHED_WHOLE: usize = 600;
const NEIGHBOURS: usize = 2;

pub(super) struct HiddenRegions<'a> {
    sight: Sight<'a>,
    labels: &'a Labels<'a>,
    listening: &'a FxHashMap<Id, Hears>,
    /// What keeps the rest of the page out of use: a modal dialog, or a box over the whole viewport.
    barriers: OnceCell<Vec<DomNode<'a>>>,
}

fn is_field_or_frame(node: DomNode<'_>) -> bool {
    matches!(node.tag(), "input" | "select" | "textarea" | "iframe")
}

/// A box that is ticked, and is not merely the picture on another control.
fn is_toggle(node: DomNode<'_>) -> bool {
    let is_operated = |it: DomNode<'_>| it.tag() == "label" || super::clickable::is_control(it);
    matches!(node.role(), "checkbox" | "radio" | "switch") && !node.ancestors().any(is_operated)
}

fn is_fixed(node: &DomNode<'_>) -> bool {
    &*node.style().position == "fixed"
}

impl<'a> HiddenRegions<'a> {
    pub(super) fn new(
        geometry: &'a Geometry<'a>,
        labels: &'a Labels<'a>,
        listening: &'a FxHashMap<Id, Hears>,
    ) -> Self {
        Self { sight: Sight(geometry), labels, listening, barriers: OnceCell::new() }
    }

    /// What to show of a region, or `None` if it is unseen, behind a modal, an icon or a twin.
    pub(super) fn read(&self, region: DomNode<'a>) -> Option<Vec<StandIn>> {
        let speaks = |node: DomNode<'_>| {
            node.parent().is_some_and(|parent| parent.style().is_drawn)
                && (is_field_or_frame(node)
                    || is_toggle(node)
                    || (!node.is_element() && has_words(node.text())))
        };
        region.subtree().find(|node| speaks(*node))?;
        let list = self.list_drawn(region, self.sight.clip_around(region)?);
        let texts = list.iter().filter(|(node, it)| !node.is_element() && has_words(&it.name));
        let texts = Vec::from_iter(texts);
        let field = list.iter().find(|(node, it)| {
            it.role != "generic" && (is_field_or_frame(*node) || is_toggle(*node))
        });
        let (sample, _) = texts.first().copied().or(field)?;
        let letters = texts.iter().flat_map(|(_, text)| words(&text.name)).collect::<String>();
        // The questions about barriers come first, in case the answers so far unmake a twin.
        let is_left_out = self.is_behind_modal(region, *sample)
            || (field.is_none() && is_twin(region, &letters.to_lowercase()));
        (!is_left_out).then(|| list.into_iter().map(|(_, stand_in)| stand_in).collect())
    }

    /// Lists what is drawn in a region, parents first, but for regions inside it.
    fn list_drawn(&self, region: DomNode<'a>, clip: Area) -> Vec<(DomNode<'a>, StandIn)> {
        let Self { sight, labels, .. } = self;
        let namer = Namer { labels, geometry: sight.0 };
        let mut list = Vec::new();
        // An element with no room of its own is in sight if something inside it is.
        let mut boxless = FxHashSet::default();
        let mut stack = vec![(region, 0, clip)];
        while let Some((node, parent, clip)) = stack.pop().filter(|_| list.len() < MAX_STAND_INS) {
            if !node.is_element() {
                let is_seen = |_: &StandIn| {
                    node.parent().is_some_and(|holder| sight.draws_words(holder))
                        && (node.text().trim().is_empty() || sight.is_in_sight(node, clip))
                };
                let holder = node.parent().unwrap_or(node);
                let [_, transform] = sight.0.words(holder, Aspect::Font);
                let text = stand_ins::for_text(node, parent, transform);
                list.extend(text.filter(is_seen).map(|it| (node, it)));
                continue;
            }
            let is_apart = (node != region && node.is_aria_hidden()) || node.has("inert");
            let is_read = node.style().is_drawn && !is_apart;
            let Some(clips) = is_read.then(|| sight.clips_of(node, clip)).flatten() else {
                continue;
            };
            let index = list.len();
            let hears_clicks = self.listening.get(&node.id()).is_some_and(|it| it.clicks);
            let stand_in = stand_ins::for_element(node, parent, namer, hears_clicks);
            let is_visible = node.style().is_visible;
            let is_seen = stand_in.role == "LineBreak"
                || (is_visible && !stand_in.is_wrapper() && sight.is_in_sight(node, clips.own));
            if !is_seen {
                boxless.insert(index);
            }
            list.push((node, if is_visible { stand_in } else { stand_ins::wrapper(node, parent) }));
            if node.tag() == "select" && is_seen {
                let options = node.descendants().filter(|inner| inner.tag() == "option");
                list.extend(
                    options.map(|it| (it, stand_ins::for_element(it, index, namer, false))),
                );
            }
            if !is_field_or_frame(node) {
                let start = stack.len();
                stack.extend(node.children().map(|child| (child, index, clips.inner)));
                stack[start..].reverse();
            }
        }
        for (index, (node, stand_in)) in list.iter_mut().enumerate().rev() {
            if !boxless.contains(&index) {
                if node.is_element() || has_words(&stand_in.name) {
                    boxless.remove(&stand_in.parent);
                }
            } else if !stand_in.is_wrapper() {
                *stand_in = stand_ins::wrapper(*node, stand_in.parent);
            }
        }
        list
    }

    fn find_barriers(&self, root: DomNode<'a>) -> Vec<DomNode<'a>> {
        let sight = self.sight;
        let is_open_modal = |node: &DomNode<'_>| {
            (node.attribute("aria-modal") == Some("true")
                || node.state().is_some_and(|it| it.is_modal))
                && node.style().is_visible
                && !node.lineage().any(DomNode::is_aria_hidden)
                && sight.is_seen_at_all(*node)
        };
        let [_, _, width, height] = sight.viewport(root);
        let fills_viewport = |node: &DomNode<'_>| {
            sight
                .0
                .area(*node)
                .is_some_and(|it| it.width() >= width * 0.9 && it.height() >= height * 0.9)
        };
        let covers = Vec::from_iter(root.subtree().filter(is_fixed).filter(fills_viewport));
        let on_top = root.subtree().any(|it| is_fixed(&it)).then(|| sight.top(root, Aspect::Cover));
        let cover =
            covers.into_iter().find(|it| on_top.flatten().is_some_and(|top| it.contains(top)));
        root.subtree().rfind(is_open_modal).into_iter().chain(cover).collect()
    }

    /// `sample` is something that is drawn in the region.
    fn is_behind_modal(&self, region: DomNode<'a>, sample: DomNode<'_>) -> bool {
        let body = region.ancestors().find(|node| node.tag() == "body");
        if body.is_some_and(|body| self.sight.ignores_pointer(body))
            && self.sight.ignores_pointer(region)
        {
            return true;
        }
        // A banner may float over the barrier in its turn.
        let floats = sample.lineage().any(|node| is_fixed(&node));
        let is_on_top =
            floats && self.sight.top(sample, Aspect::Top).is_some_and(|top| region.contains(top));
        let root = || region.lineage().last().unwrap_or(region);
        let barriers = self.barriers.get_or_init(|| self.find_barriers(root()));
        !is_on_top && barriers.iter().any(|it| !it.contains(region) && !region.contains(*it))
    }
}

/// Whether some words in a row of `text` spell `letters`.
fn spells(text: &str, letters: &str) -> bool {
    let text = text.to_lowercase();
    let all = Vec::from_iter(words(&text));
    (0..all.len()).any(|start| {
        let rests = all[start..].iter().scan(letters, |rest, word| {
            *rest = rest.strip_prefix(word)?;
            Some(*rest)
        });
        rests.into_iter().any(str::is_empty)
    })
}

/// What Chrome's tree shows for an element, where that is not its contents.
fn exposed_text(node: DomNode<'_>) -> Option<Cow<'_, str>> {
    if node.is_aria_hidden() {
        return Some("".into());
    }
    matches!(node.tag(), "input" | "select" | "textarea" | "img" | "svg").then(|| {
        let names =
            ["aria-label", "alt", "placeholder"].map(|it| node.attribute(it).unwrap_or_default());
        format!(" {} {} ", names.join(" "), node.field().map_or("", |field| &field.value)).into()
    })
}

/// What Chrome's tree shows around a node, in its parent.
fn exposed_around(node: DomNode<'_>, limit: usize) -> String {
    let is_part = |part: &DomNode<'_>| part.is_element() || !part.text().trim().is_empty();
    let before = std::iter::successors(node.previous_sibling(), |it| it.previous_sibling());
    let after = std::iter::successors(Some(node), |it| it.next_sibling());
    let mut parts = Vec::from_iter(before.filter(is_part).take(NEIGHBOURS));
    parts.reverse();
    parts.extend(after.filter(is_part).take(1 + NEIGHBOURS));
    let texts = parts.into_iter().map(|part| match exposed_text(part) {
        Some(text) => text,
        None if part.is_element() => part.visible_text_with(limit, exposed_text, |_| None).into(),
        None => start_of(part.text(), limit).into(),
    });
    texts.collect::<Vec<_>>().join(" ")
}

/// Whether the tree says the same nearby, as it does for a price that is also spelt out.
fn is_twin(region: DomNode<'_>, letters: &str) -> bool {
    // A formula is drawn as HTML, beside its MathML.
    let is_math = |node: DomNode<'_>| node.tag() == "math";
    if region.previous_element().is_some_and(|it| is_math(it) || it.children().any(is_math)) {
        return true;
    }
    let letters_of = |text: &str| words(text).collect::<String>().to_lowercase();
    for (child, ancestor) in region.lineage().zip(region.ancestors()).take(TWIN_LEVELS) {
        let label = ancestor.attribute("aria-label").or(ancestor.attribute("aria-valuetext"));
        if letters_of(label.unwrap_or_default()).contains(letters) {
            return true;
        }
        let most = MAX_SEARCHED_WHOLE + letters.len();
        if ancestor.whole_text(most + 1).len() > most {
            let limit = (letters.len() * 2 + MAX_SEARCHED_WHOLE / 2).min(MAX_TWIN_LENGTH);
            return spells(&exposed_around(child, limit), letters);
        }
        let shown = ancestor.visible_text_with(MAX_TWIN_LENGTH, exposed_text, |_| None);
        if letters_of(&shown).len() >= letters.len() {
            return spells(&shown, letters);
        }
    }
    false
}
