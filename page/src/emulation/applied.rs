//! The settings that one session has been sent, and the commands that update them to a plan.

use std::collections::{HashMap, HashSet};

use futures::future::{BoxFuture, Shared, try_join};
use futures::{FutureExt, TryFutureExt};
use serde::de::IgnoredAny;
use tokio::runtime::Handle;
use tokio::task::unconstrained;

use super::layer::Plan;
use super::settings::Throttling;
use super::{Confirmation, PendingCall, bindings, client_hints, pending_call};
use crate::cdp::{emulation, fetch, network, page, runtime, security, target};
use crate::client::cdp::Command;
use crate::client::{self, ErrorKind, Value, json};
use crate::snapshot::internal::named;
use crate::{Session, Settings};

const NETWORK_CONDITIONS: &str = "network conditions";
const UNTHROTTLED: f64 = -1.0;
const TOUCH_POINTS: u32 = 5;
const GEOLOCATION_ACCURACY_METRES: f64 = 1.0;
const BLOCK_SERVICE_WORKERS: &str = "if (globalThis.ServiceWorkerContainer)
    ServiceWorkerContainer.prototype.register = () =>
        Promise.reject(new DOMException('Service workers are blocked', 'SecurityError'));";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Tab,
    CrossSiteFrame,
    Worker,
    ServiceWorker,
    SharedWorker,
}

impl Kind {
    /// Whether its session comes from the browser, and not from another target.
    pub(super) fn is_root(self) -> bool {
        matches!(self, Self::Tab | Self::SharedWorker)
    }

    /// Whether it serves several tabs.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Self::ServiceWorker | Self::SharedWorker)
    }
}

type ScriptId = Shared<BoxFuture<'static, client::Result<String>>>;

pub(super) struct Applied {
    session: Session,
    kind: Kind,
    /// The parameters that each setting was last sent with. One that is absent is at its default.
    sent: HashMap<&'static str, Value>,
    /// The reply to the latest command for each setting.
    answers: HashMap<&'static str, Confirmation>,
    /// The settings whose latest command a crash has lost.
    lost: HashSet<&'static str>,
    scripts: Vec<(String, ScriptId)>,
    /// How many were ever sent on this session.
    scripts_added: u64,
    /// Removals of scripts that are not confirmed yet.
    removals: Vec<Confirmation>,
    /// The sessions of the service workers that are attached to this one.
    pub(super) service_workers: HashSet<String>,
    calls: Vec<PendingCall>,
    /// A plan also changes when a page is dropped, which may be outside of any runtime.
    runtime: Handle,
}

impl Applied {
    pub(super) fn new(session: Session, kind: Kind) -> Self {
        let runtime = Handle::current();
        Self {
            session,
            kind,
            sent: HashMap::new(),
            answers: HashMap::new(),
            lost: HashSet::new(),
            scripts: Vec::new(),
            scripts_added: 0,
            removals: Vec::new(),
            service_workers: HashSet::new(),
            calls: Vec::new(),
            runtime,
        }
    }

    pub(super) fn emulates_a_screen(&self) -> bool {
        self.sent.contains_key(emulation::SetDeviceMetricsOverride::METHOD)
    }

    /// Sends what differs. A tab that `is_waiting` for us has a document, but has run no script.
    pub(super) fn update(&mut self, plan: &Plan, is_waiting: bool) -> Vec<PendingCall> {
        let settings = &plan.settings;
        if self.kind != Kind::Worker {
            self.update_interception(plan);
        }
        if !self.kind.is_shared() {
            self.update_network(plan);
            self.update_auto_attach(plan);
        }
        if matches!(self.kind, Kind::Tab | Kind::CrossSiteFrame) {
            self.update_emulation(settings);
            self.update_scripts(settings, is_waiting && self.kind == Kind::Tab);
        }
        if self.kind == Kind::Tab {
            self.update_screen(settings);
        }
        std::mem::take(&mut self.calls)
    }

    /// Has the next update send again whatever a crash has lost.
    pub(super) fn recover(&mut self) {
        let lost = self.answers.iter().filter(|(_, answer)| is_lost(answer));
        self.lost.extend(lost.map(|(name, _)| *name));
        if self.scripts.iter().any(|(_, id)| is_lost(id)) || self.removals.iter().any(is_lost) {
            self.remove_all_scripts();
        }
    }

