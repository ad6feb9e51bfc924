use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axref_client::Session;
use futures::future::{BoxFuture, OptionFuture, join_all};
use serde::de::DeserializeOwned;
use tokio::task::JoinHandle;

use crate::browser::hit_test::{
    Actionability, Hit, Point, find_point, next_frame, pointer_reaches,
};
use crate::browser::script::Entry;
use crate::capture::document::Document;
use crate::capture::lens::Lens;
use crate::capture::target::Target;
use crate::model::snapshot::Tree;
use crate::model::successor;
use crate::view::Scope;
use crate::{
    Element, Error, ErrorKind, Node, Ref, Result, Snapshot, SnapshotOptions, Timing, View, lock,
};

/// How many documents in a row may be replaced under a capture before it gives up.
const ATTEMPTS: usize = 8;
const POINT_TIMEOUT: Duration = Duration::from_secs(2);
const TREES_REMEMBERED: usize = 4;
/// Beyond the latest two, a tree is remembered only if it is this small.
const MAX_OLD_TREE_LINES: usize = 2000;

/// Takes snapshots of one tab, and owns their refs. Clones share both.
///
/// It works through the session that it is given, and turns on its `DOM`, `Inspector` and
/// `Performance` domains. Dropping the last clone takes its script out of the page.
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
    target: tokio::sync::OnceCell<Arc<Target>>,
    top: Mutex<Option<Arc<Document>>>,
    /// Stops watching the page once it has been left alone for long.
    idle_timer: Mutex<Option<JoinHandle<()>>>,
    /// The latest trees, newest first, which tell where a stale ref's element used to be.
    recent: Mutex<VecDeque<Arc<Tree>>>,
}

impl Shared {
    fn documents(&self) -> Vec<Arc<Document>> {
        lock(&self.top).as_ref().map(Document::family).unwrap_or_default()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        lock(&self.idle_timer).take().inspect(JoinHandle::abort);
    }
}

impl Snapshotter {
    /// A snapshotter with the default options. Nothing is sent until the first capture.
    pub fn new(tab: Session) -> Self {
        Self::with_options(tab, SnapshotOptions::new())
    }

    /// A snapshotter with options of your own.
    pub fn with_options(tab: Session, options: SnapshotOptions) -> Self {
        Self(Arc::new(Shared {
            tab,
            options,
            target: Default::default(),
            top: Mutex::default(),
            idle_timer: Mutex::default(),
            recent: Mutex::default(),
        }))
    }

    /// The whole page as it is now, with its frames.
    pub async fn capture(&self) -> Result<Snapshot> {
        self.capture_view(&View::new()).await
    }

    /// A view of the page as it is now. Where that is a small part, only that part is fetched.
    pub async fn capture_view(&self, view: &View) -> Result<Snapshot> {
        self.timed_read(view).await
    }

