//! Each source gives the same settings, and they merge in order.

use serde_json::{Value, json};

use super::{Settings, env};
use crate::Result;

/// A flag, its variable, and its key as a line of INI.
const SAME: [(&str, &str, &str); 40] = [
    ("--cdp-endpoint=9333", "CDP_ENDPOINT=9333", "browser.cdpEndpoint=9333"),
    ("--cdp-header=A: b", "CDP_HEADERS=A: b", "browser.cdpHeaders.A=b"),
    ("--cdp-timeout=7", "CDP_TIMEOUT=7", "browser.cdpTimeout=7"),
    ("--headless", "HEADLESS=1", "browser.launchOptions.headless=true"),
    ("--headed", "HEADLESS=false", "browser.launchOptions.headless=false"),
    ("--browser=msedge", "BROWSER=MSEdge", "browser.launchOptions.channel=msedge"),
    ("--browser=chromium", "BROWSER=chromium", "browser.browserName=chromium"),
    ("--executable-path=/b", "EXECUTABLE_PATH=/b", "browser.launchOptions.executablePath=/b"),
    ("--user-data-dir=/p", "USER_DATA_DIR=/p", "browser.userDataDir=/p"),
    ("--proxy-server=p:1", "PROXY_SERVER=p:1", "browser.launchOptions.proxy.server=p:1"),
    (
        "--ignore-https-errors",
        "IGNORE_HTTPS_ERRORS=on",
        "browser.contextOptions.ignoreHTTPSErrors=1",
    ),
    ("--no-sandbox", "SANDBOX=no", "browser.launchOptions.chromiumSandbox=false"),
    ("--sandbox", "SANDBOX=yes", "browser.launchOptions.chromiumSandbox=true"),
    ("--isolated", "ISOLATED= True ", "browser.isolated=true"),
    ("--storage-state=/s", "STORAGE_STATE=/s", "browser.contextOptions.storageState=/s"),
    ("--viewport-size=8x9", "VIEWPORT_SIZE=8,9", "browser.contextOptions.viewport=8x9"),
    ("--user-agent=7", "USER_AGENT=7", "browser.contextOptions.userAgent=7"),
    ("--init-script=/dev/null", "INIT_SCRIPT=/dev/null", "browser.initScript[]=/dev/null"),
    ("--grant-permissions=a,b", "GRANT_PERMISSIONS=a,b", "browser.contextOptions.permissions=a,b"),
    (
        "--block-service-workers",
        "BLOCK_SERVICE_WORKERS=1",
        "browser.contextOptions.serviceWorkers=block",
    ),
    ("--test-id-attribute=qa", "TEST_ID_ATTRIBUTE=qa", "testIdAttribute=qa"),
    ("--caps=pdf,devtools", "CAPS=PDF, tracing", "capabilities[]=pdf\ncapabilities[]=devtools"),
    ("--output-dir=/o", "OUTPUT_DIR=/o", "outputDir=/o"),
    ("--output-max-size=9", "OUTPUT_MAX_SIZE=9", "outputMaxSize=9"),
    ("--save-session", "SAVE_SESSION=1", "saveSession=true"),
    ("--no-webmcp", "WEBMCP=0", "webmcp=false"),
    ("--allowed-origins=a;b", "ALLOWED_ORIGINS=a;b", "network.allowedOrigins=a;b"),
    ("--blocked-origins=a", "BLOCKED_ORIGINS=a", "[network]\nblockedOrigins[]=a"),
    (
        "--allow-unrestricted-file-access",
        "ALLOW_UNRESTRICTED_FILE_ACCESS=1",
        "allowUnrestrictedFileAccess=1",
    ),
    ("--redact-url-params=a,b", "REDACT_URL_PARAMS=a,b", "redactUrlParams=a,b"),
    ("--timeout-action=1", "TIMEOUT_ACTION=1", "timeouts.action=1"),
    ("--timeout-navigation=2", "TIMEOUT_NAVIGATION=2", "timeouts.navigation=2"),
    ("--timeout-settle=3", "TIMEOUT_SETTLE=3", "timeouts.settle=3"),
    ("--snapshot-mode=full", "SNAPSHOT_MODE=incremental", "snapshot.mode=Full"),
    ("--reader=plain", "READER=Plain", "snapshot.reader=plain"),
    ("--snapshot-boxes", "SNAPSHOT_BOXES=1", "snapshot.boxes=true"),
    ("--console-level=debug", "CONSOLE_LEVEL=DEBUG", "console.level=debug"),
    ("--file-paths=absolute", "FILE_PATHS=absolute", "filePaths=absolute"),
    ("--idle-timeout=4", "IDLE_TIMEOUT=4", "timeouts.idle=4"),
    ("--image-responses=allow", "IMAGE_RESPONSES=auto", "imageResponses=allow"),
];

