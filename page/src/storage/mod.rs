//! Saves and loads the cookies and storage of a tab's context.

pub(crate) mod blank_tab;
pub(crate) mod cookie;
pub(crate) mod state;

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use tokio::time::timeout;

use self::blank_tab::BlankTab;
use self::state::{Origin, StorageState, Stored};
use crate::cdp::{indexed_db, page, target};
use crate::client::{Value, json, serde_json};
use crate::progress::Progress;
use crate::script::evaluate::{self, Wanted};
use crate::snapshot::internal::lone_function;
use crate::snapshot::quote;
use crate::tab::Tab;
use crate::target::used_origins::{self, ORIGINS_KEPT};
use crate::{Cookie, Error, ErrorKind, Result};

const FRAME_TIMEOUT: Duration = Duration::from_secs(1);
const IN_TAB_TIMEOUT: Duration = Duration::from_millis(100);
const ACCESS_STORAGE: &str = include_str!("../script/js/storage.js");

/// What a [storage state](crate::Page::storage_state_with) holds beyond cookies and local storage.
#[derive(Debug, Clone, Default)]
pub struct StorageOptions {
    indexed_db: Option<bool>,
}

impl StorageOptions {
    /// Every IndexedDB that can be saved. The state [names](StorageState::left_out) the others.
    pub fn new() -> Self {
        Self::default()
    }

    /// With `false`, no IndexedDB is saved. With `true`, one that cannot be is an error, as when it
    /// holds a `CryptoKey`, which no script can copy out.
    pub fn indexed_db(mut self, on: bool) -> Self {
        self.indexed_db = Some(on);
        self
    }
}

#[derive(Deserialize)]
struct Access {
    /// What was read, as JSON.
    stored: String,
    failures: Vec<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    database: String,
    cause: String,
}

impl Failure {
    fn describe(&self, origin: &str) -> String {
        let cause = self.cause.replace(char::is_control, " ");
        format!("the IndexedDB {} of {} {cause}", quote(&self.database), quote(origin))
    }
}

/// Those that have been seen, those of the open tabs and frames, and those of this tab's history.
async fn origins_of_context(tab: &Tab) -> Result<BTreeSet<String>> {
    let context = tab.monitor().state().navigation().context().to_owned();
    let history = tab.session().send(page::GetNavigationHistory::new());
    let targets = tab.session().browser().session().send(target::GetTargets::new()).await?;
    let is_inside = |one: &target::TargetInfo| {
        matches!(&*one.r#type, "page" | "iframe")
            && one.browser_context_id.as_ref() == Some(&context)
    };
    let open = targets.target_infos.into_iter().filter(is_inside).map(|one| one.url);
    for url in open.chain(history.await?.entries.into_iter().map(|entry| entry.url)) {
        used_origins::note(&context, &url);
    }
    Ok(used_origins::of(&context))
}

/// Chrome keeps a cross-site frame's storage apart for each site around it, and the format cannot.
async fn partitioned(tab: &Tab) -> Vec<String> {
    let frames = tab.monitor().state().sessions().frames();
    let holder =
        "async () => (localStorage.length || (await indexedDB.databases()).length) ? origin : null";
    let ask =
        |frame| timeout(FRAME_TIMEOUT, evaluate::call(frame, None, holder, &[], Wanted::Value));
    let answers = join_all(frames.iter().skip(1).map(ask)).await.into_iter().flatten().flatten();
    let describe = |origin: &str| {
        format!("the storage that {} has inside a frame of another site", quote(origin))
    };
    answers.filter_map(|origin| origin.as_str().map(describe)).collect()
}

pub(crate) async fn save(
    tab: &Tab,
    progress: &Progress,
    options: &StorageOptions,
) -> Result<StorageState> {
    let used = origins_of_context(tab).await?;
    let mut state = StorageState::default();
    if used.len() == ORIGINS_KEPT {
        state.left_out.push(format!("any origin after the first {ORIGINS_KEPT} is not known"));
    }
    state.left_out.extend(partitioned(tab).await);
    let task = json!({ "readsDatabases": options.indexed_db });
    for origin in used {
        let shown = quote(&origin);
        let read = match read_in_tab(tab, &origin, &task).await {
            None => access(tab, progress, &origin, &task, &[]).await,
            read => Ok(read),
        };
        let read = match read {
            // One site that the user has blocked must not cost the logins of all others.
            Err(error) if error.kind() == ErrorKind::Refused => {
                state.left_out.push(error.to_string());
                continue;
            }
            read => read?,
        };
        let Some(Access { stored, failures }) = read else {
            state.left_out.push(format!("in an incognito window or a second profile, the storage of {shown} can be read only while the tab shows it"));
            continue;
        };
        let mut failures = failures.iter().map(|failure| failure.describe(&origin));
        if let Some(failure) = (options.indexed_db == Some(true)).then(|| failures.next()).flatten()
        {
            return Err(Error::new(ErrorKind::Refused, failure));
        }
        state.left_out.extend(failures);
        let too_deep = |_| {
            Error::new(ErrorKind::TooLarge, format!("the storage of {shown} is nested too deeply"))
        };
        let stored: Stored = serde_json::from_str(&stored).map_err(too_deep)?;
        if stored != Stored::default() {
            state.origins.push(Origin::new(origin, stored));
        }
    }
    progress.begin_step("the cookies", tab.call_timeout());
    state.left_out.iter().for_each(|what| tracing::warn!("not in the storage state: {what}"));
    Ok(StorageState { cookies: cookie::all(tab.session()).await?, ..state })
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
        let replaced = Vec::from_iter(saved.databases());
        let refusal = match access(tab, progress, &saved.origin, &json!(saved), &replaced).await? {
            Some(done) => done.failures.first().map(|failure| failure.describe(&saved.origin)),
            None => Some(format!(
                "in an incognito window or a second profile, only the tab's own origin can be given local storage; open {} first",
                quote(&saved.origin)
            )),
        };
        refusal.map_or(Ok(()), |message| Err(Error::new(ErrorKind::Refused, message)))?;
        tab.monitor().state().note_origin(&saved.origin);
        await_arrival(tab, saved).await;
    }
    Ok(refused)
}

