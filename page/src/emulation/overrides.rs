//! The handle that owns and changes one layer of settings and routes.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use tokio::time::timeout;

use super::controller::{Controller, LayerId};
use super::is_harmless;
use super::layer::{Layer, Scope};
use crate::cdp::target::{GetTargetInfo, GetTargets, TargetInfo};
use crate::client::{self, TargetId};
use crate::network::rules::{RequestFilter, Rules};
use crate::target::context::Context;
use crate::{Browser, Error, ErrorKind, Result, Route, Session, Settings};

/// Dropping it undoes its settings and routes.
pub(crate) struct Overrides {
    controller: Arc<Controller>,
    id: LayerId,
    rules: Arc<Rules>,
    /// Taking one change back must not take another with it.
    changing: tokio::sync::Mutex<()>,
}

/// What a change waits for.
#[derive(Clone, Copy)]
pub(crate) struct Wait<'a> {
    /// This tab must confirm it.
    pub(crate) tab: Option<&'a TargetId>,
    /// Any other target gets this long, and otherwise takes the change when it can.
    pub(crate) others: Duration,
}

impl Wait<'_> {
    /// For a change that no one tab must confirm.
    pub(crate) const BRIEFLY: Self = Self { tab: None, others: Duration::from_secs(5) };
}

impl Overrides {
    /// For one tab or context. Nothing is sent yet.
    pub(crate) fn new(browser: &Browser, scope: Scope, filter: Option<RequestFilter>) -> Self {
        Self::of(browser, Layer::new(vec![scope], Settings::new(), Rules::new(filter).into()))
    }

    /// For the scopes that [`add_scope`](Self::add_scope) gives it, and their popups.
    pub(crate) fn shared(
        browser: &Browser,
        settings: Settings,
        routes: Vec<Route>,
        filter: Option<RequestFilter>,
    ) -> Result<Self> {
        settings.validate()?;
        let rules = Rules::new(filter);
        routes.into_iter().try_for_each(|route| rules.add(route))?;
        let layer = Layer::new(Vec::new(), settings, rules.into());
        Ok(Self::of(browser, Layer { shares_routes: true, ..layer }))
    }

    fn of(browser: &Browser, layer: Layer) -> Self {
        let controller = Controller::of(browser);
        let rules = layer.rules.clone();
        Self { id: controller.add_layer(layer), controller, rules, changing: Default::default() }
    }

    pub(crate) fn settings(&self) -> Settings {
        self.edit(|layer| layer.settings.clone())
    }

    pub(crate) fn routes(&self) -> Vec<Route> {
        self.rules.routes()
    }

    /// The session that emulates a tab's screen, if one does. A screenshot through any other would
    /// end that emulation.
    pub(crate) fn screen_session(&self, tab: &TargetId) -> Option<Session> {
        self.controller.screen_session(tab.as_str())
    }

    /// Waits until every layer that applies to a tab is in force there.
    pub(crate) async fn take_effect(&self, tab: &TargetId) -> Result<()> {
        if self.controller.is_idle() {
            return Ok(());
        }
        self.controller.attach(&self.tab_info(tab.as_str()).await?).await?;
        let Some(latest) = self.controller.latest(tab.as_str()) else { return Ok(()) };
        match latest.await {
            Err(error) if error.kind() == client::ErrorKind::Protocol && is_harmless(&error) => {
                Ok(())
            }
            confirmed => confirmed.map_err(refusal),
        }
    }

    /// Has the layer apply to one more tab or context, unless that refuses it.
    pub(crate) async fn add_scope(&self, scope: Scope, wait: Wait<'_>) -> Result<()> {
        let _changing = self.changing.lock().await;
        self.remove_scope(&scope);
        self.edit(|layer| layer.scopes.push(scope.clone()));
        if self.edit(|layer| layer.is_empty()) {
            return Ok(());
        }
        let added = [scope];
        let applied = async {
            self.reach_new_tabs(&self.settings()).await?;
            self.send(&added, wait).await
        };
        applied.await.inspect_err(|_| {
            self.remove_scope(&added[0]);
            self.controller.update(&added);
        })
    }

