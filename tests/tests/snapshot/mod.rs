//! Snapshots of real pages.

mod aria_hidden;
mod content;
mod frames;
mod live;
mod live_changes;
mod low_level;
mod markdown;
mod meaning;
mod plain;
mod refs;
mod states;
mod stored;
mod text;
mod tree_builder;
mod views;

use axref_page::Page;
use axref_snapshot::{Snapshot, SnapshotOptions, Snapshotter, Source};
use axref_tests::{churn, evaluate};

/// The text form without its refs, which most expectations do not care about.
fn bare(snapshot: &Snapshot) -> String {
    let mut parts = snapshot.text().split(" [ref=");
    parts.next().into_iter().chain(parts.map(|part| part.split_once(']').unwrap().1)).collect()
}

async fn read(page: &Page) -> String {
    bare(&page.snapshot().await.unwrap())
}

/// Reads a page in full and then live, which must agree.
async fn read_both_ways(page: &Page) -> String {
    let full = read(page).await;
    let again = page.snapshot().await.unwrap();
    assert_eq!((bare(&again), again.source()), (full.clone(), Source::Live));
    full
}

/// Changes a page and reads it at once, with no warm-up, as a tool does. That must give what a fresh reader gets.
async fn snapshot_after(page: &Page, script: &str) -> Snapshot {
    evaluate(page.session(), script).await;
    let live = page.snapshot().await.unwrap();
    let options = SnapshotOptions::new().live(false);
    let fresh = Snapshotter::with_options(page.session().clone(), options).capture().await.unwrap();
    assert_eq!(churn::essence(&live), churn::essence(&fresh), "after {script}");
    live
}

async fn read_after(page: &Page, script: &str) -> String {
    bare(&snapshot_after(page, script).await)
}

/// Like `read_after`, and no full read may have helped.
async fn read_live_after(page: &Page, script: &str) -> String {
    let snapshot = snapshot_after(page, script).await;
    assert_eq!(snapshot.source(), Source::Live, "after {script}");
    bare(&snapshot)
}
