//! Giving files to a page.

use std::path::Path;

use super::ready::Needs;
use super::{Action, Click};
use crate::client::{Value, json};
use crate::monitor::Chooser;
use crate::snapshot::quote;
use crate::{Error, ErrorKind, FileChooser, Locator, Outcome, Page, Result, Session, kit};

/// Chrome takes a missing file in silence, and hands the page an empty one.
pub(super) fn existing(paths: &[impl AsRef<Path>]) -> Result<Vec<String>> {
    let check = |path: &Path| {
        let found = std::fs::metadata(path).and_then(|_| std::path::absolute(path));
        let unreadable = |error| {
            Error::invalid(format!("cannot read {}: {error}", quote(&path.to_string_lossy())))
        };
        Ok(found.map_err(unreadable)?.to_string_lossy().into_owned())
    };
    paths.iter().map(|path| check(path.as_ref())).collect()
}

async fn set_files(
    session: &Session,
    mut input: Value,
    multiple: bool,
    files: &[String],
) -> Result<()> {
    if files.len() > 1 && !multiple {
        return Err(Error::new(ErrorKind::Refused, "the page takes only one file here"));
    }
    input["files"] = json!(files);
    Ok(session.send_raw("DOM.setFileInputFiles", &input).await.map(drop)?)
}

impl Action<'_> {
    async fn answer(&self, chooser: Chooser, files: &[String]) -> Result<()> {
        if chooser.input.is_null() {
            self.page.0.monitor.state().chooser = None;
            return Err(Error::new(
                ErrorKind::Refused,
                "the page uses the file system picker, which cannot be answered",
            ));
        }
        self.set_midway(false);
        if !files.is_empty() {
            set_files(
                &chooser.session,
                json!({ "backendNodeId": chooser.input }),
                chooser.multiple,
                files,
            )
            .await?;
        }
        self.page.0.monitor.state().chooser = None;
        Ok(())
    }
}

impl Page {
    /// Gives files to a file input, or to a button or label that opens a chooser.
    pub async fn upload(
        &self,
        target: impl Into<Locator>,
        paths: &[impl AsRef<Path> + Sync],
    ) -> Result<Outcome> {
        let files = existing(paths)?;
        let (target, action) = (target.into(), Action::take_turn(self).await);
        let work = async {
            let element = action.retry(|_| self.only(&target)).await?;
            if let Some(input) = kit::query(&element, "fileInputOf", &[]).await?.pop() {
                if kit::call(&input, "isDisabled", &[]).await? {
                    action.ready(&target, Needs::CLICK).await?;
                }
                let multiple = kit::call(&input, "takesMany", &[]).await?;
                action.mark_in(&input).await?;
                return set_files(
                    input.session(),
                    json!({ "objectId": input.object_id() }),
                    multiple,
                    &files,
                )
                .await;
            }
            action.set_midway(true);
            action.click(&target, &Click::new()).await?;
            let since = action.mark();
            let opened = self
                .0
                .monitor
                .until(|state| state.chooser.clone().filter(|chooser| chooser.at > since));
            let none = |_| {
                Error::new(
                    ErrorKind::NoEffect,
                    format!("{target} was clicked, but opened no file chooser"),
                )
            };
            action
                .answer(
                    tokio::time::timeout_at(action.deadline, opened).await.map_err(none)?,
                    &files,
                )
                .await
        };
        action.run(work).await
    }

    /// The file chooser that an action opened, until it is answered or the page navigates.
    pub fn file_chooser(&self) -> Option<FileChooser> {
        self.0
            .monitor
            .state()
            .chooser
            .as_ref()
            .map(|chooser| FileChooser { multiple: chooser.multiple })
    }

    /// Closes the [file chooser](Self::file_chooser) without a choice.
    pub async fn cancel_file_chooser(&self) -> Result<Outcome> {
        self.choose_files(&[] as &[&Path]).await
    }

    /// Answers the [file chooser](Self::file_chooser). No paths cancel it.
    pub async fn choose_files(&self, paths: &[impl AsRef<Path> + Sync]) -> Result<Outcome> {
        let files = existing(paths)?;
        let action = Action::take_turn(self).await;
        let work = async {
            let none = || {
                Error::new(
                    ErrorKind::NotFound,
                    "no file chooser is open; click what opens one first",
                )
            };
            let chooser = self.0.monitor.state().chooser.clone().ok_or_else(none)?;
            action.mark_top().await?;
            action.answer(chooser, &files).await
        };
        action.run(work).await
    }
}
