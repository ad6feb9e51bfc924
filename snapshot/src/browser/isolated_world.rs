//! One document's private session and isolated world. Every call into that world is made here.
//!
//! Scripts are kept on an object of the world, the holder, whose handle dies with the document. So
//! a call that succeeds proves that everything answered before it came from this document. Node and
//! context ids prove nothing: Chrome reuses them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axref_client::{Call, Session, Value};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;

use super::remote_value::{self, with_node_ids};
use super::script::{Entry, Invocation, SNAPSHOT_SCRIPT, WithNodes};
use super::size::{FIRST_MEASURE, Size};
use crate::cdp::dom_debugger::{GetEventListeners, GetEventListenersResult};
use crate::cdp::runtime::{self, CallArgument, CallFunctionOn, RemoteObject};
use crate::cdp::{dom, page};
use crate::model::Id;
use crate::{Error, ErrorKind, Result, lock};

/// Calls an export. A frame's first, blank document hands its window on to the next one.
const DISPATCH: &str = r#"function (name, ...values) {
if (document !== this[1]) throw "replaced";
if (!this.exports?.[name]) throw "missing";
return this.exports[name](...values); }"#;
const SCRATCH_GROUP: &str = "axref-scratch";
/// Results without nodes are released a few at a time, since each command costs the page a moment.
const QUERIES_PER_RELEASE: u64 = 8;

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn alive() -> () = alive;
}

pub(crate) struct IsolatedWorld {
    serial: u64,
    session: Session,
    frame: String,
    owner: Option<FrameOwner>,
    document: Id,
    /// The document as the page's own scripts see it.
    page_document: String,
    context: i64,
    holder: String,
    last_used: Mutex<Instant>,
    queries: AtomicU64,
    /// The installers that have been run.
    installed: Arc<Mutex<Vec<&'static str>>>,
}

/// The element that holds a document, in its own document's world.
pub(crate) type FrameOwner = (Arc<IsolatedWorld>, Id);

/// A new world, and what its document held at that moment.
pub(crate) struct Opened {
    pub(crate) world: IsolatedWorld,
    pub(crate) size: Size,
    pub(crate) listeners: GetEventListenersResult,
}

impl IsolatedWorld {
    /// `document` is the frame's document node, unless the frame is its session's top one.
    pub(crate) async fn open(
        session: Session,
        frame: String,
        document: Option<Id>,
        owner: Option<FrameOwner>,
    ) -> Result<Opened> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let page_document = resolve_in_page(&session, document);
        // Worlds of one name share their node wrappers, and `instanceof` fails on another frame's.
        let create = page::CreateIsolatedWorld::new(&frame).world_name(format!("axref {frame}"));
        let created = session.send(create);
        let page_document = page_document.await?.object_id.ok_or_else(Error::navigated)?;
        let context = created.await?.execution_context_id;

