//! What a command prints. What was asked for goes to stdout, and all else to stderr.

use std::io::Write;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use crate::reply::escape::json_text;
use crate::{Error, Reply};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Output {
    pub(super) stdout: String,
    pub(super) stderr: String,
    pub(super) code: u8,
}

impl Output {
    pub(super) fn of(stdout: String) -> Self {
        Self { stdout, ..Self::default() }
    }

    pub(super) fn failure(error: &Error, json: bool) -> Self {
        Self::of_reply(&error.clone().into(), json, false)
    }

    /// `snapshot --json` prints the tree's own JSON form, with or without a session.
    pub(super) fn of_reply(reply: &Reply, json: bool, is_snapshot: bool) -> Self {
        let notes = [
            reply.page_lines(),
            reply.event_lines(),
            reply.modal_lines(["`axref dialog true` or `false`", "`axref upload FILE`"]),
        ];
        let error = reply.error().map(|error| format!("error: {error}"));
        let stderr =
            notes.concat().into_iter().filter(|_| !json).chain(error).map(|line| line + "\n");
        let stdout = match reply.snapshot() {
            Some(snapshot) if json && is_snapshot => json_text(&serde_json::json!(snapshot)) + "\n",
            _ if json => json_text(&reply.to_json()) + "\n",
            _ => reply.main_text(),
        };
        Self {
            stdout,
            stderr: stderr.collect(),
            code: reply.error().map_or(0, |error| error.kind() as u8),
        }
    }

    pub(super) fn print(self) -> ExitCode {
        let _ = std::io::stderr().write_all(self.stderr.as_bytes());
        match std::io::stdout().write_all(self.stdout.as_bytes()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => ExitCode::FAILURE,
            _ => self.code.into(),
        }
    }
}
