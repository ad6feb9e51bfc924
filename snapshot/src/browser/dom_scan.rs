//! Keeps a document's DOM facts current: the script's scan, fed with what only the debugger sees.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::closed_roots;
use super::isolated_world::IsolatedWorld;
use super::listeners::{Handover, KnownListeners, Listeners, Receipt};
use super::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::Result;
use crate::cdp::dom::GetOuterHtmlResult;
use crate::model::Id;
use crate::tree::ax::Mirror;
use crate::tree::dom_facts::DomFacts;

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn scan(afresh: bool, coverage: Coverage) -> WithNodes<Scan> = scan;
}

#[derive(Default)]
pub(crate) struct DomScan {
    facts: Vec<DomFacts>,
    facts_changed: bool,
    volatile: VolatileNodes,
    has_baseline: bool,
    has_lazy_content: bool,
    has_skipped_content: bool,
    is_pdf: bool,
    /// How many closed shadow roots the script knows.
    closed_roots: usize,
    /// How many more the markup seemed to have when they were last looked for, as a script's text can.
    false_closed_roots: usize,
    /// The backend id of each key by which the script names a node.
    keys: FxHashMap<Id, Id>,
    listeners: KnownListeners,
    /// A scan's reply was not taken in, so the script must not leave anything out of the next.
    is_behind: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scan {
    closed: usize,
    lazy: bool,
    skipped: bool,
    is_pdf: bool,
    new_keys: Vec<Id>,
    has_baseline: bool,
    /// Left out where it is all as before.
    found: Option<(Vec<DomFacts>, VolatileNodes)>,
}

/// The elements that are not plain, as `js/volatile.js` sorts them.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct VolatileNodes {
    /// Form controls, and what a label or ARIA relates to another element.
    pub(crate) related: Vec<Id>,
    pub(crate) custom: Vec<Id>,
    pub(crate) media: Vec<Id>,
    /// Those whose generated content has a counter or a quotation mark.
    pub(crate) counting: Vec<Id>,
}

impl VolatileNodes {
    fn ids_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        [&mut self.related, &mut self.custom, &mut self.media, &mut self.counting]
            .into_iter()
            .flatten()
    }
}

/// How much of a document to scan.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Coverage {
    Document,
    /// The document, putting off the styles that only a later read needs if they are slow to take.
    First,
    /// The document, with none of the styles that the script remembers.
    Audit,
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

    pub(crate) fn volatile(&self) -> &VolatileNodes {
        &self.volatile
    }

    /// Whether the latest scan took the styles that the next will compare with.
    pub(crate) fn has_baseline(&self) -> bool {
        self.has_baseline
    }

    /// The document's closed shadow roots, if its markup shows any that the script does not know.
    pub(crate) async fn find_closed_roots(
        &mut self,
        world: &IsolatedWorld,
        markup: &GetOuterHtmlResult,
    ) -> Result<Vec<Id>> {
        let count = closed_roots::count_in(markup);
        if count <= self.closed_roots || count == self.closed_roots + self.false_closed_roots {
            return Ok(Vec::new());
        }
        let roots = closed_roots::find(world, vec![world.document()]).await?;
        self.false_closed_roots = count.saturating_sub(roots.len());
        Ok(roots)
    }

    /// Sends for a scan, whose result goes to [`apply`](Self::apply).
    pub(crate) fn request(
        &mut self,
        world: &IsolatedWorld,
        coverage: Coverage,
    ) -> impl Future<Output = Result<WithNodes<Scan>>> + use<> {
        let afresh = std::mem::replace(&mut self.is_behind, true);
        world.query(scan(afresh, coverage))
    }

    pub(crate) fn apply(&mut self, WithNodes { value: scan, nodes }: WithNodes<Scan>) {
        self.has_lazy_content = scan.lazy;
        self.has_skipped_content = scan.skipped;
        self.is_pdf = scan.is_pdf;
        self.is_behind = false;
        self.has_baseline = scan.has_baseline;
        self.closed_roots = scan.closed;
        let Some((mut facts, mut volatile)) = scan.found else { return };
        let mut known = std::mem::take(&mut self.keys);
        known.extend(scan.new_keys.into_iter().zip(nodes));
        for key in facts.iter_mut().flat_map(DomFacts::ids_mut).chain(volatile.ids_mut()) {
            let id = known.get(key).copied().unwrap_or_default();
            self.keys.insert(std::mem::replace(key, id), id);
        }
        self.facts = facts;
        self.volatile = volatile;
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
