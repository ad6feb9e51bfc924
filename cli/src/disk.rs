//! Reads and writes whole files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

/// Who may read a file that is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    /// It can hold a login.
    Owner,
    /// Whoever may read the user's other files.
    Usual,
}

/// UTF-8, or the UTF-16 that PowerShell writes.
pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::of_file("read", path, "it is not valid text; save it as UTF-8")),
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode(path, &fs::read(path).map_err(|error| Error::of_file("read", path, error))?)
}

/// The file has either its old contents or all of the new, whatever fails.
pub(crate) fn write(path: &Path, contents: &[u8], readers: Readers) -> Result<()> {
    replace(path, contents, readers).map_err(|error| Error::of_file("write", path, error))
}

fn replace(path: &Path, contents: &[u8], readers: Readers) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Such as `/dev/stdout`, which cannot be replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |draft: &Path| options(readers).write(true).create_new(true).open(draft);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    draft.as_file_mut().write_all(contents)?;
    if let Some(old) = old {
        if readers == Readers::Usual {
            draft.as_file().set_permissions(old.permissions())?;
        }
        // Some file systems find only now that they are full.
        draft.as_file().sync_data()?;
    }
    draft.persist(path).map(drop).map_err(|error| error.error)
}

/// For a log that only its owner may read.
pub(crate) fn open_to_append(path: &Path) -> Result<File> {
    let opened = options(Readers::Owner).create(true).append(true).open(path);
    opened.map_err(|error| Error::of_file("write", path, error))
}

#[cfg(unix)]
fn options(readers: Readers) -> OpenOptions {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().mode(if readers == Readers::Owner { 0o600 } else { 0o666 }).clone()
}

/// A file has the access list of its folder.
#[cfg(not(unix))]
fn options(_: Readers) -> OpenOptions {
    File::options()
}
