//! Applies settings and routes. They are sent on private sessions, so that a user's own `Fetch` and
//! `Emulation` commands neither replace them nor are replaced.

mod applied;
mod authentication;
mod bindings;
mod client_hints;
mod controller;
pub(crate) mod layer;
mod managed_target;
mod new_tabs;
pub(crate) mod overrides;
mod permissions;
pub(crate) mod settings;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};

use crate::cdp::Ack;
use crate::client;

/// A command on its way to one session. It takes effect whether or not it is awaited.
type PendingCall = BoxFuture<'static, client::Result<()>>;
/// The first error of several such commands.
type Confirmation = Shared<PendingCall>;

fn pending_call(call: Ack) -> PendingCall {
    call.map(|result| result.map(drop)).boxed()
}

fn confirmation(calls: Vec<PendingCall>) -> Confirmation {
    join_all(calls).map(|results| results.into_iter().collect()).boxed().shared()
}

/// Whether an error from a target that the caller did not name is no fault of the settings. A locale
/// or time zone holds for a whole process, so a popup may have it from its opener already.
fn is_harmless(error: &client::Error) -> bool {
    let is_refusal = error.kind() == client::ErrorKind::Protocol && !error.is_gone();
    !is_refusal || error.to_string().contains("already in effect")
}
