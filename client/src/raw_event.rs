//! An undecoded event, and the options of a subscription to such events.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::{Payload, Result};

const DEFAULT_BUDGET_BYTES: usize = 16 << 20;
const LOSSLESS_BUDGET_BYTES: usize = 1 << 30;

/// Which events a stream gets, and what happens when it is read too slowly.
#[derive(Debug, Clone, Default)]
pub struct EventOptions {
    only: Vec<String>,
    budget: Option<usize>,
    lossless: bool,
}

impl EventOptions {
    /// Every event of the session, with a budget of 16 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only these domains (`Network`) and events (`Page.loadEventFired`).
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only = names.into_iter().map(Into::into).collect();
        self
    }

    /// How many bytes of unread events to hold. Past that, new events are dropped, and a
    /// [`Lagged`](crate::ErrorKind::Lagged) error stands in the stream where they would have been.
    pub fn budget(mut self, bytes: usize) -> Self {
        self.budget = Some(bytes);
        self
    }

    /// Never skips an event, as paused requests need. The default budget becomes 1 GiB, and past
    /// the budget the stream ends with an [`Overloaded`](crate::ErrorKind::Overloaded) error.
    pub fn lossless(mut self, lossless: bool) -> Self {
        self.lossless = lossless;
        self
    }

    pub(crate) fn admits(&self, method: &str) -> bool {
        let domain = method.split_once('.').map_or(method, |(domain, _)| domain);
        self.only.is_empty() || self.only.iter().any(|name| name == method || name == domain)
    }

    pub(crate) fn budget_bytes(&self) -> usize {
        self.budget.unwrap_or(if self.lossless {
            LOSSLESS_BUDGET_BYTES
        } else {
            DEFAULT_BUDGET_BYTES
        })
    }

    pub(crate) fn is_lossless(&self) -> bool {
        self.lossless
    }
}

/// Any event, not yet decoded.
#[derive(Debug, Clone)]
pub struct RawEvent {
    method: Arc<str>,
    payload: Payload,
}

impl RawEvent {
    pub(crate) fn new(method: &str, payload: &Payload) -> Self {
        Self { method: method.into(), payload: payload.clone() }
    }

    /// The event's name, such as `Page.loadEventFired`.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The undecoded parameters.
    pub fn payload(&self) -> &Payload {
        &self.payload
    }

    /// Decodes the parameters as a generated event type, a type of your own, or a `Value`.
    pub fn params<T: DeserializeOwned + Send>(&self) -> Result<T> {
        self.payload.decode().map_err(|error| error.during(&self.method))
    }
}
