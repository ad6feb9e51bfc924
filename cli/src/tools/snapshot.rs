//! Tools that take and search snapshots.

use axref_page::{Contents, Node, Ref, Role, Snapshot, State, View};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::pdf;
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Note, Report, Tree};
use crate::session::Context;
use crate::{Error, Result};

/// Read the page as a tree of roles, names and refs. Act on the refs. Options narrow it, and combine.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct TakeSnapshot {
    /// A ref or selector: only this part
    pub(crate) target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Only what can be acted on
    #[serde(default)]
    interactive: bool,
    /// Only what is on screen
    #[serde(default)]
    viewport: bool,
    /// As Markdown without refs, for reading
    #[serde(default)]
    markdown: bool,
    /// Only the main content, without navigation, sidebars and footers
    #[serde(default)]
    main: bool,
    /// Only this many levels
    depth: Option<Count>,
    /// At most this many characters; the end says where to read on from
    max_chars: Option<Count>,
    /// The ref, or a PDF's page, to read on from
    from: Option<String>,
    /// Only lines with this text, or matching this /regex/
    find: Option<String>,
    /// Show link addresses
    #[serde(default)]
    urls: bool,
    /// Show [box=x,y,width,height] in viewport pixels
    #[serde(default)]
    boxes: bool,
    /// Instead, all the text or rows of a [partial] target: an editor, terminal, grid or list
    #[serde(default)]
    all: bool,
    /// Only what changed since the last snapshot with these options
    #[serde(default)]
    pub(crate) diff: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for TakeSnapshot {
    const INFO: Info = Info::new("snapshot", "snapshot -i", &[]).read_only();

    async fn run(mut self, context: &mut Context) -> Result<Report> {
        self.boxes |= context.settings().replies.snapshot_boxes.is_on() && !self.markdown;
        let page = context.page().await?;
        if self.all {
            let missing = || Error::invalid("all needs a target: the editor, grid or list");
            let contents = page.read_all(self.target.as_ref().ok_or_else(missing)?).await?;
            return Ok(Report::from(Answer::Contents(contents)).save_if_named(self.filename));
        }
        let mut view = self.view()?;
        let key = format!("{view:?} {:?}", self.target);
        if let Some(target) = &self.target {
            view = view.within(&page.locate(target).await?);
        }
        let needs_the_page =
            self.target.is_some() || self.viewport || self.boxes || self.max_chars.is_some();
        let is_filtered = self.interactive
            || self.markdown
            || self.main
            || self.depth.is_some_and(|levels| levels.0 > 0)
            || self.from.is_some()
            || self.find.is_some();
        let read = async |view: &View| -> Result<Snapshot> {
            Ok(if needs_the_page {
                page.snapshot_view(view).await?
            } else if is_filtered {
                page.snapshot_view(&View::new()).await?.view(view)?
            } else {
                page.snapshot().await?.view(view)?
            })
        };
        let snapshot = read(&view).await?;
        let room = context.room_in_reply().filter(|_| self.filename.is_none());
        if let Some(pages) = pdf::pages(context, &page, &snapshot).await? {
            let wanted = self.find.as_deref().map(pattern_for).transpose()?;
            let room = room.into_iter().chain(self.max_chars.map(|it| it.0)).min();
            let first = self.page_number().unwrap_or(1);
            return Ok(
                pdf_report(&pages, first, wanted.as_ref(), room).save_if_named(self.filename)
            );
        }
        if self.page_number().is_some() {
            return Err(Error::invalid("from takes a ref such as e12, and a number only in a PDF"));
        }
        let earlier = context
            .tabs()
            .await?
            .current()
            .and_then(|tab| tab.shown.replace((key.clone(), snapshot.clone())));
        let location = match page.location_of(&snapshot).filter(|_| self.target.is_none()) {
            None => page.location().await.ok(),
            known => known,
        };
        let tree = match earlier.filter(|(earlier, _)| self.diff && *earlier == key) {
            Some((_, earlier)) => Tree::Changes(snapshot.diff(&earlier)),
            None => match room.filter(|room| snapshot.text().chars().count() > *room) {
                Some(room) => Tree::Page(read(&view.max_chars(room)).await?),
                None => Tree::Page(snapshot),
            },
        };
        Ok(Report { location, tree: Some(tree), ..Report::default() }.save_if_named(self.filename))
    }
}

impl TakeSnapshot {
    fn page_number(&self) -> Option<usize> {
        self.from.as_ref()?.trim().parse().ok()
    }

