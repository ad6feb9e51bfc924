//! Keeps our copy of Chrome's tree current, piecemeal or whole, whichever costs less.

use std::time::Duration;

use super::dom_copy::News;
use super::fetch::{self, Fetching};
use crate::ax::{Arena, Mirror};
use crate::browser::isolated_world::IsolatedWorld;
use crate::dom::Key;
use crate::dom::table::Table;
use crate::live::changes::{self, Marks};
use crate::live::limits::Limits;
use crate::live::plan::{CALL_COST, DirtySet, Extent, Fetch};
use crate::live::unsignalled::{self, Polls};
use crate::tree::region::Region;
use crate::{Error, Result, Source};

/// Calls that take Chrome about 3 ms, in nodes of a reply. Below that the choice does not matter.
const MIN_BUDGET: usize = 256;
/// A plan that needs more rounds is chasing a page that keeps changing.
const MAX_ROUNDS: usize = 32;
/// Where the whole tree is no way out, there may be a round for each of its levels.
const MAX_ROUNDS_WITHIN_LIMITS: usize = 4096;
/// A larger element is restyled for other reasons than to blink.
const MAX_UNSTEADY_ROWS: usize = 300;

/// A request for nodes that went out right behind the one for the table.
pub(super) enum Early {
    Whole(Fetching<Arena>),
    Polls(Fetching<Vec<(Fetch, Arena)>>),
}

#[derive(Default)]
pub(super) struct TreeCopy {
    pub(super) mirror: Mirror,
    /// Whether the mirror is of the whole document, and all that may be stale in it is in `dirty`.
    pub(super) is_tracked: bool,
    dirty: DirtySet,
    polls: Polls,
    /// Whether the table has changed since the polls were listed.
    are_polls_stale: bool,
    /// How many nodes Chrome last sent for the whole tree.
    whole_cost: usize,
    unsteady: Vec<Key>,
    /// The table is newer than what `begin` sent for.
    is_table_late: bool,
    pub(super) decode_time: Duration,
}

impl TreeCopy {
    /// Notes what the table's changes may have done to the tree.
    pub(super) fn note(&mut self, table: &Table, news: &News) {
        self.are_polls_stale |= news.changes.iter().any(|changes| !changes.is_empty(table));
        self.is_table_late = news.is_late;
        self.is_tracked &= !news.changes.iter().any(|changes| changes::is_sweeping(table, changes));
        if !self.is_tracked {
            return;
        }
        let mut marks = Marks::new(table);
        news.changes.iter().for_each(|changes| marks.mark_changes(changes));
        if news.changes.iter().any(|changes| changes.begins_generated) {
            marks.mark_generated(&self.mirror);
        }
        if news.is_redrawn || news.changes.iter().any(|changes| !changes.is_empty(table)) {
            unsignalled::add_layout_dependent(table, &self.mirror, &mut self.dirty);
        }
        for node in std::mem::take(&mut self.unsteady).into_iter().filter_map(|key| table.get(key))
        {
            if node.descendants().len() < MAX_UNSTEADY_ROWS {
                marks.mark_element(node, false);
            }
        }
        if !news.listeners.is_empty() {
            let changed = table.nodes().filter(|node| news.listeners.contains(&node.id()));
            changed.for_each(|node| marks.mark(node, Extent::Node));
        }
        marks.add_to(&mut self.dirty, &self.mirror);
    }

    /// Whether the whole tree costs less than what must be asked in every read.
    pub(super) fn has_too_many_polls(&self) -> bool {
        self.polls.len() * (CALL_COST + 1) > self.budget()
    }

    /// Sends for what is known to be due before the table has come.
    pub(super) fn begin(&mut self, world: &IsolatedWorld, table: &Table) -> Option<Early> {
        if !self.is_tracked || self.polls.len() == 0 {
            return None;
        }
        let limits = Limits::new(table, None);
        if self.has_too_many_polls() && limits.allow_the_whole_tree() {
            self.is_tracked = false;
            return Some(Early::Whole(fetch::whole(world, table.len())));
        }
        self.polls.add_to(&mut self.dirty);
        let round = self.dirty.plan(&self.mirror, &limits);
        self.is_tracked = round.cost <= self.budget() || !limits.allow_the_whole_tree();
        self.is_tracked.then(|| Early::Polls(fetch::some(world, round.calls)))
    }

