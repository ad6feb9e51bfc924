//! Turns the settings into those of the page crate.

use axref_page::Settings as PageSettings;

use super::devices::{DEFAULT_PHONE, Device};
use super::file_only::FileOnly;
use super::flags::Settings;
use crate::Result;

impl Settings {
    /// Whether `page_settings` has use for the browser's version.
    pub(crate) fn emulates_a_device(&self) -> bool {
        self.pages.mobile.is_on() || self.pages.device.is_some()
    }

    /// What applies to every tab. A device's user agent may name the browser's version.
    pub(crate) fn page_settings(&self, chrome_version: &str) -> Result<PageSettings> {
        let pages = &self.pages;
        let mut all = of_file(&self.file_only);
        if let Some(name) =
            pages.device.as_deref().or(pages.mobile.is_on().then_some(DEFAULT_PHONE))
        {
            all = Device::named(name)?.emulate(all, chrome_version);
        }
        all = pages.viewport_size.iter().fold(all, |all, size| all.viewport(size.0, size.1));
        all = pages.user_agent.iter().fold(all, |all, text| all.user_agent(text));
        for path in &pages.init_script {
            all = all.init_script(crate::disk::read_text(path)?);
        }
        for name in pages.grant_permissions.iter().filter(|name| !name.trim().is_empty()) {
            all = all.permission("*", name);
        }
        if pages.block_service_workers.is_on() {
            all = all.block_service_workers(true);
        }
        if let Some((_, Some((user, password)))) = self.startup.proxy() {
            all = all.proxy_credentials(&user, &password);
        }
        // A browser that we start gets a switch instead.
        if self.startup.ignore_https_errors.is_on() && self.attachment.cdp_endpoint.is_some() {
            all = all.ignore_https_errors(true);
        }
        Ok(all)
    }
}

fn of_file(file: &FileOnly) -> PageSettings {
    let mut all = PageSettings::new();
    all = file.locale.iter().fold(all, |all, locale| all.locale(locale));
    all = file.timezone_id.iter().fold(all, |all, name| all.timezone(name));
    all = file.geolocation.iter().fold(all, |all, at| all.geolocation(at.latitude, at.longitude));
    for (name, value) in [
        ("prefers-color-scheme", &file.color_scheme),
        ("prefers-reduced-motion", &file.reduced_motion),
        ("forced-colors", &file.forced_colors),
        ("prefers-contrast", &file.contrast),
    ] {
        all = value.iter().fold(all, |all, value| all.media_feature(name, value));
    }
    all = file.extra_http_headers.iter().fold(all, |all, (name, value)| all.header(name, value));
    if let Some(login) = &file.http_credentials {
        let origin = login.origin.as_deref().unwrap_or("*");
        all = all.http_credentials(origin, &login.username, &login.password);
    }
    all = file.device_scale_factor.into_iter().fold(all, PageSettings::device_scale_factor);
    all = file.is_mobile.into_iter().fold(all, PageSettings::mobile);
    all = file.has_touch.into_iter().fold(all, PageSettings::touch);
    file.offline.into_iter().fold(all, PageSettings::offline)
}