    /// Settings that the browser refuses are taken back, with those that came beside them.
    pub(crate) async fn configure(&self, settings: &Settings, wait: Wait<'_>) -> Result<()> {
        settings.validate()?;
        let _changing = self.changing.lock().await;
        self.reach_new_tabs(settings).await?;
        let before = self.edit(|layer| {
            let before = layer.settings.clone();
            layer.settings.merge(settings);
            before
        });
        let result = self.send(&self.scopes(), wait).await;
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) {
            let _refused = self.replace_settings(before);
            let _ = self.send(&self.scopes(), wait).await;
        }
        result
    }

    pub(crate) async fn clear(&self, wait: Wait<'_>) -> Result<()> {
        let _changing = self.changing.lock().await;
        let _cleared = self.replace_settings(Settings::new());
        self.send(&self.scopes(), wait).await
    }

    pub(crate) async fn route(&self, route: Route, wait: Wait<'_>) -> Result<()> {
        if self.edit(|layer| layer.shares_routes) || self.has_context() {
            self.reach_new_tabs(&Settings::new()).await?;
        }
        self.rules.add(route)?;
        self.send(&self.scopes(), wait).await
    }

    pub(crate) async fn unroute(&self, pattern: Option<&str>, wait: Wait<'_>) -> Result<usize> {
        let removed = self.rules.remove(pattern);
        if self.rules.is_answering() {
            let rules = self.rules.clone();
            let controller = Arc::downgrade(&self.controller);
            let scopes = self.scopes();
            tokio::spawn(async move {
                rules.all_answered().await;
                if let Some(controller) = controller.upgrade() {
                    controller.update(&scopes);
                }
            });
        }
        match self.send(&self.scopes(), wait).await {
            // The task above may end the tab's private session first, which undoes the route too.
            Err(error) if error.kind() != ErrorKind::Client(client::ErrorKind::Detached) => {
                Err(error)
            }
            _ => Ok(removed),
        }
    }

    /// For when the tab or context has closed. A closure may hold its page, which could otherwise
    /// never be dropped.
    pub(crate) fn end(&self) {
        let layer = self.controller.remove_layer(self.id);
        if let Some(layer) = layer.filter(|layer| !layer.is_empty() || layer.reaches_new_tabs) {
            self.controller.update(&layer.scopes);
        }
        self.rules.remove(None);
    }

    /// After [`end`](Self::end) there is no layer, and this gives the default.
    fn edit<T: Default>(&self, edit: impl FnOnce(&mut Layer) -> T) -> T {
        self.controller.edit_layer(self.id, edit).unwrap_or_default()
    }

    fn scopes(&self) -> Vec<Scope> {
        self.edit(|layer| layer.scopes.clone())
    }

    fn has_context(&self) -> bool {
        self.scopes().iter().any(|scope| matches!(scope, Scope::Context(_)))
    }

    fn remove_scope(&self, scope: &Scope) {
        self.edit(|layer| layer.scopes.retain(|other| other != scope));
    }

    /// The old ones are returned, because their closures must be dropped with no lock held.
    fn replace_settings(&self, settings: Settings) -> Settings {
        self.edit(|layer| std::mem::replace(&mut layer.settings, settings))
    }

    /// From now on, the layer reaches new tabs. Permissions are granted through the session that
    /// hears of those.
    async fn reach_new_tabs(&self, settings: &Settings) -> Result<()> {
        let grants = !settings.permissions.is_empty();
        if grants {
            let contexts = self.permission_contexts().await?;
            self.edit(|layer| layer.permission_contexts = contexts);
        }
        self.edit(|layer| layer.reaches_new_tabs = true);
        let is_optional = !grants && !self.has_context();
        match self.controller.watch_new_tabs().await {
            // Embedders, and endpoints of a single page, do not allow it.
            Err(error)
                if is_optional
                    && error.kind() == ErrorKind::Client(client::ErrorKind::Protocol) =>
            {
                tracing::warn!(%error, "settings will not reach this tab's popups");
                Ok(())
            }
            result => result,
        }
    }

    async fn permission_contexts(&self) -> Result<Vec<Option<String>>> {
        let mut contexts = Vec::new();
        for scope in self.scopes() {
            let id = match scope {
                Scope::Context(id) => Some(id),
                Scope::Tab(id) => match self.tab_info(&id).await {
                    Err(error) if error.is_gone() => continue,
                    tab => tab?.browser_context_id,
                },
            };
            let context = Context::with_id(self.controller.browser(), id).await?;
            if matches!(context, Context::Unnamed) {
                let message =
                    "no permission can be granted in an incognito window or a second profile";
                return Err(Error::new(ErrorKind::Refused, message));
            }
            contexts.push(context.into_id());
        }
        Ok(contexts)
    }

    async fn send(&self, scopes: &[Scope], wait: Wait<'_>) -> Result<()> {
        let is_required = |tab: &str| wait.tab.is_some_and(|required| required.as_str() == tab);
        let mut sent = self.controller.update(scopes);
        for scope in scopes {
            let tabs = match (self.tabs_in(scope).await, scope) {
                (Err(error), Scope::Tab(id)) if error.is_gone() && !is_required(id) => {
                    // Its popups go free with it.
                    self.remove_scope(scope);
                    self.controller.update(std::slice::from_ref(scope));
                    continue;
                }
                (tabs, _) => tabs?,
            };
            for tab in tabs {
                match self.controller.attach(&tab).await {
                    Ok(Some(confirmed)) => sent.targets.push((Some(tab.target_id), confirmed)),
                    Err(error) if !error.is_gone() || is_required(&tab.target_id) => {
                        return Err(error);
                    }
                    _ => {}
                }
            }
        }
        let (required, others): (Vec<_>, Vec<_>) =
            sent.targets.into_iter().partition(|(tab, _)| tab.as_deref().is_some_and(is_required));
        let required = required.into_iter().map(|(_, confirmed)| confirmed);
        try_join_all(Vec::from_iter(required.chain(sent.browser))).await.map_err(refusal)?;
        let others =
            join_all(others.into_iter().map(|(_, confirmed)| timeout(wait.others, confirmed)));
        let mut errors = others.await.into_iter().flatten().filter_map(Result::err);
        errors.find(|error| !is_harmless(error)).map_or(Ok(()), |error| Err(refusal(error)))
    }

    async fn tabs_in(&self, scope: &Scope) -> Result<Vec<TargetInfo>> {
        match scope {
            Scope::Tab(id) => Ok(vec![self.tab_info(id).await?]),
            Scope::Context(id) => {
                let browser = self.controller.browser().session();
                let mut all = browser.send(GetTargets::new()).await?.target_infos;
                all.retain(|one| {
                    one.r#type == "page" && one.browser_context_id.as_ref() == Some(id)
                });
                Ok(all)
            }
        }
    }

    async fn tab_info(&self, id: &str) -> Result<TargetInfo> {
        let browser = self.controller.browser().session();
        Ok(browser.send(GetTargetInfo::new().target_id(id)).await?.target_info)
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
