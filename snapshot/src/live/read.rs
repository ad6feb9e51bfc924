//! One live read: looks at the signals and fetches what they point to, until all are quiet.

use futures::FutureExt;

use super::fetch::{self, Budget, Fetched};
use super::plan::DirtySet;
use super::signals::change_log::{self, Activity, Changes};
use super::signals::counters::Counters;
use super::signals::mouse_listeners::MouseListeners;
use super::signals::volatile;
use crate::Result;
use crate::browser::closed_roots;
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::listeners::Listeners;
use crate::browser::script::WithNodes;
use crate::tree::ax::Mirror;

/// How often the page may change under a read before the whole tree is taken instead.
const MAX_INTERRUPTIONS: usize = 2;

/// What the signals showed.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Outcome {
    Quiet,
    /// Something happened, and the script found no node that it changed.
    Stirred,
    Changed,
    NeedsFullRead,
}

pub(super) struct Read<'a> {
    pub(super) world: &'a IsolatedWorld,
    pub(super) mirror: &'a mut Mirror,
    pub(super) scan: &'a mut DomScan,
    pub(super) counters: &'a mut Counters,
    pub(super) mouse_listeners: &'a mut MouseListeners,
    pub(super) dirty: DirtySet,
    pub(super) budget: Budget,
    pub(super) has_styles: bool,
}

impl Read<'_> {
    pub(super) async fn run(&mut self) -> Result<Outcome> {
        let listeners = self.world.request_listeners();
        let activity = self.world.run(change_log::measure_activity());
        let listeners = Listeners::from(listeners.await?);
        let activity = activity.await?;
        self.mouse_listeners.observe(&listeners);
        let mut outcome = self.look(activity, &listeners).await?;
        for _ in 0..=MAX_INTERRUPTIONS {
            if outcome == Outcome::NeedsFullRead {
                break;
            }
            volatile::add_unobservable(&mut self.dirty, self.mirror, self.scan.volatile());
            let activity = match self.fetch().await? {
                Fetched::Nothing => return Ok(outcome),
                Fetched::Something(activity) => activity.await?,
                Fetched::OverBudget => break,
            };
            self.dirty = DirtySet::default();
            let meanwhile = self.look(activity, &listeners).await?;
            outcome = outcome.max(meanwhile);
            if meanwhile == Outcome::Stirred {
                // An animation stirs a page for ever. The next read fetches what may depend on it.
                self.counters.forget_passes();
            }
            if meanwhile < Outcome::Changed {
                return Ok(outcome);
            }
        }
        Ok(Outcome::NeedsFullRead)
    }

    async fn fetch(&mut self) -> Result<Fetched> {
        let Self { world, mirror, dirty, budget, .. } = self;
        let first = fetch::all(world, mirror, dirty, budget).await?;
        if matches!(first, Fetched::OverBudget) {
            return Ok(first);
        }
        self.mouse_listeners.add_to(dirty, mirror);
        Ok(match fetch::all(world, mirror, dirty, budget).await? {
            Fetched::Nothing => first,
            second => second,
        })
    }

    /// Asks the other signals, scans the page if any has moved, and adds what they found.
    async fn look(&mut self, activity: Activity, listeners: &Listeners) -> Result<Outcome> {
        let Self { world, mirror, scan, dirty, .. } = self;
        if activity == Activity::Sweeping {
            return Ok(Outcome::NeedsFullRead);
        }
        let counters = Counters::request(world).shared();
        let has_news = scan.hand_over(world, listeners, mirror, Vec::new()).await?;
        let is_stirred = activity == Activity::Stirred || has_news;
        if !is_stirred && !counters.clone().await?.is_redrawn_since(*self.counters) {
            return Ok(Outcome::Quiet);
        }
        if !self.has_styles {
            return Ok(Outcome::NeedsFullRead);
        }
        let earlier = scan.volatile().clone();
        let mut taken = vec![rescan(world, scan).await?];
        let before = std::mem::replace(self.counters, counters.await?);
        // A closed shadow root can be attached to any element, and shows nowhere but in the markup.
        if !self.counters.has_grown_by(before, taken[0].value.added_nodes) {
            let markup = closed_roots::request_markup(world, world.document()).await?;
            let roots = scan.find_closed_roots(world, &markup).await?;
            if scan.hand_over(world, listeners, mirror, roots).await? {
                taken.push(rescan(world, scan).await?);
            }
        }
        if scan.has_skipped_content() || taken.iter().any(|changes| changes.value.is_sweeping) {
            return Ok(Outcome::NeedsFullRead);
        }
        let mut is_changed = false;
        for changes in &taken {
            is_changed |= change_log::add_to(dirty, mirror, changes);
        }
        let is_reshaped = taken.iter().any(|changes| changes.value.is_reshaped);
        // An element that has just left a relation may have changed by that.
        volatile::add_dependent(dirty, &earlier, is_reshaped);
        volatile::add_dependent(dirty, scan.volatile(), is_reshaped);
        Ok(if is_changed { Outcome::Changed } else { Outcome::Stirred })
    }
}

async fn rescan(world: &IsolatedWorld, scan: &mut DomScan) -> Result<WithNodes<Changes>> {
    let scanning = scan.request(world, Coverage::Document);
    let changes = world.query(change_log::take_changes());
    scan.apply(scanning.await?);
    changes.await
}