        // The array is the holder.
        let greet = format!("[JSON.stringify({{ result: {FIRST_MEASURE} }}), document]");
        let greet = runtime::Evaluate::new(greet).context_id(context).silent(true);
        let greeting = session.send(greet.serialization_options(with_node_ids()));
        let listeners = request_listeners(&session, &page_document);
        let mut greeting = greeting.await?;
        if let Some(details) = greeting.exception_details {
            return Err(remote_value::thrown(details));
        }
        let holder = greeting.result.object_id.take().ok_or_else(Error::navigated)?;
        let size = remote_value::decode_with_nodes(greeting.result)?;
        let world = Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            session,
            frame,
            owner,
            document: size.nodes.first().copied().unwrap_or_default(),
            page_document,
            context,
            holder,
            last_used: Mutex::new(Instant::now()),
            queries: AtomicU64::new(0),
            installed: Arc::default(),
        };
        Ok(Opened { world, size: size.value, listeners: listeners.await? })
    }

    /// Tells this world from every other of the process.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    pub(crate) fn session(&self) -> &Session {
        &self.session
    }

    pub(crate) fn frame(&self) -> &str {
        &self.frame
    }

    pub(super) fn owner(&self) -> Option<&FrameOwner> {
        self.owner.as_ref()
    }

    /// The document's backend id.
    pub(crate) fn document(&self) -> Id {
        self.document
    }

    pub(crate) fn request_listeners(&self) -> Call<GetEventListenersResult> {
        request_listeners(&self.session, &self.page_document)
    }

    pub(crate) fn check_alive(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        self.run(alive())
    }

    /// Calls a script's function. The command is sent at once.
    pub(crate) fn run<T: DeserializeOwned>(
        &self,
        entry: Entry<T>,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let is_async = entry.call.script.is_async(entry.call.function);
        let command = self.command_for(entry.call).return_by_value(true).await_promise(is_async);
        let result = self.send(command);
        async { remote_value::decode(result.await?) }
    }

    /// Like `run`, for a function whose result holds nodes.
    pub(crate) fn query<T: DeserializeOwned + Send>(
        &self,
        entry: Entry<WithNodes<T>>,
    ) -> impl Future<Output = Result<WithNodes<T>>> + Send + use<T> {
        let result = self.send_for_nodes(self.command_for(entry.call));
        async { remote_value::decode_with_nodes(result.await?) }
    }

    /// Calls a user's function on an object.
    pub(super) fn call_by_value<T: DeserializeOwned>(
        &self,
        this: &str,
        function: &str,
        values: &[Value],
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let command = call_on(this, function, values).return_by_value(true).await_promise(true);
        let result = self.send(command);
        async { remote_value::decode(result.await?) }
    }

    /// Calls `function` unless this document has had it already. Later commands queue behind it.
    fn run_once(&self, function: &'static str) {
        let mut installed = lock(&self.installed);
        if !installed.iter().any(|known| std::ptr::eq(*known, function)) {
            installed.push(function);
            self.session.send(call_on(&self.holder, function, &[]).return_by_value(true)).forget();
        }
    }

    /// A handle to a node in this world. It is this document's only if a later script call succeeds.
    pub(super) fn resolve(&self, node: Id, group: Option<&str>) -> Call<dom::ResolveNodeResult> {
        let mut command =
            dom::ResolveNode::new().backend_node_id(node).execution_context_id(self.context);
        command.object_group = group.map(str::to_owned);
        self.session.send(command)
    }

    /// Notes that the user is working with this document, so that background work stands back.
    pub(crate) fn touch(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    pub(crate) fn idle_for(&self) -> Duration {
        lock(&self.last_used).elapsed()
    }

    fn command_for(&self, call: Invocation) -> CallFunctionOn {
        for installer in call.script.installers() {
            self.run_once(installer);
        }
        let value = |value: Value| CallArgument::new().value(value);
        let node = |id: String| CallArgument::new().object_id(id);
        let mut arguments = vec![value(call.function.into())];
        arguments.extend(call.subject.map(node));
        arguments.extend(call.values.into_iter().map(value));
        arguments.extend(call.nodes.into_iter().map(node));
        call_on(&self.holder, DISPATCH, &[]).arguments(arguments)
    }

    fn send(&self, command: CallFunctionOn) -> BoxFuture<'static, Result<RemoteObject>> {
        let is_dispatch = command.function_declaration == DISPATCH;
        let installed = is_dispatch.then(|| self.installed.clone());
        let call = self.session.send(command);
        async move {
            let reply = call.await?;
            let Some(details) = reply.exception_details else { return Ok(reply.result) };
            let signal =
                details.exception.as_ref().and_then(|thrown| thrown.value.as_ref()?.as_str());
            Err(match (signal, installed) {
                (Some("replaced"), Some(_)) => Error::navigated(),
                (Some("missing"), Some(installed)) => {
                    lock(&installed).clear();
                    Error::new(
                        ErrorKind::Script,
                        "axref's script did not reach the page; try again",
                    )
                }
                _ => remote_value::thrown(details),
            })
        }
        .boxed()
    }

    fn send_for_nodes(&self, command: CallFunctionOn) -> BoxFuture<'static, Result<RemoteObject>> {
        let command = command.object_group(SCRATCH_GROUP).serialization_options(with_node_ids());
        let result = self.send(command);
        let session = self.session.clone();
        let count = self.queries.fetch_add(1, Ordering::Relaxed) + 1;
        async move {
            let result = result.await?;
            if remote_value::holds_nodes(&result) || count.is_multiple_of(QUERIES_PER_RELEASE) {
                session.send(runtime::ReleaseObjectGroup::new(SCRATCH_GROUP)).forget();
            }
            Ok(result)
        }
        .boxed()
    }
}

fn call_on(this: &str, function: &str, values: &[Value]) -> CallFunctionOn {
    let arguments = values.iter().map(|value| CallArgument::new().value(value.clone()));
    CallFunctionOn::new(function).object_id(this).arguments(Vec::from_iter(arguments)).silent(true)
}

/// The page's own handle to a document, or to the session's top one.
fn resolve_in_page(
    session: &Session,
    document: Option<Id>,
) -> BoxFuture<'static, Result<RemoteObject>> {
    match document {
        Some(id) => {
            let call = session.send(dom::ResolveNode::new().backend_node_id(id));
            async { Ok(call.await?.object) }.boxed()
        }
        None => {
            let call = session.send(runtime::Evaluate::new("document"));
            async { Ok(call.await?.result) }.boxed()
        }
    }
}

/// Asked on the page's own handle to the document: with an isolated world's, Chrome compiles
/// inline handlers in the wrong world and the tab crashes soon after.
fn request_listeners(session: &Session, page_document: &str) -> Call<GetEventListenersResult> {
    session.send(GetEventListeners::new(page_document).depth(-1).pierce(true))
}
