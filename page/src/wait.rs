//! Waiting for the page to reach a state.

use std::time::Duration;

use tokio::time::Instant;

use crate::prose::shows_text;
use crate::snapshot::quote;
use crate::{Error, ErrorKind, Locator, Page, Result, State, kit, route};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const IDLE_AFTER: Duration = Duration::from_millis(500);

/// Something to [wait for](Page::wait_for).
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let placed = axref_page::Condition::Text("Order placed".into());
/// page.wait_for(placed, std::time::Duration::from_secs(10)).await?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Condition {
    /// The document has been parsed.
    DomContentLoaded,
    /// The document and its images, styles and frames have loaded.
    Load,
    /// No request has been under way for 500 ms.
    NetworkIdle,
    /// A snapshot shows this text, in any letter case and in any frame.
    Text(String),
    /// A snapshot does not show this text, and has no unreadable frame that might.
    TextGone(String),
    /// A matching element is visible.
    Element(Locator),
    /// No matching element is visible.
    ElementGone(Locator),
    /// The whole address matches this pattern, written as for a [`Route`](crate::Route).
    Url(String),
    /// This JavaScript function or expression gives something truthy. If it throws, the wait fails.
    Predicate(String),
}

impl Page {
    /// Waits until a condition holds, across navigations.
    pub async fn wait_for(&self, condition: Condition, timeout: Duration) -> Result<()> {
        let mut quiet = (u64::MAX, Instant::now());
        let poll = async {
            loop {
                match self.holds(&condition, &mut quiet).await {
                    Ok(true) => return Ok(()),
                    Err(error)
                        if !error.is_document_gone() || self.0.session.failure().is_some() =>
                    {
                        return Err(error);
                    }
                    _ => tokio::time::sleep(POLL_INTERVAL).await,
                }
            }
        };
        let waited = tokio::time::timeout(timeout, self.unless_dialog(poll)).await;
        waited.unwrap_or_else(|_| {
            let unmet = match &condition {
                Condition::DomContentLoaded | Condition::Load => "the page was still loading".to_owned(),
                Condition::NetworkIdle => "the network had not gone quiet; the page may poll for ever, so wait for text instead".to_owned(),
                Condition::Text(text) => format!("the text {} had not appeared", quote(text)),
                Condition::TextGone(text) => format!("the text {} was still there, or a frame could not be read", quote(text)),
                Condition::Element(target) => format!("{target} had not appeared"),
                Condition::ElementGone(target) => format!("{target} was still there"),
                Condition::Url(pattern) => format!("the address did not match {}", quote(pattern)),
                Condition::Predicate(_) => "the predicate did not hold".to_owned(),
            };
            Err(Error::new(ErrorKind::Timeout, format!("after {timeout:.1?}, {unmet}")))
        })
    }

    async fn holds(&self, condition: &Condition, quiet: &mut (u64, Instant)) -> Result<bool> {
        Ok(match condition {
            Condition::DomContentLoaded => self.ready_state().await? != "loading",
            Condition::Load => self.ready_state().await? == "complete",
            Condition::NetworkIdle => {
                let state = self.0.monitor.state();
                if state.network.unfinished() > 0 || state.network.last_activity != quiet.0 {
                    *quiet = (state.network.last_activity, Instant::now());
                }
                quiet.1.elapsed() >= IDLE_AFTER
            }
            Condition::Text(text) => shows_text(&self.0.snapshots.capture().await?, text),
            Condition::TextGone(text) => {
                let snapshot = self.0.snapshots.capture().await?;
                !shows_text(&snapshot, text)
                    && !snapshot.nodes().any(|node| node.is(State::Unreadable))
            }
            Condition::Element(target) => self.shows(target).await?,
            Condition::ElementGone(target) => match self.shows(target).await {
                Err(error) if error.kind() == ErrorKind::StaleRef => true,
                shown => !shown?,
            },
            Condition::Url(pattern) => {
                route::compile(pattern)?.is_match(&self.location().await?.url)
            }
            Condition::Predicate(function) => {
                self.run_script(None, function, &[], "!!").await? == true
            }
        })
    }

    async fn ready_state(&self) -> Result<String> {
        let [_, _, state] =
            kit::call::<[String; 3]>(&self.0.snapshots.document().await?, "whereabouts", &[])
                .await?;
        Ok(state)
    }

    async fn shows(&self, target: &Locator) -> Result<bool> {
        let elements = match self.locate_all(target).await {
            Err(error) if error.kind() == ErrorKind::NotActionable => return Ok(false),
            found => found?,
        };
        let checks = elements.iter().map(|element| kit::call::<bool>(element, "isVisible", &[]));
        Ok(futures::future::try_join_all(checks).await?.contains(&true))
    }
}
