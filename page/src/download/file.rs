//! Gives a finished download its name.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const MAX_STEM_BYTES: usize = 180;
const MAX_EXTENSION_BYTES: usize = 20;
const MAX_COPIES: usize = 10_000;

/// Renames a file within its folder, to the suggested name or else to one that no file has.
pub(super) fn rename(arrived: &Path, suggested: &str) -> io::Result<PathBuf> {
    // It may have arrived on another machine.
    fs::metadata(arrived)?;
    let is_unsafe = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    let name = suggested.replace(is_unsafe, "_");
    let name = Some(name.trim_matches(['.', ' '])).filter(|name| !name.is_empty());
    let name = name.unwrap_or("download");
    let dot = name.rfind(".tar.").or(name.rfind('.'));
    let dot = dot.filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES).unwrap_or(name.len());
    let (stem, extension) = name.split_at(dot);
    let kept = stem.char_indices().take_while(|(at, _)| *at < MAX_STEM_BYTES);
    let stem: String = kept.map(|(_, character)| character).collect();
    for copy in 0..MAX_COPIES {
        let number = if copy == 0 { String::new() } else { format!("-{copy}") };
        let path = arrived.with_file_name(format!("{stem}{number}{extension}"));
        match File::create_new(&path) {
            Ok(_) => return fs::rename(arrived, &path).map(|()| path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_in_the_folder_and_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let arrived = folder.path().join("guid");
        for (suggested, name) in [
            ("a.tar.gz", "a.tar.gz"),
            ("a.tar.gz", "a-1.tar.gz"),
            ("../../b\n.txt", "_.._b_.txt"),
            ("..", "download"),
        ] {
            fs::write(&arrived, name).unwrap();
            assert_eq!(rename(&arrived, suggested).unwrap(), folder.path().join(name));
        }
        assert_eq!(fs::read_to_string(folder.path().join("a.tar.gz")).unwrap(), "a.tar.gz");
    }
}
