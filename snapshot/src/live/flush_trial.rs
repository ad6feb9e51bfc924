//! Confirms that `getRootAXNode` flushes pending updates, which no specification promises.
//!
//! The trial runs in a hidden target of its own, so the user's pages are not touched.

use std::collections::BTreeMap;
use std::time::Duration;

use axref_client::{Browser, Result, Session, TargetId};
use tokio::sync::Mutex;

use crate::cdp::{accessibility, runtime, target};

/// Chrome holds updates back for 250 ms after a session first reads a document.
pub(crate) const THROTTLE: Duration = Duration::from_millis(270);
/// Older versions ignore `hidden`, and would show the user a tab.
const FIRST_VERSION_WITH_HIDDEN_TARGETS: u32 = 140;
const TRIALS: usize = 4;

/// The verdict for each browser version met by this process.
static VERDICTS: Mutex<BTreeMap<String, bool>> = Mutex::const_new(BTreeMap::new());

pub(crate) async fn holds(browser: Browser) -> bool {
    // In a task, so that a navigation does not cancel the trial and leave its target open.
    tokio::spawn(verdict(browser)).await.is_ok_and(|verdict| verdict.unwrap_or(false))
}

async fn verdict(browser: Browser) -> Result<bool> {
    let version = browser.version().await?;
    let mut verdicts = VERDICTS.lock().await;
    if let Some(verdict) = verdicts.get(&version) {
        return Ok(*verdict);
    }
    let major = version.split(['/', '.']).nth(1).and_then(|major| major.parse::<u32>().ok());
    if major.is_none_or(|major| major < FIRST_VERSION_WITH_HIDDEN_TARGETS) {
        return Ok(false);
    }
    let hidden = target::CreateTarget::new("about:blank").hidden(true).background(true);
    let id = browser.session().send(hidden).await?.target_id;
    let verdict = async { try_flushing(&browser.attach(&TargetId::from(&*id)).await?).await }.await;
    browser.session().send(target::CloseTarget::new(id)).forget();
    tracing::debug!(?verdict, version, "tried the accessibility flush");
    verdicts.insert(version, verdict.clone()?);
    verdict
}

async fn try_flushing(session: &Session) -> Result<bool> {
    let evaluate = |script: &str| session.send(runtime::Evaluate::new(script));
    let mut updates = session.events::<accessibility::NodesUpdated>();
    let add = "var button = document.body.appendChild(document.createElement('button')); button";
    let Some(button) = evaluate(add).await?.result.object_id else { return Ok(false) };
    session.send(accessibility::Enable::new()).await?;
    let register = accessibility::GetAxNodeAndAncestors::new().object_id(button);
    session.send(register.clone()).await?;
    tokio::time::sleep(THROTTLE).await;
    session.send(register).await?;
    // Back to back, so that a throttle that did work would hold all but the first.
    for _ in 0..TRIALS {
        while updates.try_recv().is_some() {}
        evaluate("button.ariaLabel += 'x'").await?;
        session.send(accessibility::GetRootAxNode::new()).await?;
        if updates.try_recv().is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}
