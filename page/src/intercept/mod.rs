//! Blocks, fulfils or changes requests.

pub(crate) mod glob;
pub(crate) mod interceptor;
pub(crate) mod route;
pub(crate) mod rules;
