//! The text of the events that happened during a call.

use axref_page::client::Target;
use axref_page::internal::{Redact, Redactor};
use axref_page::snapshot::quote;
use axref_page::{Outcome, Reshaped};

use super::answer::{console_line, download_line, mask_title_or_url, page_tool_line, render};
use super::escape::inline;
use super::report::Note;

const MAX_ERROR_CHARS: usize = 200;

pub(super) fn note_lines(note: Note, redactor: &Redactor) -> Vec<String> {
    let address = |url: &str| inline(&redactor.url(url));
    match note {
        Note::Text(text) => vec![redactor.prose(&text)],
        Note::MissedAlert(text) => {
            vec![format!("A message came and went: {}", quote(&redactor.prose(&text)))]
        }
        Note::OpenedTab { index, url } => {
            vec![format!("Opened tab {index}, which is not the current one: {}", address(&url))]
        }
        Note::Download(download) => vec![download_line(&download, redactor)],
        Note::Saved(files) => render(files, redactor).text.lines().map(str::to_owned).collect(),
        Note::Console(mut message) => {
            message.redact(redactor);
            message.text = message.text.chars().take(MAX_ERROR_CHARS).collect();
            vec![format!("Console: {}", console_line(&message))]
        }
        Note::PageTools(tools) => tools.iter().map(|tool| page_tool_line(tool, redactor)).collect(),
        Note::GuessedTab { taken, others } => {
            let name = |(index, tab): &(usize, Target)| {
                format!("tab {index} {}", quote(&mask_title_or_url(tab.title(), redactor)))
            };
            let others = others.iter().map(name).collect::<Vec<_>>().join(", ");
            vec![format!(
                "Took {}, but Chrome does not tell which window was used last. Also in front: {others}",
                name(&taken)
            )]
        }
        Note::Page { url, title } => vec![
            format!("Page URL: {}", address(&url)),
            format!("Page Title: {}", inline(&mask_title_or_url(&title, redactor))),
        ],
    }
}

pub(super) fn events_of(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    if outcome.new_document && outcome.navigation.is_some() {
        lines.push("Went to a new page; earlier refs no longer work".to_owned());
    } else if outcome.navigation.is_some() {
        lines.push("The address changed".to_owned());
    }
    for Reshaped { target, shows, .. } in &outcome.reshaped {
        lines.push(format!("{} now shows {}", inline(target), quote(shows)));
    }
    lines.extend(outcome.notes.iter().map(|note| inline(note)));
    if outcome.opened_by_hover {
        lines.push("It opened as the pointer came, so it was not pressed".to_owned());
    }
    for error in &outcome.errors {
        let first_line = error.text.lines().next().unwrap_or_default();
        let brief: String = first_line.chars().take(MAX_ERROR_CHARS).collect();
        lines.push(format!("The page reported an error: {}", quote(&brief)));
    }
    if outcome.unverified && !outcome.new_document && outcome.dialog.is_none() {
        lines.push(
            "The field could not be read back after its input, so its value was not checked"
                .to_owned(),
        );
    }
    if outcome.still_loading {
        lines.push("The page is still loading".to_owned());
    } else if outcome.still_changing {
        lines.push("The page is still changing; wait for it to be still".to_owned());
    }
    lines
}
