//! The dialog and the file chooser that wait for an answer.

use std::collections::VecDeque;

use super::Tick;
use crate::cdp::page::{self, DialogType, FileChooserOpenedMode};
use crate::text::bounded;
use crate::{Dialog, DialogKind, DialogPolicy, FileChooser, Session};

const ANSWERED_KEPT: usize = 100;

#[derive(Default)]
pub(crate) struct Prompts {
    dialog: Option<Dialog>,
    dialog_closed_at: Tick,
    policy: DialogPolicy,
    answered: VecDeque<(Tick, Dialog)>,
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

    /// The dialogs that the policy has answered after `since`.
    pub(crate) fn answered_since(&self, since: Tick) -> Vec<Dialog> {
        self.answered
            .iter()
            .filter(|(at, _)| *at > since)
            .map(|(_, dialog)| dialog.clone())
            .collect()
    }

    pub(super) fn set_policy(&mut self, tab: &Session, policy: DialogPolicy, now: Tick) {
        self.policy = policy;
        self.apply_policy(tab, now);
    }

    fn apply_policy(&mut self, session: &Session, now: Tick) {
        let Some(dialog) = self.dialog.take_if(|_| self.policy != DialogPolicy::Manual) else {
            return;
        };
        let accepts =
            self.policy == DialogPolicy::Accept || dialog.kind == DialogKind::BeforeUnload;
        session
            .send(page::HandleJavaScriptDialog::new(accepts).prompt_text(&dialog.default_text))
            .forget();
        if self.answered.len() == ANSWERED_KEPT {
            self.answered.pop_front();
        }
        let message = bounded(&dialog.message);
        self.answered.push_back((
            now,
            Dialog { message, default_text: bounded(&dialog.default_text), ..dialog },
        ));
    }

    pub(super) fn open_dialog(
        &mut self,
        session: &Session,
        event: page::JavascriptDialogOpening,
        now: Tick,
    ) {
        let kind = match event.r#type {
            DialogType::Alert => DialogKind::Alert,
            DialogType::Confirm => DialogKind::Confirm,
            DialogType::Prompt => DialogKind::Prompt,
            DialogType::Beforeunload => DialogKind::BeforeUnload,
            DialogType::Unrecognized => DialogKind::Unknown,
        };
        let default_text = event.default_prompt.unwrap_or_default();
        self.dialog = Some(Dialog { kind, message: event.message, default_text });
        self.apply_policy(session, now);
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
