//! What calls that name their tab need of the list.

use std::collections::HashMap;

use axref_page::Page;
use axref_page::client::TargetId;
use axref_page::internal::SharedOverrides;

use super::{Tab, Tabs, TrackedTab};
use crate::Result;

impl Tabs {
    /// The same list, in which only the current page is worked on.
    pub(in crate::session) fn lane(&self) -> Result<Self> {
        let copy = |tab: &Tab| {
            let page = self.tracked().filter(|_| Some(tab.target.id()) == self.current.as_ref());
            let tracked = page.map(|page| TrackedTab::new(page.clone(), self.console_level));
            Tab { target: tab.target.clone(), tracked, opened_here: false, shown: None }
        };
        let no_filter = None::<fn(&str) -> bool>;
        Ok(Self {
            browser: self.browser.clone(),
            tabs: self.tabs.iter().map(copy).collect(),
            current: self.current.clone(),
            names: HashMap::new(),
            visited_from: None,
            owns_contexts: false,
            other_candidates: Vec::new(),
            downloads: self.downloads.clone(),
            ever_tracked: self.current.iter().cloned().collect(),
            home: self.home.clone(),
            contexts: self.contexts.clone(),
            overrides: SharedOverrides::new(
                &self.browser,
                Default::default(),
                Vec::new(),
                no_filter,
            )?,
            options: self.options.clone(),
            ..*self
        })
    }

    pub(in crate::session) fn pages(&self) -> impl Iterator<Item = &Page> {
        self.tabs.iter().filter_map(|tab| Some(&tab.tracked.as_ref()?.page))
    }

    /// What calls have named a tab.
    pub(crate) fn name_of(&self, tab: &TargetId) -> Option<&String> {
        let is_it =
            |(name, id): &(&String, &TargetId)| *id == tab && name.parse::<usize>().is_err();
        self.names.iter().find(is_it).map(|(name, _)| name)
    }
}
