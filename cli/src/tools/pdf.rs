//! The text of a PDF that the tab shows. A process of its own parses the file, which may be made to
//! crash or hang a parser.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;

use axref_page::{Page, Snapshot};
use base64::prelude::{BASE64_STANDARD, Engine};
use regex_lite::Regex;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::reply::report::Note;
use crate::session::Context;
use crate::{Error, Result};

const MAX_BYTES: usize = 50 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);
/// How a snapshot's note of a PDF begins.
const SHOWN: &str = "a PDF is shown here, and";
/// The browser gives its viewer's page as the body of such a response. With the file comes whether
/// it had to be fetched again, which is done once.
const FETCH: &str = "(limit) => globalThis[Symbol.for('axref')] ??= (async () => {
    const kept = await fetch(location.href, { cache: 'only-if-cached', mode: 'same-origin' }).catch(() => null);
    const file = await (kept ?? await fetch(location.href)).blob();
    if (file.size > limit) throw new Error('it is too large');
    const reader = new FileReader();
    await new Promise((done) => { reader.onloadend = done; reader.readAsDataURL(file) });
    return [reader.result.split(',').pop(), !kept];
})()";

/// Only the `axref` command has the parser.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

#[cfg(feature = "shell")]
pub(crate) fn read_with_this_program() {
    let _ = std::env::current_exe().map(|program| PROGRAM.set(program));
}

/// As a line of JSON.
#[cfg(feature = "shell")]
pub(crate) fn pages_of_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::copy(&mut std::io::stdin(), &mut bytes).map_err(Error::failed)?;
    let pages = pdf_extract::extract_text_from_mem_by_pages(&bytes).map_err(Error::failed)?;
    Ok(format!("\n{}", serde_json::json!(pages)))
}

async fn bytes_of(context: &mut Context, page: &Page, address: &str) -> Result<Vec<u8>> {
    if let Some(path) = url::Url::parse(address).ok().filter(|it| it.scheme() == "file") {
        let path = context.files().permitted(&path.to_file_path().unwrap_or_default())?;
        return std::fs::read(&path).map_err(|error| Error::of_file("read", &path, error));
    }
    if page.came_by_get() == Some(false) {
        return Err(Error::failed("it answers a form, which would have to be sent again"));
    }
    let (encoded, is_new): (String, bool) = page.evaluate(FETCH, &[MAX_BYTES.into()]).await?;
    let note = "The PDF was not in the cache and was fetched again, so it may differ from the one in the tab";
    context.notes.extend(is_new.then(|| Note::Text(note.to_owned())));
    BASE64_STANDARD.decode(encoded).map_err(Error::failed)
}

async fn parse(program: &PathBuf, bytes: &[u8]) -> Option<Vec<String>> {
    let mut command = Command::new(program);
    command.arg("pdf-text").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut parser = command.kill_on_drop(true).spawn().ok()?;
    parser.stdin.take()?.write_all(bytes).await.ok()?;
    let printed = parser.wait_with_output().await.ok()?.stdout;
    serde_json::from_slice(printed.rsplit(|byte| *byte == b'\n').next()?).ok()
}

pub(crate) fn may_be_read(snapshot: &Snapshot) -> bool {
    PROGRAM.get().is_some() && snapshot.text().contains(SHOWN)
}

/// `None` where the tab shows a page, which may have a PDF in a frame.
pub(super) async fn pages(
    context: &mut Context,
    page: &Page,
    shown: &Snapshot,
) -> Result<Option<Vec<String>>> {
    let Some(program) = PROGRAM.get().filter(|_| may_be_read(shown)) else { return Ok(None) };
    if page.evaluate::<String>("document.contentType", &[]).await? != "application/pdf" {
        return Ok(None);
    }
    let unread = |why: &dyn std::fmt::Display| {
        Error::failed(format!(
            "the tab shows a PDF, whose text cannot be read: {why}. Take a screenshot"
        ))
    };
    let bytes = bytes_of(context, page, shown.url()).await.map_err(|error| unread(&error))?;
    let pages = tokio::time::timeout(TIMEOUT, parse(program, &bytes)).await.ok().flatten();
    pages.map(Some).ok_or_else(|| unread(&"it is locked, broken or too hard"))
}

/// The pages from number `first` on that fit in `room`, or of those only the lines that are wanted.
pub(super) fn text_of(
    pages: &[String],
    first: usize,
    wanted: Option<&Regex>,
    room: usize,
) -> String {
    let mut text = String::new();
    for (number, page) in (1..).zip(pages).skip(first.saturating_sub(1)) {
        let page =
            Some(page.trim()).filter(|it| !it.is_empty()).unwrap_or("(no text; it may be a scan)");
        let lines =
            Vec::from_iter(page.lines().filter(|line| wanted.is_none_or(|it| it.is_match(line))));
        let part = format!("[page {number} of {}]\n{}\n\n", pages.len(), lines.join("\n"));
        if !text.is_empty() && text.len() + part.len() > room {
            return format!("{text}[read on from {number}]");
        }
        text.extend((!lines.is_empty()).then_some(part));
    }
    Some(text.trim_end()).filter(|it| !it.is_empty()).unwrap_or("[nothing matches]").to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_that_does_not_fit_ends_after_a_page() {
        let pages = ["one".to_owned(), "two".to_owned()];
        assert_eq!(super::text_of(&pages, 1, None, 30), "[page 1 of 2]\none\n\n[read on from 2]");
    }
}
