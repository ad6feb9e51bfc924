//! The standard reader: Chrome's tree and the table of the DOM, each kept current.

use std::sync::Arc;
use std::time::Instant;

use futures::future::{OptionFuture, join3};
use rustc_hash::FxHashSet;

use super::dom_copy::{DomCopy, Scope};
use super::facts_copy::FactsCopy;
use super::fetch;
use super::lens::{Lens, Measured};
use super::reading::Reading;
use super::resolve::{self, Known};
use super::target::Target;
use super::tree_copy::{Early, TreeCopy};
use crate::browser::ax_calls::request_node;
use crate::browser::greeting::Greeting;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::SNAPSHOT_SCRIPT;
use crate::cdp::accessibility::GetFullAxTree;
use crate::dom::Key;
use crate::dom::table::DomNode;
use crate::facts::identity::{content_of, is_unlabelled, label_of};
use crate::facts::record::{self, Records};
use crate::model::Id;
use crate::model::ref_table::{Issued, RefTable, Verdict};
use crate::model::snapshot::Tree;
use crate::tree::build::{self, Pruning};
use crate::tree::join_frames::PDF_NOTE;
use crate::tree::region::Region;
use crate::{Element, ErrorKind, Result, Role, SnapshotOptions, Source, Timing, lock};

/// With the text beside them, a document's elements seldom make more nodes than this each.
const NODES_PER_ELEMENT: usize = 2;

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn set_listening(keys: &[Key]) -> () = setListening;
    fn bind_to_rows(key: Key, rows: &[(Key, String)]) -> () = bindToRows;
}

pub(super) struct StandardReader {
    world: Arc<IsolatedWorld>,
    target: Arc<Target>,
    /// Whether it is its target's top document, which looks for closed roots on behalf of all.
    is_top: bool,
    max_elements: usize,
    greeting: Option<Greeting>,
    dom: DomCopy,
    facts: FactsCopy,
    tree: TreeCopy,
    /// The version of the closed roots that the script knows.
    known_roots: u64,
    /// Still set after a read that failed or was cancelled.
    is_reading: bool,
    /// The whole tree, with the version of the facts that it was built from.
    built: Option<(u64, Arc<Tree>)>,
}

impl StandardReader {
    pub(super) fn new(
        world: Arc<IsolatedWorld>,
        (target, is_top): (Arc<Target>, bool),
        greeting: Option<Greeting>,
        options: &SnapshotOptions,
    ) -> Self {
        Self {
            dom: DomCopy::new(world.clone(), options),
            world,
            target,
            is_top,
            max_elements: options.max_elements,
            greeting,
            facts: FactsCopy::default(),
            tree: TreeCopy::default(),
            known_roots: 0,
            is_reading: false,
            built: None,
        }
    }

    /// Whether the next read can be a live one.
    pub(super) fn is_tracked(&self) -> bool {
        self.tree.is_tracked && !self.is_reading && self.dom.is_live()
    }

    /// Leaves nothing of ours in the page, until the next read.
    pub(super) fn stop(&mut self) -> impl Future<Output = ()> + use<> {
        self.tree.is_tracked = false;
        self.dom.stop()
    }

    /// Reads the document without its frames.
    pub(super) async fn read(
        &mut self,
        lens: &Lens,
        refs: &std::sync::Mutex<RefTable>,
    ) -> Result<(Reading, Option<Measured>)> {
        self.tree.is_tracked = self.is_tracked();
        self.is_reading = true;
        let (mut source, mut measured) = (None, None);
        if lens.shows_all() || self.tree.is_tracked {
            match self.sync(None).await {
                // The page has grown, and a part of it can still be read.
                Err(error) if error.kind() == ErrorKind::TooLarge && !lens.shows_all() => {}
                synced => source = Some(synced?),
            }
        }
        if source.is_none() {
            self.tree.is_tracked = false;
            self.find_closed_roots().await?;
            measured = Some(lens.measure(&self.world).await?);
        }
        let is_part = |it: &&Measured| {
            it.total_elements() > self.max_elements || it.is_worth_fetching_alone()
        };
        let part = measured.as_ref().filter(is_part).map(Measured::region);
        let mut source = match source {
            Some(source) => source,
            None => self.sync(part).await?,
        };
        if self.known_roots != self.target.closed_roots.version() && part.is_none() {
            let again = self.sync(None).await?;
            source = if source == Source::Live { again } else { source };
        }
        self.is_reading = false;
        if !lens.shows_all() && measured.is_none() {
            measured = Some(lens.measure(&self.world).await?);
        }

        let start = Instant::now();
        let refs = &mut lock(refs);
        let tree = self.build(lens.pruning(), measured.as_ref(), refs);
        if measured.is_none() {
            refs.acted.clear();
        }
        let timing =
            Timing { decode: self.tree.decode_time, build: start.elapsed(), ..Timing::default() };
        let unread_chars = measured.as_ref().map_or(0, Measured::unread_chars);
        Ok((Reading { tree, source, timing, unread_chars }, measured))
    }

