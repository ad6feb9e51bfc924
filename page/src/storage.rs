//! Saved cookies and local storage, in Playwright's storage-state format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::blank_tab::BlankTab;
use crate::client::{Value, json, serde_json};
use crate::evaluate::{self, Wanted};
use crate::progress::Progress;
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::{Cookie, Error, ErrorKind, Result, cookie};

/// Both give null on a page of another origin.
const READ: &str = "(origin) => origin === location.origin
    ? Object.keys(localStorage).sort().map((name) => ({ name, value: localStorage.getItem(name) }))
    : null";
const WRITE: &str = "(origin, items) => {
    if (origin !== location.origin) return null;
    localStorage.clear();
    for (const { name, value } of items) localStorage.setItem(name, value);
    return true;
}";

/// Cookies and local storage. As JSON it is Playwright's storage-state file.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> Result<(), Box<dyn std::error::Error>> {
/// use axref_page::client::serde_json;
///
/// let saved = serde_json::to_string(&page.storage_state().await?)?;
/// page.load_storage_state(&serde_json::from_str(&saved)?).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct StorageState {
    cookies: Vec<Cookie>,
    origins: Vec<Origin>,
}

/// Either list may be absent, but some other JSON file must not pass for an empty state.
#[derive(Deserialize)]
struct Saved {
    cookies: Option<Vec<Cookie>>,
    origins: Option<Vec<Origin>>,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
}

impl TryFrom<Saved> for StorageState {
    type Error = &'static str;

    fn try_from(Saved { cookies, origins, others }: Saved) -> Result<Self, Self::Error> {
        if cookies.is_none() && origins.is_none() && !others.is_empty() {
            return Err("a storage state has `cookies` or `origins`");
        }
        Ok(Self { cookies: cookies.unwrap_or_default(), origins: origins.unwrap_or_default() })
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl fmt::Debug for StorageState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StorageState({} cookies, {} origins)", self.cookies.len(), self.origins.len())
    }
}

pub(crate) async fn save(tab: &Tab, progress: &Progress) -> Result<StorageState> {
    let visited = tab.monitor().state().navigation().origins().clone();
    let mut origins = Vec::new();
    for origin in visited {
        let items = in_origin(tab, progress, &origin, READ, Value::Null).await?;
        let local_storage: Vec<Item> = evaluate::decode::<Option<_>>(items)?.unwrap_or_default();
        if !local_storage.is_empty() {
            origins.push(Origin { origin, local_storage });
        }
    }
    progress.begin_step("the cookies", tab.session().timeout());
    Ok(StorageState { cookies: cookie::all(tab.session()).await?, origins })
}

pub(crate) async fn load(tab: &Tab, progress: &Progress, state: &StorageState) -> Result<()> {
    for cookie in &state.cookies {
        cookie::set(tab.session(), cookie).await?;
    }
    for Origin { origin, local_storage } in &state.origins {
        if in_origin(tab, progress, origin, WRITE, json!(local_storage)).await?.is_null() {
            let message = format!(
                "in an incognito window or a second profile, only the tab's own origin can be given local storage; open {} first",
                quote(origin)
            );
            return Err(Error::new(ErrorKind::Refused, message));
        }
        tab.monitor().state().note_origin(origin);
    }
    Ok(())
}

/// Runs a function on a blank page of that origin, or in the tab itself where there can be none.
async fn in_origin(
    tab: &Tab,
    progress: &Progress,
    origin: &str,
    function: &str,
    argument: Value,
) -> Result<Value> {
    let url = url::Url::parse(origin).ok().filter(|url| url.scheme().starts_with("http"));
    let url =
        url.ok_or_else(|| Error::invalid(format!("{} is not an HTTP origin", quote(origin))))?;
    progress.begin_step(format!("the storage of {}", quote(origin)), tab.session().timeout());
    let blank = BlankTab::open_beside(tab.session(), origin).await?;
    let session = blank.as_ref().map_or(tab.session(), BlankTab::session);
    let arguments = [url.origin().ascii_serialization().into(), argument];
    evaluate::call(session, None, function, &arguments, Wanted::Value).await.map_err(|error| {
        if error.kind() != ErrorKind::Script {
            return error;
        }
        let message = format!("the local storage of {} is full or blocked", quote(origin));
        Error::new(ErrorKind::Refused, message)
    })
}
