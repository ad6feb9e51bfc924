//! A node while its tree is being built.

use std::sync::Arc;

use super::states;
use crate::ax::{AxNode, Kind, Mirror};
use crate::dom::text::is_glyph;
use crate::facts::found::DomFacts;
use crate::facts::identity::content_of;
use crate::facts::lines::with_breaks;
use crate::facts::record::Records;
use crate::facts::scripts::MARKS;
use crate::model::Id;
use crate::model::binding::Binding;
use crate::model::escape::{normalize, safe_hint};
use crate::model::line::{Key, Line, Seam};
use crate::model::ref_table::{Identity, RefTable, Verdict};
use crate::model::state::States;
use crate::{Rect, Ref, Role, State};

const BULLET: char = '•';

pub(super) struct PendingNode {
    line: Line,
    pub(super) dom: Id,
    identity: Identity,
    pub(super) kind: Kind,
    pub(super) children: Vec<usize>,
    /// It is an option of a `<select>`, which is chosen through the select's ref.
    pub(super) in_popup: bool,
    /// It is a picture that has a line though it has no name.
    pub(super) is_picture: bool,
    /// It is what a button shows, and so needs no ref of its own.
    pub(super) is_button_face: bool,
    /// It has texts that touch, between which Chrome puts a space in a name.
    pub(super) is_glued: bool,
    /// Its text has signs for what is raised, lowered or stacked, which Chrome's name lacks.
    pub(super) has_marks: bool,
}

impl std::ops::Deref for PendingNode {
    type Target = Line;

    fn deref(&self) -> &Line {
        &self.line
    }
}

impl std::ops::DerefMut for PendingNode {
    fn deref_mut(&mut self) -> &mut Line {
        &mut self.line
    }
}

/// Chrome shows a password as bullets, which would give away its length.
pub(super) fn is_password(value: &str) -> bool {
    !value.is_empty() && value.chars().all(|character| character == BULLET)
}

/// A name made from content includes the glyphs of icons, and the bullets of any password field inside.
/// A single bullet is kept, because pages use it as a separator.
pub(crate) fn clean_name(name: &str) -> String {
    if name.is_ascii() {
        return normalize(name);
    }
    let hides_a_password = name.contains("••");
    normalize(&name.replace(|one| is_glyph(one) || (one == BULLET && hides_a_password), ""))
}

/// What follows `character` at the start of a name. One of our own marks need not be there.
pub(super) fn after_character(name: &str, character: char, has_marks: bool) -> Option<&str> {
    let is_ours = has_marks && MARKS.contains(character);
    name.trim_start().strip_prefix(character).or(is_ours.then_some(name))
}

fn shared(text: &str) -> Option<Arc<str>> {
    (!text.is_empty()).then(|| text.into())
}

impl PendingNode {
    fn new(node: &AxNode, role: Role, name: Option<Arc<str>>) -> Self {
        let identity = Identity {
            role: node.kind.role(),
            name: name.clone().unwrap_or_default(),
            label: None,
            content: None,
            binding: None,
        };
        let line = Line {
            dom: 0,
            depth: 0,
            key: Key { node: node.id, ..Key::default() },
            reference: Ref::UNASSIGNED,
            role,
            states: States::default(),
            level: 0,
            name,
            text: None,
            url: None,
            hint: None,
            rect: None,
            details: None,
            seam: Seam::None,
            markup: None,
            binding: None,
        };
        Self {
            line,
            dom: node.dom,
            identity,
            kind: node.kind,
            children: Vec::new(),
            in_popup: false,
            is_picture: false,
            is_button_face: false,
            is_glued: false,
            has_marks: false,
        }
    }

    pub(super) fn text(start: &AxNode, part: u32, text: &str) -> Self {
        let mut pending = Self::new(start, Role::Text, None);
        pending.key.part = part;
        pending.text = Some(text.into());
        pending
    }

    pub(super) fn element(
        mirror: &Mirror,
        node: &AxNode,
        facts: Option<&DomFacts>,
        is_editor: bool,
        rect: Option<Rect>,
    ) -> Self {
        let role = match node.kind.role() {
            Role::Generic | Role::Paragraph if is_editor => Role::Textbox,
            role => role,
        };
        let mut pending = Self::new(node, role, shared(&clean_name(mirror.text(node.name))));
        pending.states = node.states;
        pending.states.add_if(is_editor && !role.is_control(), State::Clickable);
        pending.level = if matches!(role, Role::Heading | Role::Treeitem) { node.level } else { 0 };
        pending.url = shared(mirror.text(node.url));
        pending.rect = rect;
        match mirror.text(node.value) {
            value if is_password(value) => pending.states.add(State::Filled),
            // Its children say the same, and are there even where Chrome ignores the region.
            _ if node.states.has(States::RICH_TEXT) && node.kind == Kind::Block => {}
            value if node.states.has(States::RICH_TEXT) => pending.text = shared(value.trim()),
            value => pending.text = shared(value),
        }
        if !node.description.is_empty() {
            let description = clean_name(mirror.text(node.description));
            pending.details_mut().description = shared(&description);
        }
        if role == Role::Slider {
            states::add_range(&mut pending, node.range);
        }
        facts.inspect(|facts| pending.apply(facts));
        pending
    }

