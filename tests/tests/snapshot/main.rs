//! Snapshots of real pages.

mod content;
mod frames;
mod live;
mod refs;
mod views;

use axref_page::Page;
use axref_snapshot::Snapshot;

/// The text form without its refs, which most expectations do not care about.
fn bare(snapshot: &Snapshot) -> String {
    let mut parts = snapshot.text().split(" [ref=");
    parts.next().into_iter().chain(parts.map(|part| part.split_once(']').unwrap().1)).collect()
}

async fn read(page: &Page) -> String {
    bare(&page.snapshot().await.unwrap())
}
