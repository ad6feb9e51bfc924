//! The profile that the server keeps for each working folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Error, Result, disk};

/// A browser's lock, and what it can make again.
const NOT_COPIED: [&str; 6] =
    ["SingletonLock", "lockfile", "DevToolsActivePort", "Cache", "Code Cache", "GPUCache"];

pub(super) struct Profile {
    pub(super) folder: PathBuf,
    /// The older profile that it has just been copied from.
    pub(super) copied_from: Option<PathBuf>,
    /// Locked for as long as it is open.
    pub(super) lock: fs::File,
}

/// FNV-1a, because a name must be the same in every release and std's hashers may change.
fn hash(folder: &Path) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", folder.to_string_lossy().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// A `profile-` folder is named for where a server started, so several projects may have their
/// logins in one. Each project starts from a copy, and the original is never written to.
/// `None` while another server has the profile.
pub(super) fn prepare(
    store: &Path,
    working: &Path,
    started_in: &Path,
    channel: Option<&str>,
) -> Result<Option<Profile>> {
    let suffix = channel.map(|name| format!("-{name}")).unwrap_or_default();
    let folder = store.join(format!("project-{}{suffix}", hash(working)));
    fs::create_dir_all(store).map_err(|error| Error::of_file("use", store, error))?;
    let lock = disk::open_to_append(&folder.with_extension("lock"))?;
    // Some file systems have no locks.
    if matches!(fs4::FileExt::try_lock(&lock), Err(fs4::TryLockError::WouldBlock)) {
        return Ok(None);
    }
    let older = [working, started_in].map(|place| store.join(format!("profile-{}", hash(place))));
    let needs_a_copy = channel.is_none() && !folder.exists();
    let copied_from = older.into_iter().find(|older| needs_a_copy && older.is_dir());
    if let Some(older) = &copied_from {
        copy_whole(older, &folder, store).map_err(|error| Error::of_file("copy", older, error))?;
    }
    Ok(Some(Profile { folder, copied_from, lock }))
}

/// A copy that was cut off must not pass for a profile.
fn copy_whole(from: &Path, to: &Path, store: &Path) -> io::Result<()> {
    let staging = tempfile::tempdir_in(store)?;
    let copy = staging.path().join("copy");
    copy_folder(from, &copy)?;
    match fs::rename(copy, to) {
        // Another server was faster.
        Err(_) if to.is_dir() => Ok(()),
        renamed => renamed,
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    fs::set_permissions(to, from.metadata()?.permissions())?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if NOT_COPIED.iter().any(|name| entry.file_name() == *name) {
            continue;
        }
        if kind.is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()))?;
        } else if kind.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folder_keeps_its_profile() {
        assert_eq!(super::hash("a".as_ref()), "af63dc4c8601ec8c");
    }
}
