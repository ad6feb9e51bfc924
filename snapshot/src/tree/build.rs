//! From Chrome's tree to a snapshot's. Pure, and without recursion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::corrected::CorrectedTree;
use super::pending_node::{self, PendingNode};
use super::region::{Extent, Region};
use super::text_run::TextRun;
use super::{dotted, prune};
use crate::ax::{AxNode, Kind, Mirror};
use crate::dom::table::Table;
use crate::dom::text::is_glyph;
use crate::facts::found::DomFacts;
use crate::facts::record::Records;
use crate::facts::walk::Findings;
use crate::model::Id;
use crate::model::escape::normalize;
use crate::model::line::Seam;
use crate::model::ref_table::RefTable;
use crate::model::snapshot::Tree;
use crate::model::state::States;
use crate::{Role, State};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pruning {
    On,
    Off,
}

enum Step {
    Enter(Id, Extent),
    Close,
    EndWrapper,
    EndCode,
    EndCodeBlock,
}

/// A node whose children are being gathered.
#[derive(Default)]
struct Open {
    pending: usize,
    children: Vec<usize>,
    run: TextRun,
    /// A wrapper began or ended here that may or may not have broken the line.
    maybe_broken: bool,
    in_editor: bool,
    in_popup: bool,
    /// What its line, or one around it, says of all the text inside.
    look: States,
}

struct Builder<'a> {
    mirror: &'a Mirror,
    all_facts: FxHashMap<Id, &'a DomFacts>,
    tree: &'a CorrectedTree<'a>,
    region: Option<&'a Region>,
    pruning: Pruning,
    nodes: Vec<PendingNode>,
    current: Open,
    outer: Vec<Open>,
    /// How many `<code>` and `<pre>` elements are open.
    code_depth: usize,
    code_block_depth: usize,
}

pub(crate) fn tree(
    mirror: &Mirror,
    table: &Table,
    findings: &Findings,
    region: Option<&Region>,
    pruning: Pruning,
    document: u64,
    refs: &mut RefTable,
) -> Tree {
    let all_facts = &findings.facts;
    let corrected = CorrectedTree::new(mirror, table, all_facts);
    let mut builder = Builder {
        mirror,
        all_facts: all_facts.iter().map(|facts| (facts.node, facts)).collect(),
        tree: &corrected,
        region,
        pruning,
        nodes: Vec::new(),
        current: Open::default(),
        outer: Vec::new(),
        code_depth: 0,
        code_block_depth: 0,
    };
    let top = builder.gather();
    let root = mirror.get(mirror.root()).copied().unwrap_or_default();
    let acted = refs.acted.clone();
    let records = &mut Records::new(table, &findings.controls, &acted);
    let mut lines = pending_node::into_lines(builder.nodes, &top, document, refs, records);
    dotted::hide_values(mirror, table, &mut lines);
    Tree {
        url: mirror.text(root.url).to_owned(),
        title: normalize(mirror.text(root.name)),
        lines,
        ..Tree::default()
    }
}

