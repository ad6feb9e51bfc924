//! Keeps a document's DOM facts current: the script's scan, fed with what only the debugger sees.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::closed_roots;
use super::isolated_world::IsolatedWorld;
use super::listeners::{Handover, KnownListeners, Listeners, Receipt};
use super::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::Result;
use crate::model::Id;
use crate::tree::ax::Mirror;
use crate::tree::dom_facts::DomFacts;

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn scan(afresh: bool, in_region: bool) -> WithNodes<Scan> = scan;
}

#[derive(Default)]
pub(crate) struct DomScan {
    facts: Vec<DomFacts>,
    facts_changed: bool,
    has_lazy_content: bool,
    has_skipped_content: bool,
    is_pdf: bool,
    closed_roots: usize,
    /// The backend id of each key by which the script names a node.
    keys: FxHashMap<Id, Id>,
    listeners: KnownListeners,
    /// A scan's reply was not taken in, so the script must not leave anything out of the next.
    is_behind: bool,
    is_whole: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scan {
    closed: usize,
    lazy: bool,
    skipped: bool,
    is_pdf: bool,
    new_keys: Vec<Id>,
    /// Left out where they are as before.
    facts: Option<Vec<DomFacts>>,
}

/// How much of a document to scan.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    Document,
    /// What was last measured.
    Region,
}

impl DomScan {
    pub(crate) fn facts(&self) -> &[DomFacts] {
        &self.facts
    }

    /// Whether the facts have changed since this was last asked.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.facts_changed)
    }

    /// Whether the document has content that Chrome skips while it is off screen.
    pub(crate) fn has_lazy_content(&self) -> bool {
        self.has_lazy_content
    }

    /// Whether Chrome was skipping any of that content during the latest scan.
    pub(crate) fn has_skipped_content(&self) -> bool {
        self.has_skipped_content
    }

    pub(crate) fn is_pdf(&self) -> bool {
        self.is_pdf
    }

    /// How many closed shadow roots the script has been through.
    pub(crate) fn closed_roots(&self) -> usize {
        self.closed_roots
    }

    /// Sends for a scan, whose result goes to [`apply`](Self::apply).
    pub(crate) fn request(
        &mut self,
        world: &IsolatedWorld,
        coverage: Coverage,
    ) -> impl Future<Output = Result<WithNodes<Scan>>> + use<> {
        self.is_whole = coverage == Coverage::Document;
        let afresh = std::mem::replace(&mut self.is_behind, true);
        world.query(scan(afresh, !self.is_whole))
    }

    pub(crate) fn apply(&mut self, WithNodes { value: scan, nodes }: WithNodes<Scan>) {
        self.has_lazy_content = scan.lazy;
        self.has_skipped_content = scan.skipped;
        self.is_pdf = scan.is_pdf;
        self.is_behind = false;
        if self.is_whole {
            self.closed_roots = scan.closed;
        }
        let Some(mut facts) = scan.facts else { return };
        let mut known = std::mem::take(&mut self.keys);
        known.extend(scan.new_keys.into_iter().zip(nodes));
        for key in facts.iter_mut().flat_map(DomFacts::ids_mut) {
            let id = known.get(key).copied().unwrap_or_default();
            self.keys.insert(std::mem::replace(key, id), id);
        }
        self.facts = facts;
        self.facts_changed = true;
    }

    pub(crate) async fn refresh(
        &mut self,
        world: &IsolatedWorld,
        coverage: Coverage,
    ) -> Result<()> {
        let scan = self.request(world, coverage).await?;
        self.apply(scan);
        Ok(())
    }

    /// Gives the script the elements that listen, and `others` to learn shadow roots from. Returns
    /// whether that was news to it, after which a scan is due.
    pub(crate) async fn hand_over(
        &mut self,
        world: &IsolatedWorld,
        listeners: &Listeners,
        mirror: &Mirror,
        others: Vec<Id>,
    ) -> Result<bool> {
        match self.listeners.begin_handover(world, listeners, mirror, others) {
            Some(handover) => Ok(self.finish_handover(handover.send(world).await?.await?)),
            None => Ok(false),
        }
    }

    /// [`hand_over`](Self::hand_over) in steps, so that other commands can go between them.
    pub(crate) fn begin_handover(
        &mut self,
        world: &IsolatedWorld,
        listeners: &Listeners,
        mirror: &Mirror,
    ) -> Option<Handover> {
        self.listeners.begin_handover(world, listeners, mirror, Vec::new())
    }

    pub(crate) fn finish_handover(&mut self, receipt: Receipt) -> bool {
        self.listeners.confirm(receipt)
    }

    /// Tells the script of the closed shadow roots below a node, which its walks then enter.
    pub(crate) async fn introduce_closed_roots(
        &mut self,
        world: &IsolatedWorld,
        top: Id,
    ) -> Result<()> {
        if closed_roots::count_in(&closed_roots::request_markup(world, top).await?) > 0 {
            let roots = closed_roots::find(world, vec![top]).await?;
            self.hand_over(world, &Listeners::default(), &Mirror::default(), roots).await?;
        }
        Ok(())
    }
}
