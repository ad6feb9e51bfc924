//! Finds an installed Chrome, Chromium, Edge or Brave.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Result};

const NAMES: [&str; 11] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
    "brave-browser",
    "brave-browser-stable",
    "brave",
];
const FLATPAK_APPS: [&str; 4] =
    ["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"];

pub(super) fn executable(setting: Option<&Path>) -> Result<PathBuf> {
    let from_environment =
        env::var_os("CHROME").filter(|value| !value.is_empty()).map(PathBuf::from);
    let chosen = setting.map(|path| (path, "the executable path"));
    if let Some((path, source)) =
        chosen.or(from_environment.as_deref().map(|path| (path, "$CHROME")))
    {
        let found = if path.is_file() { std::path::absolute(path).ok() } else { on_path(path) };
        return found.ok_or_else(|| {
            Error::new(
                ErrorKind::Launch,
                format!("{source} is {}, which is not a file", path.display()),
            )
        });
    }
    let installed = NAMES.iter().find_map(|name| on_path(Path::new(name)));
    let elsewhere = || usual_places().into_iter().chain(flatpaks()).find(|path| path.is_file());
    installed.or_else(elsewhere).ok_or_else(|| {
        let message =
            "found no Chrome, Chromium, Edge or Brave; install one, or set $CHROME to its path";
        Error::new(ErrorKind::Launch, message)
    })
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let name = if cfg!(windows) { name.with_extension("exe") } else { name.to_owned() };
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}

/// Flatpak exports a launcher for each app, for the user or for the system.
fn flatpaks() -> Vec<PathBuf> {
    let data = env::var_os("XDG_DATA_HOME").map(PathBuf::from);
    let data = data.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let roots = data.into_iter().chain([PathBuf::from("/var/lib")]);
    roots
        .flat_map(|root| FLATPAK_APPS.map(|app| root.join("flatpak/exports/bin").join(app)))
        .collect()
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<Option<PathBuf>>, &[&str]) = if cfg!(windows) {
        let variables = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"];
        let programs = &[
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
            r"BraveSoftware\Brave-Browser\Application\brave.exe",
        ];
        (variables.map(|name| env::var_os(name).map(PathBuf::from)).into(), programs)
    } else if cfg!(target_os = "macos") {
        let programs = &[
            "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            "Applications/Chromium.app/Contents/MacOS/Chromium",
            "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            "Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
        ];
        (vec![Some("/".into()), env::home_dir()], programs)
    } else {
        let programs = &[
            "opt/google/chrome/chrome",
            "usr/bin/chromium",
            "snap/bin/chromium",
            "opt/microsoft/msedge/msedge",
            "opt/brave.com/brave/brave-browser",
            "snap/bin/brave",
        ];
        (vec![Some("/".into())], programs)
    };
    programs
        .iter()
        .flat_map(|program| roots.iter().flatten().map(move |root| root.join(program)))
        .collect()
}
