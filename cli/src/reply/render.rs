//! A tool's report as it is shown: masked, in text and in JSON.

use std::fmt;

use axref_page::internal::{Redact, Redactor};
use axref_page::{Dialog, Location, Snapshot, View};
use serde_json::{Value, json};

use super::answer::{self, Rendered, map_strings, mask_snapshot, mask_title_or_url};
use super::escape::inline;
use super::events::{events_of, note_lines};
use super::report::{Report, Tree};
use crate::{Error, Image, Result};

const SECTIONS: [&str; 6] = ["Error", "Result", "Page", "Events", "Modal state", "Snapshot"];
const MAX_URL_CHARS: usize = 500;
const MAX_TITLE_CHARS: usize = 300;

/// A tool's answer. It displays as MCP clients see it, in `###` sections.
#[derive(Default)]
pub struct Reply {
    error: Option<Error>,
    answer: Option<Rendered>,
    location: Option<Location>,
    outcome: Value,
    dialog: Option<Dialog>,
    awaits_files: bool,
    notes: Vec<String>,
    /// The outcome in words.
    events: Vec<String>,
    tree: Option<Tree>,
    image: Option<Image>,
}

impl Reply {
    /// The only way from a report to a reply, so that nothing is shown unmasked.
    pub(crate) fn new(report: Report, redactor: &Redactor) -> Self {
        let Report {
            error,
            answer,
            mut location,
            mut outcome,
            mut dialog,
            awaits_files,
            notes,
            tree,
            image,
            destination: _,
        } = report;
        outcome.redact(redactor);
        if let Some(location) = &mut location {
            location.url = redactor.url(&location.url);
            location.title = mask_title_or_url(&location.title, redactor);
        }
        if let Some(dialog) = &mut dialog {
            dialog.message = redactor.prose(&dialog.message);
            dialog.default_text = redactor.prose(&dialog.default_text);
        }
        let mask_error = |error: Error| {
            let message = redactor.message(&error.to_string());
            error.reworded(message)
        };
        Self {
            error: error.map(mask_error),
            answer: answer.map(|answer| answer::render(answer, redactor)),
            events: outcome.iter().flat_map(events_of).collect(),
            outcome: map_strings(json!(outcome), &|text| mask_title_or_url(text, redactor)),
            notes: notes.into_iter().flat_map(|note| note_lines(note, redactor)).collect(),
            tree: tree.map(|tree| mask_tree(tree, redactor)),
            location,
            dialog,
            awaits_files,
            image,
        }
    }

    /// Why the tool failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The screenshot, if the tool took one.
    pub fn image(&self) -> Option<&Image> {
        self.image.as_ref()
    }

    /// The reply as `axref --json` prints it.
    pub fn to_json(&self) -> Value {
        let mut json = json!({ "ok": self.error.is_none() });
        let mut add = |name: &str, value: Value| {
            if !value.is_null() {
                json[name] = value;
            }
        };
        add("error", json!(self.error));
        add("page", json!(self.location));
        add("dialog", json!(self.dialog));
        add("outcome", self.outcome.clone());
        add("notes", json!(Some(&self.notes).filter(|notes| !notes.is_empty())));
        match &self.tree {
            Some(Tree::Page(snapshot)) => add("snapshot", json!(snapshot)),
            Some(Tree::Changes(diff)) => add("diff", json!(diff)),
            None => {}
        }
        if let Some(answer) = &self.answer {
            json["result"] = answer.data.clone();
            if answer.dropped > 0 {
                json["dropped"] = answer.dropped.into();
            }
        }
        json
    }

    pub(crate) fn into_result(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }

    /// For words of ours alone, which need no masking.
    pub(crate) fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Cuts its answer, its diff or its error to `room` characters. `save` keeps the whole, and says where.
    pub(crate) fn cut(&mut self, room: usize, save: impl Fn(&str) -> Option<String>) {
        let mut cut = |text: &str| {
            let (end, _) = text.char_indices().nth(room)?;
            let end = text[..end].rfind('\n').filter(|line_end| *line_end > end / 2).unwrap_or(end);
            let [shown, all] = [&text[..end], text].map(|part| part.chars().count());
            let place =
                save(text).map(|place| format!(", or read the whole. {}", place.trim_end()));
            self.notes.push(format!(
                "This is only {shown} of {all} characters. To read on, narrow the call{}",
                place.unwrap_or_default()
            ));
            let fence = text.lines().next().filter(|line| line.starts_with("```"));
            Some(format!(
                "{}\n…{}",
                &text[..end],
                fence.map(|it| format!("\n{it}")).unwrap_or_default()
            ))
        };
        if let Some(answer) = &mut self.answer
            && let Some(part) = cut(&answer.text)
        {
            answer.text = part;
        }
        if let Some(dialog) = &mut self.dialog
            && let Some((end, _)) = dialog.message.char_indices().nth(room / 8)
        {
            dialog.message.replace_range(end.., "…");
        }
        if let Some(error) = self.error.take() {
            self.error =
                Some(cut(&error.to_string()).map_or(error.clone(), |part| error.reworded(part)));
        }
        match &mut self.tree {
            Some(Tree::Changes(diff)) if cut(&diff.to_string()).is_some() => {
                *diff = diff.part(room).shown
            }
            Some(Tree::Page(page))
                if !page.is_markdown() && page.text().chars().nth(room).is_some() =>
            {
                *page = page.view(&View::new().max_chars(room)).unwrap_or_else(|_| page.clone());
            }
            _ => {}
        }
    }

