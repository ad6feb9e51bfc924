//! One document's private session, and the probe in its isolated world.
//!
//! A handle to the probe dies with the document, so a call that succeeds proves that everything
//! answered before it came from this document. Node and context ids prove nothing: Chrome reuses them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axref_client::{Call, Payload, Session, Value, json};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::listeners::{self, Listeners};
use crate::ax::Id;
use crate::{Error, ErrorKind, Result, lock, quote};

/// The first thing run in a world: a packed element count, whose array then holds the probe.
const GREET: &str =
    r#"[JSON.stringify({ result: document.getElementsByTagName("*").length }), document]"#;
const INSTALL: &str = concat!(
    "function () {\n\"use strict\";\n",
    include_str!("../js/dom.js"),
    include_str!("../js/outline.js"),
    include_str!("../js/marks.js"),
    include_str!("../js/watch.js"),
    include_str!("../js/region.js"),
    include_str!("../js/probe.js"),
    "this.probe = createProbe(this[1]);\n}"
);
const SCRATCH_GROUP: &str = "axref-scratch";
const MAX_EXCEPTION_CHARS: usize = 2000;

pub(crate) struct World {
    pub(crate) serial: u64,
    pub(crate) session: Session,
    pub(crate) frame: String,
    /// The element that holds this document, in its parent's world.
    pub(crate) owner: Option<(Arc<World>, Id)>,
    /// The document's backend id.
    pub(crate) document: Id,
    /// The document as the page's own scripts see it.
    pub(crate) page_document: String,
    context: i64,
    probe: String,
    last_used: Mutex<Instant>,
    installed: Mutex<Vec<&'static str>>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Evaluated {
    #[serde(alias = "object")]
    pub(crate) result: Remote,
    exception_details: Option<Value>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Remote {
    pub(crate) object_id: Option<String>,
    pub(crate) value: Value,
    deep_serialized_value: Option<Deep>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Deep {
    value: Vec<DeepItem>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct DeepItem {
    value: Value,
}

/// What the probe's `pack` sent.
pub(crate) struct Packed<T> {
    pub(crate) data: T,
    pub(crate) nodes: Vec<Id>,
}

/// A new world, and what its document held at that moment.
pub(super) struct Opened {
    pub(super) world: World,
    pub(super) elements: usize,
    pub(super) listeners: Listeners,
}

impl Evaluated {
    pub(crate) fn into_result(self) -> Result<Remote> {
        let Some(details) = self.exception_details else { return Ok(self.result) };
        let thrown = &details["exception"];
        let text = thrown["description"]
            .as_str()
            .map_or_else(|| thrown["value"].to_string(), str::to_owned);
        if text.starts_with("Error: the document was replaced") {
            return Err(navigated());
        }
        let text: String = text.chars().take(MAX_EXCEPTION_CHARS).collect();
        Err(Error::new(ErrorKind::Script, format!("the script threw {}", quote(&text))))
    }

    fn into_object(self) -> Result<String> {
        self.into_result()?.object_id.ok_or_else(navigated)
    }
}

impl Remote {
    /// The items of an array that was serialized deeply.
    fn items(self) -> impl Iterator<Item = Value> {
        self.deep_serialized_value.unwrap_or_default().value.into_iter().map(|item| item.value)
    }

    /// `None` for null.
    fn unpack<T: DeserializeOwned + Send>(self) -> Result<Option<Packed<T>>> {
        let mut items = self.items();
        let Some(Value::String(json)) = items.next() else { return Ok(None) };
        let nodes = items.map(|node| backend_id(&node)).collect();
        Ok(Some(Packed { data: Payload::from_json(json).decode()?, nodes }))
    }

    pub(crate) fn node_ids(self) -> Vec<Id> {
        self.items().map(|node| backend_id(&node)).collect()
    }
}

fn backend_id(node: &Value) -> Id {
    node["backendNodeId"].as_i64().unwrap_or_default() as Id
}

/// Has the nodes in a result sent with their backend ids, and nothing of their contents.
fn with_node_ids() -> Value {
    let shallow = json!({ "maxNodeDepth": 0, "includeShadowTree": "none" });
    json!({ "serialization": "deep", "maxDepth": 2, "additionalParameters": shallow })
}

pub(crate) fn navigated() -> Error {
    Error::new(ErrorKind::Navigated, "the page navigated while it was being read; try again")
}

impl World {
    /// `document` is the frame's document node, unless the frame is its session's top one.
    pub(super) async fn open(
        session: Session,
        frame: String,
        document: Option<Id>,
        owner: Option<(Arc<Self>, Id)>,
    ) -> Result<Opened> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let page_document = match document {
            Some(id) => {
                session.call::<Evaluated>("DOM.resolveNode", &json!({ "backendNodeId": id }))
            }
            None => session.call("Runtime.evaluate", &json!({ "expression": "document" })),
        };
        // Worlds of one name share their node wrappers, and `instanceof` fails on another frame's.
        let world = session.send_raw(
            "Page.createIsolatedWorld",
            &json!({ "frameId": frame, "worldName": format!("axref {frame}") }),
        );
        let page_document = page_document.await?.into_object()?;
        let context = world.await?["executionContextId"].as_i64().ok_or_else(navigated)?;
        let greet = json!({ "expression": GREET, "contextId": context, "silent": true, "serializationOptions": with_node_ids() });
        let greeting = session.call::<Evaluated>("Runtime.evaluate", &greet);
        let listeners = listeners::ask(&session, &page_document);
        let mut greeting = greeting.await?.into_result()?;
        let probe = greeting.object_id.take().ok_or_else(navigated)?;
        let size = greeting.unpack::<usize>()?.ok_or_else(navigated)?;
        let world = Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            session,
            frame,
            owner,
            document: size.nodes.first().copied().unwrap_or_default(),
            page_document,
            context,
            probe,
            last_used: Mutex::new(Instant::now()),
            installed: Mutex::default(),
        };
        Ok(Opened { world, elements: size.data, listeners: listeners.await? })
    }

    pub(super) fn ask_listeners(&self) -> Call<Listeners> {
        listeners::ask(&self.session, &self.page_document)
    }

    /// Calls a method of the probe. The command is sent at once; the result is `None` for null.
    pub(crate) fn ask<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        values: &[Value],
        objects: &[&str],
    ) -> impl Future<Output = Result<Option<Packed<T>>>> + use<T> {
        let values = values.iter().map(|value| json!({ "value": value }));
        let objects = objects.iter().map(|id| json!({ "objectId": id }));
        let arguments = std::iter::once(json!({ "value": method })).chain(values).chain(objects);
        // Only now, so that a first read has asked for its tree before the page compiles this.
        self.install(INSTALL);
        let function = "function (...values) { return this.probe(...values); }";
        let call = self.call_for_nodes(&self.probe, function, arguments.collect());
        async { call.await?.unpack() }
    }

