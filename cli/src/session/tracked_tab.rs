//! A tab that tools work on, with its page tools and console messages.

use axref_page::{ConsoleMessage, Level, Page, Updates};

use crate::reply::report::Note;
use crate::webmcp::PageTools;

const MESSAGES_TOLD: usize = 20;

pub(super) struct TrackedTab {
    pub(super) page: Page,
    pub(super) tools: PageTools,
    /// The messages, and the lowest level that replies report.
    console: Option<(Updates<ConsoleMessage>, Level)>,
}

impl TrackedTab {
    pub(super) fn new(page: Page, console_level: Option<Level>) -> Self {
        let below_error = console_level.filter(|level| *level < Level::Error);
        let console = below_error.map(|level| (page.console_stream(), level));
        Self { page, tools: PageTools::default(), console }
    }

    /// Errors are left out, because an action's outcome tells of them.
    pub(super) fn take_console_notes(&mut self) -> Vec<Note> {
        let Some((messages, least)) = &mut self.console else { return Vec::new() };
        let arrived = std::iter::from_fn(|| messages.try_recv()).flatten();
        let mut wanted = arrived.filter(|one| (*least..Level::Error).contains(&one.level));
        let mut notes: Vec<_> = wanted.by_ref().take(MESSAGES_TOLD).map(Note::Console).collect();
        if let more @ 1.. = wanted.count() {
            notes.push(Note::Text(format!("{more} more messages are in the console")));
        }
        notes
    }
}
