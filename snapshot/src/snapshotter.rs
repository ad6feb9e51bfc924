use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axref_client::Session;
use futures::future::BoxFuture;

use crate::capture::document::Document;
use crate::capture::lens::Lens;
use crate::model::snapshot::Tree;
use crate::model::{render, successor};
use crate::view::Scope;
use crate::{
    Element, Error, ErrorKind, Ref, Result, Snapshot, SnapshotOptions, Timing, View, lock,
};

/// How many documents in a row may be replaced under a capture before it gives up.
const ATTEMPTS: usize = 8;
const TREES_REMEMBERED: usize = 4;
/// Beyond the latest two, a tree is remembered only if it is this small.
const MAX_OLD_TREE_LINES: usize = 2000;

/// Takes snapshots of one tab, and owns their refs. Clones share both.
///
/// It works through sessions of its own, so the one it is given is left as it was.
///
/// ```no_run
/// # async fn run(tab: axref_snapshot::Session) -> axref_snapshot::Result<()> {
/// let snapshots = axref_snapshot::Snapshotter::new(tab);
/// print!("{}", snapshots.capture().await?);
/// let element = snapshots.resolve("e2".parse()?).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Snapshotter(Arc<Shared>);

struct Shared {
    tab: Session,
    options: SnapshotOptions,
    top: tokio::sync::Mutex<Option<Arc<Document>>>,
    /// The latest trees, newest first, which tell where a stale ref's element used to be.
    recent: Mutex<VecDeque<Arc<Tree>>>,
}

impl Snapshotter {
    /// A snapshotter with the default options. Nothing is sent until the first capture.
    pub fn new(tab: Session) -> Self {
        Self::with_options(tab, SnapshotOptions::new())
    }

    /// A snapshotter with options of your own.
    pub fn with_options(tab: Session, options: SnapshotOptions) -> Self {
        Self(Arc::new(Shared { tab, options, top: Default::default(), recent: Mutex::default() }))
    }

    /// The whole page as it is now, with its frames.
    pub async fn capture(&self) -> Result<Snapshot> {
        self.capture_view(&View::new()).await
    }

    /// A view of the page as it is now. Where that is a small part, only that part is fetched.
    pub async fn capture_view(&self, view: &View) -> Result<Snapshot> {
        self.timed_read(view).await
    }

    /// The element that a ref was given to. If it is gone, or its role or name has changed, the
    /// error says so, and names the new element with that role and name if there is just one. It
    /// never acts on a substitute.
    pub async fn resolve(&self, reference: Ref) -> Result<Element> {
        let why = match self.known(|document| document.frame_number() == reference.frame).await {
            None => "it is from another page or frame".to_owned(),
            Some(document) => match document.resolve(reference).await {
                Err(error) if error.kind() == ErrorKind::StaleRef => error.to_string(),
                resolved => return resolved,
            },
        };
        self.0.tab.failure().map_or(Ok(()), Err)?;
        let now = self.what_became_of(reference).await.unwrap_or_default();
        let message =
            format!("{reference} is stale: {why}.{now} Take a new snapshot and use its refs");
        Err(Error::new(ErrorKind::StaleRef, message))
    }

    /// The tab's top document, as a handle to call functions on.
    pub async fn document(&self) -> Result<Element> {
        self.on_top(|top| async move { top.as_element().await }).await
    }

    /// The document inside an `<iframe>`, of any site.
    pub async fn frame_document(&self, frame: &Element) -> Result<Element> {
        let inside = self.home_of(frame).await?.current_frame(frame.node()).await?;
        let not_a_frame = || Error::new(ErrorKind::InvalidInput, "that element is not a frame");
        inside.ok_or_else(not_a_frame)?.as_element().await
    }

    /// Does now what the live tree would leave to idle moments after a first capture. Most pages need
    /// none of it. Returns whether the live tree is on: it is not when turned off, on a page with a
    /// very long text, or in a document where it has failed its check against a full read.
    pub async fn warm_up(&self) -> bool {
        let Some(top) = self.0.top.lock().await.clone() else { return false };
        let family = top.family();
        let all =
            futures::future::join_all(family.iter().map(|document| document.finish_tracking()));
        let patience = self.0.tab.timeout().saturating_mul(4);
        tokio::time::timeout(patience, all)
            .await
            .is_ok_and(|tracked| tracked.first() == Some(&true))
    }

    /// Boxed, so that it is compiled here and not again in each crate that awaits it.
    fn timed_read<'a>(&'a self, view: &'a View) -> BoxFuture<'a, Result<Snapshot>> {
        Box::pin(async move {
            view.validate()?;
            let start = Instant::now();
            let root = match &view.scope {
                Some(Scope::Ref(reference)) => Some(self.resolve(*reference).await?),
                Some(Scope::Element(element)) => Some(element.clone()),
                Some(Scope::Selector(_)) | None => None,
            };
            let mut snapshot = self.read(view, root).await?;
            snapshot.timing = Timing { total: start.elapsed(), ..snapshot.timing };
            Ok(snapshot)
        })
    }

