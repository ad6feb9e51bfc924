//! The settings that a configuration file has, and no flag.

use std::collections::BTreeMap;
use std::path::PathBuf;

use axref_page::client::LaunchOptions;
use serde::{Deserialize, Serialize};

use super::pages::Changes;

/// Each is named as the last part of its key in the file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FileOnly {
    args: Vec<String>,
    ignore_default_args: Vec<String>,
    env: BTreeMap<String, String>,
    pub(crate) downloads_path: Option<PathBuf>,
    locale: Option<String>,
    timezone_id: Option<String>,
    geolocation: Option<Position>,
    color_scheme: Option<String>,
    reduced_motion: Option<String>,
    forced_colors: Option<String>,
    contrast: Option<String>,
    #[serde(rename = "extraHTTPHeaders")]
    pub(super) extra_http_headers: BTreeMap<String, String>,
    http_credentials: Option<Credentials>,
    device_scale_factor: Option<f64>,
    is_mobile: Option<bool>,
    has_touch: Option<bool>,
    offline: Option<bool>,
    pub(crate) secrets: BTreeMap<String, String>,
    /// How long the tools that verify wait, in milliseconds.
    pub(crate) expect: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Position {
    latitude: f64,
    longitude: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Credentials {
    username: String,
    password: String,
    origin: Option<String>,
}

impl FileOnly {
    pub(super) fn change_launch(&self, options: LaunchOptions) -> LaunchOptions {
        let options = self.args.iter().fold(options, LaunchOptions::arg);
        let options =
            self.ignore_default_args.iter().fold(options, |all, flag| all.without_arg(flag));
        self.env.iter().fold(options, |all, (name, value)| all.env(name, value))
    }

    pub(super) fn page_changes(&self) -> Changes<'_> {
        let mut changes = Changes::new();
        if let Some(locale) = &self.locale {
            changes.push(Box::new(|all| all.locale(locale)));
        }
        if let Some(name) = &self.timezone_id {
            changes.push(Box::new(|all| all.timezone(name)));
        }
        if let Some(Position { latitude, longitude }) = self.geolocation {
            changes.push(Box::new(move |all| all.geolocation(latitude, longitude)));
        }
        for (name, value) in [
            ("prefers-color-scheme", &self.color_scheme),
            ("prefers-reduced-motion", &self.reduced_motion),
            ("forced-colors", &self.forced_colors),
            ("prefers-contrast", &self.contrast),
        ] {
            if let Some(value) = value {
                changes.push(Box::new(|all| all.media_feature(name, value)));
            }
        }
        for (name, value) in &self.extra_http_headers {
            changes.push(Box::new(|all| all.header(name, value)));
        }
        if let Some(Credentials { username, password, origin }) = &self.http_credentials {
            let origin = origin.as_deref().unwrap_or("*");
            changes.push(Box::new(|all| all.http_credentials(origin, username, password)));
        }
        if let Some(factor) = self.device_scale_factor {
            changes.push(Box::new(move |all| all.device_scale_factor(factor)));
        }
        if let Some(on) = self.is_mobile {
            changes.push(Box::new(move |all| all.mobile(on)));
        }
        if let Some(on) = self.has_touch {
            changes.push(Box::new(move |all| all.touch(on)));
        }
        if let Some(on) = self.offline {
            changes.push(Box::new(move |all| all.offline(on)));
        }
        changes
    }

    /// Blanks what may be a credential.
    pub(super) fn mask(&mut self, mask: &str) {
        let maps = [&mut self.env, &mut self.extra_http_headers, &mut self.secrets];
        let password = self.http_credentials.as_mut().map(|credentials| &mut credentials.password);
        for value in maps.into_iter().flat_map(BTreeMap::values_mut).chain(password) {
            *value = mask.to_owned();
        }
    }
}
