//! Checks that each page's snapshot has every word of its `innerText`, with no two joined, and that our own
//! roles, names and states are Chrome's on 99 lines in 100: `words PAGE.html...`. `scripts/check-words` runs it
//! on two manuals.

use std::process::ExitCode;

use axref_page::snapshot::SnapshotOptions;
use axref_page::{Page, PageOptions};
use axref_tests::{Chrome, agreement, words};

#[tokio::main]
async fn main() -> ExitCode {
    let browser = Chrome::options().launch().await.unwrap();
    let options = PageOptions::new().snapshots(SnapshotOptions::new().live(false));
    let page = Page::with_options(browser.new_tab().await.unwrap(), options).await.unwrap();
    let (mut passed, mut failed, mut total) = (0, 0, 0);
    let (mut equal, mut different, mut missing) = (0, 0, 0);
    for file in std::env::args().skip(1) {
        page.goto(&format!("file://{}", std::fs::canonicalize(&file).unwrap().display()))
            .await
            .unwrap();
        let (count, faults) = words::check(&page).await;
        total += count;
        let lines = agreement::check(&page).await;
        for pair in lines.different.iter().take(3) {
            println!(
                "{file}: {} of {} lines differ, such as\n{pair}",
                lines.different.len(),
                lines.equal + lines.different.len()
            );
        }
        equal += lines.equal;
        different += lines.different.len();
        missing += lines.missing.len();
        if faults.is_empty() {
            passed += 1;
        } else {
            failed += 1;
            println!(
                "{file}: {} wrong, such as {:?}",
                faults.len(),
                &faults[..faults.len().min(6)]
            );
        }
    }
    browser.close().await;
    println!("{total} words\npages: {passed} passed, {failed} failed");
    println!("lines under aria-hidden: {equal} equal, {different} different, {missing} left out");
    if failed == 0 && passed > 0 && different * 99 <= equal {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
