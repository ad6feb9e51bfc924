//! Giving files to a page.

use std::path::Path;

use super::actionability::{Actionability, ready};
use super::click::{Purpose, click};
use super::pipeline::Action;
use crate::cdp::dom::{DescribeNode, SetFileInputFiles};
use crate::events::prompts::Chooser;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
use crate::snapshot::quote;
use crate::{Click, Error, ErrorKind, Locator, Result, Session};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// The file input that an element is or labels, if there is one.
    fn file_input_of() -> WithNodes<FileInput> = fileInputOf;
}

#[derive(serde::Deserialize)]
struct FileInput {
    disabled: bool,
}

/// Chrome takes a missing file in silence, and hands the page an empty one.
pub(crate) fn existing(paths: &[impl AsRef<Path>]) -> Result<Vec<String>> {
    let check = |path: &Path| {
        let found = std::fs::metadata(path).and_then(|_| std::path::absolute(path));
        let unreadable = |error| {
            Error::invalid(format!("cannot read {}: {error}", quote(&path.to_string_lossy())))
        };
        Ok(found.map_err(unreadable)?.to_string_lossy().into_owned())
    };
    paths.iter().map(|path| check(path.as_ref())).collect()
}

pub(crate) async fn upload(
    action: &Action<'_>,
    target: &Locator,
    files: Vec<String>,
) -> Result<()> {
    let (facts, mut inputs) = action.find(target).await?.find(file_input_of()).await?;
    let Some(input) = inputs.pop() else { return through_chooser(action, target, files).await };
    if facts.disabled {
        ready(action, target, Actionability::CLICK).await?;
    }
    action.mark_start_in(&input).await?;
    let command = SetFileInputFiles::new(files).object_id(input.object_id());
    let describe = DescribeNode::new().object_id(input.object_id());
    set_files(action, input.session(), describe, command).await
}

/// Answers the chooser that is open. No files cancel it.
pub(crate) async fn choose(action: &Action<'_>, files: Vec<String>) -> Result<()> {
    let none =
        || Error::new(ErrorKind::NotFound, "no file chooser is open; click what opens one first");
    let chooser =
        action.tab().monitor().state().prompts().chooser_since(0).cloned().ok_or_else(none)?;
    action.mark_start_in_top_document().await?;
    answer(action, chooser, files).await
}

async fn through_chooser(action: &Action<'_>, target: &Locator, files: Vec<String>) -> Result<()> {
    click(action, target, &Click::new(), Purpose::Preparing).await?;
    let since = action.mark_start();
    let opened =
        action.tab().monitor().until(|state| state.prompts().chooser_since(since).cloned());
    let none = || {
        Error::new(ErrorKind::NoEffect, format!("{target} was clicked, but opened no file chooser"))
    };
    answer(action, action.progress().within_deadline(opened).await.ok_or_else(none)?, files).await
}

async fn answer(action: &Action<'_>, chooser: Chooser, files: Vec<String>) -> Result<()> {
    let close = || action.tab().monitor().state().close_file_chooser();
    let Some(input) = chooser.input else {
        close();
        let message = "the page uses the file system picker, which cannot be answered";
        return Err(Error::new(ErrorKind::Refused, message));
    };
    if !files.is_empty() {
        let command = SetFileInputFiles::new(files).backend_node_id(input);
        set_files(action, &chooser.session, DescribeNode::new().backend_node_id(input), command)
            .await?;
    }
    close();
    Ok(())
}

async fn set_files(
    action: &Action<'_>,
    session: &Session,
    describe: DescribeNode,
    command: SetFileInputFiles,
) -> Result<()> {
    let attributes = session.send(describe).await?.node.attributes.unwrap_or_default();
    let has = |name: &str| attributes.iter().step_by(2).any(|one| one == name);
    if let Some(why) = why_dropped(&command.files, has("webkitdirectory"), has("multiple")) {
        return Err(Error::new(ErrorKind::Refused, why));
    }
    action.commit();
    session.send(command).await?;
    Ok(())
}

/// Chrome says nothing when an input drops what it is given.
fn why_dropped(paths: &[String], takes_folder: bool, takes_many: bool) -> Option<&'static str> {
    let is_folder = |path: &String| Path::new(path).is_dir();
    let is_empty =
        |path: &String| std::fs::read_dir(path).is_ok_and(|mut all| all.next().is_none());
    match paths {
        [] => None,
        [only] if takes_folder && is_empty(only) => Some("that folder has no files to give"),
        [only] if takes_folder && is_folder(only) => None,
        _ if takes_folder => Some("the page takes one folder here, and no single files"),
        _ if paths.iter().any(is_folder) => Some("the page takes files here, and no folder"),
        [_, _, ..] if !takes_many => Some("the page takes only one file here"),
        _ => None,
    }
}
