//! Brings the mirror up to date by fetching only what changed.
//!
//! Three signals say what that is: Chrome's `nodesUpdated` events, the script's change log for what
//! they leave out, and the page's count of style recalculations for cursors and scrolling. A read
//! ends only on a flush that brings no changes, so the result is the page at one moment.

use std::time::{Duration, Instant};

use axref_client::cdp::Event;
use axref_client::{EventOptions, Events, RawEvent};

use super::change_log::{self, Observed};
use super::dirty_set::DirtySet;
use super::shadow_hosts::new_shadow_hosts;
use crate::browser::ax_calls::{request_children, request_node, request_root};
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::WithNodes;
use crate::browser::size::has_long_text;
use crate::cdp::accessibility::{LoadComplete, NodesUpdated};
use crate::cdp::performance;
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::tree::ax::{Effects, Mirror, Nodes, Root};
use crate::{Error, Result};

const EVENT_BUDGET_BYTES: usize = 8 << 20;
/// One call costs about what four nodes of a full read do, so this is a fifth of a full read.
const NODES_PER_CALL_ALLOWED: usize = 20;
const MIN_CALLS_ALLOWED: usize = 64;
const MAX_ROUNDS: usize = 16;
/// How often the page may change under a read before the whole tree is taken instead.
const MAX_INTERRUPTIONS: usize = 2;
const MIN_TIME_ALLOWED: Duration = Duration::from_millis(20);

pub(crate) struct Tracking {
    events: Events<RawEvent>,
    /// False from when changes are taken until they are acted on, which a cancelled read never does.
    in_step: bool,
    /// Whether Chrome reports on every node, as it does after a live read.
    is_caught_up: bool,
    /// Whether a capture has done the crawler's work since the last live read.
    has_crawled: bool,
    /// Nodes that changed, so that the names of their ancestors may have too.
    effects: Effects,
    style_changes: Option<f64>,
}

/// What full reads have cost, which is what a live one must beat.
#[derive(Clone, Copy, Default)]
pub(crate) struct FullReadCost {
    pub(crate) last_duration: Duration,
    /// How many there have been since the last live read.
    pub(crate) in_a_row: u32,
}

/// What one flush brought.
struct Changes {
    any: bool,
    /// The page changed since the last flush. What our own scan found may be older.
    recent: bool,
    too_many: bool,
    added_elements: usize,
}

impl Tracking {
    pub(crate) async fn start(world: &IsolatedWorld, mirror: &mut Mirror) -> Result<Self> {
        let options = EventOptions::new().only([NodesUpdated::METHOD, LoadComplete::METHOD]);
        #[expect(clippy::disallowed_methods, reason = "the lean decoder reads these events")]
        let events = world.session().raw_events(options.budget(EVENT_BUDGET_BYTES));
        let counters = world.session().send(performance::Enable::new());
        let root = request_root(world);
        let watching = world.run(change_log::restart_watching());
        counters.await?;
        let root = root.await?;
        watching.await?;
        let mut effects = Effects::default();
        mirror.invalidate_all();
        mirror.update(&root.node, &mut effects);
        Ok(Self {
            events,
            in_step: true,
            is_caught_up: false,
            has_crawled: false,
            effects,
            style_changes: None,
        })
    }

    pub(crate) fn stop(self, world: &IsolatedWorld) {
        drop(world.run(change_log::stop_watching()));
    }

    /// Forgets the changes so far, which the full read about to be sent makes moot.
    pub(crate) fn before_full_read(&mut self, world: &IsolatedWorld, mirror: &mut Mirror) {
        while let Some(event) = self.events.try_recv() {
            if !event.is_ok_and(|event| event.method() == NodesUpdated::METHOD) {
                mirror.invalidate_all();
            }
        }
        self.in_step = false;
        self.effects = Effects::default();
        self.style_changes = None;
        drop(world.run(change_log::restart_watching()));
    }

