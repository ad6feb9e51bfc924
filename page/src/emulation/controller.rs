//! Applies the layers of one connection to each of its tabs, frames and workers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use futures::FutureExt;

use super::applied::Kind;
use super::layer::{Layer, Scope, TabPath};
use super::managed_target::{ManagedTarget, OnAttached};
use super::new_tabs::NewTabs;
use super::permissions::Permissions;
use super::{Confirmation, confirmation};
use crate::cdp::target::{AttachedToTarget, TargetInfo};
use crate::client::TargetId;
use crate::client::internal::BrowserSession;
use crate::client::internal::resume;
use crate::{Browser, Result, Session, lock};

pub(super) type LayerId = u64;

/// One for each connection, because Chrome lets only one session set a tab's time zone or locale.
pub(super) struct Controller {
    browser: Browser,
    state: Mutex<Registry>,
}

#[derive(Default)]
struct Registry {
    layers: BTreeMap<LayerId, Layer>,
    last_id: LayerId,
    targets: Vec<ManagedTarget>,
    new_tabs: Option<NewTabs>,
    /// The targets whose sessions came from `new_tabs`, and would end with it.
    announced: Vec<String>,
    permissions: Permissions,
}

/// The commands that a change has sent.
#[derive(Default)]
pub(super) struct SentCommands {
    /// For permissions and new tabs.
    pub(super) browser: Option<Confirmation>,
    /// To each target, with its id if it is a tab.
    pub(super) targets: Vec<(Option<String>, Confirmation)>,
}

impl Controller {
    pub(super) fn of(browser: &Browser) -> Arc<Self> {
        static ALL: Mutex<Vec<Weak<Controller>>> = Mutex::new(Vec::new());
        let mut all = lock(&ALL);
        all.retain(|controller| controller.strong_count() > 0);
        let mut living = all.iter().filter_map(Weak::upgrade);
        if let Some(known) = living.find(|one| one.browser.shares_connection_with(browser)) {
            return known;
        }
        let controller = Arc::new(Self { browser: browser.clone(), state: Mutex::default() });
        all.push(Arc::downgrade(&controller));
        controller
    }

    pub(super) fn browser(&self) -> &Browser {
        &self.browser
    }

    pub(super) fn add_layer(&self, layer: Layer) -> LayerId {
        let state = &mut *lock(&self.state);
        state.last_id += 1;
        state.layers.insert(state.last_id, layer);
        state.last_id
    }

    /// Nothing is sent before [`update`](Self::update).
    pub(super) fn edit_layer<T>(
        &self,
        id: LayerId,
        edit: impl FnOnce(&mut Layer) -> T,
    ) -> Option<T> {
        lock(&self.state).layers.get_mut(&id).map(edit)
    }

    /// A layer's closures may hold pages, so it is returned, to be dropped with no lock held.
    pub(super) fn remove_layer(&self, id: LayerId) -> Option<Layer> {
        lock(&self.state).layers.remove(&id)
    }

    pub(super) fn is_idle(&self) -> bool {
        lock(&self.state).layers.values().all(Layer::is_empty)
    }

    /// The session that emulates the tab's screen, if one does.
    pub(super) fn screen_session(&self, tab: &str) -> Option<Session> {
        let state = lock(&self.state);
        state.tab(tab).filter(|tab| tab.emulates_a_screen()).map(|tab| tab.session().clone())
    }

    /// Sends what has changed within `scopes`, and detaches from targets that no layer applies to.
    pub(super) fn update(&self, scopes: &[Scope]) -> SentCommands {
        let mut sent = SentCommands::default();
        let state = &mut *lock(&self.state);
        state.targets.retain(|target| {
            if target.has_ended() || !scopes.iter().any(|scope| target.path().is_within(scope)) {
                return !target.has_ended();
            }
            let Some(plan) = target.path().plan(state.layers.values()) else { return false };
            let confirmed = target.update(plan, false);
            sent.targets.push((target.is_root().then(|| target.path().tab.clone()), confirmed));
            true
        });
        if let Some(new_tabs) = &mut state.new_tabs {
            let mut calls = state.permissions.update(new_tabs.session(), state.layers.values());
            let pauses = self.is_launched() || state.layers.values().any(Layer::must_come_first);
            // A browser that refuses has said so already, to `watch_new_tabs`.
            calls.push(new_tabs.set_pauses(pauses).map(|_| Ok(())).boxed());
            sent.browser = Some(confirmation(calls));
        }
        state.announced.retain(|tab| state.targets.iter().any(|one| one.path().tab == *tab));
        if state.announced.is_empty() && !state.layers.values().any(|layer| layer.reaches_new_tabs)
        {
            state.new_tabs = None;
        }
        sent
    }

