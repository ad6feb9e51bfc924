//! What `--save-session` keeps: each call with its reply, and a recording.

use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::config::Capability;
use crate::disk::{self, Readers};
use crate::registry::Entry;
use crate::reply::escape::json_text;
use crate::session::Context;
use crate::{Error, Reply, Result};

#[derive(Default)]
pub(crate) struct SessionLog {
    folder: Option<PathBuf>,
    /// How many secrets the log has been masked for.
    secrets_masked: u64,
    secret_keys: u64,
}

impl SessionLog {
    /// `arguments` have been masked.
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
        let redactor = secrets.redactor();
        let arguments = json_text(arguments);
        // Cookies and stored values are credentials as often as not.
        let may_hold_credentials =
            tool.info.capability == Some(Capability::Storage) || tool.info.name == "batch";
        let text = if may_hold_credentials { reply.without_answer() } else { reply.to_string() };
        // Indented, so that no text of a page is read as Markdown.
        let block = format!("{arguments}\n\n{}", redactor.prose(&text)).replace('\n', "\n    ");
        let entry = format!("## {}\n\n    {block}\n\n", tool.name());
        let log = folder.join("session.md");
        let failed = |error| Error::of_file("write", &log, error);
        std::fs::create_dir_all(&folder).map_err(failed)?;
        disk::open_to_append(&log)?.write_all(entry.as_bytes()).map_err(failed)?;
        // A text may turn out to be a password only once its field hides it. One that is still
        // being typed is not whole yet.
        let keys = std::mem::replace(&mut self.secret_keys, redactor.secret_keys());
        if self.secrets_masked != redactor.secrets_learnt() && keys == self.secret_keys {
            let written = disk::read_text(&log)?;
            let masked = redactor.prose(&written);
            if masked != written {
                disk::write(&log, masked.as_bytes(), Readers::Owner)?;
            }
            self.secrets_masked = redactor.secrets_learnt();
        }
        let (recording, _) = context.recorder.write(secrets.by_name(), redactor)?;
        context.files().write(&folder.join("recording.json"), recording.as_bytes(), Readers::Owner)
    }
}