impl Builder<'_> {
    fn gather(&mut self) -> Vec<usize> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.mirror.len(), Default::default());
        let mut steps = vec![Step::Enter(self.mirror.root(), Extent::Whole)];
        self.current.run.break_block();
        while let Some(step) = steps.pop() {
            match step {
                // Chrome lists some generated nodes twice.
                Step::Enter(id, parent) if seen.insert(id) => self.enter(id, parent, &mut steps),
                Step::Enter(..) => {}
                Step::Close => self.close(),
                Step::EndWrapper => self.current.maybe_broken = true,
                Step::EndCode => self.code_depth -= 1,
                Step::EndCodeBlock => {
                    self.end_run();
                    self.current.run.break_block();
                    self.code_block_depth -= 1;
                }
            }
        }
        self.end_run();
        let mut top = std::mem::take(&mut self.current.children);
        if self.pruning == Pruning::On {
            prune::drop_label_text(&self.nodes, &mut top);
        }
        top
    }

    fn enter(&mut self, id: Id, parent: Extent, steps: &mut Vec<Step>) {
        let Some((node, source)) = self.tree.node(id) else { return };
        let Some(extent) = self.region.map_or(Some(parent), |r| r.extent(node.dom, parent)) else {
            return;
        };
        let facts = self.all_facts.get(&node.dom).copied();
        let name = source.text(node.name);
        let is_host = facts.is_some_and(|facts| facts.editable);
        let is_editor =
            is_host || node.states.has(States::RICH_TEXT) || node.states.has(States::PLAIN_TEXT);
        let starts_editor =
            is_host || (is_editor && !self.current.in_editor && node.states.has(States::FOCUSABLE));
        let is_aria_hidden = self.tree.is_aria_hidden(id);
        let is_kept_wrapper = self.pruning == Pruning::Off && node.kind == Kind::Block;
        let wanted = facts.is_some_and(DomFacts::needs_node)
            || starts_editor
            || is_aria_hidden
            || is_kept_wrapper;
        if facts.is_some_and(|facts| facts.code_block) {
            self.end_run();
            self.current.run.break_block();
            self.code_block_depth += 1;
            steps.push(Step::EndCodeBlock);
        }
        match node.kind {
            _ if extent == Extent::Outside => {}
            Kind::Text if is_editor && pending_node::is_password(name) => return,
            Kind::Text
                if !is_editor && name.contains(is_glyph) && name.trim().chars().all(is_glyph) =>
            {
                return self.add_text(&node, " ", None);
            }
            Kind::Text => return self.add_text(&node, name, facts),
            Kind::LineBreak if self.code_block_depth > 0 => {
                return self.add_text(&node, "\n", None);
            }
            Kind::LineBreak => return self.add_text(&node, " ", None),
            Kind::ListMarker if name.contains(char::is_alphanumeric) => {
                return self.add_text(&node, name, None);
            }
            Kind::ListMarker => return,
            Kind::Root => {}
            Kind::Popup => self.current.in_popup = true,
            Kind::Inline if !wanted => {}
            Kind::Code if !wanted => {
                self.code_depth += 1;
                steps.push(Step::EndCode);
            }
            Kind::Block
                if !wanted && name.is_empty() && facts.is_some_and(|facts| facts.inline) => {}
            Kind::Ignored if !wanted && self.holds_only_generated(id) => {}
            Kind::Ignored | Kind::Block if !wanted && name.is_empty() => {
                self.current.maybe_broken = true;
                steps.push(Step::EndWrapper);
            }
            _ => {
                let rect = self.region.and_then(|r| r.nodes.get(&node.dom)).and_then(|p| p.rect);
                let mut pending = PendingNode::element(source, &node, facts, starts_editor, rect);
                pending.in_popup = self.current.in_popup;
                pending.states.add_if(is_aria_hidden, State::AriaHidden);
                let is_unseen = facts.is_some_and(|facts| facts.unseen);
                pending
                    .states
                    .add_if(is_unseen && !self.current.look.has(State::Unseen), State::Unseen);
                let is_leaf = node.kind == Kind::Picker
                    || (starts_editor && node.states.has(States::PLAIN_TEXT));
                self.open(pending, is_editor);
                steps.push(Step::Close);
                if is_leaf {
                    return;
                }
            }
        }
        steps.extend(self.tree.children(id).iter().rev().map(|child| Step::Enter(*child, extent)));
    }

    /// Whether the node is a `::before` or `::after`, whose text flows with its neighbours'.
    fn holds_only_generated(&self, id: Id) -> bool {
        self.mirror.children(id).iter().all(|child| *child < 0)
            && !self.mirror.children(id).is_empty()
    }

    fn add_text(&mut self, node: &AxNode, text: &str, facts: Option<&DomFacts>) {
        // White space never survives at the edge of a block, so where it does, the line goes on.
        let flows = self.current.run.ends_with_space() || text.starts_with(' ');
        let is_broken = std::mem::take(&mut self.current.maybe_broken) && !flows;
        match facts.and_then(|facts| facts.seam) {
            Some(Seam::Break) => self.break_line(),
            Some(Seam::Space) if !flows => self.current.run.push(node, " ", false),
            Some(Seam::None) => self.current.run.glue(),
            None if is_broken => self.break_line(),
            _ => {}
        }
        let mut look = States::default();
        look.add_if(facts.is_some_and(|facts| facts.struck), State::Struck);
        look.add_if(facts.is_some_and(|facts| facts.unseen), State::Unseen);
        let look = look.without(self.current.look);
        // White space and generated content go with the text before them.
        if look != self.current.run.look && node.id > 0 && !text.trim_start().is_empty() {
            self.end_run();
            self.current.run.look = look;
        }
        let Some(marks) = facts.and_then(|facts| facts.marks.as_deref()) else {
            return self.current.run.push(node, text, self.code_depth > 0);
        };
        let (start, end) = (text.len() - text.trim_start().len(), text.trim_end().len());
        let [lead, words, trail] = [&text[..start], text.trim(), &text[end.max(start)..]];
        let run = &mut self.current.run;
        run.push(node, lead, false);
        run.push_marks(node, &marks.before);
        run.push(node, words, self.code_depth > 0);
        run.push_marks(node, &marks.after);
        run.push(node, trail, false);
    }

    fn break_line(&mut self) {
        self.end_run();
        self.current.run.break_line();
    }

    fn end_run(&mut self) {
        self.current.run.finish(self.code_block_depth > 0, |line| {
            self.current.children.push(self.nodes.len());
            self.nodes.push(line);
        });
    }

    fn open(&mut self, mut pending: PendingNode, is_editor: bool) {
        let in_code_block = self.code_block_depth > 0;
        if std::mem::take(&mut self.current.maybe_broken) && !self.current.run.ends_with_space() {
            self.break_line();
        }
        self.end_run();
        self.current.run.lead(&mut pending, in_code_block);
        let is_drop_down = pending.role == Role::Combobox && pending.states.has(States::SELECT);
        let mut look = self.current.look;
        look.add(pending.states.look());
        look.add_if(pending.role == Role::Deletion, State::Struck);
        let open = Open {
            look,
            pending: self.nodes.len(),
            run: TextRun::inside(in_code_block),
            in_editor: is_editor,
            in_popup: pending.in_popup || is_drop_down,
            ..Open::default()
        };
        self.nodes.push(pending);
        self.outer.push(std::mem::replace(&mut self.current, open));
    }

    fn close(&mut self) {
        self.end_run();
        let closed = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        self.current.run.resume_after(closed.run);
        let element = &self.nodes[closed.pending];
        if matches!(element.role, Role::Paragraph | Role::Listitem | Role::Row | Role::Table) {
            self.current.run.break_line();
        }
        let found = self.all_facts.get(&element.dom).and_then(|facts| facts.states.as_ref());
        let disabled = found.and_then(|found| found.disabled_options.as_deref());
        if disabled.is_some() || (closed.in_popup && element.role == Role::Combobox) {
            prune::settle_select(&mut self.nodes[closed.pending..], disabled);
        }
        let siblings = &mut self.current.children;
        if self.pruning == Pruning::On {
            return prune::finish(&mut self.nodes, closed.pending, closed.children, siblings);
        }
        self.nodes[closed.pending].children = closed.children;
        siblings.push(closed.pending);
    }
}
