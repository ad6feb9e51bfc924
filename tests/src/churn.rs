//! The differential test of the live tree: change the page at random, and compare a live snapshot
//! with a fresh one at once.

use std::collections::BTreeMap;

use axref_page::client::json;
use axref_page::snapshot::{SnapshotOptions, Snapshotter, Source};
use axref_page::{Browser, Page, Snapshot, View};

use crate::evaluate;

const SCRIPT: &str = include_str!("churn.js");
/// The page and its frames, with their shadow roots.
const MARKUP: &str = "[window, ...Array.from(frames)]
    .map((one) => one.document.body.getHTML({ shadowRoots: window.churnRoots }).toWellFormed()).join('\\n')";

/// What a run saw.
#[derive(Debug, Default)]
pub struct Tally {
    /// Comparisons made.
    pub steps: usize,
    /// Those in which the live path made the snapshot.
    pub live: usize,
    /// Steps after which the page was still changing by itself, so that two fresh snapshots differed.
    pub unsettled: usize,
    /// How often each kind of change was made.
    pub kinds: BTreeMap<String, usize>,
    /// A description of each mismatch.
    pub wrong: Vec<String>,
}

/// Everything that a snapshot says, but for refs, which two snapshotters number differently.
pub fn essence(snapshot: &Snapshot) -> Vec<String> {
    let text = snapshot.view(&View::new().urls(true)).unwrap().to_string();
    let without_ref = |line: &str| {
        line.split("[ref=").map(|part| part.trim_start_matches(char::is_alphanumeric)).collect()
    };
    [snapshot.url(), snapshot.title()]
        .map(str::to_owned)
        .into_iter()
        .chain(text.lines().map(without_ref))
        .chain(snapshot.nodes().filter_map(|node| node.description().map(str::to_owned)))
        .chain(
            snapshot.view(&View::new().markdown(true)).unwrap().text().lines().map(str::to_owned),
        )
        .collect()
}

fn first_difference(live: &[String], fresh: &[String]) -> String {
    let at = live.iter().zip(fresh).take_while(|(a, b)| a == b).count();
    let around = |lines: &[String]| lines[at.saturating_sub(2)..lines.len().min(at + 4)].join("\n");
    format!("live:\n{}\nfresh:\n{}", around(live), around(fresh))
}

/// Makes `steps` changes to the pages at `urls`, moving between them now and then.
pub async fn run(
    browser: &Browser,
    urls: &[String],
    seed: u64,
    steps: usize,
    in_background: bool,
    tally: &mut Tally,
) {
    let tab = browser.new_tab().await.unwrap();
    let page = Page::new(tab.clone()).await.unwrap();
    page.goto(&urls[0]).await.unwrap();
    let cover = if in_background { Some(browser.new_tab().await.unwrap()) } else { None };
    let live = Snapshotter::new(tab.clone());
    let mut random = fastrand::Rng::with_seed(seed);
    let fresh = async || {
        Snapshotter::with_options(tab.clone(), SnapshotOptions::new().live(false))
            .capture()
            .await
            .unwrap()
    };
    let mut history = Vec::new();
    for step in 0..steps {
        let kind = match random.u32(..200) {
            _ if step == 0 => "start".to_owned(),
            0 => page
                .goto(&urls[random.usize(..urls.len())])
                .await
                .map(|_| "navigate")
                .unwrap()
                .to_owned(),
            1 => {
                page.goto("about:blank").await.unwrap();
                live.capture().await.unwrap();
                page.back().await.map(|_| "back").unwrap().to_owned()
            }
            2..10 if !in_background => {
                let at =
                    json!({ "type": "mouseMoved", "x": random.u32(..400), "y": random.u32(..600) });
                tab.send_raw("Input.dispatchMouseEvent", &at)
                    .await
                    .map(|_| "hover")
                    .unwrap()
                    .to_owned()
            }
            _ => {
                let script =
                    format!("(() => {{ {SCRIPT}\n return churn({}); }})()", random.u32(..));
                evaluate(&tab, &script).await.as_str().unwrap().to_owned()
            }
        };
        history.push(kind.clone());
        let snapshot = live.capture().await.unwrap();
        let ours = essence(&snapshot);
        let theirs = essence(&fresh().await);
        if ours != theirs {
            // Chrome applies some things a frame later, such as the loss of focus by a hidden
            // element. A live tree that was really wrong stays wrong, because nothing tells it.
            let again = live.capture().await.unwrap();
            let settled = essence(&fresh().await);
            if essence(&again) == settled && again.source() == Source::Live
                || snapshot.source() == Source::Full
            {
                tally.unsettled += 1
            } else {
                let file = std::env::temp_dir().join(format!("axref-mismatch-{seed}.html"));
                std::fs::write(&file, evaluate(&tab, MARKUP).await.as_str().unwrap()).unwrap();
                let latest = &history[history.len().saturating_sub(5)..];
                let file = file.display();
                let difference = first_difference(&ours, &theirs);
                let report = format!("seed {seed}, step {step}, after {latest:?}, saved as {file}");
                tally.wrong.push(format!("{report}\n{difference}"));
            }
            if !tally.wrong.is_empty() {
                break;
            }
        }
        if snapshot.source() != Source::Live && random.u32(..4) > 0 {
            live.warm_up().await;
        }
        tally.steps += 1;
        tally.live += usize::from(snapshot.source() == Source::Live);
        *tally.kinds.entry(kind).or_default() += 1;
    }
    for session in cover.iter().chain([&tab]) {
        browser.close_tab(session.target_id().unwrap()).await.unwrap();
    }
}
