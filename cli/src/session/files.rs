//! Which files tools may read and write.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axref_page::snapshot::quote;

use super::eviction;
use crate::config::{FilePaths, Settings};
use crate::disk::{self, Readers};
use crate::reply::report::Answer;
use crate::{Error, Result};

/// The output folder, in the working folder.
const OUTPUT: &str = ".axref";
/// In the output folder, it holds a folder for each HTTP client.
const CLIENTS: &str = "clients";

#[derive(Debug, Clone)]
pub(crate) struct Files {
    pub(crate) working: PathBuf,
    pub(super) started_in: PathBuf,
    /// The MCP client's roots.
    roots: Vec<PathBuf>,
    output: Option<PathBuf>,
    /// Takes the output folder's place where the working folder is read-only.
    spare: Option<PathBuf>,
    downloads: Option<PathBuf>,
    /// The name of an HTTP client's own part of the output folder.
    client: Option<String>,
    pub(crate) unrestricted: bool,
    shows_whole_paths: bool,
    max_output_bytes: Option<u64>,
    /// Whether the output folder holds only what tools have put there.
    owns_output: bool,
    /// What tools have written, and so may write again, with a hash of each.
    written: Arc<Mutex<HashMap<PathBuf, u64>>>,
}

/// The path with every link followed, though its end may not exist yet.
fn real(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    is_plain
        .then_some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
}

fn spare_for(working: &Path) -> Option<PathBuf> {
    let output = Some(working.join(OUTPUT)).filter(|folder| folder.is_dir());
    working.parent()?;
    tempfile::tempfile_in(output.as_deref().unwrap_or(working)).err()?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    Some(builder.prefix("axref-output-").tempdir().ok()?.keep())
}

/// The server and share of a UNC path, or a device. Windows sends the user's login to a server as soon as
/// its path is looked at.
fn share_of(path: &Path) -> Option<Prefix<'_>> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    match prefix.kind() {
        Prefix::Disk(_) | Prefix::VerbatimDisk(_) => None,
        Prefix::VerbatimUNC(server, share) => Some(Prefix::UNC(server, share)),
        other => Some(other),
    }
}

impl Files {
    pub(super) fn new(settings: &Settings, client: Option<String>) -> Result<Self> {
        let here = std::env::current_dir()
            .map_err(|error| Error::of_file("use", Path::new("."), error))?;
        let output = settings.tools.output_dir.as_ref().map(|folder| here.join(folder));
        let mut held = output.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        Ok(Self {
            owns_output: held.next().is_none(),
            spare: output.is_none().then(|| spare_for(&here)).flatten(),
            output,
            downloads: settings.file_only.downloads_path.clone(),
            working: here.clone(),
            started_in: here,
            roots: Vec::new(),
            client,
            unrestricted: settings.tools.allow_unrestricted_file_access.is_on(),
            shows_whole_paths: settings.replies.file_paths == Some(FilePaths::Absolute),
            max_output_bytes: settings.tools.output_max_size.filter(|bytes| *bytes > 0),
            written: Arc::default(),
        })
    }

    /// The first that is a folder here becomes the working folder.
    pub(crate) fn set_roots(&mut self, roots: Vec<PathBuf>) {
        let first = roots.iter().filter(|root| root.is_dir()).find_map(|root| real(root));
        let working = first.unwrap_or_else(|| self.started_in.clone());
        let before = std::mem::replace(&mut self.working, working);
        self.roots = roots;
        if self.output.is_none() && self.working != before {
            self.spare = spare_for(&self.working);
        }
    }

    /// Some clients start a server in `/`, which is nobody's working folder.
    fn home(&self) -> Option<&PathBuf> {
        Some(&self.working).filter(|folder| folder.parent().is_some())
    }

    fn common_output_folder(&self) -> PathBuf {
        let fallback =
            || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("axref").join("output");
        self.output
            .clone()
            .or(self.spare.clone())
            .or_else(|| Some(self.home()?.join(OUTPUT)))
            .unwrap_or_else(fallback)
    }

    fn own_part_of(&self, folder: PathBuf) -> PathBuf {
        self.client.iter().fold(folder, |folder, name| folder.join(CLIENTS).join(name))
    }

    pub(crate) fn output_folder(&self) -> PathBuf {
        self.own_part_of(self.common_output_folder())
    }

    pub(super) fn download_folder(&self) -> PathBuf {
        self.own_part_of(self.downloads.clone().unwrap_or_else(|| self.common_output_folder()))
    }

    /// HTTP clients without roots all have the server's folder.
    fn shares_its_home(&self) -> bool {
        self.client.is_some() && self.roots.is_empty()
    }

    fn is_another_clients(&self, path: &Path) -> bool {
        let Some(name) = &self.client else { return false };
        let shared = self.downloads.clone().into_iter().chain([self.common_output_folder()]);
        // Clients with other roots have their output folders there.
        let of_any_root =
            path.ancestors().filter(|folder| folder.ends_with(OUTPUT)).map(Path::to_owned);
        let mut all = shared.chain(of_any_root).filter_map(|folder| real(&folder.join(CLIENTS)));
        all.any(|clients| path.starts_with(&clients) && !path.starts_with(clients.join(name)))
    }