fn resolve(flags: &[&str], variables: &[&str], file: &str) -> Result<(Value, Vec<String>)> {
    let config = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&config, file).unwrap();
    let flags = Settings { config: Some(config.path().into()), ..Settings::parse(flags).unwrap() };
    let variables = variables.iter().map(|line| line.split_once('=').unwrap());
    let variables =
        variables.map(|(name, value)| (format!("PLAYWRIGHT_MCP_{name}").into(), value.into()));
    let (mut settings, warnings) = flags.resolve(env::read(variables)?)?;
    settings.config = None;
    // A shell session gets its settings as JSON.
    assert!(serde_json::from_value::<Settings>(json!(settings)).unwrap() == settings);
    Ok((settings.describe(), warnings))
}

#[test]
fn a_flag_its_variable_and_its_key_mean_the_same() {
    for (flag, variable, key) in SAME {
        let expected = resolve(&[flag], &[], "").unwrap();
        assert_eq!(expected.0.as_object().unwrap().len(), 1, "{flag}");
        assert_eq!(resolve(&[], &[variable], "").unwrap(), expected, "{variable}");
        assert_eq!(resolve(&[], &[], key).unwrap(), expected, "{key}");
    }
}

#[test]
fn a_higher_source_can_undo_a_lower_one() {
    let file = json!({ "webmcp": false, "server": { "port": 1, "host": null }, "browser": {
        "isolated": true,
        "launchOptions": { "headless": false, "chromiumSandbox": true },
        "contextOptions": { "viewport": { "width": 8, "height": "9" }, "userAgent": "File" },
    }});
    let variables = ["ISOLATED=false", "WEBMCP=true", "DEVICE=Pixel 7", "NO_SANDBOX=1", "PORT=2"];
    let (given, _) = resolve(&["--headless", "--mobile"], &variables, &file.to_string()).unwrap();
    assert_eq!(given, json!({ "headless": true, "mobile": true, "no_sandbox": true, "port": 2 }));
}

#[test]
fn a_key_without_effect_passes_if_it_asks_for_nothing_that_we_lack() {
    let context = json!({ "bypassCSP": false, "baseURL": "/", "geolocation": { "latitude": 1, "longitude": 2, "accuracy": 3 } });
    let file = json!({ "$schema": "", "extension": false, "browser": { "initPage": [], "contextOptions": context } });
    let (given, warnings) = resolve(&[], &["EXTENSION=0"], &file.to_string()).unwrap();
    assert_eq!(given, json!({ "geolocation": { "latitude": 1.0, "longitude": 2.0 } }));
    assert!(matches!(&warnings[..], [one] if one.starts_with("browser.contextOptions.baseURL in")));
}

#[test]
fn a_wrong_value_is_named_and_never_quoted() {
    for (variable, file, named) in [
        ("PORT=otter", "", "PLAYWRIGHT_MCP_PORT: expected a whole number"),
        ("CAPS=otter", "", "PLAYWRIGHT_MCP_CAPS: the groups are"),
        ("HOST=", "browser.isolated=otter", "browser.isolated in"),
        ("HOST=", r#"{"browser.launchOptions.proxy.server": "otter"}"#, "proxy.server in"),
        ("HOST=", "secrets=otter", "secrets in"),
        ("HOST=", "browser.launchOptions.args=otter", "browser.launchOptions.args in"),
        ("HOST=", r#"{"network": ["otter"]}"#, "network in"),
        (
            "HOST=",
            r#"{"browser": {"contextOptions": {"storageState": {"a": "otter"}}}}"#,
            "storageState in",
        ),
    ] {
        let message = resolve(&[], &[variable], file).unwrap_err().to_string();
        assert!(message.contains(named) && !message.contains("otter"), "{message}");
    }
}