    /// One round trip brings the table, and the next the nodes and the geometry that it calls for.
    async fn sync(&mut self, part: Option<&Region>) -> Result<Source> {
        self.introduce_closed_roots().await?;
        let Self { world, target, dom, facts, tree, .. } = self;
        let greeting = self.greeting.take();
        if let Some(greeting) = &greeting {
            // The first question about accessibility causes a layout, which is no change of the page's.
            request_node(world.session(), world.document()).forget();
            for frame in greeting.frames.iter().filter(|frame| frame.is_near) {
                world.session().send(GetFullAxTree::new().frame_id(&frame.id).depth(0)).forget();
            }
        }
        let first_size =
            greeting.and_then(|it| it.plain_size()).filter(|size| *size <= self.max_elements);
        if tree.has_too_many_polls() {
            dom.demand_walk();
        }
        let (collecting, mut revealed) =
            dom.request(part.map_or(Scope::Document, |_| Scope::Region), true, facts).await;
        let early = match first_size.filter(|_| part.is_none()) {
            Some(elements) => Some(Early::Whole(fetch::whole(world, elements))),
            None => tree.begin(world, &dom.table),
        };
        let looks_for_roots = self.is_top && part.is_none();
        let look_for_roots = || target.closed_roots.refresh(world);
        let roots =
            (looks_for_roots && matches!(early, Some(Early::Whole(_)))).then(look_for_roots);

        let news = dom.receive(collecting, facts).await?;
        revealed.keep_if(dom.is_lazy());
        tree.note(&dom.table, &news);
        facts.note_listeners(dom.listeners(), &tree.mirror);
        let roots = roots.or_else(|| {
            (looks_for_roots && dom.has_unseen_nodes && news.is_redrawn).then(look_for_roots)
        });
        let has_looked = roots.is_some();
        let deciding = async {
            // The commands go out first, so that Chrome works while we do.
            tokio::task::yield_now().await;
            facts.advance(world, &dom.table).await
        };
        let refreshing = tree.refresh(world, &dom.table, part, early);
        let (source, decided, roots) = join3(refreshing, deciding, OptionFuture::from(roots)).await;
        let source = source?;
        decided.and(roots.unwrap_or(Ok(())))?;
        dom.has_unseen_nodes &= !has_looked;
        if tree.mirror.take_changed() || source != Source::Live {
            self.built = None;
        }
        self.finish_facts().await?;
        let Self { dom, facts, tree, .. } = self;
        // An `<a>` with no address is a link only while it listens.
        let is_link = |id: Id| {
            tree.mirror.get(id).is_some_and(|it| it.kind.role() == Role::Link && it.url.is_empty())
        };
        dom.watch_listeners(|id| is_link(id) || facts.listening.contains_key(&id));
        Ok(source)
    }

    async fn finish_facts(&mut self) -> Result<()> {
        let Self { world, dom, facts, tree, .. } = self;
        facts.note_listeners(dom.listeners(), &tree.mirror);
        facts.finish(world, &dom.table).await?;
        if self.built.as_ref().is_none_or(|(version, _)| *version != facts.version) {
            let hears =
                |node: &DomNode<'_>| facts.listening.get(&node.id()).is_some_and(|it| it.clicks);
            let keys = dom.table.nodes().filter(hears).map(DomNode::key);
            world.defer(set_listening(&Vec::from_iter(keys)));
        }
        Ok(())
    }

