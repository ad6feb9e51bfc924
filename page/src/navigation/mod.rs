//! Navigation: to an address, back, forward and reload.

pub(crate) mod content;
pub(crate) mod location;
pub(crate) mod settle;

use std::pin::pin;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{pending, select, try_join};
use tokio::time::timeout;

use self::settle::{POLL_INTERVAL, request_timeout, settle};
use crate::cdp::{page, runtime};
use crate::download::log::DownloadTick;
use crate::events::Tick;
use crate::progress::Progress;
use crate::script::{DocumentInfo, PAGE_SCRIPT};
use crate::snapshot::internal::named;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Location, Outcome, Result, client};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// `None` for an app's empty shell, whose scripts have drawn nothing yet.
    fn arrived_document() -> Option<DocumentInfo> = arrivedDocument;
}

/// How long the page that is being left may keep its tab busy.
const SCRIPT_PATIENCE: Duration = Duration::from_secs(2);
/// It runs as soon as the script has ended, before a timer can start that again.
const CLEAR_TIMERS: &str = "for (let id = setTimeout(() => {}), left = 1e5; id && left--; id--) clearTimeout(id);
    for (let id = requestAnimationFrame(() => {}), left = 1e3; id && left--; id--) cancelAnimationFrame(id);";
const MAX_TERMINATIONS: usize = 3;
const PROXY_AUTHENTICATION_REQUIRED: u16 = 407;
const PROXY_FAILED: &str =
    "the proxy could not be reached, or refused; check the proxy's address and that it runs";

pub(crate) enum Destination {
    Address(String),
    Again,
    /// So many steps through the tab's history.
    History(i64),
}

pub(crate) async fn navigate(tab: &Tab, destination: Destination) -> Result<Location> {
    let _turn = tab.take_turn().await;
    let progress = Progress::new("the page to arrive", tab.options().navigation_timeout);
    let work = async {
        try_join(tab.downloads().watch(), end_endless_script(tab)).await?;
        tab.downloads().mark_action();
        let since = tab.monitor().state().now();
        let _stopper = StopOnDrop { tab, since };
        let arrived = progress.within_deadline(arrive(tab, destination, since)).await;
        arrived.ok_or_else(|| late(tab, &progress, since))??;
        Ok(since)
    };
    let since = tab.run(&progress, work).await?;
    let settling = async {
        // The scripts are installed while the page is waited for anyway.
        let installing = tab.snapshotter().run(arrived_document).then(|_| pending::<()>());
        select(pin!(settle(tab, &progress, since, None)), pin!(installing)).await;
        Ok(())
    };
    tab.run(&progress, settling).await?;
    let location = match tab.run(&progress, await_first_content(tab, &progress, since)).await? {
        None => location::current(tab).await?,
        document => location::given(tab, document).await?,
    };
    match &location.failure {
        Some(failure) if location.status.is_none() => Err(failed(failure, None)),
        _ => Ok(location),
    }
}

/// A document of the same site cannot arrive while a script runs. Once the navigation has begun,
/// Chrome holds back the command that would end it.
async fn end_endless_script(tab: &Tab) -> Result<()> {
    if tab.monitor().state().navigation().awaits_document(0) {
        return Ok(());
    }
    let mut answer = pin!(tab.session().send(runtime::Evaluate::new(named("call", "0"))));
    for _ in 0..MAX_TERMINATIONS {
        if timeout(SCRIPT_PATIENCE, &mut answer).await.is_ok() {
            break;
        }
        tab.session().send(runtime::Evaluate::new(named("call", CLEAR_TIMERS))).forget();
        tab.session().send(runtime::TerminateExecution::new()).forget();
    }
    Ok(())
}

