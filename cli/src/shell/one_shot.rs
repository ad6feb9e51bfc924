//! `axref snapshot` without a session.

use axref_page::client::Target;
use axref_page::snapshot::{SnapshotOptions, Snapshotter, quote};
use axref_page::{Browser, Page, PageOptions, Ref, Settings, Snapshot, View};
use clap::Args;
use serde_json::Value;

use super::Output;
use crate::config::{Attachment, Reader, Startup};
use crate::reply::escape::inline;
use crate::reply::report::{Note, Report, Tree};
use crate::session::policy::complete_address;
use crate::tools::snapshot::TakeSnapshot;
use crate::{Error, ErrorKind, Reply, Result};
use axref_page::internal::Redactor;

/// How many dialogs in a row a page may open as it loads.
const MAX_DIALOGS: usize = 10;

/// Whether the tab at an index is the one meant.
type Test<'a> = &'a dyn Fn(usize, &Target) -> bool;

#[derive(Args)]
#[command(about = "Read a page as a tree of roles, names and refs", long_about = None)]
pub(super) struct Flags {
    /// An address or file to read in a browser of its own. Without it: the open session's page, or else the current tab of the Chrome on port 9222, or at $AXREF_ENDPOINT
    #[arg(value_name = "URL_OR_FILE", conflicts_with = "tab")]
    page: Option<String>,
    /// Which tab of a running browser: its index from 0, or part of its title or address
    #[arg(long)]
    tab: Option<String>,
    /// With plain, Chrome's tree as it is, with no script run. A session's is set by `axref open` [default: standard]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub(super) reader: Option<Reader>,
    #[command(flatten)]
    attachment: Attachment,
    #[command(flatten)]
    startup: Startup,
}

/// The tab that the user is looking at, with a note if others could be meant.
async fn guess_tab(browser: &Browser) -> Result<(Target, Option<Note>)> {
    let front = browser.front_tabs().await?;
    let Some((first, rest)) = front.split_first() else {
        return Ok((browser.current_tab().await?, None));
    };
    let listed = if rest.is_empty() { Vec::new() } else { browser.tabs().await? };
    let indexed =
        |tab: &Target| Some((listed.iter().position(|one| one.id() == tab.id())?, tab.clone()));
    let others = rest.iter().filter_map(indexed).collect();
    Ok((first.clone(), indexed(first).map(|taken| Note::GuessedTab { taken, others })))
}

pub(super) async fn choose_tab(
    browser: &Browser,
    wanted: Option<&str>,
) -> Result<(Target, Option<Note>)> {
    let Some(wanted) = wanted.map(|wanted| wanted.trim().to_lowercase()) else {
        return guess_tab(browser).await;
    };
    let tabs = browser.tabs().await?;
    let texts = |tab: &Target| [tab.title(), tab.url(), tab.id().as_str()].map(str::to_lowercase);
    let tests: [Test<'_>; 3] = [
        &|index, _| wanted.parse() == Ok(index),
        &|_, tab| texts(tab).contains(&wanted),
        // A small number that is no index must not be found in some port or date instead.
        &|_, tab| {
            wanted.parse::<u8>().is_err()
                && texts(tab)[..2].iter().any(|text| text.contains(&wanted))
        },
    ];
    let passing = |test: Test<'_>| {
        tabs.iter().enumerate().filter(|(index, tab)| test(*index, tab)).collect::<Vec<_>>()
    };
    let found = tests.into_iter().map(passing).find(|found| !found.is_empty());
    let (problem, listed) = match found {
        Some(found) if found.len() == 1 => return Ok((found[0].1.clone(), None)),
        Some(found) => ("several tabs match", found),
        None => ("no tab matches", passing(&|_, _| true)),
    };
    let list: String = listed
        .iter()
        .map(|(index, tab)| {
            let [title, url] = [tab.title(), tab.url()].map(|text| Redactor::default().url(text));
            format!("\n  {index}: {} {}", quote(&title), inline(&url))
        })
        .collect();
    Err(Error::new(
        ErrorKind::Target,
        format!("{problem} {}; give an index from these:{list}", quote(&wanted)),
    ))
}

