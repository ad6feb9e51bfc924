//! Reads a page as a tree of roles, names and refs, and keeps it current.
//!
//! ```no_run
//! use axref_snapshot::{Browser, Role, Snapshotter};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let browser = Browser::connect("9222").await?;
//! let tab = browser.attach(browser.current_tab().await?.id()).await?;
//!
//! let snapshots = Snapshotter::new(tab);
//! let snapshot = snapshots.capture().await?;
//! print!("{snapshot}");
//!
//! let button = snapshot.find(Role::Button, "New game")?;
//! let element = snapshots.resolve(button.reference()).await?;
//! # Ok(()) }
//! ```
//!
//! A [`View`] narrows what is shown, and [`Snapshot::diff`] tells what changed.

mod ax;
mod browser;
mod capture;
mod cdp;
mod dom;
mod error;
mod facts;
mod live;
mod model;
mod snapshotter;
mod tree;
mod view;

pub use axref_client as client;
pub use axref_client::{Browser, Session};
pub use browser::element::Element;
pub use capture::options::{Reader, SnapshotOptions};
pub use error::{Error, ErrorKind, Result};
pub use model::diff::{Change, ChangeKind, Diff};
pub use model::escape::quote;
pub use model::line::Rect;
pub use model::node::Node;
pub use model::refs::{Ref, RefSource};
pub use model::role::Role;
pub use model::snapshot::{Snapshot, Source, Timing};
pub use model::state::State;
pub use snapshotter::Snapshotter;
pub use view::View;

/// What `axref-page` shares with this crate. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::browser::script::{Entry, SNAPSHOT_SCRIPT, Script, WithNodes};
    pub use crate::facts::record::{is_shown_with, lasting_texts};
    pub use crate::model::search::TextMatcher;
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
