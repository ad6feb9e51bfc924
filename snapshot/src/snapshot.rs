use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axref_client::Payload;

use crate::ax::{Mirror, Nodes};
use crate::node::Line;
use crate::refs::RefTable;
use crate::{Error, ErrorKind, Node, Ref, RefSource, Result, Role, build, quote, text};

const MAX_MATCHES_LISTED: usize = 8;

/// A page at one moment, as an immutable tree. Cloning is cheap.
///
/// It displays as the text form, and serializes as the JSON form.
///
/// ```
/// use axref_snapshot::{Role, Snapshot};
///
/// let saved = r#"{"id": 1, "result": {"nodes": [
///     {"nodeId": "1", "role": {"value": "RootWebArea"}, "childIds": ["2"]},
///     {"nodeId": "2", "role": {"value": "button"}, "name": {"value": "Save"}}
/// ]}}"#;
/// let snapshot = Snapshot::from_reply(saved)?;
/// assert_eq!(snapshot.text(), "- button \"Save\" [ref=e1]\n");
/// assert_eq!(snapshot.find(Role::Button, "Save")?.reference().to_string(), "e1");
/// # Ok::<(), axref_snapshot::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) tree: Arc<Tree>,
    pub(crate) source: Source,
    pub(crate) timing: Timing,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) lines: Vec<Line>,
    /// What a view left out. The text form ends with these, as comments.
    pub(crate) notes: Vec<String>,
    pub(crate) next: Option<Ref>,
    pub(crate) text: OnceLock<String>,
}

/// How a snapshot was made. Every way gives the same tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// Chrome sent its whole accessibility tree, for at least one frame.
    Full,
    /// Only what had changed was fetched.
    Live,
    /// Only what the view shows was fetched.
    Partial,
}

impl Source {
    /// `full`, `live` or `partial`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Live => "live",
            Self::Partial => "partial",
        }
    }
}

/// Where a capture's time went. What `decode` and `build` leave of `total` was spent in Chrome.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Timing {
    /// From the call to its return.
    pub total: Duration,
    /// Decoding whole accessibility trees.
    pub decode: Duration,
    /// Turning them into the snapshot's tree.
    pub build: Duration,
}

impl Snapshot {
    /// Builds a snapshot from a saved reply to `Accessibility.getFullAXTree`, with no browser.
    ///
    /// It lacks what only a page can tell: frames, and clickables without a role.
    pub fn from_reply(message: impl Into<Vec<u8>>) -> Result<Self> {
        let start = Instant::now();
        let mirror = Mirror::new(Payload::from_json(message).decode::<Nodes>()?.nodes);
        let decode = start.elapsed();
        let tree = build::tree(&mirror, &[], None, 0, &mut RefTable::new(0, &RefSource::new()));
        let total = start.elapsed();
        let timing = Timing { total, decode, build: total - decode };
        Ok(Self { tree: Arc::new(tree), source: Source::Full, timing })
    }

    /// The page's address.
    pub fn url(&self) -> &str {
        &self.tree.url
    }

    /// The page's title.
    pub fn title(&self) -> &str {
        &self.tree.title
    }

    /// Which path made this snapshot.
    pub fn source(&self) -> Source {
        self.source
    }

    /// Where the capture's time went.
    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// Where to [read on from](crate::View::start_at), when a budget cut this snapshot short.
    pub fn next(&self) -> Option<Ref> {
        self.tree.next
    }

    /// The text form. It is rendered once, on first use.
    pub fn text(&self) -> &str {
        self.tree.text.get_or_init(|| {
            let mut out = String::with_capacity(self.lines().len() * 48);
            text::push_lines(&mut out, self.lines(), 0);
            out.extend(self.tree.notes.iter().flat_map(|note| ["# ", note, "\n"]));
            out
        })
    }

    /// Every node, in reading order.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.lines().len()).map(|index| Node::new(self.lines(), index))
    }

    /// The nodes at the top level.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(|node| node.depth() == 0)
    }

    /// The node with this ref.
    pub fn get(&self, reference: Ref) -> Option<Node<'_>> {
        self.nodes().find(|node| reference.means(node.reference()))
    }

    /// The one node with this role and exactly this [label](Node::label), stray spaces aside. None
    /// is an error, and so are several. For anything looser, filter [`nodes`](Self::nodes).
    pub fn find(&self, role: Role, name: &str) -> Result<Node<'_>> {
        let name = text::normalize(name);
        let found: Vec<_> =
            self.nodes().filter(|node| node.role() == role && node.label() == name).collect();
        let wanted = || format!("{role} {}", quote(&name));
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::new(ErrorKind::NotFound, format!("the snapshot has no {}", wanted()))),
            _ => {
                let refs = found.iter().take(MAX_MATCHES_LISTED).map(|n| n.reference().to_string());
                let refs = refs.collect::<Vec<_>>().join(", ");
                let message = format!("{} nodes are {}: {refs}", found.len(), wanted());
                Err(Error::new(ErrorKind::Ambiguous, message))
            }
        }
    }

    pub(crate) fn lines(&self) -> &[Line] {
        &self.tree.lines
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, nodes) = (self.title(), self.lines().len());
        write!(f, "Snapshot({title:?}, {nodes} nodes, {:?})", self.source)
    }
}
