//! The ways in which the tools are served.

mod mcp;
pub(crate) mod shell;
