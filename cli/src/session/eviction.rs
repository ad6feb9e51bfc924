//! Keeps the output folder within its size, and deletes nothing that tools did not write.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const STAMP_DIGITS: usize = 16;
/// How our names begin, by which we know the files of earlier runs.
const KINDS: [&str; 4] = ["page", "recording", "trace", "video"];

pub(super) fn fresh_name(kind: &str, extension: &str) -> PathBuf {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Path::new(&format!("{kind}-{:0STAMP_DIGITS$}", now.as_micros())).with_extension(extension)
}

fn has_a_name_of_ours(path: &Path) -> bool {
    let parts = path.file_stem().and_then(|stem| stem.to_str()?.split_once('-'));
    parts.is_some_and(|(kind, stamp)| {
        KINDS.contains(&kind) && stamp.len() == STAMP_DIGITS && stamp.parse::<u64>().is_ok()
    })
}

/// Deletes the oldest files until the rest fit.
pub(super) fn trim(
    folder: &Path,
    limit: u64,
    written: &[PathBuf],
    stays: impl Fn(&PathBuf) -> bool,
) {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let named = listed.map(|entry| entry.path()).filter(|path| has_a_name_of_ours(path));
    let inside = written.iter().filter(|path| path.starts_with(folder)).cloned();
    let measure = |path: PathBuf| {
        let file = path.symlink_metadata().ok().filter(|file| file.is_file())?;
        Some((file.modified().ok()?, path, file.len()))
    };
    let mut files: Vec<_> = named.chain(inside).filter_map(measure).collect();
    files.sort();
    files.dedup();
    let mut total: u64 = files.iter().map(|(_, _, bytes)| bytes).sum();
    for (_, path, bytes) in files {
        if total > limit && !stays(&path) && std::fs::remove_file(path).is_ok() {
            total -= bytes;
        }
    }
}
