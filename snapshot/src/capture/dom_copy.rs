//! Keeps our table of a document's DOM current.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use axref_client::Payload;
use futures::FutureExt;
use futures::future::BoxFuture;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::facts_copy::FactsCopy;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::passes::{PassWatch, Passes};
use crate::browser::script::COLLECTOR_SCRIPT;
use crate::dom::decode::Collected;
use crate::dom::geometry::Question;
use crate::dom::listeners::Listeners;
use crate::dom::table::{Changes, Table};
use crate::model::Id;
use crate::{Error, ErrorKind, Result, SnapshotOptions};

pub(super) const SCOPE_ADVICE: &str = "read a part of it with a scoped, viewport or max-chars view";

crate::entries! {
    COLLECTOR_SCRIPT:
    fn collect(request: Request<'_>) -> String = collect;
    fn untag() -> () = untag;
    fn conceal() -> () = conceal;
    fn stop() -> () = stop;
}

/// How much of a document the table is to hold.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Document,
    /// What it holds already, and what was last measured.
    Region,
    /// What it holds already, and what has been added to that.
    Known,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    /// How many replies have been taken in. If the script has sent more, it begins afresh.
    serial: u64,
    /// Tells this copy's listeners and time stamps from any other's.
    stamp: &'a str,
    scope: Scope,
    is_live: bool,
    /// Whether to read the styles even with no sign of a change.
    must_walk: bool,
    /// Whether to have Chrome lay out what it skips, until `conceal`.
    reveals: bool,
    max_elements: usize,
    questions: &'a [Question],
}

pub(super) struct DomCopy {
    world: Arc<IsolatedWorld>,
    is_live: bool,
    max_elements: usize,
    stamp: String,
    serial: u64,
    pub(super) table: Table,
    is_whole: bool,
    is_lazy: bool,
    passes: Option<Passes>,
    /// Styles are likely to have changed unseen, as they did last time, so the script need not look.
    must_walk: bool,
    pub(super) listeners: Listeners,
}

/// A `collect` that is on its way.
pub(super) struct Collecting {
    scope: Scope,
    reveals: bool,
    reply: BoxFuture<'static, Result<(Collected, Vec<(Id, String)>)>>,
    passes: PassWatch,
}

/// What a `collect` brought.
#[derive(Default)]
pub(super) struct News {
    /// `None` where nothing has happened.
    pub(super) changes: Option<Changes>,
    /// The elements that have begun or ceased to listen to the mouse.
    pub(super) listeners: FxHashSet<Id>,
    /// It took a second call, after whatever was sent behind the first.
    pub(super) is_late: bool,
}

/// Hides again what a `collect` has revealed, when it is dropped.
pub(super) struct Revealed(Option<Arc<IsolatedWorld>>);

impl Revealed {
    pub(super) fn keep_if(&mut self, is_needed: bool) {
        self.0.take_if(|_| !is_needed);
    }
}

impl Drop for Revealed {
    fn drop(&mut self) {
        drop(self.0.as_ref().map(|world| world.run(conceal())));
    }
}

impl DomCopy {
    pub(super) fn new(world: Arc<IsolatedWorld>, options: &SnapshotOptions) -> Self {
        Self {
            stamp: format!("{:x}:", RandomState::new().hash_one(world.serial()) as u32),
            world,
            is_live: options.live,
            max_elements: options.max_elements,
            serial: 0,
            table: Table::default(),
            is_whole: false,
            is_lazy: false,
            passes: None,
            must_walk: false,
            listeners: Listeners::default(),
        }
    }

    pub(super) fn is_lazy(&self) -> bool {
        self.is_lazy
    }

    pub(super) fn is_live(&self) -> bool {
        self.is_live
    }

    /// Has the next `collect` read every element, as it must once the script has learnt of new ones.
    pub(super) fn demand_walk(&mut self) {
        self.must_walk = true;
    }

    /// Leaves nothing of ours in the page. The next `collect` begins afresh.
    pub(super) fn stop(&mut self) {
        drop(self.world.run(stop()));
    }

    /// Sends for the rows that differ. Whatever is asked of Chrome after this is at least as new.
    pub(super) fn request(&self, scope: Scope, reveals: bool, facts: &FactsCopy) -> (Collecting, Revealed) {
        (self.send(scope, reveals, facts), Revealed(reveals.then(|| self.world.clone())))
    }

    fn send(&self, scope: Scope, reveals: bool, facts: &FactsCopy) -> Collecting {
        let is_wider = scope == Scope::Region || (scope == Scope::Document && !self.is_whole);
        let passes = PassWatch::new(self.world.session(), self.is_live && self.passes.is_none());
        let json = self.world.run(collect(Request {
            serial: self.serial,
            stamp: &self.stamp,
            scope,
            is_live: self.is_live,
            // To reveal is to restyle.
            must_walk: self.must_walk || is_wider || self.is_lazy || self.passes.is_none(),
            reveals,
            max_elements: self.max_elements,
            questions: &facts.findings.questions,
        }));
        let listeners = self.world.request_listeners();
        let untagged = self.world.run(untag());
        let reply = async move {
            let collected = Payload::from_json(json.await?).decode()?;
            let listeners = listeners.await?.listeners.into_iter();
            let listeners = listeners.filter_map(|it| Some((it.backend_node_id? as Id, it.r#type)));
            untagged.await?;
            Ok((collected, listeners.collect()))
        };
        Collecting { scope, reveals, reply: reply.boxed(), passes }
    }

    /// If this is cancelled, the script and the copy disagree on the serial, and so nothing is lost.
    pub(super) async fn receive(&mut self, mut collecting: Collecting, facts: &mut FactsCopy) -> Result<News> {
        let mut is_late = false;
        loop {
            let Collecting { scope, reveals, reply, passes } = collecting;
            let (collected, listeners) = reply.await?;
            if let Some(count) = collected.too_many {
                let limit = self.max_elements;
                let message = format!("the page has {count} elements, over the limit of {limit}; {SCOPE_ADVICE}");
                return Err(Error::new(ErrorKind::TooLarge, message));
            }
            self.serial += 1;
            let passes = passes.take(&self.stamp);
            let is_redrawn = passes.is_none() || passes != self.passes;
            if collected.rows.is_none() && is_redrawn && !is_late {
                (self.must_walk, is_late) = (true, true);
                collecting = self.send(scope, reveals, facts);
                continue;
            }
            let news = self.take_in(collected, listeners, scope, facts);
            self.must_walk = is_redrawn && (is_late || self.must_walk);
            self.passes = passes;
            return Ok(News { is_late, ..news });
        }
    }

    fn take_in(&mut self, collected: Collected, listeners: Vec<(Id, String)>, scope: Scope, facts: &mut FactsCopy) -> News {
        let (listeners, ids) = Listeners::decode(listeners, &self.stamp);
        let earlier = std::mem::replace(&mut self.listeners, listeners).hearing_the_mouse;
        let listeners = earlier.symmetric_difference(&self.listeners.hearing_the_mouse).copied().collect();
        let changes = collected.rows.map(|rows| self.table.apply(rows.decode(&ids)));
        if let Some(changes) = &changes {
            self.is_whole = scope == Scope::Document || (self.is_whole && !changes.is_first);
            self.is_lazy = collected.is_lazy;
            facts.note_table(!changes.is_empty(&self.table), collected.answers);
        }
        News { changes, listeners, is_late: false }
    }
}

impl Drop for DomCopy {
    fn drop(&mut self) {
        self.stop();
    }
}
