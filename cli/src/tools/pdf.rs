//! The text of a PDF that the tab shows. A process of its own parses the file, which may be made to
//! crash or hang a parser.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;

use axref_page::{Page, Snapshot};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::session::Context;
use crate::{Error, Result};

const MAX_BYTES: usize = 50 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);
/// How a snapshot's note of a PDF begins.
const SHOWN: &str = "# a PDF is shown here";
/// The browser gives its viewer's page as the body of such a response.
const FETCH: &str = "async (limit) => {
    const file = await (await fetch(location.href, { cache: 'force-cache' })).blob();
    if (file.size > limit) throw new Error('it is too large');
    const reader = new FileReader();
    await new Promise((done) => { reader.onloadend = done; reader.readAsDataURL(file) });
    return reader.result.split(',').pop();
}";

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

async fn bytes_of(context: &Context, page: &Page, address: &str) -> Result<Vec<u8>> {
    if let Some(path) = url::Url::parse(address).ok().filter(|it| it.scheme() == "file") {
        let path = context.files().permitted(&path.to_file_path().unwrap_or_default())?;
        return std::fs::read(&path).map_err(|error| Error::of_file("read", &path, error));
    }
    if page.came_by_get() == Some(false) {
        return Err(Error::failed("it answers a form, which would have to be sent again"));
    }
    let encoded: String = page.evaluate(FETCH, &[MAX_BYTES.into()]).await?;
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
pub(super) async fn text(
    context: &Context,
    page: &Page,
    shown: &Snapshot,
) -> Result<Option<String>> {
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
    let pages = pages.ok_or_else(|| unread(&"it is locked, broken or too hard"))?;
    let titled = pages.iter().enumerate().map(|(at, text)| {
        let text =
            Some(text.trim()).filter(|it| !it.is_empty()).unwrap_or("(no text; it may be a scan)");
        format!("[page {} of {}]\n{text}", at + 1, pages.len())
    });
    Ok(Some(Vec::from_iter(titled).join("\n\n")))
}
