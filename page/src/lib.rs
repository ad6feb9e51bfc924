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
mod callback;
mod cdp;
mod context;
mod download;
mod emulation;
mod error;
mod events;
mod input;
mod locator;
mod navigation;
mod network;
mod outcome;
mod output;
mod page;
mod progress;
mod redact;
mod script;
mod storage;
mod tab;
mod target;
mod text;
mod updates;
mod wait;

pub use action::drag::{Drag, DropData};
pub use axref_snapshot as snapshot;
pub use axref_snapshot::client;
pub use axref_snapshot::{
    Browser, Diff, Element, Node, Rect, Ref, Role, Session, Snapshot, State, View,
};
pub use context::BrowserContext;
pub use emulation::settings::Settings;
pub use error::{Error, ErrorKind, Result};
pub use events::capacity::Dropped;
pub use input::layout::Modifier;
pub use input::mouse::{Button, Click};
pub use locator::Locator;
pub use network::action::{PausedRequest, RouteAction};
pub use network::address::to_url;
pub use network::route::Route;
pub use outcome::console_message::{ConsoleMessage, Level};
pub use outcome::contents::{Contents, Rows};
pub use outcome::dialog::{Dialog, DialogKind, DialogPolicy};
pub use outcome::download::{Download, DownloadState};
pub use outcome::request::{Request, SocketMessage};
pub use outcome::{FileChooser, Location, Outcome, Reshaped};
pub use output::pdf::PdfOptions;
pub use output::screenshot::{ImageFormat, ScreenshotOptions};
pub use page::Page;
pub use storage::StorageOptions;
pub use storage::cookie::{Cookie, SameSite};
pub use storage::state::StorageState;
pub use tab::options::PageOptions;
pub use updates::Updates;
pub use wait::Condition;

/// What `axref` shares with this crate. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::context::shared_overrides::SharedOverrides;
    pub use crate::download::watcher::DownloadWatcher;
    pub use crate::input::layout::typed_character;
    pub use crate::locator::generate::GeneratedLocator;
    pub use crate::network::action::abort_codes;
    pub use crate::network::interceptor::Interceptor;
    pub use crate::redact::{MASK, Redact, Redactor};
    pub use crate::storage::cookie::describe_refusal;
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
