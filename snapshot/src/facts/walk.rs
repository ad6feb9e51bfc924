//! Goes through what is drawn, and has each rule look at each node.

use std::borrow::Cow;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aria_hidden::HiddenRegions;
use super::clickable::{self, Signs};
use super::context::Context;
use super::found::DomFacts;
use super::hints::{hint_of, picture_in};
use super::labels::Labels;
use super::scripts::{self, Marks};
use super::spacing::{Gap, SeamFinder};
use super::{format, lines, order, partial, stand_ins, states, unseen};
use crate::dom::geometry::{Answers, Geometry, Question};
use crate::dom::listeners::Hears;
use crate::dom::style::{Look, Overflow};
use crate::dom::table::DomNode;
use crate::dom::table::Table;
use crate::model::Id;
use crate::model::line::Seam;

const MAX_NAME_LENGTH: usize = 1000;

/// All that a pass over a table gives.
#[derive(Default)]
pub(crate) struct Findings {
    /// In drawn order.
    pub(crate) facts: Vec<DomFacts>,
    /// The positions of what can be acted on, in order.
    pub(crate) controls: Vec<usize>,
    /// What the rules asked, answered or not.
    pub(crate) questions: Vec<Question>,
}

struct Walk<'a> {
    listening: &'a FxHashMap<Id, Hears>,
    geometry: &'a Geometry<'a>,
    labels: &'a Labels<'a>,
    regions: HiddenRegions<'a>,
    seams: SeamFinder<'a>,
    facts: Vec<DomFacts>,
    /// The index of each position's facts.
    indexes: FxHashMap<usize, usize>,
    /// The positions that an ancestor listens for.
    items: FxHashSet<usize>,
    /// Those that have a seam inside.
    with_seams: FxHashSet<usize>,
    partly_drawn_grids: FxHashMap<usize, bool>,
    /// The elements that another may name.
    labelled: Vec<DomNode<'a>>,
    controls: Vec<usize>,
    modal: Option<DomNode<'a>>,
}

pub(crate) fn find(table: &Table, listening: &FxHashMap<Id, Hears>, answers: &Answers) -> Findings {
    let (geometry, labels) = (Geometry::new(answers), Labels::of(table));
    let mut walk = Walk {
        listening,
        geometry: &geometry,
        labels: &labels,
        regions: HiddenRegions::new(&geometry, &labels, listening),
        seams: SeamFinder::new(&geometry),
        facts: Vec::new(),
        indexes: FxHashMap::default(),
        items: FxHashSet::default(),
        with_seams: FxHashSet::default(),
        partly_drawn_grids: FxHashMap::default(),
        labelled: Vec::new(),
        controls: Vec::new(),
        modal: None,
    };
    let mut stack = Vec::from_iter(table.root().map(|root| (root, Context::default())));
    while let Some((node, context)) = stack.pop() {
        if !node.is_element() {
            walk.visit_text(node, &context);
        } else if let Some(inner) = walk.enter(node, context) {
            let start = stack.len();
            match walk.sorted_children(node, &inner) {
                Some(sorted) => stack.extend(sorted.into_iter().map(|child| (child, inner))),
                None => stack.extend(node.children().map(|child| (child, inner))),
            }
            stack[start..].reverse();
        }
    }
    walk.add_spaced_names();
    let focus = table.get(table.document.focus);
    let active = focus.and_then(|focus| focus.linked("aria-activedescendant").next());
    if let Some(active) = active.filter(|active| active.style().is_drawn) {
        walk.of(active).states.get_or_insert_default().active_descendant = true;
    }
    let Walk { mut facts, mut controls, modal, .. } = walk;
    controls.sort_unstable();
    if let Some(modal) = modal {
        facts.retain(|facts| table.at(facts.position).is_some_and(|node| modal.contains(node)));
    }
    Findings { facts, controls, questions: geometry.into_questions() }
}

impl<'a> Walk<'a> {
    fn of(&mut self, node: DomNode<'_>) -> &mut DomFacts {
        let index = *self.indexes.entry(node.position()).or_insert(self.facts.len());
        if index == self.facts.len() {
            let position = node.position();
            self.facts.push(DomFacts { node: node.id(), position, ..DomFacts::default() });
        }
        &mut self.facts[index]
    }

