//! One document's isolated world. Every call into that world is made here.
//!
//! Scripts are kept on an object of the world, the holder, whose handle dies with the document. So
//! a call that succeeds proves that everything answered before it came from this document. Node and
//! context ids prove nothing: Chrome reuses them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axref_client::{Call, Session, Value};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;

use super::greeting::{GREETING, Greeting};
use super::remote_value::{self, to_json, with_node_ids};
use super::script::{COLLECTOR_SCRIPT, Entry, Invocation, WithNodes, named};
use crate::cdp::dom_debugger::{GetEventListeners, GetEventListenersResult};
use crate::cdp::runtime::{self, CallArgument, CallFunctionOn, RemoteObject};
use crate::cdp::{dom, page};
use crate::error::unless_node_gone;
use crate::model::Id;
use crate::{Error, ErrorKind, Result, lock};

/// Calls an export. A frame's first, blank document hands its window on to the next one.
const DISPATCH: &str = r#"//# sourceURL=axref://call
function (name, ...values) {
if (document !== this[1]) throw "replaced";
if (!this.exports?.[name]) throw "missing";
return this.exports[name](...values); }"#;
/// Makes of a function's result what `withNodes` of `js/dom.js` sends.
const TO_NODES: &str = r#"(found) => {
const nodes = found == null ? [] : found instanceof Node || !found[Symbol.iterator] ? [found] : [...new Set(found)];
if (!nodes.every((node) => node instanceof Node && (node.ownerDocument ?? node) === document))
  throw new TypeError("the result is not an element of this document, nor a list of them");
return ['{"result":null}', ...nodes]; }"#;
const SCRATCH_GROUP: &str = "axref-scratch";
/// Results without nodes are released a few at a time, since each command costs the page a moment.
const QUERIES_PER_RELEASE: u64 = 8;

crate::entries! {
    COLLECTOR_SCRIPT:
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
    /// Calls that wait until their script is needed for another.
    deferred: Mutex<Vec<Invocation>>,
    queries: AtomicU64,
    /// The installers that have been run.
    installed: Arc<Mutex<Vec<&'static str>>>,
}

/// The element that holds a document, in its own document's world.
pub(crate) type FrameOwner = (Arc<IsolatedWorld>, Id);

/// Where a document is.
pub(crate) struct Address {
    pub(crate) session: Session,
    pub(crate) frame: String,
    /// Whether it is its session's top document.
    pub(crate) is_top: bool,
    pub(crate) owner: Option<FrameOwner>,
}

