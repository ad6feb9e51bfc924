//! Scrolls through a list that draws only the rows in sight, to collect them or to find one.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::actionability::next_frame;
use super::pipeline::Action;
use crate::output::screenshot::area_in_tab;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
use crate::{Element, Error, ErrorKind, Node, Result, Role, Rows, Snapshot, State, View};

const MAX_ROWS: usize = 10_000;
const MAX_HEADING_ROWS: usize = 3;
const MAX_TIME: Duration = Duration::from_secs(60);
/// How long a list gets to draw what it was scrolled to, and how long at its end to add more.
const DRAW_TIMEOUT: Duration = Duration::from_millis(1000);
const END_TIMEOUT: Duration = Duration::from_millis(150);
/// How far below the top the last row that was read is put, clear of a heading that sticks there.
const MARGIN_PX: f64 = 100.0;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// With the number of columns that the list says it has, or 0.
    fn find_list() -> WithNodes<usize> = findList;
    fn scroll_list_to(top: Option<f64>) -> Place = scrollListTo;
}

/// How a box is scrolled.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    top: f64,
    height: f64,
    is_at_end: bool,
    is_page: bool,
}

struct Row {
    index: Option<u32>,
    /// As if nothing were scrolled.
    top: f64,
    bottom: f64,
    is_header: bool,
    /// Each with its left edge.
    cells: Vec<(i32, String)>,
}

/// A list that is being gone through. Dropping it scrolls back, unless it has found its row.
struct Tour<'a> {
    action: &'a Action<'a>,
    scroller: Element,
    holder: Element,
    home: Option<f64>,
    columns: usize,
    declared_rows: Option<u32>,
    header: Vec<String>,
    rows: Vec<Row>,
    missing: Option<String>,
}

fn lineage(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |it| it.parent())
}

fn has_headings(row: Node<'_>) -> bool {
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

/// The rows that are drawn, from the top. What lies side by side is one row.
fn rows_of(snapshot: &Snapshot, scrolled: f64) -> Vec<Row> {
    let outermost = |is_it: &dyn Fn(Node<'_>) -> bool| {
        let is_inside = |node: Node<'_>| lineage(node).skip(1).any(is_it);
        Vec::from_iter(snapshot.nodes().filter(|node| is_it(*node) && !is_inside(*node)))
    };
    let mut nodes = outermost(&|node| node.role() == Role::Row);
    if nodes.is_empty() {
        nodes = outermost(&|it| {
            matches!(it.role(), Role::Listitem | Role::Option | Role::Article | Role::Treeitem)
        });
    }
    if nodes.is_empty() {
        nodes = outermost(&|node| node.children().next().is_none());
    }
    let last = nodes.last().map(|it| it.reference());
    let read = |node: Node<'_>| {
        let rect = node.rect().or_else(|| node.descendants().find_map(Node::rect))?;
        let cell = |it: Node<'_>| (it.rect().unwrap_or(rect).x, text_of(it));
        // Such as a handle that resizes a column.
        let is_between = |it: &Node<'_>| it.role() == Role::Generic && text_of(*it).is_empty();
        let parts = node.children().filter(|it| node.role() == Role::Row && !is_between(it));
        let mut cells = Vec::from_iter(parts.map(cell));
        cells.extend(cells.is_empty().then(|| cell(node)));
        let top = f64::from(rect.y) + scrolled;
        // A row of filters stands in a group with the headings, apart from the data.
        let is_in_head = |group: Node<'_>| {
            group.children().take(2).any(has_headings)
                && group.descendants().all(|it| Some(it.reference()) != last)
                && group.children().count() <= MAX_HEADING_ROWS
        };
        let is_header = has_headings(node) || node.parent().is_some_and(is_in_head);
        Some(Row {
            index: node.row_index(),
            top,
            bottom: top + f64::from(rect.height),
            is_header,
            cells,
        })
    };
    let mut rows = Vec::from_iter(nodes.into_iter().filter_map(read));
    rows.sort_by(|a, b| {
        (a.index, !a.is_header).cmp(&(b.index, !b.is_header)).then(a.top.total_cmp(&b.top))
    });
    rows.dedup_by(|later, row| {
        let is_same = match (row.index, later.index) {
            (Some(a), Some(b)) => a == b,
            _ => row.is_header == later.is_header && later.top < (row.top + row.bottom) / 2.0,
        };
        if is_same {
            row.cells.append(&mut later.cells);
        }
        is_same
    });
    rows
}

