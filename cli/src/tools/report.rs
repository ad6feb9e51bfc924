//! Replies that show the page: after an action its diff, and after a navigation its start.

use axref_page::{Outcome, Page, Snapshot, View};

use crate::reply::{Tree, inline};
use crate::{Reply, Result, Toolbox};

/// What an action's reply may spend on the page, in characters.
const BUDGET: usize = 12_000;

/// The page within a budget. Reading it whole gives the next action something to compare with.
async fn leading_part(page: &Page, budget: usize) -> axref_page::Result<Snapshot> {
    let view = View::new().max_chars(budget);
    match page.snapshot().await {
        Err(error) if error.kind() == axref_page::ErrorKind::TooLarge => {
            page.snapshot_view(&view).await
        }
        whole => Ok(whole?.view(&view)?),
    }
}

impl Toolbox {
    pub(super) async fn report_page(&mut self) -> Result<Reply> {
        self.report(Outcome::default()).await.map(|reply| Reply { outcome: None, ..reply })
    }

    /// The action has happened, so nothing here may turn the reply into a failure.
    pub(super) async fn report(&mut self, mut outcome: Outcome) -> Result<Reply> {
        let mut reply = Reply::default();
        let Some(page) = self.followed().filter(|page| page.session().failure().is_none()).cloned()
        else {
            return Ok(reply);
        };
        reply.location = match &outcome.navigation {
            Some(location) => Some(location.clone()),
            None => page.location().await.ok(),
        };
        if !outcome.new_tabs.is_empty() {
            let tabs = self.tabs().await?.list().await.unwrap_or_default().iter().enumerate();
            let new = tabs
                .filter(|(_, tab)| outcome.new_tabs.iter().any(|new| new.id() == tab.target.id()));
            reply.notes.extend(new.map(|(index, tab)| {
                format!(
                    "Opened tab {index}, which is not the current one: {}",
                    inline(tab.target.url())
                )
            }));
        }
        let is_brief = |diff: &axref_page::snapshot::Diff| {
            diff.to_string().len() <= BUDGET.min(diff.later().text().len().max(200))
        };
        match outcome.diff.take() {
            Some(diff) if is_brief(&diff) => reply.tree = Some(Tree::Changes(diff)),
            _ if page.dialog().is_some() || (outcome.still_loading && !outcome.new_document) => {}
            _ => match leading_part(&page, BUDGET).await {
                Ok(snapshot) => reply.tree = Some(Tree::Page(snapshot)),
                Err(error) => reply.notes.push(format!("The page could not be read: {error}")),
            },
        }
        Ok(Reply { outcome: Some(outcome), ..reply })
    }

    /// Reports a navigation. One that a dialog holds up is no failure: it goes on once answered.
    pub(super) async fn report_arrival<T>(
        &mut self,
        page: &Page,
        navigation: impl Future<Output = axref_page::Result<T>>,
    ) -> Result<Reply> {
        let was_blocked = page.dialog().is_some();
        match navigation.await.map(drop) {
            Err(error) if was_blocked || error.kind() != axref_page::ErrorKind::Dialog => {
                Err(error.into())
            }
            _ => self.report_page().await,
        }
    }

    /// Moves a reply's text to a file, if the caller named one.
    pub(super) fn divert(&self, reply: Reply, filename: Option<String>) -> Result<Reply> {
        let Some(filename) = filename else { return Ok(reply) };
        let text = reply.tree.as_ref().map(Tree::text).or(reply.result.map(|answer| answer.text));
        let saved = self.save(
            Some(&filename),
            "txt",
            self.secrets.hide(text.unwrap_or_default()).as_bytes(),
        )?;
        Ok(Reply { location: reply.location, ..saved })
    }

    pub(super) fn save(
        &self,
        filename: Option<&str>,
        extension: &str,
        contents: &[u8],
    ) -> Result<Reply> {
        let files = self.files();
        let path = files.write(filename, extension, contents)?;
        let short = path.strip_prefix(&files.working).unwrap_or(&path).to_string_lossy();
        Ok(Reply::listing(
            path.to_string_lossy().into(),
            format!("Saved to [{0}]({0})", inline(&short)),
        ))
    }
}