    /// A full read may have brought nodes that Chrome does not report on.
    pub(crate) fn after_full_read(&mut self) {
        self.in_step = true;
        self.is_caught_up = false;
    }

    /// Fetches the children of these nodes, after which Chrome reports changes to them.
    pub(crate) async fn watch(
        &mut self,
        world: &IsolatedWorld,
        mirror: &mut Mirror,
        parents: &[Id],
    ) -> Result<()> {
        let calls: Vec<_> = parents.iter().map(|id| (*id, request_children(world, *id))).collect();
        for (id, call) in calls {
            if let Some(children) = unless_node_gone(call.await)? {
                mirror.update_children(id, &children.nodes, &mut self.effects);
            }
        }
        self.take_events(mirror);
        Ok(())
    }

    /// Returns false where only a full read can be trusted, or would be quicker.
    pub(crate) async fn read(
        &mut self,
        world: &IsolatedWorld,
        mirror: &mut Mirror,
        scan: &mut DomScan,
        cost: FullReadCost,
    ) -> Result<bool> {
        let allowed_calls = (mirror.len() / NODES_PER_CALL_ALLOWED).max(MIN_CALLS_ALLOWED);
        let was_in_step = std::mem::take(&mut self.in_step);
        if scan.has_lazy_content()
            || !was_in_step
            || !self.catch_up(world, mirror, allowed_calls, cost).await?
        {
            return Ok(false);
        }

        let start = Instant::now();
        let allowed_time = (cost.last_duration / 8).max(MIN_TIME_ALLOWED);
        let mut dirty = DirtySet::default();
        let flushed = flush(world);
        let listeners = world.request_listeners();
        let mut changes = self.take_changes(flushed.await?, mirror, &mut dirty);
        // Chrome answers this one out of turn, so sent any sooner it could miss what the flush brings.
        let metrics = world.session().send(performance::GetMetrics::new());
        let changed = changes.any || !self.is_caught_up;

        let mut calls = changes.added_elements / 2;
        let mut interruptions = 0;
        let mut is_scanned = false;
        for round in 0.. {
            let parents = if changed { mirror.unwatched(|_| true) } else { Vec::new() };
            dirty
                .add_named_ancestors(mirror, self.effects.changed.drain(..).chain(parents.clone()));
            if !changes.too_many && parents.is_empty() && dirty.len() == 0 {
                break;
            }
            calls += parents.len() + dirty.len();
            let is_overdue = interruptions > 0 && start.elapsed() > allowed_time;
            if changes.too_many
                || calls > allowed_calls
                || round == MAX_ROUNDS
                || interruptions > MAX_INTERRUPTIONS
                || is_overdue
            {
                return Ok(false);
            }
            let nodes: Vec<_> =
                dirty.take().into_iter().map(|dom| request_node(world, dom)).collect();
            let children: Vec<_> =
                parents.into_iter().map(|id| (id, request_children(world, id))).collect();
            let scanning = (!is_scanned).then(|| scan.request(world, Coverage::Document));
            let flushed = flush(world);
            // These were fetched together with their ancestors, so they make none of those dirty.
            let mut fetched = Effects::default();
            for node in nodes {
                if let Some(node) = unless_node_gone(node.await)? {
                    mirror.update(&node.nodes, &mut fetched);
                }
            }
            for (id, call) in children {
                if let Some(children) = unless_node_gone(call.await)? {
                    mirror.update_children(id, &children.nodes, &mut fetched);
                } else if let Some(parent) = mirror.parent(id) {
                    dirty.add(mirror, parent);
                }
            }
            self.effects.arrived.append(&mut fetched.arrived);
            changes = self.take_changes(flushed.await?, mirror, &mut dirty);
            interruptions += usize::from(changes.recent);
            if let Some(scanning) = scanning {
                scan.apply(scanning.await?);
            }
            is_scanned = !changes.recent;
        }

        let style_changes = count_style_changes(&metrics.await?);
        let listeners = listeners.await?.into();
        let hosts =
            new_shadow_hosts(world, mirror, std::mem::take(&mut self.effects.arrived)).await?;
        let has_learnt = scan.hand_over(world, &listeners, mirror, hosts).await?;
        let restyled = changed || style_changes.is_none() || style_changes != self.style_changes;
        if has_learnt || (restyled && !is_scanned) {
            scan.refresh(world, Coverage::Document).await?;
        }
        self.style_changes = style_changes;
        self.in_step = true;
        self.is_caught_up = true;
        self.has_crawled = false;
        Ok(!scan.has_lazy_content())
    }

