//! Chooses options of a drop-down that a page has built itself, by opening it and clicking them.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::actionability::next_frame;
use super::click::{Purpose, click};
use super::pipeline::Action;
use super::verify::{ReadBack, Wanted};
use crate::input::keyboard;
use crate::navigation::settle::POLL_INTERVAL;
use crate::script::PAGE_SCRIPT;
use crate::snapshot::internal::WithNodes;
use crate::snapshot::quote;
use crate::{Click, Element, Error, ErrorKind, Locator, Modifier, Result};

/// How many looks a list gets to show what it is about to, or to close by itself.
const LOOKS: usize = 8;
/// A filter may wait this long after a key before it searches.
const FILTER_DELAY: Duration = Duration::from_secs(1);
/// A list whose state lives on a server shows a choice this late.
const TOGGLE_DELAY: Duration = Duration::from_secs(1);
const MAX_CORRECTIONS: usize = 50;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// Finds the drop-down that an element stands for. The other entries take that one.
    fn begin_drop_down() -> WithNodes<()> = beginDropDown;
    fn drop_down_state() -> DropDownState = dropDownState;
    /// Gives its text, if the drop-down has a field that filters its options.
    fn select_filter() -> Option<String> = selectFilter;
    fn find_option(wanted: &str) -> WithNodes<Search> = findOption;
    fn scroll_to_option(wanted: &str) -> () = scrollToOption;
    /// With its label, if it is one to take out.
    fn find_wrong_option() -> WithNodes<Option<String>> = findWrongOption;
    fn toggle_state() -> Option<bool> = toggleState;
    fn leave_drop_down() -> () = leaveDropDown;
    fn find_lost_options() -> WithNodes<()> = findLostOptions;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DropDownState {
    is_open: bool,
    /// It is a plain list, or does not tell for sure when it has closed.
    stays_open: bool,
    /// It takes several options, and some from before may still be chosen.
    may_hold_others: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    offered: Vec<String>,
    /// The option is chosen already, and a click might undo that.
    is_done: bool,
}

struct Filter {
    typed_at: Instant,
    earlier_text: String,
}

struct DropDown<'a> {
    action: &'a Action<'a>,
    target: &'a Locator,
    control: Element,
}

pub(super) async fn select(
    action: &Action<'_>,
    target: &Locator,
    element: &Element,
    labels: &[&str],
) -> Result<()> {
    let Some(control) = element.find(begin_drop_down()).await?.1.pop() else {
        let message = format!("{target} is not a drop-down; click it, and then click the option");
        return Err(Error::new(ErrorKind::Refused, message));
    };
    if labels.is_empty() {
        return Err(Error::new(ErrorKind::Refused, format!("{target} needs an option to choose")));
    }
    let drop_down = DropDown { action, target, control };
    for label in labels {
        action.progress().renew();
        drop_down.open().await?;
        match drop_down.find(label).await {
            Ok(Some(option)) => drop_down.press(&option, label).await?,
            Ok(None) => {}
            Err(error) => {
                drop_down.close().await?;
                return Err(error);
            }
        }
    }
    if labels.len() > 1 {
        drop_down.add_lost().await?;
    }
    action.expect(ReadBack::new(target, &drop_down.control, Wanted::Options));
    match drop_down.finish().await {
        // The choice has led to another page.
        Err(error) if error.is_gone() => Ok(()),
        finished => finished,
    }
}

/// If `field` is a drop-down that comes to show one option with this label in time, clicks that and
/// gives the drop-down.
pub(super) async fn choose_suggested(
    action: &Action<'_>,
    field: &Element,
    label: &str,
    patience: Duration,
) -> Result<Option<Element>> {
    let Some(control) = field.find(begin_drop_down()).await?.1.pop() else { return Ok(None) };
    let start = Instant::now();
    while start.elapsed() < patience {
        sleep(POLL_INTERVAL).await;
        let (search, found) = control.find(find_option(label)).await?;
        if let [only] = &found[..] {
            action.progress().renew();
            if !search.is_done {
                click(action, &only.into(), &Click::new(), Purpose::Deciding).await?;
            }
            return Ok(Some(control));
        }
    }
    Ok(None)
}