    fn visit_text(&mut self, text: DomNode<'a>, context: &Context<'a>) {
        if context.is_out_of_reach() {
            return;
        }
        if text.is_long_text() && text.parent().is_some_and(|parent| parent.style().is_visible) {
            self.of(text).long_text = stand_ins::for_text(text, 0, "");
        }
        if (context.is_struck || context.unseen.is_some()) && !text.is_blank() {
            let facts = self.of(text);
            (facts.struck, facts.unseen) = (context.is_struck, context.unseen.is_some());
        }
        match self.seams.pass_text(text, context) {
            Some(Gap::Seam(seam)) => self.of(text).seam = Some(seam),
            Some(Gap::Sign(sign)) => self.of(text).marks.get_or_insert_default().before.push(sign),
            None => return,
        }
        self.note_seam(text);
    }

    /// Returns whether the element has a text to put them on.
    fn add_marks(&mut self, node: DomNode<'a>, Marks { before, after }: Marks) -> bool {
        let mut texts = node.descendants().filter(|it| it.is_text());
        let Some(first) = texts.next() else { return false };
        self.of(first).marks.get_or_insert_default().before.push_str(&before);
        let last = texts.next_back().unwrap_or(first);
        self.of(last).marks.get_or_insert_default().after.insert_str(0, &after);
        self.note_seam(first);
        true
    }

    fn note_seam(&mut self, text: DomNode<'a>) {
        for holder in text.ancestors() {
            if !self.with_seams.insert(holder.position()) {
                break;
            }
        }
    }

