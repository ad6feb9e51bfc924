//! Keeps our table of a document's DOM current.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use axref_client::{Payload, json};
use futures::FutureExt;
use futures::future::BoxFuture;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tokio::runtime::Handle;

use super::facts_copy::FactsCopy;
use super::listener_copy::{ListenerCopy, Listing};
use super::options::OnText;
use crate::browser::counters::{CounterWatch, Counters};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::COLLECTOR_SCRIPT;
use crate::dom::decode::Collected;
use crate::dom::listeners::Listeners;
use crate::dom::table::{Changes, DomNode, Table};
use crate::model::Id;
use crate::{Error, ErrorKind, Result, SnapshotOptions};

/// To walk this many rows costs less than the round trip that a wrong guess does.
const FEW_ROWS: usize = 200;
/// A page that is stuck is not waited for. Its watcher then ends after a few thousand changes.
const STOP_TIMEOUT: Duration = Duration::from_millis(500);
pub(super) const SCOPE_ADVICE: &str = "read a part of it with a scoped, viewport or max-chars view";

crate::entries! {
    COLLECTOR_SCRIPT:
    fn collect(request: Request<'_>) -> String = collect;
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

/// How closely the script must look. It looks closer by itself where it has seen cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
enum Walk {
    IfTouched,
    /// At every element's styles.
    Light,
    /// For generated content on every element too.
    Thorough,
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
    walk: Walk,
    /// Whether to put a listener on each new row, for the listing that follows.
    tags: bool,
    /// Whether to have Chrome lay out what it skips, until `conceal`.
    reveals: bool,
    max_elements: usize,
    questions: String,
}

pub(super) struct DomCopy {
    on_password: Option<OnText>,
    on_passed_alert: Option<OnText>,
    world: Arc<IsolatedWorld>,
    is_live: bool,
    max_elements: usize,
    stamp: String,
    serial: u64,
    pub(super) table: Table,
    is_whole: bool,
    is_lazy: bool,
    /// Nodes may have been made that the script has not seen, as in a closed shadow root.
    pub(super) has_unseen_nodes: bool,
    /// As of the latest walk.
    counters: Option<Counters>,
    /// What the last read turned out to need. A page that is restless stays so.
    walk: Walk,
    listeners: ListenerCopy,
}

/// A `collect` that is on its way.
pub(super) struct Collecting {
    scope: Scope,
    reveals: bool,
    json: BoxFuture<'static, Result<String>>,
    listing: Listing,
    counters: CounterWatch,
}

/// What a `collect` brought.
#[derive(Default)]
pub(super) struct News {
    /// One for each walk. It is empty where nothing has happened.
    pub(super) changes: Vec<Changes>,
    /// Chrome has worked out styles or layout since the last time.
    pub(super) is_redrawn: bool,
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
            on_password: options.on_password.clone(),
            on_passed_alert: options.on_passed_alert.clone(),
            serial: 0,
            table: Table::default(),
            is_whole: false,
            is_lazy: false,
            has_unseen_nodes: false,
            counters: None,
            walk: Walk::IfTouched,
            listeners: ListenerCopy::default(),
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
        self.walk = Walk::Thorough;
    }

    /// Leaves nothing of ours in the page. The next `collect` begins afresh.
    /// The commands are sent at once. Chrome drops them if the session ends before their answer.
    pub(super) fn stop(&mut self) -> impl Future<Output = ()> + use<> {
        self.listeners.release(&self.world);
        let stopped = self.world.run(stop());
        async { drop(tokio::time::timeout(STOP_TIMEOUT, stopped).await) }
    }

    pub(super) fn listeners(&self) -> &Listeners {
        &self.listeners.listeners
    }

    /// For after a read. `matters` says whether an element's listeners show in the snapshot.
    pub(super) fn watch_listeners(&mut self, matters: impl Fn(Id) -> bool) {
        let ids = self.table.nodes().filter(|node| node.is_element()).map(|node| node.id());
        self.listeners.watch(&self.world, ids.filter(|id| matters(*id)));
    }

    /// Sends for the rows that differ. Whatever is asked of Chrome after this is at least as new.
    pub(super) async fn request(
        &mut self,
        scope: Scope,
        reveals: bool,
        facts: &FactsCopy,
    ) -> (Collecting, Revealed) {
        (self.send(scope, reveals, facts).await, Revealed(reveals.then(|| self.world.clone())))
    }

    async fn send(&mut self, scope: Scope, reveals: bool, facts: &FactsCopy) -> Collecting {
        let tags = self.listeners.prepare().await;
        let is_wider = scope == Scope::Region || (scope == Scope::Document && !self.is_whole);
        let walk = match self.counters {
            // To reveal is to restyle.
            Some(_) if !is_wider && !self.is_lazy && self.table.len() > FEW_ROWS => self.walk,
            _ => Walk::Thorough,
        };
        let counters =
            CounterWatch::new(self.world.session(), self.is_live && self.counters.is_none());
        let json = self.world.run(collect(Request {
            serial: self.serial,
            stamp: &self.stamp,
            scope,
            is_live: self.is_live,
            walk,
            tags,
            reveals,
            max_elements: self.max_elements,
            questions: json!(facts.findings.questions).to_string(),
        }));
        let listing = self.listeners.request(&self.world, &self.stamp);
        Collecting { scope, reveals, json: json.boxed(), listing, counters }
    }

    /// Asks again if Chrome's counts show that the script did not look closely enough.
    pub(super) async fn receive(
        &mut self,
        collecting: Collecting,
        facts: &mut FactsCopy,
    ) -> Result<News> {
        let (scope, reveals, mut news) = (collecting.scope, collecting.reveals, News::default());
        let (walked, needed) = self.take_in(collecting, facts, &mut news).await?;
        let was_asked_for = std::mem::replace(&mut self.walk, needed) > Walk::IfTouched;
        if walked < needed {
            let collecting = self.send(scope, reveals, facts).await;
            self.take_in(collecting, facts, &mut news).await?;
            news.is_late = true;
        } else if !was_asked_for {
            self.walk = Walk::IfTouched;
        }
        Ok(news)
    }

    /// Returns how closely the script looked, and how closely it had to. If this is cancelled, the
    /// script and the copy disagree on the serial, and so nothing is lost.
    async fn take_in(
        &mut self,
        collecting: Collecting,
        facts: &mut FactsCopy,
        news: &mut News,
    ) -> Result<(Walk, Walk)> {
        let Collecting { scope, json, listing, counters, .. } = collecting;
        let collected: Collected = Payload::from_json(json.await?).decode()?;
        if let Some(count) = collected.too_many {
            let limit = self.max_elements;
            let message =
                format!("the page has {count} elements, over the limit of {limit}; {SCOPE_ADVICE}");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        if let Some(OnText(hear)) = &self.on_passed_alert {
            collected.passed_alerts.iter().for_each(|text| hear(text));
        }
        let counters = counters.take(&self.stamp);
        let count = counters.map(|counters| counters.listeners);
        let listed = self.listeners.receive(listing, count, &self.world, &self.stamp).await?;
        self.serial += 1;
        news.listeners.extend(listed.changed);

        let expected =
            self.counters.zip(collected.added_texts).map(|(then, added)| then.nodes + added);
        let has_more_nodes = expected.is_none() || expected != counters.map(|now| now.nodes);
        // A shadow root in what is read but not drawn, as in a canvas, comes with no restyling.
        let is_undrawn_host = |node: DomNode<'_>| {
            let has_children = node.children().next().is_some();
            has_children && !node.style().is_drawn && !node.tag().starts_with("opt")
        };
        let needed = match self.counters.zip(counters) {
            _ if has_more_nodes && self.table.nodes().any(is_undrawn_host) => Walk::Thorough,
            Some((then, now)) if then.passes == now.passes => Walk::IfTouched,
            _ if has_more_nodes => Walk::Thorough,
            _ => Walk::Light,
        };
        news.is_redrawn |= needed > Walk::IfTouched;
        let Some(rows) = collected.rows else { return Ok((Walk::IfTouched, needed)) };
        let update = rows.decode(&listed.ids);
        if let Some(OnText(hear)) = &self.on_password {
            update.passwords().for_each(&**hear);
        }
        let changes = self.table.apply(update);
        self.is_whole = scope == Scope::Document
            || (scope == Scope::Known && self.is_whole && !changes.is_first);
        self.is_lazy = collected.is_lazy;
        facts.note_table(!changes.is_empty(&self.table), collected.answers);
        news.changes.push(changes);
        self.has_unseen_nodes |= has_more_nodes;
        // The count of nodes stays behind until pseudo-elements have been looked for.
        let nodes = expected.filter(|_| !collected.is_thorough);
        self.counters = counters.map(|now| Counters { nodes: nodes.unwrap_or(now.nodes), ..now });
        Ok((if collected.is_thorough { Walk::Thorough } else { Walk::Light }, needed))
    }
}

impl Drop for DomCopy {
    fn drop(&mut self) {
        // The call keeps its session attached.
        let stopping = self.stop();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(stopping);
        }
    }
}