    /// With no pause between captures the crawler never runs, so they do its work. Returns whether
    /// it is now far enough for a live read.
    async fn catch_up(
        &mut self,
        world: &IsolatedWorld,
        mirror: &mut Mirror,
        allowed_calls: usize,
        cost: FullReadCost,
    ) -> Result<bool> {
        let parents = if self.is_caught_up { Vec::new() } else { mirror.unwatched(|_| true) };
        if parents.len() <= allowed_calls {
            return Ok(true);
        }
        // The whole crawl costs about two full reads, so one hasty capture does not justify it. Where
        // it has not led to a live read, the page changes too much, and each capture gives only a little.
        let share = match cost.in_a_row {
            0 | 1 => 0,
            _ if std::mem::replace(&mut self.has_crawled, true) => allowed_calls / 2,
            _ => parents.len(),
        };
        if share > 0 && world.run(has_long_text()).await? {
            return Ok(false);
        }
        self.watch(world, mirror, &parents[..share]).await?;
        Ok(share == parents.len())
    }

    /// Applies the events that have arrived, and says whether any was lost.
    fn take_events(&mut self, mirror: &mut Mirror) -> bool {
        let mut lost = false;
        while let Some(event) = self.events.try_recv() {
            match event.and_then(|event| decode_update(&event)) {
                Ok(Some(updated)) => mirror.update_announced(&updated.nodes, &mut self.effects),
                // At `loadComplete`, Chrome forgets what it was reporting.
                Ok(None) => lost = true,
                Err(error) => {
                    tracing::debug!(%error, "lost accessibility events, so the page is read in full");
                    lost = true;
                }
            }
        }
        if lost {
            mirror.invalidate_all();
        }
        lost
    }

    fn take_changes(
        &mut self,
        (root, observed): Flushed,
        mirror: &mut Mirror,
        dirty: &mut DirtySet,
    ) -> Changes {
        mirror.update(&root.node, &mut self.effects);
        let lost = self.take_events(mirror);
        let announced = lost || !self.effects.changed.is_empty();
        dirty.add_observed(mirror, &observed);
        let observed = observed.value;
        Changes {
            any: announced || !observed.is_empty(),
            recent: announced || !(observed.is_empty() || observed.only_from_scan),
            too_many: lost || observed.everything,
            added_elements: observed.added,
        }
    }
}

type Flushed = (Root, WithNodes<Observed>);

/// Has Chrome and the script send all that they have seen. The commands are sent at once.
fn flush(world: &IsolatedWorld) -> impl Future<Output = Result<Flushed>> + use<> {
    let root = request_root(world);
    let observed = world.query(change_log::take_changes());
    let document = world.document();
    async move {
        let root = root.await?;
        let observed = observed.await?;
        let is_ours = root.node.nodes.first().is_some_and(|root| root.dom == document);
        if is_ours { Ok((root, observed)) } else { Err(Error::navigated()) }
    }
}

fn decode_update(event: &RawEvent) -> axref_client::Result<Option<Nodes>> {
    (event.method() == NodesUpdated::METHOD).then(|| event.params()).transpose()
}

fn count_style_changes(reply: &performance::GetMetricsResult) -> Option<f64> {
    let count = |name: &str| Some(reply.metrics.iter().find(|metric| metric.name == name)?.value);
    Some(count("RecalcStyleCount")? + count("LayoutCount")?)
}
