//! Waiting for the page to reach a state.

pub(crate) mod response;

use std::time::Duration;

use tokio::time::Instant;

use crate::locator::resolve;
use crate::navigation::location;
use crate::network::glob::Glob;
use crate::output::element::is_seen;
use crate::progress::Progress;
use crate::script::evaluate::{self, Wanted};
use crate::script::is_visible;
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Locator, Result, Snapshot, State};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_TITLE_CHARS: usize = 100;
const STILL_AFTER: Duration = Duration::from_secs(1);
const IDLE_AFTER: Duration = Duration::from_millis(500);

/// Something to [wait for](crate::Page::wait_for).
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
    /// The snapshot has stayed the same for a second, as after a streamed answer.
    Still,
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

/// What one look at the page found.
enum Check {
    Holds,
    /// Completes "when last checked,".
    Saw(String),
}

impl Check {
    fn of(holds: bool, seen: impl FnOnce() -> String) -> Self {
        if holds { Self::Holds } else { Self::Saw(seen()) }
    }
}

pub(crate) async fn wait_for(tab: &Tab, condition: &Condition, timeout: Duration) -> Result<()> {
    let unmet = condition.unmet();
    // What an action began may need frames and timers to end.
    let _awake = tab.wakefulness().hold_if_ever_woken();
    let progress = Progress::new("", timeout);
    // However short the wait, one check finishes.
    progress.begin_step("a first check of the page", timeout.max(tab.options().action_timeout));
    // Quiet from before the wait counts only where the wait is too short to see its own.
    let quiet_from = (timeout > IDLE_AFTER + POLL_INTERVAL * 2).then(Instant::now);
    let poll = async {
        let mut latest = None;
        loop {
            let seen = match check(tab, condition, quiet_from, &mut latest).await {
                Ok(Check::Holds) => return Ok(()),
                Ok(Check::Saw(seen)) => seen,
                Err(error) if tab.outlives(&error) => "the page was navigating".to_owned(),
                Err(error) => return Err(error),
            };
            if progress.within_deadline(tokio::time::sleep(POLL_INTERVAL)).await.is_none()
                || progress.is_overdue()
            {
                let message = format!("after {timeout:.1?}, {unmet}; when last checked, {seen}");
                return Err(Error::new(ErrorKind::Timeout, message));
            }
            progress.wait_for(format!("a check of the page, so {unmet} as far as is known"));
        }
    };
    tab.run(&progress, poll).await
}

impl Condition {
    fn unmet(&self) -> String {
        match self {
            Self::DomContentLoaded | Self::Load => "the page was still loading".to_owned(),
            Self::NetworkIdle => "the network had not gone quiet".to_owned(),
            Self::Still => "the page had not come to rest".to_owned(),
            Self::Text(text) => format!("the text {} had not appeared", quote(text)),
            Self::TextGone(text) => format!("the text {} was still there", quote(text)),
            Self::Element(target) => format!("{target} had not appeared"),
            Self::ElementGone(target) => format!("{target} was still there"),
            Self::Url(pattern) => format!("the address did not match {}", quote(pattern)),
            Self::Predicate(_) => "the predicate did not hold".to_owned(),
        }
    }
}

/// `latest` is the last snapshot that differed from the one before, with its time.
async fn check(
    tab: &Tab,
    condition: &Condition,
    quiet_from: Option<Instant>,
    latest: &mut Option<(Snapshot, Instant)>,
) -> Result<Check> {
    Ok(match condition {
        Condition::DomContentLoaded | Condition::Load => {
            let state = location::document_info(tab).await?.ready_state;
            let is_enough =
                state == "interactive" && matches!(condition, Condition::DomContentLoaded);
            Check::of(is_enough || state == "complete", || {
                format!("its state was {}", quote(&state))
            })
        }
        Condition::NetworkIdle => check_network(tab, quiet_from),
        Condition::Still => {
            let now = tab.snapshotter().capture().await?;
            latest.take_if(|(then, _)| then.text() != now.text());
            let still_for = latest.get_or_insert_with(|| (now, Instant::now())).1.elapsed();
            Check::of(still_for >= STILL_AFTER, || format!("it had changed {still_for:.0?} before"))
        }
        Condition::Text(text) => {
            let snapshot = tab.snapshotter().capture().await?;
            Check::of(snapshot.contains_text(text), || describe(&snapshot))
        }
        Condition::TextGone(text) => {
            let snapshot = tab.snapshotter().capture().await?;
            Check::of(!snapshot.contains_text(text) && !has_unreadable_frame(&snapshot), || {
                describe(&snapshot)
            })
        }
        Condition::Element(target) => {
            let (matched, visible) = count_visible(tab, target).await?;
            Check::of(visible > 0, || format!("{matched} matched, and none was visible"))
        }
        Condition::ElementGone(target) => match count_visible(tab, target).await {
            Err(error) if error.kind() == ErrorKind::StaleRef => Check::Holds,
            counts => {
                let (matched, visible) = counts?;
                Check::of(visible == 0, || {
                    format!("{matched} matched, and {visible} could be seen")
                })
            }
        },
        Condition::Url(pattern) => {
            let url = location::current(tab).await?.url;
            let seen = || format!("it was {}", quote(&tab.redactor().url(&url)));
            Check::of(Glob::new(pattern)?.matches(&url), seen)
        }
        Condition::Predicate(function) => {
            let truth = evaluate::call(tab.session(), None, function, &[], Wanted::Truth).await?;
            Check::of(truth == true, || "it gave something falsy".to_owned())
        }
    })
}

fn check_network(tab: &Tab, quiet_from: Option<Instant>) -> Check {
    let state = tab.monitor().state();
    let unfinished = state.network().unfinished();
    let last_active = state.network().last_active();
    let since = quiet_from.map_or(last_active, |start| start.max(last_active));
    Check::of(unfinished == 0 && since.elapsed() >= IDLE_AFTER, || {
        format!(
            "{unfinished} requests were under way. The page may poll for ever, so wait for text instead"
        )
    })
}

fn has_unreadable_frame(snapshot: &Snapshot) -> bool {
    snapshot.nodes().any(|node| node.is(State::Unreadable))
}

fn describe(snapshot: &Snapshot) -> String {
    let title: String = snapshot.title().chars().take(MAX_TITLE_CHARS).collect();
    let frames =
        if has_unreadable_frame(snapshot) { ", and a frame could not be read" } else { "" };
    format!("the page {} had {} nodes{frames}", quote(&title), snapshot.nodes().count())
}

/// How many elements match, and how many of them are visible.
async fn count_visible(tab: &Tab, target: &Locator) -> Result<(usize, usize)> {
    let elements = match resolve::all(tab, target).await {
        // A ref's element is there, but hidden.
        Err(error) if error.kind() == ErrorKind::NotActionable => return Ok((1, 0)),
        found => found?,
    };
    let checks =
        futures::future::try_join_all(elements.iter().map(|one| one.run(is_visible()))).await?;
    let drawn = Vec::from_iter(elements.iter().zip(checks).filter(|(_, is_drawn)| *is_drawn));
    for (unseen, (element, _)) in drawn.iter().enumerate() {
        if is_seen(tab, element).await? {
            return Ok((elements.len(), drawn.len() - unseen));
        }
    }
    Ok((elements.len(), 0))
}
