//! Crawls a site with a pool of tabs, saves each page, and reports what has changed since the last
//! run into the same folder: `cargo run --release --example crawl -- URL FOLDER`.

use std::collections::{BTreeSet, VecDeque};
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use axref_page::client::LaunchOptions;
use axref_page::snapshot::{SnapshotOptions, quote};
use axref_page::{Browser, DialogPolicy, Node, Page, PageOptions, Snapshot, View};
use clap::{Parser, ValueEnum};
use tokio::task::JoinSet;
use url::Url;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Links with any other ending lead to files, which are not downloaded.
const PAGE_ENDINGS: [&str; 6] = ["html", "htm", "php", "asp", "aspx", "jsp"];
const MAX_NAME_BYTES: usize = 200;

/// Saves the pages in and below the folder of an address.
#[derive(Parser, Clone)]
struct Job {
    /// Where to start
    url: String,
    /// Where the pages go
    folder: PathBuf,
    /// JSON holds the whole tree, and lets the next run show each change
    #[arg(long, value_enum, default_value = "json", ignore_case = true)]
    format: Format,
    /// How many pages to load at once
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=64))]
    tabs: u8,
    /// How many pages to visit
    #[arg(long, default_value_t = 200)]
    max_pages: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Markdown,
}

/// What became of one page.
struct Visit {
    links: Vec<Url>,
    news: News,
}

enum News {
    New,
    Same,
    /// With the changes, where the format tells them.
    Changed(String),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match crawl(Job::parse()).await {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns how many pages failed.
async fn crawl(job: Job) -> Result<usize> {
    let began = Instant::now();
    fs::create_dir_all(&job.folder)?;
    // No page is gone back to, so none need be kept.
    let browser = LaunchOptions::new().arg("--disable-back-forward-cache").launch().await?;
    // The site is where its address leads, after any redirects.
    let first = open_tab(&browser).await?;
    let mut start = Url::parse(&first.goto(&job.url).await?.url)?;
    start.set_fragment(None);
    let root = start.join(".")?;

    let mut seen = BTreeSet::from([start.clone()]);
    let mut queue = VecDeque::from([start]);
    let mut idle = vec![first];
    let mut visits = JoinSet::new();
    let mut done = 0;
    let mut failed = 0;
    let mut is_complete = true;
    loop {
        while visits.len() < job.tabs.into()
            && let Some(url) = queue.pop_front()
        {
            let page = match idle.pop() {
                Some(page) => page,
                None => open_tab(&browser).await?,
            };
            let file = file_for(&job, &root, &url);
            visits.spawn(async move { (visit(&page, &url, &file, job.format).await, page, url) });
        }
        let Some(joined) = visits.join_next().await else { break };
        let (result, page, url) = joined?;
        done += 1;
        eprintln!("[{done}/{}] {url}", seen.len());
        let visit = match result {
            Ok(visit) => visit,
            Err(error) => {
                failed += 1;
                println!("failed {url}: {error}");
                // The tab may be stuck, so another takes its place.
                page.close().await?;
                continue;
            }
        };
        idle.push(page);
        match visit.news {
            News::New => println!("new {url}"),
            News::Changed(changes) => print!("changed {url}\n{changes}"),
            News::Same => {}
        }
        for link in visit.links.into_iter().filter(|link| is_page_below(&root, link)) {
            if seen.len() >= job.max_pages {
                is_complete &= seen.contains(&link);
            } else if seen.insert(link.clone()) {
                queue.push_back(link);
            }
        }
    }
    let seconds = began.elapsed().as_secs_f64();
    if is_complete && failed == 0 {
        report_unreached(&job, seen.iter().map(|url| file_for(&job, &root, url)).collect())?;
    }
    eprintln!("{done} pages in {seconds:.2} s, {failed} failed");
    browser.close().await;
    Ok(failed)
}

async fn open_tab(browser: &Browser) -> Result<Page> {
    // Each page is read once, so keeping its tree current would be wasted.
    let once = SnapshotOptions::new().live(false);
    let options = PageOptions::new().snapshots(once).dialog_policy(DialogPolicy::Dismiss);
    Ok(Page::with_options(browser.new_tab().await?, options).await?)
}

async fn visit(page: &Page, url: &Url, file: &Path, format: Format) -> Result<Visit> {
    if let Some(status @ 400..) = page.goto(url.as_str()).await?.status {
        return Err(format!("the server answered {status}").into());
    }
    let snapshot = page.snapshot().await?;
    let addresses = snapshot.nodes().filter_map(Node::url);
    let pages: BTreeSet<&str> = addresses.filter_map(|address| address.split('#').next()).collect();
    let links = pages.into_iter().flat_map(Url::parse).collect();
    let news = match format {
        Format::Json => save_json(&snapshot, file)?,
        Format::Markdown => save_markdown(&snapshot, file)?,
    };
    Ok(Visit { links, news })
}

fn save_json(snapshot: &Snapshot, file: &Path) -> Result<News> {
    // A file that was cut short counts as none.
    let earlier = fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut writer = BufWriter::new(File::create(file)?);
    serde_json::to_writer(&mut writer, snapshot)?;
    writer.flush()?;
    let Some(earlier) = earlier else { return Ok(News::New) };
    let diff = snapshot.view(&View::new().refs(false))?.diff_content(&earlier);
    Ok(if diff.is_empty() { News::Same } else { News::Changed(diff.to_string()) })
}

fn save_markdown(snapshot: &Snapshot, file: &Path) -> Result<News> {
    let earlier = fs::read_to_string(file).ok();
    let markdown = snapshot.view(&View::new().markdown(true).main_content(true))?;
    fs::write(file, markdown.text())?;
    Ok(match earlier {
        None => News::New,
        Some(earlier) if earlier == markdown.text() => News::Same,
        Some(_) => News::Changed(String::new()),
    })
}

fn is_page_below(root: &Url, link: &Url) -> bool {
    let ending = Path::new(link.path()).extension().and_then(|ending| ending.to_str());
    let is_page = ending.is_none_or(|ending| {
        PAGE_ENDINGS.contains(&&*ending.to_ascii_lowercase()) || link.path().ends_with('/')
    });
    link.as_str().starts_with(root.as_str()) && is_page
}

/// One flat name for each address, so that no link can choose a path.
fn file_for(job: &Job, root: &Url, url: &Url) -> PathBuf {
    let relative = url.as_str().strip_prefix(root.as_str()).unwrap_or(url.as_str());
    let mut name: String = url::form_urlencoded::byte_serialize(relative.as_bytes()).collect();
    if name.len() > MAX_NAME_BYTES {
        let digest =
            name.bytes().fold(0_u64, |sum, byte| sum.wrapping_mul(131).wrapping_add(byte.into()));
        name = format!("{}-{digest:x}", &name[..MAX_NAME_BYTES]);
    }
    job.folder.join(format!("page-{name}.{}", job.format.ending()))
}

/// Their files are left as they are.
fn report_unreached(job: &Job, reached: BTreeSet<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(&job.folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_ours = name.starts_with("page-") && name.ends_with(job.format.ending());
        if is_ours && !reached.contains(&job.folder.join(&name)) {
            println!("no longer linked {}", quote(&name));
        }
    }
    Ok(())
}

impl Format {
    fn ending(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "md",
        }
    }
}
