//! The flags that set up pages.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::devices::{DEFAULT_PHONE, Device};
use super::values::size;
use crate::{Error, Result};

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Pages")]
#[serde(default)]
pub(crate) struct Pages {
    /// Keep nothing: use a temporary profile, or a context of its own in an attached browser
    #[arg(long, conflicts_with = "user_data_dir")]
    pub(crate) isolated: bool,
    /// Cookies and local storage to start with, in Playwright's format
    #[arg(long, value_name = "FILE")]
    pub(crate) storage_state: Option<PathBuf>,
    /// Such as 1280x720
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) viewport_size: Option<(u32, u32)>,
    /// The user agent that pages see
    #[arg(long, value_name = "TEXT")]
    pub(crate) user_agent: Option<String>,
    /// A phone or tablet to emulate, such as "iPhone 15" or "Pixel 7 landscape"
    #[arg(long, value_name = "NAME")]
    pub(super) device: Option<String>,
    /// Emulate a common phone
    #[arg(long, conflicts_with = "device")]
    pub(super) mobile: bool,
    /// A script that runs in every page before the page's own; may be repeated
    #[arg(long, value_name = "FILE")]
    init_script: Vec<PathBuf>,
    /// Such as geolocation or clipboard-read, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    grant_permissions: Vec<String>,
    /// Let no page register a service worker
    #[arg(long)]
    block_service_workers: bool,
    /// The attribute that test ids are in [default: data-testid]
    #[arg(long, value_name = "NAME")]
    pub(super) test_id_attribute: Option<String>,
}

/// The changes that make a page's settings, in order. Without any, pages are left alone.
pub(super) type Changes<'a> =
    Vec<Box<dyn FnOnce(axref_page::Settings) -> axref_page::Settings + 'a>>;

impl Pages {
    pub(super) fn device(&self) -> Result<Option<Device>> {
        self.device
            .as_deref()
            .or(self.mobile.then_some(DEFAULT_PHONE))
            .map(Device::named)
            .transpose()
    }

    /// `version` is the browser's, which a device's user agent may name.
    pub(super) fn changes<'a>(&'a self, version: &'a str) -> Result<Changes<'a>> {
        let mut changes = Changes::new();
        if let Some(device) = self.device()? {
            changes.push(Box::new(move |all| device.emulate(all, version)));
        }
        if let Some((width, height)) = self.viewport_size {
            changes.push(Box::new(move |all| all.viewport(width, height)));
        }
        if let Some(user_agent) = &self.user_agent {
            changes.push(Box::new(|all| all.user_agent(user_agent)));
        }
        for path in &self.init_script {
            let source = std::fs::read_to_string(path)
                .map_err(|error| Error::of_file("read", path, error))?;
            changes.push(Box::new(|all| all.init_script(source)));
        }
        for name in self.grant_permissions.iter().filter(|name| !name.trim().is_empty()) {
            changes.push(Box::new(|all| all.permission("*", name)));
        }
        if self.block_service_workers {
            changes.push(Box::new(|all| all.block_service_workers(true)));
        }
        Ok(changes)
    }
}
