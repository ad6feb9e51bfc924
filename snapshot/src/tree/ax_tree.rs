//! Chrome's tree of one document, as any client has fetched it.

use std::fmt;

use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::ax::{Arena, Kind, Mirror};
use crate::{Error, ErrorKind, Result, Role, quote};

/// The result of `Accessibility.getFullAXTree`, for a [`TreeBuilder`](crate::TreeBuilder).
pub struct AxTree {
    pub(super) mirror: Mirror,
    pub(super) frame: String,
    pub(super) loader: Option<String>,
    pub(super) frames: FxHashMap<i64, AxTree>,
}

/// A result, or a whole message around one.
#[derive(Deserialize)]
struct Reply {
    nodes: Option<Arena>,
    result: Option<Box<Reply>>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

fn unusable(cause: impl fmt::Display) -> Error {
    let message = format!("that is no result of Accessibility.getFullAXTree: {cause}");
    Error::new(ErrorKind::InvalidInput, message)
}

/// Chrome escapes half of a surrogate pair, and serde_json refuses that.
fn without_lone_surrogates(json: &str) -> Option<String> {
    let escapes = Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").ok()?;
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    Some(escapes.replace_all(json, mend).into_owned())
}

impl AxTree {
    /// From JSON text: the result alone, or the whole message.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        let json = String::from_utf8_lossy(json.as_ref());
        let reply: Reply = serde_json::from_str(&json)
            .or_else(|error| serde_json::from_str(&without_lone_surrogates(&json).ok_or(error)?))
            // serde's own message quotes the value, which may be a secret.
            .map_err(|error| {
                unusable(format!(
                    "it goes wrong at line {}, column {}",
                    error.line(),
                    error.column()
                ))
            })?;
        if let Some(Failure { message }) = reply.error {
            return Err(unusable(format!("Chrome answered {}", quote(&message))));
        }
        let nodes = reply.nodes.or(reply.result.and_then(|result| result.nodes));
        let mut nodes = nodes.ok_or_else(|| unusable("it has no `nodes`"))?;
        let frame = std::mem::take(&mut nodes.frame);
        Ok(Self { mirror: Mirror::new(nodes), frame, loader: None, frames: FxHashMap::default() })
    }

    /// From what a client has decoded it into: a `serde_json::Value`, or a type of its own.
    pub fn from_result(result: &impl Serialize) -> Result<Self> {
        Self::from_json(serde_json::to_vec(result).map_err(unusable)?)
    }

    /// Names its document by the `loaderId` of its frame. Without that, another address counts as
    /// another document, also where only a script has changed it.
    #[must_use]
    pub fn loader_id(self, id: impl Into<String>) -> Self {
        Self { loader: Some(id.into()), ..self }
    }

    /// The backend node ids of its `<iframe>`s. `DOM.describeNode` gives the `frameId` of each.
    pub fn frame_owners(&self) -> Vec<i64> {
        let owners = self.mirror.nodes().filter(|node| node.kind == Kind::Aria(Role::Iframe));
        let mut owners = Vec::from_iter(owners.map(|node| i64::from(node.dom)));
        owners.sort_unstable();
        owners
    }

    /// Puts a frame's tree inside its owner. One that gets none is marked as unreadable.
    pub fn join(&mut self, owner: i64, frame: Self) {
        self.frames.insert(owner, frame);
    }
}

impl fmt::Debug for AxTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AxTree({} nodes)", self.mirror.len())
    }
}
