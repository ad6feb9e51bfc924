//! The rows and cells that a snapshot of a list shows, by where they are drawn.

use futures::future::try_join_all;

use crate::script::{Area, PAGE_SCRIPT, area_in_tab};
use crate::tab::Tab;
use crate::{Error, Node, Result, Role, Snapshot, State};

const MAX_HEADING_ROWS: usize = 3;
const MIN_HOLLOW_PX: f64 = 200.0;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn is_attached() -> bool = isAttached;
}

pub(super) struct Row {
    pub(super) index: Option<u32>,
    /// As if nothing were scrolled.
    pub(super) top: f64,
    pub(super) bottom: f64,
    pub(super) is_header: bool,
    /// It is a large box with nothing in it yet, as a document's page is until it comes into sight.
    pub(super) is_hollow: bool,
    /// Each with its left edge.
    pub(super) cells: Vec<(i32, String)>,
}

impl Row {
    pub(super) fn middle(&self) -> f64 {
        (self.top + self.bottom) / 2.0
    }

    pub(super) fn text(&self) -> String {
        Vec::from_iter(self.cells.iter().map(|(_, text)| &**text)).join(" ")
    }

    /// Its texts under the columns that begin at these edges. A merged cell stands in its first.
    pub(super) fn under(&self, edges: &[i32]) -> Vec<String> {
        let mut texts = Vec::new();
        for (left, text) in &self.cells {
            let nearest = (0..edges.len()).min_by_key(|at| edges[*at].abs_diff(*left));
            let gap = nearest.filter(|_| self.cells.len() < edges.len()).unwrap_or(0);
            texts.resize(gap.max(texts.len()), String::new());
            texts.push(text.clone());
        }
        texts.resize(edges.len().max(texts.len()), String::new());
        texts
    }
}

pub(super) fn lineage(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |it| it.parent())
}

pub(super) fn has_headings(row: Node<'_>) -> bool {
    row.children().any(|it| it.role() == Role::Columnheader)
}

fn text_of(cell: Node<'_>) -> String {
    let own = |node: Node<'_>| match node.role() {
        Role::Checkbox | Role::Switch | Role::Radio if node.is(State::Checked) => "[x]".to_owned(),
        Role::Checkbox | Role::Switch | Role::Radio => "[ ]".to_owned(),
        _ if node.is(State::Checked) && node.label().is_empty() => "[x]".to_owned(),
        _ => match (node.text().unwrap_or(node.name()), node.hint()) {
            ("", Some(hint)) if !node.is(State::Clickable) => format!("[hint={hint}]"),
            (text, _) => text.to_owned(),
        },
    };
    let leaves = cell.descendants().filter(|node| node.children().next().is_none());
    let is_menu = |node: &Node<'_>| cell.role() == Role::Columnheader && node.popup().is_some();
    let leaves = leaves.filter(|node| !is_menu(node));
    let texts = Vec::from_iter(leaves.map(own).filter(|text| !text.is_empty()));
    if texts.is_empty() || (cell.role() == Role::Columnheader && !cell.name().is_empty()) {
        own(cell)
    } else {
        texts.join(" ")
    }
}

/// A snapshot has no box for a text. `None` if the list has been drawn anew since.
pub(super) async fn area_of(tab: &Tab, node: Node<'_>) -> Result<Option<Area>> {
    if let Some(it) = node.rect().or_else(|| node.descendants().find_map(Node::rect)) {
        return Ok(Some([it.x.into(), it.y.into(), it.width.into(), it.height.into()]));
    }
    let measure = async {
        let element = tab.snapshotter().element_of(node).await?;
        match area_in_tab(&element).await {
            // It has no box.
            Err(_) => Ok(element.run(is_attached()).await?.then_some([0.0; 4])),
            area => area.map(Some),
        }
    };
    measure.await.or_else(|error: Error| if tab.outlives(&error) { Ok(None) } else { Err(error) })
}

fn row_nodes(snapshot: &Snapshot) -> Vec<Node<'_>> {
    let kinds: [fn(Node<'_>) -> bool; 3] = [
        |it| it.role() == Role::Row,
        |it| matches!(it.role(), Role::Listitem | Role::Option | Role::Article | Role::Treeitem),
        |it| it.children().next().is_none() && !it.is(State::Scrollable),
    ];
    let outermost = |is_it: fn(Node<'_>) -> bool| {
        let is_inside = |node: Node<'_>| {
            lineage(node).skip(1).any(|it| is_it(it) || it.role() == Role::Combobox)
        };
        Vec::from_iter(snapshot.nodes().filter(|node| is_it(*node) && !is_inside(*node)))
    };
    kinds.into_iter().map(outermost).find(|nodes| !nodes.is_empty()).unwrap_or_default()
}

/// From the top. What lies side by side is one row.
pub(super) async fn read(tab: &Tab, snapshot: &Snapshot, scrolled: f64) -> Result<Vec<Row>> {
    let nodes = row_nodes(snapshot);
    let areas = try_join_all(nodes.iter().map(|node| area_of(tab, *node))).await?;
    let Some(areas) = areas.into_iter().collect::<Option<Vec<_>>>() else { return Ok(Vec::new()) };
    let last = nodes.last().map(|it| it.reference());
    // A row of filters stands in a group with the headings, apart from the data.
    let is_head = |group: Node<'_>| {
        group.children().take(2).any(has_headings)
            && group.children().count() <= MAX_HEADING_ROWS
            && group.descendants().all(|it| Some(it.reference()) != last)
    };
    let row = |(node, [left, top, _, height]): (Node<'_>, [f64; 4])| {
        let cell = |it: Node<'_>| (it.rect().map_or(left as i32, |rect| rect.x), text_of(it));
        // Such as a handle that resizes a column.
        let is_between = |it: &Node<'_>| it.role() == Role::Generic && text_of(*it).is_empty();
        let parts = node.children().filter(|it| node.role() == Role::Row && !is_between(it));
        let mut cells = Vec::from_iter(parts.map(cell));
        cells.extend(cells.is_empty().then(|| cell(node)));
        let is_header = has_headings(node) || node.parent().is_some_and(is_head);
        let top = top + scrolled;
        let is_hollow = height > MIN_HOLLOW_PX
            && matches!(node.role(), Role::Region | Role::Group | Role::Canvas)
            && node.text().is_none();
        Row { index: node.row_index(), top, bottom: top + height, is_header, is_hollow, cells }
    };
    let drawn = nodes.into_iter().zip(areas).filter(|(_, area)| area[3] > 0.0);
    let mut rows = Vec::from_iter(drawn.map(row));
    rows.sort_by(|a, b| {
        (a.index, !a.is_header).cmp(&(b.index, !b.is_header)).then(a.top.total_cmp(&b.top))
    });
    rows.dedup_by(|later, row| {
        let is_same = match (row.index, later.index) {
            (Some(a), Some(b)) => a == b,
            _ => row.is_header == later.is_header && later.top < row.middle(),
        };
        if is_same {
            row.cells.append(&mut later.cells);
        }
        is_same
    });
    for row in &mut rows {
        row.cells.sort_by_key(|(left, _)| *left);
        row.cells.dedup();
    }
    Ok(rows)
}

/// Whether some rows only hold a place: they say so, or several in a row read the same.
pub(super) fn has_placeholders(rows: &[Row]) -> bool {
    let texts = Vec::from_iter(rows.iter().filter(|it| !it.is_header).map(Row::text));
    texts.iter().any(|text| text.trim_start().to_lowercase().starts_with("loading"))
        || texts.windows(3).any(|three| three[0] == three[1] && three[1] == three[2])
}
