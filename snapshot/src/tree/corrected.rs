//! Chrome's tree with its shape put right: the elements that it leaves out, such as a `<span>` with
//! only a pointer cursor; stand-ins under `aria-hidden`; and rows in the order in which they are drawn.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ax::{Arena, AxNode, Kind, Mirror};
use crate::dom::table::DomNode;
use crate::dom::table::Table;
use crate::facts::found::DomFacts;
use crate::model::Id;

pub(super) struct CorrectedTree<'a> {
    mirror: &'a Mirror,
    stand_ins: Mirror,
    /// The tops of the regions that stand-ins show.
    regions: FxHashSet<Id>,
    /// Lists of children that replace the mirror's.
    children: FxHashMap<Id, Vec<Id>>,
    parents: FxHashMap<Id, Id>,
    added: FxHashSet<Id>,
}

impl<'a> CorrectedTree<'a> {
    pub(super) fn new(mirror: &'a Mirror, table: &Table, all_facts: &[DomFacts]) -> Self {
        let mut stand_ins = Arena::default();
        let mut regions = FxHashSet::default();
        for facts in all_facts.iter().filter(|facts| needs_stand_ins(mirror, facts)) {
            stand_ins.add_stand_ins(&facts.stand_ins);
            regions.insert(facts.node);
        }
        for text in all_facts.iter().filter_map(|facts| facts.long_text.as_ref()) {
            stand_ins.add_stand_ins(std::slice::from_ref(text));
        }
        let mut tree = Self {
            mirror,
            stand_ins: Mirror::new(stand_ins),
            regions,
            children: FxHashMap::default(),
            parents: FxHashMap::default(),
            added: FxHashSet::default(),
        };
        for facts in all_facts {
            let Some(element) = table.at(facts.position) else { continue };
            if tree.regions.contains(&facts.node) {
                tree.place_region(facts, element);
            } else if facts.needs_node() && tree.parent(facts.node).is_none() {
                tree.wrap(element).or_else(|| tree.insert(element));
            }
        }
        for facts in all_facts.iter().filter(|facts| !facts.rows.is_empty()) {
            tree.sort_rows(&facts.rows);
        }
        tree
    }

    /// A node, and what holds its texts.
    pub(super) fn node(&self, id: Id) -> Option<(AxNode, &Mirror)> {
        let source = self.source_of(id);
        let absent = self.added.contains(&id).then(|| AxNode::absent(id));
        Some((absent.or_else(|| source.get(id).copied())?, source))
    }

    pub(super) fn children(&self, id: Id) -> &[Id] {
        self.children.get(&id).map_or_else(|| self.source_of(id).children(id), Vec::as_slice)
    }

    /// Whether the node is the top of an `aria-hidden` region that is shown.
    pub(super) fn is_aria_hidden(&self, id: Id) -> bool {
        self.regions.contains(&id)
    }

    fn source_of(&self, id: Id) -> &Mirror {
        if self.stand_ins.get(id).is_some() { &self.stand_ins } else { self.mirror }
    }

    fn parent(&self, id: Id) -> Option<Id> {
        let in_mirror = || self.mirror.parent(id).filter(|_| self.mirror.is_attached(id));
        self.parents.get(&id).copied().or_else(|| self.stand_ins.parent(id)).or_else(in_mirror)
    }

    fn children_mut(&mut self, id: Id) -> &mut Vec<Id> {
        let own = (!self.children.contains_key(&id)).then(|| self.children(id).to_vec());
        self.children.entry(id).or_insert(own.unwrap_or_default())
    }

