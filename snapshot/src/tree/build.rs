//! From Chrome's tree to a snapshot's. Pure, and without recursion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ax::{AxNode, Kind, Mirror};
use super::dom_facts::DomFacts;
use super::insert_missing::Insertions;
use super::pending_node::{self, PendingNode};
use super::prune;
use super::region::{Extent, Region};
use crate::Role;
use crate::model::Id;
use crate::model::escape::normalize;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::model::state::States;

enum Step {
    Enter(Id, Extent),
    Close,
    EndWrapper,
}

/// A node whose children are being gathered.
#[derive(Default)]
struct Open {
    pending: usize,
    children: Vec<usize>,
    run: String,
    run_start: Option<AxNode>,
    /// A wrapper began or ended here that may or may not have broken the line.
    maybe_broken: bool,
    in_editor: bool,
    in_popup: bool,
}

struct Builder<'a> {
    mirror: &'a Mirror,
    all_facts: FxHashMap<Id, &'a DomFacts>,
    insertions: Insertions,
    region: Option<&'a Region>,
    nodes: Vec<PendingNode>,
    current: Open,
    outer: Vec<Open>,
}

pub(crate) fn tree(
    mirror: &Mirror,
    all_facts: &[DomFacts],
    region: Option<&Region>,
    document: u64,
    refs: &mut RefTable,
) -> Tree {
    let mut builder = Builder {
        mirror,
        all_facts: all_facts.iter().map(|facts| (facts.node, facts)).collect(),
        insertions: Insertions::new(mirror, all_facts),
        region,
        nodes: Vec::new(),
        current: Open::default(),
        outer: Vec::new(),
    };
    let top = builder.gather();
    let root = mirror.get(mirror.root()).copied().unwrap_or_default();
    Tree {
        url: mirror.text(root.url).to_owned(),
        title: normalize(mirror.text(root.name)),
        lines: pending_node::into_lines(builder.nodes, &top, document, refs),
        ..Tree::default()
    }
}

impl Builder<'_> {
    fn gather(&mut self) -> Vec<usize> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.mirror.len(), Default::default());
        let mut steps = vec![Step::Enter(self.mirror.root(), Extent::Whole)];
        while let Some(step) = steps.pop() {
            match step {
                // Chrome lists some generated nodes twice.
                Step::Enter(id, parent) if seen.insert(id) => self.enter(id, parent, &mut steps),
                Step::Enter(..) => {}
                Step::Close => self.close(),
                Step::EndWrapper => self.current.maybe_broken = true,
            }
        }
        self.end_run();
        let mut top = std::mem::take(&mut self.current.children);
        prune::drop_label_text(&self.nodes, &mut top);
        top
    }

    fn enter(&mut self, id: Id, parent: Extent, steps: &mut Vec<Step>) {
        let Some(node) = self.insertions.node(id).or_else(|| self.mirror.get(id).copied()) else {
            return;
        };
        let Some(extent) = self.region.map_or(Some(parent), |r| r.extent(node.dom, parent)) else {
            return;
        };
        let facts = self.all_facts.get(&node.dom).copied();
        let name = self.mirror.text(node.name);
        let is_host = facts.is_some_and(|facts| facts.editable);
        let is_editor =
            is_host || node.states.has(States::RICH_TEXT) || node.states.has(States::PLAIN_TEXT);
        let starts_editor =
            is_host || (is_editor && !self.current.in_editor && node.states.has(States::FOCUSABLE));
        let wanted = facts.is_some_and(DomFacts::needs_node) || starts_editor;
        match node.kind {
            _ if extent == Extent::Outside => {}
            Kind::Text if is_editor && pending_node::is_password(name) => return,
            Kind::Text => return self.add_text(&node, name),
            Kind::LineBreak => return self.add_text(&node, " "),
            Kind::ListMarker if name.contains(char::is_alphanumeric) => {
                return self.add_text(&node, name);
            }
            Kind::ListMarker => return,
            Kind::Root => {}
            Kind::Popup => self.current.in_popup = true,
            Kind::Inline if !wanted => {}
            Kind::Block
                if !wanted && name.is_empty() && facts.is_some_and(|facts| facts.inline) => {}
            Kind::Ignored if !wanted && self.holds_only_generated(id) => {}
            Kind::Ignored | Kind::Block if !wanted && name.is_empty() => {
                self.current.maybe_broken = true;
                steps.push(Step::EndWrapper);
            }
            _ => {
                let rect = self.region.and_then(|r| r.nodes.get(&node.dom)).and_then(|p| p.rect);
                let mut pending =
                    PendingNode::element(self.mirror, &node, facts, starts_editor, rect);
                pending.in_popup = self.current.in_popup;
                let is_leaf = node.kind == Kind::Picker
                    || (starts_editor && node.states.has(States::PLAIN_TEXT));
                self.open(pending, is_editor);
                steps.push(Step::Close);
                if is_leaf {
                    return;
                }
            }
        }
        let children = self.insertions.children(self.mirror, id);
        steps.extend(children.iter().rev().map(|child| Step::Enter(*child, extent)));
    }

    /// Whether the node is a `::before` or `::after`, whose text flows with its neighbours'.
    fn holds_only_generated(&self, id: Id) -> bool {
        self.mirror.children(id).iter().all(|child| *child < 0)
            && !self.mirror.children(id).is_empty()
    }

    fn add_text(&mut self, node: &AxNode, text: &str) {
        let open = &mut self.current;
        // White space never survives at the edge of a block, so where it does, the line goes on.
        let flows = open.run.ends_with(' ') || text.starts_with(' ');
        if std::mem::take(&mut open.maybe_broken) && !flows {
            self.end_run();
        }
        self.current.run_start.get_or_insert(*node);
        self.current.run.push_str(text);
    }

    fn end_run(&mut self) {
        let Some(start) = self.current.run_start.take() else { return };
        let text = normalize(&self.current.run);
        self.current.run.clear();
        if !text.is_empty() {
            self.current.children.push(self.nodes.len());
            self.nodes.push(PendingNode::text(&start, text));
        }
    }

    fn open(&mut self, pending: PendingNode, is_editor: bool) {
        self.end_run();
        let open = Open {
            pending: self.nodes.len(),
            in_editor: is_editor,
            in_popup: pending.in_popup,
            ..Open::default()
        };
        self.nodes.push(pending);
        self.outer.push(std::mem::replace(&mut self.current, open));
    }

    fn close(&mut self) {
        self.end_run();
        let closed = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        if closed.in_popup && self.nodes[closed.pending].role == Role::Combobox {
            prune::settle_drop_down(&mut self.nodes[closed.pending..]);
        }
        prune::finish(&mut self.nodes, closed.pending, closed.children, &mut self.current.children);
    }
}
