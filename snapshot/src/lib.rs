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
mod build;
mod capture;
mod diff;
mod element;
mod error;
mod json;
mod marks;
mod node;
mod refs;
mod role;
mod snapshot;
mod snapshotter;
mod text;
mod view;

pub use axref_client as client;
pub use axref_client::{Browser, Session};
pub use diff::{Change, ChangeKind, Diff};
pub use element::Element;
pub use error::{Error, ErrorKind, Result};
pub use node::{Node, Rect, State};
pub use refs::{Ref, RefSource};
pub use role::Role;
pub use snapshot::{Snapshot, Source, Timing};
pub use snapshotter::{SnapshotOptions, Snapshotter};
pub use text::quote;
pub use view::View;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
