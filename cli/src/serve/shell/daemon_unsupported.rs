//! Sessions are held behind a Unix socket, so other systems have none.

use serde_json::Value;

use super::Output;
use crate::settings::Settings;
use crate::{Error, Result};

pub(super) struct Session;

impl Session {
    pub(super) fn named(_: &str) -> Result<Self> {
        Ok(Self)
    }

    pub(super) async fn call(&self, _: &str, _: &Value, _: bool) -> Result<Option<Output>> {
        Ok(None)
    }

    pub(super) async fn open(
        &self,
        _: Settings,
        _: u32,
        _: &str,
        _: &Value,
        _: bool,
    ) -> Result<Output> {
        self.hold().await
    }

    pub(super) async fn hold(&self) -> Result<Output> {
        Err(Error::invalid(
            "shell sessions need Linux or macOS; use `axref snapshot` or `axref mcp`",
        ))
    }
}
