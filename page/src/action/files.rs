//! Files for a browser that cannot read ours, as one on another machine or in a container.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::pipeline::Action;
use crate::cdp::dom::SetFileInputFiles;
use crate::cdp::runtime::{CallArgument, CallFunctionOn};
use crate::client::{Value, json};
use crate::navigation::settle::POLL_INTERVAL;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::{WithNodes, lone_function, named};
use crate::snapshot::quote;
use crate::{Error, ErrorKind, Result, Session};

/// In base64 they must fit into one command.
const MAX_SENT_BYTES: u64 = 50 << 20;
/// Some file systems keep coarse times.
const TIME_SLACK_MS: f64 = 2000.0;
const SEND_FILES: &str = include_str!("../script/js/send_files.js");

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn new_file_probe() -> WithNodes<()> = newFileProbe;
    fn read_file_probe() -> Vec<Seen> = readFileProbe;
}

/// A file as the browser sees it.
#[derive(Deserialize)]
struct Seen {
    r#type: String,
    modified: f64,
    /// `None` if it cannot be read.
    size: Option<u64>,
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::invalid(format!("cannot read {}: {error}", quote(&path.to_string_lossy())))
}

/// Chrome takes a missing file in silence, and hands the page an empty one.
pub(crate) fn existing(paths: &[impl AsRef<Path>]) -> Result<Vec<String>> {
    let check = |path: &Path| {
        let found = fs::metadata(path).and_then(|_| std::path::absolute(path));
        Ok(found.map_err(|error| unreadable(path, error))?.to_string_lossy().into_owned())
    };
    paths.iter().map(|path| check(path.as_ref())).collect()
}

/// The file itself, or one that stands for a folder.
fn sample(path: PathBuf) -> Option<PathBuf> {
    let Ok(entries) = fs::read_dir(&path) else { return Some(path) };
    entries.flatten().filter(|it| !it.path().is_symlink()).find_map(|it| sample(it.path()))
}

/// In bytes, and in milliseconds.
fn size_and_time(path: &Path) -> Result<(u64, f64)> {
    let facts = fs::metadata(path).map_err(|error| unreadable(path, error))?;
    let modified = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok((facts.len(), modified.unwrap_or_default().as_secs_f64() * 1e3))
}

/// The files with their bytes, unless the browser finds the same ones at these paths.
pub(super) async fn unless_shared(action: &Action<'_>, paths: &[String]) -> Result<Option<Value>> {
    let samples = Vec::from_iter(paths.iter().filter_map(|path| sample(path.into())));
    if samples.is_empty() {
        return Ok(None);
    }
    let document = action.tab().document().await?;
    for probe in document.find(new_file_probe()).await?.1 {
        let names = samples.iter().map(|path| path.to_string_lossy().into_owned());
        let command = SetFileInputFiles::new(Vec::from_iter(names)).object_id(probe.object_id());
        probe.session().send(command).await?;
    }
    let seen = document.run(read_file_probe()).await?;
    let ours = samples.iter().map(|path| size_and_time(path)).collect::<Result<Vec<_>>>()?;
    let is_same = |(seen, (size, time)): (&Seen, &(u64, f64))| {
        seen.size == Some(*size) && (seen.modified - time).abs() < TIME_SLACK_MS
    };
    if seen.len() == ours.len() && seen.iter().zip(&ours).all(is_same) {
        return Ok(None);
    }
    let bytes: u64 = ours.iter().map(|(size, _)| size).sum();
    if bytes > MAX_SENT_BYTES || paths.iter().any(|path| Path::new(path).is_dir()) {
        let message = "the browser cannot read this machine's files, and can be sent only 50 MiB and no folder; share the folder with it under the same path";
        return Err(Error::new(ErrorKind::Refused, message));
    }
    let read = |(at, path): (usize, &PathBuf)| {
        let base64 =
            BASE64_STANDARD.encode(fs::read(path).map_err(|error| unreadable(path, error))?);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = seen.get(at).map_or("", |it| &it.r#type);
        Ok(json!({ "name": name, "type": kind, "lastModified": ours[at].1, "base64": base64 }))
    };
    samples.iter().enumerate().map(read).collect::<Result<_>>().map(Some)
}

/// Many pages read a file before they show it, and nothing tells of that.
pub(super) async fn await_reading() {
    tokio::time::sleep(POLL_INTERVAL).await;
}

/// Gives files to an input, or with `texts` drops both on an element. Says whether they were taken.
pub(super) async fn send(
    session: &Session,
    object_id: &str,
    files: Value,
    texts: Option<&[(String, String)]>,
) -> Result<bool> {
    let function = lone_function(SEND_FILES);
    let values = [files, json!(texts.unwrap_or_default()), texts.is_some().into()];
    let arguments = Vec::from_iter(values.map(|value| CallArgument::new().value(value)));
    let call =
        CallFunctionOn::new(named("call", function)).object_id(object_id).arguments(arguments);
    let is_taken = session.send(call.user_gesture(true)).await?.result.value == Some(true.into());
    await_reading().await;
    Ok(is_taken)
}
