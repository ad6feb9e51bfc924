//! Scrolls through a list that draws only the rows in sight, to collect them or to find one.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::actionability::next_frame;
use super::drawn_rows::{self, Row, has_headings, lineage};
use super::pipeline::Action;
use crate::script::{PAGE_SCRIPT, area_in_tab};
use crate::snapshot::internal::WithNodes;
use crate::{Element, Error, ErrorKind, Node, Result, Rows, Snapshot, View};

const MAX_ROWS: usize = 10_000;
const MAX_TIME: Duration = Duration::from_secs(60);
/// How long a list gets to draw what it was scrolled to, to fill that in, or at its end to add more.
const DRAW_TIMEOUT: Duration = Duration::from_millis(1000);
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

/// A list that is being gone through. Dropping it scrolls to `home`: back, or to the row that was found.
struct Tour<'a> {
    action: &'a Action<'a>,
    scroller: Element,
    holder: Element,
    home: Option<f64>,
    columns: usize,
    declared_rows: Option<u32>,
    header: Option<Row>,
    rows: Vec<Row>,
    missing: Option<String>,
}

impl<'a> Tour<'a> {
    async fn begin(action: &'a Action<'a>, list: &Element) -> Result<Self> {
        action.wake().await?;
        action.progress().begin_step("the list to be scrolled through", MAX_TIME * 2);
        let (columns, found) = list.find(find_list()).await?;
        let [scroller, holder] = [found.first(), found.last()].map(|it| it.unwrap_or(list).clone());
        let home = Some(scroller.run(scroll_list_to(None)).await?.top);
        let (header, rows) = (None, Vec::new());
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

    /// Goes from the top to the end, or until `wanted` matches what is drawn.
    async fn run(&mut self, wanted: Option<&View>) -> Result<bool> {
        let (start, tab) = (Instant::now(), self.action.tab());
        let view = View::new().within(&self.holder).boxes(true);
        let is_page = self.scroller.run(scroll_list_to(Some(0.0))).await?.is_page;
        let edge = if is_page { 0.0 } else { area_in_tab(&self.scroller).await?[1] };
        let (mut scrolled_at, mut since) = (Instant::now(), tab.monitor().state().now());
        let mut expects_filling = true;
        loop {
            self.action.with_frames(next_frame(&self.scroller)).await?;
            let drawn = tab.snapshotter().capture_view(&view).await?;
            let place = self.scroller.run(scroll_list_to(None)).await?;
            let found = wanted.map(|wanted| drawn.view(wanted)).transpose()?;
            if let Some(node) = found.and_then(|found| first_match(&found, &drawn)) {
                // A list may reuse the row when an action scrolls to it, so it goes to the middle now.
                let area = drawn_rows::area_of(tab, node).await?;
                let y = area.map_or(edge + place.height / 2.0, |area| area[1]);
                self.home = Some(place.top + y - edge - place.height / 2.0);
                return Ok(true);
            }
            let mut rows = drawn_rows::read(tab, &drawn, place.top).await?;
            let is_loading = tab.monitor().state().network().awaits(since, u64::MAX);
            let is_late = !is_loading && scrolled_at.elapsed() > DRAW_TIMEOUT;
            let is_alike = expects_filling && drawn_rows::has_placeholders(&rows);
            expects_filling &= !(is_alike && is_late);
            // What has had its time in sight and stays hollow is passed.
            let (from, to) = (edge + place.top, edge + place.top + place.height);
            let reached = self.rows.last().map_or(from, |row| row.bottom.max(from));
            let is_awaited =
                |row: &Row| row.is_hollow && row.bottom > reached && !(is_late && row.top < to);
            let hollow = rows.iter().position(is_awaited).map(|at| rows.split_off(at)[0].top);
            let is_filling = is_alike || hollow.is_some_and(|top| top < to);
            self.declared_rows = drawn.nodes().find_map(Node::row_count).or(self.declared_rows);
            let has_new = !is_loading && (is_late || !is_filling) && self.take(rows, &place, edge);
            if self.rows.len() >= MAX_ROWS || start.elapsed() > MAX_TIME {
                self.rows.truncate(MAX_ROWS);
                self.missing =
                    Some(format!("reading stops at {MAX_ROWS} rows or after {MAX_TIME:?}"));
                return Ok(false);
            }
            if is_late && self.rows.is_empty() && !place.is_at_end {
                self.missing = Some(
                    "what it draws cannot be told apart as rows; scroll through it".to_owned(),
                );
                return Ok(false);
            }
            let last = self.rows.last().and_then(|row| row.index);
            let is_complete = last.zip(self.declared_rows).is_some_and(|(last, all)| last >= all);
            if is_complete || (is_late && !has_new && place.is_at_end) {
                return Ok(false);
            }
            let ahead = hollow.filter(|_| !is_filling && !is_loading).map(|top| top - edge);
            if has_new || is_late || ahead.is_some() {
                let bottom = self.rows.last().map_or(edge, |row| row.bottom) - edge;
                let next = (bottom - MARGIN_PX.min(place.height / 3.0)).max(place.top + 1.0);
                let top =
                    if has_new { next } else { ahead.unwrap_or(place.top + place.height / 2.0) };
                (scrolled_at, since) = (Instant::now(), tab.monitor().state().now());
                self.scroller.run(scroll_list_to(Some(top))).await?;
            }
        }
    }

    /// Takes the rows that go on from the last one, and says whether there were any. A list may
    /// keep a row with the focus or a total drawn, far from the rest.
    fn take(&mut self, drawn: Vec<Row>, place: &Place, edge: f64) -> bool {
        let count = self.rows.len();
        for row in drawn {
            let last = self.rows.last();
            let reached = last.map_or(edge, |last| last.bottom).max(edge + place.top);
            let is_near = row.top < reached + place.height;
            let (is_next, is_last) = match last.map(|last| (last.index.zip(row.index), last)) {
                Some((Some((before, index)), last)) => {
                    let touches = (row.top - last.bottom).abs() < 2.0 || place.is_at_end;
                    (index == before + 1 || (index > before && touches), index == before)
                }
                Some((None, last)) => (
                    row.middle() > last.bottom && is_near,
                    (last.top..last.bottom).contains(&row.middle()),
                ),
                None => (is_near || place.is_page, false),
            };
            if row.is_header {
                let widest =
                    self.header.take().filter(|known| known.cells.len() >= row.cells.len());
                self.header = widest.or(Some(row));
            } else if is_next {
                self.rows.push(row);
            } else if is_last
                && self.rows.len() == count
                && last.is_some_and(|it| it.text() != row.text())
            {
                let why = "it changed while it was read, so rows may be missing or repeated";
                self.missing = Some(why.to_owned());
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
        drop(self.scroller.run(scroll_list_to(self.home)));
    }
}

/// The headings come with a match.
fn first_match<'a>(found: &Snapshot, drawn: &'a Snapshot) -> Option<Node<'a>> {
    let mut leaves = found.nodes().filter(|it| it.children().next().is_none());
    let first = leaves.find(|it| !lineage(*it).any(has_headings)).or(found.nodes().last())?;
    lineage(first).find_map(|it| drawn.get(it.reference())).or(drawn.nodes().next())
}

pub(crate) async fn collect(action: &Action<'_>, list: &Element) -> Result<Rows> {
    let mut tour = Tour::begin(action, list).await?;
    tour.run(None).await?;
    let widest = tour.header.iter().chain(&tour.rows).max_by_key(|row| row.cells.len());
    let edges = Vec::from_iter(widest.iter().flat_map(|row| &row.cells).map(|(left, _)| *left));
    let rows = Rows {
        missing: tour.missing.take().or_else(|| tour.lacks()),
        header: tour.header.as_ref().map(|row| row.under(&edges)).unwrap_or_default(),
        rows: tour.rows.iter().map(|row| row.under(&edges)).collect(),
    };
    drop(tour);
    next_frame(list).await?;
    Ok(rows)
}

/// Leaves the list at the first match, and says whether there is one. Where it cannot tell, that is an error.
pub(crate) async fn search(action: &Action<'_>, list: &Element, view: &View) -> Result<bool> {
    let mut tour = Tour::begin(action, list).await?;
    let is_found = tour.run(Some(view)).await?;
    let missing = tour.missing.take().or_else(|| tour.lacks()).filter(|_| !is_found);
    drop(tour);
    for _ in 0..2 {
        next_frame(list).await?;
    }
    let unknown = |why| {
        Error::new(ErrorKind::NotFound, format!("no row that was searched matches, but {why}"))
    };
    missing.map(unknown).map_or(Ok(is_found), Err)
}