/// A large app may work for seconds after its last request. It gets as long as a request would.
/// Returns what the document says of itself, if there was no need to wait.
async fn await_first_content(
    tab: &Tab,
    progress: &Progress,
    since: Tick,
) -> Result<Option<DocumentInfo>> {
    let mut has_waited = false;
    let wait = async {
        loop {
            match tab.snapshotter().run(arrived_document).await {
                Ok(None) => has_waited = true,
                answer => return answer.ok().flatten(),
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    // The page has arrived, whatever keeps it from answering this.
    let document = timeout(request_timeout(tab.options()), wait).await.ok().flatten();
    if has_waited {
        settle(tab, progress, since, None).await;
    }
    Ok(document.filter(|_| !has_waited))
}

async fn arrive(tab: &Tab, destination: Destination, since: Tick) -> Result<()> {
    let failure = begin(tab, destination).await?;
    let arrived = tab.monitor().until(|state| {
        let ended =
            tab.session().failure().filter(|error| error.kind() != client::ErrorKind::Crashed);
        let navigation = state.navigation();
        let is_there = navigation.moved_at() > since && !navigation.awaits_document(since);
        ended.map(Err).or(is_there.then_some(Ok(())))
    });
    arrived.await?;
    match failure.as_deref() {
        None | Some("" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(()),
        Some(cause) => Err(failed(cause, location::status(tab))),
    }
}

/// Returns why the browser is about to show its error page, if it is.
async fn begin(tab: &Tab, destination: Destination) -> Result<Option<String>> {
    let session = tab.session().with_timeout(tab.options().navigation_timeout.saturating_mul(2));
    match destination {
        Destination::Address(url) => {
            let before = tab.downloads().now();
            let reply = session.send(page::Navigate::new(url)).await?;
            if reply.is_download == Some(true) {
                return Err(became_download(tab, before).await);
            }
            match reply.error_text.as_deref() {
                Some(cause @ "net::ERR_ABORTED") => Err(failed(cause, None)),
                _ => Ok(reply.error_text),
            }
        }
        Destination::Again => Ok(session.send(page::Reload::new()).await.map(|_| None)?),
        Destination::History(offset) => {
            let side = if offset < 0 { "earlier" } else { "later" };
            let none =
                || Error::new(ErrorKind::NotFound, format!("there is no {side} page in this tab"));
            let entry = location::history_entry(tab, offset).await?.ok_or_else(none)?;
            Ok(session.send(page::NavigateToHistoryEntry::new(entry.id)).await.map(|_| None)?)
        }
    }
}

async fn became_download(tab: &Tab, since: DownloadTick) -> Error {
    let patience = request_timeout(tab.options()).min(tab.options().navigation_timeout / 4);
    tab.downloads().await_beginning(since, patience).await;
    let downloads = tab.downloads().settled_since(since, patience).await;
    let message = "that address is a download, not a page; the tab stays where it was";
    let outcome = Outcome { downloads, ..Outcome::default() };
    Error::new(ErrorKind::Navigation, message).with_outcome(outcome)
}

/// Stops a navigation that was given up on. Until then, Chrome answers no question about the page.
struct StopOnDrop<'a> {
    tab: &'a Tab,
    since: Tick,
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        let state = self.tab.monitor().state();
        if state.prompts().dialog().is_none() && state.navigation().awaits_document(self.since) {
            self.tab.session().send(page::StopLoading::new()).forget();
        }
    }
}

fn late(tab: &Tab, progress: &Progress, since: Tick) -> Error {
    let has_begun = tab.monitor().state().navigation().replaced_at() > since;
    let seen =
        if has_begun { "its document was still being parsed" } else { "no document had come" };
    let timeout = progress.timeout();
    let message =
        format!("the page did not arrive within {timeout:.1?}, and loading was stopped; {seen}");
    Error::new(ErrorKind::Timeout, message)
}

fn failed(cause: &str, status: Option<u16>) -> Error {
    Error::new(
        ErrorKind::Navigation,
        format!("the page did not load: {cause}; {}", remedy(cause, status)),
    )
}

fn remedy(cause: &str, status: Option<u16>) -> &'static str {
    match cause.trim_start_matches("net::ERR_") {
        "BLOCKED_BY_CLIENT" => "a route or an origin limit blocks it",
        "ABORTED" => "it was cancelled, or the server sent no content",
        code if code.starts_with("PROXY_AUTH") || status == Some(PROXY_AUTHENTICATION_REQUIRED) => {
            "the proxy asks for a user name and password; set proxy credentials, or correct them"
        }
        // Before a tunnel is open, nothing tells whether it was the proxy that asked.
        "INVALID_AUTH_CREDENTIALS" if status.is_none() => {
            "the proxy or the server asks for a user name and password; set proxy credentials or HTTP credentials, or correct them"
        }
        "INVALID_AUTH_CREDENTIALS" | "MISSING_AUTH_CREDENTIALS" => {
            "the server asks for a user name and password; set HTTP credentials for its origin, or correct them"
        }
        "TUNNEL_CONNECTION_FAILED" | "NO_SUPPORTED_PROXIES" => PROXY_FAILED,
        code if code.contains("PROXY") || code.starts_with("SOCKS_") => PROXY_FAILED,
        code if code.starts_with("CERT") => {
            "the site's certificate is not valid; have the browser trust its issuer, or ignore HTTPS errors"
        }
        code if code.contains("SSL_") => {
            "no secure connection could be made; the server may speak only http://, or want a client certificate"
        }
        "INTERNET_DISCONNECTED" => "the tab or the machine is offline; connect it again",
        "CONNECTION_REFUSED" => {
            "nothing listens there; check the address, and that the server runs"
        }
        "TOO_MANY_REDIRECTS" => "the site redirects in a circle; try without its cookies",
        _ => "check the address",
    }
}
