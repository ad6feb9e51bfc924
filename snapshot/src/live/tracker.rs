//! Knows how far a document's mirror can be trusted.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::fetch::Budget;
use super::plan::DirtySet;
use super::read::{Outcome, Read};
use super::signals::change_log;
use super::signals::counters::Counters;
use super::signals::mouse_listeners::MouseListeners;
use crate::Result;
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::listeners::Listeners;
use crate::tree::ax::Mirror;

pub(crate) struct Tracker {
    state: State,
    /// As they stood before the latest scan.
    counters: Counters,
    mouse_listeners: MouseListeners,
}

enum State {
    /// The document is always read in full.
    Off,
    /// Nothing is watched yet.
    New,
    /// Only a full read will do: a read was cancelled or gave up, or the tracker has been asleep.
    Behind,
    /// The first scan came after the tree. Its styles count if these counters show no pass between.
    Unconfirmed(BoxFuture<'static, Result<Counters>>),
    /// The mirror holds while nothing is restyled, but there are no styles to compare with yet.
    WithoutStyles,
    /// Every change will show.
    InStep,
}

impl Tracker {
    pub(crate) fn new(is_wanted: bool) -> Self {
        let state = if is_wanted { State::New } else { State::Off };
        Self { state, counters: Counters::default(), mouse_listeners: MouseListeners::default() }
    }

    pub(crate) fn is_off(&self) -> bool {
        matches!(self.state, State::Off)
    }

    /// Whether the next read can be a live one.
    pub(crate) fn is_on(&self) -> bool {
        !matches!(self.state, State::Off | State::New | State::Behind)
    }

    pub(crate) fn is_in_step(&self) -> bool {
        matches!(self.state, State::InStep)
    }

    /// Stops watching, until the next full read.
    pub(crate) fn sleep(&mut self, world: &IsolatedWorld) {
        if !matches!(self.state, State::Off | State::New) {
            drop(world.run(change_log::stop_watching()));
            self.state = State::Behind;
        }
    }

    pub(crate) fn turn_off(&mut self, world: &IsolatedWorld) {
        self.sleep(world);
        self.state = State::Off;
    }

    /// Sends what must reach the page before the request for its tree. The future tells of any
    /// failure, and is for [`after_full_read`](Self::after_full_read).
    pub(crate) fn before_full_read(
        &mut self,
        world: &IsolatedWorld,
        listeners: Option<&Listeners>,
    ) -> Option<Preparation> {
        let is_first = match self.state {
            State::Off => return None,
            State::New => true,
            _ => false,
        };
        self.state = State::Behind;
        listeners.inspect(|listeners| self.mouse_listeners.observe(listeners));
        self.mouse_listeners.forget_changes();
        // A first read cannot afford a scan before the tree. It makes one while the tree is encoded.
        let counters = if is_first {
            let watching = world.run(change_log::restart_watching());
            let counters = Counters::start(world);
            async move { watching.await.map(|()| counters) }.boxed()
        } else {
            let counters = Counters::request(world);
            let watching = world.run(change_log::take_baseline());
            async move { watching.await.and(counters.await) }.boxed()
        };
        Some(Preparation { is_first, counters })
    }

    pub(crate) async fn after_full_read(
        &mut self,
        world: &IsolatedWorld,
        preparation: Preparation,
        scan: &DomScan,
        listeners: &Listeners,
    ) -> Result<()> {
        self.counters = preparation.counters.await?;
        self.mouse_listeners.observe(listeners);
        self.state = if !preparation.is_first {
            State::InStep
        } else if scan.has_baseline() {
            State::Unconfirmed(Counters::request(world).boxed())
        } else {
            State::WithoutStyles
        };
        Ok(())
    }

    async fn confirm(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.state, State::Behind) {
            State::Unconfirmed(counters) => {
                // An earlier read asked for them, and its failure must not become this one's.
                if let Ok(counters) = counters.await
                    && !counters.is_redrawn_since(self.counters)
                {
                    self.counters = counters;
                    self.state = State::InStep;
                }
            }
            other => self.state = other,
        }
        Ok(())
    }

    pub(crate) fn lacks_styles(&self) -> bool {
        matches!(self.state, State::WithoutStyles | State::Unconfirmed(_))
    }

    /// Takes a few milliseconds' worth of the styles that the first scan put off.
    pub(crate) async fn take_styles(&mut self, world: &IsolatedWorld) -> Result<()> {
        self.confirm().await?;
        if self.lacks_styles() && world.run(change_log::read_deferred_styles()).await? {
            self.state = State::Unconfirmed(Counters::request(world).boxed());
            self.confirm().await?;
        }
        Ok(())
    }

    /// Ends only when every signal is quiet, so that the result is the page at one moment.
    pub(crate) async fn read(
        &mut self,
        world: &IsolatedWorld,
        mirror: &mut Mirror,
        scan: &mut DomScan,
    ) -> Result<Outcome> {
        self.confirm().await?;
        if !self.is_on() {
            return Ok(Outcome::NeedsFullRead);
        }
        // It stays behind if this is cancelled, because changes that were taken are then lost.
        let state = std::mem::replace(&mut self.state, State::Behind);
        let mut read = Read {
            world,
            budget: Budget::for_a_read_of(mirror),
            mirror,
            scan,
            dirty: DirtySet::default(),
            counters: &mut self.counters,
            mouse_listeners: &mut self.mouse_listeners,
            has_styles: matches!(state, State::InStep),
        };
        let outcome = read.run().await?;
        if outcome != Outcome::NeedsFullRead {
            self.state = state;
        }
        Ok(outcome)
    }
}

/// A full read that the tracker is to follow.
pub(crate) struct Preparation {
    is_first: bool,
    counters: BoxFuture<'static, Result<Counters>>,
}

impl Preparation {
    pub(crate) fn coverage(&self) -> Coverage {
        if self.is_first { Coverage::First } else { Coverage::Document }
    }
}