    pub(crate) fn is_blocked_by_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub(crate) fn snapshot(&self) -> Option<&Snapshot> {
        match &self.tree {
            Some(Tree::Page(snapshot)) => Some(snapshot),
            _ => None,
        }
    }

    pub(crate) fn has_diff(&self) -> bool {
        matches!(self.tree, Some(Tree::Changes(_)))
    }

    /// Shows only a view of its snapshot.
    pub(crate) fn narrow(&mut self, view: &View) -> Result<()> {
        if let Some(Tree::Page(snapshot)) = &mut self.tree {
            *snapshot = snapshot.view(view)?;
        }
        Ok(())
    }

    /// What was asked for, without the lines around it.
    pub(crate) fn main_text(&self) -> String {
        let answer = self.answer.iter().map(|answer| format!("{}\n", answer.text));
        answer.chain(self.tree.iter().map(tree_text)).collect()
    }

    pub(crate) fn into_file_contents(self) -> String {
        let answer = self.answer.map(|answer| answer.verbatim.unwrap_or(answer.text));
        self.tree.as_ref().map(tree_text).or(answer).unwrap_or_default()
    }

    pub(crate) fn page_lines(&self) -> Vec<String> {
        let Some(Location { url, title, status, failure, .. }) = &self.location else {
            return Vec::new();
        };
        let mut url = url.clone();
        if let Some((cut, _)) = url.char_indices().nth(MAX_URL_CHARS) {
            url.replace_range(cut.., "…");
        }
        let mut lines = vec![format!("Page URL: {}", inline(&url))];
        if !title.is_empty() {
            let title: String = title.chars().take(MAX_TITLE_CHARS).collect();
            lines.push(format!("Page Title: {}", inline(&title)));
        }
        if let Some(status @ 400..) = status {
            lines.push(format!("HTTP status: {status}"));
        }
        lines.extend(failure.iter().map(|failure| format!("Failed to load: {failure}")));
        lines
    }

    pub(crate) fn event_lines(&self) -> Vec<String> {
        [&self.notes[..], &self.events[..]].concat()
    }

    /// `[dialog, upload]` name the commands that answer each.
    pub(crate) fn modal_lines(&self, [dialog, upload]: [&str; 2]) -> Vec<String> {
        let open =
            self.dialog.iter().map(|open| format!("A {open} is open; answer it with {dialog}"));
        open.chain(
            self.awaits_files.then(|| format!("A file chooser is open; answer it with {upload}")),
        )
        .collect()
    }

    pub(crate) fn sections(&self, with_tree: bool) -> String {
        self.sections_with(self.answer.as_ref(), self.tree.as_ref().filter(|_| with_tree))
    }

    pub(crate) fn without_answer(&self) -> String {
        self.sections_with(None, self.tree.as_ref())
    }

    fn sections_with(&self, answer: Option<&Rendered>, tree: Option<&Tree>) -> String {
        let list = |lines: Vec<String>| {
            lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
        };
        let bodies = [
            self.error.as_ref().map(Error::to_string).unwrap_or_default(),
            answer.map(|answer| answer.text.clone()).unwrap_or_default(),
            list(self.page_lines()),
            list(self.event_lines()),
            list(self.modal_lines(["browser_handle_dialog", "browser_file_upload"])),
            tree.map(fenced).unwrap_or_default(),
        ];
        let shown = SECTIONS.iter().zip(bodies).filter(|(_, body)| !body.is_empty());
        shown.map(|(title, body)| format!("### {title}\n{body}")).collect::<Vec<_>>().join("\n")
    }
}

fn mask_tree(tree: Tree, redactor: &Redactor) -> Tree {
    match tree {
        Tree::Page(snapshot) => Tree::Page(mask_snapshot(snapshot, redactor)),
        Tree::Changes(diff) => {
            Tree::Changes(diff.map_snapshots(&|one| mask_snapshot(one, redactor)))
        }
    }
}

fn fenced(tree: &Tree) -> String {
    let text = tree_text(tree);
    if !matches!(tree, Tree::Page(snapshot) if snapshot.is_markdown()) {
        return format!("```yaml\n{text}```");
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    // A space before a page's heading keeps it from passing for a section of the reply.
    let indent = |line: &str| {
        let title = line.strip_prefix("### ").map(str::trim_end);
        if title.is_some_and(|title| SECTIONS.contains(&title)) { " " } else { "" }
    };
    let text: String = text.split_inclusive('\n').flat_map(|line| [indent(line), line]).collect();
    format!("{fence}markdown\n{text}{fence}")
}

fn tree_text(tree: &Tree) -> String {
    match tree {
        Tree::Page(snapshot) if snapshot.text().is_empty() && snapshot.is_markdown() => {
            "<!-- the page is empty -->\n".to_owned()
        }
        Tree::Page(snapshot) if snapshot.text().is_empty() => "# the page is empty\n".to_owned(),
        Tree::Page(snapshot) => snapshot.text().to_owned(),
        Tree::Changes(diff) if diff.is_empty() => "# no change\n".to_owned(),
        Tree::Changes(diff) => format!("# only what changed; other refs still hold\n{diff}"),
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sections(true))
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reply").field(&self.to_string()).finish()
    }
}
