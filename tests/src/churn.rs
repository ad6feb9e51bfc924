//! The differential test of the live tree: change the page at random, and take a live snapshot
//! between two fresh ones. Where those two agree, the live one must say the same.

use std::collections::BTreeMap;

use axref_page::client::json;
use axref_page::snapshot::{ErrorKind, SnapshotOptions, Snapshotter, Source};
use axref_page::{Browser, Page, Session, Snapshot, View};
use fastrand::Rng;

use crate::evaluate;

const SCRIPT: &str = include_str!("churn.js");
/// The page and its frames, with their shadow roots.
const MARKUP: &str = "[window, ...Array.from(frames)]
    .map((one) => one.document.body.getHTML({ shadowRoots: window.churnRoots }).toWellFormed()).join('\\n')
    + Array.from(document.adoptedStyleSheets[0]?.cssRules ?? [], (rule) => '\\n' + rule.cssText).join('')";
/// No more than one step in this many may go unjudged.
const STEPS_PER_EXCUSE: usize = 50;

/// What a run saw.
#[derive(Debug, Default)]
pub struct Tally {
    /// Comparisons made.
    pub steps: usize,
    /// Those in which the live path made the snapshot.
    pub live: usize,
    /// Those that could not be judged, because the two fresh snapshots differed.
    pub excused: usize,
    /// How often each kind of change was made.
    pub kinds: BTreeMap<String, usize>,
    /// A description of each mismatch.
    pub wrong: Vec<String>,
}

impl Tally {
    /// Panics if a snapshot was wrong, or too many steps were excused.
    pub fn assert_exact(&self) {
        assert!(self.wrong.is_empty(), "{}", self.wrong.join("\n"));
        assert!(self.excused * STEPS_PER_EXCUSE <= self.steps, "too many excused: {self:?}");
    }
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

struct Churn<'a> {
    page: Page,
    live: Snapshotter,
    urls: &'a [String],
    in_background: bool,
    random: Rng,
}

impl Churn<'_> {
    fn tab(&self) -> &Session {
        self.page.session()
    }

    /// Makes one change, and names its kind.
    async fn change(&mut self) -> String {
        let kind = match self.random.u32(..300) {
            0 => {
                self.page.goto(&self.urls[self.random.usize(..self.urls.len())]).await.unwrap();
                self.live.capture().await.unwrap();
                "navigate"
            }
            1 => {
                self.page.goto("about:blank").await.unwrap();
                self.live.capture().await.unwrap();
                self.page.back().await.unwrap();
                "back"
            }
            2..14 if !self.in_background => {
                let [x, y] = [self.random.u32(..400), self.random.u32(..600)];
                let at = json!({ "type": "mouseMoved", "x": x, "y": y });
                self.tab().send_raw("Input.dispatchMouseEvent", &at).await.unwrap();
                "hover"
            }
            14..24 => {
                let views = [View::new().viewport(true), View::new().max_chars(600)];
                self.live.capture_view(&views[self.random.usize(..2)]).await.unwrap();
                "view"
            }
            _ => return self.change_by_script().await,
        };
        kind.to_owned()
    }

    async fn change_by_script(&mut self) -> String {
        let script = format!("(() => {{ {SCRIPT}\n return churn({}); }})()", self.random.u32(..));
        evaluate(self.tab(), &script).await.as_str().unwrap().to_owned()
    }

    async fn fresh(&self) -> Vec<String> {
        let options = SnapshotOptions::new().live(false);
        essence(&Snapshotter::with_options(self.tab().clone(), options).capture().await.unwrap())
    }

    /// A control's old ref that is still in use stands for the same thing, and is not called stale.
    async fn check_old_ref(&mut self, old: &Snapshot, now: &Snapshot) -> Option<String> {
        let controls: Vec<_> = old.nodes().filter(|node| node.is_actionable()).collect();
        let then = self.random.choice(controls)?;
        let resolved = self.live.resolve(then.reference()).await;
        let node = now.get(then.reference())?;
        let is_stale = resolved.as_ref().is_err_and(|error| error.kind() == ErrorKind::StaleRef);
        is_stale.then(|| format!("{:?} is in the snapshot, but {resolved:?}", node.label()))
    }
}