    /// At each navigation, a session that was attached after ours resets the media type to its own.
    pub(super) fn restore_media(&self, settings: &Settings) {
        if settings.media_type.as_ref().is_some_and(|media| !media.is_empty()) {
            self.session.send(emulated_media(settings)).forget();
        }
    }

    /// Chrome may have kept a script whose identifier it never told, but it numbers them from 1.
    fn remove_all_scripts(&mut self) {
        self.scripts.clear();
        self.removals.clear();
        for id in 1..=self.scripts_added {
            let remove = page::RemoveScriptToEvaluateOnNewDocument::new(id.to_string());
            let removal = self.session.send(remove).map(|result| match result {
                Err(error) if error.kind() != ErrorKind::Protocol => Err(error),
                _ => Ok(()),
            });
            self.track_removal(removal.boxed());
        }
    }

    /// Whether a setting differs from what was sent, which it is from now on.
    fn differs(&mut self, name: &'static str, wanted: Option<Value>) -> bool {
        let before = match wanted.clone() {
            Some(value) => self.sent.insert(name, value),
            None => self.sent.remove(name),
        };
        let was_lost = self.lost.remove(name);
        was_lost || before != wanted
    }

    fn track(&mut self, name: &'static str, call: PendingCall) {
        let answer = call.shared();
        self.answers.insert(name, answer.clone());
        self.calls.push(answer.boxed());
    }

    /// Sends `wanted` if it is new, or `reset` if it is no longer wanted.
    fn set<C, R>(&mut self, wanted: Option<C>, reset: R)
    where
        C: Command<Response = IgnoredAny>,
        R: Command<Response = IgnoredAny>,
    {
        if self.differs(C::METHOD, wanted.as_ref().map(|command| json!(command))) {
            let call = wanted.map_or_else(|| self.session.send(reset), |it| self.session.send(it));
            self.track(C::METHOD, pending_call(call));
        }
    }

    /// Sends a command that needs no undoing, unless it has been sent.
    fn ensure<C: Command<Response = IgnoredAny>>(&mut self, command: C) {
        if self.differs(C::METHOD, Some(json!(command))) {
            self.track(C::METHOD, pending_call(self.session.send(command)));
        }
    }

    fn update_interception(&mut self, plan: &Plan) {
        let has_credentials = plan.settings.has_credentials();
        let prefixes = plan.rules.iter().filter_map(|rules| rules.prefix());
        let patterns: Vec<_> = prefixes
            .chain(has_credentials.then_some(""))
            .map(|prefix| fetch::RequestPattern::new().url_pattern(format!("{prefix}*")))
            .collect();
        let enable = fetch::Enable::new().handle_auth_requests(has_credentials);
        self.set((!patterns.is_empty()).then(|| enable.patterns(patterns)), fetch::Disable::new());
    }

    fn update_network(&mut self, plan: &Plan) {
        use network::{SetBypassServiceWorker, SetCacheDisabled, SetExtraHttpHeaders};
        let settings = &plan.settings;
        let has_routes = plan.has_routes();
        let is_offline = settings.is_offline == Some(true);
        // Offline, a service worker may answer from its cache. One that we have not reached yet
        // would also ask the network.
        let bypasses = settings.blocks_service_workers == Some(true)
            || has_routes
            || (is_offline && self.service_workers.is_empty() && self.kind != Kind::Worker);
        let throttling = settings.throttling.unwrap_or_default();
        let is_slowed = is_offline || throttling != Throttling::default();
        if has_routes || bypasses || is_slowed || !settings.headers.is_empty() {
            // Only its settings are wanted, so it need keep no bodies.
            self.ensure(
                network::Enable::new()
                    .max_total_buffer_size(0)
                    .max_resource_buffer_size(0)
                    .max_post_data_size(1),
            );
        }
        let headers = settings.headers.added().map(|(name, value)| (name.to_owned(), value.into()));
        self.set(
            (!settings.headers.is_empty())
                .then(|| SetExtraHttpHeaders::new(client::serde_json::Map::from_iter(headers))),
            SetExtraHttpHeaders::new(client::serde_json::Map::new()),
        );
        self.set(has_routes.then(|| SetCacheDisabled::new(true)), SetCacheDisabled::new(false));
        self.set(
            bypasses.then(|| SetBypassServiceWorker::new(true)),
            SetBypassServiceWorker::new(false),
        );
        let Throttling { latency, download, upload } = throttling;
        let conditions = is_slowed.then(|| json!([is_offline, latency, download, upload]));
        if self.kind != Kind::Worker && self.differs(NETWORK_CONDITIONS, conditions) {
            self.track(NETWORK_CONDITIONS, send_conditions(&self.session, is_offline, throttling));
        }
    }