impl Flags {
    pub(super) fn names_a_page(&self) -> bool {
        self.page.is_some() || self.tab.is_some() || self.attachment.cdp_endpoint.is_some()
    }

    pub(super) async fn run(self, arguments: Value, json: bool) -> Result<Output> {
        let request: TakeSnapshot = serde_json::from_value(arguments).map_err(Error::invalid)?;
        if request.diff {
            return Err(Error::invalid(
                "--diff needs an earlier snapshot; start a session with `axref open`",
            ));
        }
        let folder = std::env::current_dir().unwrap_or_default();
        let url = self.page.as_ref().map(|page| complete_address(page, &folder)).transpose()?;
        let browser = if url.is_some() && self.attachment.cdp_endpoint.is_none() {
            self.startup.options()?.launch().await?
        } else {
            self.attachment.connect().await?
        };
        let report = self.read(&browser, url, &request).await;
        browser.close().await;
        Ok(Output::of_reply(&Reply::new(report?, &Redactor::default()), json, true))
    }

    async fn read(
        &self,
        browser: &Browser,
        url: Option<String>,
        request: &TakeSnapshot,
    ) -> Result<Report> {
        let options =
            SnapshotOptions::new().reader(self.reader.unwrap_or_default().into()).live(false);
        let Some(url) = url else {
            let (tab, guess) = choose_tab(browser, self.tab.as_deref()).await?;
            let tab = browser.attach(tab.id()).await?;
            let snapshot = capture(&Snapshotter::with_options(tab, options), request).await?;
            let page =
                Note::Page { url: snapshot.url().to_owned(), title: snapshot.title().to_owned() };
            let notes = guess.into_iter().chain([page]).collect();
            return Ok(Report { notes, tree: Some(Tree::Page(snapshot)), ..Report::default() });
        };
        // A user's browser gets a tab of its own for this, and keeps its current one.
        let is_ours = self.attachment.cdp_endpoint.is_none();
        let tab = if is_ours {
            browser.attach(browser.current_tab().await?.id()).await?
        } else {
            browser.new_tab().await?
        };
        let report = async {
            let page =
                Page::with_options(tab.clone(), PageOptions::new().snapshots(options)).await?;
            if let Some((_, Some((user, password)))) = self.startup.proxy() {
                page.configure(&Settings::new().proxy_credentials(&user, &password)).await?;
            }
            visit(&page, &url, request).await
        }
        .await;
        if let Some(id) = tab.target_id().filter(|_| !is_ours) {
            browser.close_tab(id).await?;
        }
        report
    }
}

async fn visit(page: &Page, url: &str, request: &TakeSnapshot) -> Result<Report> {
    let mut notes = Vec::new();
    match page.goto(url).await {
        Err(error) if error.kind() != axref_page::ErrorKind::Dialog => return Err(error.into()),
        _ => {}
    }
    while let Some(dialog) = page.dialog() {
        if notes.len() == MAX_DIALOGS {
            return Err(Error::failed(
                "the page keeps opening dialogs; use `axref open` to answer them",
            ));
        }
        notes.push(Note::Text(format!("Dismissed a {dialog}")));
        page.dismiss_dialog().await?;
    }
    let snapshot = match request.target.as_ref().filter(|target| target.parse::<Ref>().is_err()) {
        Some(selector) => {
            page.snapshot_view(&request.view()?.within(&page.locate(selector).await?)).await?
        }
        None => capture(page.snapshotter(), request).await?,
    };
    Ok(Report {
        notes,
        location: page.location().await.ok(),
        tree: Some(Tree::Page(snapshot)),
        ..Report::default()
    })
}

async fn capture(snapshots: &Snapshotter, request: &TakeSnapshot) -> Result<Snapshot> {
    let view: View = match request.target.as_ref().map(|target| (target, target.parse::<Ref>())) {
        // Refs are given in reading order, so an unchanged page gets those of the last run again.
        Some((_, Ok(reference))) => {
            snapshots.capture().await.map(|_| request.view())??.scope(reference)
        }
        Some((selector, Err(_))) => request.view()?.selector(selector),
        None => request.view()?,
    };
    Ok(snapshots.capture_view(&view).await?)
}