    /// Calls a method that always has a result.
    pub(crate) fn require<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        values: &[Value],
        objects: &[&str],
    ) -> impl Future<Output = Result<Packed<T>>> + use<T> {
        let asked = self.ask(method, values, objects);
        async { asked.await?.ok_or_else(navigated) }
    }

    /// Calls a method that has no result.
    pub(crate) fn tell(&self, method: &str) -> impl Future<Output = Result<()>> + use<> {
        let asked = self.ask::<()>(method, &[], &[]);
        async { asked.await.map(drop) }
    }

    /// Calls a function whose result is an array that holds nodes.
    pub(crate) fn call_for_nodes(
        &self,
        this: &str,
        function: &str,
        arguments: Vec<Value>,
    ) -> impl Future<Output = Result<Remote>> + use<> {
        let params = json!({
            "objectId": this,
            "functionDeclaration": function,
            "arguments": arguments,
            "silent": true,
            "objectGroup": SCRATCH_GROUP,
            "serializationOptions": with_node_ids(),
        });
        let (call, session) = (
            self.session.call::<Evaluated>("Runtime.callFunctionOn", &params),
            self.session.clone(),
        );
        async move {
            let remote = call.await?.into_result()?;
            if remote.object_id.is_some() {
                session
                    .send_raw(
                        "Runtime.releaseObjectGroup",
                        &json!({ "objectGroup": SCRATCH_GROUP }),
                    )
                    .forget();
            }
            Ok(remote)
        }
    }

    /// Calls `function` unless this document has had it already. Later commands queue behind it.
    pub(crate) fn install(&self, function: &'static str) {
        let mut installed = lock(&self.installed);
        if !installed.contains(&function) {
            installed.push(function);
            let params = json!({ "objectId": self.probe, "functionDeclaration": function, "returnByValue": true });
            self.session.send_raw("Runtime.callFunctionOn", &params).forget();
        }
    }

    /// A handle to a node in this world. It is this document's only if a later probe call succeeds.
    pub(crate) fn resolve(&self, node: Id, group: Option<&str>) -> Call<Evaluated> {
        let mut params = json!({ "backendNodeId": node, "executionContextId": self.context });
        if let Some(group) = group {
            params["objectGroup"] = group.into();
        }
        self.session.call("DOM.resolveNode", &params)
    }

    /// Notes that the user is working with this document, so that background work stands back.
    pub(crate) fn touch(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    pub(crate) fn idle_for(&self) -> Duration {
        lock(&self.last_used).elapsed()
    }
}