/// Has a page never stand still: a clock, a blinking word and an animation. `stopTicking` ends that.
const START_TICKING: &str = "{
    const box = document.documentElement.appendChild(document.createElement('aside'));
    box.innerHTML = '<p>0</p><p><b>Blink</b> <i>Fade</i></p><p></p>';
    const [clock, words, mark] = box.children;
    window.mark = mark;
    let timer, fade;
    window.startTicking = () => {
        fade = words.lastChild.animate({ visibility: ['visible', 'hidden', 'hidden', 'visible'] }, { duration: 40, iterations: Infinity });
        timer = setInterval(() => (words.firstChild.style.display = clock.textContent++ % 2 ? 'none' : ''), 3);
    };
    window.stopTicking = () => (clearInterval(timer), fade.cancel());
    startTicking();
}";

/// Like `run`, on a page that never stands still. Each step's mark must be in the next snapshot. Now
/// and then the page is stopped, and must read as it does afresh.
pub async fn run_ticking(browser: &Browser, url: &str, seed: u64, steps: usize, tally: &mut Tally) {
    let tab = browser.new_tab().await.unwrap();
    let page = Page::new(tab.clone()).await.unwrap();
    page.goto(url).await.unwrap();
    evaluate(&tab, START_TICKING).await;
    let live = Snapshotter::new(tab.clone());
    live.capture().await.unwrap();
    let mut churn =
        Churn { page, live, urls: &[], in_background: false, random: Rng::with_seed(seed) };
    for step in 0..steps {
        let kind = churn.change_by_script().await;
        let mark = format!("mark{step}x");
        let script = format!(
            "mark.textContent = '{mark}'; !!document.querySelector(':modal') || !mark.checkVisibility({{ visibilityProperty: true }})"
        );
        let is_hidden = evaluate(&tab, &script).await == true;
        let snapshot = churn.live.capture().await.unwrap();
        tally.steps += 1;
        tally.live += usize::from(snapshot.source() == Source::Live);
        // A random rule may fall on the mark too, and then a fresh reader lacks it as well.
        let is_lost = !is_hidden
            && !snapshot.contains_text(&mark)
            && churn.fresh().await.concat().contains(&mark);
        let mut fault = is_lost.then(|| format!("{mark} is missing"));
        if churn.random.u32(..3) == 0 {
            evaluate(&tab, "stopTicking()").await;
            let before = churn.fresh().await;
            let ours = essence(&churn.live.capture().await.unwrap());
            let is_steady = before == churn.fresh().await;
            tally.excused += usize::from(!is_steady);
            fault =
                fault.or((is_steady && ours != before).then(|| first_difference(&ours, &before)));
            evaluate(&tab, "startTicking()").await;
        }
        if let Some(fault) = fault {
            tally.wrong.push(format!("ticking, seed {seed}, step {step}, after {kind}\n{fault}"));
            break;
        }
    }
    browser.close_tab(tab.target_id().unwrap()).await.unwrap();
}

/// Takes `steps` steps of one to six changes each on the pages at `urls`, moving between them now
/// and then. It stops at the first mismatch.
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
    let mut old = live.capture().await.unwrap();
    let mut churn = Churn { page, live, urls, in_background, random: Rng::with_seed(seed) };
    for step in 0..steps {
        let size = if churn.random.u32(..3) == 0 { churn.random.usize(2..=6) } else { 1 };
        let mut batch = Vec::new();
        for _ in 0..size {
            batch.push(churn.change().await);
        }
        let before = churn.fresh().await;
        let snapshot = churn.live.capture().await.unwrap();
        let ref_fault = churn.check_old_ref(&old, &snapshot).await;
        let after = churn.fresh().await;
        tally.steps += 1;
        tally.live += usize::from(snapshot.source() == Source::Live);
        for kind in &batch {
            *tally.kinds.entry(kind.clone()).or_default() += 1;
        }
        // Chrome applies some things a frame later, such as the loss of focus by a hidden element.
        if before != after {
            tally.excused += 1;
            continue;
        }
        let ours = essence(&snapshot);
        if let Some(fault) = (ours != after).then(|| first_difference(&ours, &after)).or(ref_fault)
        {
            let file = std::env::temp_dir().join(format!("axref-mismatch-{seed}.html"));
            std::fs::write(&file, evaluate(&tab, MARKUP).await.as_str().unwrap()).unwrap();
            let (source, file) = (snapshot.source(), file.display());
            let report =
                format!("seed {seed}, step {step}, {source:?} after {batch:?}, saved as {file}");
            tally.wrong.push(format!("{report}\n{fault}"));
            break;
        }
        if churn.random.u32(..4) == 0 {
            old = snapshot;
        }
    }
    for session in cover.iter().chain([&tab]) {
        browser.close_tab(session.target_id().unwrap()).await.unwrap();
    }
}
