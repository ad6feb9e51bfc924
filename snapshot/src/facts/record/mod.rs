//! Binds a control to what is shown with it, so that its ref never reaches another record.
//!
//! A control belongs to the rows around it, or else to the nearest box that says anything, and to the
//! titles and headings that it stands under. `judge.rs` says when those have come to stand for something else.

mod change;
mod headings;
mod input;
mod judge;
mod lasting;
mod rows;
mod selection;
mod slots;
mod titles;
mod wording;

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::headings::Headings;
pub(crate) use self::lasting::while_acting;
pub use self::lasting::{is_shown_with, lasting_texts};
use crate::dom::table::{DomNode, Table};
use crate::model::Id;
use crate::model::binding::{Anchor, Binding, Extent, Record, Selected, SlotKind};

/// How far above a control its record may be.
const MAX_DEPTH: usize = 12;
/// A box with more is a part of the page, and no record.
const MAX_BOX_SLOTS: usize = 60;
const MAX_BOX_NODES: usize = 1000;
/// How far above a link, and in how large a box, the name of its record may be.
const MAX_VIEW_DEPTH: usize = 3;
const MAX_VIEW_NODES: usize = 150;
/// How many elements before a control, and after it, are its neighbours.
const NEIGHBOURS: [usize; 2] = [3, 1];

/// The records of one table. Each is read when it is first asked for.
pub(crate) struct Records<'a> {
    table: &'a Table,
    /// The positions of what can be acted on, in order.
    controls: &'a [usize],
    /// What has been sent input since the page was last read.
    acted: &'a FxHashSet<Id>,
    positions: OnceCell<FxHashMap<Id, usize>>,
    /// How often each text, and each link's address, is on the page.
    texts: OnceCell<FxHashMap<&'a str, u32>>,
    addresses: OnceCell<FxHashMap<&'a str, u32>>,
    headings: OnceCell<Headings<'a>>,
    selection: Option<Arc<[Selected]>>,
    /// `None` for an element that is no such record.
    read: FxHashMap<(usize, Extent), Option<Arc<Record>>>,
}

fn count<'a>(texts: impl Iterator<Item = &'a str>) -> FxHashMap<&'a str, u32> {
    let mut counts = FxHashMap::default();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}

/// Where a link leads, unless only a script knows.
pub(crate) fn address_of(node: DomNode<'_>) -> Option<&str> {
    let address = node.attribute("href").filter(|_| node.tag() == "a")?;
    (!matches!(address, "" | "#" | "#!" | "#/") && !address.starts_with("javascript:"))
        .then_some(address)
}

impl<'a> Records<'a> {
    pub(crate) fn new(table: &'a Table, controls: &'a [usize], acted: &'a FxHashSet<Id>) -> Self {
        Self {
            table,
            controls,
            acted,
            positions: OnceCell::new(),
            texts: OnceCell::new(),
            addresses: OnceCell::new(),
            headings: OnceCell::new(),
            selection: None,
            read: FxHashMap::default(),
        }
    }

