//! The long differential run: `differential STEPS SEED PAGE.html...`.

use axref_tests::churn::{self, Tally};
use axref_tests::{Chrome, Site};

/// A page is opened afresh after this many changes, before they have worn it away.
const STEPS_PER_RUN: usize = 125;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [steps, seed, pages @ ..] = &arguments[..] else {
        panic!("usage: differential STEPS SEED PAGE.html...")
    };
    let (chrome, site) = (Chrome::start().await, Site::start().await.folder("/"));
    let browser = chrome.connect().await;
    let mut tally = Tally::default();
    for run in 0..steps.parse::<usize>().unwrap().div_ceil(STEPS_PER_RUN) {
        let path = std::fs::canonicalize(&pages[run % pages.len()]).unwrap();
        let urls = [site.url(path.to_str().unwrap()), site.other(path.to_str().unwrap())];
        let (seed, mut part) = (seed.parse::<u64>().unwrap() + run as u64, Tally::default());
        if seed % 5 == 4 {
            churn::run_ticking(&browser, &urls[0], seed, STEPS_PER_RUN, &mut part).await;
        } else {
            churn::run(&browser, &urls, seed, STEPS_PER_RUN, seed % 3 == 2, &mut part).await;
        }
        let Tally { steps, live, excused, .. } = part;
        println!("{}, seed {seed}: {steps} steps, {live} live, {excused} excused", path.display());
        part.wrong.iter().for_each(|mismatch| println!("{mismatch}\n"));
        (tally.steps, tally.live, tally.excused) =
            (tally.steps + part.steps, tally.live + part.live, tally.excused + part.excused);
        tally.wrong.append(&mut part.wrong);
    }
    println!(
        "{} steps, {} by the live path, {} excused, {} wrong",
        tally.steps,
        tally.live,
        tally.excused,
        tally.wrong.len()
    );
    tally.assert_exact();
}
