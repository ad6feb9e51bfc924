//! The layer of one `Page` or `BrowserContext`, and the ways in which it changes.

use std::sync::Arc;

use futures::future::{join_all, try_join_all};

use super::controller::{Controller, LayerId, Sent};
use super::is_harmless;
use super::layer::{Layer, Scope};
use crate::cdp::target::{GetTargetInfo, GetTargets, TargetInfo};
use crate::intercept::rules::{RequestFilter, Rules};
use crate::progress::Progress;
use crate::{Browser, Error, ErrorKind, Result, Route, Session, Settings, client};

/// Dropping it undoes its settings and routes.
pub(crate) struct Overrides {
    controller: Arc<Controller>,
    id: LayerId,
    scope: Scope,
    rules: Arc<Rules>,
    /// Taking one change back must not take another with it.
    changing: tokio::sync::Mutex<()>,
}

impl Overrides {
    /// Nothing is sent yet.
    pub(crate) fn new(browser: &Browser, scope: Scope, filter: Option<RequestFilter>) -> Self {
        let controller = Controller::of(browser);
        let rules = Arc::new(Rules::new(filter));
        let id = controller.add_layer(Layer {
            reaches_new_tabs: false,
            shares_routes: false,
            scope: scope.clone(),
            settings: None,
            rules: rules.clone(),
            context: None,
        });
        Self { controller, id, scope, rules, changing: Default::default() }
    }

    pub(crate) fn routes(&self) -> Vec<Route> {
        self.rules.routes()
    }

    /// The session that emulates the tab's screen, if one does. A screenshot through any other would
    /// end that emulation.
    pub(crate) fn screen_session(&self) -> Option<Session> {
        let Scope::Tab(tab) = &self.scope else { return None };
        self.controller.screen_session(tab)
    }

    /// Waits until whatever holds for a tab is in force there.
    pub(crate) async fn take_effect(&self) -> Result<()> {
        if self.controller.is_idle() {
            return Ok(());
        }
        for tab in self.tabs().await? {
            self.controller.cover(&tab).await?;
            let Some(latest) = self.controller.latest(&tab.target_id) else { continue };
            match latest.await {
                Err(error)
                    if error.kind() == client::ErrorKind::Protocol && is_harmless(&error) => {}
                confirmed => confirmed.map_err(refusal)?,
            }
        }
        Ok(())
    }

    /// From now on, new tabs wait until the settings have reached them. `context` is how commands
    /// name the layer's context.
    pub(crate) async fn reach_new_tabs(&self, context: Option<String>) -> Result<()> {
        self.controller.edit_layer(self.id, |layer| {
            layer.reaches_new_tabs = true;
            layer.context = context;
        });
        self.controller.watch_new_tabs().await
    }

    pub(crate) fn share_routes(&self) {
        self.controller.edit_layer(self.id, |layer| layer.shares_routes = true);
    }

    /// Settings that the browser refuses are taken back, with those that came beside them.
    pub(crate) async fn merge(&self, settings: &Settings, progress: &Progress) -> Result<()> {
        let _changing = self.changing.lock().await;
        let before = self.controller.edit_layer(self.id, |layer| {
            let before = layer.settings.clone();
            layer.settings.get_or_insert_default().merge(settings);
            before
        });
        let result = self.send(progress).await;
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) {
            let _refused = self.replace_settings(before.flatten());
            let _ = self.send(progress).await;
        }
        result
    }

    pub(crate) async fn clear(&self, progress: &Progress) -> Result<()> {
        let _changing = self.changing.lock().await;
        let _cleared = self.replace_settings(None);
        self.send(progress).await
    }

    pub(crate) async fn route(&self, route: Route, progress: &Progress) -> Result<()> {
        self.rules.add(route)?;
        self.send(progress).await
    }

    pub(crate) async fn unroute(
        &self,
        pattern: Option<&str>,
        progress: &Progress,
    ) -> Result<usize> {
        let removed = self.rules.remove(pattern);
        if self.rules.is_answering() {
            let rules = self.rules.clone();
            let controller = Arc::downgrade(&self.controller);
            let scope = self.scope.clone();
            tokio::spawn(async move {
                rules.all_answered().await;
                if let Some(controller) = controller.upgrade() {
                    controller.update(&scope);
                }
            });
        }
        self.send(progress).await.map(|()| removed)
    }

    /// For when the tab or context has closed. A closure may hold its page, which could otherwise
    /// never be dropped.
    pub(crate) fn end(&self) {
        let layer = self.controller.remove_layer(self.id);
        if layer.as_ref().is_some_and(|layer| !layer.is_empty() || layer.reaches_new_tabs) {
            self.controller.update(&self.scope);
        }
        self.rules.remove(None);
    }

    fn replace_settings(&self, settings: Option<Settings>) -> Option<Settings> {
        let replace = |layer: &mut Layer| std::mem::replace(&mut layer.settings, settings);
        self.controller.edit_layer(self.id, replace).flatten()
    }

    /// The layer's own tab must answer. Any other target gets until the deadline.
    async fn send(&self, progress: &Progress) -> Result<()> {
        let mut sent: Sent = self.controller.update(&self.scope);
        for tab in self.tabs().await? {
            match self.controller.cover(&tab).await {
                Ok(Some(confirmed)) => sent.add(&self.scope, Some(&tab.target_id), confirmed),
                Err(error) if !error.is_gone() || matches!(self.scope, Scope::Tab(_)) => {
                    return Err(error);
                }
                _ => {}
            }
        }
        try_join_all(sent.own).await.map_err(refusal)?;
        let others = sent.others.into_iter().map(|confirmed| progress.within_deadline(confirmed));
        let mut errors = join_all(others).await.into_iter().flatten().filter_map(Result::err);
        errors.find(|error| !is_harmless(error)).map_or(Ok(()), |error| Err(refusal(error)))
    }

    async fn tabs(&self) -> Result<Vec<TargetInfo>> {
        let browser = self.controller.browser().session();
        match &self.scope {
            Scope::Tab(id) => {
                Ok(vec![browser.send(GetTargetInfo::new().target_id(id)).await?.target_info])
            }
            Scope::Context(id) => {
                let mut all = browser.send(GetTargets::new()).await?.target_infos;
                all.retain(|one| {
                    one.r#type == "page" && one.browser_context_id.as_ref() == Some(id)
                });
                Ok(all)
            }
        }
    }
}

impl Drop for Overrides {
    fn drop(&mut self) {
        self.end();
    }
}

fn refusal(error: client::Error) -> Error {
    if error.kind() != client::ErrorKind::Protocol || error.is_gone() {
        return error.into();
    }
    let message = format!("the browser refused a setting: {error}");
    Error::from(error).with_kind(ErrorKind::InvalidInput).reworded(message)
}
