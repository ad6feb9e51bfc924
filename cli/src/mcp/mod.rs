//! Serves the tools over the Model Context Protocol, on stdin and stdout or over HTTP.

mod client;
mod handler;
mod host;
#[cfg(feature = "shell")]
mod http;
mod input;
#[cfg(feature = "shell")]
mod liveness;
mod roots;
#[cfg(feature = "shell")]
mod server;

pub use rmcp;

pub use self::handler::Handler;
#[cfg(feature = "shell")]
pub(crate) use self::server::serve;