/// Each process keeps a copy of the local storage, and hears a moment late of another's writes. A tab
/// that is blocked, or has changed a value again, is not waited for.
async fn await_arrival(tab: &Tab, saved: &Origin) {
    let until_same = "async (saved, most) => {
        const lacks = ({ name, value, escaped }) => !escaped && localStorage.getItem(name) !== value;
        const end = performance.now() + most;
        while (origin === saved.origin && saved.localStorage.some(lacks) && performance.now() < end)
            await new Promise((later) => setTimeout(later));
    }";
    let whole = json!(saved);
    let saved = json!({ "origin": whole["origin"], "localStorage": whole["localStorage"] });
    let arguments = [saved, json!(FRAME_TIMEOUT.as_millis())];
    let arrival = evaluate::call(tab.session(), None, until_same, &arguments, Wanted::Value);
    drop(timeout(FRAME_TIMEOUT, arrival).await);
}

/// Ten times as fast as on a blank page, where the tab shows that origin and answers.
async fn read_in_tab(tab: &Tab, origin: &str, task: &Value) -> Option<Access> {
    let arguments = [origin.into(), task.clone()];
    let read = async {
        tab.document().await.ok()?.call(lone_function(ACCESS_STORAGE), &arguments).await.ok()?
    };
    timeout(IN_TAB_TIMEOUT, read).await.ok()?
}

/// Works on a blank page of that origin, or in the tab itself where there can be none. `None` if
/// the tab then shows another origin. The `replaced` databases are deleted first.
async fn access(
    tab: &Tab,
    progress: &Progress,
    origin: &str,
    task: &Value,
    replaced: &[&str],
) -> Result<Option<Access>> {
    let shown = quote(origin);
    let url = url::Url::parse(origin).ok().filter(|url| url.scheme().starts_with("http"));
    let url = url.ok_or_else(|| Error::invalid(format!("{shown} is not an HTTP origin")))?;
    progress.begin_step(format!("the storage of {shown}"), tab.call_timeout());
    let blank = BlankTab::open_beside(tab.session(), origin).await?;
    let session = blank.as_ref().map_or(tab.session(), BlankTab::session);
    let origin = url.origin().ascii_serialization();
    // A script would wait for every tab that holds the database open, where this closes it for them.
    for name in replaced.iter().filter(|_| blank.is_some()) {
        session.send(indexed_db::DeleteDatabase::new(*name).security_origin(&origin)).await?;
    }
    let arguments = [origin.into(), task.clone()];
    match evaluate::call(session, None, lone_function(ACCESS_STORAGE), &arguments, Wanted::Value)
        .await
    {
        Err(error) if error.kind() == ErrorKind::Script => {
            let message = format!("the local storage of {shown} is full or blocked");
            Err(Error::new(ErrorKind::Refused, message))
        }
        result => evaluate::decode(result?),
    }
}