    fn budget(&self) -> usize {
        (self.whole_cost * 3 / 4).max(MIN_BUDGET)
    }

    /// Brings the mirror up to date with the table, or with its part that `region` shows.
    pub(super) async fn refresh(
        &mut self,
        world: &IsolatedWorld,
        table: &Table,
        region: Option<&Region>,
        early: Option<Early>,
    ) -> Result<Source> {
        let limits = Limits::new(table, region);
        self.decode_time = Duration::ZERO;
        let was_tracked = std::mem::take(&mut self.is_tracked);
        let (tree, polls) = match early {
            Some(Early::Whole(tree)) => (Some(tree), None),
            Some(Early::Polls(polls)) => (None, Some(polls)),
            None => (None, None),
        };
        let is_followed = was_tracked && self.follow(world, table, &limits, polls).await?;
        let source = match tree {
            Some(tree) => self.replace(tree).await?,
            None if is_followed => Source::Live,
            _ if limits.allow_the_whole_tree() => {
                self.replace(fetch::whole(world, table.len())).await?
            }
            _ => {
                (self.mirror, self.dirty) = (Mirror::below(world.document()), DirtySet::default());
                self.dirty.add(world.document(), Extent::Subtree);
                region.iter().flat_map(|it| it.nodes.keys()).for_each(|id| self.dirty.guess(*id));
                if !self.follow(world, table, &limits, None).await? {
                    return Err(Error::navigated());
                }
                if region.is_some() { Source::Partial } else { Source::Full }
            }
        };
        self.dirty = DirtySet::default();
        self.mirror.compact();
        if std::mem::take(&mut self.are_polls_stale) || source != Source::Live {
            self.polls = Polls::of(table, &self.mirror);
        }
        self.is_tracked = region.is_none();
        Ok(source)
    }

    async fn replace(&mut self, tree: Fetching<Arena>) -> Result<Source> {
        let fetched = tree.await?;
        self.whole_cost = fetched.nodes.nodes_sent;
        self.mirror = Mirror::new(fetched.nodes);
        (self.unsteady, self.decode_time) = (fetched.unsteady, fetched.decode_time);
        Ok(Source::Full)
    }

    /// Fetches what is dirty, round after round. Returns false where the whole tree would cost less.
    async fn follow(
        &mut self,
        world: &IsolatedWorld,
        table: &Table,
        limits: &Limits<'_>,
        mut sent: Option<Fetching<Vec<(Fetch, Arena)>>>,
    ) -> Result<bool> {
        let (mut budget, rounds) = if limits.allow_the_whole_tree() {
            (self.budget(), MAX_ROUNDS)
        } else {
            (usize::MAX, MAX_ROUNDS_WITHIN_LIMITS)
        };
        for _ in 0..rounds {
            if let Some(sent) = sent {
                let fetched = sent.await?;
                self.dirty.apply(&mut self.mirror, fetched.nodes);
                self.unsteady = fetched.unsteady;
            }
            if std::mem::take(&mut self.is_table_late) {
                self.dirty.forget_fetched();
            }
            let surprises = self.dirty.take_surprises();
            if !surprises.is_empty() {
                let mut marks = Marks::new(table);
                let rows = table.nodes().filter(|node| surprises.contains(&node.id()));
                rows.for_each(|node| marks.mark(node, Extent::Node));
                marks.add_to(&mut self.dirty, &self.mirror);
            }
            let round = self.dirty.plan(&self.mirror, limits);
            let Some(left) = budget.checked_sub(round.cost) else { break };
            if round.calls.is_empty() {
                return Ok(true);
            }
            (budget, sent) = (left, Some(fetch::some(world, round.calls)));
        }
        Ok(false)
    }
}