impl DropDown<'_> {
    async fn state(&self) -> Result<DropDownState> {
        self.action.with_frames(next_frame(&self.control)).await?;
        Ok(self.control.run(drop_down_state()).await?)
    }

    async fn open(&self) -> Result<()> {
        if self.state().await?.is_open {
            return Ok(());
        }
        self.control.run(leave_drop_down()).await?;
        let opened =
            click(self.action, &(&self.control).into(), &Click::new(), Purpose::Preparing).await;
        opened.map_err(|error| self.about("could not be opened", error))
    }

    async fn press(&self, option: &Element, label: &str) -> Result<()> {
        self.action.progress().renew();
        let before = option.run(toggle_state()).await?;
        let pressed = click(self.action, &option.into(), &Click::new(), Purpose::Deciding).await;
        pressed.map_err(|error| self.about(&format!("has the option {}", quote(label)), error))?;
        let start = Instant::now();
        while before.is_some()
            && start.elapsed() < TOGGLE_DELAY
            && option.run(toggle_state()).await.is_ok_and(|now| now == before)
        {
            sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }

    /// In some lists a plain click takes the other choices back, and one with a key held adds.
    async fn add_lost(&self) -> Result<()> {
        next_frame(&self.control).await?;
        for option in self.control.find(find_lost_options()).await?.1 {
            let adding = Click::new().modifier(Modifier::ControlOrMeta);
            click(self.action, &option.into(), &adding, Purpose::Deciding).await?;
        }
        Ok(())
    }

    fn about(&self, what: &str, error: Error) -> Error {
        let message = format!("{} {what}, but {error}", self.target);
        error.reworded(message)
    }

    /// Looks for an option, then scrolls for it, and then filters for it. `None` if it is chosen.
    async fn find(&self, label: &str) -> Result<Option<Element>> {
        let mut filter: Option<Filter> = None;
        let mut offered = Vec::new();
        let mut looks = 0;
        loop {
            self.action.progress().wait_for(format!("{} to show its options", self.target));
            let (search, mut found) = self.control.find(find_option(label)).await?;
            if found.len() > 1 {
                let message =
                    format!("{} has several options {}; click one", self.target, quote(label));
                return Err(Error::new(ErrorKind::Ambiguous, message));
            }
            if let Some(option) = found.pop() {
                return Ok(Some(option).filter(|_| !search.is_done));
            }
            let is_in_vain =
                |filter: &Filter| filter.typed_at.elapsed() > FILTER_DELAY && !self.is_loading();
            if filter.as_ref().is_some_and(is_in_vain) || self.action.progress().is_overdue() {
                if let Some(filter) = filter {
                    self.filter_by(&filter.earlier_text).await?;
                }
                return Err(self.lacks(&offered));
            }
            looks += 1;
            // A field to type in may open only at a key.
            if looks == LOOKS / 2
                && search.offered.is_empty()
                && !self.state().await?.is_open
                && self.control.run(select_filter()).await?.is_some()
            {
                keyboard::press(self.control.session(), "ArrowDown").await?;
            }
            if filter.is_none() && (!offered.is_empty() || looks > LOOKS) {
                filter = self.filter_by(label).await?;
            }
            if filter.is_none() && !search.offered.is_empty() {
                if offered.is_empty() {
                    offered = search.offered;
                }
                // More than once, because a list that is still opening may put itself back.
                self.control.run(scroll_to_option(label)).await?;
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    async fn filter_by(&self, text: &str) -> Result<Option<Filter>> {
        let Some(earlier_text) = self.control.run(select_filter()).await? else { return Ok(None) };
        let session = self.control.session();
        if text.is_empty() {
            keyboard::press(session, "Delete").await?;
        } else {
            keyboard::insert_text(session, text).await?;
            // Some filters listen only for keys.
            keyboard::press(session, "Shift").await?;
        }
        Ok(Some(Filter { typed_at: Instant::now(), earlier_text }))
    }

    fn is_loading(&self) -> bool {
        let since = self.action.mark_start();
        self.action.tab().monitor().state().network().awaits(since, u64::MAX)
    }

    fn lacks(&self, offered: &[String]) -> Error {
        let offers = match offered {
            [] => "it shows none".to_owned(),
            some => format!("it shows {}", quote(&some.join(" | "))),
        };
        Error::new(ErrorKind::NotFound, format!("{} has no such option; {offers}", self.target))
    }

    /// A list that takes several may hold others from before. Some close after each choice.
    async fn finish(&self) -> Result<()> {
        for _ in 0..LOOKS {
            match self.state().await? {
                DropDownState { is_open: false, may_hold_others: false, .. } => return Ok(()),
                DropDownState { is_open: false, .. } => break,
                _ => {}
            }
        }
        for _ in 0..MAX_CORRECTIONS {
            if !self.state().await?.is_open {
                self.open().await?;
                next_frame(&self.control).await?;
            }
            let (label, mut found) = self.control.find(find_wrong_option()).await?;
            let Some(option) = found.pop() else { break };
            self.press(&option, "that was chosen before").await?;
            if let Some(label) = label {
                self.action.note(format!("An earlier choice was removed: {}", quote(&label)));
            }
            next_frame(&self.control).await?;
        }
        self.close().await
    }

    /// Escape is pressed only on a list that says it is open, because it would close a dialog too.
    async fn close(&self) -> Result<()> {
        self.action.begin_input(Duration::ZERO);
        let state = self.state().await?;
        if state.is_open && !state.stays_open {
            keyboard::press(self.control.session(), "Escape").await?;
        }
        Ok(())
    }
}
