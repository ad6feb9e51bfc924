//! Views: which part of a page to show, and how much of it.

mod budget;
mod context;
mod filter;

use std::sync::Arc;

use regex_lite::{Regex, RegexBuilder};

use crate::model::search::TextMatcher;
use crate::model::state::States;
use crate::{Error, ErrorKind, Ref, Result, Snapshot, quote};

/// What to show of a page. Settings combine freely, and the default shows everything.
///
/// ```no_run
/// # async fn run(snapshots: axref_snapshot::Snapshotter) -> axref_snapshot::Result<()> {
/// use axref_snapshot::View;
///
/// let view = View::new().interactive(true).selector("main").max_chars(4000);
/// print!("{}", snapshots.capture_view(&view).await?);
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub(crate) scope: Option<Scope>,
    pub(crate) viewport: bool,
    pub(crate) boxes: bool,
    pub(crate) unpruned: bool,
    interactive: bool,
    main_content: bool,
    markdown: bool,
    urls: bool,
    all_refs: bool,
    hides_refs: bool,
    depth: Option<usize>,
    max_chars: Option<usize>,
    from: Option<Ref>,
    pattern: Option<Pattern>,
    max_matches: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scope {
    Ref(Ref),
    Selector(String),
    #[cfg(feature = "client")]
    Element(crate::Element),
}

#[derive(Debug, Clone, PartialEq)]
enum Pattern {
    Text(String),
    Regex(String),
}

impl View {
    /// The whole page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only what can be acted on, with the headings, dialogs and alerts that give it meaning.
    pub fn interactive(mut self, on: bool) -> Self {
        self.interactive = on;
        self
    }

    /// Only what is on screen, with a note of how much lies above and below.
    pub fn viewport(mut self, on: bool) -> Self {
        self.viewport = on;
        self
    }

    /// Only the page's main content: its `main` landmark or its one large article, without banners,
    /// navigation, sidebars and footers.
    pub fn main_content(mut self, on: bool) -> Self {
        self.main_content = on;
        self
    }

    /// Makes the snapshot's text Markdown: headings, lists, tables, code and links, without refs.
    ///
    /// ```no_run
    /// # async fn run(snapshots: axref_snapshot::Snapshotter) -> axref_snapshot::Result<()> {
    /// let view = axref_snapshot::View::new().markdown(true).main_content(true);
    /// print!("{}", snapshots.capture_view(&view).await?);
    /// # Ok(()) }
    /// ```
    pub fn markdown(mut self, on: bool) -> Self {
        self.markdown = on;
        self
    }

    /// Only this node and what is inside it.
    pub fn scope(mut self, reference: Ref) -> Self {
        self.scope = Some(Scope::Ref(reference));
        self
    }

    /// Only the one element that this CSS selector matches, and what is inside it.
    pub fn selector(mut self, css: impl Into<String>) -> Self {
        self.scope = Some(Scope::Selector(css.into()));
        self
    }

    /// Only this element or document, and what is inside it.
    #[cfg(feature = "client")]
    pub fn within(mut self, element: &crate::Element) -> Self {
        self.scope = Some(Scope::Element(element.clone()));
        self
    }

    /// Only this many levels. A node whose children are cut off shows a ref to scope to.
    pub fn depth(mut self, levels: usize) -> Self {
        self.depth = Some(levels.max(1));
        self
    }

    /// Shows every link's address, not only those of nameless links.
    pub fn urls(mut self, on: bool) -> Self {
        self.urls = on;
        self
    }

    /// Shows each element's box, in CSS pixels from the viewport's corner.
    pub fn boxes(mut self, on: bool) -> Self {
        self.boxes = on;
        self
    }

    /// Shows a ref on every node, plain text included.
    pub fn all_refs(mut self, on: bool) -> Self {
        self.all_refs = on;
        self
    }

    /// Whether to show refs at all. Without them, a page gives the same text at every load, as a
    /// golden file needs. The default is `true`.
    pub fn refs(mut self, on: bool) -> Self {
        self.hides_refs = !on;
        self
    }

    /// Keeps every element that Chrome exposes, for tools that judge a page: nameless pictures, empty
    /// headings, wrappers, and text that repeats a name. No control takes a name from a wrapper.
    pub fn unpruned(mut self, on: bool) -> Self {
        self.unpruned = on;
        self
    }

    /// Keeps the text form within this many characters, at least 200. It is cut between nodes,
    /// and ends by saying what is left and where to [read on from](Self::start_at).
    pub fn max_chars(mut self, budget: usize) -> Self {
        self.max_chars = Some(budget);
        self
    }

