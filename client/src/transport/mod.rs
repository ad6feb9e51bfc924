//! Transports move whole messages between a link and the dispatcher.

pub(crate) mod custom;
#[cfg(unix)]
pub(crate) mod pipe;
#[cfg(feature = "websocket")]
pub(crate) mod websocket;

use std::pin::pin;

use futures::future::select;

/// Chrome drops replies over 256 MiB, so anything far past that is not from Chrome.
const MAX_MESSAGE_BYTES: usize = 512 << 20;

/// Runs both until one ends, and gives its reason.
async fn first(a: impl Future<Output = String>, b: impl Future<Output = String>) -> String {
    select(pin!(a), pin!(b)).await.factor_first().0
}
