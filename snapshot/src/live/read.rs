//! One live read: looks at the signals and fetches what they point to, until all are quiet.

use super::fetch::{self, Budget, Fetched};
use super::plan::DirtySet;
use super::signals::change_log::{self, Activity};
use super::signals::mouse_listeners::MouseListeners;
use super::signals::render_passes::RenderPasses;
use super::signals::volatile;
use crate::Result;
use crate::browser::closed_roots;
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::listeners::Listeners;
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
    pub(super) passes: &'a mut RenderPasses,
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
            match self.fetch().await? {
                Fetched::Nothing => return Ok(outcome),
                Fetched::Something => {}
                Fetched::OverBudget => break,
            }
            self.dirty = DirtySet::default();
            let activity = self.world.run(change_log::measure_activity()).await?;
            let meanwhile = self.look(activity, &listeners).await?;
            outcome = outcome.max(meanwhile);
            if meanwhile == Outcome::Stirred {
                // An animation stirs a page for ever. The next read fetches what may depend on it.
                *self.passes = RenderPasses::default();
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
        if first == Fetched::OverBudget {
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
        let passes = RenderPasses::request(world);
        let has_news = scan.hand_over(world, listeners, mirror, Vec::new()).await?;
        let passes = passes.await?;
        let is_redrawn = !passes.is_same(*self.passes);
        if activity == Activity::Quiet && !is_redrawn && !has_news {
            return Ok(Outcome::Quiet);
        }
        if !self.has_styles {
            return Ok(Outcome::NeedsFullRead);
        }
        *self.passes = passes;
        let earlier = scan.volatile().clone();
        // A closed shadow root can be attached to any element, and shows nowhere but in the markup.
        let markup = closed_roots::request_markup(world, world.document());
        let scanning = scan.request(world, Coverage::Document);
        let mut changes = world.query(change_log::take_changes());
        let markup = markup.await?;
        scan.apply(scanning.await?);
        let mut is_changed = false;
        let mut is_reshaped = false;
        let roots = scan.find_closed_roots(world, &markup).await?;
        let mut is_scan_due = scan.hand_over(world, listeners, mirror, roots).await?;
        loop {
            let taken = changes.await?;
            if taken.value.is_sweeping || scan.has_skipped_content() {
                return Ok(Outcome::NeedsFullRead);
            }
            is_changed |= change_log::add_to(dirty, mirror, &taken);
            is_reshaped |= taken.value.is_reshaped;
            if !std::mem::take(&mut is_scan_due) {
                break;
            }
            scan.refresh(world, Coverage::Document).await?;
            changes = world.query(change_log::take_changes());
        }
        // An element that has just left a relation may have changed by that.
        volatile::add_dependent(dirty, &earlier, is_reshaped);
        volatile::add_dependent(dirty, scan.volatile(), is_reshaped);
        Ok(if is_changed { Outcome::Changed } else { Outcome::Stirred })
    }
}