    /// Whether the file system may be asked about a path.
    pub(super) fn may_look_at(&self, path: &Path) -> bool {
        let own = [&self.working]
            .into_iter()
            .chain(&self.roots)
            .chain(&self.output)
            .chain(&self.downloads);
        let mut shares = own.map(|folder| share_of(folder));
        self.unrestricted || share_of(path).is_none_or(|share| shares.any(|own| own == Some(share)))
    }

    pub(crate) fn permitted(&self, path: &Path) -> Result<PathBuf> {
        let own = [self.output_folder(), self.download_folder()];
        let folders = self.home().into_iter().chain(&self.roots).chain(&own);
        let mut folders = folders.filter_map(|folder| real(folder));
        match Some(path).filter(|path| self.may_look_at(path)).and_then(real) {
            _ if self.unrestricted => Ok(path.to_owned()),
            Some(real) if self.is_another_clients(&real) => {
                Err(Error::of_file("use", path, "it belongs to another client"))
            }
            Some(real) if folders.any(|folder| real.starts_with(folder)) => Ok(real),
            _ => Err(Error::invalid(format!(
                "{} is outside the working folder, the client's roots and the output folder. Use a path inside them, or ask the user to pass --allow-unrestricted-file-access",
                quote(&path.to_string_lossy())
            ))),
        }
    }

    pub(crate) fn to_read(&self, name: &str) -> Result<PathBuf> {
        let places = [self.working.join(name.trim()), self.output_folder().join(name.trim())];
        self.permitted(
            places
                .iter()
                .find(|place| self.may_look_at(place) && place.exists())
                .unwrap_or(&places[0]),
        )
    }

    /// Where `name` may be written, or else a fresh name of this kind in the output folder.
    pub(crate) fn to_write(
        &self,
        name: Option<&str>,
        kind: &str,
        extension: &str,
    ) -> Result<PathBuf> {
        let path = self.permitted(&match (name, self.home()) {
            (Some(name), Some(home))
                if self.output.is_none() && self.spare.is_none() && !self.shares_its_home() =>
            {
                home.join(name.trim())
            }
            (Some(name), _) => self.output_folder().join(name.trim()),
            (None, _) => self.output_folder().join(eviction::fresh_name(kind, extension)),
        })?;
        // Clients let read-only tools run unasked, so these must not replace a project's files.
        let is_ours = real(&self.output_folder()).is_some_and(|output| path.starts_with(output));
        if path.exists() && !is_ours && !self.unrestricted && !self.written().contains_key(&path) {
            return Err(Error::of_file("write", &path, "it exists already; choose another name"));
        }
        self.refuse_if_edited(&path)?;
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.map_err(|error| Error::of_file("write", &path, error))?;
        self.keep_output_out_of_git();
        Ok(path)
    }

    fn is_edited(&self, path: &Path) -> bool {
        let written = self.written().get(path).copied();
        written.is_some_and(|then| std::fs::read(path).is_ok_and(|now| hash(&now) != then))
    }

    fn refuse_if_edited(&self, path: &Path) -> Result<()> {
        let cause = "it has been edited since it was saved; choose another name";
        if self.is_edited(path) { Err(Error::of_file("write", path, cause)) } else { Ok(()) }
    }

    /// Writes to a path from [`to_write`](Self::to_write).
    pub(crate) fn write(&self, path: &Path, contents: &[u8], readers: Readers) -> Result<()> {
        self.refuse_if_edited(path)?;
        disk::write(path, contents, readers)?;
        if path.is_file() {
            self.written().insert(path.to_owned(), hash(contents));
        }
        Ok(())
    }

    /// Takes a file that another program has written for the tools.
    pub(crate) fn adopt(&self, path: &Path) {
        self.written()
            .extend(std::fs::read(path).map(|contents| (path.to_owned(), hash(&contents))));
    }

    /// A folder that has the user's own files is left as it is.
    pub(super) fn keep_output_out_of_git(&self) {
        let rules = self.common_output_folder().join(".gitignore");
        if self.owns_output && !rules.exists() {
            let _ = disk::write(&rules, b"*\n", Readers::Usual);
        }
    }

    /// Writes under `name`, or under a fresh name in the output folder, and says where.
    pub(crate) fn save(
        &self,
        name: Option<&str>,
        extension: &str,
        contents: &[u8],
    ) -> Result<Answer> {
        let path = self.to_write(name, "page", extension)?;
        let is_a_picture = matches!(extension, "png" | "jpeg" | "webp" | "pdf");
        self.write(&path, contents, if is_a_picture { Readers::Usual } else { Readers::Owner })?;
        Ok(self.saved(vec![path]))
    }

    /// Makes room for files that have just been written, and says where they are.
    pub(crate) fn saved(&self, paths: Vec<PathBuf>) -> Answer {
        if let Some((limit, folder)) = self.max_output_bytes.zip(real(&self.output_folder())) {
            let written = Vec::from_iter(self.written().keys().cloned());
            let stays = |path: &PathBuf| paths.contains(path) || self.is_edited(path);
            eviction::trim(&folder, limit, &written, stays);
        }
        let shown_from = if self.shows_whole_paths { PathBuf::new() } else { self.working.clone() };
        Answer::Saved { paths, shown_from }
    }

    fn written(&self) -> MutexGuard<'_, HashMap<PathBuf, u64>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash(contents: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(contents)
}
