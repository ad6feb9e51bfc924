//! Giving files to a page.

use std::path::Path;

use super::actionability::{Actionability, ready};
use super::click::{Purpose, click};
use super::files;
use super::pipeline::Action;
use crate::cdp::dom::{DescribeNode, ResolveNode, SetFileInputFiles};
use crate::events::prompts::Chooser;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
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
    set_files(action, input.session(), input.backend_node_id(), files).await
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
        set_files(action, &chooser.session, input, files).await?;
    }
    close();
    Ok(())
}

async fn set_files(
    action: &Action<'_>,
    session: &Session,
    input: i64,
    paths: Vec<String>,
) -> Result<()> {
    let described = session.send(DescribeNode::new().backend_node_id(input)).await?;
    let attributes = described.node.attributes.unwrap_or_default();
    let has = |name: &str| attributes.iter().step_by(2).any(|one| one == name);
    if let Some(why) = why_dropped(&paths, has("webkitdirectory"), has("multiple")) {
        return Err(Error::new(ErrorKind::Refused, why));
    }
    let Some(sent) = files::unless_shared(action, &paths).await? else {
        action.commit();
        session.send(SetFileInputFiles::new(paths).backend_node_id(input)).await?;
        files::await_reading().await;
        return Ok(());
    };
    let input = session.send(ResolveNode::new().backend_node_id(input)).await?.object;
    action.commit();
    let is_taken = files::send(session, &input.object_id.unwrap_or_default(), sent, None).await?;
    let failure = || Error::new(ErrorKind::NoEffect, "the page did not take the files");
    is_taken.then_some(()).ok_or_else(failure)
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
