//! Where a temporary profile goes, so that the browser can use it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;

const PREFIX: &str = "axref-";
/// A socket's path holds 103 bytes, and Chrome adds up to 46 to the folder's for its lock.
const MAX_SOCKET_FOLDER_BYTES: usize = 57;
const SHORT_FOLDER: &str = "/tmp";
/// A launcher script is no larger than this.
const MAX_SCRIPT_BYTES: u64 = 16 << 10;

pub(crate) fn temporary(executable: &Path) -> io::Result<TempDir> {
    if let Some(shared) = env::home_dir().and_then(|home| shared_folder(executable, &home)) {
        fs::create_dir_all(&shared)?;
        return TempDir::with_prefix_in(PREFIX, shared);
    }
    let usual = TempDir::with_prefix(PREFIX)?;
    if cfg!(unix) && !holds_a_socket(usual.path()) {
        return TempDir::with_prefix_in(PREFIX, SHORT_FOLDER);
    }
    Ok(usual)
}

/// The browser's `TMPDIR`. It exits at once if its lock socket's path is too long.
#[cfg(unix)]
pub(crate) fn socket_folder(temporary_profile: Option<&Path>) -> PathBuf {
    let wanted = temporary_profile.map_or_else(env::temp_dir, Path::to_owned);
    if holds_a_socket(&wanted) { wanted } else { SHORT_FOLDER.into() }
}

fn holds_a_socket(folder: &Path) -> bool {
    folder.as_os_str().len() <= MAX_SOCKET_FOLDER_BYTES
}

/// A Snap or Flatpak has a `/tmp` of its own, and one folder that both it and we can see.
fn shared_folder(executable: &Path, home: &Path) -> Option<PathBuf> {
    let name = executable.file_name()?;
    let folder = executable.parent()?;
    if folder.ends_with("flatpak/exports/bin") {
        return Some(home.join(".var/app").join(name).join("cache"));
    }
    let snap = if folder.ends_with("snap/bin") {
        name.to_str()?.to_owned()
    } else {
        snap_behind(executable)?
    };
    Some(home.join("snap").join(snap).join("common"))
}

/// Ubuntu's `chromium-browser` is a script that starts the Snap.
fn snap_behind(script: &Path) -> Option<String> {
    fs::metadata(script).ok().filter(|file| file.len() <= MAX_SCRIPT_BYTES)?;
    let text = fs::read_to_string(script).ok()?;
    let name = text.split_once("exec /snap/bin/")?.1.split_whitespace().next()?;
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confined_browser_gets_a_folder_that_it_can_see() {
        let folder = TempDir::new().unwrap();
        let script = folder.path().join("chromium-browser");
        fs::write(&script, "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n").unwrap();
        for (executable, expected) in [
            (Path::new("/snap/bin/brave"), Some("/h/snap/brave/common")),
            (&script, Some("/h/snap/chromium/common")),
            (
                Path::new("/var/lib/flatpak/exports/bin/com.google.Chrome"),
                Some("/h/.var/app/com.google.Chrome/cache"),
            ),
            (Path::new("/opt/google/chrome/chrome"), None),
        ] {
            assert_eq!(shared_folder(executable, Path::new("/h")), expected.map(PathBuf::from));
        }
    }
}
