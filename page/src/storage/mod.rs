//! Saves and loads the cookies and storage of a tab's context.

pub(crate) mod blank_tab;
pub(crate) mod cookie;
pub(crate) mod state;

use serde::Deserialize;

use self::blank_tab::BlankTab;
use self::state::{Origin, StorageState, Stored};
use crate::client::{Value, json, serde_json};
use crate::progress::Progress;
use crate::script::evaluate::{self, Wanted};
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::{Cookie, Error, ErrorKind, Result};

const ACCESS_STORAGE: &str = include_str!("../script/js/storage.js");

/// What a [storage state](crate::Page::storage_state_with) holds beyond cookies and local storage.
#[derive(Debug, Clone, Default)]
pub struct StorageOptions {
    indexed_db: bool,
}

impl StorageOptions {
    /// Nothing more.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to save IndexedDB, where some sites keep their logins. A value that no script can
    /// copy out, such as a `CryptoKey`, is an error.
    pub fn indexed_db(mut self, on: bool) -> Self {
        self.indexed_db = on;
        self
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Access {
    Done(String),
    Failed { database: String, cause: String },
}

pub(crate) async fn save(
    tab: &Tab,
    progress: &Progress,
    options: &StorageOptions,
) -> Result<StorageState> {
    let visited = tab.monitor().state().navigation().origins().clone();
    let mut origins = Vec::new();
    for origin in visited {
        let Some(text) = access(tab, progress, &origin, json!(options.indexed_db)).await? else {
            continue;
        };
        let too_deep = |_| {
            Error::new(
                ErrorKind::TooLarge,
                format!("the storage of {} is nested too deeply", quote(&origin)),
            )
        };
        let stored: Stored = serde_json::from_str(&text).map_err(too_deep)?;
        if stored != Stored::default() {
            origins.push(Origin::new(origin, stored));
        }
    }
    progress.begin_step("the cookies", tab.call_timeout());
    Ok(StorageState { cookies: cookie::all(tab.session()).await?, origins })
}

/// Returns the cookies that the browser refused.
pub(crate) async fn load(
    tab: &Tab,
    progress: &Progress,
    state: &StorageState,
) -> Result<Vec<Cookie>> {
    let mut refused = Vec::new();
    for cookie in &state.cookies {
        match cookie::set(tab.session(), cookie).await {
            Err(error) if error.kind() == ErrorKind::Refused => refused.push(cookie.clone()),
            result => result?,
        }
    }
    for saved in &state.origins {
        if access(tab, progress, &saved.origin, json!(saved)).await?.is_none() {
            let message = format!(
                "in an incognito window or a second profile, only the tab's own origin can be given local storage; open {} first",
                quote(&saved.origin)
            );
            return Err(Error::new(ErrorKind::Refused, message));
        }
        tab.monitor().state().note_origin(&saved.origin);
    }
    Ok(refused)
}

/// Works on a blank page of that origin, or in the tab itself where there can be none. `None` if
/// the tab then shows another origin.
async fn access(
    tab: &Tab,
    progress: &Progress,
    origin: &str,
    task: Value,
) -> Result<Option<String>> {
    let shown = quote(origin);
    let url = url::Url::parse(origin).ok().filter(|url| url.scheme().starts_with("http"));
    let url = url.ok_or_else(|| Error::invalid(format!("{shown} is not an HTTP origin")))?;
    progress.begin_step(format!("the storage of {shown}"), tab.call_timeout());
    let blank = BlankTab::open_beside(tab.session(), origin).await?;
    let session = blank.as_ref().map_or(tab.session(), BlankTab::session);
    let function = ACCESS_STORAGE.split_once("export ").unwrap_or_default().1;
    let arguments = [url.origin().ascii_serialization().into(), task];
    let refusal = |message: String| Err(Error::new(ErrorKind::Refused, message));
    match evaluate::call(session, None, function, &arguments, Wanted::Value).await {
        Err(error) if error.kind() == ErrorKind::Script => {
            refusal(format!("the local storage of {shown} is full or blocked"))
        }
        result => match evaluate::decode(result?)? {
            None => Ok(None),
            Some(Access::Done(text)) => Ok(Some(text)),
            Some(Access::Failed { database, cause }) => refusal(format!(
                "the IndexedDB {} of {shown} {}",
                quote(&database),
                cause.replace(char::is_control, " ")
            )),
        },
    }
}