impl<'a> Tour<'a> {
    async fn begin(action: &'a Action<'a>, list: &Element) -> Result<Self> {
        action.wake().await?;
        action.progress().begin_step("the list to be scrolled through", MAX_TIME * 2);
        let (columns, found) = list.find(find_list()).await?;
        let [scroller, holder] = [found.first(), found.last()].map(|it| it.unwrap_or(list).clone());
        let home = Some(scroller.run(scroll_list_to(None)).await?.top);
        let (header, rows) = (Vec::new(), Vec::new());
        Ok(Self {
            action,
            scroller,
            holder,
            home,
            columns,
            declared_rows: None,
            header,
            rows,
            missing: None,
        })
    }

    /// Goes from the top to the end, or until `found` gives the height of a match in what is drawn.
    async fn run(&mut self, found: impl Fn(&Snapshot) -> Option<f64>) -> Result<bool> {
        let (start, tab) = (Instant::now(), self.action.tab());
        let view = View::new().within(&self.holder).boxes(true);
        let mut place = self.scroller.run(scroll_list_to(Some(0.0))).await?;
        let edge = if place.is_page { 0.0 } else { area_in_tab(&self.scroller).await?[1] };
        let (mut scrolled_at, mut since) = (Instant::now(), tab.monitor().state().now());
        loop {
            next_frame(&self.scroller).await?;
            let drawn = tab.snapshotter().capture_view(&view).await?;
            if let Some(y) = found(&drawn) {
                // A list may reuse the row when an action scrolls to it, so it goes to the middle now.
                let top = self.scroller.run(scroll_list_to(None)).await?.top;
                self.scroller
                    .run(scroll_list_to(Some(top + y - edge - place.height / 2.0)))
                    .await?;
                self.home = None;
                next_frame(&self.scroller).await?;
                return Ok(true);
            }
            let is_loading = tab.monitor().state().network().awaits(since, u64::MAX);
            place = self.scroller.run(scroll_list_to(None)).await?;
            let has_new = !is_loading && self.take(&drawn, &place, edge);
            let is_complete = self
                .rows
                .last()
                .and_then(|row| row.index)
                .is_some_and(|last| Some(last) >= self.declared_rows.or(Some(u32::MAX)));
            if self.rows.len() >= MAX_ROWS || start.elapsed() > MAX_TIME {
                self.rows.truncate(MAX_ROWS);
                self.missing =
                    Some(format!("reading stops at {MAX_ROWS} rows or after {MAX_TIME:?}"));
                return Ok(false);
            }
            let patience = if place.is_at_end { END_TIMEOUT } else { DRAW_TIMEOUT };
            let is_late = !is_loading && scrolled_at.elapsed() > patience;
            if is_complete || (is_late && !has_new && place.is_at_end) {
                return Ok(false);
            }
            if has_new || is_late {
                let bottom = self.rows.last().map_or(edge, |row| row.bottom) - edge;
                let next = bottom - MARGIN_PX.min(place.height / 3.0);
                let top = if has_new {
                    next.max(place.top + 1.0)
                } else {
                    place.top + place.height / 2.0
                };
                (scrolled_at, since) = (Instant::now(), tab.monitor().state().now());
                self.scroller.run(scroll_list_to(Some(top))).await?;
            }
        }
    }

