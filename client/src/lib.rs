//! A Chrome DevTools Protocol client that disturbs nothing and never hangs.
//!
//! ```no_run
//! use axref_client::{Browser, json};
//!
//! # async fn run() -> axref_client::Result<()> {
//! let browser = Browser::connect("9222").await?;
//! let tab = browser.attach(browser.current_tab().await?.id()).await?;
//! let reply = tab.send_raw("Runtime.evaluate", &json!({ "expression": "document.title" })).await?;
//! println!("{}", reply["result"]["value"]);
//! # Ok(()) }
//! ```
//!
//! It runs on tokio, and there is no handler to poll. Typed commands and events are in [`cdp`],
//! one feature per domain (`page`, `network`, ..., or `full`). The `tls` feature adds `https` and
//! `wss` endpoints. Without the default `websocket` feature, a browser is reached only by
//! [`ConnectOptions::connect_over`], or on Unix by launching it.

#![cfg_attr(not(feature = "websocket"), allow(dead_code))]

mod browser;
mod browser_events;
mod browser_session;
mod call;
mod connect;
mod connection;
mod diagnosis;
mod dispatch;
mod endpoint;
mod error;
mod events;
mod launch;
mod process;
mod raw_event;
mod session;
mod stream;
mod subscription;
mod target;
mod transport;
mod wire;

pub use axref_cdp_types as cdp;
pub use browser::Browser;
pub use browser_events::BrowserEvents;
pub use call::Call;
pub use connect::ConnectOptions;
pub use error::{Error, ErrorKind, Result};
pub use events::Events;
pub use launch::LaunchOptions;
pub use raw_event::{EventOptions, RawEvent};
pub use serde_json::{self, Value, json};
pub use session::Session;
pub use target::{ContextId, Target, TargetId};
pub use wire::Payload;

/// What `axref-page` shares with this crate. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::browser_session::{BrowserSession, resume};
    pub use crate::wire::json::without_lone_surrogates;
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code panics while it holds one of our locks, so poison carries no information.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
