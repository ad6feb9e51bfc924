//! Which files tools may read and write.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use axref_page::snapshot::quote;

use crate::report::Answer;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Files {
    pub(crate) working: PathBuf,
    /// The MCP client's roots.
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) output: Option<PathBuf>,
    pub(crate) unrestricted: bool,
    /// What tools have written, and so may write again.
    pub(crate) written: Arc<Mutex<HashSet<PathBuf>>>,
}

/// The path with every link followed, though its end may not exist yet.
fn real(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    is_plain
        .then_some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
}

impl Files {
    /// Some clients start a server in `/`, which is nobody's working folder.
    fn home(&self) -> Option<&PathBuf> {
        Some(&self.working).filter(|folder| folder.parent().is_some()).or(self.roots.first())
    }

    pub(crate) fn output_folder(&self) -> PathBuf {
        let fallback =
            || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("axref").join("output");
        self.output.clone().or_else(|| Some(self.home()?.join(".axref"))).unwrap_or_else(fallback)
    }

    pub(crate) fn permitted(&self, path: &Path) -> Result<PathBuf> {
        let output = self.output_folder();
        let mut folders = self
            .home()
            .into_iter()
            .chain(&self.roots)
            .chain([&output])
            .filter_map(|folder| real(folder));
        match real(path) {
            _ if self.unrestricted => Ok(path.to_owned()),
            Some(real) if folders.any(|folder| real.starts_with(folder)) => Ok(real),
            _ => Err(Error::invalid(format!(
                "{} is outside the working folder, the client's roots and the output folder. Use a path inside them, or ask the user to pass --allow-unrestricted-file-access",
                quote(&path.to_string_lossy())
            ))),
        }
    }

    pub(crate) fn to_read(&self, name: &str) -> Result<PathBuf> {
        let places = [self.working.join(name.trim()), self.output_folder().join(name.trim())];
        self.permitted(places.iter().find(|place| place.exists()).unwrap_or(&places[0]))
    }

    /// Writes under `name`, or under a fresh name in the output folder, and says where.
    pub(crate) fn save(
        &self,
        name: Option<&str>,
        extension: &str,
        contents: &[u8],
    ) -> Result<Answer> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let path = self.permitted(&match (name, self.output.as_ref().or(self.home())) {
            (Some(name), Some(folder)) => folder.join(name.trim()),
            (Some(name), None) => self.output_folder().join(name.trim()),
            (None, _) => self.output_folder().join(format!("page-{}.{extension}", now.as_micros())),
        })?;
        // Clients let read-only tools run unasked, so these must not replace a project's files.
        let is_ours = real(&self.output_folder()).is_some_and(|output| path.starts_with(output));
        if path.exists()
            && !is_ours
            && !self.unrestricted
            && !self.written.lock().is_ok_and(|written| written.contains(&path))
        {
            return Err(Error::of_file("write", &path, "it exists already; choose another name"));
        }
        self.written.lock().iter_mut().for_each(|written| written.extend([path.clone()]));
        let written = path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&path, contents));
        written.map_err(|error| Error::of_file("write", &path, error))?;
        Ok(Answer::Saved { path, working_folder: self.working.clone() })
    }
}
