//! Brings the mirror up to date by fetching only what changed.
//!
//! Three signals say what that is: Chrome's `nodesUpdated` events, the probe's observer for what
//! they leave out, and the page's count of style recalculations for cursors and scrolling. A read
//! ends only on a flush that brings no news, so the result is the page at one moment.

use std::time::{Duration, Instant};

use axref_client::{Call, EventOptions, Events, RawEvent, Value, json};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::document::{Document, State};
use super::survey::{self, unless_gone};
use super::world::{Packed, World, navigated};
use crate::Result;
use crate::ax::{Effects, Id, Kind, Mirror, Nodes, Root};
use crate::node::States;

const EVENT_BUDGET_BYTES: usize = 8 << 20;
/// One call costs about what four nodes of a full read do, so this is a fifth of a full read.
const NODES_PER_CALL_ALLOWED: usize = 20;
const MIN_CALLS_ALLOWED: usize = 64;
const MAX_ROUNDS: usize = 16;
/// How often the page may change under a read before the whole tree is taken instead.
const MAX_INTERRUPTIONS: usize = 2;
const MIN_TIME_ALLOWED: Duration = Duration::from_millis(20);

pub(super) struct Tracking {
    events: Events<RawEvent>,
    /// False from when news is taken until it has been acted on, which a cancelled read never does.
    pub(super) in_step: bool,
    /// Nodes that changed, so that the names of their ancestors may have too.
    pub(super) effects: Effects,
    style_changes: Option<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Observed {
    everything: bool,
    only_from_walk: bool,
    added: usize,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    extent: Extent,
    may_appear: bool,
    /// The index of its parent's note.
    parent: Option<usize>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Extent {
    Ancestor,
    Node,
    Subtree,
}

/// What one flush brought.
struct News {
    any: bool,
    /// The page changed since the last flush. What our own walk found may be older.
    recent: bool,
    too_much: bool,
    added_elements: usize,
}

pub(super) fn ask_children(world: &World, parent: Id) -> Call<Nodes> {
    let params = json!({ "id": parent.to_string(), "frameId": world.frame });
    world.session.call("Accessibility.getChildAXNodes", &params)
}

pub(super) fn ask_node(world: &World, dom: Id) -> Call<Nodes> {
    let params = json!({ "backendNodeId": dom, "fetchRelatives": false });
    world.session.call("Accessibility.getPartialAXTree", &params)
}

/// Chrome sends its pending updates before it answers this. `flush.rs` confirms that it does.
pub(super) fn ask_root(world: &World) -> Call<Root> {
    world.session.call("Accessibility.getRootAXNode", &json!({ "frameId": world.frame }))
}

impl Tracking {
    pub(super) async fn start(world: &World, mirror: &mut Mirror) -> Result<Self> {
        let options = EventOptions::new().only(["Accessibility"]).budget(EVENT_BUDGET_BYTES);
        let events = world.session.raw_events(options);
        let counters = world.session.send_raw("Performance.enable", &json!({}));
        let (root, watching) = (ask_root(world), world.tell("restartWatching"));
        counters.await?;
        let (root, ()) = (root.await?, watching.await?);
        let mut effects = Effects::default();
        mirror.distrust_all();
        mirror.update(&root.node, &mut effects);
        Ok(Self { events, in_step: true, effects, style_changes: None })
    }

    /// Forgets the news so far, which the full read about to be sent makes moot.
    pub(super) fn before_full_read(&mut self, world: &World, mirror: &mut Mirror) {
        while let Some(event) = self.events.try_recv() {
            if !event.is_ok_and(|event| event.method() == "Accessibility.nodesUpdated") {
                mirror.distrust_all();
            }
        }
        (self.in_step, self.effects, self.style_changes) = (false, Effects::default(), None);
        drop(world.tell("restartWatching"));
    }

    /// Applies the events that have arrived, and says whether any was lost.
    pub(super) fn take_events(&mut self, mirror: &mut Mirror) -> bool {
        let mut lost = false;
        while let Some(event) = self.events.try_recv() {
            // The other event is `loadComplete`, at which Chrome forgets what it was reporting.
            match event.and_then(|event| event.params::<Nodes>()) {
                Ok(updated) => mirror.update_announced(&updated.nodes, &mut self.effects),
                Err(_) => lost = true,
            }
        }
        if lost {
            mirror.distrust_all();
        }
        lost
    }
}

/// The nodes that must be fetched again by themselves.
#[derive(Default)]
struct Doubts(FxHashSet<Id>);

impl Doubts {
    fn add(&mut self, mirror: &mut Mirror, id: Id) {
        match mirror.get(id).filter(|_| id != mirror.root() && mirror.is_attached(id)) {
            Some(node) if node.dom != 0 => drop(self.0.insert(node.dom)),
            Some(_) => {
                mirror.parent(id).into_iter().for_each(|parent| mirror.distrust_children(parent))
            }
            None => {}
        }
    }

    /// Chrome does not always announce that a name made from content has changed.
    fn add_if_named(&mut self, mirror: &mut Mirror, id: Id) {
        let named = mirror.get(id).is_some_and(|node| {
            !node.name.is_empty()
                || !node.value.is_empty()
                || node.states.has(States::FOCUSABLE)
                || node.kind.role().takes_name_from_content()
        });
        if named {
            self.add(mirror, id);
        }
    }

    fn add_named_ancestors(&mut self, mirror: &mut Mirror, of: impl IntoIterator<Item = Id>) {
        let mut ancestors = FxHashSet::default();
        for id in of {
            mirror.ancestors(id).take_while(|ancestor| ancestors.insert(*ancestor)).for_each(drop);
        }
        ancestors.into_iter().for_each(|ancestor| self.add_if_named(mirror, ancestor));
    }

    fn add_observed(&mut self, mirror: &mut Mirror, observed: Packed<Observed>) {
        let (ids, notes) = (&observed.nodes, &observed.data.notes);
        for (&id, &Note { extent, may_appear, parent }) in ids.iter().zip(notes) {
            if may_appear && !mirror.is_attached(id) {
                let above =
                    std::iter::successors(parent, |at| notes.get(*at)?.parent).take(notes.len());
                let holder = above.filter_map(|at| ids.get(at)).find(|id| mirror.is_attached(**id));
                if let Some(&holder) = holder {
                    self.add(mirror, holder);
                    mirror.distrust_children(holder);
                }
            }
            match extent {
                Extent::Ancestor => self.add_if_named(mirror, id),
                Extent::Node | Extent::Subtree => self.add(mirror, id),
            }
            if extent == Extent::Subtree {
                mirror.distrust(id);
            }
        }
    }
}

impl Document {
    /// Returns false where only a full read can be trusted, or would be quicker.
    pub(super) async fn read_live(&self, state: &mut State) -> Result<bool> {
        let allowed_calls = (state.mirror.len() / NODES_PER_CALL_ALLOWED).max(MIN_CALLS_ALLOWED);
        let was_in_step =
            state.tracking.as_mut().is_some_and(|tracking| std::mem::take(&mut tracking.in_step));
        if state.survey.lazy
            || !was_in_step
            || !self.make_up_for_tracker(state, allowed_calls).await?
        {
            return Ok(false);
        }
        let State { mirror, survey, tracking: Some(tracking), .. } = state else {
            return Ok(false);
        };

        let (world, start) = (&self.world, Instant::now());
        let allowed_time = (state.full_read_time / 8).max(MIN_TIME_ALLOWED);
        let mut doubts = Doubts::default();
        let flush = self.flush();
        let listeners = world.ask_listeners();
        let mut news = take_news(flush, tracking, mirror, &mut doubts).await?;
        // Chrome answers this one out of turn, so sent any sooner it could miss what the flush brings.
        let metrics = world.session.send_raw("Performance.getMetrics", &json!({}));
        let changed = news.any || !self.tracker.is_caught_up();

        let (mut calls, mut interruptions, mut scanned) = (news.added_elements / 2, 0, false);
        for round in 0.. {
            let parents = if changed { mirror.unwatched(|_| true) } else { Vec::new() };
            doubts.add_named_ancestors(
                mirror,
                tracking.effects.changed.drain(..).chain(parents.clone()),
            );
            if !news.too_much && parents.is_empty() && doubts.0.is_empty() {
                break;
            }
            calls += parents.len() + doubts.0.len();
            let overdue = interruptions > 0 && start.elapsed() > allowed_time;
            if news.too_much
                || calls > allowed_calls
                || round == MAX_ROUNDS
                || interruptions > MAX_INTERRUPTIONS
                || overdue
            {
                return Ok(false);
            }
            let nodes: Vec<_> = doubts.0.drain().map(|dom| ask_node(world, dom)).collect();
            let children: Vec<_> =
                parents.into_iter().map(|id| (id, ask_children(world, id))).collect();
            let (scan, flush) = ((!scanned).then(|| survey.ask_scan(world, false)), self.flush());
            // These were fetched together with their ancestors, so they cast no new doubt on them.
            let mut fetched = Effects::default();
            for node in nodes {
                unless_gone(node.await)?.inspect(|node| mirror.update(&node.nodes, &mut fetched));
            }
            for (id, call) in children {
                match unless_gone(call.await)? {
                    Some(children) => mirror.update_children(id, &children.nodes, &mut fetched),
                    None => {
                        mirror.parent(id).into_iter().for_each(|parent| doubts.add(mirror, parent))
                    }
                }
            }
            tracking.effects.arrived.append(&mut fetched.arrived);
            news = take_news(flush, tracking, mirror, &mut doubts).await?;
            interruptions += usize::from(news.recent);
            if let Some(scan) = scan {
                survey.take_scan(scan.await?);
            }
            scanned = !news.recent;
        }

        if mirror.take_changed() {
            state.tree = None;
            mirror.compact();
        }
        let (style_changes, listeners) = (count_style_changes(&metrics.await?), listeners.await?);
        let strangers =
            self.find_strangers(mirror, std::mem::take(&mut tracking.effects.arrived)).await?;
        let handed = survey.handed.update(world, &listeners, mirror, strangers).await?;
        let restyled =
            changed || style_changes.is_none() || style_changes != tracking.style_changes;
        if handed || (restyled && !scanned) {
            survey.scan(world).await?;
        }
        (tracking.style_changes, tracking.in_step) = (style_changes, true);
        self.tracker.set_caught_up(true);
        (state.full_reads_in_a_row, state.has_crawled) = (0, false);
        Ok(!survey.lazy)
    }

    fn flush(&self) -> impl Future<Output = Result<(Root, Option<Packed<Observed>>)>> + use<> {
        let (root, observed) = (ask_root(&self.world), self.world.ask("takeChanges", &[], &[]));
        let document = self.world.document;
        async move {
            let (root, observed) = (root.await?, observed.await?);
            let is_ours = root.node.nodes.first().is_some_and(|root| root.dom == document);
            if is_ours { Ok((root, observed)) } else { Err(navigated()) }
        }
    }

    /// Nodes that may lead the probe to closed shadow roots: new ones, and the roots inside them.
    async fn find_strangers(&self, mirror: &Mirror, mut arrived: Vec<Id>) -> Result<Vec<Id>> {
        let all: FxHashSet<Id> = arrived.iter().copied().collect();
        arrived.sort_unstable();
        arrived.dedup();
        arrived.retain(|id| {
            *id > 0 && mirror.is_attached(*id) && !mirror.ancestors(*id).any(|up| all.contains(&up))
        });
        let is_text = |id: &Id| mirror.get(*id).is_some_and(|node| node.kind == Kind::Text);
        let elements = arrived.iter().filter(|id| !is_text(id));
        let markups: Vec<_> =
            elements.map(|id| (*id, survey::ask_markup(&self.world, *id))).collect();
        let mut hosts = Vec::new();
        for (id, markup) in markups {
            hosts.extend(
                unless_gone(markup.await)?.filter(|markup| markup.closed_roots() > 0).map(|_| id),
            );
        }
        // Text in a link or button is not marked, whichever root it is in.
        let in_control = |id: &Id| {
            mirror
                .ancestors(*id)
                .any(|up| mirror.get(up).is_some_and(|n| n.kind.role().is_control()))
        };
        arrived.retain(|id| !(is_text(id) && in_control(id)));
        arrived.extend(survey::find_closed_roots(&self.world, hosts).await?);
        Ok(arrived)
    }
}

async fn take_news(
    flush: impl Future<Output = Result<(Root, Option<Packed<Observed>>)>>,
    tracking: &mut Tracking,
    mirror: &mut Mirror,
    doubts: &mut Doubts,
) -> Result<News> {
    let (root, observed) = flush.await?;
    mirror.update(&root.node, &mut tracking.effects);
    let lost = tracking.take_events(mirror);
    let announced = lost || !tracking.effects.changed.is_empty();
    let mut news = News { any: announced, recent: announced, too_much: lost, added_elements: 0 };
    if let Some(observed) = observed {
        news = News {
            any: true,
            recent: announced || !observed.data.only_from_walk,
            too_much: lost || observed.data.everything,
            added_elements: observed.data.added,
        };
        doubts.add_observed(mirror, observed);
    }
    Ok(news)
}

fn count_style_changes(reply: &Value) -> Option<f64> {
    let metrics = reply["metrics"].as_array()?;
    let count =
        |name: &str| metrics.iter().find(|metric| metric["name"] == name)?["value"].as_f64();
    Some(count("RecalcStyleCount")? + count("LayoutCount")?)
}
