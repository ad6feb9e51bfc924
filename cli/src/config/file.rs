//! Reads Playwright MCP's configuration file.

use std::path::Path;

use axref_page::snapshot::quote;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::file_keys::{ConfigFile, Proxy, ServiceWorkers};
use super::file_only::FileOnly;
use super::flags::{Attachment, Pages, Replies, Server, Settings, Startup, Tools};
use super::foreign::{no_effect, refusal};
use super::lenient::{self, parse_bool, text_of};
use super::values::Switch;
use crate::{Error, Result, disk};

/// Accepted with a warning, by section.
const COSMETIC: [(&str, &str); 3] = [
    ("", "background closeTabsOnDisconnect codegen sessionColor sessionName tabGroup"),
    (
        "browser.launchOptions",
        "artifactsDir tracesDir devtools handleSIGHUP handleSIGINT handleSIGTERM slowMo timeout",
    ),
    (
        "browser.contextOptions",
        "baseURL defaultBrowserType recordHar recordVideo screen strictSelectors",
    ),
];
/// Accepted only with the value that holds anyway.
const FIXED: [(&str, bool); 5] = [
    ("extension", false),
    ("browser.initPage", false),
    ("browser.contextOptions.acceptDownloads", true),
    ("browser.contextOptions.javaScriptEnabled", true),
    ("browser.contextOptions.bypassCSP", false),
];
/// Objects that are one value, and may have members that we do not need.
const VALUES: [&str; 3] = [".proxy", ".geolocation", ".httpCredentials"];

/// The settings, and a warning for each key that has no effect.
pub(super) fn read(path: &Path) -> Result<(Settings, Vec<String>)> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::of_file("read", path, cause);
    let source =
        |key: &str| format!("{} in {}", key.escape_debug(), quote(&path.to_string_lossy()));
    let text = &disk::read_text(path)?;
    let config = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| unreadable(&error))?
    } else {
        super::ini::parse(text).map_err(|error| unreadable(&error))?
    };
    let mut unknown = Vec::new();
    let keys: ConfigFile = lenient::read(&config, |key| unknown.push(key))
        .map_err(|(key, cause)| Error::invalid(format!("{}: {cause}", source(&key))))?;
    let mut warnings = Vec::new();
    for key in unknown {
        let (section, name) = key.rsplit_once('.').unwrap_or(("", &key));
        let is_listed =
            |(at, names): &(&str, &str)| *at == section && names.split(' ').any(|one| one == name);
        let value = key.split('.').fold(&config, |object, name| &object[name]);
        let is_harmless = name == "$schema"
            || VALUES.iter().any(|value| section.ends_with(value))
            || is_fixed_value(&key, value);
        // A name with a dot in it only looks like a path, and leads to no value.
        if value.is_null() {
            return Err(refusal(&source(&key)));
        } else if COSMETIC.iter().any(is_listed) {
            warnings.push(no_effect(&source(&key)));
        } else if !is_harmless {
            // It may be one that restricts.
            return Err(refusal(&source(&key)));
        }
    }
    let real = path.canonicalize().map_err(|error| unreadable(&error))?;
    Ok((settings_of(keys, real.parent().unwrap_or(&real)), warnings))
}

/// An empty list counts as false.
fn is_fixed_value(key: &str, value: &Value) -> bool {
    let is_on = match value.as_array() {
        Some(items) => Some(!items.is_empty()),
        None => text_of(value).and_then(|text| parse_bool(&text)),
    };
    is_on.is_some_and(|is_on| FIXED.contains(&(key, is_on)))
}