    /// Lets the script into the document's closed shadow roots, which a read does by itself.
    pub(super) async fn find_closed_roots(&mut self) -> Result<()> {
        if self.is_top {
            self.target.closed_roots.refresh(&self.world).await?;
        }
        self.introduce_closed_roots().await
    }

    async fn introduce_closed_roots(&mut self) -> Result<()> {
        let version = self.target.closed_roots.version();
        if version != self.known_roots && self.target.closed_roots.introduce(&self.world).await? {
            self.dom.demand_walk();
        }
        self.known_roots = version;
        Ok(())
    }

    fn build(
        &mut self,
        pruning: Pruning,
        measured: Option<&Measured>,
        refs: &mut RefTable,
    ) -> Arc<Tree> {
        let is_usual = pruning == Pruning::On && measured.is_none();
        if let Some((_, tree)) =
            self.built.as_ref().filter(|it| is_usual && it.0 == self.facts.version)
        {
            return tree.clone();
        }
        let (table, facts) = (&self.dom.table, &self.facts.findings);
        let region = measured.map(Measured::region);
        let mut tree = build::tree(
            &self.tree.mirror,
            table,
            facts,
            region,
            pruning,
            self.world.serial(),
            refs,
        );
        refs.finish_build(
            measured.map_or(tree.lines.len(), |it| it.total_elements() * NODES_PER_ELEMENT),
        );
        tree.notes.extend(table.document.is_pdf.then(|| PDF_NOTE.to_owned()));
        tree.notes.extend(measured.and_then(Measured::note));
        let tree = Arc::new(tree);
        if is_usual {
            self.built = Some((self.facts.version, tree.clone()));
        }
        tree
    }

    /// The element that a ref was issued to, if it still has the identity that it had.
    pub(super) async fn resolve(
        &mut self,
        issued: &Issued,
        acted: &FxHashSet<Id>,
    ) -> Result<Element> {
        match self.check(issued, acted, false).await {
            // Chrome leaves skipped content out of its tree, and out of the names around it.
            Err(error)
                if self.dom.is_lazy()
                    && matches!(error.kind(), ErrorKind::Hidden | ErrorKind::StaleRef) =>
            {
                self.check(issued, acted, true).await
            }
            checked => checked,
        }
    }

    async fn check(
        &mut self,
        issued: &Issued,
        acted: &FxHashSet<Id>,
        reveals: bool,
    ) -> Result<Element> {
        let (collecting, _revealed) = self.dom.request(Scope::Known, reveals, &self.facts).await;
        let asked = resolve::ask(&self.world, issued);
        let news = self.dom.receive(collecting, &mut self.facts).await?;
        self.tree.note(&self.dom.table, &news);
        self.finish_facts().await?;
        let findings = &self.facts.findings;
        let then = issued.identity.binding.as_deref();
        let Some(node) = self.dom.table.find(issued.dom) else {
            return asked.judge(issued, None, then.is_some()).await;
        };
        let mut records = Records::new(&self.dom.table, &findings.controls, acted);
        let then = then.filter(|_| node.style().is_drawn);
        let now = then.and_then(|_| records.bind(node));
        let judged = then.map(|then| records.judge(node, then, now.as_deref()));
        let shown = now.iter().flat_map(|now| record::while_acting(now, node));
        let key_of = |id: Id| node.lineage().find(|it| it.id() == id).map_or(0, DomNode::key);
        let shown = Vec::from_iter(shown.map(|(holder, text)| (key_of(holder), text.to_owned())));
        self.world.defer(bind_to_rows(node.key(), &shown));
        let has_other_content = issued
            .identity
            .content
            .as_ref()
            .zip(content_of(node))
            .is_some_and(|(then, now)| *then != now);
        let is_drawn =
            node.lineage().find(|it| it.is_element()).is_some_and(|it| it.style().is_drawn);
        let mut stand_ins = findings.facts.iter().flat_map(|facts| &facts.stand_ins);
        let known = Known {
            is_drawn,
            is_unlabelled: is_unlabelled(node),
            has_other_record: judged == Some(Verdict::Other) || has_other_content,
            label: (is_drawn && issued.identity.label.is_some()).then(|| label_of(node)),
            stand_in: stand_ins.find(|stand_in| stand_in.node == issued.dom),
        };
        asked.judge(issued, Some(known), false).await
    }
}