    /// Takes the rows that go on from the last one, and says whether there were any. A list may
    /// keep a row with the focus drawn, far from the rest.
    fn take(&mut self, drawn: &Snapshot, place: &Place, edge: f64) -> bool {
        self.declared_rows = drawn.nodes().find_map(Node::row_count).or(self.declared_rows);
        let count = self.rows.len();
        for mut row in rows_of(drawn, place.top) {
            row.cells.sort_by_key(|(left, _)| *left);
            row.cells.dedup();
            let last = self.rows.last();
            let reached = last.map_or(edge, |last| last.bottom).max(edge + place.top);
            let is_near = row.top < reached + place.height;
            let is_next = match last.map(|last| (last.index.zip(row.index), last.bottom)) {
                Some((Some((last, index)), _)) => {
                    index == last + 1 || (index > last && is_near && row.top > edge + place.top)
                }
                Some((None, bottom)) => (row.top + row.bottom) / 2.0 > bottom && is_near,
                None => is_near || place.is_page,
            };
            if row.is_header && self.header.len() < row.cells.len() {
                self.header = row.cells.into_iter().map(|(_, text)| text).collect();
            } else if is_next && !row.is_header {
                self.rows.push(row);
            }
        }
        self.rows.len() > count
    }

    fn lacks(&self) -> Option<String> {
        let indexes = Vec::from_iter(self.rows.iter().filter_map(|row| row.index));
        let is_broken = indexes.windows(2).skip(1).any(|pair| pair[1] != pair[0] + 1);
        let drawn = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        match (self.declared_rows, indexes.last()) {
            (Some(all), Some(last)) if is_broken || last + 1 < all => Some(format!(
                "it says that it has {all} rows, and drew no others; it may have more pages"
            )),
            _ if drawn < self.columns => Some(format!(
                "it draws {drawn} of {} columns; scroll right for the others",
                self.columns
            )),
            _ => None,
        }
    }
}

impl Drop for Tour<'_> {
    fn drop(&mut self) {
        if self.home.is_some() {
            drop(self.scroller.run(scroll_list_to(self.home)));
        }
    }
}

pub(crate) async fn collect(action: &Action<'_>, list: &Element) -> Result<Rows> {
    let mut tour = Tour::begin(action, list).await?;
    tour.run(|_| None).await?;
    let texts = |row: &Row| row.cells.iter().map(|(_, text)| text.clone()).collect();
    let rows = Rows {
        missing: tour.missing.take().or_else(|| tour.lacks()),
        header: std::mem::take(&mut tour.header),
        rows: tour.rows.iter().map(texts).collect(),
    };
    drop(tour);
    next_frame(list).await?;
    Ok(rows)
}

/// Leaves the list at the first match, and says whether there is one. Where it cannot tell, that is an error.
pub(crate) async fn search(action: &Action<'_>, list: &Element, view: &View) -> Result<bool> {
    // A bad pattern is an error, and no lack of a match.
    action.tab().snapshotter().capture_view(&view.clone().within(list)).await?;
    let mut tour = Tour::begin(action, list).await?;
    let matches = |drawn: &Snapshot| {
        let found = drawn.view(view).ok()?;
        // The headings come with a match.
        let mut leaves = found.nodes().filter(|it| it.children().next().is_none());
        let first = leaves.find(|it| !lineage(*it).any(has_headings)).or(found.nodes().last())?;
        let rect = lineage(first).find_map(|it| drawn.get(it.reference())?.rect());
        Some(rect.map_or(0.0, |rect| f64::from(rect.y)))
    };
    let is_found = tour.run(matches).await?;
    let missing = tour.missing.take().or_else(|| tour.lacks()).filter(|_| !is_found);
    drop(tour);
    next_frame(list).await?;
    let unknown = |why| {
        Error::new(ErrorKind::NotFound, format!("no row that was searched matches, but {why}"))
    };
    missing.map(unknown).map_or(Ok(is_found), Err)
}
