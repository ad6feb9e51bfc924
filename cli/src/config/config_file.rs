//! Reads Playwright MCP's configuration file.

use std::path::Path;

use axref_page::snapshot::quote;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use self::Meaning::{
    AsByDefault, Cosmetic, Flag, Headers, Own, OwnPath, Paths, Proxy, ServiceWorkers, Viewport,
};
use super::file_only::FileOnly;
use super::foreign::{no_effect, refusal};
use super::given::Layers;
use crate::{Error, Result};

#[derive(Clone, Copy)]
enum Meaning {
    Flag(&'static str),
    /// A flag whose values are relative to the file.
    Paths(&'static str),
    /// An object, for a flag that takes `Name: value`.
    Headers(&'static str),
    /// A field of `FileOnly`.
    Own,
    OwnPath,
    Viewport,
    Proxy,
    ServiceWorkers,
    Cosmetic,
    /// Only this value is supported, which is what happens anyway.
    AsByDefault(bool),
}

const LAUNCH: &str = "browser.launchOptions.";
const CONTEXT: &str = "browser.contextOptions.";

/// A key that is not here is refused, since it may be one that restricts. Those for one flag stand
/// in rising order of precedence.
const KEYS: &[(&str, &str, Meaning)] = &[
    ("browser.", "browserName", Flag("browser")),
    ("browser.", "isolated", Flag("isolated")),
    ("browser.", "userDataDir", Paths("user-data-dir")),
    ("browser.", "cdpEndpoint", Flag("cdp-endpoint")),
    ("browser.", "cdpHeaders", Headers("cdp-header")),
    ("browser.", "cdpTimeout", Flag("cdp-timeout")),
    ("browser.", "initScript", Paths("init-script")),
    ("browser.", "initPage", Flag("init-page")),
    (LAUNCH, "channel", Flag("browser")),
    (LAUNCH, "executablePath", Paths("executable-path")),
    (LAUNCH, "headless", Flag("headless")),
    (LAUNCH, "chromiumSandbox", Flag("sandbox")),
    (LAUNCH, "proxy", Proxy),
    (LAUNCH, "args", Own),
    (LAUNCH, "ignoreDefaultArgs", Own),
    (LAUNCH, "env", Own),
    (LAUNCH, "downloadsPath", OwnPath),
    (LAUNCH, "artifactsDir", Cosmetic),
    (LAUNCH, "tracesDir", Cosmetic),
    (LAUNCH, "devtools", Cosmetic),
    (LAUNCH, "handleSIGHUP", Cosmetic),
    (LAUNCH, "handleSIGINT", Cosmetic),
    (LAUNCH, "handleSIGTERM", Cosmetic),
    (LAUNCH, "slowMo", Cosmetic),
    (LAUNCH, "timeout", Cosmetic),
    (CONTEXT, "viewport", Viewport),
    (CONTEXT, "userAgent", Flag("user-agent")),
    (CONTEXT, "storageState", Paths("storage-state")),
    (CONTEXT, "ignoreHTTPSErrors", Flag("ignore-https-errors")),
    (CONTEXT, "permissions", Flag("grant-permissions")),
    (CONTEXT, "serviceWorkers", ServiceWorkers),
    (CONTEXT, "proxy", Proxy),
    (CONTEXT, "locale", Own),
    (CONTEXT, "timezoneId", Own),
    (CONTEXT, "geolocation", Own),
    (CONTEXT, "colorScheme", Own),
    (CONTEXT, "reducedMotion", Own),
    (CONTEXT, "forcedColors", Own),
    (CONTEXT, "contrast", Own),
    (CONTEXT, "extraHTTPHeaders", Own),
    (CONTEXT, "httpCredentials", Own),
    (CONTEXT, "deviceScaleFactor", Own),
    (CONTEXT, "isMobile", Own),
    (CONTEXT, "hasTouch", Own),
    (CONTEXT, "offline", Own),
    (CONTEXT, "acceptDownloads", AsByDefault(true)),
    (CONTEXT, "javaScriptEnabled", AsByDefault(true)),
    (CONTEXT, "bypassCSP", AsByDefault(false)),
    (CONTEXT, "baseURL", Cosmetic),
    (CONTEXT, "defaultBrowserType", Cosmetic),
    (CONTEXT, "recordHar", Cosmetic),
    (CONTEXT, "recordVideo", Cosmetic),
    (CONTEXT, "screen", Cosmetic),
    (CONTEXT, "strictSelectors", Cosmetic),
    ("server.", "port", Flag("port")),
    ("server.", "host", Flag("host")),
    ("server.", "allowedHosts", Flag("allowed-hosts")),
    ("console.", "level", Flag("console-level")),
    ("network.", "allowedOrigins", Flag("allowed-origins")),
    ("network.", "blockedOrigins", Flag("blocked-origins")),
    ("timeouts.", "action", Flag("timeout-action")),
    ("timeouts.", "navigation", Flag("timeout-navigation")),
    ("timeouts.", "settle", Flag("timeout-settle")),
    ("timeouts.", "idle", Flag("idle-timeout")),
    ("timeouts.", "expect", Own),
    ("snapshot.", "mode", Flag("snapshot-mode")),
    ("snapshot.", "boxes", Flag("snapshot-boxes")),
    ("", "capabilities", Flag("caps")),
    ("", "saveSession", Flag("save-session")),
    ("", "webmcp", Flag("webmcp")),
    ("", "sharedBrowserContext", Flag("shared-browser-context")),
    ("", "secrets", Own),
    ("", "redactUrlParams", Flag("redact-url-params")),
    ("", "outputDir", Paths("output-dir")),
    ("", "outputMaxSize", Flag("output-max-size")),
    ("", "testIdAttribute", Flag("test-id-attribute")),
    ("", "imageResponses", Flag("image-responses")),
    ("", "filePaths", Flag("file-paths")),
    ("", "allowUnrestrictedFileAccess", Flag("allow-unrestricted-file-access")),
    ("", "ignoreRoots", Flag("ignore-roots")),
    ("", "extension", Flag("extension")),
    ("", "background", Cosmetic),
    ("", "closeTabsOnDisconnect", Cosmetic),
    ("", "codegen", Cosmetic),
    ("", "sessionColor", Cosmetic),
    ("", "sessionName", Cosmetic),
    ("", "tabGroup", Cosmetic),
];

/// INI has only text, so the keys that are something else must be known.
const INI_NOT_TEXT: [&str; 11] = [
    "latitude",
    "longitude",
    "deviceScaleFactor",
    "isMobile",
    "hasTouch",
    "offline",
    "expect",
    "acceptDownloads",
    "javaScriptEnabled",
    "bypassCSP",
    "accuracy",
];

pub(super) fn read(path: &Path, layers: &mut Layers) -> Result<FileOnly> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::of_file("read", path, cause);
    let text = std::fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    let text = text.trim_start_matches('\u{feff}');
    let config = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| unreadable(&error))?
    } else {
        from_ini(text).map_err(|error| unreadable(&error))?
    };
    let real = path.canonicalize().map_err(|error| unreadable(&error))?;
    let mut file = File { path, folder: real.parent().unwrap_or(&real), layers, own: Map::new() };
    file.refuse_unknown(&config, "")?;
    for (section, name, meaning) in KEYS {
        let key = format!("{section}{name}");
        if let Some(value) =
            config.pointer(&format!("/{}", key.replace('.', "/"))).filter(|value| !value.is_null())
        {
            file.take(&key, name, *meaning, value)?;
        }
    }
    // The parser's own message quotes the value, which may be a secret.
    serde_path_to_error::deserialize(Value::from(file.own)).map_err(|error| {
        unreadable(&format!("{} has the wrong form", quote(&error.path().to_string())))
    })
}

