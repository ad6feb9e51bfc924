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
//!
//! With a connection of your own, give Chrome's replies to a [`TreeBuilder`]. That needs none of the
//! default features, and so no tokio.

#![cfg_attr(not(feature = "client"), allow(dead_code, unused_imports, unreachable_pub))]

mod ax;
#[cfg(feature = "client")]
mod browser;
#[cfg(feature = "client")]
mod capture;
#[cfg(feature = "client")]
mod cdp;
mod dom;
mod error;
mod facts;
#[cfg(feature = "client")]
mod live;
mod model;
#[cfg(feature = "client")]
mod snapshotter;
mod tree;
mod view;

pub use error::{Error, ErrorKind, Result};
pub use model::diff::{Change, ChangeKind, Diff};
pub use model::escape::quote;
pub use model::line::Rect;
pub use model::node::Node;
pub use model::refs::{Ref, RefSource};
pub use model::role::Role;
pub use model::snapshot::{Snapshot, Source, Timing};
pub use model::state::State;
pub use tree::ax_tree::AxTree;
pub use tree::tree_builder::TreeBuilder;
pub use view::View;
#[cfg(feature = "client")]
pub use {
    axref_client as client,
    axref_client::{Browser, Session},
    browser::element::Element,
    browser::hit_test::Point,
    capture::options::{Reader, SnapshotOptions},
    snapshotter::Snapshotter,
};

/// What `axref-page` shares with this crate. It is no part of the API, and changes without notice.
#[doc(hidden)]
#[cfg(feature = "client")]
pub mod internal {
    pub use crate::browser::hit_test::{Actionability, Hit, Obstacle, find_point, next_frame};
    pub use crate::browser::remote_value::{json_value, to_json};
    pub use crate::browser::script::{
        Entry, HIT_TEST_SCRIPT, Script, WithNodes, lone_function, named,
    };
    pub use crate::facts::record::{is_shown_with, lasting_texts};
    pub use crate::model::search::TextMatcher;
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