    /// New frames wait for us, or their first requests and scripts would slip past. A debugger keeps
    /// a service worker from ever stopping, so those are attached only to stop their requests.
    fn update_auto_attach(&mut self, plan: &Plan) {
        let has_filter = plan.rules.iter().any(|rules| rules.filters_the_web());
        let kinds = [
            ("iframe", true),
            ("worker", !plan.settings.headers.is_empty() || plan.has_routes()),
            (
                "service_worker",
                has_filter || plan.has_context_routes() || plan.settings.is_offline == Some(true),
            ),
        ];
        let wanted = kinds.into_iter().filter(|(_, is_wanted)| *is_wanted);
        let filter =
            Vec::from_iter(wanted.map(|(kind, _)| target::FilterEntry::new().r#type(kind)));
        self.ensure(target::SetAutoAttach::new(true, true).flatten(true).filter(filter));
    }

    fn update_emulation(&mut self, settings: &Settings) {
        use emulation::*;
        let mut identity =
            SetUserAgentOverride::new(settings.user_agent.clone().unwrap_or_default());
        identity.accept_language.clone_from(&settings.locale);
        identity.user_agent_metadata = client_hints::of(settings);
        let has_identity = settings.user_agent.is_some() || settings.locale.is_some();
        self.set(has_identity.then_some(identity), SetUserAgentOverride::new(""));
        let locale = settings.locale.as_ref().map(|locale| SetLocaleOverride::new().locale(locale));
        self.set(locale, SetLocaleOverride::new());
        self.set(
            settings.timezone.as_ref().map(SetTimezoneOverride::new),
            SetTimezoneOverride::new(""),
        );
        let touch = settings.has_touch.filter(|on| *on).map(SetTouchEmulationEnabled::new);
        self.set(
            touch.map(|touch| touch.max_touch_points(TOUCH_POINTS)),
            SetTouchEmulationEnabled::new(false),
        );
        self.set(
            settings.cpu_slowdown.map(SetCpuThrottlingRate::new),
            SetCpuThrottlingRate::new(1.0),
        );

        let media = emulated_media(settings);
        let has_type = media.media.as_ref().is_some_and(|media| !media.is_empty());
        if has_type {
            self.ensure(page::Enable::new());
        }
        let has_media = has_type || media.features.as_ref().is_some_and(|all| !all.is_empty());
        self.set(has_media.then_some(media), SetEmulatedMedia::new());

        let position = settings.geolocation.map(|(latitude, longitude)| {
            SetGeolocationOverride::new()
                .latitude(latitude)
                .longitude(longitude)
                .accuracy(GEOLOCATION_ACCURACY_METRES)
        });
        self.set(position, ClearGeolocationOverride::new());
        let ignoring = settings.ignores_https_errors.filter(|on| *on);
        self.set(
            ignoring.map(security::SetIgnoreCertificateErrors::new),
            security::SetIgnoreCertificateErrors::new(false),
        );
    }

    /// Zero leaves a size or the factor as it is.
    fn update_screen(&mut self, settings: &Settings) {
        let (width, height) = settings.viewport.unwrap_or_default();
        let factor = settings.scale_factor.unwrap_or_default();
        let is_mobile = settings.is_mobile == Some(true);
        let mut metrics =
            emulation::SetDeviceMetricsOverride::new(width, height, factor, is_mobile)
                .screen_width(width)
                .screen_height(height);
        metrics.screen_orientation = (is_mobile && width > 0).then(|| {
            use emulation::ScreenOrientationType::{LandscapePrimary, PortraitPrimary};
            let (kind, angle) =
                if width > height { (LandscapePrimary, 90) } else { (PortraitPrimary, 0) };
            emulation::ScreenOrientation::new(kind, angle)
        });
        self.set(
            settings.sets_the_screen().then_some(metrics),
            emulation::ClearDeviceMetricsOverride::new(),
        );
    }

    /// Ours also run in the documents that are there already.
    fn update_scripts(&mut self, settings: &Settings, is_unstarted: bool) {
        let mut wanted: Vec<(String, bool)> = Vec::new();
        if !settings.bindings.is_empty() {
            self.ensure(runtime::Enable::new());
            self.ensure(runtime::AddBinding::new(bindings::CHANNEL));
        }
        wanted.extend(
            settings
                .bindings
                .keys()
                .map(|name| (bindings::script(name, self.session.timeout()), true)),
        );
        if settings.blocks_service_workers == Some(true) {
            wanted.push((named("settings", BLOCK_SERVICE_WORKERS), true));
        }
        wanted.extend(settings.init_scripts.iter().map(|source| (source.clone(), is_unstarted)));

        let is_unwanted =
            |(source, _): &mut (String, ScriptId)| wanted.iter().all(|one| one.0 != *source);
        for (_, id) in Vec::from_iter(self.scripts.extract_if(.., is_unwanted)) {
            let session = self.session.clone();
            let removal = id.and_then(move |id| {
                pending_call(session.send(page::RemoveScriptToEvaluateOnNewDocument::new(id)))
            });
            self.track_removal(removal.boxed());
        }
        for (source, runs_now) in wanted {
            if self.scripts.iter().any(|(known, _)| *known == source) {
                continue;
            }
            self.ensure(page::Enable::new());
            let add =
                page::AddScriptToEvaluateOnNewDocument::new(&source).run_immediately(runs_now);
            let id = self.session.send(add).map(|reply| Ok(reply?.identifier)).boxed().shared();
            self.calls.push(id.clone().map(|id| id.map(drop)).boxed());
            self.scripts.push((source, id));
            self.scripts_added += 1;
        }
    }

    fn track_removal(&mut self, removal: PendingCall) {
        let answer = removal.shared();
        self.runtime.spawn(answer.clone());
        self.calls.push(answer.clone().boxed());
        self.removals.retain(|answer| answer.peek().is_none() || is_lost(answer));
        self.removals.push(answer);
    }
}

fn emulated_media(settings: &Settings) -> emulation::SetEmulatedMedia {
    let features = settings.media_features.iter().filter(|(_, value)| !value.is_empty());
    let features = features.map(|(name, value)| emulation::MediaFeature::new(name, value));
    let media_type = settings.media_type.clone().unwrap_or_default();
    emulation::SetEmulatedMedia::new().media(media_type).features(Vec::from_iter(features))
}

/// Whether a command has ended with no answer from the browser.
fn is_lost<T: Clone>(answer: &Shared<BoxFuture<'static, client::Result<T>>>) -> bool {
    // A busy task would otherwise see a ready answer as pending.
    let error = unconstrained(answer.clone()).now_or_never().and_then(Result::err);
    error.is_some_and(|error| matches!(error.kind(), ErrorKind::Crashed | ErrorKind::Timeout))
}

fn send_conditions(session: &Session, is_offline: bool, throttling: Throttling) -> PendingCall {
    let latency = throttling.latency.as_secs_f64() * 1e3;
    let speed = |limit: u64| if limit == 0 { UNTHROTTLED } else { limit as f64 };
    let down = speed(throttling.download);
    let up = speed(throttling.upload);
    let everything = network::NetworkConditions::new("", latency, down, up).offline(is_offline);
    let is_slowed = is_offline || throttling != Throttling::default();
    let rules = Vec::from_iter(is_slowed.then_some(everything));
    #[expect(deprecated, reason = "Chromium 142 to 148 demands it")]
    let by_rule = network::EmulateNetworkConditionsByRule::new(rules).offline(is_offline);
    let requests = session.send(by_rule);
    let navigator = session.send(network::OverrideNetworkState::new(is_offline, latency, down, up));
    let session = session.clone();
    async move {
        match try_join(requests, navigator).await {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                #[expect(deprecated, reason = "an older Chrome has only this")]
                let both = network::EmulateNetworkConditions::new(is_offline, latency, down, up);
                session.send(both).await.map(drop)
            }
            result => result.map(drop),
        }
    }
    .boxed()
}
