use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::escape::normalize;
use super::line::Line;
use super::{markdown, render, search};
use crate::{Error, ErrorKind, Node, Ref, Result, Role, quote};

const MAX_MATCHES_LISTED: usize = 8;

pub(crate) type TextMap<'a> = &'a dyn Fn(&str) -> String;

/// A page at one moment, as an immutable tree. Cloning is cheap.
///
/// It displays as the text form, and serializes as the JSON form, from which it can be read back.
/// The refs of one that was read back are stale on every page.
///
/// Two are equal when their addresses, titles, nodes and text forms are. To leave the refs out of
/// that, use [`View::refs`](crate::View::refs) or [`diff_content`](Self::diff_content).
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
    pub(crate) is_markdown: bool,
    pub(crate) text: OnceLock<String>,
    /// The page as it was last seen, if this is a modal that has hidden it since.
    pub(crate) behind: Option<Arc<Tree>>,
    /// Whether it has had such a page put back in it.
    pub(crate) is_uncovered: bool,
}

impl Tree {
    /// A tree of the same page with other lines.
    pub(crate) fn with_lines(&self, lines: Vec<Line>) -> Self {
        Self {
            url: self.url.clone(),
            title: self.title.clone(),
            notes: self.notes.clone(),
            is_markdown: self.is_markdown,
            lines,
            ..Self::default()
        }
    }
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

    /// Whether a [view](crate::View::markdown) has made its text Markdown.
    pub fn is_markdown(&self) -> bool {
        self.tree.is_markdown
    }

    /// The text form, or Markdown if the view asked for that. It is rendered once, on first use.
    pub fn text(&self) -> &str {
        self.tree.text.get_or_init(|| {
            if self.is_markdown() {
                return markdown::render(self.lines(), &self.tree.notes);
            }
            let mut out = String::with_capacity(self.lines().len() * 48);
            render::push_lines(&mut out, self.lines(), 0);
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
        let matcher = search::TextMatcher::exact(name);
        let is_wanted = |node: &Node<'_>| node.role() == role && matcher.matches(node.label());
        let found: Vec<_> = self.nodes().filter(is_wanted).collect();
        let wanted = || format!("{role} {}", quote(&normalize(name)));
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

    /// Whether the page shows this text, in any letter case. It may run through several nodes, as
    /// a sentence does through a link. What is [unseen](crate::State::Unseen) does not count.
    /// [`View::find`](crate::View::find) shows where.
    pub fn contains_text(&self, text: &str) -> bool {
        search::shows_text(self.lines(), &search::TextMatcher::part(text))
    }

    /// The same tree with each text from the page passed through `change`, but each address through
    /// `change_address`.
    #[doc(hidden)]
    pub fn map_text(&self, change: TextMap<'_>, change_address: TextMap<'_>) -> Self {
        let mut tree = self.tree.with_lines(self.lines().to_vec());
        tree.next = self.tree.next;
        tree.is_uncovered = self.tree.is_uncovered;
        tree.url = change_address(&tree.url);
        tree.title = change(&tree.title);
        for line in &mut tree.lines {
            let url = line.url.take().map(|url| change_address(&url).into());
            let mut is_changed = false;
            for text in line.texts_mut() {
                let changed = change(text);
                is_changed |= changed != **text;
                *text = changed.into();
            }
            if is_changed {
                line.forget_inline_code();
            }
            line.url = url;
            line.binding.take_if(|it| it.beside().is_some_and(|it| change(&it.text) != *it.text));
            line.hint.take_if(|hint| change(hint) != **hint);
        }
        Self { tree: Arc::new(tree), ..*self }
    }

    pub(crate) fn lines(&self) -> &[Line] {
        &self.tree.lines
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Line, &Line)| {
            a.has_content_of(b) && (a.depth, &a.url, a.details()) == (b.depth, &b.url, b.details())
        };
        (self.url(), self.title(), self.text()) == (other.url(), other.title(), other.text())
            && self.lines().len() == other.lines().len()
            && self.lines().iter().zip(other.lines()).all(is_same)
    }
}

impl Eq for Snapshot {}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = self.title();
        let nodes = self.lines().len();
        write!(f, "Snapshot({title:?}, {nodes} nodes, {:?})", self.source)
    }
}
