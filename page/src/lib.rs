//! Acts on a page, and tells the truth about what happened.
//!
//! An action either happens to the element that was meant, or fails and says why.
//!
//! ```no_run
//! use axref_page::{Browser, Locator, Page, Role};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let browser = Browser::launch().await?;
//! let page = Page::new(browser.new_tab().await?).await?;
//! page.goto("example.com").await?;
//!
//! let snapshot = page.snapshot().await?;
//! page.fill(snapshot.find(Role::Textbox, "Email")?, "a@example.com").await?;
//! let outcome = page.click(Locator::role(Role::Button).name("Sign in")).await?;
//! if let Some(diff) = outcome.diff {
//!     print!("{diff}");
//! }
//! # Ok(()) }
//! ```

mod action;
mod address;
mod cookie;
mod dialog;
mod drawing;
mod emulate;
mod error;
mod evaluate;
mod keys;
mod kit;
mod locate;
mod locator;
mod monitor;
mod navigate;
mod outcome;
mod page;
mod picture;
mod prose;
mod route;
mod secrets;
mod storage;
mod wait;

pub use action::{Button, Click, DropData};
pub use address::to_url;
pub use axref_snapshot as snapshot;
pub use axref_snapshot::client;
pub use axref_snapshot::{Browser, Diff, Element, Node, Ref, Role, Session, Snapshot, State, View};
pub use cookie::{Cookie, SameSite};
pub use dialog::{Dialog, DialogKind};
pub use error::{Error, ErrorKind, Result};
pub use keys::Modifier;
pub use locator::Locator;
pub use monitor::{ConsoleMessage, Level, Request};
pub use outcome::{Download, FileChooser, Location, Outcome};
pub use page::{Page, PageOptions};
pub use picture::{ImageFormat, ScreenshotOptions};
pub use route::Route;
pub use storage::StorageState;
pub use wait::Condition;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A string field of a protocol message, or nothing.
fn text_of(value: &client::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
