//! The permissions that have been granted, which Chrome keeps for each context.

use std::collections::BTreeSet;

use super::layer::Layer;
use super::settings::ANY_ORIGIN;
use super::{PendingCall, pending_call};
use crate::Session;
use crate::cdp::browser::{
    PermissionDescriptor, PermissionSetting, ResetPermissions, SetPermission,
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Grant {
    context: Option<String>,
    origin: String,
    name: String,
}

#[derive(Default)]
pub(super) struct Permissions(BTreeSet<Grant>);

impl Permissions {
    pub(super) fn update<'a>(
        &mut self,
        browser: &Session,
        layers: impl Iterator<Item = &'a Layer>,
    ) -> Vec<PendingCall> {
        let mut wanted = BTreeSet::new();
        for layer in layers {
            for context in &layer.permission_contexts {
                let grant = |(origin, name)| Grant { context: context.clone(), origin, name };
                wanted.extend(layer.settings.permissions.iter().cloned().map(grant));
            }
        }
        let mut calls = Vec::new();
        // One cannot be taken back alone.
        let outdated: BTreeSet<_> =
            self.0.difference(&wanted).map(|grant| grant.context.clone()).collect();
        for context in outdated {
            self.0.retain(|grant| grant.context != context);
            let mut reset = ResetPermissions::new();
            reset.browser_context_id = context;
            browser.send(reset).forget();
        }
        for Grant { context, origin, name } in wanted.difference(&self.0).cloned() {
            let mut grant =
                SetPermission::new(PermissionDescriptor::new(name), PermissionSetting::Granted);
            grant.origin = Some(origin).filter(|origin| origin != ANY_ORIGIN);
            grant.browser_context_id = context;
            calls.push(pending_call(browser.send(grant)));
        }
        self.0 = wanted;
        calls
    }
}
