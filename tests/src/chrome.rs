use axref_page::client::{LaunchOptions, Value, json};
use axref_page::{Browser, Session};
use tempfile::TempDir;

const FLAGS: [&str; 3] = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--site-per-process",
];

/// A headless browser of one test's own, which reaches only loopback, with a debugging port.
pub struct Chrome {
    /// Connected over the CBOR pipe.
    pub launched: Browser,
    /// Its debugging port.
    pub port: u16,
    /// Its profile folder, which serves as an endpoint too.
    pub profile: TempDir,
}

impl Chrome {
    /// Options for a browser that cannot leave the machine.
    pub fn options() -> LaunchOptions {
        FLAGS.into_iter().fold(LaunchOptions::new(), LaunchOptions::arg)
    }

    /// Writes a program into `folder` that starts such a browser, for `--executable-path`.
    #[cfg(unix)]
    pub fn write_launcher(folder: &std::path::Path) -> std::path::PathBuf {
        let browser = Self::options().find_executable().unwrap();
        let script =
            format!("#!/bin/sh\nexec '{}' '{}' \"$@\"\n", browser.display(), FLAGS.join("' '"));
        let path = folder.join("browser");
        std::fs::write(&path, script).unwrap();
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        path
    }

    /// Starts one. A machine without a browser fails the test.
    pub async fn start() -> Self {
        Self::start_with(Self::options()).await
    }

    /// Starts one from [`options`](Self::options) that have been added to.
    pub async fn start_with(options: LaunchOptions) -> Self {
        let profile = TempDir::new().unwrap();
        let launched = options.user_data_dir(profile.path()).port(0).launch().await.unwrap();
        let active = std::fs::read_to_string(profile.path().join("DevToolsActivePort")).unwrap();
        Self { launched, port: active.lines().next().unwrap().parse().unwrap(), profile }
    }

    /// Its HTTP endpoint.
    pub fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// A new connection, over the WebSocket.
    pub async fn connect(&self) -> Browser {
        Browser::connect(&self.endpoint()).await.unwrap()
    }
}

/// The value of a script, which must not throw.
pub async fn evaluate(session: &Session, script: &str) -> Value {
    let params = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
    let mut reply = session.send_raw("Runtime.evaluate", &params).await.unwrap();
    assert!(reply["exceptionDetails"].is_null(), "{script} threw {}", reply["exceptionDetails"]);
    reply["result"]["value"].take()
}
