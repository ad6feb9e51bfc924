//! The tools behind the `axref` command, and an agent loop over them.
//!
//! Each tool is defined once, and served as a shell command, over MCP and to the [`agent`].
//!
//! ```no_run
//! use axref::page::client::json;
//!
//! # async fn run() -> axref::Result<()> {
//! let mut tools = axref::Toolbox::new(["--headless"])?;
//! let reply = tools.call("browser_navigate", json!({ "url": "example.com" })).await;
//! println!("{reply}");
//! # Ok(()) }
//! ```
//!
//! To drive a browser from Rust, use [`page`] directly.

pub mod agent;
mod cdp;
mod config;
mod disk;
mod error;
mod journal;
mod mcp;
mod registry;
mod reply;
mod session;
mod shell;
mod signal;
mod toolbox;
mod tools;
mod webmcp;

pub use axref_page as page;
pub use error::{Error, ErrorKind, Result};
pub use registry::ToolSpec;
pub use reply::render::Reply;
pub use reply::report::Image;
#[doc(hidden)]
pub use shell::run_command_line;
pub use toolbox::Toolbox;