    /// Examines an element. Returns the context of its children, if they are drawn.
    fn enter(&mut self, node: DomNode<'a>, mut context: Context<'a>) -> Option<Context<'a>> {
        let style = node.style();
        if !style.is_drawn {
            self.seams.pass_unread(false);
            return None;
        }
        context.depth += 1;
        // A line is not drawn through a box that stands apart from the text.
        let takes_lines = !style.is_out_of_flow() && !style.display.starts_with("inline-");
        context.is_struck =
            ((context.is_struck && takes_lines) || style.looks(Look::Struck)) && !style.is_editable;
        let outer_block = context.block;
        context.own_box = if style.is_inline() { context.own_box } else { Some(node) };
        context.block = if style.is_block() { Some(node) } else { context.block };
        self.seams.pass_element(node);
        if node.state().is_some_and(|state| state.is_modal) {
            self.modal = Some(node);
        }
        let was_in_reach = !context.is_out_of_reach();
        context.is_inert |= node.has("inert");
        // The element itself is examined all the same, because an icon is often hidden like this.
        let is_examined = !context.is_out_of_reach() && node.tag() != "html";
        if node.is_aria_hidden() && !context.is_inert {
            let shown = self.regions.read(node);
            context.is_left_out = shown.is_none();
            if let Some(stand_ins) = shown {
                context.stands_in = true;
                self.of(node).stand_ins = stand_ins;
            }
        }
        if was_in_reach && context.is_out_of_reach() {
            self.seams.pass_unread(true);
        }
        if is_examined {
            context = self.examine(node, context);
            context.unseen = unseen::of(node, context.unseen, self.geometry);
            if context.unseen.is_some() && !node.element().is_svg {
                self.of(node).unseen = true;
            }
            for marks in scripts::marks_of(node, outer_block).into_iter().flatten() {
                if !style.is_editable && self.add_marks(node, marks) {
                    context.script = Some(node);
                }
            }
        }
        (!matches!(node.tag(), "select" | "canvas")).then_some(context)
    }

    /// Returns the context for the element's children.
    fn examine(&mut self, node: DomNode<'a>, context: Context<'a>) -> Context<'a> {
        let (tag, role, geometry) = (node.tag(), node.role(), self.geometry);
        let hears = self.listening.get(&node.id()).copied().unwrap_or_default();
        let is_control = clickable::is_control(node);
        let cursor = if is_control || context.in_control { "" } else { &node.style().cursor };
        let is_pointer = cursor == "pointer";
        let is_grab = matches!(cursor, "grab" | "grabbing" | "move" | "all-scroll" | "crosshair");
        let is_icon =
            !is_control && context.in_entry && clickable::is_entry_icon(node, hears, geometry);

        let facts = if is_control {
            clickable::examine_control(node, hears, geometry)
        } else {
            let may_scroll =
                !node.element().flows && node.style().overflow.contains(&Overflow::Scrolls);
            let signs = Signs {
                hears,
                looks_clickable: is_pointer && (!context.in_pointer || sets_pointer_itself(node)),
                looks_draggable: is_grab
                    && tag != "body"
                    && node.parent().is_none_or(|it| *it.style().cursor != *cursor),
                scrollable: may_scroll && clickable::scrolls(node, geometry),
                is_item: is_icon
                    || clickable::is_menu_entry(node)
                    || (cursor == "cell" && states::is_cell(node) && !node.holds_text())
                    || self.items.contains(&node.position()),
            };
            clickable::examine(node, signs, &mut self.items, geometry)
        };
        let acts =
            |it: &DomFacts| it.clickable || it.draggable || it.editable || it.control.is_some();
        if is_control || facts.as_ref().is_some_and(acts) {
            self.controls.push(node.position());
        }
        let scrolls = facts.as_ref().is_some_and(|it| it.scrollable);
        if let Some(facts) = facts {
            let known = self.of(node);
            let stand_ins = std::mem::take(&mut known.stand_ins);
            *known = DomFacts { node: known.node, position: known.position, stand_ins, ..facts };
        }
        if !node.style().is_inline() && partial::is_partial(node, scrolls, geometry) {
            self.of(node).partial = true;
        }
        if states::may_have_states(node) {
            self.labelled.push(node);
            if let Some(states) = states::of(node, &mut self.partly_drawn_grids) {
                self.of(node).states = Some(states.into());
            }
        }
        if clickable::starts_editor(node) && node.field().is_none() {
            self.of(node).breaks = lines::breaks_in(node);
            if let Some(format) = format::of(node) {
                self.of(node).states.get_or_insert_default().format = Some(format);
            }
        }
        if states::is_cell(node)
            && let Some(picture) = picture_in(node, geometry)
        {
            self.of(node).hint = picture;
        }
        let may_be_picture =
            (tag == "img" || tag == "svg" || role == "img") && !node.is_aria_hidden();
        if may_be_picture && !context.in_control && clickable::is_unnamed_picture(node, geometry) {
            self.of(node).picture = true;
            self.of(node).hint = hint_of(node, geometry);
        }
        if tag == "pre" {
            self.of(node).code_block = true;
        }

        let is_label = node.state().is_some_and(|state| state.control.is_some());
        let starts_control = is_control || is_label || is_icon;
        Context {
            in_pointer: is_pointer,
            in_control: context.in_control || starts_control,
            in_entry: matches!(role, "tab" | "treeitem") || (context.in_entry && !starts_control),
            in_pre: context.in_pre || tag == "pre",
            ..context
        }
    }

    fn sorted_children(
        &mut self,
        node: DomNode<'a>,
        inner: &Context<'_>,
    ) -> Option<Vec<DomNode<'a>>> {
        if node.element().flows || inner.is_out_of_reach() {
            return None;
        }
        let sorted = order::sort_rows(node, self.geometry)?;
        // Chrome leaves a mere wrapper out, and has what is inside it in its place.
        let inward = |one: &DomNode<'a>| successors(Some(*one), |it| it.child_elements().next());
        let elements = sorted.iter().filter(|one| one.is_element());
        self.of(node).rows =
            elements.flat_map(|one| inward(one).take(3)).map(|it| it.id()).collect();
        Some(sorted)
    }

    /// Chrome leaves the same spaces and marks out of a name that it takes from a label.
    fn add_spaced_names(&mut self) {
        for node in std::mem::take(&mut self.labelled) {
            let mut labels = Vec::from_iter(node.linked("aria-labelledby"));
            if node.links("aria-labelledby").next().is_none() {
                labels.extend(self.labels.for_control(node));
            }
            let texts = labels.iter().flat_map(|it| it.descendants()).filter(|it| it.is_text());
            let are_struck = texts.map(|text| {
                self.indexes.get(&text.position()).is_some_and(|at| self.facts[*at].struck)
            });
            if matches!(node.input_type(), "checkbox" | "radio")
                && are_struck.reduce(|a, b| a && b) == Some(true)
            {
                self.of(node).struck = true;
            }
            if !labels.iter().any(|label| self.with_seams.contains(&label.position())) {
                continue;
            }
            let unread = |part: DomNode<'_>| part.is_aria_hidden().then_some(Cow::Borrowed(""));
            let marks_of = |text: DomNode<'_>| {
                let facts = &self.facts[*self.indexes.get(&text.position())?];
                let Marks { before, after } = facts.marks.as_deref().cloned().unwrap_or_default();
                let space =
                    if facts.seam.is_some_and(|seam| seam != Seam::None) { " " } else { "" };
                Some([space.to_owned() + &before, after])
            };
            let texts =
                labels.iter().map(|it| it.visible_text_with(MAX_NAME_LENGTH, unread, marks_of));
            let spaced = texts.collect::<Vec<_>>().join(" ");
            self.of(node).spaced_name = Some(spaced);
        }
    }
}

fn sets_pointer_itself(node: DomNode<'_>) -> bool {
    let mut values = node.attribute("style").unwrap_or_default().split("cursor:").skip(1);
    values.any(|value| value.trim_start().starts_with("pointer"))
}
