//! One document, with its refs and its reader.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture};
use tokio::sync::{MappedMutexGuard, MutexGuard, OnceCell};

use super::lens::{Lens, Measured};
use super::plain::PlainTree;
use super::reading::Reading;
use super::resolve;
use super::standard::StandardReader;
use super::target::Target;
use crate::browser::greeting::Greeting;
use crate::browser::isolated_world::{Address, IsolatedWorld};
use crate::cdp::page;
use crate::model::Id;
use crate::model::line::next_document;
use crate::model::ref_table::RefTable;
use crate::{Element, Error, ErrorKind, Reader, Ref, Result, Role, SnapshotOptions, lock};

mod frame_cache;
mod frames;

pub(crate) struct Document {
    serial: u64,
    frame_number: u64,
    options: SnapshotOptions,
    target: Arc<Target>,
    /// `None` for a tab's top document.
    place: Option<Place>,
    /// Tells it from the other documents of its frame. It is known from the first answer on.
    loader: OnceLock<String>,
    world: OnceCell<Arc<IsolatedWorld>>,
    greeting: Mutex<Option<Greeting>>,
    reader: tokio::sync::Mutex<Option<StandardReader>>,
    refs: Mutex<RefTable>,
    frames: frames::Frames,
}

/// Where a frame's document is.
struct Place {
    parent: Weak<Document>,
    owner: Id,
    frame: String,
    /// Whether it has a target of its own.
    is_apart: bool,
}

impl Document {
    /// Whichever document the tab has when it is first asked.
    pub(crate) fn top(target: Arc<Target>, options: &SnapshotOptions) -> Arc<Self> {
        Self::new(target, None, options)
    }

    fn new(target: Arc<Target>, place: Option<Place>, options: &SnapshotOptions) -> Arc<Self> {
        let frame_number = place.as_ref().map_or(0, |_| options.refs.next_frame());
        Arc::new(Self {
            serial: next_document(),
            frame_number,
            options: options.clone(),
            target,
            place,
            loader: OnceLock::new(),
            world: OnceCell::new(),
            greeting: Mutex::default(),
            reader: Default::default(),
            refs: RefTable::new(frame_number, &options.refs).into(),
            frames: frames::Frames::default(),
        })
    }

    /// Tells it from every other document of the process.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// The `1` of `f1e2`, or 0 for a tab's top document.
    pub(crate) fn frame_number(&self) -> u64 {
        self.frame_number
    }

    /// Whether its frame is known to have gone on to the document of `loader`.
    pub(crate) fn is_replaced_by(&self, loader: &str) -> bool {
        self.loader.get().is_some_and(|own| own != loader)
    }