struct File<'a> {
    path: &'a Path,
    folder: &'a Path,
    layers: &'a mut Layers,
    own: Map<String, Value>,
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn texts_of(value: &Value) -> Vec<String> {
    value
        .as_array()
        .map_or_else(|| vec![text_of(value)], |items| items.iter().map(text_of).collect())
}

impl File<'_> {
    fn source(&self, key: &str) -> String {
        format!("{} in {}", key.escape_debug(), quote(&self.path.to_string_lossy()))
    }

    fn refuse_unknown(&self, object: &Value, section: &str) -> Result<()> {
        for (name, value) in object.as_object().into_iter().flatten() {
            let inner = format!("{section}{name}.");
            let is_known = KEYS.iter().any(|key| key.0 == section && key.1 == name);
            if value.is_object() && KEYS.iter().any(|key| key.0 == inner) {
                self.refuse_unknown(value, &inner)?;
            } else if !is_known && !value.is_null() && name != "$schema" {
                return Err(refusal(&self.source(&format!("{section}{name}"))));
            }
        }
        Ok(())
    }

    fn take(&mut self, key: &str, name: &str, meaning: Meaning, value: &Value) -> Result<()> {
        let source = self.source(key);
        let beside = |path: &String| self.folder.join(path.trim()).to_string_lossy().into_owned();
        let (flag, values) = match meaning {
            Flag(flag) => (flag, texts_of(value)),
            Paths(_) if value.is_object() => {
                return Err(Error::invalid(format!("{source} must name a file")));
            }
            Paths(flag) => (flag, texts_of(value).iter().map(beside).collect()),
            Headers(flag) => {
                let members = value
                    .as_object()
                    .ok_or_else(|| Error::invalid(format!("{source} must be an object")))?;
                (
                    flag,
                    members
                        .iter()
                        .map(|(name, value)| format!("{name}: {}", text_of(value)))
                        .collect(),
                )
            }
            Viewport if value.is_object() => (
                "viewport-size",
                vec![format!("{}x{}", text_of(&value["width"]), text_of(&value["height"]))],
            ),
            Viewport => ("viewport-size", texts_of(value)),
            ServiceWorkers if value == "block" || value == "allow" => {
                ("block-service-workers", vec![(value == "block").to_string()])
            }
            Proxy => {
                if let Some(hosts) = value["bypass"].as_str() {
                    self.layers.set("proxy-bypass", &[hosts.to_owned()], source.clone())?;
                }
                let address = proxy_address(value)
                    .ok_or_else(|| Error::invalid(format!("{source} needs a server")))?;
                ("proxy-server", vec![address])
            }
            Own | OwnPath => {
                let value = if matches!(meaning, Own) {
                    value.clone()
                } else {
                    beside(&text_of(value)).into()
                };
                self.own.insert(name.to_owned(), value);
                return Ok(());
            }
            Cosmetic => {
                self.layers.warnings.push(no_effect(&source));
                return Ok(());
            }
            AsByDefault(usual) if *value == usual => return Ok(()),
            AsByDefault(_) | ServiceWorkers => return Err(refusal(&source)),
        };
        self.layers.set(flag, &values, source)
    }
}

