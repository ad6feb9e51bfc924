//! Keeps a document's facts current, and asks the page what the rules need to know.

use axref_client::{Payload, json};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::ax::Mirror;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::COLLECTOR_SCRIPT;
use crate::dom::geometry::{Answer, Answers};
use crate::dom::listeners::{Hears, Listeners};
use crate::dom::table::Table;
use crate::facts::walk::{self, Findings};
use crate::model::Id;

/// An answer seldom raises another question, and that one's hardly ever.
const MAX_ROUNDS: usize = 4;

crate::entries! {
    COLLECTOR_SCRIPT:
    fn answer(questions: &str) -> String = answerAll;
}

#[derive(Default)]
pub(super) struct FactsCopy {
    pub(super) findings: Findings,
    pub(super) listening: FxHashMap<Id, Hears>,
    answers: Answers,
    is_stale: bool,
    /// Counts the times that the facts were found.
    pub(super) version: u64,
}

impl FactsCopy {
    /// Takes new answers to the latest questions.
    pub(super) fn note_table(&mut self, has_changed: bool, answers: Vec<Answer>) {
        let earlier = std::mem::take(&mut self.answers);
        self.answers.add(&self.findings.questions, answers);
        self.is_stale |= has_changed || !self.answers.agree_with(&earlier);
    }

    pub(super) fn note_listeners(&mut self, listeners: &Listeners, mirror: &Mirror) {
        let listening = listeners.telling(mirror);
        self.is_stale |= listening != self.listening;
        self.listening = listening;
    }

    /// Makes one pass if the facts are stale, and fetches the answers that it lacked.
    pub(super) async fn advance(&mut self, world: &IsolatedWorld, table: &Table) -> Result<()> {
        if !self.is_stale {
            return Ok(());
        }
        self.findings = walk::find(table, &self.listening, &self.answers);
        self.version += 1;
        let open = self.findings.questions.iter().filter(|question| !self.answers.has(question));
        let open = Vec::from_iter(open.copied());
        self.is_stale = !open.is_empty();
        if self.is_stale {
            self.answers.add(
                &open,
                Payload::from_json(world.run(answer(&json!(open).to_string())).await?).decode()?,
            );
        }
        Ok(())
    }

    pub(super) async fn finish(&mut self, world: &IsolatedWorld, table: &Table) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            self.advance(world, table).await?;
        }
        Ok(())
    }
}