    /// The view, all but its scope.
    pub(crate) fn view(&self) -> Result<View> {
        let mut view = View::new()
            .interactive(self.interactive)
            .viewport(self.viewport)
            .markdown(self.markdown)
            .main_content(self.main)
            .urls(self.urls)
            .boxes(self.boxes);
        if let Some(Count(levels @ 1..)) = self.depth {
            view = view.depth(levels);
        }
        if let Some(Count(budget)) = self.max_chars {
            view = view.max_chars(budget);
        }
        if let Some(start) = self.from.as_ref().filter(|_| self.page_number().is_none()) {
            view = view.start_at(start.parse::<Ref>()?);
        }
        Ok(match self.find.as_deref().map(|text| (text, slashed(text))) {
            Some((_, Some(regex))) => view.find_regex(regex),
            Some((text, None)) => view.find(text),
            None => view,
        })
    }
}

/// For a text in any letter case, or a `/regex/`.
fn pattern_for(text: &str) -> Result<Regex> {
    let pattern =
        slashed(text).unwrap_or_else(|| format!("(?i){}", regex_lite::escape(text.trim())));
    Regex::new(&pattern).map_err(Error::invalid)
}

fn pdf_report(
    pages: &[String],
    first: usize,
    wanted: Option<&Regex>,
    room: Option<usize>,
) -> Report {
    // The fence and the last line need some of the room.
    let room = room.map_or(usize::MAX, |room| room.saturating_sub(50));
    Answer::Contents(Contents::Text(pdf::text_of(pages, first, wanted, room))).into()
}

/// `/error/i` as a pattern with its flags inside.
pub(super) fn slashed(text: &str) -> Option<String> {
    let (pattern, flags) = text.trim().strip_prefix('/')?.rsplit_once('/')?;
    let is_regex = !pattern.is_empty() && flags.chars().all(|flag| "gimsuy".contains(flag));
    is_regex.then(|| format!("(?{}:{pattern})", flags.replace(['g', 'u', 'y'], "")))
}

/// Search the page, and get the matching lines with their rows and refs. Cheaper than a snapshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Find {
    /// Text, in any letter case
    text: Option<String>,
    /// A regex instead, bare or as /pattern/i
    regex: Option<String>,
    /// At most this many matches
    max_results: Option<Count>,
    /// If nothing matches, scroll through the [partial] lists to the first match
    #[serde(default)]
    scroll: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for Find {
    const INFO: Info = Info::new("find", "find 'Add to basket'", &["text"]).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let words = self
            .text
            .clone()
            .or(self.regex.as_ref().map(|it| format!("/{}/", slashed(it).as_ref().unwrap_or(it))));
        let view = match (self.text, self.regex) {
            (Some(text), None) => View::new().find(text),
            (None, Some(regex)) => View::new().find_regex(slashed(&regex).unwrap_or(regex)),
            _ => return Err(Error::invalid("give either text or regex")),
        };
        let view = view.max_matches(self.max_results.map_or(usize::MAX, |count| count.0));
        let page = context.page().await?;
        let whole = page.snapshot_view(&View::new()).await?;
        if let Some(pages) = pdf::pages(context, &page, &whole).await? {
            let wanted = words.as_deref().map(pattern_for).transpose()?;
            return Ok(pdf_report(&pages, 1, wanted.as_ref(), None).save_if_named(self.filename));
        }
        let mut found = whole.view(&view)?;
        let is_partial = |node: &Node<'_>| node.is(State::Partial);
        let is_outermost = |node: &Node<'_>| {
            std::iter::successors(node.parent(), |it| it.parent()).all(|it| !is_partial(&it))
        };
        let partial = Vec::from_iter(whole.nodes().filter(is_partial).filter(is_outermost));
        let (texts, lists): (Vec<_>, Vec<_>) = partial.into_iter().partition(|node| {
            node.role() == Role::Textbox
                || node.children().any(|it| it.role() == Role::Textbox && is_partial(&it))
        });
        if found.nodes().next().is_none() {
            if !lists.is_empty() && !self.scroll {
                context.notes.push(Note::Text("To search the other rows, give scroll".to_owned()));
            }
            if !texts.is_empty() {
                context
                    .notes
                    .push(Note::Text("A snapshot with all gives the whole of a text".to_owned()));
            }
            for (at, list) in lists.iter().enumerate().filter(|_| self.scroll) {
                let searched = page.scroll_to_match(*list, &view).await.map_err(|error| {
                    let message = format!("in {list}, {error}");
                    Error::from(error).reworded(message)
                });
                if searched? {
                    found = page.snapshot_view(&View::new()).await?.view(&view)?;
                    break;
                } else if at + 1 == lists.len() && texts.is_empty() {
                    return Ok(Report::message("Nothing matches, in any row"));
                }
            }
        }
        Ok(Report::from(Answer::Matches(found)).save_if_named(self.filename))
    }
}
