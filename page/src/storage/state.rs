//! Playwright's storage-state format.

use std::fmt;

use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Cookie;
use crate::client::Value;
use crate::client::serde_json::Map;
use crate::text::without_found_value;

/// Cookies, local storage and IndexedDB. As JSON it is Playwright's storage-state file. An
/// error in reading one names the field, and quotes no value.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> Result<(), Box<dyn std::error::Error>> {
/// use axref_page::client::serde_json;
///
/// let saved = serde_json::to_string(&page.storage_state().await?)?;
/// page.load_storage_state(&serde_json::from_str(&saved)?).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct StorageState {
    pub(super) cookies: Vec<Cookie>,
    pub(super) origins: Vec<Origin>,
    #[serde(skip)]
    pub(super) left_out: Vec<String>,
}

impl StorageState {
    /// What could not be saved, and why, in a sentence each. The JSON form does not keep this.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

/// Either list may be absent, but some other JSON file must not pass for an empty state.
#[derive(Deserialize)]
#[serde(expecting = "a storage state")]
struct Saved {
    cookies: Option<Vec<Cookie>>,
    origins: Option<Vec<Origin>>,
    #[serde(flatten)]
    others: std::collections::HashMap<String, IgnoredAny>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an origin with its storage")]
pub(super) struct Origin {
    pub(super) origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    #[serde(rename = "indexedDB", default, skip_serializing_if = "Vec::is_empty")]
    indexed_db: Vec<Database>,
}

/// What one origin holds.
#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stored {
    local_storage: Vec<Item>,
    #[serde(rename = "indexedDB")]
    indexed_db: Vec<Database>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a name with its value")]
struct Item {
    name: String,
    value: String,
    /// Both as JSON, where one holds a lone surrogate, as compressed values do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    escaped: Option<String>,
}

/// `script/js/storage.js` has the form of a store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a database")]
struct Database {
    name: String,
    version: u64,
    stores: Vec<Map<String, Value>>,
}

impl Origin {
    pub(super) fn new(origin: String, Stored { local_storage, indexed_db }: Stored) -> Self {
        Self { origin, local_storage, indexed_db }
    }

    pub(super) fn databases(&self) -> impl Iterator<Item = &str> {
        self.indexed_db.iter().map(|database| &*database.name)
    }
}

impl<'de> Deserialize<'de> for StorageState {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let Saved { cookies, origins, others } =
            serde_path_to_error::deserialize(source).map_err(|error| {
                let cause = without_found_value(&error.inner().to_string()).to_owned();
                let path = error.path().to_string().replace(char::is_control, " ");
                D::Error::custom(if error.path().iter().len() == 0 {
                    cause
                } else {
                    format!("{path}: {cause}")
                })
            })?;
        if cookies.is_none() && origins.is_none() && !others.is_empty() {
            return Err(D::Error::custom("a storage state has `cookies` or `origins`"));
        }
        Ok(Self {
            cookies: cookies.unwrap_or_default(),
            origins: origins.unwrap_or_default(),
            left_out: Vec::new(),
        })
    }
}

impl fmt::Debug for StorageState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StorageState({} cookies, {} origins)", self.cookies.len(), self.origins.len())
    }
}
