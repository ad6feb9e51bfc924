//! Turns the changes of a table into the rows that Chrome must be asked about again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Extent;
use crate::ax::Mirror;
use crate::dom::Key;
use crate::dom::row::{Element, Row};
use crate::dom::state::{ElementState, Link};
use crate::dom::table::DomNode;
use crate::dom::table::{ChangedRow, Changes, Table};

mod dependents;

const MAX_NEIGHBOURS: usize = 64;

/// Whether all of Chrome's tree may have changed.
pub(crate) fn is_sweeping(table: &Table, changes: &Changes) -> bool {
    let (then, now) = (&changes.old_document, &table.document);
    let is_modal = |state: Option<&ElementState>| state.is_some_and(|state| state.is_modal);
    let was_modal = |row: &Row| is_modal(row.element.as_ref().and_then(|it| it.state.as_deref()));
    // The dialog that was opened last is the one that counts.
    let has_toggled = |row: &ChangedRow| {
        let is_now = is_modal(table.get(row.old.key).and_then(DomNode::state));
        is_now != was_modal(&row.old) || (is_now && row.touched.iter().any(|name| name == "open"))
    };
    let mut added =
        changes.added.iter().filter_map(|key| table.get(*key)).flat_map(DomNode::subtree);
    changes.is_first
        || (then.root, &then.premises) != (now.root, &now.premises)
        || changes.changed.iter().any(has_toggled)
        || changes.removed.values().any(was_modal)
        || added.any(|node| is_modal(node.state()))
}

/// How far a change to an attribute can reach, apart from what it does through styles.
fn reach_of(attribute: &str) -> Option<Extent> {
    match attribute.strip_prefix("aria-").unwrap_or(attribute) {
        "" | "class" | "style" => None,
        _ if attribute.starts_with("data-") => None,
        ":focus" | "activedescendant" | "alt" | "busy" | "checked" | "controls" | "current"
        | "describedby" | "expanded" | "for" | "href" | "id" | "invalid" | "label"
        | "labelledby" | "placeholder" | "pressed" | "selected" | "sort" | "src" | "srcset"
        | "tabindex" | "title" | "valuemax" | "valuemin" | "valuenow" | "valuetext" => {
            Some(Extent::Node)
        }
        _ => Some(Extent::Subtree),
    }
}

/// The rows that an element's state points to.
fn partners(state: &ElementState) -> impl Iterator<Item = (&str, Key)> {
    let links = state.links.iter().filter_map(|(name, link)| match link {
        Link::Row(key) => Some((&**name, *key)),
        Link::Hidden(_) => None,
    });
    links.chain(state.control.as_ref().map(|control| ("for", control.key)))
}

/// The rows that have changed, each with how much of it.
pub(crate) struct Marks<'a> {
    table: &'a Table,
    extents: FxHashMap<usize, Extent>,
    /// An element has come, gone or been restyled.
    is_reshaped: bool,
    /// The lists whose numbered items have been marked.
    renumbered: FxHashSet<usize>,
}

impl<'a> Marks<'a> {
    pub(crate) fn new(table: &'a Table) -> Self {
        Self {
            table,
            extents: FxHashMap::default(),
            is_reshaped: false,
            renumbered: FxHashSet::default(),
        }
    }

    pub(crate) fn mark(&mut self, node: DomNode<'_>, extent: Extent) {
        let known = self.extents.entry(node.position()).or_insert(extent);
        *known = extent.max(*known);
    }

    /// Generated content has no earlier value to compare with when it is first read, but for the
    /// text that the mirror has of it.
    pub(crate) fn mark_generated(&mut self, mirror: &Mirror) {
        let mut hidden: Option<DomNode<'_>> = None;
        for node in self.table.nodes().filter(|node| node.style().is_drawn) {
            let has_none = !mirror.is_attached(node.id());
            let children = mirror.children(node.id()).iter().filter(|_| !has_none);
            hidden =
                hidden.filter(|it| it.contains(node)).or(node.is_aria_hidden().then_some(node));
            let known: String = children.flat_map(|id| mirror.generated_texts(*id)).collect();
            let is_same =
                node.style().generated_text().is_some_and(|text| text.trim() == known.trim());
            if !is_same && (hidden.is_none() || mirror.exposes(node.id()) || !known.is_empty()) {
                self.mark_place_of(node);
            }
            // A first letter may have lost its own case.
            for text in node.children().filter(|child| !child.is_element()) {
                let known = mirror.get(text.id()).map_or("", |it| mirror.text(it.name));
                let [mut ours, mut theirs] =
                    [text.text(), known].map(|it| it.chars().filter(|it| it.is_alphabetic()));
                if !known.is_empty() && ours.next() != theirs.next() && ours.eq(theirs) {
                    self.mark(text, Extent::Node);
                }
            }
        }
    }