    /// The element that a ref was given to. If it is gone, or its role, name or record has changed, the
    /// error says so, and names the new element with that role and name if there is just one. It
    /// never acts on a substitute.
    pub async fn resolve(&self, reference: Ref) -> Result<Element> {
        self.restart_idle_timer();
        let why = match self.known(|document| document.frame_number() == reference.frame) {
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

    /// A point that hits a ref's element, with the session to send the input to. The element is
    /// scrolled into view, and has two seconds to become still, enabled and uncovered.
    ///
    /// Send the input at once: unlike a click of `axref-page`, nothing checks that it arrives.
    /// In a page with cross-site frames, the pointer is moved there.
    pub async fn point(&self, reference: Ref) -> Result<Point> {
        let start = Instant::now();
        let mut attempt = 0;
        loop {
            // A list may answer a scroll by giving the element to another row, so each attempt resolves.
            let element = self.resolve(reference).await?;
            let is_late = start.elapsed() > POINT_TIMEOUT;
            match find_point(&element, Actionability::CLICK, attempt).await? {
                Ok(Hit { has_scrolled: false, local: (x, y), .. }) => {
                    let may_stray = self.0.documents().iter().any(|it| it.is_apart());
                    if !may_stray || pointer_reaches(&element, (x, y)).await? {
                        self.note_input(Some(&element));
                        return Ok(Point { session: element.session().clone(), x, y });
                    } else if is_late {
                        let message = format!(
                            "{reference} gets no pointer input; bring its tab to the front"
                        );
                        return Err(Error::new(ErrorKind::NotActionable, message));
                    }
                }
                Ok(_) if is_late => {
                    let message = format!("{reference} does not stay in view");
                    return Err(Error::new(ErrorKind::NotActionable, message));
                }
                Err(obstacle) if is_late || obstacle.is_final() => {
                    let message = format!("{reference} {obstacle}");
                    return Err(Error::new(ErrorKind::NotActionable, message));
                }
                _ => next_frame(&element).await?,
            }
            attempt += 1;
        }
    }

    /// The element of a node that has just been read, without the checks of `resolve`.
    #[doc(hidden)]
    pub async fn element_of(&self, node: Node<'_>) -> Result<Element> {
        let document = self.known(|document| document.serial() == node.line().key.document);
        Element::of(document.ok_or_else(Error::navigated)?.world().await?, node.line().dom).await
    }

    /// Notes that input is going to an element, or with `None` to the focus. What that changes in its
    /// own row or box, by the next whole capture, is the caller's edit and retires fewer refs.
    #[doc(hidden)]
    pub fn note_input(&self, target: Option<&Element>) {
        match target {
            Some(target) => self.home_of(target).iter().for_each(|it| it.note_input(target.node())),
            None => self.0.documents().iter().for_each(|document| document.note_input(0)),
        }
    }

    /// The tab's top document, as a handle to call functions on.
    pub async fn document(&self) -> Result<Element> {
        self.on_top(|top| async move { top.as_element().await }).await
    }

    /// Calls a script's function that takes no node in the top document, in one round trip.
    #[doc(hidden)]
    pub async fn run<T: DeserializeOwned>(&self, entry: impl Fn() -> Entry<T>) -> Result<T> {
        let entry = &entry;
        self.on_top(|top| async move { top.world().await?.run(entry()).await }).await
    }

    /// Makes a round trip to the top document, and so gets ready to read a new one.
    #[doc(hidden)]
    pub async fn ping(&self) -> Result<()> {
        self.on_top(|top| async move { top.ping().await }).await
    }

    /// The document inside an `<iframe>`, of any site.
    pub async fn frame_document(&self, frame: &Element) -> Result<Element> {
        let inside = self.home_of(frame)?.current_frame(frame.node()).await?;
        let not_a_frame = || Error::new(ErrorKind::InvalidInput, "that element is not a frame");
        inside.ok_or_else(not_a_frame)?.as_element().await
    }

    /// Reads the page now, so that the next capture has only its changes to fetch. Returns whether
    /// that holds: it does not if the read fails, with the plain reader, or with the live tree off.
    pub async fn warm_up(&self) -> bool {
        let is_read = self.capture().await.is_ok();
        let top = lock(&self.0.top).clone().filter(|_| is_read);
        OptionFuture::from(top.as_ref().map(|top| top.is_tracked())).await == Some(true)
    }

    /// Stops watching the page, as dropping the last clone does, and waits until the page has
    /// heard. Call it before you close the connection. The refs hold, and the next capture is a full one.
    pub async fn rest(&self) {
        join_all(self.0.documents().iter().map(|document| document.rest())).await;
    }

    fn restart_idle_timer(&self) {
        let (shared, timeout) = (Arc::downgrade(&self.0), self.0.options.idle_timeout);
        let timer = tokio::spawn(async move {
            tokio::time::sleep(timeout).await;
            if let Some(shared) = shared.upgrade() {
                Self(shared).rest().await;
            }
        });
        lock(&self.0.idle_timer).replace(timer).inspect(JoinHandle::abort);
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
            // The first is for a read that is cancelled.
            self.restart_idle_timer();
            let read = self.read(view, root).await;
            self.restart_idle_timer();
            let mut snapshot = read?;
            snapshot.timing = Timing { total: start.elapsed(), ..snapshot.timing };
            Ok(snapshot)
        })
    }

    async fn read(&self, view: &View, root: Option<Element>) -> Result<Snapshot> {
        if let Some(root) = root {
            return self.read_document(&self.home_of(&root)?, view, Some(root)).await;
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
        let mut lens = document.place_lens(&Lens::new(view, root)).await?;
        loop {
            let reading = document.read(&lens, 0).await?;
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
            let top = self.top().await?;
            last = match work(top.clone()).await {
                Err(error) if error.is_gone() || error.is_refusal() => error,
                done => return done,
            };
            // Refs are given up only when the document really is gone.
            if top.has_ended().await {
                lock(&self.0.top).take_if(|current| Arc::ptr_eq(current, &top));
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
        let target = self.0.target.get_or_try_init(|| Target::of_tab(&self.0.tab)).await?;
        let mut top = lock(&self.0.top);
        let loader = target.take_navigation();
        top.take_if(|top| loader.is_some_and(|loader| top.is_replaced_by(&loader)));
        Ok(top.get_or_insert_with(|| Document::top(target.clone(), &self.0.options)).clone())
    }

    fn known(&self, wanted: impl Fn(&Document) -> bool) -> Option<Arc<Document>> {
        self.0.documents().into_iter().find(|document| wanted(document))
    }

    fn home_of(&self, element: &Element) -> Result<Arc<Document>> {
        self.known(|document| document.serial() == element.world().serial())
            .ok_or_else(Error::navigated)
    }

    async fn what_became_of(&self, reference: Ref) -> Option<String> {
        let holds = |tree: &Arc<Tree>| {
            Some((tree.clone(), tree.lines.iter().position(|l| reference.means(l.reference))?))
        };
        let (then, at) = lock(&self.0.recent).iter().find_map(holds)?;
        let was = format!(" It was {}.", successor::placed(&then.lines[at], false));
        let Ok(now) = self.read(&View::new(), None).await else { return Some(was) };
        Some(format!("{was}{}", successor::describe(&then.lines, at, now.lines())))
    }
}

impl fmt::Debug for Snapshotter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshotter").field(&self.0.tab).finish()
    }
}