    /// Attaches to a tab, if any layer applies to it and it has no session yet.
    pub(super) async fn attach(self: &Arc<Self>, tab: &TargetInfo) -> Result<Option<Confirmation>> {
        let path = {
            let state = lock(&self.state);
            let path = state.path_of(tab);
            if state.tab(&path.tab).is_some() || path.plan(state.layers.values()).is_none() {
                return Ok(None);
            }
            path
        };
        let session = self.browser.attach(&TargetId::from(&*path.tab)).await?;
        Ok(self.adopt(&mut lock(&self.state), session, Kind::Tab, path, false))
    }

    /// The confirmation of the latest commands to a tab.
    pub(super) fn latest(&self, tab: &str) -> Option<Confirmation> {
        lock(&self.state).tab(tab).map(ManagedTarget::latest)
    }

    pub(super) async fn watch_new_tabs(self: &Arc<Self>) -> Result<()> {
        let known = lock(&self.state).new_tabs.as_ref().map(NewTabs::started);
        if let Some(started) = known {
            return Ok(started.await?);
        }
        let session = BrowserSession::open(&self.browser).await?;
        let watch = || NewTabs::watch(session, self.is_launched(), self.on_attached(None));
        let started = lock(&self.state).new_tabs.get_or_insert_with(watch).started();
        Ok(started.await?)
    }

    /// Such a browser has no tabs but ours.
    fn is_launched(&self) -> bool {
        self.browser.process_id().is_some()
    }

    /// `None` if the target needs no session, or has one.
    fn adopt(
        self: &Arc<Self>,
        state: &mut Registry,
        session: Session,
        kind: Kind,
        path: TabPath,
        is_waiting: bool,
    ) -> Option<Confirmation> {
        state.targets.retain(|target| !target.has_ended());
        if kind.is_root() && state.tab(&path.tab).is_some() {
            return None;
        }
        let plan = path.plan(state.layers.values())?;
        let on_attached = self.on_attached(Some(path.clone()));
        let target = ManagedTarget::start(session, kind, path, on_attached);
        let confirmed = target.update(plan, is_waiting);
        state.targets.push(target);
        Some(confirmed)
    }

    /// `inside` is the path of the session that announces targets, unless that is the browser's.
    fn on_attached(self: &Arc<Self>, inside: Option<TabPath>) -> OnAttached {
        let weak = Arc::downgrade(self);
        Box::new(move |session, attached| {
            let controller = weak.upgrade();
            // To end any session of a tab resets its media type, so a spare one on ours stays.
            let is_ours = controller.as_ref().is_some_and(|it| {
                let state = lock(&it.state);
                state.path_of(&attached.target_info).plan(state.layers.values()).is_some()
            });
            let adopted =
                controller.and_then(|it| it.take_attached(&session, &attached, inside.clone()));
            let resumed = attached.waiting_for_debugger.then(|| resume(session.clone()));
            let is_spare = inside.is_none() && !(is_ours && attached.target_info.r#type == "page");
            tokio::spawn(async move {
                // One that is resumed and detached at once never starts.
                futures::future::OptionFuture::from(resumed).await;
                match adopted {
                    Some(confirmed) => report(confirmed).await,
                    None if is_spare => session.detach_in_background(),
                    None => {}
                }
            });
        })
    }

    fn take_attached(
        self: &Arc<Self>,
        session: &Session,
        attached: &AttachedToTarget,
        inside: Option<TabPath>,
    ) -> Option<Confirmation> {
        let state = &mut *lock(&self.state);
        let is_waiting = attached.waiting_for_debugger;
        let kind = match &*attached.target_info.r#type {
            // Those that were open already, and so have a title, are covered by whoever has a
            // layer for them.
            "page" if inside.is_none() && (is_waiting || attached.target_info.title.is_empty()) => {
                Kind::Tab
            }
            "iframe" => Kind::CrossSiteFrame,
            "worker" => Kind::Worker,
            "service_worker" => Kind::ServiceWorker,
            // Chrome lets nobody intercept one that already runs.
            "shared_worker" if is_waiting => Kind::SharedWorker,
            _ => return None,
        };
        let path = inside.unwrap_or_else(|| state.path_of(&attached.target_info));
        let tab = path.tab.clone();
        let confirmed = self.adopt(state, session.clone(), kind, path, is_waiting)?;
        if kind.is_root() {
            state.announced.retain(|tab| state.targets.iter().any(|one| one.path().tab == *tab));
            state.announced.push(tab);
        }
        Some(confirmed)
    }
}

impl Registry {
    fn tab(&self, id: &str) -> Option<&ManagedTarget> {
        self.targets.iter().find(|one| one.is_root() && one.path().tab == id && !one.has_ended())
    }

    fn path_of(&self, tab: &TargetInfo) -> TabPath {
        let opener = tab.opener_id.as_deref().and_then(|opener| self.tab(opener));
        TabPath::new(tab, opener.map(ManagedTarget::path))
    }
}

async fn report(confirmed: Confirmation) {
    if let Some(error) = confirmed.await.err().filter(|error| !super::is_harmless(error)) {
        tracing::warn!(%error, "could not set up a tab, frame or worker");
    }
}
