//! Reports that show the page: after an action its diff, and after a navigation its start.

use axref_page::{Diff, Outcome, Page, Snapshot, View};

use super::Context;
use crate::config::SnapshotMode;
use crate::reply::report::{Note, Report, Tree};
use crate::{Error, Result};

/// What an action's reply may spend on the page, in characters.
const BUDGET: usize = 12_000;

/// The action has happened, so nothing here may turn the report into a failure.
pub(crate) async fn outcome(context: &mut Context, mut outcome: Outcome) -> Report {
    let mut report = Report::default();
    let Some(page) = context.tracked().filter(|page| page.session().failure().is_none()).cloned()
    else {
        report.notes.push(Note::Text("The tab has closed".to_owned()));
        return report;
    };
    if !outcome.new_tabs.is_empty() {
        report.notes = opened_tabs(context, &outcome).await.unwrap_or_default();
    }
    let mut location = outcome.diff.as_ref().and_then(|diff| page.location_of(diff.later()));
    let replies = &context.settings().replies;
    match outcome.diff.take() {
        // The caller has not seen these changes, so the next diff has them.
        diff if context.is_brief => diff.iter().for_each(|diff| page.move_baseline(diff.earlier())),
        _ if replies.snapshot_mode == Some(SnapshotMode::None) => {}
        // A diff does not tell which boxes have moved.
        Some(diff) if is_brief(&diff) && !replies.snapshot_boxes.is_on() => {
            report.tree = Some(Tree::Changes(diff));
        }
        // The start of a long page may hold none of the changes.
        Some(diff) if diff.later().text().len() > BUDGET && !diff.is_empty() => {
            let part = diff.part(BUDGET);
            page.move_baseline(&part.baseline);
            report.notes.extend((part.left_out > 0).then(|| {
                let count = part.left_out;
                Note::Text(format!("{count} more lines changed than fit here. Take a snapshot to see them, or the next reply will go on with them"))
            }));
            report.tree = Some(Tree::Changes(part.shown));
        }
        None if page.dialog().is_some() || (outcome.still_loading && !outcome.new_document) => {}
        // The page cannot be read again, and the next diff will not repeat these changes.
        Some(diff) if page.dialog().is_some() => {
            report.tree = diff.later().view(&View::new().max_chars(BUDGET)).ok().map(Tree::Page);
        }
        _ => match leading_part(&page, replies.snapshot_boxes.is_on()).await {
            Ok(snapshot) => {
                location = page.location_of(&snapshot);
                report.tree = Some(Tree::Page(snapshot));
            }
            Err(error) => {
                report.notes.push(Note::Text(format!("The page could not be read: {error}")))
            }
        },
    }
    report.location = match outcome.navigation.clone().or(location) {
        None => page.location().await.ok(),
        known => known,
    };
    Report { outcome: Some(outcome), ..report }
}

pub(crate) async fn page(context: &mut Context) -> Report {
    Report { outcome: None, ..outcome(context, Outcome::default()).await }
}

/// After something that has happened, and that the page may have followed with changes.
pub(crate) async fn changes(context: &mut Context, page: &Page) -> Report {
    outcome(context, page.changes().await.unwrap_or_default()).await
}

/// An error, with what the page did on the way to it.
pub(crate) async fn failure(context: &mut Context, mut error: Error) -> Report {
    let report = match error.take_outcome() {
        Some(mut so_far) => {
            // A failed action leaves its changes for the next diff, but this reply shows them.
            if let Some(page) = context.tracked()
                && let Some(earlier) = match &so_far.diff {
                    Some(diff) => Some(diff.earlier().clone()),
                    None => page.baseline().filter(|_| !so_far.still_loading),
                }
                && let Ok(now) = page.snapshot().await
            {
                so_far.diff = Some(now.diff(&earlier));
            }
            outcome(context, so_far).await
        }
        None => Report::default(),
    };
    Report { error: Some(error), ..report }
}

/// Reports a navigation. One that a dialog holds up is no failure: it goes on once answered.
pub(crate) async fn arrival<T>(
    context: &mut Context,
    tab: &Page,
    navigation: impl Future<Output = axref_page::Result<T>>,
) -> Result<Report> {
    let was_blocked = tab.dialog().is_some();
    match navigation.await.map(drop) {
        // The address was a file, of which the reply's events tell.
        Err(error) if error.outcome().is_some_and(|outcome| !outcome.downloads.is_empty()) => {
            Ok(Report { location: tab.location().await.ok(), ..Report::default() })
        }
        Err(error) if was_blocked || error.kind() != axref_page::ErrorKind::Dialog => {
            Err(error.into())
        }
        _ => Ok(page(context).await),
    }
}

fn is_brief(diff: &Diff) -> bool {
    diff.to_string().len() <= BUDGET.min(diff.later().text().len().max(200))
}

/// The page within the budget. Reading it whole gives the next action something to compare with.
async fn leading_part(page: &Page, boxes: bool) -> axref_page::Result<Snapshot> {
    let view = View::new().max_chars(BUDGET).boxes(boxes);
    match page.snapshot().await {
        Err(error) if error.kind() == axref_page::ErrorKind::TooLarge => {
            page.snapshot_view(&view).await
        }
        Ok(_) if boxes => page.snapshot_view(&view).await,
        whole => Ok(whole?.view(&view)?),
    }
}

async fn opened_tabs(context: &mut Context, outcome: &Outcome) -> Result<Vec<Note>> {
    let tabs = context.tabs().await?.list().await?.iter().map(|tab| &tab.target).enumerate();
    let new = tabs.filter(|(_, tab)| outcome.new_tabs.iter().any(|new| new.id() == tab.id()));
    Ok(new.map(|(index, tab)| Note::OpenedTab { index, url: tab.url().to_owned() }).collect())
}