    /// Starts at this node, under its ancestors, and goes on to the end.
    pub fn start_at(mut self, reference: Ref) -> Self {
        self.from = Some(reference);
        self
    }

    /// Only the nodes that show `text`, in any letter case, with their ancestors and the rest of
    /// their row, list item or definition. It may run through several nodes, as a sentence does
    /// through a link.
    pub fn find(mut self, text: impl Into<String>) -> Self {
        self.pattern = Some(Pattern::Text(text.into()));
        self
    }

    /// Only the nodes whose name, text or whole line matches, with their ancestors.
    pub fn find_regex(mut self, pattern: impl Into<String>) -> Self {
        self.pattern = Some(Pattern::Regex(pattern.into()));
        self
    }

    /// Stops a search after this many matches.
    pub fn max_matches(mut self, count: usize) -> Self {
        self.max_matches = Some(count);
        self
    }

    /// The budget, where the start of the page is enough to fill it.
    pub(crate) fn leading_chars(&self) -> Option<usize> {
        self.max_chars.filter(|_| !self.is_thinned() && self.from.is_none())
    }

    fn is_thinned(&self) -> bool {
        self.interactive || self.main_content || self.depth.is_some() || self.pattern.is_some()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.max_chars.is_some_and(|budget| budget < budget::MIN_CHARS) {
            let message = format!("a budget must be at least {} characters", budget::MIN_CHARS);
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        self.matcher().map(drop)
    }

    fn matcher(&self) -> Result<Option<filter::Matcher>> {
        Ok(match &self.pattern {
            None => None,
            Some(Pattern::Text(text)) => Some(filter::Matcher::Text(TextMatcher::part(text))),
            Some(Pattern::Regex(pattern)) => Some(filter::Matcher::Regex(compile(pattern)?)),
        })
    }

    /// Applies what needs no page. `unread_chars` is how much text follows that was not fetched.
    pub(crate) fn apply(&self, snapshot: &Snapshot, unread_chars: usize) -> Result<Snapshot> {
        if !(self.is_thinned()
            || self.markdown
            || self.urls
            || self.all_refs
            || self.hides_refs
            || self.from.is_some()
            || self.max_chars.is_some())
        {
            return Ok(snapshot.clone());
        }
        let mut tree = snapshot.tree.with_lines(snapshot.lines().to_vec());
        for line in &mut tree.lines {
            line.states.add_if(self.urls, States::SHOW_URL);
            line.states.add_if(self.all_refs, States::SHOW_REF);
        }
        tree.is_markdown |= self.markdown;
        if self.main_content {
            filter::main_content(&mut tree);
        }
        if self.interactive {
            filter::interactive(&mut tree);
        }
        if let Some(matcher) = self.matcher()? {
            filter::find(&mut tree, &matcher, self.max_matches.unwrap_or(usize::MAX));
        }
        if let Some(levels) = self.depth {
            filter::depth(&mut tree, levels);
        }
        let context = self.from.map(|start| filter::from(&mut tree, start)).transpose()?;
        for line in tree.lines.iter_mut().filter(|_| self.hides_refs) {
            line.states = line.states.without(States::SHOW_REF);
        }
        if let Some(budget) = self.max_chars {
            budget::cut(&mut tree, budget, context.unwrap_or(0), unread_chars);
        }
        Ok(Snapshot { tree: Arc::new(tree), ..*snapshot })
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).size_limit(1 << 20).build().map_err(|error| {
        Error::new(
            ErrorKind::InvalidInput,
            format!("{} is not a valid regex: {error}", quote(pattern)),
        )
    })
}

impl Snapshot {
    /// Narrows this snapshot, without the browser. A view that needs the page (`viewport`, `boxes`,
    /// `selector`, `within`, `unpruned`) is an error here: pass it to
    /// [`capture_view`](crate::Snapshotter::capture_view).
    pub fn view(&self, view: &View) -> Result<Self> {
        view.validate()?;
        match (&view.scope, view.viewport || view.boxes || view.unpruned) {
            (None, false) => view.apply(self, 0),
            (Some(Scope::Ref(reference)), false) => {
                let tree = Arc::new(filter::scope(&self.tree, *reference)?);
                view.apply(&Self { tree, ..*self }, 0)
            }
            _ => {
                let message = "this view needs the page; pass it to Snapshotter::capture_view";
                Err(Error::new(ErrorKind::InvalidInput, message))
            }
        }
    }
}