    pub(crate) fn find(&self, id: Id) -> Option<DomNode<'a>> {
        let all = || self.table.nodes().map(|node| (node.id(), node.position())).collect();
        self.table.at(*self.positions.get_or_init(all).get(&id).filter(|_| id != 0)?)
    }

    /// `None` where nothing is shown with it that could change what it means.
    pub(crate) fn bind(&mut self, control: DomNode<'a>) -> Option<Arc<Binding>> {
        let (mut records, mut headings, mut selection) = (Vec::new(), Vec::new(), None);
        match address_of(control) {
            Some(_) if is_in_prose(control) => {}
            Some(address) if !self.is_shared(address) => records.extend(self.view_of(control)),
            Some(_) => records = self.rows_around(control).0,
            None => {
                let outside;
                (records, outside) = self.rows_around(control);
                let chip = records.first().and_then(|row| self.chip_of(control, row.holder));
                records.extend(chip);
                // A tab changes what is around it, and stands for none of that.
                if control.role() != "tab" {
                    headings = self.headings_over(control);
                }
                if control.role() != "tab" && !floats_over_its_text(control) {
                    records.extend(outside.and_then(|inner| self.box_around(inner)));
                    self.add_titles(control, &mut records);
                }
                if outside.is_some() && is_a_command(control) {
                    selection = Some(self.selection()).filter(|rows| !rows.is_empty());
                }
            }
        }
        let menu = popup_menu_of(control);
        let opener = menu.and_then(|menu| self.opener_of(menu)).map_or(0, DomNode::id);
        let position = control.position();
        (!records.is_empty() || !headings.is_empty() || menu.is_some() || selection.is_some())
            .then(|| Binding { records, headings, position, opener, selection }.into())
    }

    /// A link's own address tells it from the links of other rows. Outside a list, it may be
    /// the same whichever record is named before the link.
    fn view_of(&mut self, link: DomNode<'a>) -> Option<Arc<Record>> {
        let is_near = |it: &DomNode<'_>| it.descendants().len() <= MAX_VIEW_NODES;
        let names_a_record = |holder: &DomNode<'_>| {
            let mut before = holder.descendants().take_while(|it| *it != link);
            before.any(|it| it.is_text() && !it.ancestors().take(3).any(DomNode::is_native_control))
        };
        let mut near = link.ancestors().take(MAX_VIEW_DEPTH).take_while(is_near);
        let holder = near.find(names_a_record)?;
        let is_one_of_many = |it: DomNode<'_>| {
            [it.previous_element(), it.next_element()].into_iter().flatten().any(|other| {
                rows::are_alike(it, other) && other.descendants().any(|it| it.tag() == "a")
            })
        };
        let is_listed = holder.lineage().take(MAX_VIEW_DEPTH).any(is_one_of_many);
        if is_listed { None } else { self.record(holder, Extent::Box) }
    }

    /// A row stays the same record when its field is edited, but a part of it beside that field may not.
    fn chip_of(&mut self, control: DomNode<'a>, row: Id) -> Option<Arc<Record>> {
        let has_field = |it: DomNode<'_>| it.descendants().any(input::takes_text);
        let row = control.ancestors().find(|it| it.id() == row)?;
        let chip =
            (is_a_command(control) && has_field(row)).then(|| self.box_around(control))??;
        let holder = control.lineage().find(|it| it.id() == chip.holder)?;
        (chip.extent == Extent::Box && row.contains(holder) && !has_field(holder)).then_some(chip)
    }

    /// One menu may serve every row of a list.
    fn opener_of(&mut self, menu: DomNode<'a>) -> Option<DomNode<'a>> {
        let targets = Vec::from_iter(self.acted.iter().filter_map(|id| self.find(*id)));
        let outside = targets.into_iter().filter(|target| !menu.contains(*target));
        outside
            .flat_map(|target| target.lineage().take(MAX_DEPTH))
            .find(|it| self.row(*it).is_some_and(|row| row.rows > 1))
    }

    fn is_shared(&self, address: &str) -> bool {
        let all = || self.controls.iter().filter_map(|at| address_of(self.table.at(*at)?));
        !address.starts_with('#')
            && self.addresses.get_or_init(|| count(all())).get(address) > Some(&1)
    }

    fn controls_in(&self, node: DomNode<'_>) -> usize {
        let before = |end: usize| self.controls.partition_point(|at| *at < end);
        before(node.position() + node.descendants().len() + 1) - before(node.position())
    }

    /// Up to the first that the page has only one of. Unless one of them is an item of a list, also
    /// the element from which to look further out.
    fn rows_around(&mut self, control: DomNode<'a>) -> (Vec<Arc<Record>>, Option<DomNode<'a>>) {
        let mut records: Vec<Arc<Record>> = Vec::new();
        let mut outside = Some(control);
        for holder in control.lineage().take(MAX_DEPTH) {
            let Some(row) = self.row(holder) else { continue };
            if records.last().is_some_and(|inner| self.is_one_of_a_kind(inner)) {
                break;
            }
            let says_something = row.slots.iter().any(|slot| slot.owner != control.id());
            let is_an_item = says_something && rows::is_an_item(holder, &row, control);
            outside = outside.filter(|_| !is_an_item).map(|_| holder);
            records.push(row);
        }
        (records, outside)
    }

    fn is_one_of_a_kind(&self, record: &Record) -> bool {
        let texts = self.texts.get_or_init(|| count(self.table.nodes().map(DomNode::text)));
        let mut telling =
            record.slots.iter().filter(|it| it.anchor > Anchor::None || record.rows == 1);
        telling.any(|slot| texts.get(&*slot.text).is_none_or(|count| *count == 1))
    }

    fn box_around(&mut self, inner: DomNode<'a>) -> Option<Arc<Record>> {
        for (child, holder) in inner.lineage().zip(inner.ancestors()).take(MAX_DEPTH) {
            let Some(record) = self.record(holder, Extent::Box) else {
                return self.record(child, Extent::Neighbours);
            };
            let inside = inner.position()..=inner.position() + inner.descendants().len();
            let mut beside = record.slots.iter().filter(|it| !inside.contains(&it.position));
            if beside
                .any(|slot| slot.is_opaque() || (slot.kind != SlotKind::Face && slot.has_words()))
            {
                return Some(record);
            }
            if headings::stands_apart(holder) {
                break;
            }
        }
        None
    }

    /// For a box, `None` if it holds too much. An element that was a row is read as one.
    fn record(&mut self, holder: DomNode<'a>, extent: Extent) -> Option<Arc<Record>> {
        if extent == Extent::Row {
            return self.row(holder).or_else(|| Some(self.lone_row(holder).into()));
        }
        if let Some(known) = self.read.get(&(holder.position(), extent)) {
            return known.clone();
        }
        if extent == Extent::Title {
            let title = Some(Arc::new(self.title_of(holder)));
            self.read.insert((holder.position(), extent), title.clone());
            return title;
        }
        let mut tops = vec![holder];
        if extent == Extent::Neighbours {
            let is_part = |it: &DomNode<'_>| !it.is_blank();
            let before =
                std::iter::successors(holder.previous_sibling(), |it| it.previous_sibling());
            let after = std::iter::successors(holder.next_sibling(), |it| it.next_sibling());
            tops.extend(before.filter(is_part).take(NEIGHBOURS[0]));
            tops.reverse();
            tops.extend(after.filter(is_part).take(NEIGHBOURS[1]));
            tops.retain(|top| top.descendants().len() < MAX_BOX_SLOTS);
        }
        let record = (holder.descendants().len() <= MAX_BOX_NODES).then(|| {
            let mut is_a_record = |inner: DomNode<'a>| inner != holder && self.is_listed(inner);
            let slots =
                tops.iter().flat_map(|top| slots::read(*top, MAX_BOX_SLOTS + 1, &mut is_a_record));
            Record {
                holder: holder.id(),
                extent,
                slots: slots.collect(),
                rows: 1,
                ..Record::default()
            }
        });
        let record = record.filter(|it| it.slots.len() <= MAX_BOX_SLOTS).map(Arc::new);
        self.read.insert((holder.position(), extent), record.clone());
        record
    }
}

fn is_a_command(control: DomNode<'_>) -> bool {
    match control.role() {
        "" => control.field().is_none() || matches!(control.input_type(), "button" | "submit"),
        role => matches!(role, "button" | "link" | "menuitem"),
    }
}

/// An editor may draw its own text, around a field that only takes the keys.
fn floats_over_its_text(field: DomNode<'_>) -> bool {
    (field.tag() == "textarea" || field.role() == "textbox")
        && &*field.style().position == "absolute"
}

fn popup_menu_of(entry: DomNode<'_>) -> Option<DomNode<'_>> {
    let mut around =
        entry.ancestors().take(if entry.role().starts_with("menuitem") { 4 } else { 0 });
    let floats = |it: DomNode<'_>| matches!(&*it.style().position, "absolute" | "fixed");
    around.find(|it| it.role() == "menu").filter(|menu| menu.lineage().take(3).any(floats))
}

fn is_in_prose(link: DomNode<'_>) -> bool {
    let block = link.ancestors().find(|it| it.style().is_block()).map_or("", DomNode::tag);
    matches!(block, "p" | "dt" | "dd" | "pre" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}
