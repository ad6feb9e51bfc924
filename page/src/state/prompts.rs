//! The dialog and the file chooser that wait for an answer.

use super::Tick;
use crate::cdp::page::{self, DialogType, FileChooserOpenedMode};
use crate::{Dialog, DialogKind, FileChooser, Session};

#[derive(Default)]
pub(crate) struct Prompts {
    dialog: Option<Dialog>,
    dialog_closed_at: Tick,
    chooser: Option<Chooser>,
}

#[derive(Clone)]
pub(crate) struct Chooser {
    pub(crate) opened_at: Tick,
    pub(crate) session: Session,
    /// The backend id of its `<input>`. The file system picker has none.
    pub(crate) input: Option<i64>,
    pub(crate) request: FileChooser,
}

impl Prompts {
    pub(crate) fn dialog(&self) -> Option<&Dialog> {
        self.dialog.as_ref()
    }

    pub(crate) fn dialog_closed_since(&self, since: Tick) -> bool {
        self.dialog_closed_at > since
    }

    /// The chooser, if it was opened after `since`.
    pub(crate) fn chooser_since(&self, since: Tick) -> Option<&Chooser> {
        self.chooser.as_ref().filter(|chooser| chooser.opened_at > since)
    }

    pub(super) fn open_dialog(&mut self, event: page::JavascriptDialogOpening) {
        let kind = match event.r#type {
            DialogType::Alert => DialogKind::Alert,
            DialogType::Confirm => DialogKind::Confirm,
            DialogType::Prompt => DialogKind::Prompt,
            DialogType::Beforeunload => DialogKind::BeforeUnload,
            DialogType::Unrecognized => DialogKind::Unknown,
        };
        let default_text = event.default_prompt.unwrap_or_default();
        self.dialog = Some(Dialog { kind, message: event.message, default_text });
    }

    pub(super) fn close_dialog(&mut self, now: Tick) {
        self.dialog = None;
        self.dialog_closed_at = now;
    }

    pub(super) fn open_chooser(
        &mut self,
        session: &Session,
        event: &page::FileChooserOpened,
        now: Tick,
    ) {
        self.chooser = Some(Chooser {
            opened_at: now,
            session: session.clone(),
            input: event.backend_node_id,
            request: FileChooser { multiple: event.mode == FileChooserOpenedMode::SelectMultiple },
        });
    }

    pub(super) fn close_chooser(&mut self) {
        self.chooser = None;
    }
}