fn proxy_address(proxy: &Value) -> Option<String> {
    let server = proxy["server"].as_str()?.trim();
    let Some(user) = proxy["username"].as_str() else { return Some(server.to_owned()) };
    let [user, password] = [user, proxy["password"].as_str().unwrap_or_default()]
        .map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    let (scheme, host) = server.split_once("://").unwrap_or(("http", server));
    Some(format!("{scheme}://{user}:{password}@{host}"))
}

/// Keys are paths, such as `browser.isolated`, and `key[]` adds to a list.
fn from_ini(text: &str) -> Result<Value, String> {
    let ini = ini::Ini::load_from_str_noescape(text)
        .map_err(|error| format!("line {} is neither JSON nor INI", error.line))?;
    let mut config = Value::from(Map::new());
    for (section, entries) in &ini {
        for (key, text) in entries {
            let list = key.strip_suffix("[]");
            let key = list.unwrap_or(key);
            let mut place = &mut config;
            for part in section.into_iter().chain([key]).flat_map(|path| path.split('.')) {
                if !place.is_null() && !place.is_object() {
                    return Err(format!("{} lies inside another key's value", quote(key)));
                }
                place = &mut place[part];
            }
            let is_typed = INI_NOT_TEXT
                .iter()
                .any(|name| key.rsplit('.').next() == Some(name) && !key.starts_with("secrets."));
            let value =
                serde_json::from_str(text).ok().filter(|_| is_typed).unwrap_or(Value::from(text));
            match place {
                Value::Array(items) if list.is_some() => items.push(value),
                _ if list.is_some() => *place = [value].into(),
                _ => *place = value,
            }
        }
    }
    Ok(config)
}