    /// Chrome lists a few of a region's nodes, as ignored ones, and the region takes their place.
    fn place_region(&mut self, facts: &DomFacts, element: DomNode<'_>) {
        let mirror = self.mirror;
        for stray in facts.stand_ins.iter().skip(1).filter(|one| mirror.is_attached(one.node)) {
            if let Some(parent) =
                mirror.parent(stray.node).filter(|id| self.stand_ins.get(*id).is_none())
            {
                self.children_mut(parent).retain(|id| *id != stray.node);
            }
        }
        let is_listed =
            self.parent(facts.node).is_some_and(|id| self.children(id).contains(&facts.node));
        if !is_listed {
            self.insert(element);
        }
    }

    /// Puts the element around those of its descendants that are in the tree.
    fn wrap(&mut self, element: DomNode<'_>) -> Option<()> {
        let inner = || element.descendants().filter(|node| !node.is_blank()).map(DomNode::id);
        let parent = inner().find_map(|id| self.parent(id))?;
        let inner: FxHashSet<Id> = inner().collect();
        let siblings = self.children_mut(parent);
        let first = siblings.iter().position(|id| inner.contains(id))?;
        let nearby = &siblings[first..siblings.len().min(first + element.descendants().len() * 2)];
        let last = first + nearby.iter().rposition(|id| inner.contains(id))?;
        let inside: Vec<Id> = siblings.splice(first..=last, [element.id()]).collect();
        self.parents.extend(inside.iter().map(|id| (*id, element.id())));
        self.adopt(element.id(), parent, inside);
        Some(())
    }

    /// Puts the element after the nearest thing before it that is in the tree.
    fn insert(&mut self, element: DomNode<'_>) -> Option<()> {
        let mut before = (0..element.position()).rev().filter_map(|at| element.table().at(at));
        let mut follows_space = false;
        let mut anchor = before.find(|node| {
            follows_space |= node.is_blank() && !node.text().is_empty();
            !node.is_blank() && self.parent(node.id()).is_some()
        })?;
        let is_in_tree = |node: &DomNode<'_>| self.parent(node.id()).is_some();
        let beside = anchor.lineage().take_while(|node| !node.contains(element));
        anchor = beside.filter(is_in_tree).last().unwrap_or(anchor);
        let parent = if anchor.contains(element) { anchor.id() } else { self.parent(anchor.id())? };
        let siblings = self.children(parent);
        let mut at = siblings.iter().position(|id| *id == anchor.id()).map_or(0, |at| at + 1);
        at += usize::from(follows_space && siblings.get(at).is_some_and(|id| self.is_space(*id)));
        self.children_mut(parent).insert(at, element.id());
        self.adopt(element.id(), parent, Vec::new());
        Some(())
    }

    fn is_space(&self, id: Id) -> bool {
        let is_blank = |node: &AxNode| self.mirror.text(node.name).trim_ascii().is_empty();
        self.mirror.get(id).is_some_and(|node| node.kind == Kind::Text && is_blank(node))
    }

    fn adopt(&mut self, id: Id, parent: Id, children: Vec<Id>) {
        self.parents.insert(id, parent);
        if !self.regions.contains(&id) {
            self.added.insert(id);
            self.children.insert(id, children);
        }
    }

    /// The rows change places with each other, and their other siblings stay.
    fn sort_rows(&mut self, rows: &[Id]) -> Option<()> {
        let parent = rows.iter().find_map(|id| self.parent(*id))?;
        let siblings = self.children_mut(parent);
        let is_row: FxHashSet<Id> = rows.iter().copied().collect();
        let is_sibling: FxHashSet<Id> = siblings.iter().copied().collect();
        let places = siblings.iter_mut().filter(|id| is_row.contains(id));
        for (place, row) in places.zip(rows.iter().filter(|id| is_sibling.contains(id))) {
            *place = *row;
        }
        Some(())
    }
}

/// Chrome stops heeding `aria-hidden` once the focus has been inside, and its own nodes are better.
fn needs_stand_ins(mirror: &Mirror, facts: &DomFacts) -> bool {
    !facts.stand_ins.is_empty() && !facts.stand_ins.iter().any(|one| mirror.exposes(one.node))
}