    async fn read(&self, view: &View, root: Option<Element>) -> Result<Snapshot> {
        if let Some(root) = root {
            return self.read_document(&self.home_of(&root).await?, view, Some(root)).await;
        }
        let read_top = |top: Arc<Document>| async move {
            let root = match &view.scope {
                Some(Scope::Selector(selector)) => Some(top.select(selector).await?),
                _ => None,
            };
            self.read_document(&top, view, root).await
        };
        self.on_top(read_top).await
    }

    async fn read_document(
        &self,
        document: &Arc<Document>,
        view: &View,
        root: Option<Element>,
    ) -> Result<Snapshot> {
        let mut lens = Lens::new(view, root);
        loop {
            let reading = document.read_with_frames(&lens, 0).await?;
            let whole =
                Snapshot { tree: reading.tree, source: reading.source, timing: reading.timing };
            let shown = view.apply(&whole, reading.unread_chars)?;
            // What was fetched for a budget did not fill it, so the rest is needed after all.
            if reading.unread_chars > 0 && shown.next().is_none() {
                lens = lens.without_budget();
                continue;
            }
            self.remember(whole.tree);
            return Ok(shown);
        }
    }

    fn remember(&self, tree: Arc<Tree>) {
        let mut recent = lock(&self.0.recent);
        // A tree is worth keeping only for the refs that its successor lacks.
        let is_superseded = |latest: &Arc<Tree>| {
            let mut later = tree.lines.iter();
            Arc::ptr_eq(latest, &tree)
                || latest.lines.iter().all(|old| later.any(|new| new.reference == old.reference))
        };
        if recent.front().is_some_and(is_superseded) {
            recent.pop_front();
        }
        recent.push_front(tree);
        if recent.get(2).is_some_and(|old| old.lines.len() > MAX_OLD_TREE_LINES) {
            recent.remove(2);
        }
        recent.truncate(TREES_REMEMBERED);
    }

    /// Runs `work` on the top document, and again on its successor if it is replaced meanwhile.
    async fn on_top<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl Fn(Arc<Document>) -> F,
    ) -> Result<T> {
        let mut last = Error::navigated();
        for _ in 0..ATTEMPTS {
            self.0.tab.failure().map_or(Ok(()), Err)?;
            let top = match self.top().await {
                Err(error) if error.is_gone() => {
                    last = error;
                    continue;
                }
                opened => opened?,
            };
            last = match work(top.clone()).await {
                Err(error) if error.is_gone() || error.is_refusal() => error,
                done => return done,
            };
            // Refs are given up only when the document really is gone.
            if top.has_ended().await {
                self.0.top.lock().await.take_if(|current| Arc::ptr_eq(current, &top));
            } else if !last.is_gone() {
                return Err(last);
            }
        }
        let message = format!(
            "the page kept changing its document while it was being read ({last}); try again"
        );
        Err(self.0.tab.failure().map_or(last.reworded(ErrorKind::Navigated, message), Error::from))
    }

    async fn top(&self) -> Result<Arc<Document>> {
        let mut top = self.0.top.lock().await;
        match top.clone().filter(|known| known.world().session().failure().is_none()) {
            Some(known) => Ok(known),
            None => Ok(top.insert(Document::open_top(&self.0.tab, &self.0.options).await?).clone()),
        }
    }

    async fn known(&self, wanted: impl Fn(&Document) -> bool) -> Option<Arc<Document>> {
        self.0.top.lock().await.as_ref()?.family().into_iter().find(|document| wanted(document))
    }

    async fn home_of(&self, element: &Element) -> Result<Arc<Document>> {
        self.known(|document| document.world().serial() == element.world().serial())
            .await
            .ok_or_else(Error::navigated)
    }

    async fn what_became_of(&self, reference: Ref) -> Option<String> {
        let holds = |tree: &Arc<Tree>| {
            Some((tree.clone(), tree.lines.iter().position(|l| reference.means(l.reference))?))
        };
        let (then, at) = lock(&self.0.recent).iter().find_map(holds)?;
        let was = format!(" It was {}.", render::describe(&then.lines[at], false));
        let Ok(now) = self.read(&View::new(), None).await else { return Some(was) };
        Some(format!("{was}{}", successor::describe(&then.lines, at, now.lines())))
    }
}

impl fmt::Debug for Snapshotter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshotter").field(&self.0.tab).finish()
    }
}