    /// Whether it is a cross-site frame's.
    pub(crate) fn is_apart(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.is_apart)
    }

    fn expect_loader(&self, loader: String) -> Result<()> {
        let is_same = *self.loader.get_or_init(|| loader.clone()) == loader;
        is_same.then_some(()).ok_or_else(Error::navigated)
    }

    /// Its frame, unless that is its target's top one.
    fn inner_frame(&self) -> Option<&str> {
        self.place.as_ref().filter(|place| !place.is_apart).map(|place| &*place.frame)
    }

    /// The plain reader opens this only for an action, or for a view that needs geometry.
    pub(crate) fn world(&self) -> BoxFuture<'_, Result<&Arc<IsolatedWorld>>> {
        self.world.get_or_try_init(|| self.open_world()).boxed()
    }

    async fn open_world(&self) -> Result<Arc<IsolatedWorld>> {
        let session = &self.target.session;
        let open = |frame: String, owner| {
            let is_top = self.inner_frame().is_none();
            IsolatedWorld::open(
                Address { session: session.clone(), frame, is_top, owner },
                self.serial,
            )
        };
        let (world, greeting) = match &self.place {
            Some(place) => {
                let parent = place.parent.upgrade().ok_or_else(Error::navigated)?;
                let owner = (parent.world().await?.clone(), place.owner);
                open(place.frame.clone(), Some(owner)).await?
            }
            // A tab and its top frame share an id, except after a prerendered page has taken over.
            None => {
                match open(session.target_id().map(ToString::to_string).unwrap_or_default(), None)
                    .await
                {
                    Err(error) if error.is_gone() => {
                        open(
                            session.send(page::GetFrameTree::new()).await?.frame_tree.frame.id,
                            None,
                        )
                        .await?
                    }
                    opened => opened?,
                }
            }
        };
        self.expect_loader(greeting.loader.clone())?;
        self.frames.expect(&greeting.frames);
        *lock(&self.greeting) = Some(greeting);
        Ok(world.into())
    }

    async fn reader(&self) -> Result<MappedMutexGuard<'_, StandardReader>> {
        let world = self.world().await?;
        let new = || {
            let home = (self.target.clone(), self.inner_frame().is_none());
            StandardReader::new(world.clone(), home, lock(&self.greeting).take(), &self.options)
        };
        Ok(MutexGuard::map(self.reader.lock().await, |reader| reader.get_or_insert_with(new)))
    }

    pub(crate) async fn as_element(&self) -> Result<Element> {
        let world = self.world().await?;
        Element::of(world, world.document()).await
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        match self.world.get() {
            Some(world) => world.check_alive().await,
            None => self.world().await.map(drop),
        }
    }

    /// Whether it has been replaced or removed.
    pub(crate) async fn has_ended(&self) -> bool {
        match (self.world.get(), self.loader.get()) {
            (Some(world), _) => world.check_alive().await.is_err_and(|error| error.is_gone()),
            (None, None) => true,
            (None, own) => match self.target.loader_of(self.inner_frame()).await {
                Ok(now) => now.as_ref() != own,
                Err(error) => error.is_gone(),
            },
        }
    }

    pub(crate) async fn is_tracked(&self) -> bool {
        self.reader.lock().await.as_ref().is_some_and(StandardReader::is_tracked)
    }

    /// Stops watching the page, unless it is being read.
    pub(crate) async fn rest(&self) {
        let stop = |mut reader: MutexGuard<'_, Option<StandardReader>>| {
            reader.as_mut().map(StandardReader::stop)
        };
        OptionFuture::from(self.reader.try_lock().ok().and_then(stop)).await;
    }

    /// 0 stands for whatever has the focus.
    pub(crate) fn note_input(&self, target: Id) {
        lock(&self.refs).note_input(target);
    }

    /// A stale ref's error says only why; the caller adds what stands there now.
    pub(crate) async fn resolve(&self, reference: Ref) -> Result<Element> {
        let unknown = || {
            Error::new(
                ErrorKind::StaleRef,
                "its element or what is shown with it has changed, or it is from another page",
            )
        };
        let issued = lock(&self.refs).find(reference).ok_or_else(unknown)?;
        if issued.dom == 0 {
            let message = "that ref is text from a style sheet; use the node around it";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let acted = lock(&self.refs).acted.clone();
        let checked = async {
            match self.options.reader {
                Reader::Standard => self.reader().await?.resolve(&issued, &acted).await,
                Reader::Plain => {
                    resolve::ask(self.world().await?, &issued).judge(&issued, None, false).await
                }
            }
        };
        let checked = checked.await;
        // A field is resolved to be typed into, by whatever means.
        if checked.is_ok() && matches!(issued.identity.role, Role::Textbox | Role::Searchbox) {
            self.note_input(issued.dom);
        }
        checked.map_err(|error| match error.kind() {
            _ if error.is_gone() => error.reworded(ErrorKind::StaleRef, "its element is gone"),
            ErrorKind::Hidden => Error::new(ErrorKind::Hidden, format!("{reference} {error}")),
            _ => error,
        })
    }

    /// The one element that a selector matches, here or in a shadow root.
    pub(crate) async fn select(&self, selector: &str) -> Result<Element> {
        let world = self.world().await?;
        match resolve::select(world, selector).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.reader().await?.find_closed_roots().await?;
                resolve::select(world, selector).await
            }
            found => found,
        }
    }

    /// Reads it without its frames.
    async fn read_alone(&self, lens: &Lens) -> Result<(Reading, Option<Measured>)> {
        if self.options.reader == Reader::Standard {
            return self.reader().await?.read(lens, &self.refs).await;
        }
        let tree = PlainTree::fetch(&self.target, self.inner_frame()).await?;
        self.expect_loader(tree.loader.clone())?;
        let lens = lens.clone().without_budget();
        let measured =
            if lens.shows_all() { None } else { Some(lens.measure(self.world().await?).await?) };
        Ok((tree.build(measured.as_ref(), lens.pruning(), self.serial, &self.refs), measured))
    }
}
