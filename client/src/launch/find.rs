//! Finds an installed Chrome, Chromium or Edge.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Result};

const NAMES: [&str; 8] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
];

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
    installed.or_else(|| usual_places().into_iter().find(|path| path.is_file())).ok_or_else(|| {
        let message = "found no Chrome, Chromium or Edge; install one, or set $CHROME to its path";
        Error::new(ErrorKind::Launch, message)
    })
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let name = if cfg!(windows) { name.with_extension("exe") } else { name.to_owned() };
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<Option<PathBuf>>, &[&str]) = if cfg!(windows) {
        let variables = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"];
        let programs = &[
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ];
        (variables.map(|name| env::var_os(name).map(PathBuf::from)).into(), programs)
    } else if cfg!(target_os = "macos") {
        let programs = &[
            "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            "Applications/Chromium.app/Contents/MacOS/Chromium",
            "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ];
        (vec![Some("/".into()), env::home_dir()], programs)
    } else {
        let programs = &[
            "opt/google/chrome/chrome",
            "usr/bin/chromium",
            "snap/bin/chromium",
            "opt/microsoft/msedge/msedge",
        ];
        (vec![Some("/".into())], programs)
    };
    programs
        .iter()
        .flat_map(|program| roots.iter().flatten().map(move |root| root.join(program)))
        .collect()
}
