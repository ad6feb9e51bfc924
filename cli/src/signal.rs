//! Lets a command save what it holds when it is asked to end.

use crate::{Error, Result};

/// The result of `work`, unless SIGTERM or Ctrl-C comes first.
pub(crate) async fn unless_ended<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        () = end_asked() => Err(Error::failed("a signal ended it")),
        result = work => result,
    }
}

/// Where a signal cannot be caught, it ends the process as it would have.
pub(crate) async fn end_asked() {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminate() => {}
        else => std::future::pending().await,
    }
}

#[cfg(unix)]
async fn terminate() -> Option<()> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()).ok()?.recv().await
}

#[cfg(windows)]
async fn terminate() -> Option<()> {
    tokio::signal::windows::ctrl_close().ok()?.recv().await
}
