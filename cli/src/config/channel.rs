//! Finds the browser that `--browser` names.

use std::env;
use std::path::{Path, PathBuf};

use axref_page::client::LaunchOptions;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// Each channel's program on Linux, its app on macOS, and its folder on Windows.
const CHANNELS: [(&str, &str, &str, &str); 9] = [
    ("chromium", "chromium", "Chromium", "Chromium"),
    ("chrome", "google-chrome", "Google Chrome", r"Google\Chrome"),
    ("chrome-beta", "google-chrome-beta", "Google Chrome Beta", r"Google\Chrome Beta"),
    ("chrome-dev", "google-chrome-unstable", "Google Chrome Dev", r"Google\Chrome Dev"),
    ("chrome-canary", "google-chrome-canary", "Google Chrome Canary", r"Google\Chrome SxS"),
    ("msedge", "microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
    ("msedge-beta", "microsoft-edge-beta", "Microsoft Edge Beta", r"Microsoft\Edge Beta"),
    ("msedge-dev", "microsoft-edge-dev", "Microsoft Edge Dev", r"Microsoft\Edge Dev"),
    ("msedge-canary", "microsoft-edge-canary", "Microsoft Edge Canary", r"Microsoft\Edge SxS"),
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Channel(String);

impl TryFrom<String> for Channel {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase().replace("chrome-for-testing", "chromium");
        let names = CHANNELS.map(|(name, ..)| name);
        if !names.contains(&&*name) {
            return Err(format!("axref drives Chromium alone; choose one of {}", names.join(", ")));
        }
        Ok(Self(name))
    }
}

impl Channel {
    /// Its name, unless any Chrome or Chromium will do for it.
    pub(crate) fn specific_name(&self) -> Option<&str> {
        Some(&*self.0).filter(|name| !["chrome", "chromium"].contains(name))
    }

    /// `None` leaves the choice to the usual search.
    pub(super) fn find(&self) -> Result<Option<PathBuf>> {
        let exists = |path: PathBuf| LaunchOptions::new().executable(path).find_executable().ok();
        match (self.places().into_iter().find_map(exists), self.specific_name()) {
            (None, Some(name)) => Err(Error::new(
                ErrorKind::Browser,
                format!(
                    "{name} is not installed in its usual place; install it, or give --executable-path"
                ),
            )),
            (found, _) => Ok(found),
        }
    }

    fn places(&self) -> Vec<PathBuf> {
        let Some((name, program, app, folder)) = CHANNELS.into_iter().find(|one| one.0 == self.0)
        else {
            return Vec::new();
        };
        if cfg!(windows) {
            let file = if name.starts_with("msedge") { "msedge.exe" } else { "chrome.exe" };
            let roots = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]
                .into_iter()
                .filter_map(env::var_os);
            roots.map(|root| Path::new(&root).join(folder).join("Application").join(file)).collect()
        } else if cfg!(target_os = "macos") {
            vec![format!("/Applications/{app}.app/Contents/MacOS/{app}").into()]
        } else {
            vec![program.into()]
        }
    }
}
