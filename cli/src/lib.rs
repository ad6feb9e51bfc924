//! The tools behind the `axref` command, and an agent loop over them.
//!
//! Each tool is defined once, and served as a shell command, over MCP and to the [`agent`].
//!
//! ```no_run
//! use axref::page::client::json;
//!
//! # async fn run() -> axref::Result<()> {
//! let mut tools = axref::Toolbox::with_options(axref::ToolboxOptions::new())?;
//! let reply = tools.call("browser_navigate", json!({ "url": "example.com" })).await;
//! println!("{reply}");
//! # Ok(()) }
//! ```
//!
//! To drive a browser from Rust, use [`page`] directly.
//!
//! The default feature, `shell`, is the whole command. Without it, choose among `mcp`, `agent`,
//! `websocket` and `tls`.

#![cfg_attr(not(feature = "shell"), allow(dead_code, unused_imports))]

#[cfg(feature = "agent")]
pub mod agent;
mod cdp;
mod config;
mod disk;
mod error;
mod journal;
#[cfg(feature = "mcp")]
pub mod mcp;
mod registry;
mod reply;
mod session;
#[cfg(feature = "shell")]
mod shell;
#[cfg(feature = "mcp")]
mod signal;
mod toolbox;
mod tools;
mod webmcp;

pub use axref_page as page;
pub use config::{Capability, ToolboxOptions};
pub use error::{Error, ErrorKind, Result};
pub use registry::ToolSpec;
pub use reply::render::Reply;
pub use reply::report::Image;
#[doc(hidden)]
#[cfg(feature = "shell")]
pub use shell::run_command_line;
pub use toolbox::Toolbox;