    pub(crate) fn mark_changes(&mut self, changes: &Changes) {
        let table = self.table;
        for row in &changes.changed {
            if let Some((node, old)) = table.get(row.old.key).zip(row.old.element.as_deref()) {
                self.mark_element_row(node, old, row, changes);
            }
        }
        let gone =
            changes.removed.values().filter_map(|row| row.element.as_ref()?.state.as_deref());
        self.mark_former(gone.flat_map(partners));
        let (then, now) = (&changes.old_document, &table.document);
        for focus in [then.focus, now.focus].into_iter().filter(|_| then.focus != now.focus) {
            table.get(focus).inspect(|node| self.mark_focus(*node));
        }
        table
            .root()
            .filter(|_| then.caption != now.caption)
            .inspect(|it| self.mark(*it, Extent::Node));
    }

    /// These have lost a label or an owner. What was owned goes back to its parent.
    fn mark_former<'b>(&mut self, partners: impl Iterator<Item = (&'b str, Key)>) {
        for (name, key) in partners {
            let Some(partner) = self.table.get(key) else { continue };
            self.mark(partner, Extent::Node);
            let home = partner.parent().filter(|_| name == "aria-owns");
            home.inspect(|it| self.mark(*it, Extent::Node));
        }
    }

    fn mark_element_row(
        &mut self,
        node: DomNode<'a>,
        old: &Element,
        row: &ChangedRow,
        changes: &Changes,
    ) {
        let mut extent = row.touched.iter().filter_map(|name| reach_of(name)).max();
        let (was, style) = (&old.style, node.style());
        if let Some(parent) = node.parent().filter(|_| was.counters != style.counters) {
            self.mark_siblings("", parent, true);
        }
        if let Some(parent) = node.parent().filter(|_| was.scroll_parts != style.scroll_parts) {
            self.mark(parent, Extent::Subtree);
        }
        if !style.reads_as(was) || (!style.generates_as(was) && !changes.begins_generated) {
            extent = Some(Extent::Subtree);
        } else if !node.style().is_drawn {
            // It may be the title of a picture, or an option.
            extent = extent.or((!row.touched.is_empty()).then_some(Extent::Node));
        }
        let none = ElementState::default();
        let (then, now) = (old.state.as_deref().unwrap_or(&none), node.state().unwrap_or(&none));
        if (then.is_custom, then.is_open_popover, &then.other)
            != (now.is_custom, now.is_open_popover, &now.other)
        {
            extent = Some(Extent::Subtree);
        } else if then != now {
            self.mark(node, if then.field == now.field { Extent::Node } else { Extent::Subtree });
        }
        self.mark_former(partners(then).filter(|old| !partners(now).any(|new| new == *old)));
        match extent {
            Some(Extent::Subtree) => self.mark_element(node, old.style.is_list_item()),
            Some(extent) => self.mark(node, extent),
            None => {}
        }
        if row.touched.iter().any(|name| name == ":focus") {
            self.mark_focus(node);
        }
        self.mark_children(node, &row.old_children, changes);
    }

    fn mark_children(&mut self, parent: DomNode<'a>, old: &[Key], changes: &Changes) {
        if parent.children().map(DomNode::key).eq(old.iter().copied()) {
            return;
        }
        self.mark(parent, Extent::Children);
        let befores = std::iter::once(None).chain(old.iter().copied().map(Some));
        let old_befores: FxHashMap<Key, Option<Key>> = old.iter().copied().zip(befores).collect();
        let mut before: Option<DomNode<'a>> = None;
        for child in parent.children() {
            match old_befores.get(&child.key()) {
                None if child.is_element() => self.mark_element(child, false),
                None => self.mark_place_of(child),
                Some(was) if *was != before.map(DomNode::key) => {
                    self.mark_between(parent, before, Some(child))
                }
                Some(_) => {}
            }
            before = Some(child);
        }
        if before.map(DomNode::key) != old.last().copied() {
            self.mark_between(parent, before, None);
        }
        for gone in old.iter().filter_map(|key| changes.removed.get(key)?.element.as_ref()) {
            self.mark_siblings(&gone.tag, parent, true);
        }
    }

    /// Anything about an element may have changed, even whether it is there.
    pub(crate) fn mark_element(&mut self, node: DomNode<'a>, was_list_item: bool) {
        self.mark_place_of(node);
        let holds_items = || node.subtree().any(|inner| inner.style().is_list_item());
        if let Some(parent) = node.parent() {
            self.mark_siblings(node.tag(), parent, was_list_item || holds_items());
        }
    }

    fn mark_place_of(&mut self, node: DomNode<'a>) {
        self.mark(node, Extent::Subtree);
        if let Some(parent) = node.parent() {
            self.mark_between(parent, node.previous_sibling(), node.next_sibling());
        }
    }

    /// An element has come to a parent, left it, or become something else in it.
    fn mark_siblings(&mut self, tag: &str, parent: DomNode<'a>, may_renumber: bool) {
        self.is_reshaped = true;
        // What is inside these depends on which child comes first. A cell's role depends on its row's.
        let is_ordered = matches!(parent.tag(), "fieldset" | "details" | "figure");
        if (is_ordered && matches!(tag, "legend" | "summary" | "figcaption"))
            || parent.tag() == "tr"
        {
            self.mark(parent, Extent::Subtree);
        }
        let list = parent.lineage().find(|it| matches!(it.tag(), "ol" | "ul" | "menu"));
        let list = list.unwrap_or(parent);
        if may_renumber && self.renumbered.insert(list.position()) {
            for item in list.descendants().filter(|item| item.style().is_numbered) {
                self.mark(item, Extent::Children);
            }
        }
    }

    /// Whether white space counts depends on its neighbours, so the texts on both sides are marked.
    fn mark_between(
        &mut self,
        parent: DomNode<'a>,
        before: Option<DomNode<'a>>,
        after: Option<DomNode<'a>>,
    ) {
        self.mark(parent, Extent::Children);
        self.mark_nearest_text(parent, before, false);
        self.mark_nearest_text(parent, after, true);
    }

    fn mark_nearest_text(
        &mut self,
        mut parent: DomNode<'a>,
        mut next: Option<DomNode<'a>>,
        is_forward: bool,
    ) {
        let step =
            |it: DomNode<'a>| if is_forward { it.next_sibling() } else { it.previous_sibling() };
        for _ in 0..MAX_NEIGHBOURS {
            self.mark(parent, Extent::Children);
            match next {
                None if !parent.style().is_inline() => return,
                None => {
                    let Some(outer) = parent.parent() else { return };
                    (parent, next) = (outer, step(parent));
                }
                Some(node) if node.is_blank() => next = step(node),
                Some(node) if !node.is_element() => return,
                Some(node) if !node.style().is_drawn || node.style().is_out_of_flow() => {
                    next = step(node)
                }
                Some(node) if !node.style().is_inline() => return,
                Some(node) => {
                    let mut children = node.children();
                    (parent, next) =
                        (node, if is_forward { children.next() } else { children.last() });
                }
            }
        }
        parent
            .lineage()
            .find(|it| !it.style().is_inline())
            .inspect(|it| self.mark(*it, Extent::Subtree));
    }

    /// Chrome stops heeding `aria-hidden` for good once the focus has been inside.
    fn mark_focus(&mut self, node: DomNode<'a>) {
        self.mark(node, Extent::Node);
        for region in node.lineage().filter(|it| it.is_aria_hidden()) {
            self.mark_element(region, false);
            region.parent().inspect(|parent| self.mark(*parent, Extent::Subtree));
        }
    }
}
