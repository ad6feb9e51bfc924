//! What the tests of every package share: a real browser, pages to serve it, and stand-ins for
//! the faults that a real one does not produce on demand.

pub mod agreement;
mod chrome;
pub mod churn;
mod fake;
mod refs;
mod relay;
mod shared_chrome;
mod site;
pub mod words;

use std::time::Duration;

use futures::FutureExt;

pub use chrome::{Chrome, evaluate};
pub use fake::{Fake, Peer};
pub use refs::{find_ref, look_for_ref};
pub use relay::{Fault, Relay};
pub use shared_chrome::{SharedChrome, new_tab_beside, open};
pub use site::{Received, Response, Site};

/// Far more than anything should take, so that only a hang reaches it.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `check` gives something, and panics if it never does.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match check().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("never saw {what}"))
}

/// Moves the clock of the test's runtime, which must have one thread, and so every deadline on it.
pub fn skip_time(duration: Duration) {
    tokio::time::pause();
    // Its first poll moves the clock. Awaiting it could be cancelled, and leave the clock paused.
    tokio::time::advance(duration).now_or_never();
    tokio::time::resume();
}

/// Asserts that a value's text holds a part, and shows all of it when not.
#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Asserts that a value's text lacks a part.
#[track_caller]
pub fn assert_lacks(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// Runs the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// Runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Library;

/// Compiles the examples of the page on the low-level crates.
#[cfg(doctest)]
#[doc = include_str!("../../docs/low-level.md")]
struct LowLevel;
