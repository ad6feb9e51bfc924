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
mod baseline;
mod blank_tab;
mod browser_context;
mod browser_session;
mod callback;
mod cdp;
mod choosers;
mod console_message;
mod content;
mod context;
mod cookie;
mod debugger;
mod dialog;
mod download;
mod downloads;
mod error;
mod evaluate;
mod input;
mod inspect;
mod intercept;
mod location;
mod locator;
mod navigate;
mod options;
mod outcome;
mod overrides;
mod page;
mod pdf;
mod progress;
mod redact;
mod response;
mod screencast;
mod screenshot;
mod script;
mod settings;
mod settle;
mod shared_overrides;
mod state;
mod storage;
mod tab;
mod text;
mod updates;
mod wait;

pub use action::drag::DropData;
pub use address::to_url;
pub use axref_snapshot as snapshot;
pub use axref_snapshot::client;
pub use axref_snapshot::{
    Browser, Diff, Element, Node, Rect, Ref, Role, Session, Snapshot, State, View,
};
pub use browser_context::BrowserContext;
pub use console_message::{ConsoleMessage, Level};
pub use cookie::{Cookie, SameSite};
pub use dialog::{Dialog, DialogKind, DialogPolicy};
pub use download::{Download, DownloadState};
pub use error::{Error, ErrorKind, Result};
pub use input::layout::Modifier;
pub use input::mouse::{Button, Click};
pub use intercept::action::{PausedRequest, RouteAction};
pub use intercept::route::Route;
pub use locator::Locator;
pub use options::PageOptions;
pub use outcome::{FileChooser, Location, Outcome, Reshaped};
pub use page::Page;
pub use pdf::PdfOptions;
pub use screenshot::{ImageFormat, ScreenshotOptions};
pub use settings::Settings;
pub use state::network::Request;
pub use storage::StorageOptions;
pub use storage::state::StorageState;
pub use updates::Updates;
pub use wait::Condition;

/// What `axref` shares with this crate. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::cookie::describe_refusal;
    pub use crate::downloads::watcher::DownloadWatcher;
    pub use crate::intercept::interceptor::Interceptor;
    pub use crate::locator::generate::GeneratedLocator;
    pub use crate::redact::{Redact, Redactor};
    pub use crate::shared_overrides::SharedOverrides;
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
