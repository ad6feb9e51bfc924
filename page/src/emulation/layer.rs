//! Layers of settings and routes, and how they merge into a plan for one tab.

use std::sync::Arc;

use crate::Settings;
use crate::cdp::target::TargetInfo;
use crate::network::rules::Rules;

const MAX_OPENERS: usize = 32;

/// The id of a browser context or a tab.
#[derive(Clone, PartialEq)]
pub(crate) enum Scope {
    Context(String),
    Tab(String),
}

/// One set of settings and routes, and the tabs and contexts that it applies to.
pub(super) struct Layer {
    pub(super) scopes: Vec<Scope>,
    pub(super) settings: Settings,
    pub(super) rules: Arc<Rules>,
    /// For a tab, that means its popups.
    pub(super) reaches_new_tabs: bool,
    /// Whether a tab's popups get its routes too.
    pub(super) shares_routes: bool,
    /// Where its permissions are granted. `None` is the default context.
    pub(super) permission_contexts: Vec<Option<String>>,
}

/// The tab that a target belongs to, with its context and its openers.
#[derive(Clone)]
pub(super) struct TabPath {
    pub(super) tab: String,
    context: Option<String>,
    /// The tabs that it descends from, the oldest first.
    openers: Vec<String>,
}

/// The merged settings and routes for one tab.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) settings: Settings,
    /// The last has the highest priority.
    pub(super) rules: Vec<Arc<Rules>>,
    /// How many of those, the first ones, hold for every tab of the context.
    context_rules: usize,
}

impl Layer {
    pub(super) fn new(scopes: Vec<Scope>, settings: Settings, rules: Arc<Rules>) -> Self {
        let permission_contexts = Vec::new();
        Self {
            scopes,
            settings,
            rules,
            reaches_new_tabs: false,
            shares_routes: false,
            permission_contexts,
        }
    }

    /// Whether a new tab must wait for it. A page follows its screen and media whenever they come.
    pub(super) fn must_come_first(&self) -> bool {
        let rest = self.settings.without_screen_and_media();
        let has_rules = self.rules.has_routes() || self.rules.filters_the_web();
        self.reaches_new_tabs && (has_rules || rest != Settings::new())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.settings == Settings::new() && self.rules.prefix().is_none()
    }
}

impl TabPath {
    /// `opener` is the path of the tab that opened it, if that is known.
    pub(super) fn new(tab: &TargetInfo, opener: Option<&Self>) -> Self {
        let mut openers = opener.map(|opener| opener.openers.clone()).unwrap_or_default();
        openers.truncate(MAX_OPENERS);
        openers.extend(tab.opener_id.clone());
        Self { tab: tab.target_id.clone(), context: tab.browser_context_id.clone(), openers }
    }

    pub(super) fn is_within(&self, scope: &Scope) -> bool {
        match scope {
            Scope::Context(id) => self.context.as_ref() == Some(id),
            Scope::Tab(id) => self.tab == *id || self.openers.contains(id),
        }
    }

    /// A tab's layers override its openers', and those its context's. Routes come from an
    /// opener only if it shares them.
    pub(super) fn plan<'a>(&self, layers: impl Iterator<Item = &'a Layer> + Clone) -> Option<Plan> {
        let context = self.context.clone().map(|id| (Scope::Context(id), false));
        let openers = self.openers.iter().map(|id| (Scope::Tab(id.clone()), true));
        let own = (Scope::Tab(self.tab.clone()), false);
        let mut plan: Option<Plan> = None;
        for (scope, is_opener) in context.into_iter().chain(openers).chain([own]) {
            for layer in
                layers.clone().filter(|layer| layer.scopes.contains(&scope) && !layer.is_empty())
            {
                if is_opener && !layer.reaches_new_tabs {
                    continue;
                }
                let plan = plan.get_or_insert_default();
                plan.settings.merge(&layer.settings);
                plan.rules.extend((!is_opener || layer.shares_routes).then(|| layer.rules.clone()));
                plan.context_rules += usize::from(matches!(scope, Scope::Context(_)));
            }
        }
        plan
    }
}

impl Plan {
    pub(super) fn has_routes(&self) -> bool {
        self.rules.iter().any(|rules| rules.has_routes())
    }

    pub(super) fn has_context_routes(&self) -> bool {
        self.rules[..self.context_rules].iter().any(|rules| rules.has_routes())
    }

    /// A service worker or a shared worker serves other tabs too, so a tab's own routes do not hold for
    /// it. Nor does Chrome's offline mode.
    pub(super) fn for_shared_worker(&self) -> Self {
        let (shared, own) = self.rules.split_at(self.context_rules);
        let filters = own.iter().map(|rules| rules.without_routes());
        let offline = (self.settings.is_offline == Some(true)).then(Rules::offline);
        let rules = shared.iter().cloned().chain(filters.chain(offline).map(Arc::new)).collect();
        Self { rules, ..Self::default() }
    }
}
