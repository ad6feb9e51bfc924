//! What `--save-session` keeps: each call with its reply, and a recording.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::config::Capability;
use crate::registry::Entry;
use crate::reply::arguments::for_log;
use crate::reply::escape::json_text;
use crate::session::{Context, write};
use crate::{Error, Reply, Result};

#[derive(Default)]
pub(crate) struct SessionLog {
    folder: Option<PathBuf>,
}

impl SessionLog {
    pub(crate) fn add(
        &mut self,
        context: &Context,
        tool: &Entry,
        arguments: &Value,
        reply: &Reply,
    ) -> Result<()> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => context.files().to_write(None, "session", "")?,
        };
        let folder = self.folder.insert(folder);
        let secrets = context.secrets();
        let arguments = json_text(&for_log(arguments, reply.error().is_some(), secrets.redactor()));
        // Cookies and stored values are credentials as often as not.
        let may_hold_credentials =
            tool.info.capability == Some(Capability::Storage) || tool.info.name == "batch";
        let text = if may_hold_credentials { reply.without_answer() } else { reply.to_string() };
        // Indented, so that no text of a page is read as Markdown.
        let block = format!("{arguments}\n\n{text}").replace('\n', "\n    ");
        let entry = format!("## {}\n\n    {block}\n\n", tool.name());
        let log = folder.join("session.md");
        std::fs::create_dir_all(&folder)
            .and_then(|()| OpenOptions::new().create(true).append(true).open(&log))
            .and_then(|mut file| file.write_all(entry.as_bytes()))
            .map_err(|error| Error::of_file("write", &log, error))?;
        let (recording, _) = context.recorder.write(secrets.by_name())?;
        write(&folder.join("recording.json"), recording.as_bytes())
    }
}
