//! The downloads of one browser, and which tab each belongs to.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::client::TargetId;
use crate::{Download, DownloadState};

const DOWNLOADS_KEPT: usize = 256;
const POPUPS_KEPT: usize = 256;
const MAX_OPENER_DEPTH: usize = 8;

/// A count of beginnings and ends, which orders them against an action's start.
pub(crate) type DownloadTick = u64;

#[derive(Default)]
pub(crate) struct DownloadLog {
    now: DownloadTick,
    entries: VecDeque<Entry>,
    /// Each popup, with the tab that opened it.
    openers: VecDeque<(String, String)>,
    /// The tabs that pages follow. The downloads of any other are the user's own business.
    followed: Vec<String>,
    folders: HashSet<PathBuf>,
}

struct Entry {
    guid: String,
    download: Download,
    /// The tab or frame that began it, and the tabs that opened that.
    tabs: Vec<String>,
    is_followed: bool,
    began_at: DownloadTick,
    ended_at: Option<DownloadTick>,
    /// The state that was last reported.
    reported: Option<DownloadState>,
    is_awaited: bool,
}

impl Entry {
    fn belongs_to(&self, tab: &str) -> bool {
        self.tabs.iter().any(|one| one == tab)
    }

    fn was_followed_in(&self, tabs: &[TargetId]) -> bool {
        self.is_followed && tabs.iter().any(|tab| self.belongs_to(tab.as_str()))
    }
}

impl DownloadLog {
    pub(crate) fn now(&self) -> DownloadTick {
        self.now
    }

    /// The downloads of a tab and its popups that began after `since`.
    pub(crate) fn begun_since(&self, tab: &str, since: DownloadTick) -> Vec<Download> {
        let own = self.entries.iter().filter(|one| one.belongs_to(tab) && one.began_at > since);
        own.map(|entry| entry.download.clone()).collect()
    }

    /// The first that has ended after `since`. Each is given once.
    pub(crate) fn take_ended(&mut self, tab: &str, since: DownloadTick) -> Option<Download> {
        let is_new = |one: &&mut Entry| !one.is_awaited && one.ended_at > Some(since);
        let entry = self.entries.iter_mut().filter(|one| one.belongs_to(tab)).find(is_new)?;
        entry.is_awaited = true;
        Some(entry.download.clone())
    }

    /// The first to have ended after `since`, and when it did.
    pub(crate) fn ended_after(
        &self,
        tab: &str,
        since: DownloadTick,
    ) -> Option<(Download, DownloadTick)> {
        let ended =
            self.entries.iter().filter(|one| one.belongs_to(tab) && one.ended_at > Some(since));
        let first = ended.min_by_key(|entry| entry.ended_at)?;
        Some((first.download.clone(), first.ended_at?))
    }

    pub(super) fn of_followed_tabs(&self, tabs: &[TargetId]) -> Vec<Download> {
        let followed = self.entries.iter().filter(|entry| entry.was_followed_in(tabs));
        followed.map(|entry| entry.download.clone()).collect()
    }

    pub(super) fn take_unreported(&mut self, tabs: &[TargetId]) -> Vec<Download> {
        let mut news = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| entry.was_followed_in(tabs)) {
            if entry.reported.replace(entry.download.state) != Some(entry.download.state) {
                news.push(entry.download.clone());
            }
        }
        news
    }

    pub(crate) fn follow(&mut self, tab: &str) {
        self.followed.push(tab.to_owned());
    }

    pub(crate) fn unfollow(&mut self, tab: &str) {
        if let Some(at) = self.followed.iter().position(|one| one == tab) {
            self.followed.swap_remove(at);
        }
    }

    pub(super) fn note_popup(&mut self, popup: String, opener: String) {
        if self.openers.len() == POPUPS_KEPT {
            self.openers.pop_front();
        }
        self.openers.push_back((popup, opener));
    }

    /// The browser tells of a download with its frame, and a followed tab does so with itself.
    pub(crate) fn begin(&mut self, guid: &str, source: &str, url: String, file_name: String) {
        let opener_of = |tab: &String| {
            self.openers.iter().find(|(popup, _)| popup == tab).map(|(_, opener)| opener.clone())
        };
        let lineage = std::iter::successors(Some(source.to_owned()), opener_of);
        let tabs: Vec<String> = lineage.take(MAX_OPENER_DEPTH).collect();
        let is_followed = tabs.iter().any(|tab| self.followed.contains(tab));
        if let Some(known) = self.entries.iter_mut().find(|entry| entry.guid == guid) {
            known.tabs.extend(tabs);
            known.is_followed |= is_followed;
            return;
        }
        if self.entries.len() == DOWNLOADS_KEPT {
            self.entries.pop_front();
        }
        self.now += 1;
        self.entries.push_back(Entry {
            guid: guid.to_owned(),
            download: Download {
                url,
                file_name,
                state: DownloadState::InProgress,
                path: None,
                redactor: Default::default(),
            },
            tabs,
            is_followed,
            began_at: self.now,
            ended_at: None,
            reported: None,
            is_awaited: false,
        });
    }

    pub(super) fn add_folder(&mut self, folder: &Path) {
        self.folders.insert(folder.to_owned());
    }

    pub(super) fn file_of(&self, guid: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(guid)).find(|path| path.is_file())
    }

    /// The name that a file should get, if it has arrived under its id in a folder of ours.
    pub(super) fn name_for(&self, guid: &str, arrived: &Path) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.guid == guid)?;
        let is_ours = self.folders.iter().any(|folder| folder.join(guid) == arrived);
        is_ours.then_some(&entry.download.file_name)
    }

    pub(crate) fn end(&mut self, guid: &str, state: DownloadState, path: Option<PathBuf>) {
        let Some(entry) = self.entries.iter_mut().find(|entry| entry.guid == guid) else { return };
        self.now += 1;
        entry.ended_at = Some(self.now);
        entry.download.state = state;
        entry.download.path = path;
    }
}
