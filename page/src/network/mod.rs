//! Request interception: routes that block, fulfil or change requests.

pub(crate) mod action;
pub(crate) mod address;
mod answer;
mod cors;
pub(crate) mod glob;
pub(crate) mod headers;
pub(crate) mod interceptor;
mod later_events;
pub(crate) mod route;
pub(crate) mod rules;
