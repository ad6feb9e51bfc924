use std::fmt;
use std::sync::Arc;

use axref_client::{Session, Value};
use serde::de::DeserializeOwned;

use super::isolated_world::IsolatedWorld;
use super::script::{Entry, WithNodes};
use crate::cdp::runtime;
use crate::model::Id;
use crate::{Error, Result};

/// A handle to one element, or to a document. It never comes to mean another.
///
/// Dropping the last clone releases it in the browser.
///
/// ```no_run
/// # async fn run(element: axref_snapshot::Element) -> axref_snapshot::Result<()> {
/// let get = "function (name) { return this.getAttribute(name); }";
/// let turn: Option<String> = element.call(get, &["data-turn".into()]).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Element(Arc<Handle>);

struct Handle {
    world: Arc<IsolatedWorld>,
    object: String,
    node: Id,
}

impl Element {
    /// The commands are sent at once.
    pub(crate) fn of(
        world: &Arc<IsolatedWorld>,
        node: Id,
    ) -> impl Future<Output = Result<Self>> + use<> {
        let element = Self::unchecked(world, node);
        let alive = world.check_alive();
        async {
            let element = element.await;
            alive.await.and(element)
        }
    }

    /// The node id may name a stranger in a later document, until a call to the script succeeds.
    fn unchecked(
        world: &Arc<IsolatedWorld>,
        node: Id,
    ) -> impl Future<Output = Result<Self>> + use<> {
        let resolved = world.resolve(node, None);
        let world = world.clone();
        async move {
            let object = resolved.await?.object.object_id.ok_or_else(Error::navigated)?;
            Ok(Self(Arc::new(Handle { world, object, node })))
        }
    }

    pub(crate) fn world(&self) -> &Arc<IsolatedWorld> {
        &self.0.world
    }

    pub(crate) fn node(&self) -> Id {
        self.0.node
    }

    /// The session that the ids below belong to. It reaches the process of the element's frame.
    pub fn session(&self) -> &Session {
        self.0.world.session()
    }

    /// The `Runtime.RemoteObjectId`, in an isolated world. It is valid while this handle lives.
    pub fn object_id(&self) -> &str {
        &self.0.object
    }

    /// The `DOM.BackendNodeId`. Chrome reuses these after a navigation, so prefer the object id.
    pub fn backend_node_id(&self) -> i64 {
        self.0.node.into()
    }

    /// The `Page.FrameId` of the frame that it is in.
    pub fn frame_id(&self) -> &str {
        self.0.world.frame()
    }

    /// The `<iframe>` that holds its document, unless that is the tab's top one.
    pub async fn frame_owner(&self) -> Result<Option<Self>> {
        match self.0.world.owner() {
            Some((world, node)) => Self::of(world, *node).await.map(Some),
            None => Ok(None),
        }
    }

    /// Calls a JavaScript function with the element as `this`, and awaits its result as JSON. A
    /// `DOMRect`, a `Date`, a `Map` and the like come with their data.
    ///
    /// It runs in an isolated world, which shares the page's DOM but none of its variables or
    /// patches. Like any command, it is sent when the call is made.
    pub fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        self.0.world.call_by_value(self.object_id(), function, arguments)
    }

    /// Like [`call`](Self::call), for a function that finds elements of the same document: one, a
    /// list, or `null` for none. Anything else is an error.
    pub async fn query(&self, function: &str, arguments: &[Value]) -> Result<Vec<Self>> {
        let nodes = self.0.world.call_for_nodes(self.object_id(), function, arguments).await?;
        self.neighbours(nodes).await
    }

    /// Calls a script's function with this node as its first argument. It is sent at once.
    #[doc(hidden)]
    pub fn run<T: DeserializeOwned>(
        &self,
        entry: Entry<T>,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        self.0.world.run(entry.on(self.object_id()))
    }

    /// Like `run`, for a function that finds elements.
    #[doc(hidden)]
    pub async fn find<T: DeserializeOwned + Send>(
        &self,
        entry: Entry<WithNodes<T>>,
    ) -> Result<(T, Vec<Self>)> {
        let found = self.0.world.query(entry.on(self.object_id())).await?;
        Ok((found.value, self.neighbours(found.nodes).await?))
    }

    /// Handles to other nodes of the same document.
    async fn neighbours(&self, nodes: Vec<Id>) -> Result<Vec<Self>> {
        if nodes.is_empty() {
            return Ok(Vec::new());
        }
        let world = self.world();
        let elements: Vec<_> = nodes.into_iter().map(|node| Self::unchecked(world, node)).collect();
        let alive = world.check_alive();
        let elements = futures::future::try_join_all(elements).await;
        alive.await.and(elements)
    }
}

/// Two handles are equal when they hold the same node.
impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        (self.0.world.serial(), self.0.node) == (other.0.world.serial(), other.0.node)
    }
}

impl Eq for Element {}

impl Drop for Handle {
    fn drop(&mut self) {
        self.world.session().send(runtime::ReleaseObject::new(&self.object)).forget();
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Element({} in {})", self.0.node, self.frame_id())
    }
}