    fn apply(&mut self, facts: &DomFacts) {
        self.hint = shared(&safe_hint(&facts.hint))
            .filter(|_| self.name.is_none() || self.kind == Kind::Picker);
        if let Some(text) = self
            .text
            .as_deref()
            .and_then(|text| with_breaks(text, &facts.breaks))
            .filter(|_| !facts.breaks.is_empty())
        {
            self.text = Some(text.into());
        }
        self.states.add_if(facts.struck, State::Struck);
        self.states.add_if(facts.draggable, State::Draggable);
        self.states.add_if(facts.droppable, State::Droppable);
        self.states.add_if(facts.partial, State::Partial);
        if !self.role.is_control() {
            self.add_abilities(facts);
        }
        if let Some(found) = &facts.states {
            states::apply(self, found);
        }
        if let Some(spaced) = &facts.spaced_name {
            self.has_marks = true;
            self.respace_name(&normalize(spaced));
        }
    }

    fn add_abilities(&mut self, facts: &DomFacts) {
        if facts.is_unlabelled && self.role == Role::Generic {
            (self.name, self.identity.name) = Default::default();
        }
        let is_known_by_text = self.name.is_none() && !self.role.is_container();
        self.identity.label = facts.label.clone().filter(|_| is_known_by_text);
        if facts.picture && self.name.is_none() {
            self.is_picture = true;
            self.role = Role::Img;
        }
        self.states.add_if(facts.clickable, State::Clickable);
        self.states.add_if(facts.scrollable, State::Scrollable);
        if facts.canvas && self.role == Role::Generic {
            self.role = Role::Canvas;
        }
        if let Some(control) = &facts.control {
            self.role = control.role;
            self.name = facts.label.as_ref().and_then(|label| shared(&normalize(&label.shown)));
            self.states = self.states.without(State::Clickable);
            self.states.add_if(control.checked && !control.mixed, State::Checked);
            self.states.add_if(control.mixed, State::Mixed);
            self.states.add_if(control.disabled, State::Disabled);
        }
    }

    /// The element's own text, for one whose text Chrome hides.
    pub(super) fn label(&self) -> Option<Arc<str>> {
        shared(&normalize(&self.identity.label.as_ref()?.shown))
    }

    /// Gives the name each space and mark that `drawn` has, if the two differ in nothing else.
    pub(super) fn respace_name(&mut self, drawn: &str) {
        let Some(mut rest) = self.name.as_deref().filter(|name| *name != drawn) else { return };
        let mut spaced = String::with_capacity(drawn.len());
        for word in drawn.split_whitespace() {
            for (at, character) in word.char_indices() {
                let trimmed = rest.trim_start();
                let has_space = trimmed.len() < rest.len()
                    && !self.is_glued
                    && !(self.has_marks && word.contains(|one| MARKS.contains(one)));
                if (at == 0 || has_space) && !spaced.is_empty() {
                    spaced.push(' ');
                }
                let Some(after) = after_character(rest, character, self.has_marks) else { return };
                spaced.push(character);
                rest = after;
            }
        }
        if rest.is_empty() {
            self.name = Some(spaced.into());
        }
    }

    fn shows_ref(&self) -> bool {
        let named_area = self.name.is_some()
            && !self.is_button_face
            && !self.role.is_cell()
            && !matches!(self.role, Role::Term | Role::Row | Role::Caption);
        !self.in_popup
            && (self.is_actionable() || self.role.is_area() || named_area || self.is_picture)
    }
}

/// What only scrolls or takes drops keeps its ref when its contents change.
fn is_a_pane(line: &Line) -> bool {
    !line.role.is_control()
        && !line.states.has(State::Clickable)
        && !line.states.has(State::Draggable)
}

/// Lays the finished tree out in reading order, and gives each node its ref.
pub(super) fn into_lines(
    nodes: Vec<PendingNode>,
    top: &[usize],
    document: u64,
    refs: &mut RefTable,
    records: &mut Records<'_>,
) -> Vec<Line> {
    let mut lines = Vec::with_capacity(nodes.len());
    let mut nodes: Vec<Option<PendingNode>> = nodes.into_iter().map(Some).collect();
    let mut stack: Vec<(usize, u32)> = top.iter().rev().map(|index| (*index, 0)).collect();
    while let Some((index, depth)) = stack.pop() {
        let Some(pending) = nodes[index].take() else { continue };
        let shown = pending.shows_ref();
        let PendingNode { mut line, dom, mut identity, children, in_popup, .. } = pending;
        (line.depth, line.dom) = (depth, dom);
        line.key.document = document;
        // Any node can be acted on by the ref that a search gives it.
        let is_control = line.is_actionable() && !line.role.is_container() && !is_a_pane(&line);
        let is_text = !is_control && line.name.is_none() && line.text.is_some();
        let node =
            (is_control || is_text || line.role.is_cell()).then(|| records.find(dom)).flatten();
        identity.content = node.filter(|_| is_text || line.role == Role::Link).and_then(content_of);
        let is_bound =
            is_control || (line.role.is_cell() && line.name.is_none() && children.is_empty());
        line.binding = node.filter(|_| is_bound && !in_popup).and_then(|node| records.bind(node));
        identity.binding.clone_from(&line.binding);
        let judge = |then: &Binding| match node {
            Some(node) => records.judge(node, then, line.binding.as_deref()),
            None => Verdict::Unknown,
        };
        line.reference = refs.assign(line.key, dom, identity, shown, judge);
        line.states.add_if(shown, States::SHOW_REF);
        line.states.add_if(line.name.is_none(), States::SHOW_URL);
        lines.push(line);
        stack.extend(children.iter().rev().map(|child| (*child, depth + 1)));
    }
    lines
}
