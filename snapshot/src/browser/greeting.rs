//! What a document says of itself before any script is installed, which decides how it is first read.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::remote_value::{self, NodeInfo};
use crate::cdp::runtime::RemoteObject;
use crate::model::Id;
use crate::{Error, Result};

/// It errs towards a long text, which `dom/row.rs` defines. The array becomes the world's holder.
/// `Promise.try` came with the oldest Chromium that we support.
pub(super) const GREETING: &str = r#"{
if (!Promise.try) throw "too old";
const frames = [...document.getElementsByTagName("iframe")].filter((frame) => frame.checkVisibility());
[JSON.stringify({ result: {
elements: document.getElementsByTagName("*").length,
mayHaveLongText: [...document.getElementsByTagName("textarea")].some((area) => area.textLength > 50000) ||
  new XPathEvaluator().evaluate("/descendant::text()[not(parent::script or parent::style)][string-length() > 50000]", document, null, 3).booleanValue,
areNear: frames.map((frame) => !frame.hasAttribute("sandbox") && (!frame.src || frame.src.startsWith(`${origin}/`)))
} }), document, ...frames] }"#;

/// A size that was measured this recently spares a first read a round trip.
const SIZE_HOLDS_FOR: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Size {
    elements: usize,
    may_have_long_text: bool,
    are_near: Vec<bool>,
}

/// A frame that is drawn.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) owner: Id,
    pub(crate) id: String,
    /// Its address suggests that it is in its parent's process.
    pub(crate) is_near: bool,
}

pub(crate) struct Greeting {
    size: Size,
    at: Instant,
    pub(crate) document: Id,
    pub(crate) loader: String,
    pub(crate) frames: Vec<Frame>,
}

impl Greeting {
    pub(super) fn decode(array: RemoteObject) -> Result<Self> {
        let (size, nodes): (Size, _) = remote_value::decode_with_node_infos(array)?;
        let mut nodes = nodes.into_iter();
        let document = nodes.next().ok_or_else(Error::navigated)?;
        let frame = |(node, is_near): (NodeInfo, &bool)| {
            Some(Frame { owner: node.backend_node_id, id: node.frame_id?, is_near: *is_near })
        };
        Ok(Self {
            frames: nodes.zip(&size.are_near).filter_map(frame).collect(),
            size,
            at: Instant::now(),
            document: document.backend_node_id,
            loader: document.loader_id,
        })
    }

    /// How many elements there are, if the whole tree can be asked for with no closer look.
    pub(crate) fn plain_size(&self) -> Option<usize> {
        let holds = !self.size.may_have_long_text && self.at.elapsed() < SIZE_HOLDS_FOR;
        holds.then_some(self.size.elements)
    }
}
