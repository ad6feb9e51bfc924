//! Which files and addresses the tools and their pages may reach.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use url::Url;

use super::files::Files;
use super::origins::Origins;
use crate::config::Settings;
use crate::{Error, Result};

/// Clones share the folders, because pages ask about each `file:` request.
#[derive(Clone)]
pub(crate) struct Policy {
    files: Arc<RwLock<Files>>,
    origins: Origins,
}

impl Policy {
    pub(super) fn new(settings: &Settings, client: Option<String>) -> Result<Self> {
        let files = Files::new(settings, client)?;
        let origins =
            Origins::parse(&settings.tools.allowed_origins, &settings.tools.blocked_origins)?;
        Ok(Self { files: Arc::new(files.into()), origins })
    }

    pub(crate) fn files(&self) -> Files {
        self.files.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn change_files(&self, change: impl FnOnce(&mut Files)) {
        change(&mut self.files.write().unwrap_or_else(PoisonError::into_inner));
    }

    /// Completes an address or the path of a file, and checks it against the limits.
    pub(crate) fn address(&self, typed: &str) -> Result<String> {
        let (files, path) = (self.files(), Path::new(typed.trim()));
        if !files.may_look_at(path) {
            files.permitted(path)?;
        }
        let url = complete_address(typed, &files.working)?;
        self.check(&url).map(|()| url)
    }

    /// The prefix of the addresses that a tab must check, if it must check any.
    pub(super) fn guarded_prefix(&self) -> Option<&'static str> {
        if self.origins.is_limited() {
            return Some("");
        }
        (!self.files().unrestricted).then_some("file:")
    }

    /// A test of addresses against the origin limits alone, if there are any.
    pub(super) fn origin_filter(&self) -> Option<impl Fn(&str) -> bool + Send + Sync + 'static> {
        let origins = Some(self.origins.clone()).filter(Origins::is_limited)?;
        Some(move |address: &str| Url::parse(address).is_ok_and(|url| origins.permits(&url)))
    }

    pub(super) fn check(&self, address: &str) -> Result<()> {
        let url = Url::parse(address.trim_start_matches("view-source:")).map_err(Error::invalid)?;
        if url.scheme() == "file" {
            let not_local = |()| Error::invalid("that file: address names no local file");
            self.files().permitted(&url.to_file_path().map_err(not_local)?)?;
        }
        if !self.origins.permits(&url) {
            let origin = url.origin().ascii_serialization();
            return Err(Error::invalid(format!(
                "{origin} is outside the origins that the user allows"
            )));
        }
        Ok(())
    }
}

/// A name that exists in `folder` is a file, and anything else an address.
pub(crate) fn complete_address(typed: &str, folder: &Path) -> Result<String> {
    let path = folder.join(typed.trim());
    let looks_like_a_file = typed.trim().starts_with(['/', '.'])
        || (!typed.contains(['/', ':']) && typed.trim().ends_with(".html"));
    match Url::from_file_path(&path) {
        Ok(url) if path.is_file() => Ok(url.into()),
        _ if looks_like_a_file => {
            Err(Error::of_file("open", Path::new(typed.trim()), "there is no such file"))
        }
        _ => Ok(axref_page::to_url(typed)?),
    }
}
