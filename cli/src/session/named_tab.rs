//! Calls that name their tab, and leave the current one as it is.

use axref_page::Page;
use axref_page::snapshot::quote;

use super::tabs::Tabs;
use super::{Context, Hosting, Loss};
use crate::journal::recording::Recorder;
use crate::{Error, ErrorKind, Result};

const MAX_NAMES: usize = 1024;

impl Context {
    /// Makes a tab the current one until `end_visit`. With `opens`, a new name gets a new tab.
    pub(crate) async fn visit(&mut self, name: &str, opens: bool) -> Result<Page> {
        let failed = |Loss { message, .. }| Error::new(ErrorKind::Browser, message);
        if self.tabs.as_ref().is_some_and(|tabs| tabs.browser().session().failure().is_some()) {
            self.recover().await.map(failed).map_or(Ok(()), Err)?;
        }
        let tabs = self.tabs().await?;
        let index = name.parse::<usize>().ok();
        let listed = match index {
            Some(index) => Some(tabs.id_at(index).await?),
            None => None,
        };
        tabs.choose_current().await?;
        let known = tabs.names.remove(name);
        let is_open = |id: &_| tabs.tabs.iter().any(|tab| tab.target.id() == id);
        // An index is remembered after its tab has closed, since it then leads to another.
        tabs.names.retain(|name, id| is_open(id) || name.parse::<usize>().is_ok());
        if let Some(listed) =
            listed.clone().filter(|id| known.as_ref().is_some_and(|known| known != id))
        {
            tabs.names.insert(name.to_owned(), listed);
            let message = format!(
                "tab {name} is another one now, since a tab has closed; list the tabs, and call again"
            );
            return Err(Error::new(ErrorKind::Target, message));
        }
        let wanted = listed.or(known).filter(is_open);
        tabs.visited_from = Some(tabs.current.clone());
        match wanted {
            Some(id) => tabs.current = Some(id),
            None if opens && index.is_none() && tabs.names.len() < MAX_NAMES => {
                tabs.open(None).await?
            }
            None => {
                let message = format!(
                    "no open tab is named {}; navigate with that name to open one",
                    quote(name)
                );
                return Err(Error::new(ErrorKind::Target, message));
            }
        }
        tabs.names.extend(tabs.current.clone().map(|id| (name.to_owned(), id)));
        match self.recover().await {
            Some(loss) if !loss.is_lasting => Err(failed(loss)),
            _ => self.page().await,
        }
    }

    pub(crate) fn end_visit(&mut self) {
        if let Some(tabs) = &mut self.tabs
            && let Some(earlier) = tabs.visited_from.take()
        {
            tabs.current = earlier;
        }
    }

    pub(crate) fn is_in_named_tab(&self) -> bool {
        self.is_lane || self.tabs.as_ref().is_some_and(|tabs| tabs.visited_from.is_some())
    }

    /// Whether tools still work on this page.
    pub(crate) fn tracks(&self, page: &Page) -> bool {
        self.tabs.iter().flat_map(Tabs::pages).any(|it| it.session().id() == page.session().id())
    }

    /// A context for the current page alone, with the same refs, secrets and limits.
    pub(crate) fn lane(&self) -> Result<Self> {
        Ok(Self {
            settings: self.settings.clone(),
            hosting: Hosting::default(),
            secrets: self.secrets.clone(),
            policy: self.policy.clone(),
            state: None,
            refs: self.refs.clone(),
            given: None,
            lease: None,
            tabs: self.tabs.as_ref().map(Tabs::lane).transpose()?,
            interrupted: None,
            has_started: true,
            is_lane: true,
            is_brief: false,
            reply_limit: self.reply_limit,
            notes: Vec::new(),
            recorder: Recorder::default(),
            trace: None,
            video: None,
        })
    }
}
