//! What a tool answers, and its text and JSON forms.

use std::fmt;

use axref_page::snapshot::{Diff, quote};
use axref_page::{Dialog, Location, Outcome, Snapshot};
use serde_json::{Value, json};

use crate::Error;
use crate::toolbox::Secrets;

/// A tool's answer. It displays as MCP clients see it, in `###` sections.
#[derive(Default)]
pub struct Reply {
    pub(crate) error: Option<Error>,
    pub(crate) result: Option<Answer>,
    pub(crate) location: Option<Location>,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) awaits_files: bool,
    pub(crate) notes: Vec<String>,
    pub(crate) tree: Option<Tree>,
    pub(crate) image: Option<Image>,
    pub(crate) secrets: Secrets,
}

/// A screenshot.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Such as `image/png`.
    pub mime_type: String,
    /// The encoded image, in base64.
    pub base64: String,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) text: String,
    data: Value,
}

#[derive(Debug)]
pub(crate) enum Tree {
    Page(Snapshot),
    Changes(Diff),
}

/// Untrusted text on one line of ours: as it is where that is safe, and else quoted.
pub(crate) fn inline(text: &str) -> String {
    let quoted = quote(text);
    let needs_quotes = quoted.replace("\\\"", "\"").replace("\\\\", "\\").len() > text.len() + 2;
    if needs_quotes || text.starts_with(['#', '-', '`']) { quoted } else { text.to_owned() }
}

/// JSON on one line. serde leaves a few characters bare that a terminal would act on.
pub(crate) fn json_text(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    let is_active = |c: char| c.is_control() || ('\u{2028}'..='\u{202e}').contains(&c);
    if !text.contains(is_active) {
        return text;
    }
    text.chars()
        .map(|c| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() })
        .collect()
}

impl Tree {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Page(snapshot) if snapshot.text().is_empty() => {
                "# the page is empty\n".to_owned()
            }
            Self::Page(snapshot) => snapshot.text().to_owned(),
            Self::Changes(diff) if diff.is_empty() => "# no change\n".to_owned(),
            Self::Changes(diff) => format!("# only what changed; other refs still hold\n{diff}"),
        }
    }
}

impl Reply {
    pub(crate) fn said(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::listing(text.clone().into(), text)
    }

    pub(crate) fn value(data: Value) -> Self {
        Self::listing(data.clone(), json_text(&data))
    }

    pub(crate) fn listing(data: Value, text: String) -> Self {
        Self { result: Some(Answer { text, data }), ..Self::default() }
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
        add("outcome", json!(self.outcome));
        add("notes", json!(Some(&self.notes).filter(|notes| !notes.is_empty())));
        match &self.tree {
            Some(Tree::Page(snapshot)) => add("snapshot", json!(snapshot)),
            Some(Tree::Changes(diff)) => add("diff", json!(diff)),
            None => {}
        }
        self.result.iter().for_each(|answer| json["result"] = answer.data.clone());
        self.secrets.hide_in_json(json)
    }

    pub(crate) fn page_lines(&self) -> Vec<String> {
        let Some(Location { url, title, status, failure, .. }) = &self.location else {
            return Vec::new();
        };
        let url = if url.len() > 500 {
            url.chars().take(500).chain(['…']).collect()
        } else {
            url.clone()
        };
        let mut lines = vec![format!("Page URL: {}", inline(&url))];
        lines.extend((!title.is_empty()).then(|| {
            format!("Page Title: {}", inline(&title.chars().take(300).collect::<String>()))
        }));
        lines.extend(
            status.filter(|status| *status >= 400).map(|status| format!("HTTP status: {status}")),
        );
        lines.extend(failure.iter().map(|failure| format!("Failed to load: {failure}")));
        lines
    }

    pub(crate) fn event_lines(&self) -> Vec<String> {
        let mut lines = self.notes.clone();
        if let Some(outcome) = &self.outcome {
            lines.extend(outcome.navigation.is_some().then(|| match outcome.new_document {
                true => "Went to a new page; earlier refs no longer work".to_owned(),
                false => "The address changed".to_owned(),
            }));
            lines.extend(
                outcome
                    .downloads
                    .iter()
                    .map(|file| format!("Began to download {}", quote(&file.file_name))),
            );
            lines.extend(outcome.still_loading.then(|| "The page is still loading".to_owned()));
        }
        lines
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
        let list = |lines: Vec<String>| {
            lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
        };
        let tree = self.tree.as_ref().filter(|_| with_tree);
        let sections = [
            ("Error", self.error.as_ref().map(Error::to_string).unwrap_or_default()),
            ("Result", self.result.as_ref().map(|answer| answer.text.clone()).unwrap_or_default()),
            ("Page", list(self.page_lines())),
            ("Events", list(self.event_lines())),
            (
                "Modal state",
                list(self.modal_lines(["browser_handle_dialog", "browser_file_upload"])),
            ),
            (
                "Snapshot",
                tree.map(|tree| format!("```yaml\n{}```", tree.text())).unwrap_or_default(),
            ),
        ];
        let shown = sections.iter().filter(|(_, body)| !body.is_empty());
        self.secrets.hide(
            shown
                .map(|(title, body)| format!("### {title}\n{body}"))
                .collect::<Vec<_>>()
                .join("\n"),
        )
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

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} characters)", self.mime_type, self.base64.len())
    }
}
