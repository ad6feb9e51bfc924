//! Carries out settings and routes. They are sent on sessions that nobody else is given, so a user's
//! own `Fetch` and `Emulation` commands neither replace them nor are replaced.

mod applied;
mod authentication;
mod bindings;
mod controlled;
mod controller;
pub(crate) mod handle;
pub(crate) mod layer;
mod new_tabs;
mod permissions;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};

use crate::cdp::Ack;
use crate::client;

/// A command on its way to one session. It takes effect whether or not it is awaited.
type Applying = BoxFuture<'static, client::Result<()>>;
/// The first error of several such commands.
type Confirmation = Shared<Applying>;

fn applying(call: Ack) -> Applying {
    call.map(|result| result.map(drop)).boxed()
}

fn confirmation(calls: Vec<Applying>) -> Confirmation {
    join_all(calls).map(|results| results.into_iter().collect()).boxed().shared()
}

/// Whether an error from a target that the caller did not name is no fault of the settings. A locale
/// or time zone holds for a whole process, so a popup may have it from its opener already.
fn is_harmless(error: &client::Error) -> bool {
    let is_refusal = error.kind() == client::ErrorKind::Protocol && !error.is_gone();
    !is_refusal || error.to_string().contains("already in effect")
}
