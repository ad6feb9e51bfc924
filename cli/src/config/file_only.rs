//! The settings that a configuration file has, and no flag.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Each is named as the last part of its key in the file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FileOnly {
    pub(super) args: Vec<String>,
    pub(super) ignore_default_args: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(crate) downloads_path: Option<PathBuf>,
    pub(super) locale: Option<String>,
    pub(super) timezone_id: Option<String>,
    pub(super) geolocation: Option<Position>,
    pub(super) color_scheme: Option<String>,
    pub(super) reduced_motion: Option<String>,
    pub(super) forced_colors: Option<String>,
    pub(super) contrast: Option<String>,
    #[serde(rename = "extraHTTPHeaders")]
    pub(super) extra_http_headers: BTreeMap<String, String>,
    pub(super) http_credentials: Option<Credentials>,
    pub(super) device_scale_factor: Option<f64>,
    pub(super) is_mobile: Option<bool>,
    pub(super) has_touch: Option<bool>,
    pub(super) offline: Option<bool>,
    pub(crate) secrets: BTreeMap<String, String>,
    /// How long the tools that verify wait, in milliseconds.
    pub(crate) expect: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    pub(super) latitude: f64,
    pub(super) longitude: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Credentials {
    pub(super) username: String,
    pub(super) password: String,
    pub(super) origin: Option<String>,
}

impl FileOnly {
    /// Blanks what may be a credential.
    pub(super) fn mask(&mut self, mask: &str) {
        let maps = [&mut self.env, &mut self.extra_http_headers, &mut self.secrets];
        let password = self.http_credentials.as_mut().map(|credentials| &mut credentials.password);
        for value in maps.into_iter().flat_map(BTreeMap::values_mut).chain(password) {
            *value = mask.to_owned();
        }
    }
}