/// Paths are relative to `folder`.
fn settings_of(file: ConfigFile, folder: &Path) -> Settings {
    let resolve = |path: String| folder.join(path.trim());
    let ConfigFile { browser, server, network, timeouts, .. } = file;
    let (launch, context) = (browser.launch_options, browser.context_options);
    let proxies = [&context.proxy, &launch.proxy].into_iter().flatten();
    let header = |(name, value)| format!("{name}: {value}");
    Settings {
        attachment: Attachment {
            cdp_endpoint: browser.cdp_endpoint,
            cdp_header: browser.cdp_headers.iter().map(header).collect(),
            cdp_ca: None,
            cdp_timeout: browser.cdp_timeout,
        },
        startup: Startup {
            headless: Switch(launch.headless),
            headed: Switch::opposite_of(launch.headless),
            browser: launch.channel.or(browser.browser_name),
            executable_path: launch.executable_path.map(resolve),
            user_data_dir: browser.user_data_dir.map(resolve),
            proxy_server: proxies.clone().next().map(proxy_address),
            proxy_bypass: proxies.filter_map(|proxy| proxy.bypass.clone()).next(),
            ignore_https_errors: context.ignore_https_errors,
            no_sandbox: Switch::opposite_of(launch.chromium_sandbox),
            sandbox: Switch(launch.chromium_sandbox),
        },
        pages: Pages {
            isolated: browser.isolated,
            storage_state: context.storage_state.map(resolve),
            viewport_size: context.viewport,
            user_agent: context.user_agent,
            init_script: browser.init_script.into_iter().map(resolve).collect(),
            grant_permissions: context.permissions,
            block_service_workers: Switch(
                context.service_workers.map(|choice| choice == ServiceWorkers::Block),
            ),
            test_id_attribute: file.test_id_attribute,
            ..Pages::default()
        },
        tools: Tools {
            caps: file.capabilities,
            output_dir: file.output_dir.map(resolve),
            output_max_size: file.output_max_size,
            save_session: file.save_session,
            no_webmcp: Switch::opposite_of(file.webmcp),
            allowed_origins: network.allowed_origins,
            blocked_origins: network.blocked_origins,
            allow_unrestricted_file_access: file.allow_unrestricted_file_access,
            secrets: None,
            redact_url_params: file.redact_url_params,
            timeout_action: timeouts.action,
            timeout_navigation: timeouts.navigation,
            timeout_settle: timeouts.settle,
        },
        replies: Replies {
            snapshot_mode: file.snapshot.mode,
            reader: file.snapshot.reader,
            snapshot_boxes: file.snapshot.boxes,
            console_level: file.console.level,
            file_paths: file.file_paths,
        },
        server: Server {
            port: server.port,
            host: server.host,
            allowed_hosts: server.allowed_hosts,
            shared_browser_context: file.shared_browser_context,
            ignore_roots: file.ignore_roots,
            max_reply_chars: None,
            idle_timeout: timeouts.idle,
            image_responses: file.image_responses,
        },
        file_only: FileOnly {
            args: launch.args,
            ignore_default_args: launch.ignore_default_args,
            env: launch.env,
            downloads_path: launch.downloads_path.map(resolve),
            locale: context.locale,
            timezone_id: context.timezone_id,
            geolocation: context.geolocation,
            color_scheme: context.color_scheme,
            reduced_motion: context.reduced_motion,
            forced_colors: context.forced_colors,
            contrast: context.contrast,
            extra_http_headers: context.extra_http_headers,
            http_credentials: context.http_credentials,
            device_scale_factor: context.device_scale_factor,
            is_mobile: context.is_mobile,
            has_touch: context.has_touch,
            offline: context.offline,
            secrets: file.secrets,
            expect: timeouts.expect,
        },
        ..Settings::default()
    }
}

/// As `--proxy-server` takes it.
fn proxy_address(proxy: &Proxy) -> String {
    let server = proxy.server.trim();
    let Some(user) = &proxy.username else { return server.to_owned() };
    let [user, password] = [user, proxy.password.as_deref().unwrap_or_default()]
        .map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    let (scheme, host) = server.split_once("://").unwrap_or(("http", server));
    format!("{scheme}://{user}:{password}@{host}")
}