impl IsolatedWorld {
    /// Takes two round trips. `serial` is the document's.
    pub(crate) async fn open(address: Address, serial: u64) -> Result<(Self, Greeting)> {
        let Address { session, frame, is_top, owner } = address;
        // Worlds of one name share their node wrappers, and `instanceof` fails on another frame's.
        let create = page::CreateIsolatedWorld::new(&frame).world_name(format!("axref {frame}"));
        let inner = owner.as_ref().filter(|_| !is_top);
        let inner =
            inner.map(|(_, id)| session.send(dom::DescribeNode::new().backend_node_id(*id)));
        let context = session.send(create).await?.execution_context_id;
        let inner = match inner {
            Some(call) => Some(call.await?.node.content_document.ok_or_else(Error::navigated)?),
            None => None,
        };

        let page_document = resolve_in_page(&session, inner.map(|it| it.backend_node_id as Id));
        let greet =
            runtime::Evaluate::new(named("call", GREETING)).context_id(context).silent(true);
        let mut greeting = session.send(greet.serialization_options(with_node_ids())).await?;
        if let Some(details) = greeting.exception_details {
            let error = remote_value::thrown(details);
            let message = "this browser is older than Chromium 128, which axref needs; update it";
            let is_old = error.to_string().contains("too old");
            return Err(if is_old {
                Error::new(ErrorKind::Client(axref_client::ErrorKind::Unsupported), message)
            } else {
                error
            });
        }
        let holder = greeting.result.object_id.take().ok_or_else(Error::navigated)?;
        let greeting = Greeting::decode(greeting.result)?;
        let world = Self {
            serial,
            page_document: page_document.await?.object_id.ok_or_else(Error::navigated)?,
            session,
            frame,
            owner,
            document: greeting.document,
            context,
            holder,
            deferred: Mutex::default(),
            queries: AtomicU64::new(0),
            installed: Arc::default(),
        };
        Ok((world, greeting))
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

    /// Asked on the page's own handle to the document: with an isolated world's, Chrome compiles
    /// inline handlers in the wrong world and the tab crashes soon after.
    pub(crate) fn request_listeners(&self) -> Call<GetEventListenersResult> {
        self.session.send(GetEventListeners::new(&self.page_document).depth(-1).pierce(true))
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

    /// Like `run`, for a call that queues behind a slow one.
    pub(crate) fn run_within<T: DeserializeOwned>(
        &self,
        entry: Entry<T>,
        timeout: Duration,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let result = self.send_within(self.command_for(entry.call).return_by_value(true), timeout);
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
        // Whoever asks for `()` wants the effect, whatever the function returns.
        let convert = if size_of::<T>() == 0 { "() => {}".to_owned() } else { to_json() };
        let command = call_on(this, &converted(function, &convert), values);
        let result = self.send(command.return_by_value(true).await_promise(true));
        async { remote_value::decode(result.await?) }
    }

    /// Calls a user's function that finds nodes.
    pub(super) async fn call_for_nodes(
        &self,
        this: &str,
        function: &str,
        values: &[Value],
    ) -> Result<Vec<Id>> {
        let command = call_on(this, &converted(function, TO_NODES), values).await_promise(true);
        Ok(remote_value::decode_with_nodes::<()>(self.send_for_nodes(command).await?)?.nodes)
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

    /// Like `run`, with those of these nodes that still exist as the last arguments.
    pub(super) async fn run_with_nodes(&self, entry: Entry<()>, nodes: &[Id]) -> Result<()> {
        let group = format!("{SCRATCH_GROUP}-{}", self.serial);
        let calls = Vec::from_iter(nodes.iter().map(|id| self.resolve(*id, Some(&group))));
        let mut objects = Vec::new();
        for call in calls {
            objects.extend(unless_node_gone(call.await)?.and_then(|found| found.object.object_id));
        }
        let done = self.run(entry.with_nodes(objects));
        self.session.send(runtime::ReleaseObjectGroup::new(group)).forget();
        done.await
    }

    /// Has a call made just before the next one to its script, in place of any earlier one of its kind.
    pub(crate) fn defer(&self, entry: Entry<()>) {
        let mut deferred = lock(&self.deferred);
        deferred.retain(|call| call.function != entry.call.function);
        deferred.push(entry.call);
    }

    fn command_for(&self, call: Invocation) -> CallFunctionOn {
        for installer in call.script.installers() {
            self.run_once(installer);
        }
        let is_due = |earlier: &mut Invocation| call.script.includes(earlier.script);
        let due = Vec::from_iter(lock(&self.deferred).extract_if(.., is_due));
        for earlier in due {
            self.session.send(self.command_for(earlier).return_by_value(true)).forget();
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
        self.send_within(command, self.session.timeout())
    }

    fn send_within(
        &self,
        command: CallFunctionOn,
        timeout: Duration,
    ) -> BoxFuture<'static, Result<RemoteObject>> {
        let is_dispatch = command.function_declaration == DISPATCH;
        let installed = is_dispatch.then(|| self.installed.clone());
        let call = self.session.send(command).timeout(timeout);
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

impl Drop for IsolatedWorld {
    fn drop(&mut self) {
        for object in [&self.holder, &self.page_document] {
            self.session.send(runtime::ReleaseObject::new(object)).forget();
        }
    }
}

fn converted(function: &str, convert: &str) -> String {
    let function = function.trim().trim_end_matches(';');
    let result = format!("await ({function}\n).apply(this, arguments)");
    named("evaluate", &format!("async function () {{ return ({convert})({result}); }}"))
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
            let call = session.send(runtime::Evaluate::new(named("call", "document")));
            async { Ok(call.await?.result) }.boxed()
        }
    }
}
